import numpy as np
import pytest
from sklearn import datasets
from sklearn.utils.estimator_checks import check_estimator

from rpcore import Normaliser, load_example
from rpcore.data.kinds import NORMALISE, measurement_kind

N, P = 40, 120


def amounts(rng):
    return np.exp(rng.normal(rng.normal(5, 1.5, P), 0.3, (N, P)) + rng.normal(0, 0.4, (N, 1)))


def answers(rng):
    return (rng.normal(4, 1.5, (N, P)) + rng.normal(size=(N, 1))).round().clip(1, 7)


KINDS = {
    "counts": lambda rng: rng.poisson(amounts(rng)),
    "counts, sparse": lambda rng: rng.poisson(amounts(rng) * rng.gamma(0.1, size=(N, P))),
    "intensities": amounts,
    "intensities, rounded, with non-detects": lambda rng: (lambda X: X * (X > 5e4))(
        (1e3 * amounts(rng)).round()
    ),
    "none, logged": lambda rng: np.log2(amounts(rng) + 1),
    "none, centred": lambda rng: np.log(amounts(rng)) - 5,
    "none, answers": answers,
    "none, sensors": lambda rng: rng.normal(1, 0.1, (N, 400)) * rng.lognormal(3, 2, 400),
    "none, sensors that drift": lambda rng: rng.normal(20, 3, (N, P)) + rng.normal(0, 3, (N, 1)),
    "none, spectra": lambda rng: np.exp(
        rng.normal(0, 0.1, (N, P)).cumsum(axis=1) + np.arange(P) / 20
    ),
    "none, words": lambda rng: rng.poisson(0.2 * rng.lognormal(size=(N, 1)), (N, P)),
    "none, pixels": lambda _: datasets.load_digits().data,
    "none, wine": lambda _: load_example("wine").X,
    "none, mixed units": lambda _: datasets.load_breast_cancer().data,
    "none, sonar": lambda _: load_example("sonar").X,
    "none, empty": lambda _: np.full((N, P), np.nan),
}


@pytest.mark.parametrize("name", KINDS)
def test_the_kind_is_told_from_the_values(name):
    for seed in range(3):
        assert measurement_kind(KINDS[name](np.random.default_rng(seed))) == name.split(",")[0]


def test_the_choice_can_be_overruled():
    X = answers(np.random.default_rng(0))
    assert [measurement_kind(X, c) for c in (True, False, "logged")] == ["counts", "none", "logged"]
    assert len({Normaliser(kind).fit(X).describe() for kind in NORMALISE}) == len(NORMALISE) - 1


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", ["auto", "intensities", "counts"])
def test_it_is_a_scikit_learn_transformer(kind):
    check_estimator(Normaliser(kind))


def test_other_data_pass_through_with_their_gaps():
    X = answers(np.random.default_rng(0))
    X[0, 0] = np.nan
    np.testing.assert_array_equal(Normaliser().fit_transform(X), X)


def test_the_level_is_the_median_ratio_and_diluting_changes_nothing_else():
    X = amounts(np.random.default_rng(0))
    fitted, ratios = Normaliser().fit(X), np.log2(X) - np.log2(X).mean(axis=0)
    np.testing.assert_allclose(fitted.size_factors(X), np.median(ratios, axis=1))
    np.testing.assert_allclose(
        fitted.transform(X / 8), np.log2(X) - fitted.size_factors(X)[:, None]
    )


@pytest.mark.parametrize("kind", ["counts", "intensities"])
def test_each_row_stands_alone_and_a_gap_is_a_zero(kind):
    X = np.random.default_rng(0).poisson(amounts(np.random.default_rng(0)) / 30).astype(float)
    gappy = np.where(X == 0, np.nan, X)
    fitted, found = Normaliser(kind).fit(X), Normaliser(kind).fit_transform(gappy)
    assert np.isfinite(found).all()
    np.testing.assert_array_equal(fitted.transform(X[::-3]), found[::-3])
    assert np.isfinite(fitted.transform(np.zeros((1, P)))).all()
    assert np.isnan(gappy).any()  # the input is left as it was


def test_an_absent_variable_is_low_and_a_random_gap_is_ordinary():
    rng = np.random.default_rng(0)
    X = amounts(rng)
    X[rng.random(X.shape) < 0.05] = np.nan
    X[:20, 0] = np.nan
    found = Normaliser().fit_transform(X)
    assert found[:20, 0].max() < np.median(found[20:, 0]) - 1
    scores = (found - found.mean(axis=0))[:, 1:][np.isnan(X[:, 1:])]
    assert np.median(np.abs(scores)) < 0.05


@pytest.mark.parametrize("kind", ["counts", "intensities"])
def test_non_detects_do_not_give_the_level_away(kind):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(rng.normal(1, 1.5, 600), 0.4, (N, 600))) * np.repeat([1, 3], 20)[:, None]
    X = rng.poisson(X) if kind == "counts" else X * (X > 1.5)
    fitted = Normaliser(kind).fit(X)
    is_filled = fitted.transform(X) == fitted.learned_["fill"]
    assert (X[:20] == 0).mean() > 1.5 * (X[20:] == 0).mean()
    assert is_filled[:20].mean() == pytest.approx(is_filled[20:].mean(), rel=0.08)
