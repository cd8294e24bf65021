"""Each compiled kernel against a slow, obvious reference."""

import numpy as np
import pytest
from numba import njit
from scipy import stats

from rpcore.ensemble.bases import BASES
from rpcore.ensemble.bases.lda import LDA
from rpcore.ensemble.bases.mixed import PARTS
from rpcore.ensemble.kernels.lanes import LANES, load, log, store
from rpcore.ensemble.kernels.multiply import multiply
from rpcore.ensemble.kernels.nearest import NEIGHBOUR_COUNTS, in_quartets, neighbour_votes
from rpcore.ensemble.kernels.normals import normals
from rpcore.ensemble.rows import Rows

CASES = [([21, 30], 1), ([20, 13], 5), ([15, 14, 18, 22], 3), ([25, 31], 10)]


def projected(sizes, d, seed=0):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes).astype(np.int8)
    Z = rng.normal(size=(2, len(y), d, LANES)) * (1 + 0.3 * y)[:, None, None]
    Z += 0.5 * y[:, None, None]
    return Z, Rows(y, np.arange(len(y))), rng.normal(size=(25, d, LANES)) * 1.5


def gaussian_rule(Z, y, queries, pooled):
    parts = [Z[y == r] for r in np.unique(y)]
    covariances = [np.atleast_2d(np.cov(part.T)) for part in parts]
    if pooled:
        scatter = sum((len(part) - 1) * c for part, c in zip(parts, covariances, strict=True))
        covariances = [scatter / (len(y) - len(parts))] * len(parts)
    scores = [
        np.log(len(part))
        + np.atleast_1d(stats.multivariate_normal(part.mean(0), c).logpdf(queries))
        for part, c in zip(parts, covariances, strict=True)
    ]
    return np.argmax(scores, axis=0)


def neighbour_rule(Z, y, query, k):
    nearest = y[np.argsort(((Z - query) ** 2).sum(axis=1))[:k]]
    counts = np.bincount(nearest)
    return next(r for r in nearest if counts[r] == counts.max())


def votes_on_each_other(Z, rows, subjects, seed=0):
    known = in_quartets(Z, subjects, rows.sizes)
    return neighbour_votes(known, known, seed)


def fit(name, Z, rows):
    return BASES[name].fit(Z, rows, np.arange(len(rows)), 0, LANES)


@pytest.mark.parametrize(("sizes", "d"), CASES)
def test_lda(sizes, d):
    Z, rows, new = projected(sizes, d)
    fitted = fit("lda", Z, rows)
    votes = BASES["lda"].vote(fitted.state, new, None)
    for lane in 0, 7, 15:
        expected = gaussian_rule(Z[1, ..., lane], rows.y, Z[1, ..., lane], pooled=True)
        assert (fitted.votes[1, :, lane] == expected).all()
        assert fitted.errors[1, lane] == np.mean(expected != rows.y)
        assert (
            votes[:, lane] == gaussian_rule(Z[0, ..., lane], rows.y, new[..., lane], True)
        ).all()


@pytest.mark.parametrize(("sizes", "d"), CASES)
def test_lda_can_leave_one_out(sizes, d):
    Z, rows, _ = projected(sizes, d)
    votes = LDA(leave_one_out=True).fit(Z, rows, np.arange(len(rows)), 0, LANES).votes[1, :, 3]
    z = Z[1, ..., 3]
    for i, vote in enumerate(votes):
        assert vote == gaussian_rule(np.delete(z, i, 0), np.delete(rows.y, i), z[[i]], True)[0]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("sizes", [[2, 2], [1, 6], [70, 61], [9, 1, 14, 3]])
def test_using_each_distance_twice_changes_no_vote(sizes, dtype):
    Z, rows, _ = projected(sizes, 3)
    Z = Z.round().astype(dtype)  # with many ties
    twice = votes_on_each_other(Z, rows, rows.subjects)
    known, queries = in_quartets(Z, rows.subjects, rows.sizes), in_quartets(Z, rows.subjects)
    once = neighbour_votes(known, queries, 0)
    assert (twice == once).all()


@pytest.mark.parametrize("name", ["random", "best"])
def test_a_mixed_base_votes_as_the_base_that_it_took(name):
    Z, rows, new = projected([20, 25, 16], 3)
    fitted = fit(name, Z, rows)
    parts = [part.fit(Z, rows, np.arange(len(rows)), 0, LANES) for part in PARTS]
    votes = BASES[name].vote(fitted.state, new, Z[0])
    assert len(set(fitted.state["bases"])) > 1
    for lane, taken in enumerate(fitted.state["bases"]):
        assert fitted.errors[0, lane] == parts[taken].errors[0, lane]
        assert (votes[:, lane] == PARTS[taken].vote(parts[taken].state, new, Z[0])[:, lane]).all()
    assert (fitted.errors == np.min([part.errors for part in parts], 0)).all() == (name == "best")


@pytest.mark.parametrize(("sizes", "d"), CASES)
def test_qda_really_leaves_one_out(sizes, d):
    Z, rows, new = projected(sizes, d)
    fitted = fit("qda", Z, rows)
    votes = BASES["qda"].vote(fitted.state, new, None)
    for lane in 0, 7, 15:
        z = Z[1, ..., lane]
        expected = [
            gaussian_rule(np.delete(z, i, 0), np.delete(rows.y, i), z[i : i + 1], pooled=False)[0]
            for i in range(len(rows))
        ]
        assert fitted.votes[1, :, lane].tolist() == expected
        assert (
            votes[:, lane] == gaussian_rule(Z[0, ..., lane], rows.y, new[..., lane], False)
        ).all()


@pytest.mark.parametrize(("sizes", "d"), [*CASES, ([2, 17], 2), ([3, 1, 12, 2], 2)])
@pytest.mark.parametrize("rows_to_a_subject", [1, 3])
def test_knn_leaves_the_subject_out_for_every_k(sizes, d, rows_to_a_subject):
    Z, rows, _ = projected(sizes, d)
    subjects = np.random.default_rng(1).permutation(len(rows)) // rows_to_a_subject
    votes = votes_on_each_other(Z, rows, subjects)
    z = Z[1, ..., 9]
    for position, k in enumerate(NEIGHBOUR_COUNTS):
        others = [subjects != subject for subject in subjects]
        expected = [neighbour_rule(z[o], rows.y[o], z[i], k) for i, o in enumerate(others)]
        assert votes[1, position, :, 9].tolist() == expected


@pytest.mark.parametrize(("sizes", "d"), CASES)
def test_knn_chooses_the_first_best_k_and_predicts_with_it(sizes, d):
    Z, rows, new = projected(sizes, d)
    fitted = fit("knn", Z, rows)
    votes = BASES["knn"].vote(fitted.state, new, Z[0])
    for lane in 0, 7, 15:
        z, y = Z[0, ..., lane], rows.y
        left_out = {
            k: [neighbour_rule(np.delete(z, i, 0), np.delete(y, i), z[i], k) for i in range(len(y))]
            for k in (3, 5, 7, 9, 11)
        }
        k = min(left_out, key=lambda k: np.sum(left_out[k] != y))
        assert fitted.votes[0, :, lane].tolist() == left_out[k]
        assert votes[:, lane].tolist() == [neighbour_rule(z, y, q, k) for q in new[..., lane]]


def test_knn_splits_ties_evenly():
    Z, subjects = np.zeros((1, 40, 2, LANES)), np.arange(40)
    rows = Rows(subjects // 20, subjects)
    votes = [votes_on_each_other(Z, rows, subjects, seed).mean() for seed in range(30)]
    assert np.mean(votes) == pytest.approx(0.5, abs=0.06)


def tree_rule(Z, y, queries, depth=3):
    """CART, with cuts in the middle of their gaps, and ties to the first axis."""
    purities = {}
    for a in range(Z.shape[1]):
        values = np.sort(Z[:, a])
        for cut in (values[1:] + values[:-1]) / 2:
            parts = y[Z[:, a] <= cut], y[Z[:, a] > cut]
            purities[a, cut] = round(sum((np.bincount(p) ** 2).sum() / len(p) for p in parts), 6)
    if not depth or len(set(y)) == 1:
        return np.full(len(queries), len(np.bincount(y)) - 1 - np.bincount(y)[::-1].argmax())
    a, cut = max(purities, key=purities.get)
    low, high = (tree_rule(Z[s], y[s], queries, depth - 1) for s in (Z[:, a] <= cut, Z[:, a] > cut))
    return np.where(queries[:, a] > cut, high, low)


@pytest.mark.parametrize(("sizes", "d"), [([9, 11], 1), ([11, 8], 4), ([7, 5, 8], 2)])
def test_tree(sizes, d):
    """With so few rows, every cut is tried. Equally good ones may be taken in another order."""
    Z, rows, new = projected(sizes, d)
    fitted, n_same = fit("tree", Z, rows), 0
    votes = np.r_[fitted.votes[0], BASES["tree"].vote(fitted.state, new, None)]
    for lane in range(LANES):
        expected = tree_rule(Z[0, ..., lane], rows.y, np.r_[Z[0], new][..., lane])
        n_same += (votes[:, lane] == expected).all()
    assert n_same >= LANES - 3


@pytest.mark.parametrize("name", BASES)
def test_single_precision_agrees_with_double(name):
    Z, rows, _ = projected([60, 50], 5)
    assert np.mean(fit(name, Z, rows).votes != fit(name, Z.astype("f4"), rows).votes) < 0.002


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_a_repeated_or_constant_coordinate_changes_nothing(name):
    Z, rows, _ = projected([40, 40], 2)
    padded = np.concatenate([Z, Z[:, :, :1], np.full_like(Z[:, :, :1], 0.1)], axis=2)
    assert np.mean(fit(name, Z, rows).votes != fit(name, padded, rows).votes) < 0.01


@pytest.mark.parametrize("n", [3, 6, 17])
def test_multiply(n):
    X = np.random.default_rng(0).normal(size=(n, 7)).astype("f4")
    weights = normals([1, 2], 9, 3)
    expected = np.einsum("nj,gjal->gnal", X, weights[:, :7])
    np.testing.assert_allclose(multiply(X, weights), expected, atol=1e-5)


def test_log():
    @njit
    def logarithms(values):
        for i in range(len(values)):
            store(values, (i,), log(load(values, (i,))))

    values = np.geomspace(1e-200, 1e200, 50 * LANES).reshape(50, LANES)
    expected = np.log(values)
    logarithms(values)
    np.testing.assert_allclose(values, expected, rtol=1e-14)


def test_normals_are_splitmix_and_box_muller():
    seed, expected = 123456789012345, []
    for count in range(1, 2 * LANES + 1):
        state = (seed + count * 0x9E3779B97F4A7C15) % 2**64
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        state ^= state >> 31
        radius = np.sqrt(-2 * np.log(((state >> 33) + 0.5) / 2**31))
        angle = 2 * np.pi * ((state % 2**32 >> 1) / 2**31 - 0.5)
        expected.append([radius * np.cos(angle), radius * np.sin(angle)])
    expected = np.reshape(expected, (2, LANES, 2)).transpose(0, 2, 1).reshape(4, LANES)
    np.testing.assert_allclose(normals([seed], 3, 1)[0, :, 0], expected[:3], atol=1e-5)


def test_normals_are_normal_and_uncorrelated():
    draws = normals(np.random.default_rng(0).integers(2**63, size=2000), 3, 2).reshape(2000, -1)
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.01
    assert np.abs(np.corrcoef(draws.T) - np.eye(draws.shape[1])).max() < 0.1
