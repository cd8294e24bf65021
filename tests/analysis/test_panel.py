import numpy as np
import pytest
from scipy import stats

from rpcore import Analysis, Dataset, load_model, predict_samples, save_model, simulate
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.panel import selection as panels
from rpcore.panel.classifier import TAIL_FREEDOM, PanelClassifier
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


def test_a_folds_own_labels_play_no_part_in_its_choice(monkeypatch):
    holdout = Analysis(study(shift=2), QUICK).plan.folds
    test = holdout.splits[0][1]
    monkeypatch.setattr(panels.Evaluation, "has_skill", True)
    before = panels.choose_panel(holdout, WorkingPoint(), "", "none")
    holdout.data.y[test] = 1 - holdout.data.y[test]
    after = panels.choose_panel(holdout, WorkingPoint(), "", "none")
    assert (before.evaluation.folds[0].shares == after.evaluation.folds[0].shares).all()
    assert (before.evaluation.folds[1].shares != after.evaluation.folds[1].shares).any()


@pytest.mark.parametrize("curved", [False, True])
def test_the_classifier_against_scipys_densities(curved):
    data = simulate(2, 50, 3, prior=0.3, random_state=0)
    model = PanelClassifier(curved).fit(data.X, data.y)
    Z, learned = stats.zscore(data.X.to_numpy()), model.learned_
    densities = np.transpose(
        [
            np.mean(data.y == r)
            * stats.multivariate_t(
                Z[data.y == r].mean(axis=0), np.linalg.inv(W.T @ W), TAIL_FREEDOM
            ).pdf(Z)
            for r, W in enumerate(learned["whiteners"])
        ]
    )
    np.testing.assert_allclose(
        model.predict_proba(data.X), densities / densities.sum(axis=1)[:, None]
    )


def test_a_long_name_keeps_its_ends_in_a_sentence_and_is_whole_in_the_table():
    data, long = study(60, 20, shift=3), ";".join(f"P{number:05}" for number in range(30))
    analysis = Analysis(Dataset(data.X.rename(columns={"v0": long}), data.y), QUICK)
    short = "P00000;P00001;P00002;…;P00027;P00028;P00029"
    assert short in analysis.panel().answer
    assert short in ranking_answer(analysis.variables())
    assert long in analysis.panel().table.index
