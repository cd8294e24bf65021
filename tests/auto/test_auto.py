import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from rpcore import AutoRPClassifier, Preprocessor, RPEnsembleClassifier, load_example, simulate
from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.members import specs_for
from rpcore.auto.stacking import OutOfFoldVotes, cross_validate_stack
from rpcore.data.resampling import folds
from rpcore.ensemble.recipe import Recipe
from rpcore.preparation.scaling import PREPROCESSING


def test_estimator_checks(monkeypatch):
    monkeypatch.setattr("rpcore.auto.classifier.MOST_SUBJECTS_FOR_TWO_ROUNDS", 0)  # for speed
    results = check_estimator(AutoRPClassifier(random_state=0), on_skip=None)
    assert {result["status"] for result in results} <= {"passed", "skipped"}


def test_it_finds_a_cross():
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


def shifted(n, p, n_classes=2, n_shifted=5, size=2.0, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(n) % n_classes
    X = rng.normal(size=(n, p))
    X[:, :n_shifted] += size * y[:, None]
    return X, y


def test_it_finds_a_few_strong_variables_among_thousands():
    X, y = shifted(550, 3000, n_shifted=3)
    X = X[:, ::-1]
    model = AutoRPClassifier(random_state=0).fit(X[:50], y[:50])
    assert model.score(X[50:], y[50:]) > 0.92
    assert set(np.argsort(model.feature_importances_)[-3:]) == {2997, 2998, 2999}


def test_it_finds_a_parity_among_correlated_variables():
    rng = np.random.default_rng(0)
    corners = rng.choice([-1, 1], (660, 3))
    X, y = rng.normal(size=(660, 300)), corners.prod(axis=1)
    X[:, :12] = 0.3 * X[:, :12] + corners @ rng.normal(size=(3, 12))
    model = AutoRPClassifier(random_state=0).fit(X[:160], y[:160])
    assert model.score(X[160:], y[160:]) > 0.9
    assert model.feature_importances_[:12].sum() > 0.6


AWKWARD = {
    "huge offset": lambda X: X + 1e12,
    "huge units": lambda X: X * 1e100,
    "tiny units": lambda X: X * 1e-100,
    "constant and empty columns": lambda X: np.c_[X, np.ones_like(X), X * np.nan],
    "one column": lambda X: X[:, :1],
    "mostly zeros": lambda X: (X > 2.5) * 1.0,
    "a wild new value": lambda X: np.r_[X[:-1], X[-1:] * 1e12],
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_variables(name):
    X, y = shifted(100, 50, size=4)
    X = AWKWARD[name](X)
    model = AutoRPClassifier(random_state=0).fit(X[:30], y[:30])
    assert model.score(X[30:], y[30:]) > 0.9
    assert model.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize("X", [np.ones((20, 3)), np.ones((20, 40)), np.eye(2), np.eye(3)])
def test_tables_without_information(X):
    model = AutoRPClassifier(random_state=0).fit(X, np.arange(len(X)) % 2)
    assert np.isfinite(model.predict_proba(X)).all()
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_in_noise_it_chooses_nothing_and_stays_unsure():
    X, y = shifted(260, 30, size=0)
    model = AutoRPClassifier(random_state=0).fit(X[:60], y[:60])
    assert f"weighs {len(specs_for(60))} classifiers alike" in model.describe()
    assert model.predict_proba(X[60:]).max(axis=1).mean() < 0.62
    assert isinstance(model.leader_, Recipe)


def test_the_stack_is_not_flattered_by_luck_that_folds_share():
    """Each member sums the other folds' labels through a random symmetric kernel."""
    rng, n, errors = np.random.default_rng(0), 60, []
    y, subjects, fold = np.arange(n) % 2, np.arange(n), np.arange(n) // 12
    for _ in range(300):
        kernels = rng.normal(size=(4, n, n))
        kernels = (kernels + kernels.transpose(0, 2, 1)) * (fold[:, None] != fold)
        scores = np.tanh(kernels @ (2 * y - 1) / 10) / 2
        shares = np.stack([0.5 - scores, 0.5 + scores], axis=2)
        parts = cross_validate_stack(OutOfFoldVotes(shares, y, subjects, fold))
        errors.append(np.mean(np.vstack([each[own] for own, each in parts]).argmax(axis=1) != y))
    assert np.mean(errors) > 0.48


def test_votes_of_several_rounds_give_a_model():
    (X, y), subjects = shifted(40, 12, 3), np.arange(40)
    auto, splits = AutoRPClassifier(random_state=0), folds(y, subjects, 2, 0) * 2
    trainings = [TrainingSet(X[a], y[a], a, 40) for a, _ in splits]
    each = [auto.member_votes(trainings[i], X[b], i) for i, (_, b) in enumerate(splits)]
    votes = OutOfFoldVotes.of(each, splits, y, subjects)
    np.testing.assert_allclose(votes.votes.sum(axis=2), 1)
    assert not hasattr(auto, "classes_")
    new, truth = shifted(300, 12, 3, seed=1)
    assert auto.fit_from_votes(X, y, None, votes).score(new, truth) > 0.9
    assert auto.choices()["weight"].sum() == pytest.approx(1)


def test_a_folds_model_is_lighter_and_as_good():
    (X, y), (new, truth), rows = (
        shifted(60, 12, size=1),
        shifted(400, 12, size=1, seed=1),
        np.arange(60),
    )
    auto, splits = AutoRPClassifier(random_state=0), folds(y, rows, 2, 0)
    each = [auto.member_votes(TrainingSet(X[a], y[a], a, 60), X[b], 0) for a, b in splits]
    votes = OutOfFoldVotes.of(each, splits, y, rows)
    whole, light = (clone(auto).fit_from_votes(X, y, None, votes, n) for n in (0, 60))
    assert len(light.members_) < len(whole.members_)
    assert light.score(new, truth) == pytest.approx(whole.score(new, truth), abs=0.03)


@pytest.mark.parametrize("model", [AutoRPClassifier(), RPEnsembleClassifier(n_estimators=20)])
def test_metadata_routing_and_pandas_output(model):
    X, y = shifted(60, 6)
    with config_context(enable_metadata_routing=True, transform_output="pandas"):
        asking = model.set_params(random_state=0).set_fit_request(groups=True)
        params = {"groups": np.arange(60) // 2}
        assert cross_val_score(asking, X, y, cv=GroupKFold(2), params=params).mean() > 0.9


@pytest.mark.parametrize("p", [8, 60])
@pytest.mark.parametrize(
    "model", [AutoRPClassifier(), RPEnsembleClassifier("knn", 3, 32, 4, "whitened")]
)
def test_the_signs_and_order_of_eigenvectors_do_not_matter(model, p, monkeypatch):
    (X, y), new, eigh = shifted(30, p, size=1), shifted(50, p, seed=1)[0], np.linalg.eigh
    expected = model.set_params(random_state=0).fit(X, y).predict_proba(new)

    def another_processors(matrix):
        values, vectors = eigh(matrix)
        order = np.arange(len(values))[::-1]
        return values[order], vectors[:, order] * (-1) ** order

    monkeypatch.setattr(np.linalg, "eigh", another_processors)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(new), expected, atol=1e-3)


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
    wide = np.random.default_rng(0).normal(size=(37, 5))
    low, high = np.quantile(wide, [0.02, 0.98], axis=0)
    bounds = Preprocessor("robust").fit(wide).learned_["bounds"]
    np.testing.assert_allclose(bounds, [2 * low - high, 2 * high - low])
    np.testing.assert_allclose(Preprocessor("ranks").fit_transform(X).ravel(), [-0.8, 0, 0, 0, 0.8])


def test_a_long_tables_folds_and_model_have_members_of_one_size(monkeypatch):
    monkeypatch.setattr("rpcore.auto.emphasis.MOST_MEMBER_ROWS", 150)
    X, y = shifted(1100, 8)
    trainings = [TrainingSet(X[:n], y[:n], np.arange(n), 1100) for n in (880, 1100)]
    assert [(len(each.X), len(each.all_X)) for each in trainings] == [(150, 880), (150, 1100)]
    specs = [spec.sized_for(3000, 2000, 2) for spec in specs_for(3000)]
    wide = [spec for spec in specs if spec.emphasis == "equal"]
    assert {spec.family for spec in wide} == {"ridge regression", "boosted trees"}


def test_votes_from_before_the_boosted_trees_still_give_a_model():
    (X, y), auto = shifted(120, 6), AutoRPClassifier(random_state=0)
    votes = auto.member_votes(TrainingSet(X[:60], y[:60], np.arange(60), 99), X[60:], 0)
    assert len(votes) == len(specs_for(120)) - 1
    rows = np.arange(60, 120)
    model = auto.fit_from_votes(X, y, None, OutOfFoldVotes(votes, y[rows], rows, rows % 5))
    assert model.score(X, y) > 0.95
    is_ensemble = model.choices()["member"].str.startswith("Random-projection")
    share = model.weights_[is_ensemble].sum()
    assert f"Random-projection ensembles have {share:.0%} of the weight" in model.describe()
