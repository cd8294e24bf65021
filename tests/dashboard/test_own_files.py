"""What becomes of the files that an analyst drops, and of the choices made about them."""

import numpy as np
import pandas as pd
import pytest

import rpcore
from headless import App
from rpcore.data.example_study import example_study
from rpcore.data.reading import Upload
from rpcore.export.script import script
from rpcore.storage.model_file import model_bytes

SMALL = {"base": "lda", "B1": 10, "B2": 2}
DROP = "Your own file"


def as_file(table, name="study.csv", **options):
    return Upload(name, table.to_csv(index=False, **options).encode())


def own(*files):
    return App("data", data="own", **SMALL).upload(DROP, *files)


def give(app, role, *columns):
    app.widget("Give these columns").set_value(list(columns))
    app.widget("The role").set_value(role)
    return app.press("Change")


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr("state.warm_up.start", lambda: None)


@pytest.fixture
def named(sensors):
    return sensors.assign(sample=[f"s{i}" for i in range(30)])


def test_each_column_is_shown_with_a_role_that_can_be_changed(named):
    app = own(as_file(named.assign(plan=["basic", "Plus", "plus", "gold", "basic"] * 6)))
    assert "Which column do you want to predict?" in app.text
    assert "Which column" not in app.press("state").text
    shown = next(e.value for e in app.test.dataframe if "role" in e.value).set_index("column")
    assert shown["role"][["heat", "state", "sample", "plan"]].tolist() == [
        "number",
        "label",
        "name",
        "category",
    ]
    assert set(shown["values"]["plan"].lower().split(", ")) == {"basic", "gold", "plus"}
    assert list(give(app, "left out", "heat", "plan").analysis.data.X) == list(named)[1:5]
    assert "'heat'" in app.text.replace('"', "'").partition("How study.csv was read")[0]
    assert "heat" in app.press("Undo").analysis.data.X


def test_a_corrected_file_keeps_every_choice_and_names_those_that_lapse(cages):
    app = give(own(as_file(cages)).set("Subject column", "Rack"), "left out", "v4", "v5")
    app.set("Class to detect", "well").set("Separator", ",")
    assert app.analysis.data.X.shape == (48, 4)
    app.upload(DROP, as_file(cages.drop(columns="v5"), "mended.csv"))
    data = app.analysis.data
    assert (data.name, data.subject, data.X.shape) == ("mended.csv", "Rack", (48, 4))
    assert (app.analysis.positive, app.query["base"]) == ("well", "lda")
    assert 'no longer applies to "v5"' in app.text
    app.upload(DROP, as_file(cages.replace("well", "fit"), "mended.csv"))
    assert "Class to detect: 'well' no longer applies" in app.text


def test_a_bad_file_or_choice_loses_nothing(cages):
    app = own(as_file(cages)).set("Subject column", "Rack")
    before = app.analysis
    assert "empty" in app.upload(DROP, Upload("empty.csv", b"")).test.error[0].value
    assert app.press("Go back to study.csv").analysis.data is before.data
    assert not app.set("Label", "v1").test.subheader
    assert app.press("Undo").analysis.data is before.data


def test_a_column_that_may_name_subjects_is_asked_about(cages):
    # Rows that are alike would be taken for one subject's unasked.
    cages.iloc[:, 2:] = np.random.default_rng(0).normal(size=(48, 6))
    app = own(as_file(cages))
    assert "Rack" in app.test.warning[0].value
    assert app.press("Yes").analysis.data.subject == "Rack"
    assert not app.test.warning


def test_a_doubt_about_the_layout_is_asked_below_an_error_that_it_causes():
    rows = pd.MultiIndex.from_product([range(8), ["red", "blue", "dark"]], names=["Sample", "Dye"])
    table = pd.DataFrame({"Glow": np.random.default_rng(0).random(24)}, rows).reset_index()
    table["Drift"] = table["Glow"] ** 2
    table.loc[table["Dye"] == "dark", ["Glow", "Drift"]] = 0  # identical rows join the samples
    app = own(
        as_file(table.assign(Sample="s" + table["Sample"].astype(str), group=[*"aaabbb"] * 4))
    )
    assert app.test.error
    assert list(app.press("Glow").analysis.data.X) == ["red", "blue"]


@pytest.mark.parametrize("step", [1, -1])
def test_a_matrix_and_a_sheet_join_in_either_order_and_a_new_sheet_replaces_the_sheet(step):
    rng, names = np.random.default_rng(0), [f"P{i:03}" for i in range(40)]
    matrix = pd.DataFrame(rng.lognormal(size=(40, 20)).round(2)).add_prefix("IL")
    facts = {name: rng.integers(50, 99, 40) for name in ("Age", "Height", "Weight", "SBP")}
    sheet = pd.DataFrame({"Sample": names, "Group": ["case", "control"] * 20} | facts)
    matrix.insert(0, "Sample", names)
    first, second = [as_file(matrix, "assay.csv"), as_file(sheet[::-1], "clinic.csv")][::step]
    app = own(first).upload(DROP, second)
    assert list(app.analysis.data.X) == list(matrix)[1:]
    app.upload(DROP, as_file(sheet.replace("case", "ill"), "clinic_v2.csv"))
    assert (app.analysis.data.name, set(app.analysis.data.y)) == ("assay.csv", {"ill", "control"})
    assert "clinic.csv is no longer used" in app.text
    assert "case" in app.press("Undo").analysis.data.y


def test_a_sheet_may_come_first_and_also_serve_the_second_cohort(named):
    sheet, table = as_file(named[["sample", "state"]], "sheet.csv"), named.drop(columns="state")
    app = own(sheet)
    assert app.answer == "sheet.csv looks like a sample sheet."
    app.upload("Now add", as_file(table[:20])).go("validate")
    app.upload("A second cohort", as_file(table[20:], "later.csv"))
    assert "Measured on 10 new samples" in app.text


def test_unmatched_samples_are_named_on_both_sides():
    files = example_study()
    app = own(Upload("sheet.csv", files.labels.data.replace(b"S07,", b"S7b,")))
    app.upload(DROP, Upload("table.csv", b"\n".join(files.table.data.split(b"\n")[:12])))
    assert [text.value for text in app.test.text] == ["S07", "S7b"]


def test_restarting_patient_numbers_can_be_switched(sensors):
    app = own(as_file(sensors.assign(Patient=np.arange(30) // 2 + 1)))
    assert len(set(app.set("Subject column", "Patient").analysis.data.groups)) == 15
    assert app.set("Subject column", ("Patient", "state")).analysis.data.groups is None


def test_a_sample_without_a_name_never_becomes_another(sensors):
    table = sensors.copy()
    table.iloc[7, :5] = 500
    app = own(as_file(table)).press("Leave out that sample")
    assert app.analysis.data.X.max(axis=None) < 500
    X = app.upload(DROP, as_file(table.drop(index=2))).analysis.data.X
    assert set(sensors["rpm"].drop(index=[2, 7])) <= set(X["rpm"])


def test_a_saved_model_is_recognised_anywhere_and_shows_its_card(sensors):
    analysis = rpcore.Analysis(rpcore.read_table(as_file(sensors)), rpcore.Recipe(n_estimators=9))
    model = analysis.fitted_model()
    app = App("data", data="own").upload(DROP, Upload("m.rpcore", model_bytes(model)))
    assert "m.rpcore is a saved model" in app.text
    assert model.summary in app.go("predict").text
    named = sensors.assign(tube=[f"t{i}" for i in range(30)], code=[f"c{i}" for i in range(30)])
    app.upload("New samples", as_file(named, sep=";", decimal=","))
    assert app.set("Column that names", "code").test.dataframe[0].value.index[0] == "c0"
    app.go("validate").upload("A second cohort", as_file(sensors.rename(columns={"state": "wear"})))
    assert analysis.validate(as_file(sensors)).answer in app.text


def test_a_second_file_of_new_samples_replaces_the_first(named):
    app = own(as_file(named)).go("predict").upload("New samples", as_file(named, "monday.csv"))
    app.upload("New samples", as_file(named[:4].drop(columns="state"), "tuesday.csv"))
    assert "The samples of tuesday.csv" in app.text
    assert len(app.test.dataframe[0].value) == 4


@pytest.fixture
def original(named):
    named.loc[0, ["heat", "hum", "rpm", "tilt", "load"]] = 500
    return as_file(named)


@pytest.fixture
def reopened(original, sensors):
    model = rpcore.Recipe(n_estimators=5, n_candidates=2)
    analysis = rpcore.Analysis(
        rpcore.read_table(original, leave_out=["tilt"]), model, positive="worn"
    )
    analysis.validate(as_file(sensors.assign(heat=sensors["heat"] + 0.1), "later.csv"))
    return App("data", data="own").upload(DROP, Upload("p.rpcore", analysis.to_bytes()))


def test_a_projects_cohort_stays_with_its_model_and_is_never_lost_unsaid(reopened):
    app = reopened.set("Class to", "new").go("validate")
    assert "later.csv" in app.answer
    assert "follow the earlier choices" in app.text
    assert len(rpcore.Analysis.from_bytes(app.go("report").analysis.to_bytes()).validations) == 1
    assert not app.test.warning
    assert "later.csv belongs to the saved choices" in app.set("Weighing", "balanced").text
    assert "later.csv belongs to the saved choices" in app.go("validate").text


def test_samples_and_variables_can_be_left_out_of_a_project(reopened):
    assert "drop the original file" in reopened.text
    app = reopened.press("Leave out that sample").set("Variables to leave", ["rpm"])
    assert app.analysis.data.X.shape == (29, 3)
    assert "s0" not in app.analysis.data.X.index
    assert app.set("Samples to leave", [f"s{i}" for i in range(0, 30, 2)]).test.error
    assert app.press("Undo").analysis.data.X.shape == (29, 3)


def test_the_original_file_on_a_project_keeps_its_choices(reopened, original):
    saved = reopened.press("Leave out that sample").analysis
    again = reopened.upload(DROP, original).analysis
    pd.testing.assert_frame_equal(again.data.X, saved.data.X)
    assert (again.positive, again.evaluate().error) == ("worn", saved.evaluate().error)


def test_the_script_of_a_changed_project_gives_the_numbers_on_screen(
    reopened, original, tmp_path, monkeypatch, capsys
):
    app = reopened.press("Leave out that sample").set("Variables to leave", ["heat"])
    (tmp_path / original.name).write_bytes(original.data)
    monkeypatch.chdir(tmp_path)
    exec(script(app.analysis.findings()), {"__name__": "__main__"})
    assert app.answer in capsys.readouterr().out
