"""Axis-aligned and sparse projections, which add up a few columns and never become matrices.

A candidate is an integer array (d, terms): entry j adds variable j, and entry p + j subtracts it.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse

from rpcore.compiling import kernel
from rpcore.ensemble.kernels.lanes import LANES, lane_array, load, splat, store, transpose
from rpcore.ensemble.projections.sampler import Sampler, Space, batch_sizes
from rpcore.ensemble.rows import Arrays, Rows
from rpcore.ensemble.screening import screen

MOST_TERMS = 8


@kernel
def distinct_variables(uniforms: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Turn each row of uniform numbers into distinct variables, by successive sampling.

    Variable j's weight is `edges[j + 1] - edges[j]`.
    """
    p, size, picks = len(edges) - 1, uniforms.shape[1], np.empty(uniforms.shape, np.int32)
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
    return picks


@kernel
def _deal_signed(uniforms: np.ndarray, deck: np.ndarray, entries: np.ndarray) -> None:
    """Draw distinct variables with random signs, by a partial Fisher–Yates shuffle of the deck."""
    n_groups, d, terms, _ = entries.shape
    p = len(deck)
    for g in range(n_groups):
        for a in range(d):
            for lane in range(LANES):
                for k in range(terms):
                    choice = int(uniforms[g, a, k, lane] * 2 * (p - k))  # its last bit is the sign
                    j = min(k + (choice >> 1), p - 1)
                    deck[k], deck[j] = deck[j], deck[k]
                    entries[g, a, k, lane] = deck[k] + p * (choice & 1)


@kernel
def _add_columns(columns: np.ndarray, n: int, entries: np.ndarray) -> np.ndarray:
    """Project n rows. Sums run down the rows, 16 to a vector, and each tile is then transposed."""
    n_groups, d, terms, _ = entries.shape
    Z, tiles = lane_array((n_groups, n, d), columns.dtype), lane_array((16, LANES), columns.dtype)
    p, n_tiles, _ = columns.shape
    for g in range(n_groups):
        for first in range(0, n_tiles, len(tiles)):
            count = min(len(tiles), n_tiles - first)
            for a in range(d):
                for term in range(terms):
                    for lane in range(LANES):
                        entry = entries[g, a, term, lane]
                        negative = entry >= p
                        weight = splat((1 - 2 * negative) / math.sqrt(terms), Z)
                        for t in range(count):
                            value = load(columns, (entry - p * negative, first + t)) * weight
                            total = value + load(tiles, (t, lane)) if term else value
                            store(tiles, (t, lane), total)
                for t in range(count):
                    transpose(tiles, (t,))
                    top = (first + t) * LANES
                    for i in range(min(LANES, n - top)):
                        store(Z, (g, top + i, a), load(tiles, (t, i)))
    return Z


def _tiled_columns(coordinates: np.ndarray, dtype: type) -> Arrays:
    """Lay each column out in vectors of 16 rows."""
    n, p = coordinates.shape
    columns = lane_array((p, -(-n // LANES)), dtype)
    flat = columns.reshape(p, -1)
    flat[:, :n], flat[:, n:] = coordinates.T, 0
    return {"columns": columns, "n": np.array(n)}


def _project(candidates: np.ndarray, arranged: Arrays) -> np.ndarray:
    columns = np.require(arranged["columns"], requirements=["C", "W"])
    return _add_columns(columns, int(arranged["n"]), np.array(candidates, order="C"))


@dataclass(frozen=True, eq=False)
class Columns(Space):
    """Winners are signed sums of a few of the p variables."""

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
    """A sampler whose winners are stored as `Columns`."""

    arrange, project = staticmethod(_tiled_columns), staticmethod(_project)

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        self.space = Columns(self.p)
        self.training = self.space.prepare(X)

    def keep(self, winners: np.ndarray, seed: int) -> Arrays:
        return {"entries": winners}


class Axis(ColumnSampler):
    """d distinct variables. Where a block could hold every such set, it does (section 7)."""

    title = "Axis-aligned"

    def __init__(self, X: np.ndarray, rows: Rows, d: int) -> None:
        super().__init__(X, rows, d)
        self.n_distinct = math.comb(self.p, d)
        self.favour(np.ones(self.p))

    def favour(self, weights: np.ndarray) -> None:
        """Draw variables in proportion to these positive weights."""
        self.weights, self.edges = weights, np.r_[0, weights.cumsum()]

    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        if n_candidates < self.n_distinct:
            picks = distinct_variables(rng.random((n_candidates * LANES, self.d)), self.edges)
        else:
            subsets = np.array(list(itertools.combinations(range(self.p), self.d)), np.int32)
            # Each block has its own order, so that equally good sets win equally often.
            picks = subsets[rng.random((len(subsets), LANES)).argsort(axis=0)]
        entries = picks.reshape(-1, LANES, 1, self.d).transpose(0, 3, 2, 1)
        yield from np.split(entries, range(batch, len(entries), batch))


class Adaptive(Axis):
    """Axis-aligned, favouring variables with evidence of their own, then those that win pilots.

    Redrawing by earlier winners is the idea of Tian and Feng's RaSE (2021).
    """

    title = "Adaptive axes"
    pilot_rounds = 3

    def __init__(
        self, X: np.ndarray, rows: Rows, d: int, evidence: np.ndarray | None = None
    ) -> None:
        super().__init__(X, rows, d)
        evidence = screen(X, rows) if evidence is None else evidence
        self.sampling_bias = {"evidence": evidence}
        self.favour(0.85 * evidence**2 / (evidence**2).sum() + 0.15 / self.p)

    def learn(self, winners: list[Arrays]) -> None:
        wins = np.bincount(np.ravel([group["entries"] for group in winners]), minlength=self.p)
        self.favour(0.3 * self.weights + 0.7 * wins / wins.sum())


class Sparse(ColumnSampler):
    """Each row of the projection has √p non-zero entries, at most 8, of random sign."""

    title = "Sparse"

    def draw(self, rng: np.random.Generator, n_candidates: int, batch: int) -> Iterator[np.ndarray]:
        terms = min(math.ceil(math.sqrt(self.p)), MOST_TERMS)
        for size in batch_sizes(n_candidates, batch):
            entries = np.empty((size, self.d, terms, LANES), np.int32)
            _deal_signed(rng.random(entries.shape), np.arange(self.p), entries)
            yield entries
