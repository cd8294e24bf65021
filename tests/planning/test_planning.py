"""What the variables add to a baseline, and how many samples it takes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from rpcore import Analysis, DataError, Dataset, figures
from rpcore.panel.search import as_votes
from rpcore.planning.added_value import AddedValue, _auc_influences
from studies import QUICK, study


def clinic(n, p, useful, seed=0):
    """The first variable echoes age, and may say more."""
    rng = np.random.default_rng(seed)
    age, X = rng.normal(size=n), pd.DataFrame(rng.normal(size=(n, p))).add_prefix("v")
    odds = 2 * age + 3 * useful * X["v0"] + rng.logistic(size=n)
    X["v0"] += age
    return Dataset(X, np.where(odds > 0, "case", "control"), samples=pd.DataFrame({"age": age}))


def test_a_useful_assay_adds_wherever_the_baseline_is_named():
    data = clinic(120, 5, useful=True)
    analysis = Analysis(data, QUICK, adjust_for="age")
    added = analysis.added_value()
    assert 0 < added.interval[0] < added.auc_gain == added.combined.auc - added.baseline.auc
    assert added.answer.startswith("The variables add to 'age'.")
    assert len(figures.added_value_figure(added).data) == 3
    assert "What the variables add" in analysis.report_html(with_list=False)
    assert Analysis.from_bytes(analysis.to_bytes()).added_value().answer == added.answer
    among = Dataset(data.X.join(data.samples), data.y)
    assert Analysis(among, QUICK).added_value(["age"]).answer == added.answer
    with pytest.raises(DataError, match="no column 'sex'"):
        analysis.added_value(["sex"])


def test_noise_and_an_echo_neither_add_nor_drown_the_baseline():
    added = Analysis(clinic(120, 1000, useful=False), QUICK).added_value("age")
    assert not added.adds
    assert added.auc_gain > -0.02


def test_undoing_the_pessimism_of_a_useless_baseline_is_no_gain():
    result = Analysis(study(p=3, shift=3), LinearDiscriminantAnalysis()).evaluate()
    upside_down = replace(result, folds=[as_votes(1 - fold.shares) for fold in result.folds])
    constant = replace(result, folds=[as_votes(0 * fold.shares + 0.5) for fold in result.folds])
    added = AddedValue(["age"], upside_down, constant)
    assert (added.auc_gain, added.adds) == (0, False)


def test_the_influences_are_delongs():
    result = Analysis(study(p=3, shift=1), LinearDiscriminantAnalysis()).evaluate()
    result = replace(result, holdout=result.holdout.first_rounds(), folds=result.folds[:5])
    r = result.working_point.positive
    cases, controls = (result.shares[(result.truth == r) == side, r] for side in (True, False))
    wins = cases[:, None] > controls
    variance = wins.mean(axis=1).var() / len(cases) + wins.mean(axis=0).var() / len(controls)
    assert (_auc_influences(result) ** 2).sum() == pytest.approx(variance)


@pytest.mark.parametrize(
    ("n", "p", "trend"), [(2000, 3, "flat"), (400, 130, "falling"), (30, 3, "unclear")]
)
def test_the_curve_says_only_what_it_can_show(n, p, trend):
    analysis = Analysis(study(n, p, shift=1.5), LinearDiscriminantAnalysis())
    curve = analysis.learning_curve()
    assert curve.trend == trend
    assert curve.table["error"].iloc[-1] == analysis.evaluate().error
    assert curve.table.index.tolist() == pytest.approx(np.array([1, 2, 3, 4]) * n / 5, abs=1)
    assert figures.learning_curve_figure(curve).data


def test_a_validation_of_the_stated_size_has_an_interval_of_that_width():
    curve = Analysis(study(200, 3, shift=1), LinearDiscriminantAnalysis()).learning_curve()
    for name, n in curve.validation_size(0.1).items():
        count = round(n * getattr(curve.evaluations[1], name))
        assert np.ptp(stats.binomtest(count, n).proportion_ci()) == pytest.approx(0.1, abs=0.005)
