"""What earlier releases stored still opens, whole. The fixtures were written by those releases."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rpcore import load_model
from rpcore.study.design import Design
from rpcore.study.runner import run_study

MODELS = Path(__file__).parent / "version_1"
STUDY = Path(__file__).parents[1] / "study" / "version_1"
WITHOUT_GAP_FILLING = "bare_weighted", "scaler"


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.rpcore")), ids=lambda path: path.stem)
def test_a_model_of_format_1_gives_the_same_votes(path):
    model = load_model(path)
    X = pd.read_csv(MODELS / "samples.csv")[model.feature_names_in_]
    if path.stem in WITHOUT_GAP_FILLING:
        X = X.fillna(0)
    expected = json.loads((MODELS / "probabilities.json").read_text())[path.stem]
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-9)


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
