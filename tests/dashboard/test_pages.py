"""What the pages show, beside the library and the command line."""

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rpcore
from headless import App, plain
from rpcore.cli import main
from rpcore.data.example_study import CHANGED
from rpcore.data.reading import Upload
from rpcore.evaluation.comparison import METHODS
from rpcore.evaluation.verdict import measures_table
from rpcore.export.columns import rounded, titled
from rpcore.export.findings import with_adds
from rpcore.prediction.new_samples import prediction_answer
from rpcore.variables.sentences import ranking_answer
from settings.sources import TITLES

SMALL = {"base": "lda", "B1": 10, "B2": 2}
MINE = "data", "variables", "panel", "errors", "threshold", "predict", "validate", "report"


def as_file(table, name="study.csv", **options):
    return Upload(name, table.to_csv(index=False, **options).encode())


def own(*files, **query):
    return App("data", data="own", **SMALL | query).upload("Your own file", *files)


def metrics(app):
    return {plain(metric.label): metric.value for metric in app.test.metric}


@pytest.fixture(autouse=True)
def no_warm_up(monkeypatch):
    monkeypatch.setattr("state.warm_up.start", lambda: None)


def test_every_page_has_the_numbers_of_the_library_and_the_command_line(
    sensors, tmp_path, capsys, monkeypatch
):
    methods = "Auto", METHODS[1]
    monkeypatch.setattr("rpcore.analysis.analysis.METHODS", methods)
    path, project = tmp_path / "sensors.csv", tmp_path / "project.rpcore"
    sensors.to_csv(path, index=False)
    assert main(["analyse", str(path), "--json", "--project", str(project)]) == 0
    printed, library = json.loads(capsys.readouterr().out), rpcore.Analysis.load(project)
    result = library.evaluate()
    measures = measures_table(result)["value"].to_dict()

    app = App("data", base="knn", seed=3).upload("Your own file", path)
    assert app.query == {"data": "own"}
    assert result.verdict in app.text
    assert "Model: Auto" in app.text
    assert metrics(app) == measures
    assert metrics(app)["Held-out error"] == f"{printed['error']:.1%}"
    words = app.text
    assert app.go("variables").answer == ranking_answer(library.variables())
    listed = app.test.dataframe[0].value.iloc[:, 1:]
    expected = titled(with_adds(library.variables(), library.importance()))
    for name, numbers in expected.select_dtypes(float).items():
        expected[name] = rounded(numbers)[0]
    pd.testing.assert_frame_equal(listed, expected, check_dtype=False)
    assert listed.index[listed["Passes"]].tolist() == printed["selected"]
    words += app.text
    assert library.panel_answer() in app.go("panel").text
    assert metrics(app)["Held-out error"] == f"{printed['panel']['error']:.1%}"
    assert metrics(app.go("errors")).items() >= measures.items()
    app.set("Prevalence", 2.0)
    assert metrics(app)["Positive predictive value"] == f"{result.predictive_values(0.02)[0]:.1%}"
    words += app.text
    for page in "threshold", "projections", "compare":
        assert f"{result.error:.1%}" in app.go(page).text, page
    assert library.compare(methods).answer in app.text
    assert f"{app.test.dataframe[0].value['error']['Auto']}%" == f"{result.error:.1%}"
    app.go("predict").upload("New samples", path)
    assert prediction_answer(library.predict(path)) in app.text
    assert library.validate(path).answer in app.go("validate").upload("A second cohort", path).text
    assert result.details in app.go("report").text
    assert len(app.test.get("download_button")) == 7
    assert not re.search(r"(?i)batch|normalis|QC|dilution|depth", words)

    monkeypatch.setattr("rpcore.analysis.steps.vote", None)
    monkeypatch.setattr("rpcore.analysis.steps.rank_variables", None)
    reopened = App("predict", data="own").upload("Your own file", project)
    assert result.verdict in reopened.go("data").text


@pytest.mark.parametrize("source", [name for name in TITLES if name not in ("own", "golub")])
def test_every_source_on_the_analysts_pages(source, monkeypatch):
    monkeypatch.setattr("rpcore.evaluation.holdout._repeats", lambda *_: 1)
    monkeypatch.setattr("rpcore.data.fresh.FRESH_POINTS", 500)
    turn = list(TITLES).index(source)
    base = ["lda", "qda", "knn", "random", "best"][turn % 5]
    # Examples' results are shared, and no other test may get these shortened ones.
    app = App("data", data=source, n=40, p=6, seed=41, **SMALL | {"base": base})
    assert app.analysis.choices.model.base == base
    for page in MINE if source in ("model 1", "wine") else ("data", MINE[1 + turn % 5]):
        assert app.go(page).answer, page


def test_the_simulated_study_walks_the_whole_path():
    app = App("data", data="study", **SMALL | {"B1": 50, "B2": 20})
    assert "beyond what 'Batch' can explain" in app.answer
    assert all(words in app.text for words in ("also differ in 'Age'", "9 pooled", ": S41."))
    assert len(app.press("Leave out that sample").analysis.data.y) == 71
    assert app.set("Adjust for", ["Batch", "Age"]).analysis.plan.folds.covariates.names == [
        "Batch",
        "Age",
    ]
    listed = app.set("Adjust for", ["Batch"]).go("variables").test.dataframe[0].value
    assert len(set(listed.index[listed["Passes"]]) & set(CHANGED)) >= 6
    assert listed[["Full name", "Spread in QCs"]].head().notna().all(axis=None)
    assert app.set("Search", "m26").test.dataframe[0].value.index.str.startswith("M26").all()
    assert "With whole batches held out" in app.go("errors").text
    assert "withholds 2" in app.go("predict").text
    assert app.go("validate").answer.startswith("The model carries over")


def test_the_addresses_of_the_first_release_give_the_same_controls():
    old = {"data": "Model 4: heavy tails", "base": "kNN", "projection": "Axis-aligned"}
    app = App("threshold", **old, n=30, p=12, d=3, B1=5, B2=2, scaling="Ranks", prior=0.3, seed=7)
    assert app.analysis.choices.model == rpcore.Recipe("knn", "axis", 3, 2, "ranks", 5)
    expected = rpcore.simulate(4, 30, 12, 0.3, 7)
    pd.testing.assert_frame_equal(app.analysis.data.X, expected.X)
    assert "Held-out error at 0.49" in app.go("threshold", alpha=0.49).text


def test_what_a_control_cannot_take_leaves_the_address():
    bad = {"d": 99, "n": "many", "B1": 7, "prior": "nan", "positive": "x", "shuffled": "perhaps"}
    assert App("data", **bad, B2=2, p=3).query == {"B2": "2", "p": "3"}
    assert "Lower" in App("data", n=100_000, p=20_000).test.error[0].value
    assert "need an even p" in App("data", data="blocks", p=11).test.error[0].value


def test_shuffled_labels_and_a_rescaled_variable_are_settings():
    data = App("data", **SMALL, n=30, shuffled="true", first_scale=100).analysis.data
    expected = rpcore.simulate(1, 30, 10, random_state=0, shuffle_labels=True, first_scale=100)
    pd.testing.assert_frame_equal(data.X, expected.X)
    assert (data.y == expected.y).all()


@pytest.mark.parametrize("source", ["sonar", "wine"])
def test_an_adopted_threshold_gives_what_its_preview_showed(source):
    app = App("threshold", data=source, alpha=0.3, **SMALL)
    previewed = re.search(r"at 0.30: \*\*(.*?)\*\*", app.text)[1]
    found = re.search(r"with \*\*(.*?)\*\*", app.text)[1]
    assert "fixed at 0.30" in app.press("Adopt").answer
    assert metrics(app.go("data"))["Held-out error"] == previewed
    assert [v for name, v in metrics(app).items() if name.startswith("Sensitivity")] == [found]


def test_an_adopted_threshold_keeps_its_measure_and_can_be_undone_on_any_page():
    app = App("threshold", prior=0.2, n=60, alpha=0.3, base="qda", B1=10, B2=5)
    previewed = re.search(r"error at 0.30: \*\*(.*?)\*\*", app.text)[1]
    app.press("Adopt")
    for page in "threshold", "ensemble-size", "projections":
        assert f"**{previewed} error**" in app.go(page).text
        assert "is fixed at 0.3" in app.text
        assert "balanced" not in app.text
    assert app.press("Undo").analysis.choices.threshold is None


@pytest.mark.parametrize("page", ["projections", "ensemble-size", "threshold"])
def test_the_methods_pages_open_with_a_bad_verdict(page):
    app = App(page, shuffled="true", n=40, **SMALL)
    warning = app.analysis.evaluate().warning
    assert app.text.index(warning) < app.text.index(app.answer)


def test_the_first_voters_picture_comes_first_and_says_so(monkeypatch):
    monkeypatch.setattr("state.jobs.Job.early", lambda job, value: seen.append(value))
    seen = []
    app = App("threshold", **SMALL | {"B1": 50}, seed=5)
    ((curves, words),) = seen
    small = app.analysis.with_choices(model=replace(app.analysis.choices.model, n_estimators=16))
    assert words == "So far, with 16 of the 50 voters"
    assert curves.answer == small.views.threshold_curves().answer
    assert "So far" not in app.text


@pytest.mark.parametrize(
    ("query", "keywords"),
    [
        ({"rule": "costs", "cost": 5, "positive": "new"}, {"costs": {"new": 5}, "positive": "new"}),
        ({"rule": "sensitivity", "sensitivity": 0.95}, {"sensitivity": 0.95}),
        ({"rule": "balanced"}, {"balance": True}),
    ],
)
def test_the_working_point_is_the_librarys(sensors, query, keywords):
    app = own(as_file(sensors))
    labels = {"positive": "Class to", "rule": "Weighing", "cost": "Cost", "sensitivity": "Share of"}
    for key, label in labels.items():
        if key in query:
            app.set(label, query[key])
    model = app.analysis.choices.model
    expected = rpcore.Analysis(rpcore.read_table(as_file(sensors)), model, **keywords)
    assert expected.evaluate().verdict in app.text
    assert set(app.query) == {"data", *SMALL}  # an upload's class names stay out of the address


def test_a_contrast_and_an_error_rate_reach_the_list():
    first, _, third = np.unique(rpcore.load_example("wine").y)
    app = App("variables", data="wine", error_rate="family", contrast=third, against=first, **SMALL)
    expected = rpcore.Analysis(app.analysis.data, error_rate="family", contrast=(third, first))
    effects, shown = titled(expected.variables())["Effect"], app.test.dataframe[0].value["Effect"]
    assert list(shown.items()) == list(zip(effects.index, rounded(effects)[0], strict=True))
    assert "family-wise" in app.answer


def test_classes_are_picked_one_at_a_time_without_an_error(sensors):
    app = own(as_file(sensors.assign(state=["new", "worn", "bent"] * 10)))
    before = app.text
    assert app.set("Classes to compare", ["worn"]).text == before
    assert set(app.set("Classes to compare", ["worn", "new"]).analysis.data.y) == {"worn", "new"}


def test_long_names_and_gaps_do_not_spoil_the_report(sensors):
    long = ";".join(f"P{n}" for n in range(10_000, 10_040))
    table = sensors.assign(heat=sensors["heat"].mask(sensors.index < 2))
    data = rpcore.read_table(table.rename(columns={"heat": long}))
    page = rpcore.Analysis(data, rpcore.Recipe(n_estimators=5, n_candidates=2)).report_html()
    assert f'<span class="long" title="{long}">' in page
    assert "(grey: missing)" in page


def test_three_against_three_gets_its_list_and_its_project(sensors):
    app = own(as_file(sensors.head(6).assign(heat=sensors["heat"] * 5000)))
    assert "of 5 variables" in app.text
    assert "of 5 variables" in app.go("variables").text
    effect = app.analysis.variables()["effect"]["heat"]
    assert app.test.dataframe[0].value["Effect"]["heat"] == round(effect) > 1000
    assert app.go("report").test.get("download_button")


def test_compare_shows_the_papers_figures_at_a_published_setting(monkeypatch):
    monkeypatch.setattr("rpcore.analysis.analysis.METHODS", ())
    app = App("compare", n=50, p=100, **SMALL)
    assert app.test.dataframe[-1].value["error (%)"].min() == 34.66
    app.go("compare", data="ionosphere", training=100)
    assert app.test.dataframe[-1].value["error (%)"].min() == 6.15


def test_browsers_share_the_work_on_examples_but_never_on_uploads(sensors, monkeypatch):
    example, upload = App("errors", data="sonar", **SMALL).text, own(as_file(sensors))
    monkeypatch.setattr("rpcore.analysis.steps.vote", None)
    assert App("errors", data="sonar", **SMALL).text == example
    assert upload.go("errors").answer
    assert own(as_file(sensors)).test.error


@pytest.mark.parametrize(
    ("rule", "label", "value", "turned"),
    [("threshold", "Call", 0.16, 0.84), ("costs", "Cost", 5.0, 0.2)],
)
def test_another_class_to_detect_leaves_the_calls_as_they_were(sensors, rule, label, value, turned):
    app = own(as_file(sensors)).set("Class to", "worn").set("Weighing", rule).set(label, value)
    calls = app.analysis.evaluate().predicted
    assert app.set("Class to", "new").widget(label).value == turned
    assert (app.analysis.evaluate().predicted == calls).all()
    assert app.set("Class to", "worn").widget(label).value == value


def test_a_wanted_sensitivity_does_not_pass_to_another_class(sensors):
    app = own(as_file(sensors)).set("Class to", "worn").set("Weighing", "sensitivity")
    assert "was set for 'worn', and no longer applies" in app.set("Class to", "new").text
    assert app.analysis.choices.sensitivity is None


def test_an_error_comes_with_the_controls_that_it_names(sensors):
    app = own(as_file(sensors.assign(state=["blank"] + ["sample"] * 29)))
    assert "classes to compare" in plain(app.test.error[0].value)
    assert app.widget("Classes to compare")
    assert "The label 'state' was a guess" in app.text
