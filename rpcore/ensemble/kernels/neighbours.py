"""The votes of 1, 3, …, 11 nearest neighbours, without a branch or a sort.

A class with six of the eleven nearest has won, so its six smallest distances say all there is.
"""

import numpy as np

from rpcore.compiling import inline, kernel
from rpcore.ensemble.kernels.lanes import LANES, Vector, lane_array, load, splat, store, where

NEIGHBOUR_COUNTS = (1, 3, 5, 7, 9, 11)
KEPT = len(NEIGHBOUR_COUNTS)
LARGEST = NEIGHBOUR_COUNTS[-1]
QUERY_TILE = 24
CACHE_BYTES = 20_000


@inline
def _ordered(a: Vector, b: Vector) -> tuple[Vector, Vector]:
    return min(a, b), max(a, b)


@inline
def _merge(kept: tuple, w: Vector, x: Vector, y: Vector, z: Vector) -> tuple:
    """The six smallest, in order, of six ordered and four new numbers: a sorting network."""
    (w, x), (y, z) = _ordered(w, x), _ordered(y, z)
    (w, y), (x, z) = _ordered(w, y), _ordered(x, z)
    x, y = _ordered(x, y)
    a, b, c, d, e, f = kept
    c, d, e, f = min(c, z), min(d, y), min(e, x), min(f, w)  # these six rise, then fall
    (a, e), (b, f) = _ordered(a, e), _ordered(b, f)
    (c, e), (d, f) = _ordered(c, e), _ordered(d, f)
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    return _ordered(a, b) + _ordered(c, d) + _ordered(e, f)


@inline
def _plurality(nearest: np.ndarray, merged: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Votes among more than two classes. Of classes that tie, the one with the nearest row wins."""
    for place in range(LARGEST):
        store(merged, (place,), np.inf)
    for r in range(len(nearest)):
        for rank in range(KEPT):
            carried = load(nearest, (r, rank))
            for place in range(rank, LARGEST):
                smaller, carried = _ordered(load(merged, (place,)), carried)
                store(merged, (place,), smaller)
    for position in range(KEPT):
        reach = load(merged, (2 * position,))
        most = choice = splat(0, nearest)
        closest = splat(np.inf, nearest)
        for r in range(len(nearest)):
            count = splat(0, nearest)
            for rank in range(KEPT):
                distance = load(nearest, (r, rank))
                count = where((distance <= reach) & (distance < np.inf), count + 1, count)
            first = load(nearest, (r, 0))
            wins = (count > most) | ((count == most) & (first < closest))
            choice, closest = where(wins, r, choice), where(wins, first, closest)
            most = max(most, count)
        store(votes, (g, position, i), choice)


@inline
def _majority(nearest: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Of two classes, the first to reach a majority wins."""
    for rank in range(KEPT):
        second_wins = load(nearest, (1, rank)) < load(nearest, (0, rank))
        store(votes, (g, rank, i), where(second_wins, splat(1, nearest), 0))


@inline
def _kept_so_far(nearest: np.ndarray, t: int, r: int) -> tuple:
    a, b, c = load(nearest, (t, r, 0)), load(nearest, (t, r, 1)), load(nearest, (t, r, 2))
    return a, b, c, load(nearest, (t, r, 3)), load(nearest, (t, r, 4)), load(nearest, (t, r, 5))


@inline
def _four_distances(
    Z: np.ndarray, row: int, queries: np.ndarray, g: int, i: int, tiny: float
) -> tuple:
    """Squared, from query i to four rows of Z (groups, rows × d, LANES). None is quite zero."""
    d = queries.shape[2]
    at = row * d
    w = x = y = z = splat(tiny, Z)
    for a in range(d):
        here = load(queries, (g, i, a))
        dw, dx = load(Z, (g, at + a)) - here, load(Z, (g, at + d + a)) - here
        dy, dz = load(Z, (g, at + 2 * d + a)) - here, load(Z, (g, at + 3 * d + a)) - here
        w, x, y, z = w + dw * dw, x + dx * dx, y + dy * dy, z + dz * dz
    return w, x, y, z


@kernel
def _vote(
    Z: np.ndarray,
    queries: np.ndarray,
    quartets: np.ndarray,
    class_quartets: np.ndarray,
    factors: np.ndarray,
    tiny: float,
    hidden: np.ndarray,
    hidden_spans: np.ndarray,
    votes: np.ndarray,
    live_factors: np.ndarray,
    nearest: np.ndarray,
    merged: np.ndarray,
) -> None:
    """A tile of queries meets one stretch of rows at a time, which stays in the fastest cache."""
    n_groups, n_queries, d, _ = queries.shape
    tile, n_classes, _, _ = nearest.shape
    stretch = CACHE_BYTES // (4 * (d + 1) * LANES * Z.itemsize) + 1
    for g in range(n_groups):
        for i0 in range(0, n_queries, tile):
            nearest[:] = np.inf
            for r in range(n_classes):
                for first in range(class_quartets[r], class_quartets[r + 1], stretch):
                    end = min(first + stretch, class_quartets[r + 1])
                    for i in range(i0, min(i0 + tile, n_queries)):
                        t = i - i0
                        for h in range(hidden_spans[0, i], hidden_spans[1, i]):
                            store(live_factors, (hidden[h],), np.inf)
                        kept = _kept_so_far(nearest, t, r)
                        for q in range(first, end):
                            w, x, y, z = _four_distances(
                                Z, quartets[np.uint64(q)], queries, g, i, tiny
                            )
                            kept = _merge(
                                kept,
                                w * load(live_factors, (4 * q,)),
                                x * load(live_factors, (4 * q + 1,)),
                                y * load(live_factors, (4 * q + 2,)),
                                z * load(live_factors, (4 * q + 3,)),
                            )
                        for rank in range(KEPT):
                            store(nearest, (t, r, rank), kept[rank])
                        for h in range(hidden_spans[0, i], hidden_spans[1, i]):
                            store(live_factors, (hidden[h],), load(factors, (hidden[h],)))
            for i in range(i0, min(i0 + tile, n_queries)):
                if n_classes > 2:
                    _plurality(nearest[i - i0], merged, votes, g, i)
                else:
                    _majority(nearest[i - i0], votes, g, i)


def _quartets(starts: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cover each class with runs of four rows, none of which passes row n.

    Returns each run's first row, each class's first run, and each row's slot: 4 × run + place.
    """
    sizes = np.diff(starts)
    class_quartets = np.concatenate([[0], np.cumsum((sizes + 3) // 4)])
    runs = (np.arange(starts[-1]) + np.repeat(4 * class_quartets[:-1] - starts[:-1], sizes)) // 4
    quartets = np.minimum(np.flatnonzero(np.diff(runs, prepend=-1)), n - 4)
    return quartets, class_quartets, 4 * runs + np.arange(len(runs)) - quartets[runs]


def neighbour_votes(
    Z: np.ndarray,
    starts: np.ndarray,
    subjects: np.ndarray,
    queries: np.ndarray,
    query_subjects: np.ndarray,
    seed: int,
) -> np.ndarray:
    """Votes (groups, NEIGHBOUR_COUNTS, queries, LANES). No row is its own subject's neighbour.

    Each distance is multiplied by a factor. It is infinite for a row that must not count, and
    otherwise a hair above 1, which splits ties by a random order that the seed fixes.
    """
    if Z.shape[1] < 4:
        Z = np.ascontiguousarray(np.pad(Z, ((0, 0), (0, 4), (0, 0), (0, 0))))
    n_groups, n, d, _ = Z.shape
    quartets, class_quartets, slots = _quartets(starts, n)
    hair, tiny = (2.0**-13, 1e-30) if Z.dtype == np.float32 else (2.0**-30, 1e-280)
    factors = lane_array(2, 4 * len(quartets), dtype=Z.dtype)
    factors[:] = np.inf
    factors[:, slots] = 1 + hair * np.random.default_rng(seed).random((len(slots), LANES))
    order = np.argsort(subjects)
    spans = np.searchsorted(subjects[order], [query_subjects, query_subjects + 1])
    votes = lane_array(n_groups, KEPT, queries.shape[1], dtype=np.int8)
    shapes = (QUERY_TILE, len(starts) - 1, KEPT), (LARGEST,)
    scratch = [lane_array(*shape, dtype=Z.dtype) for shape in shapes]
    flat = Z.reshape(n_groups, n * d, LANES)
    layout = quartets, class_quartets, factors[0], tiny, slots[order], spans
    _vote(flat, queries, *layout, votes, factors[1], *scratch)
    return votes
