"""What a release stored opens in every later one. Its fixtures are never written again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rpcore import Analysis, load_model, predict_samples
from rpcore.study.design import Design
from rpcore.study.runner import run_study

MODELS = Path(__file__).parent / "version_1"
SECOND = Path(__file__).parent / "version_2"
THIRD = Path(__file__).parent / "version_3"
STUDY = Path(__file__).parents[1] / "study" / "version_1"
WITHOUT_GAP_FILLING = "bare_weighted", "scaler"


def second_expected():
    return json.loads((SECOND / "expected.json").read_text())


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.rpcore")), ids=lambda path: path.stem)
def test_a_model_of_format_1_gives_the_same_votes(path):
    model = load_model(path)
    X = pd.read_csv(MODELS / "samples.csv")[model.feature_names_in_]
    if path.stem in WITHOUT_GAP_FILLING:
        X = X.fillna(0)
    expected = json.loads((MODELS / "probabilities.json").read_text())[path.stem]
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("name", ["model", "panel"])
def test_a_model_of_format_2_gives_the_same_votes(name):
    model, expected = load_model(SECOND / f"{name}.rpcore"), second_expected()
    table = predict_samples(model, SECOND / "samples.csv")
    np.testing.assert_allclose(table["vote share: case"], expected[name], atol=1e-6)
    assert (model.card.label, model.positive, model.working_point.rule) == (
        "group",
        "case",
        "costs",
    )


def test_a_project_of_format_1_opens_with_its_results(monkeypatch):
    for name in "vote", "rank_variables", "choose_panel", "refit":
        monkeypatch.setattr(f"rpcore.analysis.steps.{name}", None)
    analysis, expected = Analysis.load(SECOND / "project.rpcore"), second_expected()
    assert (analysis.evaluate().error, analysis.evaluate().auc) == (
        expected["error"],
        expected["auc"],
    )
    assert analysis.variables().query("selected").index.tolist() == expected["selected"]
    assert analysis.panel().variables == expected["panel_variables"]
    assert analysis.validations[0].error == expected["cohort_error"]
    shares = analysis.predict(SECOND / "samples.csv")["vote share: case"]
    np.testing.assert_allclose(shares, expected["model"], atol=1e-6)


def test_a_project_of_format_1_keeps_its_models_thresholds_when_it_is_saved_again():
    opened = Analysis.load(SECOND / "project.rpcore")
    for analysis in opened, Analysis.from_bytes(opened.to_bytes()):
        for name, model in ("model", analysis.fitted_model()), ("panel", analysis.panel_model()):
            assert model.threshold == pytest.approx(load_model(SECOND / f"{name}.rpcore").threshold)


@pytest.mark.parametrize("name", ["model", "panel", "project"])
def test_a_model_of_format_3_and_a_project_of_format_2_give_the_same_votes(name, monkeypatch):
    expected = json.loads((THIRD / "expected.json").read_text())
    if name == "project":
        for step in "vote", "rank_variables", "choose_panel", "refit":
            monkeypatch.setattr(f"rpcore.analysis.steps.{step}", None)
        analysis = Analysis.load(THIRD / "project.rpcore")
        assert dict(analysis.data.roles) == expected["roles"]
        assert analysis.evaluate().error == expected["error"]
        assert analysis.importance().query("adds").index.tolist() == expected["adds"]
        assert analysis.added_value().auc_gain == pytest.approx(expected["auc_gain"])
        model, name = analysis.fitted_model(), "model"
    else:
        model = load_model(THIRD / f"{name}.rpcore")
    table = predict_samples(model, THIRD / "samples.csv")
    np.testing.assert_allclose(table["vote share: case"], expected[name], atol=1e-6)


def test_a_half_finished_study_of_format_1_is_resumed(tmp_path):
    design = Design(
        cases=("A",),
        dimensions=(12, 120),
        blocks=("1",),
        correlations=(0.1,),
        priors=(0.5,),
        block_errors=(0.15, 0.25),
        selectors=(),
        repeats=2,
    )
    steps = []
    path = shutil.copy(STUDY / "study.sqlite", tmp_path)
    results = run_study(design, path, progress=lambda *step: steps.append(step))
    assert steps == [(2, 4), (3, 4), (4, 4)]
    expected = pd.read_csv(STUDY / "results.csv")
    np.testing.assert_allclose(results["error"].astype(float), expected["error"], atol=1e-9)
