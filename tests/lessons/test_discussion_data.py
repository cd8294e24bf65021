"""The discussion's two models against their stated Bayes risks."""

import numpy as np
import pytest
from scipy import stats

from rpcore import fresh_points, make_hennig_viroli, make_kent


@pytest.mark.parametrize(("p", "correlation"), [(2, 0), (2, 0.99), (20, 0.99)])
def test_kents_bayes_rule_has_the_stated_risk(p, correlation):
    data = make_kent(40_000, p, correlation, random_state=0)
    score = data.X["X1"] - data.X["X2"] * bool(correlation)
    assert np.mean((score > 0) != data.y) == pytest.approx(data.bayes_risk, abs=0.006)
    within = data.X[data.y == 1].corr().iloc[0, -1]
    assert within == pytest.approx(correlation, abs=0.02)


def test_the_skewed_bayes_rule_has_the_stated_risk():
    data = make_hennig_viroli(40_000, 20, 0.5, random_state=0)
    X = data.X[list(data.relevant)].to_numpy()
    shifted, plain = (stats.lognorm(1, shift).logpdf(X).sum(axis=1) for shift in (0.2, 0))
    assert np.mean((plain > shifted) != data.y) == pytest.approx(data.bayes_risk, abs=0.008)


@pytest.mark.parametrize(
    ("make", "wrong"), [(make_kent, {"correlation": 1}), (make_hennig_viroli, {"signal_share": 0})]
)
def test_fresh_points_are_new_and_bad_settings_are_named(make, wrong):
    data = make(random_state=1)
    assert not np.isin(fresh_points(data, 50).X, data.X).any()
    with pytest.raises(ValueError, match=next(iter(wrong))):
        make(**wrong)
