"""The block search (section 2): each block keeps the first of its best candidates.

One task searches 16 blocks, one to a lane, from a seed of its own. So the result depends neither
on the number of workers nor on how many blocks follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from rpcore.ensemble.bases import Base
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections import Sampler
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.parallel import check_cancelled, run_tasks

BATCH_BYTES = 5 << 20
PILOT_BLOCKS = 32
SINGLE_PRECISION_TOLERANCE = 0.001


@dataclass(frozen=True, eq=False)
class WinnerGroup:
    """The winners of up to 16 blocks, refitted in double precision."""

    winners: Arrays
    state: Arrays
    votes: np.ndarray  # (judged rows, blocks)
    errors: np.ndarray  # (blocks,)
    candidate_errors: np.ndarray  # (blocks, candidates)


class BlockSearch:
    """With `by_subject`, each task scores its candidates on one row of each subject."""

    def __init__(
        self,
        base: Base,
        sampler: Sampler,
        rows: Rows,
        n_candidates: int,
        rng: np.random.Generator,
        by_subject: bool = False,
    ) -> None:
        self.base, self.sampler, self.rows, self.rng = base, sampler, rows, rng
        self.n_candidates = int(min(n_candidates, sampler.n_distinct))
        self.judged = base.judged_rows(rows, rng)
        self.by_subject, self.most_rows = by_subject, base.search_rows or len(rows)
        self.subsampled = by_subject or len(rows) > self.most_rows
        self.dtype = self._sufficient_precision() if base.is_compiled else np.float64
        self.arranged = (
            None if self.subsampled else sampler.arrange(sampler.coordinates, self.dtype)
        )

    def run(self, n_blocks: int, n_jobs: int | None = None) -> list[WinnerGroup]:
        return self.run_with_stops(n_blocks, [], n_jobs)[-1]

    def run_with_stops(
        self, n_blocks: int, stops: Sequence[int], n_jobs: int | None = None
    ) -> list[list[WinnerGroup]]:
        """The winners among each block's first so many candidates, and then among all of them."""
        for _ in range(self.sampler.pilot_rounds):
            search = partial(self._search, [self.n_candidates])
            pilot = run_tasks(search, self._tasks(PILOT_BLOCKS), n_jobs, local=True)
            self.sampler.learn([winners for (winners,), _ in pilot])
        task = partial(self._search_and_refit, [*stops, self.n_candidates])
        groups = run_tasks(task, self._tasks(n_blocks), n_jobs, local=True)
        return [list(of_stop) for of_stop in zip(*groups, strict=True)]

    def _tasks(self, n_blocks: int) -> list[tuple[int, int]]:
        """A seed and a number of blocks for each task."""
        starts = range(0, n_blocks, LANES)
        seeds = np.random.default_rng(self.rng.integers(2**63)).integers(2**63, size=len(starts))
        widths = [min(LANES, n_blocks - start) for start in starts]
        return list(zip(seeds.tolist(), widths, strict=True))

    def _scoring_set(self, rng: np.random.Generator, dtype: type) -> tuple[Rows, np.ndarray, Any]:
        """The rows that score the candidates, which of them are judged, and their coordinates."""
        if not self.subsampled:
            return self.rows, self.judged, self.sampler.arrange(self.sampler.coordinates, dtype)
        index = self.rows.one_of_each(rng) if self.by_subject else np.arange(len(self.rows))
        if len(index) > self.most_rows:
            index = index[self.rows.take(index).subsample(self.most_rows, rng)]
        arranged = self.sampler.arrange(self.sampler.coordinates[index], dtype)
        return self.rows.take(index), np.arange(len(index)), arranged

    def _sufficient_precision(self) -> type:
        """float32, unless it scores a group of trial candidates differently from float64."""
        seed = int(self.rng.integers(2**63))
        errors = []
        for dtype in np.float32, np.float64:
            rng = np.random.default_rng(seed)
            rows, judged, arranged = self._scoring_set(rng, dtype)
            Z = self.sampler.project(next(self.sampler.draw(rng, 1, 1)), arranged)
            errors.append(self.base.fit(Z, rows, judged, seed, LANES).errors)
        agree = np.abs(errors[0] - errors[1]).mean() <= SINGLE_PRECISION_TOLERANCE
        return np.float32 if agree else np.float64

    def _search(self, stops: list[int], task: tuple[int, int]) -> tuple[list[Arrays], np.ndarray]:
        seed, width = task
        rng = np.random.default_rng([seed, 1])
        rows, judged, arranged = self.rows, self.judged, self.arranged
        if self.subsampled:
            rows, judged, arranged = self._scoring_set(rng, self.dtype)
        group_bytes = 4 * LANES * (len(rows) * self.sampler.d + self.sampler.candidate_size)
        lanes = np.arange(LANES)
        errors: list[np.ndarray] = []
        leaders: dict[int, list[tuple[np.ndarray, np.ndarray]]] = {stop: [] for stop in stops}
        for candidates in self.sampler.draw(rng, self.n_candidates, BATCH_BYTES // group_bytes + 1):
            check_cancelled()
            Z, done = self.sampler.project(candidates, arranged), sum(map(len, errors))
            base = self.base.for_candidates(done + np.arange(len(Z))[:, None])
            errors.append(base.fit(Z, rows, judged, seed, width).errors)
            del Z  # so that the next batch reuses its memory, which is still in the cache
            for stop in stops:
                if len(part := errors[-1][: max(stop - done, 0)]):
                    leader = candidates[part.argmin(axis=0), ..., lanes]
                    leaders[stop].append((leader, part.min(axis=0)))
        winners = []
        for of_batches in leaders.values():
            leading, lowest = map(np.array, zip(*of_batches, strict=True))
            best = np.moveaxis(leading[lowest.argmin(axis=0), lanes], 0, -1)
            winners.append(self.sampler.keep(np.ascontiguousarray(best), seed))
        return winners, np.concatenate(errors).T

    def _search_and_refit(self, stops: list[int], task: tuple[int, int]) -> list[WinnerGroup]:
        winners, errors = self._search(stops, task)
        pairs = zip(winners, stops, strict=True)
        return [self._refit(group, errors[:, :stop], *task) for group, stop in pairs]

    def _refit(
        self, winners: Arrays, candidate_errors: np.ndarray, seed: int, width: int
    ) -> WinnerGroup:
        Z = self.sampler.space.apply(winners, self.sampler.training)
        base = self.base.for_candidates(candidate_errors.argmin(axis=1)[None])
        state, votes, errors = base.fit(Z[None], self.rows, self.judged, seed, width)
        return WinnerGroup(
            winners, state, votes[0, :, :width], errors[0, :width], candidate_errors[:width]
        )
