"""More rows of a simulated model, to measure its true error on."""

from collections.abc import Callable

import numpy as np

from rpcore.data.bystander import make_bystander
from rpcore.data.dataset import Dataset
from rpcore.data.discussion import make_hennig_viroli, make_kent
from rpcore.data.simulation import simulate
from rpcore.data.weihs_kassner import make_weihs_kassner

FRESH_POINTS = 5000
FEWEST_FRESH_POINTS = 500
MOST_FRESH_CELLS = 10_000_000

SIMULATORS: dict[str, Callable[..., Dataset]] = {
    "model": simulate,
    "blocks": make_weihs_kassner,
    "kent": make_kent,
    "skewed": make_hennig_viroli,
    "bystander": make_bystander,
}
"""The simulated models, by their names in the dashboard's address."""
_BY_FUNCTION = {make.__name__: make for make in SIMULATORS.values()}


def fresh_points(data: Dataset, n: int | None = None) -> Dataset | None:
    """Draw rows that are independent of these, or None unless they were simulated from a seed."""
    if data.call is None or data.call.function not in _BY_FUNCTION:
        return None
    function, keywords = data.call
    n = n or int(np.clip(MOST_FRESH_CELLS // data.X.shape[1], FEWEST_FRESH_POINTS, FRESH_POINTS))
    seed = [*np.ravel(keywords["random_state"]).tolist(), 1]
    return _BY_FUNCTION[function](**keywords | {"n": n, "random_state": seed})
