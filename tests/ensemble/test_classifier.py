import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from rpcore import RPEnsembleClassifier, simulate
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.projections import PROJECTIONS


def small(base="lda", **keywords):
    defaults = {"n_estimators": 40, "n_candidates": 10, "random_state": 0}
    return RPEnsembleClassifier(base, **defaults | keywords)


def shifted(n=60, p=8, seed=0):
    y = np.arange(n) % 2
    return np.random.default_rng(seed).normal(size=(n, p)) + 2.0 * y[:, None], y


@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize(("base", "p"), [("lda", 4), ("random", 90)])
def test_one_search_gives_what_each_smaller_one_would(base, p, projection, monkeypatch):
    monkeypatch.setattr("rpcore.ensemble.search.BATCH_BYTES", 40_000)  # stops within batches
    X, y = shifted(p=p)
    X[:, 2:] -= 2 * y[:, None]
    settings = {"projection": projection, "n_components": 2}
    models = small(base, **settings).fit_with_smaller_blocks(X, y, None, [1, 3, 7])
    assert [model.n_candidates for model in models] == [1, 3, 7, 10]
    for model in models:
        alone = small(base, n_candidates=model.n_candidates, **settings).fit(X, y)
        assert (model.individual_votes(X + 0.5) == alone.individual_votes(X + 0.5)).all()
        assert model.threshold_ == alone.threshold_


@pytest.mark.parametrize(("base", "d"), [("lda", 5), ("qda", 1), ("knn", 5), ("random", 2)])
def test_estimator_checks(base, d):
    results = check_estimator(small(base, n_components=d), on_skip=None)
    assert {result["status"] for result in results} <= {"passed", "skipped"}


def test_estimator_checks_with_sample_splitting():
    model = small(DecisionTreeClassifier(), n_estimators=5, n_candidates=2)
    assert all(r["status"] != "failed" for r in check_estimator(model, on_skip=None))


def test_pipeline_and_grid_search_keep_names_and_labels():
    X, y = load_wine(return_X_y=True, as_frame=True)
    y = y.map({0: "> 50K", 1: "b", 2: "1"})
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), small())
    search = GridSearchCV(pipeline, {"rpensembleclassifier__base": list(BASES)}, cv=3).fit(X, y)
    assert search.best_score_ > 0.93
    assert set(search.predict(X)) == set(y)
    assert list(search.best_estimator_[-1].feature_names_in_) == list(X)


@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("projection", PROJECTIONS)
def test_neither_workers_nor_later_blocks_change_a_vote(base, projection):
    X, y = shifted(30, 60)
    new = shifted(20, 60, seed=1)[0] - 1
    one = small(base, projection=projection, n_estimators=21).fit(X, y)
    two = small(base, projection=projection, n_estimators=50, n_jobs=2).fit(X, y)
    assert (one.individual_votes(new) == two.individual_votes(new)[:, :21]).all()
    assert (one.training_votes_ == two.training_votes_[:, :21]).all()


@pytest.mark.parametrize("batch_bytes", [1, 20_000, 2**21])
@pytest.mark.parametrize("base", ["lda", "random"])
def test_each_block_keeps_its_first_best_candidate(base, batch_bytes, monkeypatch):
    monkeypatch.setattr("rpcore.ensemble.search.BATCH_BYTES", batch_bytes)
    X, y = shifted(20)
    X += np.random.default_rng(1).normal(size=X.shape) * 3
    model = small(base, n_components=2).fit(X, y)
    errors = model.voters_.candidate_errors
    assert (model.voters_.errors == errors.min(axis=1)).all()
    for block in range(6):
        up_to_winner = small(base, n_components=2, n_candidates=errors[block].argmin() + 1).fit(
            X, y
        )
        assert (
            up_to_winner.projection_matrices()[block] == model.projection_matrices()[block]
        ).all()


AWKWARD = {
    "constant columns": lambda X, y: np.c_[X, np.full((len(X), 6), 0.1)],
    "duplicate columns": lambda X, y: np.c_[X[:, :2], X[:, :2], X[:, :2]],
    "no variance within classes": lambda X, y: np.c_[y, y * 3, 1 - y].astype(float),
    "d above p": lambda X, y: X[:, :2],
    "huge offset": lambda X, y: X + 1e12,
    "huge units": lambda X, y: X * 1e150,
    "tiny units": lambda X, y: X * 1e-200,
    "heavy tails": lambda X, y: X + 0.1 * np.random.default_rng(3).standard_cauchy(X.shape),
}


@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_variables(base, projection, name):
    X, y = shifted(160)
    X = AWKWARD[name](X, y)
    model = small(base, projection=projection).fit(X[:80], y[:80])
    assert model.score(X[80:], y[80:]) > 0.8
    assert model.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize("base", BASES)
def test_awkward_rows(base):
    X, y = shifted(120)
    repeated, tiny_class = np.tile(np.arange(12), 5), np.r_[0:60:2, 1, 3, 5]
    for rows, keywords in (repeated, {}), (tiny_class, {}), (np.arange(60), {"n_estimators": 1}):
        assert small(base, **keywords).fit(X[rows], y[rows]).score(X[60:], y[60:]) > 0.8
    assert (small(base, threshold=0.5).fit(X[:2], y[:2]).predict(X[:2]) == y[:2]).all()
    assert len(small(base).fit(np.ones((9, 3)), y[:9]).predict(X[:5, :3])) == 5


def test_one_dominant_variable_does_not_blind_the_search():
    X, y = shifted(80, 20)
    X[:, 0] = np.random.default_rng(2).normal(size=80) * 3e4
    X[:, 1:] -= 1.6 * y[:, None]
    voters = small().fit(X, y).voters_
    assert (voters.errors == voters.candidate_errors.min(axis=1)).all()


def test_d_is_chosen_from_a_list():
    data = simulate(1, 150, 6, random_state=0)
    each = {d: small("qda", n_components=d).fit(data.X, data.y).estimated_error_ for d in (1, 2, 3)}
    chosen = small("qda", n_components=[3, 1, 2]).fit(data.X, data.y)
    assert chosen.n_components_ == min(each, key=each.get) > 1


@pytest.mark.parametrize("keywords", [{}, {"threshold": 0.3}, {"vote_weights": "error"}])
def test_every_output_agrees_with_the_threshold(keywords):
    data = simulate(2, 300, 20, prior=0.8, random_state=0)
    model = small(**keywords).fit(data.X[:80], data.y[:80])
    predicted = model.predict(data.X)
    assert (predicted == (model.vote_shares(data.X)[:, 1] >= model.threshold_)).all()
    assert (predicted == model.predict_proba(data.X).argmax(axis=1)).all()
    assert (predicted == (model.decision_function(data.X) > 0)).all()


def test_better_winners_weigh_more():
    X, y = shifted(80)
    X[:, 1:] -= 2.0 * y[:, None]
    settings = {"n_components": 1, "n_candidates": 1, "projection": "axis", "threshold": 0.5}
    equal, weighted = (small(vote_weights=w, **settings).fit(X, y) for w in ("equal", "error"))
    true_share = [m.vote_shares(X)[np.arange(80), y].mean() for m in (equal, weighted)]
    assert true_share[1] > true_share[0] + 0.05


def test_sample_splitting_judges_on_unseen_subjects():
    X = np.repeat(np.random.default_rng(0).normal(size=(40, 4)), 3, axis=0)
    subjects = np.arange(120) // 3
    model = small(DecisionTreeClassifier(), n_estimators=8, n_candidates=1)
    assert model.fit(X, subjects % 2, subjects).voters_.errors.mean() > 0.35
    assert model.fit(X, subjects % 2).voters_.errors.mean() < 0.25


def test_knn_on_many_rows_scores_a_subsample_and_predicts_in_chunks():
    data = simulate(1, 7000, 4, random_state=0)
    model = small("knn", n_components=2, n_estimators=16).fit(data.X[:2500], data.y[:2500])
    assert model.training_votes_.shape == (2000, 16)
    assert 1 - model.score(data.X[2500:], data.y[2500:]) < 0.07


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"base": "svm"}, "base must be one of"),
        ({"n_components": 0}, "n_components"),
        ({"n_components": []}, "n_components"),
        ({"n_estimators": 2.5}, "n_estimators"),
        ({"n_candidates": -1}, "n_candidates"),
        ({"projection": "dense"}, "projection"),
        ({"threshold": 1.5}, "threshold"),
        ({"priors": [1, 2, 3]}, "priors must be 2 positive"),
        ({"costs": [0, 1]}, "costs"),
        ({"vote_weights": None}, "vote_weights"),
    ],
)
def test_a_bad_parameter_is_named(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        small(**keywords).fit(*shifted())


def test_gaps_one_class_and_too_much_memory_are_named():
    X, y = shifted()
    with pytest.raises(ValueError, match="NaN"):
        small().fit(pd.DataFrame(X).mask(X > 3), y)
    with pytest.raises(ValueError, match="only one class"):
        small().fit(X, np.zeros(60))
    with pytest.raises(MemoryError, match="B2"):
        small(n_candidates=10**12).fit(X, y)
