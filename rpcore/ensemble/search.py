"""The block search (section 2): each block keeps the first of its best candidates.

One task searches 16 blocks, one to a lane, from a seed of its own. So the result depends neither
on the number of workers nor on how many blocks follow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from rpcore.ensemble.bases import Base
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sampler import Sampler
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.parallel import check_cancelled, run_tasks

BATCH_BYTES = 5 << 20
PILOT_BLOCKS = 32
SINGLE_PRECISION_TOLERANCE = 0.001


class WinnerGroup(NamedTuple):
    """The winners of up to 16 blocks, refitted in double precision."""

    winners: Arrays
    state: Arrays
    votes: np.ndarray  # (judged rows, blocks)
    errors: np.ndarray  # (blocks,)
    candidate_errors: np.ndarray  # (blocks, candidates)


@dataclass(eq=False)
class BlockSearch:
    """Searches blocks of `n_candidates` projections.

    With `by_subject`, each task scores its candidates on one row of each subject. Candidates are
    scored in single precision where that is enough, so a near-tie may fall the other way.
    """

    base: Base
    sampler: Sampler
    rows: Rows
    n_candidates: int
    rng: np.random.Generator
    by_subject: bool = False

    def __post_init__(self) -> None:
        self.n_candidates = int(min(self.n_candidates, self.sampler.n_distinct))
        self.judged = self.base.judged_rows(self.rows, self.rng)
        self._all_arranged = cache(partial(self.sampler.arrange, self.sampler.coordinates))
        self.dtype = self._sufficient_precision() if self.base.is_compiled else np.float64

    def run(self, n_blocks: int, n_jobs: int | None = None) -> Sequence[WinnerGroup]:
        return self.run_with_stops(n_blocks, [], n_jobs)[-1]

    def run_with_stops(self, n_blocks: int, stops: list[int], n_jobs: int | None) -> list[tuple]:
        """Find the winners among each block's first so many candidates, and then among all."""
        for _ in range(self.sampler.pilot_rounds):
            search = partial(self._search, [self.n_candidates])
            pilot = run_tasks(search, self._tasks(PILOT_BLOCKS), n_jobs, local=True)
            self.sampler.learn([winners for (winners,), _ in pilot])
        task = partial(self._search_and_refit, [*stops, self.n_candidates])
        return list(zip(*run_tasks(task, self._tasks(n_blocks), n_jobs, local=True), strict=True))

    def _tasks(self, n_blocks: int) -> list[tuple[int, int]]:
        """Give each task a seed and a number of blocks."""
        rng = np.random.default_rng(self.rng.integers(2**63))
        widths = [min(LANES, n_blocks - start) for start in range(0, n_blocks, LANES)]
        return [(int(rng.integers(2**63)), width) for width in widths]

    def _scoring_set(self, rng: np.random.Generator, dtype: type) -> tuple[Rows, np.ndarray, Any]:
        """Return the rows that score the candidates, those judged, and their coordinates."""
        if not self.by_subject and len(self.rows) <= self.base.search_rows:
            return self.rows, self.judged, self._all_arranged(dtype)
        index = self.rows.one_of_each(rng) if self.by_subject else np.arange(len(self.rows))
        index = index[self.rows.take(index).subsample(self.base.search_rows, rng)]
        arranged = self.sampler.arrange(self.sampler.coordinates[index], dtype)
        return self.rows.take(index), np.arange(len(index)), arranged

    def _sufficient_precision(self) -> type:
        """Choose float32, unless it scores 16 trial candidates differently from float64."""
        seed, errors = int(self.rng.integers(2**63)), []
        for dtype in np.float32, np.float64:
            rng = np.random.default_rng(seed)
            rows, judged, arranged = self._scoring_set(rng, dtype)
            Z = self.sampler.project(next(self.sampler.draw(rng, 1, 1)), arranged)
            errors.append(self.base.fit(Z, rows, judged, seed, LANES).errors)
        agree = np.abs(errors[0] - errors[1]).mean() <= SINGLE_PRECISION_TOLERANCE
        return np.float32 if agree else np.float64

    def _search(self, stops: list[int], task: tuple[int, int]) -> tuple[list[Arrays], np.ndarray]:
        """Return the winners up to each stop, and every candidate's error (LANES, candidates)."""
        (seed, width), errors = task, np.empty((0, LANES))
        rng, leaders = np.random.default_rng([seed, 1]), dict.fromkeys(stops, np.array(False))
        rows, judged, arranged = self._scoring_set(rng, self.dtype)
        group_bytes = 4 * LANES * (len(rows) * self.sampler.d + self.sampler.candidate_size)
        for candidates in self.sampler.draw(rng, self.n_candidates, BATCH_BYTES // group_bytes + 1):
            check_cancelled()
            Z, done = self.sampler.project(candidates, arranged), len(errors)
            base = self.base.for_candidates(done + np.arange(len(Z))[:, None])
            errors = np.vstack([errors, base.fit(Z, rows, judged, seed, width).errors])
            del Z  # so that the next batch reuses its memory, which is still in the cache
            for stop in stops:
                best = errors[:stop].argmin(axis=0) - done  # negative for an earlier batch's
                chosen = np.moveaxis(candidates[np.maximum(best, 0), ..., np.arange(LANES)], 0, -1)
                leaders[stop] = np.where(best < 0, leaders[stop], chosen)
        return [self.sampler.keep(leaders[stop].copy(), seed) for stop in stops], errors.T

    def _search_and_refit(self, stops: list[int], task: tuple[int, int]) -> list[WinnerGroup]:
        (seed, width), groups = task, []
        of_stops, all_errors = self._search(stops, task)
        for winners, stop in zip(of_stops, stops, strict=True):
            Z = self.sampler.space.apply(winners, self.sampler.training)
            base = self.base.for_candidates(all_errors[:, :stop].argmin(axis=1)[None])
            state, votes, errors = base.fit(Z[None], self.rows, self.judged, seed, width)
            records = votes[0, :, :width], errors[0, :width], all_errors[:width, :stop]
            groups.append(WinnerGroup(winners, state, *records))
        return groups
