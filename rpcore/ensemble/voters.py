"""The winning projections with their fitted classifiers, and how they are found."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rpcore.ensemble.bases import Base
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sampler import Sampler, Space
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.ensemble.search import BlockSearch, WinnerGroup
from rpcore.ensemble.threshold import tally
from rpcore.parallel import run_tasks, serial_blas

CHUNK_ROWS = 4096
CHUNK_CELLS = 8_000_000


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
        size = max(1, min(CHUNK_ROWS, CHUNK_CELLS // X.shape[1]))
        for start in range(0, len(X), size):
            with serial_blas():
                prepared = self.prepare(X[start : start + size])
                tasks = [(group, prepared) for group in range(len(self.winners))]
                votes = run_tasks(self._vote_of_group, tasks, n_jobs, local=True)
            yield np.hstack(votes)[:, : len(self)]

    def vote_shares(self, X: np.ndarray, n_classes: int) -> np.ndarray:
        return np.vstack([tally(votes, n_classes) for votes in self.vote_in_chunks(X)])

    def _vote_of_group(self, task: tuple[int, Arrays]) -> np.ndarray:
        group, prepared = task
        return self._classify(group, self.space.apply(self.winners[group], prepared))

    def _classify(self, group: int, Z: np.ndarray) -> np.ndarray:
        reference = None
        if self.reference is not None:
            reference = self.space.apply(self.winners[group], self.reference)
        return self.base.vote(self.states[group], Z, reference)

    def project(self, block: int, X: np.ndarray) -> np.ndarray:
        """The rows (n, d) as one winner sees them."""
        group, lane = divmod(block, LANES)
        with serial_blas():
            return self.space.apply(self.winners[group], self.prepare(X))[:, :, lane]

    def classify_projected(self, block: int, points: np.ndarray) -> np.ndarray:
        """The class that one winner gives to points (n, d) of its projection."""
        group, lane = divmod(block, LANES)
        return self._classify(group, np.repeat(points[:, :, None], LANES, axis=2))[:, lane]

    def matrices(self) -> Iterator[Any]:
        """Yield the projections a group at a time, stacked into a (winners × d, p) array."""
        for group, winners in enumerate(self.winners):
            yield self.space.matrix(winners)[: (len(self) - group * LANES) * self.d]


def _origin_and_scale(X: np.ndarray) -> tuple[np.ndarray, float]:
    """A shift and a power of two that fit the data into float32. Neither changes a vote."""
    sample = np.sort(X[:: len(X) // 64 + 1], axis=0)
    centre = sample[len(sample) // 2].copy()
    reach = max((X.max(axis=0) - centre).max(), (centre - X.min(axis=0)).max())
    return centre, float(2.0 ** -np.clip(np.frexp(reach)[1], -1000, 1000))


class Found(NamedTuple):
    voters: Voters
    judged: np.ndarray  # rows
    votes: np.ndarray  # (judged, B1)


def fit_voters(
    X: np.ndarray,
    rows: Rows,
    base: Base,
    projection: Callable[[np.ndarray, Rows, int], Sampler],
    d: int,
    n_blocks: int,
    budgets: Sequence[int],
    seed: int,
    n_jobs: int | None = None,
    by_subject: bool = False,
) -> list[Found]:
    """Search the blocks, for each B2 of the rising `budgets`. As a rule, one search serves all."""
    centre, scale = _origin_and_scale(X) if base.is_compiled else (np.zeros(X.shape[1]), 1.0)
    X = X - centre
    X *= scale

    def found(search: BlockSearch, groups: list[WinnerGroup]) -> Found:
        voters = Voters(
            base,
            search.sampler.space,
            centre,
            scale,
            d,
            winners=[group.winners for group in groups],
            states=[group.state for group in groups],
            reference=search.sampler.training if base.needs_reference else None,
            sampling_bias=search.sampler.sampling_bias,
            errors=np.concatenate([group.errors for group in groups]),
            candidate_errors=np.vstack([group.candidate_errors for group in groups]),
        )
        return Found(voters, search.judged, np.hstack([group.votes for group in groups]))

    results: list[Found] = []
    while pending := budgets[: len(budgets) - len(results)]:
        with serial_blas():
            sampler, rng = projection(X, rows, d), np.random.default_rng(seed)
            search = BlockSearch(base, sampler, rows, pending[-1], rng, by_subject)
            stops = pending[:-1] if sampler.begins_as_smaller_blocks(pending[-1]) else []
            results[:0] = [found(search, g) for g in search.run_with_stops(n_blocks, stops, n_jobs)]
    return results
