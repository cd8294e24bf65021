"""Artefacts must not pass as findings, and real effects must survive beside them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rpcore import Analysis, DataError, Dataset
from rpcore.data.covariates import Covariates
from rpcore.export.findings import ranking_remarks
from rpcore.preparation.batches import BatchRemover
from studies import QUICK, counts, study


def test_depth_is_no_skill_and_is_reported_once():
    data = counts(depth=2)
    assert Analysis(data, QUICK, normalise="none").evaluate().has_skill
    analysis = Analysis(data, QUICK)
    assert not analysis.evaluate().has_skill
    assert analysis.panel() is None
    assert "as high in case" in ranking_remarks(analysis.variables())[0]
    levels = (
        analysis.check()
        .table.groupby("class")[["mean log2 as read", "mean log2 normalised"]]
        .mean()
    )
    assert levels.diff().iloc[1].tolist() == pytest.approx([-1, 0], abs=0.25)


def test_a_batch_in_step_with_the_class_is_no_skill():
    studies = [study(batch_effect=1.5, in_step=0.8, seed=seed) for seed in range(6)]
    results = [Analysis(data, QUICK).evaluate() for data in studies]
    assert not any(result.has_skill for result in results)
    assert np.mean([result.error for result in results]) > 0.4
    assert "From 'batch' alone, the error is 20.0%" in results[0].verdict
    fooled = Analysis(studies[0], QUICK, adjust_for=None).evaluate()
    assert fooled.has_skill


def test_a_real_effect_survives_beside_a_batch_and_the_model_ignores_the_batch():
    analysis = Analysis(study(60, shift=2, batch_effect=1.5, in_step=0.8), QUICK)
    assert analysis.evaluate().headline.endswith("told apart, beyond what 'batch' can explain.")
    assert set(analysis.variables().query("selected").index) == {"v0", "v1", "v2"}
    reversed_batches = study(200, shift=2, batch_effect=1.5, in_step=0.0, seed=1)
    unadjusted = analysis.with_choices(adjust_for="none").validate(reversed_batches)
    assert analysis.validate(reversed_batches).error < 0.25 < 0.5 < unadjusted.error
    by_batch = analysis.evaluate(by_batch=True).holdout
    for train, test in by_batch.splits:
        assert not set(by_batch.covariates.batches[train]) & set(by_batch.covariates.batches[test])


def test_a_batch_that_is_the_class_cannot_be_told_from_it():
    analysis = Analysis(study(shift=3, batch_effect=1.5, in_step=1), QUICK)
    assert analysis.evaluate().verdict.startswith("Cannot be told from the batch")
    assert not analysis.evaluate().has_skill
    assert not analysis.variables()["selected"].any()
    assert analysis.panel() is None
    with pytest.raises(DataError, match="cannot be held out"):
        analysis.evaluate(by_batch=True)


def test_shuffles_stay_within_a_batch():
    holdout = Analysis(study(in_step=0.8), QUICK).plan.holdout
    shuffled, batches = holdout.shuffled(1).data.y, holdout.covariates.batches
    assert (shuffled != holdout.data.y).any()
    assert pd.crosstab(shuffled, batches).equals(pd.crosstab(holdout.data.y, batches))


def test_removing_a_batch_that_has_no_effect_does_not_write_it_into_the_data():
    train, new = (study(40, 2000, in_step=0.8, seed=seed) for seed in (0, 1))
    known = Covariates(train.samples).matrix
    remover = BatchRemover().fit(train.X, train.y, known)
    assert np.abs(remover.transform(new.X) - new.X.to_numpy()).mean() < 0.02  # least squares: 0.15


def test_a_covariate_is_pointed_out_and_can_be_adjusted_for():
    rng, data = np.random.default_rng(0), study(80, 10)
    age = 50 + 15 * (data.y == "case") + 8 * rng.normal(size=80)
    X = data.X + np.outer(age, np.ones(10)) / 8
    known = pd.DataFrame({"age": age, "sex": rng.choice(["f", "m"], 80)}, X.index)
    analysis = Analysis(replace(data, X=X, samples=known), QUICK)
    assert analysis.check().going_with_class == ["age"]
    assert analysis.evaluate().has_skill
    as_a_variable = Analysis(replace(data, X=X.assign(age=age)), QUICK, adjust_for="age")
    for adjusted in analysis.with_choices(adjust_for=["age"]), as_a_variable:
        assert not adjusted.evaluate().has_skill
        assert adjusted.variables()["selected"].tolist() == [False] * 10


def test_pairs_are_told_apart_within_their_subject():
    rng, subjects = np.random.default_rng(0), np.arange(40) // 2
    y = np.array(["before", "after"] * 20, object)
    X = 3 * rng.normal(size=(20, 8))[subjects] + 0.1 * rng.normal(size=(40, 8))
    X[:, :3] += 0.7 * (y == "after")[:, None]
    result = Analysis(Dataset(pd.DataFrame(X), y, subjects), QUICK).evaluate()
    assert (result.has_skill, result.positive, result.error > 0.3) == (True, "after", True)
    share, count = result.pair_accuracy
    assert (share > 0.8, count) == (True, 20)
    assert f"told apart in {share:.0%} of 20 pairs" in result.verdict
    assert Analysis(study(), QUICK).evaluate().pair_accuracy is None


def test_three_against_three_gets_a_list_and_no_claim():
    analysis = Analysis(counts(6, 300, fold=20))
    assert analysis.evaluate().verdict.startswith("Too few samples to tell")
    assert {f"g{j}" for j in range(5)} <= set(analysis.variables().query("selected").index)
    assert "needs 5 subjects" in analysis.panel_answer()


def test_the_aucs_interval_agrees_with_the_verdict_on_a_few_subjects():
    result = Analysis(counts(8, 60, fold=30)).evaluate()
    assert (result.has_skill, result.intervals["auc"][0]) == (True, 0.5)


def test_identical_rows_are_not_called_subjects():
    data = study()
    copied = replace(data, X=data.X.iloc[[0, 0, *range(2, 40)]].set_axis(data.X.index))
    assert "samples, 39 of them distinct" in Analysis(copied).plan.folds.description
    grouped = replace(data, groups=np.arange(40) // 2)
    assert "samples of 20 subjects" in Analysis(grouped).plan.folds.description


def test_the_list_says_how_many_changes_are_large():
    listed = Analysis(counts(fold=1.6)).variables()
    assert f"twofold for 0 of the {listed['selected'].sum()}." in ranking_remarks(listed)[-1]


def test_outliers_are_named_and_qc_pools_give_each_variable_its_spread():
    data = counts(fold=4)
    X = data.X.copy()
    X.iloc[7] = np.random.default_rng(0).permutation(X.iloc[7].to_numpy())
    pools = pd.DataFrame(np.outer([0.9, 1, 1.1], data.X.mean()), list("abc"), X.columns)
    pools["g0"] *= [0.5, 1, 1.5]
    analysis = Analysis(replace(data, X=X, quality_controls=pools), QUICK)
    assert analysis.check().outliers == [7]
    assert analysis.check().table["QC"].sum() == 3
    listed = analysis.variables()
    assert listed["qc_spread"]["g1"] == pytest.approx(0.1)
    assert f"1 of the {listed['selected'].sum()} listed" in ranking_remarks(listed)[-1]
    assert Analysis(data, QUICK).check().answer == "No sample is flagged as an outlier."
