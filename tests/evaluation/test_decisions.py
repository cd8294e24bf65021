"""The class that matters, the working point, and the verdict's claims."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from rpcore import Analysis, load_example, load_model, save_model
from rpcore.data.classes import natural_order, positive_class
from rpcore.ensemble.threshold import decide
from rpcore.evaluation.uncertainty import auc_interval, skill_p_value
from rpcore.evaluation.verdict import measures_table
from rpcore.evaluation.working_point import cut_of, threshold_from_cut
from rpcore.panel.classifier import PanelClassifier
from studies import QUICK, study


@pytest.mark.parametrize(
    ("common", "rare", "positive"),
    [
        ("cancer", "healthy", "cancer"),
        ("Tumour", "non-tumour", "Tumour"),
        ("KO", "wild-type", "KO"),
        ("treated", "untreated", "treated"),
        ("yes", "no", "yes"),
        (1, 0, 1),
        (True, False, True),
        ("ALL", "AML", "AML"),
        ("AML", "ALL", "ALL"),
        ("control A", "control B", "control B"),
        ("prefrontal", "nodal", "nodal"),
    ],
)
def test_the_positive_class_is_not_the_control_or_else_the_rarer(common, rare, positive):
    classes, y = np.unique([common, common, rare], return_inverse=True)
    assert classes[positive_class(classes, y)] == positive


def test_numbers_in_names_sort_as_numbers():
    names = np.array(["10", "-2", "2", "day 10", "day 2", "1.5"])
    assert names[natural_order(names)].tolist() == ["-2", "1.5", "2", "10", "day 2", "day 10"]


@pytest.fixture(scope="module")
def rare():
    return Analysis(study(400, 8, shift=0.7, cases=0.08), PanelClassifier())


def test_a_rare_class_is_found_by_default_and_everywhere(rare, tmp_path):
    result = rare.evaluate()
    assert result.verdict.startswith("Better than guessing: the classes of 'group'")
    assert f"detects {result.sensitivity:.1%} of 'case'" in result.verdict
    assert "balances" in result.verdict
    assert min(result.sensitivity, result.specificity) > 0.55
    assert rare.with_choices(balance=False).evaluate().sensitivity < 0.4
    assert "Sensitivity for 'case'" in measures_table(result).index
    assert rare.compare([]).table["error"].iloc[0] == result.error

    new = study(1000, 8, shift=0.7, seed=1)
    save_model(rare.fitted_model(), tmp_path / "m")
    table, saved = rare.predict(new), load_model(tmp_path / "m")
    assert np.mean(table["predicted"][new.y == "case"] == "case") > 0.55
    judged = table.dropna(subset="predicted")
    assert (
        (judged["vote share: case"] >= judged["threshold: case"]) == (judged["predicted"] == "case")
    ).all()
    assert (saved.predict(new.X.loc[judged.index]) == judged["predicted"]).all()


@pytest.mark.parametrize("positive", ["case", "control"])
def test_a_wanted_sensitivity_is_met_on_held_out_rows(rare, positive):
    smooth = rare.with_choices(model=LogisticRegression(), positive=positive)
    result = smooth.with_choices(sensitivity=0.9).evaluate()
    assert (result.positive, result.sensitivity) == (positive, pytest.approx(0.91, abs=0.04))


def test_costs_give_a_threshold_nearly_as_cheap_as_the_ideal_one(rare):
    smooth, new = rare.with_choices(model=LogisticRegression()), study(5000, 8, 0.7, 1, 0.08)
    for cost in 3, 30:
        model = smooth.with_choices(costs={"case": cost}).fitted_model(with_list=False)
        ours, ideal, plain = (
            np.where(new.y == "case", cost * ~called, called).mean()
            for cut in (cut_of(model.threshold, 0), 1 / (1 + cost), 0.5)
            for called in [model.vote_shares(new.X)[:, 0] >= cut]
        )
        assert ours < min(1.15 * ideal, plain)


def test_a_fixed_threshold_is_not_forced_on_the_panel_or_the_peers(rare):
    fixed = rare.with_choices(threshold=0.99)
    assert fixed.evaluate().sensitivity < 0.05
    peer = fixed.compare(["LDA alone"]).entries["LDA alone"]
    assert min(peer.sensitivity, fixed.panel().evaluation.sensitivity) > 0.5
    assert fixed.panel_model().working_point.rule == "balanced"


def test_a_folds_threshold_ignores_its_own_rows(rare):
    votes, point = rare.steps.votes(), rare.steps.point
    before, test = point.apply(votes.holdout, votes.folds), votes.holdout.splits[0][1]
    data = votes.holdout.data._replace(y=votes.holdout.data.y.copy())
    data.y[test] = 1 - data.y[test]
    after = point.apply(replace(votes.holdout, data=data), votes.folds)
    assert after[0].threshold == before[0].threshold
    assert after[1].threshold != before[1].threshold


@pytest.mark.parametrize(("k", "positive"), [(2, 0), (2, 1), (4, 2)])
def test_a_class_is_called_from_its_threshold_on(k, positive):
    shares = np.random.default_rng(0).multinomial(10, np.ones(k) / k, 500) / 10
    own, rival = shares[:, positive], np.delete(shares, positive, axis=1).max(axis=1)
    for cut in 0.2, 0.5, 0.7:
        threshold = threshold_from_cut(cut, positive, k)
        assert (
            (decide(shares, threshold) == positive) == ((own / (own + rival)).round(9) >= cut)
        ).all()
        assert cut_of(threshold, positive) == pytest.approx(cut)


def test_one_of_three_classes_can_be_the_positive_one():
    result = Analysis(load_example("wine"), QUICK, positive=load_example("wine").y[0]).evaluate()
    own = result.confusion.loc[result.positive]
    assert result.sensitivity == pytest.approx(own[result.positive] / own.sum())


def test_predictive_values_at_the_observed_prevalence_are_the_observed_ones(rare):
    result = rare.evaluate()
    right = np.diag(result.confusion) / result.confusion.sum()
    assert result.predictive_values(0.08) == pytest.approx(right.tolist())
    calibration = result.calibration
    assert calibration["vote share"].is_monotonic_increasing
    assert (
        calibration["observed"]
        .between(calibration["interval low"], calibration["interval high"])
        .all()
    )


def test_the_test_of_skill_is_the_rank_sum_test_on_fresh_rows():
    rng, y = np.random.default_rng(0), (np.arange(300) < 30).astype(int)
    scores = rng.normal(size=300) + 0.4 * y
    ours = skill_p_value(np.c_[-scores, scores], y, np.arange(300), np.zeros((300, 0)), False)
    exact = stats.mannwhitneyu(scores[y == 1], scores[y == 0], alternative="greater").pvalue
    assert ours == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize("k", [2, 5])
def test_the_test_of_skill_keeps_its_level_with_a_confounder(k):
    rng, p_values = np.random.default_rng(k), []
    for _ in range(200):
        known = rng.normal(size=(60, 1))
        y = np.argmax(rng.gumbel(size=(60, k)) + known * np.linspace(-1, 1, k), axis=1)
        scores = rng.normal(size=(60, k)) + known * np.linspace(-1, 1, k)
        scores -= scores.mean(axis=1, keepdims=True)
        p_values.append(skill_p_value(scores, y, np.arange(60), known, False))
    assert 0.04 < np.mean(np.array(p_values) < 0.1) < 0.16


def test_the_aucs_interval_covers_and_stays_open():
    rng, true = np.random.default_rng(0), stats.norm.cdf(1.2 / np.sqrt(2))
    areas = np.mean(rng.normal(1.2, size=(300, 10, 1)) > rng.normal(size=(300, 1, 40)), axis=(1, 2))
    low, high = np.transpose([auc_interval(area, 10, 40, False) for area in areas])
    assert 0.93 <= np.mean((low < true) & (true < high)) < 0.995
    assert 0.5 < auc_interval(1.0, 6, 6, True)[0] < 0.8
