import numpy as np
import pytest

from rpcore import load_example, simulate
from rpcore.data.examples import EXAMPLES


@pytest.mark.parametrize(("model", "percent"), [(1, 4.41), (2, 4.12), (3, 1.00), (4, 12.60)])
def test_bayes_risks_are_the_papers(model, percent):
    assert 100 * simulate(model, 5).bayes_risk == pytest.approx(percent, abs=0.3)


@pytest.mark.parametrize("model", [1, 2, 3, 4])
@pytest.mark.parametrize("p", [2, 7, 2500])
def test_any_size_and_prior(model, p):
    data = simulate(model, 400, p, prior=0.2, random_state=0)
    assert data.X.shape == (400, p)
    assert data.y.mean() == pytest.approx(0.2, abs=0.06)
    assert 0 <= data.bayes_risk <= 0.2
    assert set(data.relevant) <= set(data.X)
    assert data.X.equals(simulate(model, 400, p, prior=0.2, random_state=0).X)


def test_model_1_is_a_cross():
    data = simulate(1, 4000, 5, random_state=0)
    correlations = data.X.groupby(data.y).apply(lambda X: X["X1"].corr(X["X2"]))
    assert correlations.tolist() == pytest.approx([-0.8, 0.8], abs=0.03)
    assert data.relevant == ("X1", "X2")


def test_model_2_keeps_its_rotation_between_seeds():
    first, second = (simulate(2, 3000, 10, random_state=seed) for seed in (0, 1))
    shifts = [data.X[data.y == 0].mean() for data in (first, second)]
    np.testing.assert_allclose(*shifts, atol=0.2)
    assert np.linalg.norm(shifts[0]) == pytest.approx(27**0.5, abs=0.2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((5, 10), "model"), ((1, 0), "n"), ((1, 9, 1), "p"), ((1, 9, 5, 1.0), "prior")],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=f"^{cause} must"):
        simulate(*arguments)


def test_examples():
    shapes = [load_example(name).X.shape for name in EXAMPLES]
    assert shapes == [(351, 32), (208, 60), (38, 3051), (178, 13), (569, 30)]
