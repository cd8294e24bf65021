"""Numbers that stand side by side are of one measure, at one working point."""

import numpy as np
import pytest

from rpcore import Analysis, figures
from rpcore.evaluation.peers import BASELINE
from studies import QUICK, study


@pytest.fixture(scope="module")
def rare():
    return Analysis(study(100, 6, shift=1, cases=0.12), QUICK)


@pytest.mark.parametrize(
    "point",
    [{}, {"balance": False}, {"costs": {"case": 20}}, {"sensitivity": 0.9}, {"threshold": 0.1}],
)
def test_no_working_point_moves_the_largest_class(rare, point):
    guess = rare.with_choices(**point).compare([BASELINE]).entries[BASELINE]
    assert (guess.error, guess.balanced_error) == pytest.approx((0.12, 0.5))


def test_uneven_folds_do_not_move_the_largest_class():
    assert Analysis(study(22, 3), QUICK).compare([BASELINE]).table["error"][BASELINE] == 0.5


def test_a_fixed_threshold_does_not_handicap_the_ensemble_among_its_peers(rare):
    fixed = rare.with_choices(threshold=0.99).compare(["LDA alone"])
    balanced = rare.compare(["LDA alone"])
    assert fixed.table.equals(balanced.table)
    assert fixed.answer.startswith(f"{balanced.answer} Your fixed threshold is set aside")


def test_the_views_of_a_balanced_vote_give_balanced_errors(rare):
    views, result = rare.views, rare.evaluate()
    gallery, curves, found = views.gallery(), views.size_curves(), views.size_map()
    consensus, thresholds = views.consensus(), views.threshold_curves()
    for each in gallery, curves, found, consensus, thresholds:
        assert "balanced error" in each.answer
    votes, truth = result.folds[0].voters[1][:, :16], result.truth[:20]
    missed = [(votes[truth == r] != r).mean() for r in (0, 1)]
    assert gallery.winner_error == pytest.approx(np.mean(missed))
    assert curves.headline[-1] == result.balanced_error
    assert found.table["held-out balanced error"][found.current] == result.balanced_error
    assert "50% for guessing" in consensus.answer
    assert thresholds.error_at(0) == pytest.approx(0.5)
    assert "balanced" not in rare.with_choices(balance=False).views.gallery().answer
    drawn = figures.ensemble_size_figure(curves, bayes_risk=0.05)
    assert not any("Lowest possible" in trace.name for trace in drawn.data)
