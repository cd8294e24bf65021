import numpy as np
import pytest
from sklearn.utils.estimator_checks import check_estimator

from rpcore import AutoRPClassifier, Preprocessor, load_example, simulate
from rpcore.preparation.scaling import PREPROCESSING


def test_estimator_checks():
    results = check_estimator(AutoRPClassifier(random_state=0), on_skip=None)
    assert {result["status"] for result in results} <= {"passed", "skipped"}


def test_it_finds_a_cross_and_says_so():
    data = simulate(1, 2150, 60, random_state=0)
    model = AutoRPClassifier(random_state=0).fit(data.X[:150], data.y[:150])
    probabilities = model.predict_proba(data.X[150:])
    error = 1 - model.score(data.X[150:], data.y[150:])
    assert error < 0.08
    assert 1 - probabilities.max(axis=1).mean() == pytest.approx(error, abs=0.04)
    assert model.leader_.projection == "adaptive"
    assert set(np.argsort(model.feature_importances_)[-2:]) == {0, 1}


def test_three_classes_with_gaps_on_any_number_of_workers():
    wine = load_example("wine")
    X = wine.X.mask(np.random.default_rng(0).random(wine.X.shape) < 0.05)
    one, two = (AutoRPClassifier(jobs, 0).fit(X[::2], wine.y[::2]) for jobs in (1, 2))
    assert one.score(X[1::2], wine.y[1::2]) > 0.9
    assert (one.predict_proba(X) == two.predict_proba(X)).all()


def test_replicates_do_not_make_it_sure():
    rng = np.random.default_rng(0)
    subjects = np.arange(160) // 5
    X = rng.normal(size=(32, 10))[subjects] + 0.05 * rng.normal(size=(160, 10))
    new = rng.normal(size=(200, 10))
    honest, fooled = (
        AutoRPClassifier(random_state=0).fit(X, subjects % 2, g) for g in (subjects, None)
    )
    assert (
        honest.predict_proba(new).max(axis=1).mean()
        < 0.68
        < fooled.predict_proba(new).max(axis=1).mean()
    )


@pytest.mark.parametrize(
    ("sizes", "falls_back"), [((6, 6), True), ((40, 2), True), ((20, 20, 1), False)]
)
def test_few_rows_and_tiny_classes(sizes, falls_back):
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(y), 30)) + 3 * y[:, None]
    model = AutoRPClassifier(random_state=0).fit(X, y)
    assert model.is_fallback_ == falls_back
    assert model.score(X, y) > 0.95


@pytest.mark.parametrize("method", PREPROCESSING)
def test_preprocessing_learns_from_the_training_rows_alone(method):
    X = np.random.default_rng(0).lognormal(size=(50, 4))
    X[::7, 0], X[:, 1], X[:, 2] = np.nan, np.nan, 0.1
    fitted = Preprocessor(method).fit(X[:30])
    alone, together = fitted.transform(X[35:36]), fitted.transform(X)
    assert np.isfinite(together).all()
    assert (alone == together[35]).all()
    assert (np.diff(together[np.argsort(X[:, 3]), 3]) >= 0).all()
    check_estimator(Preprocessor(method), on_skip=None)


def test_preprocessing_against_its_definitions():
    X = np.array([[1.0], [2], [2], [np.nan], [7]])
    filled = np.nan_to_num(X, nan=2)
    np.testing.assert_allclose(Preprocessor().fit_transform(X), (filled - 2.8) / filled.std())
    np.testing.assert_allclose(Preprocessor("ranks").fit_transform(X).ravel(), [-0.8, 0, 0, 0, 0.8])
