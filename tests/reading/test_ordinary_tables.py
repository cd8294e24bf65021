"""Categories, codes for gaps, leaks, and roles that can be changed and stored."""

import json

import numpy as np
import pandas as pd
import pytest

import rpcore
from rpcore.cli import main
from rpcore.data.reading import Question, Roles, read_table
from rpcore.export.script import script
from studies import QUICK


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    plan = rng.choice(["monthly", "Monthly ", "yearly", "two years"], 200)
    leaves = rng.random(200) < np.where(np.char.find(plan, "onthly") > 0, 0.85, 0.1)
    table = {
        "customerID": [
            f"{rng.integers(100, 200)}-{''.join(rng.choice(list('ABCDEF'), 5))}" for _ in plan
        ],
        "plan": plan,
        "Records": rng.choice(["yes", "no"], 200),
        "job_code": rng.integers(1, 9, 200),
        "pressure": rng.normal(120, 12, 200).round(),
        "bill": rng.gamma(4, 20, 200).round(2),
        "churn": np.where(leaves, "Yes", "No"),
    }
    return pd.DataFrame(table)


def test_every_column_has_a_role_and_a_category_is_one_variable(customers):
    data = read_table(customers, "churn")
    assert list(data.roles.values()) == ["name", *["category"] * 3, "number", "number", "label"]
    assert (data.groups, data.X.shape, len(data.X["plan"].cat.categories)) == (None, (200, 5), 3)
    assert rpcore.Analysis(data, QUICK).variables().index[0] == "plan"
    adjusted = rpcore.Analysis(data, QUICK, adjust_for=["plan"])
    assert not adjusted.evaluate().has_skill


@pytest.mark.parametrize(
    "answers",
    [
        [
            "Strongly disagree",
            "Disagree",
            "Somewhat disagree",
            "Neutral",
            "Agree",
            "Strongly agree",
        ],
        ["None", "Mild", "Moderate", "Severe"],
        ["<30", "30-49", "50-100", ">100"],
        ["Stage I", "Stage II", "Stage IV"],
    ],
)
def test_ordered_answers_keep_their_order(answers, customers):
    column = read_table(customers.assign(q=np.resize(answers[::-1], 200)), "churn").X["q"]
    assert (list(column.cat.categories), column.cat.ordered) == (answers, True)


def test_surnames_are_no_subjects(customers):
    surnames = [f"{first}{rest}" for first in "BDH" for rest in ("ale", "ird", "unt")]
    names = [f"{surnames[i % 9]}, Mr. {chr(65 + i % 26)}{'aeiouyrl'[i // 26]}n" for i in range(200)]
    assert read_table(customers.assign(customerID=names), "churn").groups is None


@pytest.mark.parametrize("code", [999, -9, 0])
def test_an_isolated_code_is_a_gap_in_new_samples_too(code, customers):
    customers.loc[:9, "pressure"] = code
    data = read_table(customers, "churn")
    assert list(np.flatnonzero(data.X["pressure"].isna())) == list(range(10))
    new = rpcore.data.reading.read_samples(customers[:1], data.X.columns, roles=data.roles)
    assert new["pressure"].isna().all()
    assert not read_table(customers, "churn", gaps={"pressure": []}).X.isna().any(axis=None)


def test_real_zeros_stay_and_an_unclear_code_is_asked_about(customers):
    dark = customers.assign(light=np.where(customers.index % 3, 0, customers["pressure"] * 4))
    assert not read_table(dark, "churn").X.isna().any(axis=None)
    aged = customers.assign(age=np.r_[[99] * 20, np.arange(180) % 66 + 20])
    with pytest.raises(Question, match="--gap age=99") as asked:
        read_table(aged, "churn")
    assert read_table(aged, "churn", **asked.value.answers["It is a gap"]).X["age"].max() == 85


def test_gaps_that_give_the_label_away(customers):
    data = read_table(
        customers.assign(reason=customers["bill"].where(customers["churn"] == "Yes")), "churn"
    )
    assert data.left_out["reason"] == "its gaps give the label away"
    assert rpcore.Analysis(data, QUICK).check().leaks == ["reason"]


def test_none_is_a_class_and_so_may_blanks_be(customers):
    grades = np.resize(["None", "Some", "None", "Marked"], 200)
    assert set(read_table(customers.assign(churn=grades), "churn").y) == set(grades)
    blank = customers.assign(churn=np.where(grades == "None", "", grades))
    with pytest.raises(Question) as asked:
        read_table(blank, "churn")
    assert [len(read_table(blank, "churn", **a).y) for a in asked.value.answers.values()] == [
        200,
        100,
    ]


def test_a_site_in_words_is_asked_about(customers, tmp_path, capsys):
    customers.assign(site=["colon", "rectum"] * 100).to_csv(path := tmp_path / "a.csv", index=False)
    command = ["analyse", str(path), "--label", "churn", "--b1", "9", "--b2", "2", "--no-ranking"]
    assert main(command) == 1
    assert "--role site=batch" in capsys.readouterr().err
    assert main([*command, "--role", "site=category", "--role", "bill=left out", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["p"] == 5


def test_roles_go_with_the_project_the_model_and_the_script(customers, tmp_path, monkeypatch):
    customers.loc[:9, "pressure"] = 999
    customers.to_csv(path := tmp_path / "a.csv", index=False)
    data = read_table(
        path,
        "churn",
        roles={"job_code": "number", "Records": "batch"},
        leave_out_samples=[customers["customerID"][3]],
    )
    analysis = rpcore.Analysis(data, QUICK)
    text, opened = (
        script(analysis.findings(False)),
        rpcore.Analysis.from_bytes(analysis.to_bytes()),
    )
    rpcore.save_model(analysis.fitted_model(with_list=False), tmp_path / "model")
    monkeypatch.setattr("rpcore.roles.loading.propose", None)  # nothing is guessed anew
    exec(text, scope := {})
    for other in opened.data, scope["data"]:
        pd.testing.assert_frame_equal(other.X, data.X)
        assert other.roles.record() == data.roles.record()
    assert scope["result"].verdict == analysis.evaluate().verdict
    assert (
        Roles.from_record(json.loads(json.dumps(data.roles.record()))).columns == data.roles.columns
    )

    model, new = rpcore.load_model(tmp_path / "model"), customers[10:14].copy()
    new["plan"] = ["MONTHLY", "yearly", "weekly", None]
    table = rpcore.predict_samples(model, new)
    assert list(table["predicted"]) == ["Yes", "No", None, None]
    assert all("plan" in reason for reason in table["reason"][2:])
    assert list(model.predict(data.X)) == list(analysis.fitted_model().predict(data.X))


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("idno", lambda rng: rng.integers(1, 90, 200).cumsum(), "name"),
        ("person", lambda rng: rng.integers(2, size=200), "number"),
        ("rep", lambda rng: rng.poisson(2, 200), "number"),
        ("class", lambda rng: rng.integers(1, 4, 200), "number"),
        ("dosage", lambda rng: np.sort(rng.integers(1, 40, 200)), "number"),
    ],
)
def test_the_values_outweigh_the_heading(name, values, role, customers):
    customers.insert(0, name, values(np.random.default_rng(1)))
    assert read_table(customers, customers.columns[-1]).roles.column(name).role == role


def test_codes_that_the_rows_are_listed_by_are_subjects_if_their_rows_are_alike():
    rng = np.random.default_rng(0)
    school = np.repeat(np.arange(40), rng.integers(2, 30, 40))
    X = rng.normal(size=(40, 3))[school] + rng.normal(size=(len(school), 3))
    table = pd.DataFrame({"Skole": 1200 + 37 * school, **dict(zip("abc", X.T, strict=True))})
    assert read_table(table.assign(sex=rng.choice(["f", "m"], len(X))), "sex").subject == "Skole"


def test_a_single_low_score_is_no_code(customers):
    customers.insert(1, "speed", np.r_[-1, np.arange(199) % 70 + 2])
    assert read_table(customers, customers.columns[-1]).X["speed"].min() == -1


def test_whole_numbers_that_never_tie_are_codes_in_front_and_ranks_further_right(customers):
    rng = np.random.default_rng(0)
    customers.insert(1, "distrikt", 6000 + rng.choice(900, 200, replace=False))
    data = read_table(customers.assign(wealth=rng.permutation(200)), "churn")
    assert (data.roles["distrikt"], data.roles["wealth"]) == ("name", "number")
    assert "distrikt" not in data.samples


def test_an_uneven_time_that_the_rows_are_sorted_by_is_asked_about(customers):
    customers["time"] = np.sort(np.random.default_rng(0).exponential(300, 200).round())
    (question,) = read_table(customers, "churn").roles.questions
    assert "time" in read_table(customers, "churn", **question.answers["Yes"]).X
