"""A category is one variable of the list."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import config_context
from sklearn.metrics import roc_auc_score

from categorical import jobs
from rpcore import VariableSelector, figures, rank_variables
from rpcore.variables.categories import Factor
from rpcore.variables.design import ExperimentalDesign, covariate_table
from rpcore.variables.sentences import near_copies


def factor_and_design(column, y, subjects=None, batch=None):
    subjects = np.arange(len(y)) if subjects is None else subjects
    known = covariate_table(None if batch is None else pd.DataFrame(batch.astype(str)), len(y))
    design, units = ExperimentalDesign.of_rows(y, subjects, known)
    return Factor.of(column.astype(float), units, True), design


def test_without_strata_the_statistic_is_pearsons():
    rng = np.random.default_rng(0)
    column, y = rng.integers(5, size=200), rng.integers(3, size=200)
    factor, design = factor_and_design(column, y)
    test = stats.chi2_contingency(pd.crosstab(column, y))
    assert factor.statistic(design) == pytest.approx((test.statistic * 199 / 200, test.dof))


def test_in_pairs_the_statistic_is_mcnemars():
    before, after = np.random.default_rng(0).random((2, 80)) < [[0.3], [0.6]]
    y, subjects = np.repeat([0, 1], 80), np.tile(np.arange(80), 2)
    factor, design = factor_and_design(np.r_[before, after], y, subjects)
    up, down = (after & ~before).sum(), (before & ~after).sum()
    assert factor.statistic(design) == pytest.approx(((up - down) ** 2 / (up + down), 1))


@pytest.mark.parametrize("kind", ["rare", "repeats", "batch"])
def test_noise_passes_no_more_often_than_it_should(kind):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        if kind == "rare":
            arguments = rng.geometric(0.15, 300), (rng.random(300) < 0.05).astype(int)
        elif kind == "repeats":
            arguments = [
                v.repeat(6) for v in (rng.integers(4, size=40), np.arange(40) % 2, np.arange(40))
            ]
        else:
            batch = rng.integers(2, size=200)
            y = (rng.random(200) < 0.2 + 0.6 * batch).astype(int)
            arguments = rng.integers(3, size=200) + 2 * batch, y, None, batch
        factor, design = factor_and_design(*arguments)
        found.append(np.exp(-factor.neg_log_p(design)))
    assert np.mean(np.array(found) < 0.05) <= 0.09
    assert min(found) > 1e-4


@pytest.mark.parametrize("form", ["words", "codes", "beside counts"])
def test_a_category_leads_the_list_under_its_own_name(form):
    data = jobs()
    shares = pd.Series(data.y == "case").groupby(data.X["job"].cat.codes).transform("mean")
    if form == "codes":
        data.X["job"] = data.X["job"].cat.codes.astype(float)
    if form == "beside counts":
        rng = np.random.default_rng(1)
        data.X[[f"gene {j}" for j in range(30)]] = rng.poisson(50, (300, 30)).astype(float)
    normalise = "counts" if form == "beside counts" else "auto"
    table = rank_variables(data.X, data.y, random_state=0, normalise=normalise)
    assert table.index[table["selected"]].tolist() == ["job"]
    row = table.loc["job"]
    assert (row["role"], row["higher_in"], row["partners"]) == ("category", "", "")
    assert row["class_shares"].startswith(f"case: {shares.max():.0%} of ")
    assert row["auc"] == pytest.approx(roc_auc_score(data.y == "case", shares), abs=0.01)
    assert max(figures.distribution_figure(data, "job", table).data[0].x) == shares.max()
    assert figures.heat_map_figure(data, table).data[0].z.shape == (1, 300)
    assert figures.volcano_figure(table).data
    assert figures.pair_figure(data, "job", "mood", table).data
    with config_context(transform_output="pandas"):
        assert near_copies(data.X, table).empty


def test_the_selector_and_near_copies_keep_the_names():
    data = jobs()
    X = data.X.assign(marker=data.X["age"] + 2 * (data.y == "case"))
    X["copy"] = X["marker"] * 2
    with config_context(transform_output="pandas"):
        selector = VariableSelector(random_state=0).fit(X, data.y)
        table = rank_variables(X, data.y, random_state=0)
        assert selector.ranking_.equals(table)
        assert {"job", "marker", "copy"} <= set(selector.transform(X))
        assert len(near_copies(X, table)) == 1


def test_a_variable_that_passes_only_by_interaction_is_higher_in_no_class():
    X = np.random.default_rng(0).normal(size=(200, 4))
    passing = rank_variables(X, X[:, 0] * X[:, 1] > 0, random_state=0).loc[[0, 1]]
    assert passing["selected"].all()
    assert passing[["role", "higher_in"]].to_numpy().tolist() == [["interaction", ""]] * 2
