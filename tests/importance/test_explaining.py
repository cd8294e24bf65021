from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression

from rpcore import Analysis, Dataset, load_example, simulate
from rpcore.analysis.explanations import of_held_out_sample
from rpcore.figures import explanation_figure
from rpcore.importance.sentences import explanation_answer
from studies import QUICK, counts, study


def exact_shapley_values(function, row, background):
    p, values = len(row), np.zeros(len(row))
    for coalition in map(np.array, product([False, True], repeat=p)):
        worth, size = function(np.where(coalition, row, background)).mean(), coalition.sum()
        for j, is_member in enumerate(coalition):
            values[j] += (1 if is_member else -1) * worth / (p * comb(p - 1, size - is_member))
    return values


def test_against_exact_shapley_values():
    data = simulate(1, 150, 4, random_state=0)
    X = data.X.to_numpy()
    analysis = Analysis(Dataset(X, data.y), QuadraticDiscriminantAnalysis(), positive=1)
    model = analysis.fitted_model(with_list=False)
    exact = [exact_shapley_values(lambda Z: model.vote_shares(Z)[:, 1], row, X) for row in X[:8]]
    assert np.linalg.norm(analysis.explain(X[:8]) - np.array(exact)) < 0.05 * np.linalg.norm(exact)


def with_a_category():
    data = counts(40, 60, fold=4)
    return Dataset(data.X.assign(sex=pd.Categorical(["f", "f", "m", "m"] * 10)), data.y)


@pytest.mark.parametrize("make", [with_a_category, lambda: load_example("wine")])
def test_pushes_add_up_to_the_distance_from_the_average_share(make):
    data = make()
    analysis, new = Analysis(data, QUICK), data.X.iloc[[0, 1, -1]]
    pushes, calls = analysis.explain(new), analysis.predict(new)
    average = analysis.fitted_model(with_list=False).vote_shares(data.X).mean(axis=0)
    np.testing.assert_allclose(list(pushes.attrs["average"].values()), average)
    assert pushes.columns.equals(data.X.columns)
    for name, call in calls.iterrows():
        towards = analysis.positive or call["predicted"]
        distance = call[f"vote share: {towards}"] - pushes.attrs["average"][towards]
        assert pushes.loc[name].sum() == pytest.approx(distance)
    np.testing.assert_allclose(analysis.explain(new.iloc[[1]]), pushes.iloc[[1]])


def test_the_variables_that_step_together_get_about_their_own_shapley_values(monkeypatch):
    data = study(80, 70, shift=1)
    X, y = data.X.to_numpy(), data.y
    pushes = []
    for players in 10, 70:
        monkeypatch.setattr("rpcore.importance.shapley.MOST_PLAYERS", players)
        pushes.append(Analysis(Dataset(X, y), QUICK).explain(X[:3]).to_numpy())
    assert np.linalg.norm(pushes[0] - pushes[1]) < 0.5 * np.linalg.norm(pushes[1])


def test_a_withheld_sample_has_no_pushes():
    data = simulate(2, 60, 5, random_state=0)
    pushes = Analysis(data, QUICK).explain(data.X.iloc[:2].mul([1, 1e6], axis=0))
    assert pushes.isna().all(axis=1).tolist() == [False, True]


def test_a_held_out_sample_is_explained_by_a_model_that_never_saw_it():
    analysis = Analysis(simulate(2, 60, 5, random_state=0), LogisticRegression(), positive=1)
    result = analysis.evaluate()
    found = of_held_out_sample(analysis.steps, analysis.data.X.index[result.holdout.held_out[0]])
    assert found.average + found.pushes.sum() == pytest.approx(result.shares[0, 1])
    assert f"is {result.shares[0, 1]:.0%}, against" in explanation_answer(found)
    assert sum(explanation_figure(found).data[0].x) == pytest.approx(100 * found.pushes.sum())
