"""Rows that depend on each other, and spectra."""

import numpy as np
import pandas as pd
import pytest

import rpcore
from rpcore.data.dependence import stretch_of_rows
from rpcore.data.reading import read_table

NEAREST = rpcore.Recipe("knn", n_estimators=16, n_candidates=2)


def table(X, y):
    return pd.DataFrame(X.round(4)).add_prefix("v").assign(state=np.where(y, "on", "off"))


def test_a_drifting_recording_is_held_out_in_stretches():
    drift = table(
        np.random.default_rng(0).normal(size=(400, 8)).cumsum(axis=0), np.arange(400) // 25 % 2
    )
    times = pd.date_range("2024-05-01", periods=400, freq="min").astype(str)
    data = read_table(drift, "state")
    result = rpcore.Analysis(data, NEAREST).evaluate()
    assert (result.has_skill, result.row_wise_error < 0.2) == (False, True)
    assert "Whole stretches are held out" in result.verdict
    assert f"would seem to be {result.row_wise_error:.1%}" in result.verdict
    shuffled = read_table(drift.assign(timestamp=times).sample(frac=1, random_state=0), "state")
    assert list(pd.Series(shuffled.groups, shuffled.X.index.astype(int)).sort_index()) == list(
        data.groups
    )
    assert read_table(drift, "state", **data.roles.questions[0].answers.popitem()[1]).groups is None


def test_a_few_stray_rows_do_not_count_like_a_whole_stretch():
    y = np.repeat([0, 1, 0, 1, 0], [300, 100, 4, 100, 300])
    stretches = stretch_of_rows((0, 300, 504), y)
    assert pd.Series(stretches[y == 0]).value_counts().tolist() == [304, 300]


@pytest.mark.parametrize("seed", range(5))
def test_scattered_repeats_are_found(seed):
    rng = np.random.default_rng(seed)
    units = rng.permutation(np.repeat(np.arange(30), 3))
    data = read_table(
        table(rng.normal(size=(30, 20))[units] + rng.normal(0, 0.2, (90, 20)), units % 2)
    )
    assert list(pd.factorize(data.groups)[0]) == list(pd.factorize(units)[0])


@pytest.mark.parametrize("seed", range(5))
def test_interpolated_rows_are_set_aside(seed):
    rng = np.random.default_rng(seed)
    X, one = rng.normal(size=(120, 10)), rng.integers(100, 120, 80)
    other = 100 + (one + rng.integers(1, 4, 80)) % 20
    X = np.r_[X, X[one] + rng.random((80, 1)) * (X[other] - X[one])]
    data = read_table(table(X, np.arange(200) >= 100), "state")
    assert list(data.X.index) == [str(i) for i in range(1, 121)]


@pytest.mark.parametrize("key", [None, "state", "v0", ["state", "v1"]])
def test_independent_rows_in_any_order(key):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        size, y = rng.normal(size=(200, 1)), rng.random(200) < 0.5
        rows = table(3 * (size + y[:, None]) + rng.normal(size=(200, 10)), y)
        assert not read_table(rows.sort_values(key) if key else rows, "state").dependence


def test_a_gain_between_two_halves_of_the_same_spectra_is_no_finding():
    rng, axis = np.random.default_rng(0), np.arange(1000, 1400, 4)
    peaks = np.exp(-(((axis - np.c_[[1080, 1200, 1330]]) / 40) ** 2))
    X, half = (1 + rng.normal(0, 0.005, (60, 3))) @ peaks + 0.3, np.arange(60) % 2
    X = X * np.c_[1 + 0.02 * half] + rng.normal(0, 0.0005, X.shape)
    data = read_table(pd.DataFrame(X, columns=axis).assign(state=half), "state")
    corrected, raw = (rpcore.Analysis(data, NEAREST, normalise=kind) for kind in ("auto", "none"))
    assert (corrected.plan.measurement, corrected.evaluate().has_skill) == ("spectra", False)
    assert raw.evaluate().has_skill
    assert not corrected.variables()["selected"].any()
    values = rpcore.Normaliser("spectra").fit_transform(X)
    np.testing.assert_allclose(values, (X - np.c_[X.mean(axis=1)]) / np.c_[X.std(axis=1)])


def test_a_designed_experiment_whose_rows_repeat_can_still_be_analysed():
    rng, batch = np.random.default_rng(0), np.arange(270) // 6
    angle = 45 - batch // 3 * 1.5 + rng.normal(0, 3, 45)[batch] + rng.normal(0, 2, 270)
    cakes = pd.DataFrame({"heat": np.arange(270) % 6 * 10.5, "angle": angle.round()})
    cakes["setting"] = cakes["heat"] + 175
    data = read_table(cakes.assign(recipe=np.array([*"ABC"])[batch % 3]), "recipe")
    assert not rpcore.Analysis(data, NEAREST).evaluate().has_skill


def test_equal_blocks_of_like_rows_are_the_units_and_no_recording():
    rng, units = np.random.default_rng(0), np.repeat(np.arange(48), 3)
    X = rng.normal(size=(48, 2))[units] + rng.normal(0, 0.3, (144, 2))
    data = read_table(table(X, units // 8 % 2), "state")
    assert list(pd.factorize(data.groups)[0]) == list(units)


def test_rows_that_are_sorted_by_class_and_a_hidden_score_are_independent():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(240, 7)) + 1.5 * rng.normal(size=(240, 1)), np.arange(240) % 2
    rows = np.lexsort([X.sum(axis=1), y])
    assert not read_table(table(X[rows], y[rows]), "state").dependence
