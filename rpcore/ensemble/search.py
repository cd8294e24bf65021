"""The block search (section 2): each block keeps the first of its best candidates.

One task searches 16 blocks, one to a lane, from a seed of its own. So the result depends neither
on the number of workers nor on how many blocks follow.
"""

from dataclasses import dataclass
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
    def __init__(
        self, base: Base, sampler: Sampler, rows: Rows, n_candidates: int, rng: np.random.Generator
    ) -> None:
        self.base, self.sampler, self.rows, self.rng = base, sampler, rows, rng
        self.n_candidates = int(min(n_candidates, sampler.n_distinct))
        self.judged = base.judged_rows(rows, rng)
        self.subsampled = base.search_rows is not None and len(rows) > base.search_rows
        self.dtype = self._sufficient_precision() if base.is_compiled else np.float64
        self.arranged = (
            None if self.subsampled else sampler.arrange(sampler.coordinates, self.dtype)
        )

    def run(self, n_blocks: int, n_jobs: int | None = None) -> list[WinnerGroup]:
        for _ in range(self.sampler.pilot_rounds):
            pilot = run_tasks(self._search, self._tasks(PILOT_BLOCKS), n_jobs, local=True)
            self.sampler.learn([winners for winners, _ in pilot])
        return run_tasks(self._search_and_refit, self._tasks(n_blocks), n_jobs, local=True)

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
        assert self.base.search_rows is not None
        index = self.rows.subsample(self.base.search_rows, rng)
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

    def _search(self, task: tuple[int, int]) -> tuple[Arrays, np.ndarray]:
        seed, width = task
        rng = np.random.default_rng([seed, 1])
        rows, judged, arranged = self.rows, self.judged, self.arranged
        if self.subsampled:
            rows, judged, arranged = self._scoring_set(rng, self.dtype)
        group_bytes = 4 * LANES * (len(rows) * self.sampler.d + self.sampler.candidate_size)
        lanes = np.arange(LANES)
        errors: list[np.ndarray] = []
        leaders, lowest = [], []
        for candidates in self.sampler.draw(rng, self.n_candidates, BATCH_BYTES // group_bytes + 1):
            check_cancelled()
            Z = self.sampler.project(candidates, arranged)
            positions = sum(map(len, errors)) + np.arange(len(Z))[:, None]
            base = self.base.for_candidates(positions)
            errors.append(base.fit(Z, rows, judged, seed, width).errors)
            del Z  # so that the next batch reuses its memory, which is still in the cache
            leaders.append(candidates[errors[-1].argmin(axis=0), ..., lanes])
            lowest.append(errors[-1].min(axis=0))
        best = np.array(leaders)[np.argmin(lowest, axis=0), lanes]
        winners = self.sampler.keep(np.ascontiguousarray(np.moveaxis(best, 0, -1)), seed)
        return winners, np.concatenate(errors).T

    def _search_and_refit(self, task: tuple[int, int]) -> WinnerGroup:
        seed, width = task
        winners, candidate_errors = self._search(task)
        Z = self.sampler.space.apply(winners, self.sampler.training)
        base = self.base.for_candidates(candidate_errors.argmin(axis=1)[None])
        state, votes, errors = base.fit(Z[None], self.rows, self.judged, seed, width)
        return WinnerGroup(
            winners, state, votes[0, :, :width], errors[0, :width], candidate_errors[:width]
        )
