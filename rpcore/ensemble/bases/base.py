"""What the block search asks of a base classifier."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from rpcore.compiling import kernel
from rpcore.ensemble.kernels.lanes import lane_array, load, splat, store, where
from rpcore.ensemble.rows import Arrays, Rows


class Fitted(NamedTuple):
    """What fitting gave, for each projection of each group."""

    state: Arrays  # what `vote` needs, for the first group
    votes: np.ndarray  # (groups, judged rows, LANES) int8
    errors: np.ndarray  # (groups, LANES)


class Base(ABC):
    """A classifier that is fitted to many projections of the same rows at once.

    Projected rows `Z` have the shape (groups, rows, d, LANES): a group is 16 projections.
    """

    name: str
    is_compiled = True
    """Takes float32, and does not care about the data's origin or overall scale."""
    needs_reference = False
    """`vote` needs the projected training rows."""
    search_rows = np.inf
    """Beyond this many rows, candidates are scored on a subsample."""
    most_judged_rows = np.inf

    def judged_rows(self, rows: Rows, rng: np.random.Generator) -> np.ndarray:
        """Choose the rows whose votes estimate the error and set the threshold."""
        return rows.subsample(self.most_judged_rows, rng)

    def for_candidates(self, positions: np.ndarray) -> Self:
        """Tell a base that varies by candidate their places in the blocks (groups, 1 or LANES)."""
        return self

    @abstractmethod
    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        """Fit every projection. Lanes from `width` on are padding, and may be skipped."""

    @abstractmethod
    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        """Classify one group's projected rows (rows, d, LANES), giving (rows, LANES)."""


@kernel
def error_rates(votes: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find the share of wrong votes in each group and lane of `votes` (groups, rows, LANES)."""
    rates = lane_array((len(votes),), np.float64)
    for g in range(len(votes)):
        mistakes = splat(0, rates)
        for i in range(len(y)):
            mistakes = where(load(votes, (g, i)) == y[i], mistakes, mistakes + 1)
        store(rates, (g,), mistakes / len(y))
    return rates


def as_one_group(state: Arrays, *names: str) -> list[np.ndarray]:
    """Copy some of a state's arrays into the shape that the kernels take."""
    return [np.array([state[name]]) for name in names]
