"""The verdict, the methods and the script are true at unusual settings too."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import rpcore
from rpcore import Analysis, DataError
from rpcore.export.methods import methods
from rpcore.export.script import script
from rpcore.variables.sentences import ranking_answer, why_no_pairs
from studies import QUICK, study


def methods_of(analysis, with_list=False):
    return " ".join(methods(analysis.findings(with_list))[0])


def test_a_threshold_that_calls_everyone_is_not_better_than_guessing():
    analysis = Analysis(study(shift=2), QUICK, threshold=0.0)
    assert analysis.evaluate().balanced_error == pytest.approx(0.5)
    assert analysis.evaluate().headline.startswith("Some signal")
    assert "took it from the votes" not in methods_of(analysis)
    assert analysis.with_choices(threshold=0.5).evaluate().headline.startswith("Better than")


def test_a_threshold_that_calls_nearly_everyone_is_not_better_than_guessing_either():
    analysis = Analysis(study(n=300, shift=2), LogisticRegression(C=0.01))
    shares = np.sort(analysis.evaluate().shares[:, 0])
    result = analysis.with_choices(threshold=shares[len(shares) // 100]).evaluate()
    assert 0.45 < result.balanced_error < 0.5 < result.judged_interval[1]
    assert result.headline.startswith("Some signal")


def test_the_methods_give_the_settings_that_were_used():
    analysis = Analysis(study(p=2, shift=2), QUICK, sensitivity=0.995)
    assert analysis.fitted_model(with_list=False).n_components_ == 2
    assert "d = 2" in analysis.method
    assert "to 2 dimensions" in methods_of(analysis)
    assert "find 99.5% of 'case'" in methods_of(analysis)


def test_the_methods_tell_of_thinning_the_trend_and_the_wider_interval():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    X = rng.poisson(np.outer(1 + 3 * y, rng.gamma(2, 50, 250)))
    analysis = Analysis(rpcore.Dataset(pd.DataFrame(X).add_prefix("g"), y), QUICK)
    paragraphs, references = methods(analysis.findings(True))
    text = " ".join(paragraphs)
    assert 55 < int(re.search(r"median sample kept (\d+)%", text)[1]) < 70  # midway from 25 to 100
    for words in "stronger were first thinned", "towards a trend", "AUC's variance was multiplied":
        assert words in text
    cited = set(re.findall(r"[A-Z]\w+(?: et al\.| and [A-Z]\w+)?, \d{4}", text))
    assert cited == {re.match(r".*?\d{4}", reference)[0] for reference in references}


def test_medians_are_claimed_only_where_they_fill_the_gaps():
    data = study(p=4, shift=2)
    data.X.iloc[0, 0] = np.nan
    assert "median" in methods_of(Analysis(data, LogisticRegression()))
    assert "median" not in methods_of(Analysis(data, HistGradientBoostingClassifier(max_iter=1)))


def test_the_panel_is_for_all_classes_whatever_the_list_contrasts():
    data = study(45, 4, shift=3, cases=1 / 3)
    data = replace(data, y=np.repeat([*"abc"], 15))
    analysis = Analysis(data, QUICK, contrast=("b", "c"))
    assert not analysis.variables()["selected"].any()
    assert analysis.panel_answer() == Analysis(data, QUICK).panel().answer
    assert "The list sets 'b' against 'c'." in methods_of(analysis, with_list=True)


@pytest.mark.parametrize(
    ("contrast", "opening"),
    [
        (None, "Over all 3 classes, "),
        ("a", "For 'a' against the rest, "),
        (("b", "c"), "For 'b' against 'c', "),
    ],
)
def test_the_list_says_which_of_several_classes_it_compares(contrast, opening):
    data = replace(study(18, 4, shift=3, cases=1 / 3), y=np.repeat([*"abc"], 6))
    assert ranking_answer(Analysis(data, contrast=contrast).variables()).startswith(opening)


def test_nothing_is_claimed_that_few_subjects_did_not_allow():
    few = Analysis(study(8, 4, shift=5))
    assert "too few subjects to choose" in methods_of(few)
    assert not re.search("logistic|took it from|Interactions", methods_of(few, with_list=True))
    assert why_no_pairs(few.variables()).startswith("Pairs were not tested")
    assert why_no_pairs(Analysis(study(p=4, shift=2)).variables()).startswith("No two")


def test_the_script_runs_with_numpy_scalars_among_the_choices(capsys):
    data = rpcore.simulate(model=1, n=30, p=4, random_state=0)
    analysis = Analysis(data, replace(QUICK, d=np.int64(2)), costs={data.y[0]: np.float64(3)})
    exec(script(analysis.findings(with_list=False)), {})
    assert analysis.evaluate().verdict in capsys.readouterr().out


def test_a_training_size_is_used_or_refused():
    analysis = Analysis(study(shift=2), QUICK)
    entries = analysis.compare("Shrinkage LDA", training_size=np.int64(20)).finished
    assert "training sets of about 20" in entries["Shrinkage LDA"].holdout.description
    with pytest.raises(DataError, match="Training sets of 40"):
        analysis.plan.splits(40)


def test_impossible_settings_are_refused():
    with pytest.raises(ValueError, match="n_shuffles must be"):
        Analysis(study(), QUICK).evaluate(n_shuffles=-1)
    with pytest.raises(ValueError, match="level must"):
        Analysis(study(), level=None)


def test_two_cohorts_without_names_are_both_kept():
    analysis = Analysis(study(p=4, shift=2), QUICK)
    for seed in 1, 2, 2:
        analysis.validate(study(p=4, shift=2, seed=seed))
    assert len(analysis.validations) == 2


def test_a_class_is_the_same_as_1_and_as_1_0():
    data = study(p=4, shift=2)
    analysis = Analysis(replace(data, y=(data.y == "case") * 1.0), QUICK, positive="1")
    assert analysis.validate(data.X.assign(group=(data.y == "case") * 1)).error < 0.2


def test_a_covariate_that_is_no_baseline_stops_only_those_who_name_it():
    data = replace(study(p=4, shift=2), samples=pd.DataFrame({"sex": ["f"] * 40}))
    assert Analysis(data, QUICK, adjust_for="sex").findings(with_list=False).added is None
    with pytest.raises(DataError, match="cannot be a baseline"):
        Analysis(data, QUICK, baseline="sex").findings(with_list=False)


def test_the_methods_give_every_setting_of_a_users_own_classifier():
    model = rpcore.RPEnsembleClassifier(n_estimators=16, n_candidates=2, threshold=0.2)
    text = methods_of(Analysis(study(p=4, shift=2), model))
    assert "threshold=0.2" in text
    assert text.count("Samples were classified by") == 1
