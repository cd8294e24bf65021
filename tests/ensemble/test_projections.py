import itertools

import numpy as np
import pytest
from scipy import stats

from rpcore import RPEnsembleClassifier
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.ensemble.projections.dense import RowSpan
from rpcore.ensemble.projections.sparse import distinct_variables
from rpcore.ensemble.rows import Rows


def table(n, p, seed=0):
    X = np.random.default_rng(seed).normal(size=(n, p))
    y = np.arange(n) * 2 // n
    X[:, 0] += 2 * y
    return X, y


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("p", [12, 90])
def test_winners_act_as_their_matrices(projection, p):
    X, y = table(30, p)
    model = RPEnsembleClassifier("knn", 3, 20, 4, projection, random_state=0).fit(X, y)
    voters, matrices = model.voters_, model.projection_matrices()
    new = table(19, p, seed=1)[0]
    assert matrices.shape == (20, 3, p)
    for block in 0, 19:
        expected = (new - voters.centre) * voters.scale @ matrices[block].T
        np.testing.assert_allclose(voters.project(block, new), expected, atol=1e-6)
        votes = voters.classify_projected(block, voters.project(block, new))
        assert (votes == model.individual_votes(new)[:, block]).all()


@pytest.mark.parametrize("p", [12, 90])
def test_haar_rows_are_orthonormal(p):
    A = RPEnsembleClassifier("lda", 4, 20, 3, "haar").fit(*table(30, p)).projection_matrices()
    np.testing.assert_allclose(A @ A.transpose(0, 2, 1), np.tile(np.eye(4), (20, 1, 1)), atol=1e-4)


@pytest.mark.parametrize("projection", ["gaussian", "haar"])
@pytest.mark.parametrize("base", ["lda", "knn"])
def test_searching_the_row_span_leaves_the_winners_distribution_alone(
    projection, base, monkeypatch
):
    X, y = table(16, 28)
    new = table(2, 28, seed=1)[0]

    def summaries(in_span):
        model = RPEnsembleClassifier(base, 3, 3000, 8, projection, random_state=int(in_span))
        A = model.fit(X, y).projection_matrices()
        assert isinstance(model.voters_.space, RowSpan) == in_span
        seen, unseen = A @ (X[0] - X[-1]), A @ new[0]
        lengths = [np.linalg.norm(vector, axis=1) for vector in (seen, unseen, A[:, :, 0])]
        return [*lengths, (seen * unseen).sum(axis=1), unseen[:, 2], model.voters_.errors]

    in_span = summaries(True)
    monkeypatch.setattr("rpcore.ensemble.projections.dense.SPAN_RATIO", np.inf)
    for ours, plain in zip(in_span, summaries(False), strict=True):
        assert stats.ks_2samp(ours, plain, method="asymp").pvalue > 0.001


def test_axis_sets_are_uniform_and_distinct():
    X, y = table(20, 6)
    A = RPEnsembleClassifier("lda", 3, 4000, 1, "axis", random_state=0).fit(X, y)
    used = A.projection_matrices().sum(axis=1)
    assert set(used.ravel()) == {0, 1}
    counts = np.unique(used, axis=0, return_counts=True)[1]
    assert len(counts) == 20
    assert stats.chisquare(counts).pvalue > 0.001


def test_weighted_picks_follow_successive_sampling():
    X, y = table(8, 4)
    sampler = PROJECTIONS["axis"](X, Rows(y, np.arange(8)), 2)
    weights = np.array([0.5, 0.1, 0.3, 0.1])
    sampler.favour(weights)
    picks = next(sampler.draw(np.random.default_rng(0), 1, 1))
    assert picks.shape == (1, 2, 1, LANES)
    picks = distinct_variables(np.random.default_rng(0).random((40_000, 2)), sampler.edges)
    for a, b in itertools.product(range(4), repeat=2):
        expected = 0 if a == b else weights[a] * weights[b] / (1 - weights[a])
        assert np.mean((picks == [a, b]).all(axis=1)) == pytest.approx(expected, abs=0.008)


def test_few_axis_sets_are_all_searched():
    X, y = table(60, 6)
    model = RPEnsembleClassifier("lda", 2, 20, 15, "axis", random_state=0).fit(X, y)
    each = [
        RPEnsembleClassifier("lda", 2, 1, 1).fit(X[:, pair], y).voters_.errors[0]
        for pair in itertools.combinations(range(6), 2)
    ]
    assert (np.sort(model.voters_.candidate_errors, axis=1) == np.sort(each)).all()


def test_sparse_rows_have_few_entries_of_either_sign():
    A = RPEnsembleClassifier("lda", 5, 64, 1, "sparse", random_state=0).fit(*table(20, 30))
    A = A.projection_matrices()
    assert (np.count_nonzero(A, axis=2) == 6).all()
    assert np.mean(A[A != 0] > 0) == pytest.approx(0.5, abs=0.04)
