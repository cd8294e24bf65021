"""One object behind every front end, which computes each result once."""

import html
import json
import runpy
import threading
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import rpcore
from rpcore import Analysis, AutoRPClassifier, evaluate, rank_variables, read_table
from rpcore.analysis import Choices, Results
from rpcore.cli import main
from rpcore.cli.printing import findings_text
from rpcore.export.columns import COLUMNS
from studies import QUICK, counts, study


def test_the_library_the_command_the_report_and_the_script_agree_for_auto(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    made = study(24, 8, shift=2)
    made.X.assign(group=made.y).to_csv("study.csv")
    outputs = "--report r.html --script s.py --tables t.xlsx --project p.rpcore --save m.rpcore"
    assert main(["analyse", "study.csv", "--label", "group", "--json", *outputs.split()]) == 0
    printed = json.loads(capsys.readouterr().out)

    script = runpy.run_path("s.py")["analysis"]
    data, project = read_table("study.csv", "group"), Analysis.load("p.rpcore")
    result = evaluate(AutoRPClassifier(random_state=0), data.X, data.y, random_state=0)
    ranking = rank_variables(data.X, data.y, random_state=0)
    for analysis in script, project:
        assert (analysis.evaluate().shares == result.shares).all()
        assert analysis.evaluate().verdict == printed["verdict"]
        assert analysis.compare(["Auto"]).table["error"]["Auto"] == printed["error"] == result.error
        assert analysis.panel().error == printed["panel"]["error"]
        listed = analysis.variables()
        relied = listed.pop("projection_importance")[data.X.columns]
        assert (relied == analysis.fitted_model().feature_importances_).all()
        pd.testing.assert_frame_equal(listed, ranking)
    assert printed["selected"] == ranking.index[ranking["selected"]].tolist()
    assert rpcore.load_model("m.rpcore").card.figures["auc"][0] == printed["auc"] == result.auc

    report = html.unescape((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert printed["verdict"] in report
    assert script.panel_answer() in report
    sheets = pd.read_excel("t.xlsx", None, index_col=0, engine="calamine")
    assert sheets["summary"]["value"]["Held-out error"] == pytest.approx(result.error)
    np.testing.assert_allclose(sheets["variables"][COLUMNS["q_value"].title], ranking["q_value"])


class Counted(LogisticRegression):
    fits = 0

    def fit(self, X, y):
        Counted.fits += 1
        return super().fit(X, y)


def test_a_result_is_computed_once_and_again_only_if_what_it_depends_on_changes():
    data, shared = study(shift=1), Results()
    Counted.fits, analysis = 0, Analysis(data, Counted(), results=shared)
    threads = [threading.Thread(target=analysis.evaluate) for _ in range(3)]
    for step in "start", "join":
        for thread in threads:
            getattr(thread, step)()
    analysis.compare([])
    Analysis(replace(data, X=data.X.copy()), Counted(), results=shared).evaluate()
    assert analysis.with_choices(sensitivity=0.9).evaluate().sensitivity > 0.8
    assert Counted.fits == 25

    corrected = data.X.copy()
    corrected.iloc[17, 23] += 0.001
    Analysis(replace(data, X=corrected), Counted(), results=shared).evaluate()
    analysis.with_choices(random_state=1).evaluate()
    analysis.with_choices(model=Counted(C=0.5)).evaluate()
    assert Counted.fits == 100


OTHER_CHOICES = {
    "model": rpcore.Recipe("qda", d=2, n_candidates=2, n_estimators=16),
    "positive": "control",
    "adjust_for": "age",
    "normalise": "none",
    "balance": True,
    "costs": {"case": 9},
    "sensitivity": 0.99,
    "threshold": 0.2,
    "error_rate": "family",
    "level": 0.0001,
    "contrast": "control",
    "random_state": 5,
    "panel_size": 3,
    "panel_include": ["g30"],
    "baseline": ["age"],
    "interval_width": 0.1,
}


@pytest.fixture(scope="module")
def warm():
    data = counts(20, 40, fold=2.5)
    analysis = Analysis(replace(data, samples=pd.DataFrame({"age": np.arange(20) % 7})), QUICK)
    return analysis, findings_text(analysis.findings())


@pytest.mark.parametrize("name", [each.name for each in fields(Choices)])
def test_no_choice_leaves_a_stale_result_or_is_lost_in_a_project(warm, name):
    (analysis, before), change = warm, {name: OTHER_CHOICES[name]}
    changed = analysis.with_choices(**change)
    fresh = Analysis(analysis.data, **{"model": QUICK} | change)
    for each in (changed, fresh) * (name == "interval_width"):
        each.learning_curve()
    assert findings_text(changed.findings()) == findings_text(fresh.findings()) != before
    assert Analysis.from_bytes(changed.to_bytes()).choices == changed.choices


def test_a_smaller_ensemble_is_a_recount(monkeypatch):
    data, smaller = study(shift=1), replace(QUICK, n_estimators=7)
    refit, analysis = Analysis(data, smaller).evaluate(), Analysis(data, QUICK)
    analysis.evaluate()
    monkeypatch.setattr(rpcore.RPEnsembleClassifier, "fit", None)
    recount = analysis.with_choices(model=smaller).evaluate()
    assert (recount.shares == refit.shares).all()
    assert (recount.predicted == refit.predicted).all()


def test_early_results_are_whole_rounds_and_a_cancelled_one_is_not_kept():
    analysis, early = Analysis(study(shift=1), QUICK), []

    def cancel(done, total):
        if done == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analysis.evaluate(progress=cancel, early=early.append)
    assert [result.repeats for result in early] == [1, 2]
    assert "2 times" in early[1].holdout.description
    assert (analysis.evaluate().shares[:80] == early[1].shares).all()


def test_workers_change_nothing():
    data = counts(20, 60, fold=3)
    one, two = (Analysis(data, QUICK, n_jobs=jobs) for jobs in (1, 2))
    assert (one.evaluate().shares == two.evaluate().shares).all()
    assert one.panel().variables == two.panel().variables
    pd.testing.assert_frame_equal(one.predict(data), two.predict(data))


def test_a_plain_table_meets_no_word_of_the_laboratory(tmp_path):
    analysis = Analysis(rpcore.load_example("wine"), QUICK)
    analysis.report(tmp_path / "r.html")
    body = (tmp_path / "r.html").read_text(encoding="utf-8").partition("<body>")[2]
    text = "".join(part.partition("</script>")[2] for part in f"</script>{body}".split("<script"))
    assert "Better than guessing" in text
    for word in "batch", "QC", "depth", "dilution", "levelled":
        assert word not in text


def test_the_report_names_each_figure_and_cites_what_it_uses(tmp_path):
    analysis = Analysis(counts(20, 60, fold=3), QUICK)
    analysis.validate(counts(20, 60, fold=3, seed=1))
    analysis.compare(["Independence rule"])
    analysis.report(tmp_path / "r.html")
    body = (tmp_path / "r.html").read_text(encoding="utf-8").partition("<body>")[2]
    names = [part.partition('"')[0] for part in body.split('"format": "svg", "filename": "')[1:]]
    assert len(set(names)) == len(names) == body.count("Plotly.newPlot")
    assert {"volcano", "panel", "size factors", "comparison", "cohort 1 effects"} <= set(names)
    for work in "Anders and Huber, 2010", "Friedman, 1989", "Benjamini and Hochberg, 1995":
        assert body.count(work) == 2  # in the methods, and among the references


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"model": "lda"}, "model must be"),
        ({"random_state": -1}, "seed"),
        ({"costs": {"case": -1}}, "positive"),
        ({"costs": {"cases": 2}}, "no class 'cases'"),
        ({"normalise": "please"}, "normalise"),
        ({"contrast": "nothing"}, "no class"),
    ],
)
def test_a_wrong_choice_is_refused_at_once(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        Analysis(study(), **keywords)
