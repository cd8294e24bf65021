import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from rpcore.ensemble.threshold import best_threshold, class_scores, decide, mistake_weights


def two_class(shares):
    return np.column_stack([1 - np.asarray(shares), shares])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 10), st.booleans()), min_size=1, max_size=25))
def test_alpha_minimises_equation_17(rows):
    shares, y = np.array(rows).T
    shares = shares / 10
    alpha = best_threshold(two_class(shares), y, mistake_weights(y, 2))
    lowest = min(np.mean((shares >= t) != y) for t in np.arange(201) / 200)
    assert np.mean((shares >= alpha) != y) == lowest
    assert (decide(two_class(shares), alpha) == (shares >= alpha)).all()


@pytest.mark.parametrize(
    ("shares", "middle"), [([0.1, 0.2, 0.6, 0.7], 0.4), ([0, 0, 1, 1], 0.5)], ids=str
)
def test_alpha_is_in_the_middle_of_a_gap_between_like_heaps(shares, middle):
    y = np.array([0, 0, 1, 1])
    assert best_threshold(two_class(shares), y, mistake_weights(y, 2)) == pytest.approx(middle)


def test_in_a_gap_alpha_makes_fewer_new_mistakes_than_the_middle():
    rng, y, gains = np.random.default_rng(0), np.arange(100) % 2, []
    heaps = stats.norm([0.3, 0.7], 0.07)
    for _ in range(200):
        shares = heaps.rvs((50, 2), rng).ravel()
        alpha = best_threshold(two_class(shares), y, mistake_weights(y, 2))
        middle = (shares[y == 0].max() + shares[y == 1].min()) / 2
        gains.append(np.diff(heaps.cdf(middle) - heaps.cdf(alpha)))
    assert np.mean(gains) > 2 * stats.sem(gains)[0]


def test_priors_and_costs_move_alpha():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    shares = two_class(rng.beta(2 + y, 3 - y))
    plain, likely, costly = (
        best_threshold(shares, y, mistake_weights(y, 2, **keywords))
        for keywords in ({}, {"priors": [0.2, 0.8]}, {"costs": [4, 1]})
    )
    assert [likely, plain, costly] == pytest.approx([0.2, 0.5, 0.8], abs=0.08)


def test_class_weights_rescue_a_class_that_never_leads():
    y = np.repeat([0, 1, 2], 5)
    shares = np.array([[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.5, 0.2, 0.3]])[y]
    weights = best_threshold(shares, y, mistake_weights(y, 3))
    assert (decide(shares, weights) == y).all()
    np.testing.assert_allclose(class_scores(shares, weights).sum(axis=1), 1)
