"""Artefacts must not pass, and real effects beside them must."""

import numpy as np
import pandas as pd
import pytest

from rpcore import rank_variables
from rpcore.variables.sentences import methods_sentence, ranking_answer, size_factor_finding

Y = np.arange(24) % 2


def passed(X, y=Y, **options):
    return set(rank_variables(X, y, random_state=0, **options).query("selected").index)


def assert_finds(found, true, false=1):
    assert found >= set(true)
    assert len(found - set(true)) <= false


def amounts(rng, p=200, n=24):
    return np.exp(rng.normal(rng.normal(6, 1.5, p), 0.3, (n, p)))


@pytest.mark.parametrize(("typical", "size"), [(5, 10), (1, 10), (0, 0.5)])
def test_depth_is_one_finding_and_no_variable(typical, size):
    alarms = 0
    for seed in range(4):
        rng = np.random.default_rng(seed)
        means = 2.0 ** Y[:, None] * rng.lognormal(typical, 1.5, 400)
        table = rank_variables(
            rng.negative_binomial(size, size / (size + means)), Y, random_state=0
        )
        alarms += table["selected"].any()
        assert table.attrs["level_difference"]["ratio"] == pytest.approx(2, rel=0.2)
        assert "times as high in 1 as in 0" in size_factor_finding(table)
    assert alarms <= 1


def test_dilution_and_a_detection_limit_hide_nothing_and_add_nothing():
    X = amounts(np.random.default_rng(0)) * 2.0 ** Y[:, None]
    true = np.argsort(X.mean(axis=0))[-6:]
    X[np.ix_(Y == 1, true)] /= 4
    table = rank_variables(np.where(X > 200, X, 0), Y, random_state=0)
    assert_finds(set(table.query("selected").index), true)
    assert table["effect"][true].mean() == pytest.approx(-2, abs=0.2)
    assert table.attrs["is_log2"]


def test_many_changes_in_one_direction_do_not_drag_the_others():
    X = amounts(np.random.default_rng(0), 300)
    X[Y == 1, :90] *= 2.5
    assert_finds(passed(X), range(90), false=9)
    assert size_factor_finding(rank_variables(X, Y, random_state=0)) is None


def test_among_plain_readings_a_zero_is_a_value():
    light = np.random.default_rng(0).normal(500 - 50 * Y, 20) * ((Y == 1) | (np.arange(24) < 3))
    row = rank_variables(light[:, None], Y, random_state=0).iloc[0]
    assert (row["role"], row["higher_in"]) == ("level", "1")


@pytest.mark.parametrize("is_logged", [False, True])
def test_non_detects_are_evidence_however_they_are_written(is_logged):
    rng = np.random.default_rng(1)
    X = rng.normal(10, 1, (24, 60)) if is_logged else amounts(rng, 60)
    X[rng.random(X.shape) < 0.04] = np.nan
    X[Y == 1, :3] = np.nan
    as_gaps, as_zeros = (rank_variables(v, Y, random_state=0) for v in (X, np.nan_to_num(X)))
    pd.testing.assert_frame_equal(as_gaps, as_zeros)
    assert_finds(set(as_gaps.query("selected").index), range(3))
    assert (
        as_gaps.loc[[0, 1, 2], ["role", "higher_in"]].to_numpy().tolist()
        == [["detection", "0"]] * 3
    )


def test_a_variable_hardly_ever_detected_is_left_out():
    X = amounts(np.random.default_rng(0))
    X[2:, 0] = 0
    table = rank_variables(X, Y, random_state=0)
    assert (table["role"][0], table.attrs["n_left_out"]) == ("untested", 1)
    assert "199 tested variables" in ranking_answer(table)


@pytest.mark.parametrize("name", ["batch", "age"])
def test_a_covariate_in_step_with_the_class_is_adjusted_for(name):
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    cause = y ^ (np.arange(40) < 8) if name == "batch" else rng.normal(y, 0.5)
    X = rng.normal(size=(40, 30)) + 3 * np.outer(cause, rng.normal(size=30))
    X[:, :3] += 3 * y[:, None]
    covariates = pd.DataFrame({name: cause.astype(str) if name == "batch" else cause})
    assert len(passed(X, y)) > 10
    table = rank_variables(X, y, random_state=0, covariates=covariates)
    assert_finds(set(table.query("selected").index), range(3))
    assert f"model of class and {name}" in methods_sentence(table)


def test_where_batch_and_class_coincide_nothing_passes():
    X = np.random.default_rng(0).normal(size=(24, 10)) + 3 * Y[:, None]
    plates = pd.DataFrame({"plate": np.array(list("abcd"))[np.arange(24) % 4]})
    table = rank_variables(X, Y, covariates=plates)
    assert not table["selected"].any()
    assert "cannot be told apart from plate" in ranking_answer(table)


def test_a_class_with_a_batch_of_its_own_is_not_compared():
    y = np.arange(36) % 3
    X = np.random.default_rng(0).normal(size=(36, 10)) + 5 * (y == 2)[:, None]
    X[:, 0] += 3 * (y == 1)
    table = rank_variables(X, y, random_state=0, covariates=(y == 2))
    assert table.query("selected")["higher_in"].to_dict() == {0: "1"}
    assert table["effect"][0] == pytest.approx(X[y == 1, 0].mean() - X[y == 0, 0].mean())
    assert "Some classes cannot be told apart" in ranking_answer(table)


def test_a_few_pairs_do_not_silence_the_other_subjects():
    X = np.random.default_rng(0).normal(size=(24, 10))
    X[:, 0] += 2.5 * Y
    assert passed(X, groups=np.r_[0, 0, 2:24]) == {0}


def test_three_against_three_get_a_list():
    X, y = amounts(np.random.default_rng(0), 500, 6), np.arange(6) % 2
    X[y == 1, :20] *= 6
    assert_finds(passed(X, y), range(20), false=3)


def test_shared_noise_is_taken_out_but_the_class_is_not():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(24, 500)) + rng.normal(size=(24, 3)) @ rng.normal(size=(3, 500))
    X[:, :25] += 2.5 * Y[:, None]
    assert_finds(passed(X), range(25), false=3)
    X += np.outer(Y, rng.choice([-6, 6], 500)) * (np.arange(500) >= 25)
    assert len(passed(X)) > 450


def test_unchanged_variables_do_not_pass_by_correlating_with_a_shifted_one():
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = 0.4 * rng.normal(size=(120, 20)) + np.tile(rng.normal(size=(120, 5)), 4)
    X[:, :5] += 2 * y[:, None]
    assert_finds(passed(X, y), range(5))


def test_a_small_noisy_class_is_not_higher_or_lower():
    y = np.arange(50) < 8
    X = np.random.default_rng(0).normal(size=(50, 300)) * (1 + 1.5 * y[:, None])
    assert len(passed(X, y)) <= 1
