"""What is said of a model holds for the model that is handed out."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from rpcore import Analysis, Dataset, validate_model
from studies import QUICK, study


def test_the_verdict_on_noise_goes_with_the_model_and_its_predictions():
    analysis = Analysis(study(60, 8, shift=0), QUICK)
    verdict, model = analysis.evaluate().headline, analysis.fitted_model()
    assert verdict.startswith("No better than guessing")
    assert model.warning.startswith(verdict)
    assert set(analysis.predict(study(10, 8, seed=1))["warning"]) == {model.warning}
    assert Analysis(study(60, 8, shift=2), QUICK).fitted_model().warning is None


def test_the_quoted_figures_describe_the_saved_threshold():
    gaps = []
    for seed in range(6):
        data = study(400, 8, shift=0.7, cases=0.08, seed=seed)
        analysis = Analysis(data, LogisticRegression(), positive="case", sensitivity=0.9)
        new = study(3000, 8, shift=0.7, cases=0.5, seed=100 + seed)
        calls = analysis.fitted_model(with_list=False).predict(new.X)[new.y == "control"]
        gaps.append(analysis.evaluate().specificity - np.mean(calls == "control"))
    assert np.mean(gaps) == pytest.approx(0, abs=0.04)


def test_a_panel_does_not_carry_over_to_its_own_training_samples():
    analysis = Analysis(data := study(80, 12, shift=2), QUICK)
    result = validate_model(analysis.panel_model(), data)
    assert (result.carries_over, result.n_seen) == (None, 80)


@pytest.mark.parametrize("positive", ["case", "control"])
def test_the_most_suspect_sample_has_the_highest_vote_for_the_wrong_class(positive):
    data = study(200, 8, shift=2, cases=0.15)
    y, wrong = data.y.copy(), np.flatnonzero(data.y == "case")[0]
    y[wrong] = "control"
    result = Analysis(Dataset(data.X, y), LogisticRegression(), positive=positive).evaluate()
    assert result.misclassified.index[0] == data.X.index[wrong]


def test_patients_with_the_same_value_of_one_marker_are_distinct():
    rng, y = np.random.default_rng(0), np.arange(333) % 3 == 0
    X = pd.DataFrame({"marker": (rng.normal(size=333) + y).round(2)})
    result = Analysis(Dataset(X, np.where(y, "ill", "well")), LogisticRegression()).evaluate()
    assert "333 held-out samples" in result.holdout.description
    assert "distinct" not in result.holdout.description
