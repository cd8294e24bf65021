import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from rpcore.study import summaries
from rpcore.study.design import Design
from rpcore.study.rules import rules_of_thumb
from rpcore.study.trial import Trial


def table(**columns):
    base = {"case": "A", "n_noise": 0, "p": 1980, "prior": 0.3, "classifier": "ir"}
    base |= {"correlation": 0.5, "block_size": 2, "block_error": 0.05, "bayes_error": 0.05}
    return pd.DataFrame(base | columns)


def test_convergence_counts_fitted_classifiers_at_the_largest_p():
    results = table(
        error=[0.02, 0.32, 0.33, 0.41, np.nan, 0.0, 0.3],
        p=[1980] * 5 + [12, 1980],
        classifier=["ir"] * 6 + ["largest"],
    )
    counts = summaries.convergence_counts(results).iloc[0]
    assert counts["settings":].tolist() == [4, 1, 0, 0, 1, 1, 0]
    assert summaries.convergence_shares(results).iloc[0].tolist() == ["A", 4, 0.25, 0.25]


def test_the_ranking_puts_the_nearest_to_the_bayes_error_first():
    results = table(error=[0.25, 0.45, 0.15, np.nan], classifier=["ir", "ir", "svm", "svm"])
    ranking = summaries.classifier_ranking(results)
    assert ranking["classifier"].tolist() == ["svm", "ir"]
    assert ranking["distance"].tolist() == pytest.approx([0.1, 0.3])


def test_the_regression_matches_scipy_on_one_factor():
    results = table(p=[12, 120, 480, 1020, 1980], error=[0.1, 0.2, 0.15, 0.3, 0.32])
    expected = stats.linregress(results["p"], results["error"])
    slope = summaries.factor_regression(results).set_index("term").loc["p", "estimate":]
    assert slope.tolist() == pytest.approx([expected.slope, expected.pvalue, expected.rvalue**2])


def test_the_regression_has_interactions_and_contrasts_to_lda():
    rng = np.random.default_rng(0)
    p, prior, is_tree = rng.choice([12, 120], 50), rng.random(50), rng.random(50) < 0.5
    results = table(p=p, prior=prior, classifier=np.where(is_tree, "tree", "lda"))
    results["error"] = rng.random(50)
    terms = np.column_stack([p, prior, is_tree, p * prior, p * is_tree, prior * is_tree])
    expected = LinearRegression().fit(terms, results["error"])
    # A block size that follows p cannot be told from it.
    fit = summaries.factor_regression(results.assign(block_size=p))
    assert fit["term"].tolist()[1:] == ["p", "prior", "tree", "p:prior", "p:tree", "prior:tree"]
    assert fit["estimate"].tolist() == pytest.approx([expected.intercept_, *expected.coef_])


def test_the_noise_summaries_match_the_single_repeats():
    design = Design(("A",), (12,), ("1",), priors=(0.3, 0.5), classifiers=("ir", "largest"))
    trials = [Trial(cell) for cell in design.cells()]
    runs = [np.stack([trial.run(repeat) for repeat in range(8)]) for trial in trials]
    results = pd.concat(pd.DataFrame(t.summarise(r)) for t, r in zip(trials, runs, strict=True))
    results = results.reset_index(drop=True)
    clean, noisy = np.stack(runs[::2]), np.stack(runs[1::2])  # (setting, repeat, selection, value)

    found = noisy[:, :, 1, 0]
    counts = summaries.selection_counts(results).iloc[0]
    assert counts["kept":].tolist() == pytest.approx([12, 64, found.mean(), found.std(ddof=1)])

    test = stats.ttest_ind(
        noisy[:, :, 1, 1], clean[:, :, 0, 1], axis=1, equal_var=False, alternative="greater"
    )
    significant = np.sum(test.pvalue < 0.01)
    assert 0 < significant < 8
    welch = summaries.welch_counts(results).query("kept == 12")
    assert welch.loc[:, "classifier":].to_numpy().tolist() == [["ir", significant, 8 - significant]]


def test_rules_of_thumb_appear_only_where_they_apply():
    assert rules_of_thumb(200, 100, [100, 100]) == []
    assert rules_of_thumb(300, 100, [100, 100, 100]) == []
    wide = " ".join(rules_of_thumb(62, 2000, [40, 22]))
    assert "2,000 variables" in wide
    assert "35%" in wide
    assert "smallest class" not in wide
    unbalanced = " ".join(rules_of_thumb(100, 5, pd.Series({"a": 90, "b": 10})))
    assert "only 10 of 100" in unbalanced
    assert "variables" not in unbalanced
