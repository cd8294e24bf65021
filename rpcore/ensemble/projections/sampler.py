"""What the block search asks of a type of projection."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from rpcore.ensemble.rows import Arrays, Rows


class Space(ABC):
    """How winning projections are stored, 16 to a group, and how they act on rows."""

    @abstractmethod
    def prepare(self, X: np.ndarray) -> Arrays:
        """Put rows in the form that `apply` takes. One preparation serves every group."""

    @abstractmethod
    def apply(self, winners: Arrays, prepared: Arrays) -> np.ndarray:
        """Project the rows to (rows, d, LANES), in float64."""

    @abstractmethod
    def matrix(self, winners: Arrays) -> Any:
        """Stack the 16 projections lane by lane, in a dense or sparse (LANES × d, p) array."""


class Sampler(ABC):
    """Draws candidates for one training set. A candidate array is (groups, …, LANES).

    `coordinates` holds the training rows as the candidates see them.
    """

    title: str
    """Its name on screen."""
    space: Space
    training: Arrays
    """The training rows, prepared for `space`."""
    n_distinct: float = np.inf
    """How many different candidates there are."""
    pilot_rounds = 0
    """How many small searches come first, each followed by `learn`."""

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        self.d, self.p, self.coordinates = d, X.shape[1], X
        self.candidate_size = d  # how many numbers describe one candidate
        self.sampling_bias: Arrays = {}
        """What favoured some variables before any selection. Importances allow for it."""

    def begins_as_smaller_blocks(self, n_candidates: int) -> bool:
        """Say whether a block of this size begins with the candidates of any smaller one."""
        return not self.pilot_rounds and n_candidates < self.n_distinct

    def learn(self, winners: list[Arrays]) -> None:  # noqa: B027  most samplers learn nothing
        """Change what is drawn, in the light of a pilot round's winners."""

    def arrange(self, coordinates: np.ndarray, dtype: type) -> Any:
        """Lay some rows of `coordinates` out for `project`."""
        return np.ascontiguousarray(coordinates, dtype)

    @abstractmethod
    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        """Yield `n_candidates` groups, `batch` at a time. Asking for more changes none of them."""

    @abstractmethod
    def project(self, candidates: np.ndarray, arranged: Any) -> np.ndarray:
        """Project the rows to (groups, rows, d, LANES)."""

    @abstractmethod
    def keep(self, winners: np.ndarray, seed: int) -> Arrays:
        """Put one group of candidates in the form that `space` stores."""


def batch_sizes(total: int, batch: int) -> list[int]:
    return [min(batch, total - done) for done in range(0, total, batch)]
