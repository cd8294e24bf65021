import html
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from rpcore import Analysis, DataError, Dataset, figures, make_bystander, simulate
from rpcore.cli import main
from rpcore.importance.conditional import skew_corrected_t
from rpcore.importance.redrawing import NormalScores, forward_selection
from rpcore.importance.result import NO_SKILL, TOO_SMALL
from rpcore.importance.sentences import groups_answer, importance_answer, odds_ratio
from rpcore.lessons import LESSONS

LDA = LinearDiscriminantAnalysis()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def normals(rng, n, p=6):
    return pd.DataFrame(rng.normal(size=(n, p)), columns=[f"v{j}" for j in range(p)])


def drawn(rng, log_odds):
    return np.where(rng.random(len(log_odds)) < special.expit(log_odds), "case", "control")


def adding(data, model=LDA, **choices):
    return set(Analysis(data, model, **choices).importance().query("adds").index)


def test_a_noisy_copy_differs_and_a_suppressor_adds():
    analysis = Analysis(make_bystander(300, 8, random_state=0), LDA)
    table, listed = analysis.importance(), analysis.variables()
    assert set(table.index[table["adds"]]) == {"X1", "X2"}
    assert listed["selected"]["X3"]
    assert (table["low"] <= table["importance"]).all()
    assert (table["importance"] <= table["high"]).all()
    assert importance_answer(table) == (
        "2 variables add to the others, at a false discovery rate of 5%: X1 and X2."
    )
    assert not analysis.with_choices(level=1e-300).importance()["adds"].any()


def test_auto_finds_the_cross_on_any_number_of_threads_and_in_a_project(monkeypatch):
    analysis = Analysis(simulate(1, 90, 4, random_state=0))
    table, curves = analysis.importance(), analysis.effects()
    assert set(table.index[table["adds"]]) == {"X1", "X2"}
    saved = analysis.to_bytes()
    pd.testing.assert_frame_equal(Analysis(analysis.data, n_jobs=2).importance(), table)
    monkeypatch.setattr("rpcore.analysis.steps.measure_importance", None)
    pd.testing.assert_frame_equal(Analysis.from_bytes(saved).importance(), table)
    pd.testing.assert_frame_equal(Analysis.from_bytes(saved).effects(), curves)


def test_a_curved_function_of_a_true_variable_does_not_add(rng):
    X = normals(rng, 500)
    X["v1"] += X["v0"] ** 2
    analysis = Analysis(
        Dataset(X, drawn(rng, 2 * X["v0"] ** 2 - 2)), QuadraticDiscriminantAnalysis()
    )
    assert analysis.importance().query("adds").index.tolist() == ["v0"]
    curve = analysis.effects().query("variable == 'v0'")
    assert min(curve["probability"].iloc[[0, -1]]) > curve["probability"].iloc[3] + 0.4
    assert odds_ratio(curve) is None


def test_near_copies_are_found_as_one_group(rng):
    X = normals(rng, 200)
    X["v1"] = X["v0"] + 0.05 * X["v1"]
    table = Analysis(Dataset(X, drawn(rng, 3 * X["v0"])), LDA).importance().query("adds")
    assert set(table.index) == {"v0", "v1"}
    assert table["group"].nunique() == table["q_value"].nunique() == 1


DERIVED = {
    "a rate and its grade": lambda v, _: {
        "rate": v,
        "grade": pd.qcut(v, 12, labels=list("kbhelcgajdif")).cat.as_unordered(),
    },
    "a count and whether there is any": lambda v, _: {"count": v.clip(0), "any": 1.0 * (v > 0)},
    "a total and its parts": lambda v, w: {"total": v, "one": v / 2 + w, "other": v / 2 - w},
    "a category's 0/1 columns": lambda v, _: pd.get_dummies(
        pd.qcut(v, 3, list("abc")), dtype=float
    ),
}


@pytest.mark.parametrize("kind", DERIVED)
def test_variables_that_determine_each_other_add_as_a_group(rng, kind):
    X, (hidden, spare) = normals(rng, 1500, 1), map(pd.Series, rng.normal(size=(2, 1500)))
    derived = pd.DataFrame(DERIVED[kind](hidden, spare))
    data = Dataset(X.join(derived), drawn(rng, X["v0"] + 2 * hidden))
    found = Analysis(data, LogisticRegression()).importance().query("adds")
    first, joined = sorted(map(set, found.groupby("group").groups.values()), key=len)
    assert first == {"v0"}
    assert joined == set(derived)


def test_a_category_is_one_variable_with_a_probability_at_each_level(rng):
    X, codes = normals(rng, 400, 3), rng.integers(3, size=400)
    X["ward"] = pd.Categorical.from_codes(codes, ["a", "b", "c"])
    X["v0"] += codes == 1
    X.loc[::7, "v2"] = np.nan
    analysis = Analysis(Dataset(X, drawn(rng, np.array([-2, 2, 0])[codes])), LogisticRegression())
    assert analysis.importance().query("adds").index.tolist() == ["ward"]
    curve = analysis.effects().query("variable == 'ward'").set_index("level")["probability"]
    observed = pd.Series(analysis.data.y == "case").groupby(codes).mean()
    np.testing.assert_allclose(curve[["a", "b", "c"]], observed, atol=0.07)


def test_a_rare_class_in_a_long_table_keeps_its_weight_and_its_evidence(rng):
    X, slopes = normals(rng, 30_000, 5), [1, 0.5, -0.5, 0.4, 0]
    chance = special.expit(X @ slopes - 5)
    analysis = Analysis(Dataset(X, rng.random(len(X)) < chance), LogisticRegression(), level=0.01)
    assert set(analysis.importance().query("adds").index) == {"v0", "v1", "v2", "v3"}
    curve = analysis.effects().query("variable == 'v0'")
    np.testing.assert_allclose(curve["value"].iloc[[0, -1]], [-1.96, 1.96], atol=0.15)
    true = [special.expit(X.assign(v0=value) @ slopes - 5).mean() for value in curve["value"]]
    np.testing.assert_allclose(curve["probability"], true, rtol=0.25)
    redrawn = X.assign(v0=rng.normal(size=len(X)))
    losses = [np.logaddexp(0, s) - chance * s for s in (X @ slopes - 5, redrawn @ slopes - 5)]
    rise = analysis.importance().loc["v0", "importance"]
    assert rise == pytest.approx(np.mean(losses[1] - losses[0]), rel=0.25)


def test_what_goes_with_the_batch_does_not_add(rng):
    X, batch = normals(rng, 400), rng.integers(2, size=400)
    X["v1"] += 2 * batch
    data = Dataset(X, drawn(rng, 2 * X["v0"] + 4 * batch - 2))
    assert adding(data) == {"v0", "v1"}
    assert adding(replace(data, samples=pd.DataFrame({"batch": batch.astype(str)}))) == {"v0"}


def test_repeats_of_a_subject_narrow_no_interval(rng):
    X, rows = normals(rng, 100), np.arange(500) % 100
    y = drawn(rng, 2 * X["v0"])
    repeated = X.iloc[rows].reset_index(drop=True) + 0.01 * normals(rng, 500)
    widths = [
        Analysis(data, LDA).importance().eval("(high - low) / importance")["v0"]
        for data in (Dataset(X, y), Dataset(repeated, y[rows], rows))
    ]
    assert widths[1] == pytest.approx(widths[0], rel=0.4)


@pytest.mark.parametrize(("n", "slope", "obstacle"), [(30, 9, TOO_SMALL), (100, 0, NO_SKILL)])
def test_where_nothing_can_be_tested_the_answer_says_why(rng, n, slope, obstacle):
    X = normals(rng, n)
    analysis = Analysis(Dataset(X, drawn(rng, slope * X["v0"])), LDA)
    assert importance_answer(table := analysis.importance()) == obstacle
    assert (len(table), table["adds"].sum(), len(analysis.effects())) == (6, 0, 0)


def test_the_odds_ratio_and_the_rise_in_loss_are_those_of_the_true_model(rng):
    X = normals(rng, 2000, 2)
    analysis = Analysis(Dataset(X, drawn(rng, X["v0"] - X["v1"])), LogisticRegression())
    slopes = analysis.effects().groupby("variable")["slope"].first()
    np.testing.assert_allclose(slopes[["v0", "v1"]], [1, -1], atol=0.15)
    one, other, redrawn = rng.normal(size=(3, 200_000))
    chance = special.expit(one - other)
    losses = [np.logaddexp(0, s) - chance * s for s in (one - other, redrawn - other)]
    found = analysis.importance()["importance"].mean()
    assert found == pytest.approx(np.mean(losses[1] - losses[0]), rel=0.2)


def test_along_an_axis_a_band_is_reported(rng):
    places, y = np.arange(400, 700, 5), np.arange(100) % 2
    peaks = np.exp(-(((places - np.array([[440], [550], [650]])) / 12) ** 2))
    X = (rng.normal(size=(100, 3)) + np.outer(y, [0, 2, 0])) @ peaks + 0.02 * rng.normal(
        size=(100, 60)
    )
    data = Dataset(pd.DataFrame(X, columns=[f"{place} nm" for place in places]), y)
    analysis = Analysis(data, LogisticRegression(), normalise="none")
    table = analysis.importance()
    assert table["group"][table["adds"]].unique().tolist() == ["530 nm to 570 nm"]
    figure = figures.axis_figure(data, analysis.axis(), table, analysis.variables())
    assert figure.data[-2].x == tuple(range(530, 575, 5))
    assert Analysis(Dataset(normals(rng, 100, 60), y), LDA).axis() is None
    others = normals(rng, 100, 70).add_suffix("_1")
    assert Analysis(Dataset(data.X.join(others), y), LDA).axis() is None


def test_named_groups_come_from_an_annotation_or_a_gmt_file(rng, tmp_path):
    X = normals(rng, 200)
    known = pd.DataFrame({"genus": list("aabbcc"), "symbol": list("pqrstu")}, X.columns)
    analysis = Analysis(Dataset(X, drawn(rng, X["v2"] + X["v3"]), variables=known), LDA)
    assert analysis.importance("genus").query("adds").index.tolist() == ["b"]
    (path := tmp_path / "sets.gmt").write_text("hit\t\tR\tv3\tother\nidle\t\tv0\tT\nabsent\t\tz\n")
    table = analysis.importance(path)
    assert table[["adds", "size"]].T.to_dict("list") == {"hit": [True, 2], "idle": [False, 2]}
    assert groups_answer(table).startswith("Of 2 groups, 1 adds")
    for wrong, words in ("family", "no GMT file"), (b"a,b\n", "no line"), ({"x": "z"}, "No member"):
        with pytest.raises(DataError, match=words):
            analysis.importance(wrong)


def test_the_command_and_the_report_give_both_answers_and_no_folder(rng, tmp_path, capsys):
    X, report = normals(rng, 80, 3).assign(ward=rng.choice(["a", "b"], 80)), tmp_path / "r.html"
    X.assign(group=drawn(rng, 4 * (X["ward"] == "a") - 2)).to_csv(tmp_path / "s.csv", index=False)
    options = "--label group --base lda --b1 16 --b2 5 --d 2 --json --report"
    assert main(["analyse", str(tmp_path / "s.csv"), *options.split(), str(report)]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["p"], printed["adds"], printed["selected"]) == (4, ["ward"], ["ward"])
    text = html.unescape(report.read_text(encoding="utf-8"))
    assert printed["adds_answer"] in text
    assert printed["ranking"][0]["class_shares"] in text
    assert "path='s.csv'" in text
    assert tmp_path.name not in text


def test_a_redraw_keeps_the_link_to_the_fixed_variables_and_loses_the_rest(rng):
    fixed, own, noise = rng.normal(size=(3, 1000))
    X = np.c_[fixed, np.exp(fixed + own), own + noise]
    table, rows = NormalScores(X, np.zeros(3, bool), rng), np.arange(1000)
    columns, donors = table.redraw(np.array([1]), np.array([0]), table.scores[:, :1], rows, 0)
    redrawn, follower = X[donors[0, 0], columns].T
    before = np.corrcoef([fixed, np.log(X[:, 1]), X[:, 2]])
    np.testing.assert_allclose(np.corrcoef([fixed, np.log(redrawn), follower]), before, atol=0.07)
    assert abs(np.corrcoef(np.log(redrawn) - fixed, own)[0, 1]) < 0.1


def test_forward_selection_against_refitting_every_candidate(rng):
    X = stats.zscore(rng.normal(size=(200, 8)) + rng.normal(size=(200, 1)))
    target = stats.zscore(X[:, [1, 4, 6]] @ [2, -1, 0.7] + rng.normal(size=200))[:, None]
    chosen = []
    for _ in range(3):
        rest = [j for j in range(8) if j not in chosen]
        chosen.append(min(rest, key=lambda j: np.linalg.lstsq(X[:, [*chosen, j]], target)[1][0]))
    assert forward_selection(X, target) == chosen


@pytest.mark.parametrize("sign", [1, -1])
def test_the_corrected_t_test_keeps_its_level_in_skewed_data(rng, sign):
    table = skew_corrected_t(sign * (rng.exponential(size=(8000, 60)) - 1), np.ones(60), 0)
    assert (table["p"] < 0.05).mean() == pytest.approx(0.05, abs=0.012)
    assert ((table["low"] > 0) == (table["p"] < 0.025)).all()


def test_the_two_lessons_show_their_morals():
    assert (
        "in 0 of 10 runs with no selection, and in 10 of 10"
        in LESSONS[14].run(0, 30, "axis").takeaway
    )
    assert LESSONS[15].run(0, 200, 0.8).takeaway == (
        "Here the noisy copy X3 differs but is not shown to add, while the suppressor X2 adds but "
        "is not shown to differ."
    )
