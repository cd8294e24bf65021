"""Axis-aligned and sparse projections, which add up a few columns and never become matrices.

A candidate is an integer array (d, terms): entry j adds variable j, and entry p + j subtracts it.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from rpcore.ensemble.lanes import LANES, kernel, lane_array, load, splat, store, transpose
from rpcore.ensemble.projections.sampler import Sampler, Space, batch_sizes
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.ensemble.screening import RankTable

MOST_TERMS = 8
PAIR_BUDGET = 4e8


@kernel
def _pick(uniforms: np.ndarray, edges: np.ndarray, picks: np.ndarray) -> None:
    """Fill each row with distinct variables. Variable j's weight is `edges[j + 1] - edges[j]`."""
    p, size = len(edges) - 1, picks.shape[1]
    taken = np.empty(size, np.int64)
    for row in range(len(picks)):
        weight_left = edges[p]
        for k in range(size):
            spot, place = uniforms[row, k] * weight_left, 0
            while place < k and spot >= edges[taken[place]]:  # step over what is taken
                spot += edges[taken[place] + 1] - edges[taken[place]]
                place += 1
            j = min(int(spot / edges[p] * p), p - 1)
            if not edges[j] <= spot < edges[j + 1]:  # the guess holds for equal weights
                j, above = 0, p
                while above - j > 1:
                    middle = (j + above) // 2
                    j, above = (middle, above) if edges[middle] <= spot else (j, middle)
            for later in range(k, place, -1):
                taken[later] = taken[later - 1]
            picks[row, k] = taken[place] = j
            weight_left -= edges[j + 1] - edges[j]


@kernel
def _add_columns(columns: np.ndarray, entries: np.ndarray, Z: np.ndarray, tile: np.ndarray) -> None:
    n_groups, n, d, _ = Z.shape
    p, n_tiles, _ = columns.shape
    terms = entries.shape[2]
    scale = 1 / math.sqrt(terms)
    for g in range(n_groups):
        for t in range(n_tiles):  # 16 rows by 16 lanes, turned round in registers
            for a in range(d):
                for lane in range(LANES):
                    total = splat(0, Z)
                    for term in range(terms):
                        entry = entries[g, a, term, lane]
                        negative = entry >= p
                        total += load(columns, (entry - p * negative, t)) * (1 - 2 * negative)
                    store(tile, (lane,), total * scale)
                transpose(tile)
                for i in range(min(LANES, n - t * LANES)):
                    store(Z, (g, t * LANES + i, a), load(tile, (i,)))


def _tiled_columns(X: np.ndarray, dtype: type) -> Arrays:
    n, p = X.shape
    columns = lane_array(p, -(-n // LANES), dtype=dtype)
    flat = columns.reshape(p, -1)
    flat[:, :n], flat[:, n:] = X.T, 0
    return {"columns": columns, "n": np.array(n)}


def _project(entries: np.ndarray, tiled: Arrays) -> np.ndarray:
    columns = np.require(tiled["columns"], requirements=["C", "W"])
    Z = lane_array(len(entries), int(tiled["n"]), entries.shape[1], dtype=columns.dtype)
    _add_columns(columns, np.array(entries, order="C"), Z, lane_array(LANES, dtype=columns.dtype))
    return Z


@dataclass(frozen=True, eq=False)
class Columns(Space):
    p: int

    def prepare(self, X: np.ndarray) -> Arrays:
        return _tiled_columns(X, np.float64)

    def apply(self, winners: Arrays, prepared: Arrays) -> np.ndarray:
        return _project(winners["entries"][None], prepared)[0]

    def matrix(self, winners: Arrays) -> scipy.sparse.csr_array:
        terms = winners["entries"].shape[1]
        negative, variables = np.divmod(winners["entries"].transpose(2, 0, 1).ravel(), self.p)
        values = (1 - 2 * negative) / math.sqrt(terms)
        starts = np.arange(0, len(values) + 1, terms)
        return scipy.sparse.csr_array((values, variables, starts), (len(starts) - 1, self.p))


class ColumnSampler(Sampler):
    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        self.d, self.p = d, X.shape[1]
        self.space = Columns(self.p)
        self.training = self.space.prepare(X)
        self.coordinates = X
        self.edges = np.arange(self.p + 1.0)

    def arrange(self, coordinates: np.ndarray, dtype: type) -> Arrays:
        return _tiled_columns(coordinates, dtype)

    def project(self, candidates: np.ndarray, arranged: Arrays) -> np.ndarray:
        return _project(candidates, arranged)

    def keep(self, winners: np.ndarray, seed: int) -> Arrays:
        return {"entries": winners}

    def distinct_variables(self, uniforms: np.ndarray) -> np.ndarray:
        """One variable for each uniform number, with no repeat along the last axis."""
        picks = np.empty(uniforms.shape, np.int32)
        size = uniforms.shape[-1]
        _pick(uniforms.reshape(-1, size), self.edges, picks.reshape(-1, size))
        return picks


class Axis(ColumnSampler):
    """d distinct variables. Where a block could hold every such set, it does (section 7)."""

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        self.n_distinct = math.comb(self.p, d)

    def favour(self, weights: np.ndarray) -> None:
        """Draw variables in proportion to these positive weights."""
        self.edges = np.r_[0, weights.cumsum()]

    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        if n_candidates < self.n_distinct:
            picks = self.distinct_variables(rng.random((n_candidates, LANES, self.d)))
        else:
            subsets = np.array(list(itertools.combinations(range(self.p), self.d)), np.int32)
            # Each block has its own order, so that equally good sets win equally often.
            picks = subsets[rng.random((len(subsets), LANES)).argsort(axis=0)]
        entries = picks.transpose(0, 2, 1)[:, :, None]
        for start in range(0, len(entries), batch):
            yield entries[start : start + batch]


class Adaptive(Axis):
    """Axis-aligned, favouring variables with evidence of their own, then those that win pilots.

    Redrawing by earlier winners is the idea of Tian and Feng's RaSE (2021).
    """

    pilot_rounds = 3

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        table = RankTable.from_table(X, rows.y, rows.subjects)
        self.evidence = table.leads(PAIR_BUDGET)[table.column_of] + 1e-3
        leads = self.evidence**2
        self.weights = 0.85 * leads / leads.sum() + 0.15 / self.p
        self.favour(self.weights)

    @property
    def leanings(self) -> Arrays:
        return {"evidence": self.evidence}

    def learn(self, winners: list[Arrays]) -> None:
        wins = np.bincount(np.ravel([group["entries"] for group in winners]), minlength=self.p)
        self.weights = 0.3 * self.weights + 0.7 * wins / wins.sum()
        self.favour(self.weights)


class Sparse(ColumnSampler):
    """Each row of the projection has √p non-zero entries, at most 8, of random sign."""

    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        terms = min(math.ceil(math.sqrt(self.p)), MOST_TERMS)
        for size in batch_sizes(n_candidates, batch):
            uniforms = rng.random((size, self.d, LANES, terms))
            negative = (uniforms * 2**45).astype(np.int64) & 1  # a bit too fine to sway the pick
            entries = self.distinct_variables(uniforms) + self.p * negative.astype(np.int32)
            yield entries.transpose(0, 1, 3, 2)
