import json

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline

from rpcore import DataError, VariableSelector, rank_variables, simulate
from rpcore.export.columns import COLUMNS, titled
from rpcore.variables.ranking import score_variables
from rpcore.variables.sentences import methods_sentence, near_copies, ranking_answer
from rpcore.variables.table import reselect


def shifted(n=40, p=30, classes="ab", seed=0):
    """v0 is higher in the last class, and v1 lower."""
    y = np.resize(list(classes), n)
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[:, :2] += np.outer(y == classes[-1], [2.5, -2.5])
    return pd.DataFrame(X).add_prefix("v"), y


def test_the_cross_is_found_with_its_pair_and_its_copy():
    data = simulate(1, 100, 15, random_state=0)
    X = data.X.assign(copy=-3 * data.X["X1"], constant=1.0, empty=np.nan)
    X = X.mask(np.outer(np.arange(100) % 17 == 0, X.columns == "X2"))
    table = rank_variables(X, data.y, random_state=0, error_rate="family")
    passed = table.query("selected")
    assert set(passed.index) == {"X1", "X2", "copy"}
    assert set(passed["role"]) == {"interaction"}
    assert table["partners"]["X1"] == "X2"
    assert ["X1", "X2"] in table.attrs["pairs"]
    assert table["score"]["X1"] == pytest.approx(table["score"]["copy"], rel=1e-3)
    assert table["stability"]["X2"] > 0.9
    assert table["score"].is_monotonic_decreasing
    assert set(table.index[table["role"] == "untested"]) == {"constant", "empty"}
    assert set(near_copies(X, table).iloc[0, :2]) == {"X1", "copy"}


def test_three_variables_that_act_only_as_a_whole():
    X = np.random.default_rng(0).normal(size=(300, 12))
    table = rank_variables(X, X[:, :3].prod(axis=1) > 0, random_state=0)
    assert set(table.index[:3]) == {0, 1, 2}
    assert table["partners"][0] in ("1, 2", "2, 1")


def test_neither_units_nor_workers_matter():
    data = simulate(4, 50, 12, random_state=0)
    X = data.X.to_numpy()
    plain = rank_variables(X, data.y, random_state=1)
    rescaled = rank_variables(X * np.geomspace(1e-6, 1e6, 12) + 5, data.y, n_jobs=2, random_state=1)
    pd.testing.assert_frame_equal(plain.iloc[:, :8], rescaled.iloc[:, :8], rtol=1e-3)


def test_column_order_matters_no_more_than_the_seed():
    data = simulate(4, 150, 30, random_state=0)
    X = data.X.to_numpy()
    first, reseeded = (score_variables(X, data.y, random_state=seed) for seed in (0, 1))
    reversed_ = score_variables(X[:, ::-1], data.y, random_state=0)[::-1]
    assert np.abs(first - reversed_).mean() < 2 * np.abs(first - reseeded).mean() + 0.1


def test_unrelated_labels_select_nothing_even_with_replicates():
    alarms, naive = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        subjects = np.arange(96) // 6
        X = rng.normal(size=(16, 10))[subjects] + 0.2 * rng.normal(size=(96, 10))
        alarms.append(
            rank_variables(X, subjects % 2, subjects, random_state=seed)["selected"].any()
        )
        naive.append(score_variables(X, subjects % 2, random_state=seed).max() > 10)
    assert sum(alarms) <= 1
    assert all(naive)


def test_paired_rows_are_compared_within_their_subject():
    rng = np.random.default_rng(0)
    subjects, y = np.arange(24) // 2, np.arange(24) % 2
    X = rng.normal(size=(12, 8))[subjects] + 0.1 * rng.normal(size=(24, 8))
    X[:, 3] += 0.6 * y
    assert rank_variables(X, y, subjects, random_state=0).query("selected").index.tolist() == [3]


def test_rows_that_are_alike_by_chance_count_as_samples():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(100, 3))
    y = X[:, 1] + 0.4 * rng.normal(size=100) > 0.5
    assert rank_variables(X, y, random_state=0).query("selected").index.tolist() == [1]


def test_four_classes_and_a_change_of_spread():
    y = np.arange(160) % 4
    X = np.random.default_rng(1).normal(size=(160, 8))
    X[:, 2] += 1.5 * (y == 3)
    X[:, 5] *= np.where(y < 2, 1, 4)
    assert set(rank_variables(X, y, random_state=0).query("selected").index) == {2, 5}


def test_effects_intervals_and_auc_are_the_textbook_ones():
    X, y = shifted()
    table = rank_variables(X, y, random_state=0).loc[X.columns]
    test = stats.ttest_ind(X[y == "b"], X[y == "a"])
    np.testing.assert_allclose(table[["effect_low", "effect_high"]].T, test.confidence_interval())
    assert table["higher_in"].tolist() == np.where(test.statistic > 0, "b", "a").tolist()
    aucs = [roc_auc_score(y == table["higher_in"][name], X[name]) for name in X]
    np.testing.assert_allclose(table["auc"], aucs, atol=1e-5)
    np.testing.assert_allclose(
        table["q_value"], stats.false_discovery_control(table["raw_p_value"])
    )
    assert table["p_value"].min() == pytest.approx(30 * table["raw_p_value"].min())
    assert (table["p_value"] >= table["q_value"] - 1e-12).all()


def test_a_contrast_of_two_classes_only_turns_the_sign():
    X, y = shifted()
    plain, turned = (rank_variables(X, y, random_state=0, contrast=c) for c in (None, "a"))
    np.testing.assert_allclose(turned["effect"][plain.index], -plain["effect"])
    np.testing.assert_allclose(turned["score"][plain.index], plain["score"], atol=1e-3)
    assert (plain.attrs["contrast"], turned.attrs["contrast"]) == (["b", "a"], ["a", "b"])


def test_contrasts_among_three_classes():
    X, y = shifted(45, classes="abc")
    tables = [
        rank_variables(X, y, random_state=0, contrast=c)
        for c in (None, "c", ("a", "c"), ("a", "b"))
    ]
    means = X["v0"].groupby(y).mean()
    against_rest = means["c"] - means[["a", "b"]].mean()
    expected = against_rest, against_rest, means["a"] - means["c"], means["a"] - means["b"]
    np.testing.assert_allclose([table["effect"]["v0"] for table in tables], expected)
    assert [table["selected"]["v0"] for table in tables] == [True, True, True, False]
    assert tables[1]["higher_in"]["v1"] == "the rest"
    for wrong in "d", ("a", "a"), ("a", "b", "c"):
        with pytest.raises(DataError, match="contrast"):
            rank_variables(X, y, contrast=wrong)


def test_the_early_table_is_only_added_to():
    X, y = shifted()
    steps, tables = [], []
    listeners = {"progress": lambda *step: steps.append(step), "early": tables.append}
    last, (early,) = rank_variables(X, y, random_state=0, **listeners), tables
    pd.testing.assert_frame_equal(last, rank_variables(X, y, random_state=0))
    assert (early["score"] <= last["score"][early.index] + 1e-9).all()
    assert early["selected"][["v0", "v1"]].all()
    assert "still being tested" in ranking_answer(early)
    assert "still" not in ranking_answer(last)
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_the_table_is_plain_and_can_be_marked_again():
    X, y = shifted(12)
    table = rank_variables(X, y, random_state=0)
    assert {*table, "full_name", "class_shares"} <= set(COLUMNS)
    assert json.loads(json.dumps(table.attrs, allow_nan=False)) == table.attrs
    assert {type(v) for name in ("role", "higher_in", "partners") for v in table[name]} == {str}
    strict = rank_variables(X, y, random_state=0, error_rate="family", level=0.001)
    pd.testing.assert_frame_equal(reselect(table, "family", 0.001), strict)
    assert table.attrs["level"] == 0.05
    assert "family-wise error rate of 0.1%" in ranking_answer(strict)
    assert "Holm" in methods_sentence(strict)
    assert "interaction" not in methods_sentence(strict)  # too few samples to test any
    for wrong in {"error_rate": "fdr"}, {"level": 5}, {"normalise": "tmm"}, {"covariates": [1, 2]}:
        with pytest.raises(ValueError, match=next(iter(wrong))):
            rank_variables(X, y, **wrong)


def test_near_copies_are_sought_among_all_that_pass():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    X = pd.DataFrame(rng.normal(size=(60, 40)) + np.outer(y, np.linspace(2.5, 1.2, 40)))
    X[40] = -X[39] + 0.05 * rng.normal(size=60)
    copies = near_copies(X, rank_variables(X, y, random_state=0))
    assert [set(pair) for pair in copies[["first", "second"]].to_numpy()] == [{39, 40}]
    assert copies["rank correlation"][0] == pytest.approx(
        stats.spearmanr(X[39], X[40])[0], abs=1e-4
    )


def test_a_table_with_nothing_to_test_says_so():
    table = rank_variables(np.ones((8, 3)), np.arange(8) % 2)
    assert not table["selected"].any()
    assert "constant" in ranking_answer(table)


@pytest.mark.parametrize("routing", [False, True])
def test_the_selector_gets_the_groups_in_a_pipeline(routing):
    X, y = shifted(24, 8)
    groups = np.arange(24) // 2
    pipeline = make_pipeline(VariableSelector(0.001, random_state=0), LogisticRegression())
    given = {"params": {"variableselector__groups": groups}, "groups": groups}
    with sklearn.config_context(enable_metadata_routing=routing):
        given = {"params": {"groups": groups}} if routing else given
        result = cross_validate(pipeline, X, y, cv=GroupKFold(2), return_estimator=True, **given)
    for fitted in result["estimator"]:
        assert fitted[0].ranking_.attrs["is_paired"]
        assert set(fitted[0].get_feature_names_out()) <= {"v0", "v1"}
    assert result["test_score"].mean() > 0.75


def test_in_noise_the_selector_keeps_the_best_variable():
    X, y = shifted()
    selector = VariableSelector(random_state=0).fit(X.iloc[:, 2:], y)
    assert not selector.ranking_["selected"].any()
    assert selector.get_feature_names_out().tolist() == [selector.ranking_.index[0]]


@pytest.mark.parametrize("mean", [0, 20])
def test_the_methods_say_when_zeros_were_treated_as_missing(mean):
    X, y = shifted(12)
    X = (X + mean).mask(np.eye(12, 30, dtype=bool), 0)
    table = rank_variables(X, y, random_state=0, normalise="none")
    assert ("detection" in table.attrs["tests"]) == bool(mean)
    assert ("zeros were treated as missing" in methods_sentence(table)) == bool(mean)


def test_the_shown_list_names_an_interaction_beside_a_difference_in_the_mean():
    X, y = shifted(200, 3)
    X["v2"] = 0.1 * X["v2"] + np.where(y == "b", X["v0"] - 1.5, -X["v0"])
    table = rank_variables(X, y, random_state=0)
    shown = titled(table)["Differs in"]
    assert (table["role"]["v2"], shown["v2"]) == ("level", "average and interaction")
    assert shown["v1"] == "average"
    assert titled(table.iloc[:0]).empty


def questionnaire(rng, was_asked):
    """Rare answers beside one code, 2, for everyone who was not asked."""
    answers = rng.random((len(was_asked), 4)) < [0.01, 0.02, 0.15, 0.06]
    answers[:, 2] |= answers[:, 3]
    return pd.DataFrame(np.where(was_asked[:, None], answers, 2), columns=list("abcd"))


def test_codes_that_nearly_copy_each_other_do_not_lead_by_an_interaction():
    rng = np.random.default_rng(0)
    y = rng.random(1600) < 0.2
    X = questionnaire(rng, rng.random(1600) < np.where(y, 0.64, 0.48))
    table = rank_variables(X.assign(age=rng.normal(size=1600) + 0.6 * y), y, random_state=0)
    assert table.index[0] == "age"


def test_nor_do_their_few_differences_pass_in_noise():
    smallest = []
    for rng in map(np.random.default_rng, range(6)):
        X = questionnaire(rng, rng.random(400) < 0.5)
        X = X.join(pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("v"))
        smallest.append(rank_variables(X, rng.random(400) < 0.2, random_state=0)["q_value"].min())
    assert min(smallest) > 0.01


def test_a_rare_event_among_visits_does_not_go_with_the_time():
    rng, (subjects, visits) = np.random.default_rng(0), np.divmod(np.arange(600), 12)
    y = visits == rng.integers(12, size=50)[subjects]
    X = pd.DataFrame(rng.normal(size=(600, 3)), columns=["drifting", "rising", "steady"])
    X["drifting"] += visits
    X["rising"] += 2 * y
    assert list(rank_variables(X, y, subjects, random_state=0).query("selected").index) == [
        "rising"
    ]


def test_an_interaction_in_a_rare_class_of_a_long_table_is_found():
    X, y = np.random.default_rng(0).normal(size=(30_000, 4)), np.arange(30_000) < 300
    X[y, 1] = 0.4 * X[y, 0] + np.sqrt(0.84) * X[y, 1]
    assert set(rank_variables(X, y, random_state=0).query("selected").index) == {0, 1}
