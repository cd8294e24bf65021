import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from rpcore import (
    Analysis,
    AutoRPClassifier,
    DataError,
    Dataset,
    RPEnsembleClassifier,
    compare,
    evaluate,
    load_example,
    simulate,
)
from rpcore.analysis.plan import Plan
from rpcore.data.labelled import labelled
from rpcore.evaluation.comparators import PenalisedLDA
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.peers import PEERS, Forest


def small(base="lda"):
    return RPEnsembleClassifier(base, 3, 32, 10)


def test_measures_agree_with_scikit_learn_and_scipy():
    data = simulate(4, 120, 10, prior=0.35, random_state=0)
    result = evaluate(small(), data.X, data.y, random_state=0)
    truth, predicted = result.truth, result.predicted
    assert result.error == np.mean(truth != predicted)
    assert result.balanced_error == pytest.approx(1 - balanced_accuracy_score(truth, predicted))
    assert result.sensitivity == pytest.approx(recall_score(truth, predicted))
    assert result.specificity == pytest.approx(recall_score(truth, predicted, pos_label=0))
    assert result.auc == pytest.approx(roc_auc_score(truth, result.shares[:, 1]))
    assert result.majority_error == pytest.approx(data.y.mean())
    assert result.confusion.sum(axis=1).tolist() == pytest.approx(np.bincount(data.y))
    assert result.votes["class"].tolist() == data.y.tolist()
    exact = stats.binomtest(round(result.error * 120), 120).proportion_ci()
    assert result.interval == pytest.approx(tuple(exact), abs=0.005)


def test_the_seed_fixes_the_result_on_any_number_of_workers():
    wine = load_example("wine")
    one, two = (evaluate(small(), wine.X, wine.y, random_state=3, n_jobs=jobs) for jobs in (1, 2))
    assert (one.shares == two.shares).all()
    assert one.verdict.startswith("Better than guessing")
    assert set(one.roc["class"]) == set(wine.y)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_labels_on_wide_data_claim_no_skill(seed):
    X = np.random.default_rng(seed).lognormal(size=(62, 500))
    result = evaluate(small(), X, np.arange(62) < 22, random_state=seed)
    assert "no better than guessing" in result.verdict.lower()


def test_replicates_and_identical_rows_do_not_leak():
    rng = np.random.default_rng(0)
    subjects = np.arange(200) // 5
    X, y, nearest = rng.normal(size=(40, 6))[subjects], subjects % 2, KNeighborsClassifier(1)
    noisy = X + 0.01 * rng.normal(size=X.shape)
    assert evaluate(nearest, noisy, y, random_state=0).error == 0
    for result in evaluate(nearest, noisy, y, subjects, 0), evaluate(nearest, X, y, None, 0):
        assert result.error > 0.3
        assert np.ptp(result.interval) > 0.28  # 40 subjects, not 200 rows


def test_gaps_are_filled_from_the_training_rows():
    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            was_gap = X[:, 1] < 6
            assert (X[was_gap, 0] == np.median(X[~was_gap, 0])).all()
            self.classes_ = np.unique(y)
            return self

        def predict(self, X):
            return np.zeros(len(X), int)

    X = np.c_[np.random.default_rng(0).normal(size=30), np.arange(30)]
    X[:6, 0], y = np.nan, np.arange(30) % 2
    assert evaluate(Spy(), X, y).error == 0.5
    assert 0 <= evaluate(make_pipeline(StandardScaler(), SVC()), X, y).auc <= 1


def test_small_classes_cap_the_folds_or_are_named():
    X = np.random.default_rng(0).normal(size=(23, 4))
    assert evaluate(small(), X, ["a"] * 20 + ["b"] * 3).holdout.round_size == 3
    with pytest.raises(DataError, match=r"Class 'c' has only one.*Leave it out"):
        evaluate(small(), X, ["a"] * 11 + ["b"] * 11 + ["c"])
    with pytest.raises(DataError, match="no label"):
        evaluate(small(), X, ["a"] * 11 + ["b"] * 11 + [None])


def test_the_shuffled_label_test():
    data = simulate(2, 40, 5, random_state=0)
    result = evaluate(small(), data.X, data.y, random_state=0, n_shuffles=19)
    assert result.shuffled_p_value == 0.05
    assert result.shuffled_errors.mean() == pytest.approx(0.5, abs=0.08)


def test_compare_says_when_a_peer_wins_and_why_one_cannot_run():
    data = simulate(1, 150, 3, random_state=0)
    methods = ["QDA alone", "Always the largest class"]
    comparison = compare(data.X, data.y, estimator=small("lda"), random_state=0, methods=methods)
    assert comparison.answer.startswith("A peer wins: QDA alone")
    alone = evaluate(small("lda"), data.X, data.y, random_state=0)
    assert comparison.table["error"]["This ensemble"] == alone.error


def test_compare_shows_a_wanted_sensitivity_and_no_guess_is_clearly_better():
    rng, y = np.random.default_rng(0), np.where(np.arange(300) % 4, "control", "case")
    X = pd.DataFrame(rng.normal(size=(300, 100)))
    X[0] += 0.5 * (y == "case")
    methods = ["Always the largest class", "LDA alone"]
    overfitted = Analysis(Dataset(X, y), KNeighborsClassifier(1), balance=False).compare(methods)
    guess = overfitted.table.loc[methods[0]]
    assert (guess["difference"] < -guess["margin"], guess["note"]) == (True, "no clear winner")
    assert "sensitivity" not in overfitted.table
    wanted = Analysis(Dataset(X, y), small(), sensitivity=0.9).compare(methods)
    found = wanted.entries["LDA alone"].sensitivity
    assert wanted.table["sensitivity"]["LDA alone"] == found == pytest.approx(0.9, abs=0.05)


def test_penalised_lda_without_a_penalty_is_the_independence_rule():
    data = simulate(2, 300, 10, random_state=0)
    X, y = data.X.to_numpy(), data.y
    expected = PEERS["Independence rule"](300, 10, 100).fit(X, y).predict(X)
    assert np.mean(PenalisedLDA(0).fit(X, y).predict(X) == expected) > 0.99
    X[:, 2:] = np.random.default_rng(0).normal(size=(300, 8))
    assert np.flatnonzero(PenalisedLDA(0.4).fit(X, y).directions_).tolist() == [0, 1]


def test_every_peer_runs_or_says_why_not(monkeypatch):
    wine = load_example("wine")
    rows = np.r_[:8, 60:68, 140:148]
    analysis = Analysis(Dataset(wine.X.iloc[rows], wine.y[rows]), small("knn"))
    holdout = analysis.plan.folds.with_training_size(18, 1)
    monkeypatch.setattr(Plan, "splits", lambda *_: holdout)  # one split is enough
    table = analysis.compare(list(PEERS)).table
    assert table.index[table["error"].isna()].tolist() == ["QDA alone"]
    assert "more training rows in each class" in table["note"]["QDA alone"]
    assert table["error"].drop(["QDA alone", "LDA alone", "Always the largest class"]).max() < 0.35


def test_coarse_variables_that_follow_the_class_are_not_copies():
    y = np.arange(300) % 2
    X = np.random.default_rng(0).random((300, 6)) < np.where(y, 0.95, 0.05)[:, None]
    assert evaluate(small(), X, y, random_state=0).interval[1] < 0.05


def test_ordinary_pipelines_searches_and_tables():
    data = simulate(2, 60, 6, random_state=0)
    subjects = np.arange(60) // 2
    X = data.X.mask(data.X > 3.5).set_axis(pd.MultiIndex.from_arrays([subjects, np.arange(60)]))
    search = GridSearchCV(SVC(), {"C": [1, 2]}, cv=GroupKFold(3))
    result = evaluate(
        make_pipeline(PCA(3), search), X, pd.Series(data.y, dtype="boolean"), subjects, 0
    )
    assert result.has_skill
    assert result.votes["class"].dtype == bool
    with pytest.raises(DataError, match="named 'a'"):
        evaluate(small(), X.set_axis(list("aabcde"), axis=1), data.y)
    with pytest.raises(DataError, match="same variables"):
        evaluate(small(), X, data.y, test=(X.iloc[:, 1:], data.y))


def test_the_forest_that_can_be_cancelled_is_scikit_learns():
    data = simulate(2, 30, 4, random_state=0)
    ours, theirs = (kind(60, random_state=1) for kind in (Forest, RandomForestClassifier))
    for _ in range(2):  # a second fit starts afresh
        ours.fit(data.X, data.y)
    assert (ours.predict_proba(data.X) == theirs.fit(data.X, data.y).predict_proba(data.X)).all()


def test_a_test_set_counts_its_subjects():
    train, new = simulate(2, 40, 5, random_state=0), simulate(2, 20, 5, random_state=1)
    subjects = np.arange(100) // 5
    X = new.X.iloc[subjects] + 1e-6 * np.random.default_rng(0).normal(size=(100, 5))
    once, five_times = (
        evaluate(small(), train.X, train.y, random_state=0, test=test)
        for test in ((new.X, new.y), (X, new.y[subjects], subjects))
    )
    for measure, ends in once.intervals.items():
        assert five_times.intervals[measure] == pytest.approx(ends)


def test_metadata_routing_changes_nothing():
    data, subjects = simulate(2, 24, 4, random_state=0), np.arange(24) // 2
    model = make_pipeline(StandardScaler(), AutoRPClassifier())
    plain = evaluate(model, data.X, data.y, subjects, 0, test=(data.X + 1, data.y))
    with config_context(enable_metadata_routing=True):
        routed = evaluate(model, data.X, data.y, subjects, 0, test=(data.X + 1, data.y))
    assert (plain.shares == routed.shares).all()


def test_subjects_that_share_a_row_are_said_to_count_as_one():
    X, subjects = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) // 2
    assert (
        "of 20 subjects ("
        in Holdout.cross_validation(labelled(X, subjects % 2, subjects), 0).scheme
    )
    X[4] = X[0]
    scheme = Holdout.cross_validation(labelled(X, subjects % 2, subjects), 0).scheme
    assert "of 19 subjects, counting any with identical rows as one (" in scheme
