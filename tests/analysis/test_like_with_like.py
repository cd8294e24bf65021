"""Numbers that stand side by side are of one measure, at one working point."""

import pytest

from rpcore import Analysis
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
