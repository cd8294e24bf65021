"""The sequential ensemble, against scikit-learn's trees and on rules that it must learn."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.tree import DecisionTreeRegressor

from rpcore import AutoRPClassifier
from rpcore.auto.boosting import fit_boosted_trees
from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.trees import LEAF_PENALTY, grow, leaves_of
from rpcore.storage.model_file import model_bytes, model_from_bytes


def boosted(X, y, subjects=None):
    subjects = np.arange(len(y)) if subjects is None else subjects
    return fit_boosted_trees(TrainingSet(X, y, subjects, len(y)), 0)


@pytest.mark.parametrize("seed", range(5))
def test_a_tree_parts_the_rows_as_scikit_learn_does(seed):
    rng, weight = (
        np.random.default_rng(seed),
        1e9 * LEAF_PENALTY,
    )  # so that the penalty does not count
    binned, target = rng.integers(12, size=(6, 300), dtype=np.uint8), rng.normal(size=300)
    axes, rows = np.array([4, 0, 3]), np.arange(0, 300, 2, dtype=np.uint32)
    splits, _ = grow((binned, np.full(6, 12)), axes, rows, weight * (target + 1j), 6)
    ours = leaves_of(binned, splits, splits[:, 2].astype(np.uint8))[rows]
    seen = binned[axes].T[rows]
    theirs = DecisionTreeRegressor(max_leaf_nodes=6).fit(seen, target[rows]).apply(seen)
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()


def test_auto_learns_a_gate_as_well_as_boosting_and_saves_it():
    X = np.random.default_rng(0).normal(size=(5200, 12))
    y = np.where(X[:, 7] > 0.3, X[:, 2] > -0.5, (X[:, 2] > 1) | (X[:, 9] > 0.6))
    model = AutoRPClassifier(random_state=0).fit(X[:1200], y[:1200])
    peer = HistGradientBoostingClassifier().fit(X[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > peer.score(X[1200:], y[1200:]) - 0.01
    assert set(np.argsort(model.feature_importances_)[-3:]) == {2, 7, 9}
    assert "boosted trees" in model.choices()["member"][0]
    assert "boosted trees" in model.describe()
    reopened = model_from_bytes(model_bytes(model))
    assert (reopened.predict_proba(X[:50]) == model.predict_proba(X[:50])).all()


def test_common_gaps_are_a_value_and_a_first_gap_is_the_median():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 2))
    X[::3, 0] = np.nan
    trees = boosted(X, np.where(np.isnan(X[:, 0]), 2, X[:, 1] > -1))
    new = np.array([[np.nan, 0], [-9, 0], [0, np.nan], [0, -2]])
    assert trees.vote_shares(new, 3).argmax(axis=1).tolist() == [2, 1, 1, 0]


def test_it_does_not_go_on_to_learn_the_subjects():
    rng, subjects = np.random.default_rng(0), np.arange(600) // 10
    X, y = rng.normal(size=(60, 5))[subjects], subjects % 2
    assert 10 * len(boosted(X, y, subjects).steps) < len(boosted(X, y).steps)
