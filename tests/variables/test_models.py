"""The fast statistics against slow, obvious ones."""

import numpy as np
import pytest
from scipy import stats

from rpcore.ensemble.evidence import class_gains
from rpcore.variables.design import ExperimentalDesign, covariate_table
from rpcore.variables.interactions import against_permutations
from rpcore.variables.linear_model import FTest, variance_prior
from rpcore.variables.ranks import centred_ranks


def design_of(y, subjects=None, covariates=None):
    subjects = np.arange(len(y)) if subjects is None else subjects
    return ExperimentalDesign.of_rows(y, subjects, covariate_table(covariates, len(y)))[0]


def squared_error(terms, response):
    return ((response - terms @ np.linalg.lstsq(terms, response)[0]) ** 2).sum()


@pytest.mark.parametrize("is_paired", [False, True])
def test_the_f_test_is_that_of_the_complete_cases(is_paired):
    rng, y = np.random.default_rng(0), np.arange(36) % 3
    subjects, age = np.arange(36) // (3 if is_paired else 1), rng.normal(size=36) + y
    batch = rng.integers(3, size=36)
    X = rng.normal(size=(36, 6)) + (batch + age + 0.5 * y)[:, None]
    for j in range(1, 6):
        X[j::7, j] = np.nan
    design = design_of(y, subjects, {"batch": batch.astype(str), "age": age})
    blocks = np.eye(12)[subjects] if is_paired else np.ones(36)
    small = np.c_[blocks, age, np.eye(3)[batch]]
    full = np.c_[small, np.eye(3)[y]]
    for found, column in zip(FTest(X, design).neg_log_p, X.T, strict=True):
        seen = np.isfinite(column)
        less, more = (squared_error(terms[seen], column[seen]) for terms in (small, full))
        df = seen.sum() - np.linalg.matrix_rank(full[seen])
        expected = -stats.f.logsf((less - more) / 2 / (more / df), 2, df)
        assert found == pytest.approx(expected, rel=1e-4)


def test_the_prior_of_the_variances_is_recovered():
    rng, df = np.random.default_rng(0), np.full(20_000, 4.0)
    variances = 3 * 8 / rng.chisquare(8, 20_000) * rng.chisquare(df) / df
    prior, typical = variance_prior(variances, df)
    assert (prior, typical[0]) == pytest.approx((8, 3), rel=0.1)


def test_the_moderated_t_is_limmas():
    """The p-values are those of `eBayes(lmFit(t(X), cbind(1, y)))` in limma 3.54.1."""
    gene, sample = np.arange(1, 41), np.arange(1, 9)[:, None]
    X = 8 + np.sin(gene * sample * 1.7 + gene) * (0.25 + gene % 7 / 4)
    X = (X + 2 * (gene <= 3) * (sample > 4)).round(3)
    test = FTest(X, design_of(np.arange(8) // 4), "constant")
    limma = [0.0001533973, 0.0002619597, 0.0021869437, 0.0003408377, 0.4711603019, 0.9493728390]
    np.testing.assert_allclose(np.exp(-test.neg_log_p[:6]), limma, rtol=1e-5)


def test_a_variable_in_other_units_borrows_no_variance():
    X, y = np.random.default_rng(0).normal(size=(12, 2000)), np.arange(12) % 2
    X[:, 0] += 5 * y
    X[:, :2] *= 1e-3, 1e3
    shared, alone = (FTest(X, design_of(y), prior) for prior in ("constant", None))
    assert shared.df.max() > alone.df.max()
    np.testing.assert_allclose(shared.neg_log_p[:2], alone.neg_log_p[:2])


def test_shuffles_correct_the_tail_of_a_sparse_variable():
    y = (np.arange(40) < 4).astype(int)
    X = np.zeros((40, 200))
    X[np.arange(200) % 40, np.arange(200)] = 1
    test = FTest(X, design_of(y))
    assert np.exp(-test.neg_log_p[0]) < 0.002
    assert np.exp(-test.permutation_neg_log_p(0)[0]) == pytest.approx(0.1)


def test_the_p_values_have_no_jump_at_the_end_of_the_permutations():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    X = rng.normal(size=(40, 1000)) + 2 * rng.normal(size=(40, 1))
    X[:, :300] = rng.standard_t(5, size=(40, 300)) + np.outer(y, np.linspace(0, 4, 300))
    found = np.sort(FTest(X, design_of(y)).permutation_neg_log_p(0))
    assert np.diff(found[found < 20]).max() < 1


def test_shuffles_stay_within_batches():
    batch = np.arange(24) // 8
    design = design_of(np.arange(24) % 2, covariates={"batch": batch.astype(str)})
    order = design.permutation(np.random.default_rng(0))
    assert sorted(order) == list(range(24)) != order.tolist()
    assert (batch[order] == batch).all()


def test_ranks_are_scipys():
    X = np.random.default_rng(0).integers(9, size=(25, 40))
    np.testing.assert_allclose(
        centred_ranks(X), (2 * stats.rankdata(X, axis=0) - 26) / 25, atol=1e-6
    )


def test_class_gains_are_those_of_nested_regressions():
    rng = np.random.default_rng(0)
    classes = [rng.normal(size=(n, 3)) for n in (50, 70, 60)]
    classes[1][:, 0] += classes[1][:, 1] * classes[1][:, 2]
    classes = [stats.zscore(Z).astype(np.float32) for Z in classes]
    (found,) = class_gains(classes, np.array([[1, 2]]), np.array([0]))
    Z, member = np.vstack(classes), np.eye(3).repeat([50, 70, 60], axis=0)
    terms = np.c_[Z[:, 1:], Z[:, 1] * Z[:, 2]]
    shared = squared_error(np.c_[member, terms], Z[:, 0])
    separate = squared_error(np.hstack([member, *(terms * m[:, None] for m in member.T)]), Z[:, 0])
    assert found.item() == pytest.approx(1 - separate / shared, rel=0.02)


def test_the_tail_of_the_shuffles_is_carried_on():
    null, found = np.random.default_rng(0).exponential(2, 20_000), np.array([1, 6, 15, 30.0])
    np.testing.assert_allclose(against_permutations(found, null), found / 2, rtol=0.2)
