"""Categories inside the pipeline."""

import numpy as np
import pytest
from sklearn.preprocessing import OneHotEncoder

from categorical import RISKS, jobs
from rpcore import Analysis, Recipe, load_model, save_model
from rpcore.preparation.encoding import CategoryEncoder, classifier_columns
from rpcore.preparation.normalising import Normaliser


def test_common_levels_are_encoded_as_scikit_learn_does():
    X = np.random.default_rng(0).integers(4, size=(100, 2)).astype(float)
    ours = CategoryEncoder([0, 1]).fit_transform(X, np.arange(100) % 2)
    assert np.array_equal(ours, OneHotEncoder(sparse_output=False).fit_transform(X))


def test_rare_levels_share_a_column_and_an_unseen_one_is_average():
    column = np.r_[[0] * 50, [1] * 30, [np.nan] * 10, 2:12][:, None]
    encoder = CategoryEncoder([0]).fit(column, np.arange(100) % 2)
    names = ["x0 = (rare levels)", "x0 = 0", "x0 = 1", "x0 = (missing)"]
    assert encoder.get_feature_names_out().tolist() == names
    rows = encoder.transform([[7], [np.nan], [-1]])
    assert np.allclose(rows, [[1, 0, 0, 0], [0, 0, 0, 1], [0.1, 0.5, 0.3, 0.1]])


@pytest.mark.parametrize(
    ("risks", "width"), [(RISKS, 7), (np.sort(RISKS), 1), (RISKS * 0 + 0.5, 1)]
)
def test_whole_numbers_get_indicators_only_without_a_trend(risks, width):
    rng = np.random.default_rng(0)
    codes = rng.integers(6, size=(500, 1))
    y = rng.random(500) < risks[codes[:, 0]]
    assert CategoryEncoder().fit_transform(codes, y).shape[1] == width


def test_codes_are_no_measurements():
    rng = np.random.default_rng(0)
    counts, codes = rng.poisson(50, (30, 40)), rng.integers(3, size=30)
    mixed = Normaliser("counts", [0]).fit_transform(np.c_[codes, counts])
    assert np.array_equal(mixed, np.c_[codes, Normaliser("counts").fit_transform(counts)])


@pytest.mark.parametrize("normalise", ["none", "intensities"])
def test_a_model_learns_from_a_category_and_survives_its_file(tmp_path, normalise):
    data = jobs()
    data.X["age"] = np.exp(data.X["age"])
    analysis = Analysis(data, Recipe(n_estimators=20, n_candidates=10), normalise=normalise)
    assert analysis.evaluate().error < 0.2
    model, table = analysis.steps.estimator(), analysis.plan.data
    columns = classifier_columns(model, table)
    assert columns.to_dict() == {"age": 1, "mood": 2} | {f"job = {c}": 0 for c in "abcdef"}
    save_model(model, tmp_path / "model")
    rows = table.table(np.arange(50))
    assert np.array_equal(load_model(tmp_path / "model").predict(rows), model.predict(rows))
