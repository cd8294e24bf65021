import tracemalloc

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.stats import norm

from rpcore.data.weihs_kassner import BlockModel, make_weihs_kassner


def dense_covariance(model):
    block = np.full((model.block_size,) * 2, model.correlation)
    np.fill_diagonal(block, 1)
    return block_diag(*[block] * (model.p // model.block_size), np.eye(model.n_noise))


@pytest.mark.parametrize("case", ["A", "B1", "B2"])
@pytest.mark.parametrize("block_size", [1, 2, 3, 12])
def test_the_bayes_rule_of_the_dense_model_has_the_stated_risk(case, block_size):
    model = BlockModel(case, 12, block_size, 0.7, 0.3, 0.25, n_noise=3)
    X, y = model.sample(60_000, np.random.default_rng(0))
    covariance = dense_covariance(model)
    assert np.cov(X[y == 2].T) == pytest.approx(covariance, abs=0.03)
    assert X[y == 1].mean(axis=0) == pytest.approx(0, abs=0.03)

    weights = np.linalg.solve(covariance, model.shift)
    intercept = np.log(0.7 / 0.3) - weights @ model.shift / 2
    assert model.linear_error(weights, intercept) == pytest.approx(model.bayes_risk)
    observed = np.mean((X @ weights + intercept >= 0) != (y == 2))
    assert observed == pytest.approx(model.bayes_risk, abs=0.006)


def test_any_linear_rule_has_the_error_of_the_dense_model():
    model = BlockModel("A", 12, 4, 0.6, 0.2, 0.05, n_noise=5)
    weights = np.random.default_rng(0).normal(size=17)
    sd = np.sqrt(weights @ dense_covariance(model) @ weights)
    expected = 0.2 * norm.sf(0, 0.4, sd) + 0.8 * norm.cdf(0, 0.4 + weights @ model.shift, sd)
    assert model.linear_error(weights, 0.4) == pytest.approx(expected)


def test_case_a_adds_squared_distances_and_does_not_multiply_errors():
    data = make_weihs_kassner("A", 12, 8, 2, 0.5, 0.5, 0.25)
    assert data.bayes_risk == pytest.approx(norm.cdf(2 * norm.ppf(0.25)))


def test_class_sizes_are_the_papers():
    priors = (0.1, 0.2, 0.3, 0.4, 0.5)
    sizes = [np.sum(make_weihs_kassner("B1", 12, 4, 2, 0.5, pi, 0.05).y == 1) for pi in priors]
    assert sizes == [1, 2, 4, 5, 6]


def test_the_dataset_names_its_variables_and_follows_its_seed():
    data, again = (make_weihs_kassner("B2", 9, 6, 3, 0.5, 0.5, 0.1, 4, n_noise=2) for _ in range(2))
    assert list(data.X.columns) == [f"X{j}" for j in range(1, 9)]
    assert data.relevant == ("X2", "X3", "X5", "X6")
    assert data.X.equals(again.X)
    assert np.array_equal(data.y, again.y)


def test_memory_grows_with_p_and_not_with_its_square():
    tracemalloc.start()
    make_weihs_kassner("B1", 12, 20_000, 20_000, 0.5, 0.5, 0.1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"case": "C"}, "case must be"),
        ({"n": 1}, "n must be"),
        ({"p": 12.5}, "p must be"),
        ({"block_size": 0}, "block size must be"),
        ({"block_size": 5}, "must divide"),
        ({"correlation": 1}, "correlation"),
        ({"prior": 0.6}, "at most 0.5"),
        ({"block_error": 0.3}, "below the prior"),
        ({"block_error": np.nan}, "block error"),
        ({"n_noise": -1}, "noise"),
    ],
)
def test_a_bad_parameter_is_named(change, message):
    good = {"case": "A", "n": 12, "p": 12, "block_size": 2}
    good |= {"correlation": 0.5, "prior": 0.3, "block_error": 0.1}
    with pytest.raises(ValueError, match=message):
        make_weihs_kassner(**good | change)
