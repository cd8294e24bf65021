"""Levels, non-detects and batches that real files have, in forms that are easy to miss."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline

from rpcore import Analysis, Dataset, predict_samples, rank_variables, read_table
from rpcore.data.counts import count_steps
from rpcore.data.kinds import measurement_kind
from rpcore.preparation.normalising import Normaliser
from studies import QUICK, study

N, P = 60, 200
Y = np.arange(N) % 2


def amounts(seed=0, level=1.0, effect=0.0, n=N):
    """log2 intensities. The second class is `level` stronger, and has `effect` in three."""
    rng, y = np.random.default_rng(seed), np.arange(n) % 2
    logs = np.random.default_rng(99).normal(14, 2, P) + rng.normal(0, 0.4, (n, P))
    logs[:, :3] += effect * y[:, None]
    return logs + rng.normal(level * y, 0.3)[:, None]


def reads(seed=0):
    return np.random.default_rng(seed).poisson(2 ** (amounts(seed, 1.5) - 12)).astype(float)


def with_soft_limit(seed):
    logs = amounts(seed)
    return np.where(logs > np.random.default_rng([seed, 1]).normal(13, 0.5, logs.shape), 2**logs, 0)


def as_shares(seed):
    return (100 * reads(seed) / reads(seed).sum(axis=1, keepdims=True)).round(4)


def as_estimates(seed):
    rng = np.random.default_rng(seed)
    return reads(seed) * np.where(np.arange(P) % 3, 1, rng.uniform(0.9, 1.1, (N, P)))


FORMS = {
    "shares": as_shares,
    "estimated counts": as_estimates,
    "soft limit": with_soft_limit,
    "half the limit": lambda seed: 2 ** np.where(amounts(seed) > 13, amounts(seed), 12),
    "background": lambda seed: 2 ** amounts(seed) + np.random.default_rng(1).normal(0, 1e3, (N, P)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_level_is_no_finding_in_any_form(form):
    analyses = [Analysis(Dataset(pd.DataFrame(FORMS[form](s)), Y), QUICK) for s in range(4)]
    assert sum(each.variables()["selected"].sum() for each in analyses) <= 2
    assert sum(each.evaluate().has_skill for each in analyses) <= 1
    assert all(each.variables().attrs["level_difference"]["ratio"] > 1.6 for each in analyses)


def test_votes_that_read_the_level_are_no_skill_and_real_effects_are():
    def with_background(effect):
        X = 2 ** amounts(0, effect=effect) + np.random.default_rng(1).normal(0, 1500, (N, P))
        return Analysis(Dataset(pd.DataFrame(X), Y)).evaluate()

    assert with_background(0).headline.startswith("Cannot be told from depth or dilution")
    assert with_background(1.5).headline.startswith("Better than guessing")


def test_shares_are_traced_back_to_their_counts_and_rounded_amounts_are_not():
    X = as_shares(0)
    np.testing.assert_allclose(X / count_steps(X)[:, None], reads(), rtol=0.01)
    assert (measurement_kind(X), measurement_kind(as_estimates(0))) == ("counts", "counts")
    assert measurement_kind((2 ** (amounts() - 13)).round(1)) == "intensities"


def test_a_stand_in_is_read_as_a_gap_is():
    filled = FORMS["half the limit"](0)
    gappy = np.where(filled > 2**12, filled, np.nan)
    np.testing.assert_allclose(*(Normaliser().fit_transform(X, Y) for X in (filled, gappy)))


def test_sensors_keep_their_common_gain():
    X = pd.DataFrame(2 ** amounts())
    assert Analysis(Dataset(X.add_prefix("accel_rms_"), Y)).plan.measurement == "none"
    assert rank_variables(X.add_prefix("Temp"), Y).attrs["kind"] == "none"
    assert measurement_kind(X.add_prefix("TEMPL")) == "intensities"


def test_a_few_dozen_metabolites_are_levelled_and_a_tumours_measures_are_not():
    for seed in range(8):
        rng = np.random.default_rng(seed)
        logs = rng.normal(rng.normal(5, 2, 36), rng.uniform(0.3, 0.8, 36), (N, 36))
        assert measurement_kind(2 ** (logs + rng.normal(Y, 0.6)[:, None])) == "intensities"
    assert measurement_kind(load_breast_cancer().data) == "none"


def test_more_replicates_in_one_class_are_no_finding():
    subjects = np.repeat(np.arange(40), [1] * 20 + [4] * 20)
    passing = 0
    for seed in range(4):
        logs = (
            amounts(seed, 0, n=100) + np.random.default_rng(seed).normal(0, 0.3, (40, P))[subjects]
        )
        table = rank_variables(np.where(logs > 13, 2**logs, 0), subjects >= 20, subjects, None, 0)
        passing += table["selected"].any()
    assert passing <= 1


def test_a_few_unknown_batches_do_not_part_batch_and_class():
    data = study(60, batch_effect=2, in_step=1.0)
    batches = data.samples["batch"].mask(np.arange(60) % 10 == 0).to_frame()
    analysis = Analysis(replace(data, samples=batches), QUICK)
    assert analysis.evaluate().headline.startswith("Cannot be told from the batch")
    assert not analysis.variables()["selected"].any()


def test_a_panels_error_owes_nothing_to_the_level():
    analysis = Analysis(Dataset(pd.DataFrame(2 ** amounts(0, 2, 0.6, 120)), np.arange(120) % 2))
    panel, fresh = analysis.panel(), 2 ** amounts(1, 0, 0.6, 2000)
    true = 1 - panel.model.score(fresh[:, panel.variables], np.arange(2000) % 2)
    assert panel.interval[0] < true < panel.interval[1]


def test_a_panels_error_owes_nothing_to_the_batch():
    def in_batches(n, in_step, seed):
        data = study(n, shift=1.6, seed=seed, in_step=in_step)
        data.X.iloc[:, :3] += np.outer(data.samples["batch"] == "B1", [2.0, 0, 0])
        return data

    analysis, fresh = Analysis(in_batches(200, 0.8, 0)), in_batches(2000, 0.5, 1)
    panel = analysis.panel()
    true = 1 - panel.model.score(fresh.X[panel.variables], fresh.y)
    assert panel.interval[0] < true < panel.interval[1]
    assert "alike in 'batch'" in panel.evaluation.holdout.description
    assert Analysis.from_bytes(analysis.to_bytes()).panel().error == panel.error


def test_a_column_that_was_not_measured_is_no_evidence():
    X, new = (pd.DataFrame(2 ** amounts(seed, 0, 0.9)).add_prefix("m") for seed in (0, 1))
    analysis = Analysis(Dataset(X, Y))
    leader = analysis.panel().variables[0]
    for model in analysis.panel_model(), analysis.fitted_model():
        for table in new.drop(columns=leader), new.assign(**{leader: np.nan}):
            calls = predict_samples(model, table)["predicted"]
            assert np.mean((calls == Y)[calls.notna()]) > 0.7


def test_one_far_sample_does_not_hide_a_panels_variables():
    data = study(60, shift=1.6)
    data.X.iloc[3] += 40
    assert {"v0", "v1", "v2"} == set(Analysis(data).panel(3).variables)


def test_a_failed_run_is_named_and_few_values_give_no_wild_effect():
    rng = np.random.default_rng(0)
    logs = amounts(0, 0) + rng.normal(size=(N, 6)) @ rng.normal(0, 0.4, (6, P))
    logs[9:, :40] = logs[5, 20:] = np.nan
    analysis = Analysis(Dataset(pd.DataFrame(2**logs), Y), QUICK)
    assert analysis.check().outliers == [5]
    assert analysis.variables().attrs["hidden_factors"] > 3
    assert analysis.variables()["effect"].abs().max() < 3


def test_gaps_separate_nothing_and_a_copy_of_the_label_is_no_covariate():
    data = study(shift=20)
    table = data.X.assign(group=data.y, arm=np.where(data.y == "case", "A", "B"))
    table.loc[["s0", "s39"], "v0"] = np.nan
    read = read_table(table, "group")
    assert 'perfectly by "v1", "v2".' in " ".join(read.notes)
    assert Analysis(read).check().going_with_class == []


def test_an_obvious_three_against_three_is_classified():
    X = np.random.default_rng(0).normal(8, 1, (6, 300))
    X[3:, :15] += 6
    assert Analysis(Dataset(pd.DataFrame(X), np.arange(6) // 3)).evaluate().error < 0.1


def test_a_fitted_models_probabilities_follow_its_working_point():
    model, new = Analysis(study(200, shift=1, cases=0.1), QUICK).fitted_model(), study(200, seed=1)
    assert (model.classes_[model.predict_proba(new.X).argmax(axis=1)] == model.predict(new.X)).all()
    assert 0.3 < get_scorer("roc_auc")(model, new.X, new.y) < 0.7


def test_a_users_steps_can_go_by_name_after_the_batch_is_removed():
    model = make_pipeline(make_column_transformer(("passthrough", ["v0"])), LogisticRegression())
    assert Analysis(study(shift=3, in_step=0.5), model).evaluate().has_skill


@pytest.mark.parametrize("keywords", [{"costs": [1, 5]}, {"adjust_for": True}])
def test_a_choice_of_the_wrong_type_is_named(keywords):
    with pytest.raises(ValueError, match=next(iter(keywords))):
        Analysis(study(), **keywords)
