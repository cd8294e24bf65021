import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from categorical import jobs
from rpcore import Analysis, DataError, Dataset, load_model, predict_samples, save_model, simulate
from rpcore.data.labelled import labelled
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.panel import selection as panels
from rpcore.panel.balancing import reweighted
from rpcore.panel.classifier import PanelClassifier, centred_indicators
from rpcore.panel.elimination import ELIMINATION_PENALTY, choose_orders, squared_importances
from rpcore.panel.search import SIZES, PanelSearch
from rpcore.panel.winners_curse import Discounted, lucky_share
from rpcore.variables.measurements import Measurements
from rpcore.variables.sentences import ranking_answer
from studies import QUICK, counts, study


def test_a_panel_names_its_variables_and_is_saved_with_only_them(tmp_path):
    analysis, new = Analysis(study(60, 100, shift=2), QUICK), study(500, 100, shift=2, seed=1)
    panel = analysis.panel()
    assert set(panel.variables[:3]) == {"v0", "v1", "v2"}
    assert all(f"'{name}'" in panel.answer for name in panel.variables[:3])
    assert panel.table["chosen in folds"].iloc[0] >= 0.8
    save_model(analysis.panel_model(), tmp_path / "panel")
    table = predict_samples(load_model(tmp_path / "panel"), new.X[panel.variables])
    assert np.mean(table["predicted"] != new.y) == pytest.approx(panel.error, abs=0.06)


def test_two_variables_are_the_panel_of_the_cross():
    panel = Analysis(simulate(1, 150, 20, random_state=0), QUICK).panel()
    assert (set(panel.variables), panel.model.curved) == ({"X1", "X2"}, True)


def test_a_panel_of_counts_works_on_a_log_scale():
    panel = Analysis(counts(fold=4), QUICK).panel()
    assert panel.model.measurement == "counts"
    assert panel.error < 0.15


@pytest.mark.parametrize("seed", range(3))
def test_in_noise_there_is_none_even_without_the_lists_veto(seed):
    analysis = Analysis(study(40, 300, seed=seed), QUICK)
    assert analysis.panel() is None
    with pytest.raises(ValueError, match="no panel"):
        analysis.panel_model()
    assert "no short list" in panels.choose_panel(analysis.plan.folds, WorkingPoint(), "", "none")


def test_a_folds_own_labels_play_no_part_in_its_votes():
    holdout = Analysis(study(shift=2), QUICK).plan.folds.first_rounds()
    before = PanelSearch(holdout, "none", np.zeros(0, int)).run(1, None)
    holdout.data.y[holdout.splits[0][1]] ^= 1
    after = PanelSearch(holdout, "none", np.zeros(0, int)).run(1, None)
    for key, votes in before[0][1].items():
        assert (votes.shares == after[0][1][key].shares).all()
        assert (before[1][1][key].shares != after[1][1][key].shares).any()


def test_a_variable_that_helps_only_with_another_is_chosen_before_its_bystanders():
    rng, y = np.random.default_rng(0), np.arange(150) % 2
    X = pd.DataFrame(rng.normal(size=(150, 30))).add_prefix("v")
    X["v0"] = 0.5 * X["v0"] + X["v1"] + y
    X[["v2", "v3", "v4"]] += X[["v0"]].to_numpy()
    assert set(Analysis(Dataset(X, y), QUICK).panel(2).variables) == {"v0", "v1"}


def test_the_size_and_forced_variables_are_kept_and_stand_on_the_curve():
    analysis = Analysis(study(60, 30, shift=2), QUICK, panel_size=4, panel_include="v20")
    panel = analysis.panel()
    assert (panel.variables[0], set(panel.variables[1:])) == ("v20", {"v0", "v1", "v2"})
    assert panel.curve.loc[4, "error"] == panel.error
    assert f"{panel.evaluation.sensitivity:.1%} of 'case'" in panel.answer
    again = Analysis.from_bytes(analysis.to_bytes()).panel()
    assert (again.answer, again.method) == (panel.answer, panel.method)
    for size, include in (0, ()), (31, ()), (1, ("v1", "v2")), (3, ["absent"]):
        with pytest.raises(DataError, match="panel"):
            analysis.panel(size, include)


def test_a_panel_of_amounts_ignores_a_new_runs_dilution():
    data = counts(fold=4)
    amounts = data.X + 0.5
    panel = Analysis(Dataset(amounts, data.y), QUICK, normalise="intensities").panel()
    diluted = amounts[panel.variables].mul(np.geomspace(0.01, 100, len(amounts)), axis=0)
    shares = panel.model.predict_proba(amounts[panel.variables])
    np.testing.assert_allclose(panel.model.predict_proba(diluted), shares, atol=1e-9)
    assert panel.error < 0.15


@pytest.mark.parametrize("kind", ["counts", "category"])
def test_the_formula_gives_the_saved_models_calls(kind):
    data = counts(fold=3) if kind == "counts" else jobs()
    analysis = Analysis(data, QUICK, sensitivity=0.9, panel_size=2)
    panel, model = analysis.panel(), analysis.panel_model()
    table = data.X[panel.variables]
    code = re.match(r"Score = (.*?)\.\nCall 'case'", analysis.panel_formula())[1]
    code = re.sub(r"\[(\w+) = (\w+)]", r"(\1 == '\2')", code).replace("−", "-").replace("×", "*")
    scores = eval(code, {"log2": lambda x: np.log2(x.clip(0.5))}, dict(data.X.items()))
    assert ((scores > 0) == (model.predict(table) == "case"))[scores.abs() > 0.01].all()


@pytest.mark.parametrize(
    ("losses", "size"),
    [
        ([1] * 7, 1),
        ([20, 9, 9, 9, 9, 9, 9], 2),
        ([20, 15, 9, 10, 11, 12, 13], 3),
        (range(35, 0, -5), 20),
    ],
)
def test_the_default_size_is_the_smallest_good_one(losses, size):
    assert panels.default_size(pd.Series(losses, SIZES) / 100) == size


def test_a_narrow_pass_is_discounted_and_a_clear_one_is_not():
    assert [lucky_share(z) for z in (2.6, 7)] == [1, 0]
    result = Analysis(study(shift=2), QUICK).evaluate()
    halved = Discounted.of(result, 0.5)
    assert halved.error == pytest.approx((result.error + 0.5) / 2)
    assert halved.error == pytest.approx(1 - np.trace(halved.confusion) / len(result.votes))
    assert halved.balanced_error == pytest.approx(1 - (halved.sensitivity + halved.specificity) / 2)


def test_a_tiny_study_with_plain_markers_keeps_its_low_error():
    assert Analysis(counts(12, 300, fold=20), QUICK).panel().error < 0.1


def test_the_score_is_linear_discriminant_analysis():
    data = simulate(2, 3000, 3, prior=0.3, random_state=0)
    ours, theirs = (
        m.fit(data.X, data.y) for m in (PanelClassifier(), LinearDiscriminantAnalysis())
    )
    np.testing.assert_allclose(ours.predict_proba(data.X), theirs.predict_proba(data.X), atol=0.02)


def test_the_importances_are_those_of_slow_refits():
    rng = np.random.default_rng(0)
    Z, y = rng.normal(size=(40, 3)), np.arange(40) % 2
    Z[:, :2] += np.outer(y, [2, 1])
    targets, width = centred_indicators(y), np.sqrt((cdist(Z, Z) ** 2).mean())

    def loss(stretch):
        kernel = np.exp(-cdist(Z * stretch, Z * stretch) / width) + ELIMINATION_PENALTY * np.eye(40)
        return np.sum(targets * np.linalg.solve(kernel, targets))

    falls = np.array([loss(1) - loss(1 + 1e-6 * unit) for unit in np.eye(3)])
    np.testing.assert_allclose(squared_importances(Z, y)[1], falls / falls.sum(), atol=1e-4)


def test_a_long_name_keeps_its_ends_in_a_sentence_and_is_whole_in_the_table():
    data, long = study(60, 20, shift=3), ";".join(f"P{number:05}" for number in range(30))
    analysis = Analysis(Dataset(data.X.rename(columns={"v0": long}), data.y), QUICK)
    short = "P00000;P00001;P00002;…;P00027;P00028;P00029"
    assert short in analysis.panel().answer
    assert short in ranking_answer(analysis.variables())
    assert long in analysis.panel().table.index


def test_the_formula_says_how_to_count_an_ordered_category():
    data = study(200, 2, shift=1.5)
    grade = pd.cut(data.X["v0"], [-np.inf, 0, 1.5, np.inf], labels=["low", "mid", "high"])
    analysis = Analysis(Dataset(data.X.assign(v0=grade), data.y), QUICK, panel_size=2)
    score, _, counting = analysis.panel_formula().splitlines()
    assert counting == "For v0, count 'low' as 0, 'mid' as 1 and 'high' as 2."
    code = score.removeprefix("Score = ").rstrip(".").replace("−", "-").replace("×", "*")
    scores = eval(code, {"v0": grade.cat.codes, "v1": data.X["v1"]})
    calls = analysis.panel_model().predict(analysis.data.X[analysis.panel().variables])
    assert ((scores > 0) == (calls == "case"))[scores.abs() > 0.01].all()


@pytest.mark.parametrize("curved", [False, True])
def test_negative_logarithms_are_values_and_no_non_detects(curved):
    data = study(60, 4, shift=2)
    X = data.X.mask(np.eye(60, 4, dtype=bool))
    high, low = (PanelClassifier(curved, "logged").fit(X + by, data.y) for by in (20, -3))
    np.testing.assert_allclose(low.predict_proba(X - 3), high.predict_proba(X + 20), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_rare_class_in_a_long_table_still_guides_the_elimination(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(10_000, 30)) + 0.5 * rng.normal(size=(10_000, 1))
    chance = 0.2 * np.exp(-((X[:, 0] - 1) ** 2 + (X[:, 1] - X[:, 2]) ** 2 + (X[:, 3] + 1) ** 2))
    data = labelled(X, rng.random(len(X)) < chance, None)
    orders = choose_orders(Measurements(data, None, "none", None), np.zeros(0, int), 0)
    assert set(orders.elimination[:4]) == {0, 1, 2, 3}


def test_a_long_table_is_sampled_only_as_far_as_its_rare_class_allows():
    X = np.random.default_rng(0).normal(size=(40_000, 1))
    for every, used in (2, 10_000), (100, 30_000), (1000, 40_000):
        data = labelled(X, np.arange(len(X)) % every == 0, None)
        assert len(reweighted(Holdout.cross_validation(data, 0))[1]) == used


@pytest.mark.parametrize("seed", range(5))
def test_a_category_of_two_levels_weighs_as_its_0_1_column_does(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(500, 6))).add_prefix("v").assign(flag=rng.random(500) < 0.3)
    y = X.astype(float) @ [0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 1.4] > rng.logistic(size=500)
    tables = (labelled(X.astype({"flag": kind}), y, None) for kind in (float, "category"))
    number, category = (
        choose_orders(Measurements(data, None, "none", None), np.zeros(0, int), 0).elimination
        for data in tables
    )
    assert list(number) == list(category)
