"""The votes of 1, 3, …, 11 nearest neighbours."""

import numpy as np

from rpcore.compiling import inline, kernel
from rpcore.ensemble.kernels.lanes import LANES, Vector, lane_array, load, splat, store
from rpcore.ensemble.kernels.nearest import KEPT, LARGEST, cast_votes, kept_so_far, merge

QUERY_TILE = 24
CACHE_BYTES = 20_000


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
                        kept = kept_so_far(nearest, t, r)
                        for q in range(first, end):
                            w, x, y, z = _four_distances(
                                Z, quartets[np.uint64(q)], queries, g, i, tiny
                            )
                            kept = merge(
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
                cast_votes(nearest[i - i0], merged, votes, g, i)


@inline
def _add_squares(sums: tuple, here: Vector, there: tuple) -> tuple:
    w, x, y, z = there[0] - here, there[1] - here, there[2] - here, there[3] - here
    return sums[0] + w * w, sums[1] + x * x, sums[2] + y * y, sums[3] + z * z


@inline
def _keep(
    nearest: np.ndarray, slot: int, r: int, squares: tuple, factors: np.ndarray, q: int
) -> None:
    """Offer a row its distances to quartet q, of class r."""
    w, x = squares[0] * load(factors, (4 * q,)), squares[1] * load(factors, (4 * q + 1,))
    y, z = squares[2] * load(factors, (4 * q + 2,)), squares[3] * load(factors, (4 * q + 3,))
    kept = merge(kept_so_far(nearest, slot, r), w, x, y, z)
    for rank in range(KEPT):
        store(nearest, (slot, r, rank), kept[rank])


@kernel
def _vote_on_each_other(
    Z: np.ndarray,
    quartets: np.ndarray,
    classes: np.ndarray,
    slots: np.ndarray,
    factors: np.ndarray,
    tiny: float,
    votes: np.ndarray,
    nearest: np.ndarray,
    merged: np.ndarray,
) -> None:
    """Leave out one row at a time. Four rows meet four others, and each distance serves twice."""
    n_groups, _, d, _ = Z.shape
    stretch = CACHE_BYTES // (4 * (d + KEPT + 1) * LANES * Z.itemsize) + 1
    zero, never = splat(tiny, Z), splat(np.inf, Z)
    for g in range(n_groups):
        nearest[:] = np.inf
        for first in range(0, len(quartets), stretch):
            end = min(first + stretch, len(quartets))
            for p in range(end):
                i, own = quartets[np.uint64(p)], classes[np.uint64(p)]
                for q in range(max(first, p), end):
                    j, other = quartets[np.uint64(q)], classes[np.uint64(q)]
                    w = x = y = z = (zero, zero, zero, zero)
                    for a in range(d):
                        there = (
                            load(Z, (g, j, a)),
                            load(Z, (g, j + 1, a)),
                            load(Z, (g, j + 2, a)),
                            load(Z, (g, j + 3, a)),
                        )
                        w = _add_squares(w, load(Z, (g, i, a)), there)
                        x = _add_squares(x, load(Z, (g, i + 1, a)), there)
                        y = _add_squares(y, load(Z, (g, i + 2, a)), there)
                        z = _add_squares(z, load(Z, (g, i + 3, a)), there)
                    if p == q:
                        w, x = (never, w[1], w[2], w[3]), (x[0], never, x[2], x[3])
                        y, z = (y[0], y[1], never, y[3]), (z[0], z[1], z[2], never)
                    else:
                        _keep(nearest, 4 * q, own, (w[0], x[0], y[0], z[0]), factors, p)
                        _keep(nearest, 4 * q + 1, own, (w[1], x[1], y[1], z[1]), factors, p)
                        _keep(nearest, 4 * q + 2, own, (w[2], x[2], y[2], z[2]), factors, p)
                        _keep(nearest, 4 * q + 3, own, (w[3], x[3], y[3], z[3]), factors, p)
                    _keep(nearest, 4 * p, other, w, factors, q)
                    _keep(nearest, 4 * p + 1, other, x, factors, q)
                    _keep(nearest, 4 * p + 2, other, y, factors, q)
                    _keep(nearest, 4 * p + 3, other, z, factors, q)
        for i in range(len(slots)):
            cast_votes(nearest[slots[i]], merged, votes, g, i)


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
    votes = lane_array(n_groups, KEPT, queries.shape[1], dtype=np.int8)
    n_classes, merged = len(starts) - 1, lane_array(LARGEST, dtype=Z.dtype)
    if queries is Z and np.array_equal(subjects, query_subjects) and len(np.unique(subjects)) == n:
        classes = np.repeat(np.arange(n_classes), np.diff(class_quartets))
        nearest = lane_array(4 * len(quartets), n_classes, KEPT, dtype=Z.dtype)
        _vote_on_each_other(Z, quartets, classes, slots, factors[0], tiny, votes, nearest, merged)
        return votes
    order = np.argsort(subjects)
    spans = np.searchsorted(subjects[order], [query_subjects, query_subjects + 1])
    nearest = lane_array(QUERY_TILE, n_classes, KEPT, dtype=Z.dtype)
    flat = Z.reshape(n_groups, n * d, LANES)
    layout = quartets, class_quartets, factors[0], tiny, slots[order], spans
    _vote(flat, queries, *layout, votes, factors[1], nearest, merged)
    return votes
