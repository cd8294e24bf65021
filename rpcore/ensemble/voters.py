"""The winning projections with their fitted classifiers, and how they are found."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rpcore.ensemble.bases import Base
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sampler import Sampler, Space
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.ensemble.search import BlockSearch
from rpcore.ensemble.threshold import tally
from rpcore.parallel import run_tasks, serial_blas

MOST_VOTING_ROWS, MOST_VOTING_CELLS = 4096, 8_000_000


def in_chunks(X: np.ndarray, most_rows: int) -> list[np.ndarray]:
    """Split the rows, so that voting on them never needs much memory."""
    size = max(1, min(most_rows, MOST_VOTING_CELLS // X.shape[1]))
    return np.split(X, range(size, len(X), size))


@dataclass(frozen=True, eq=False)
class Voters:
    """B1 classifiers, in groups of 16. They see a row x as (x − centre) × scale."""

    base: Base
    space: Space
    centre: np.ndarray
    scale: float
    d: int
    winners: list[Arrays]
    states: list[Arrays]
    reference: Arrays | None  # the training rows, for a base that needs them
    sampling_bias: Arrays
    errors: np.ndarray  # (B1,) each winner's estimate of its error
    candidate_errors: np.ndarray  # (B1, B2)

    def __len__(self) -> int:
        return len(self.errors)

    def prepare(self, X: np.ndarray) -> Arrays:
        return self.space.prepare((X - self.centre) * self.scale)

    def vote_in_chunks(self, X: np.ndarray, n_jobs: int | None = None) -> Iterator[np.ndarray]:
        """Yield each voter's class (rows, B1) for a few thousand rows at a time."""
        for chunk in in_chunks(X, MOST_VOTING_ROWS):
            with serial_blas():
                vote = partial(self._vote_of_group, self.prepare(chunk))
                votes = run_tasks(vote, range(len(self.winners)), n_jobs, local=True)
            yield np.hstack(votes)[:, : len(self)]

    def vote_shares(self, X: np.ndarray, n_classes: int) -> np.ndarray:
        return np.vstack([tally(votes, n_classes) for votes in self.vote_in_chunks(X)])

    def _vote_of_group(self, prepared: Arrays, group: int) -> np.ndarray:
        return self._classify(group, self.space.apply(self.winners[group], prepared))

    def _classify(self, group: int, Z: np.ndarray) -> np.ndarray:
        known = self.space.apply(self.winners[group], self.reference) if self.reference else None
        return self.base.vote(self.states[group], Z, known)

    def project(self, block: int, X: np.ndarray) -> np.ndarray:
        """Project rows to (n, d), as one winner does."""
        group, lane = divmod(block, LANES)
        with serial_blas():
            return self.space.apply(self.winners[group], self.prepare(X))[:, :, lane]

    def classify_projected(self, block: int, points: np.ndarray) -> np.ndarray:
        """Classify points (n, d) of one winner's projection, as that winner does."""
        group, lane = divmod(block, LANES)
        return self._classify(group, np.repeat(points[:, :, None], LANES, axis=2))[:, lane]

    def matrices(self) -> Iterator[Any]:
        """Yield the projections a group at a time, stacked into a (winners × d, p) array."""
        for group, winners in enumerate(self.winners):
            yield self.space.matrix(winners)[: (len(self) - group * LANES) * self.d]


def _origin_and_scale(X: np.ndarray) -> tuple[np.ndarray, float]:
    """Find a shift and a power of two that fit the data into float32. Neither changes a vote."""
    sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
    centre = sample[len(sample) // 2].copy()
    reach = max((X.max(axis=0) - centre).max(), (centre - X.min(axis=0)).max())
    return centre, float(2.0 ** -np.clip(np.frexp(reach)[1], -1000, 1000))


class TrainedVoters(NamedTuple):
    """Voters, with their votes on the training rows that set the threshold."""

    voters: Voters
    classes: np.ndarray  # of those rows
    votes: np.ndarray  # (rows, B1)


@serial_blas()
def fit_voters(
    X: np.ndarray,
    rows: Rows,
    base: Base,
    projection: Callable[[np.ndarray, Rows, int], Sampler],
    sizes: tuple[int, int, list[int]],
    seed: int,
    n_jobs: int | None = None,
    by_subject: bool = False,
) -> list[TrainedVoters]:
    """Search the blocks. The `sizes` are d, B1, and a rising list of B2.

    There is a result for each B2. As a rule, one search serves them all.
    """
    d, n_blocks, budgets = sizes
    centre, scale = _origin_and_scale(X) if base.is_compiled else (np.zeros(X.shape[1]), 1.0)
    untaught = projection((X - centre) * scale, rows, d)  # each search's pilots teach a copy
    results: list[TrainedVoters] = []
    while pending := budgets[: len(budgets) - len(results)]:
        sampler, rng = copy(untaught), np.random.default_rng(seed)
        search = BlockSearch(base, sampler, rows, pending[-1], rng, by_subject)
        stops = pending[:-1] if sampler.begins_as_smaller_blocks(pending[-1]) else []
        for groups in reversed(search.run_with_stops(n_blocks, stops, n_jobs)):
            winners, states, votes, errors, candidates = map(list, zip(*groups, strict=True))
            reference = sampler.training if base.needs_reference else None
            fitted = base, sampler.space, centre, scale, d, winners, states, reference
            voters = Voters(
                *fitted, sampler.sampling_bias, np.hstack(errors), np.vstack(candidates)
            )
            results.insert(0, TrainedVoters(voters, rows.y[search.judged], np.hstack(votes)))
    return results
