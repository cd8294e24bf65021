"""The votes of 1, 3, …, 11 nearest neighbours, found without a branch or a sort.

A class with six of the eleven nearest has won, so its six smallest distances say all there is.
Rows come in quartets of one class. Four queries meet four rows at a time, which is what the
processor's registers hold.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from rpcore.compiling import inline, kernel
from rpcore.ensemble.kernels import lanes
from rpcore.ensemble.kernels.lanes import LANES, Vector, lane_array, load, splat, store, where

NEIGHBOUR_COUNTS = (1, 3, 5, 7, 9, 11)
N_KEPT = len(NEIGHBOUR_COUNTS)
LARGEST = NEIGHBOUR_COUNTS[-1]
CACHE_BYTES = 20_000


@lanes.intrinsic
def _ordered(_: Any, first: Any, second: Any) -> Any:
    """Return the smaller and the larger of two vectors of positive numbers.

    These order as their bits do, and integer comparisons leave the multiplying units free.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        a, b = (
            builder.bitcast(v, lanes.vector_of(ir.IntType(first.dtype.bitwidth))) for v in values
        )
        is_less = builder.icmp_unsigned("<", a, b)
        pair = builder.select(is_less, a, b), builder.select(is_less, b, a)
        floats = [builder.bitcast(bits, values[0].type) for bits in pair]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(first, 2)(first, second), lower


@inline
def _offer(nearest: np.ndarray, i: int, r: int, w: Vector, x: Vector, y: Vector, z: Vector) -> None:
    """Merge four new distances into query i's six smallest to class r, by a sorting network."""
    (w, x), (y, z) = _ordered(w, x), _ordered(y, z)
    (w, y), (x, z) = _ordered(w, y), _ordered(x, z)
    x, y = _ordered(x, y)
    a, b, c = load(nearest, (i, r, 0)), load(nearest, (i, r, 1)), load(nearest, (i, r, 2))
    d, e, f = load(nearest, (i, r, 3)), load(nearest, (i, r, 4)), load(nearest, (i, r, 5))
    c, d, e, f = min(c, z), min(d, y), min(e, x), min(f, w)  # these six rise, then fall
    (a, e), (b, f) = _ordered(a, e), _ordered(b, f)
    (c, e), (d, f) = _ordered(c, e), _ordered(d, f)
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    kept = _ordered(a, b) + _ordered(c, d) + _ordered(e, f)
    for rank in range(N_KEPT):
        store(nearest, (i, r, rank), kept[rank])


@inline
def _plurality(nearest: np.ndarray, merged: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Vote among more than two classes. Of classes that tie, the one with the nearest row wins."""
    for place in range(LARGEST):
        store(merged, (place,), np.inf)
    for r in range(len(nearest)):
        for rank in range(N_KEPT):
            carried = load(nearest, (r, rank))
            for place in range(rank, LARGEST):
                smaller, carried = _ordered(load(merged, (place,)), carried)
                store(merged, (place,), smaller)
    for position in range(N_KEPT):
        reach = load(merged, (2 * position,))
        most = choice = splat(0, nearest)
        closest = splat(np.inf, nearest)
        for r in range(len(nearest)):
            count = splat(0, nearest)
            for rank in range(N_KEPT):
                distance = load(nearest, (r, rank))
                count = where((distance <= reach) & (distance < np.inf), count + 1, count)
            first = load(nearest, (r, 0))
            wins = (count > most) | ((count == most) & (first < closest))
            choice, closest = where(wins, r, choice), where(wins, first, closest)
            most = max(most, count)
        store(votes, (g, position, i), choice)


@inline
def _cast_votes(nearest: np.ndarray, merged: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Vote on query i from its smallest distances (classes, N_KEPT, LANES), for each k."""
    if len(nearest) > 2:
        _plurality(nearest, merged, votes, g, i)
        return
    for rank in range(N_KEPT):  # of two classes, the first to reach a majority wins
        second_wins = load(nearest, (1, rank)) < load(nearest, (0, rank))
        store(votes, (g, rank, i), where(second_wins, splat(1, nearest), 0))


class Quartets(NamedTuple):
    """Rows, with each class padded to a multiple of four. A row's new position is its slot."""

    Z: np.ndarray  # (groups, rows, d, LANES)
    rows: np.ndarray  # of each slot: padding repeats a row
    classes: np.ndarray  # of each slot
    subjects: np.ndarray  # of each slot
    slots: np.ndarray  # of each row


def in_quartets(Z: np.ndarray, subjects: np.ndarray, sizes: np.ndarray | None = None) -> Quartets:
    """Pad projected rows that are sorted into classes of these sizes. Queries need no classes."""
    sizes = np.array([len(subjects)]) if sizes is None else sizes
    padding = -sizes % 4
    slots = np.arange(len(subjects)) + (padding.cumsum() - padding).repeat(sizes)
    classes = np.arange(len(sizes)).repeat(sizes + padding)
    rows = np.searchsorted(slots, np.arange(len(classes)), "right") - 1
    return Quartets(Z, rows.astype(np.uint32), classes, subjects[rows], slots)


@inline
def _barriers(subject: int, known: Quartets, j: int, zero: Vector) -> tuple:
    """Start a query's squared distances to four rows at infinity, where they are its subject's."""
    never = splat(np.inf, zero)
    w = never if known.subjects[j] == subject else zero
    x = never if known.subjects[j + 1] == subject else zero
    y = never if known.subjects[j + 2] == subject else zero
    return w, x, y, never if known.subjects[j + 3] == subject else zero


@inline
def _coordinates(of: Quartets, g: int, j: int, a: int) -> tuple:
    """Read axis `a` of the quartet that begins at slot j."""
    w, x = load(of.Z, (g, of.rows[j], a)), load(of.Z, (g, of.rows[j + 1], a))
    return w, x, load(of.Z, (g, of.rows[j + 2], a)), load(of.Z, (g, of.rows[j + 3], a))


@inline
def _add_squares(sums: tuple, here: Vector, there: tuple) -> tuple:
    w, x, y, z = there[0] - here, there[1] - here, there[2] - here, there[3] - here
    return sums[0] + w * w, sums[1] + x * x, sums[2] + y * y, sums[3] + z * z


@inline
def _keep(nearest: np.ndarray, i: int, r: int, squares: tuple, factors: np.ndarray, j: int) -> None:
    """Offer query i its squared distances to rows j to j + 3, which are of class r."""
    w, x = squares[0] * load(factors, (j,)), squares[1] * load(factors, (j + 1,))
    y, z = squares[2] * load(factors, (j + 2,)), squares[3] * load(factors, (j + 3,))
    _offer(nearest, i, r, w, x, y, z)


@kernel
def _vote(
    known: Quartets, queries: Quartets, factors: np.ndarray, are_same: bool, may_share: bool
) -> np.ndarray:
    """All rows pass one stretch of the queries at a time, which stays in the fastest cache.

    Where the queries are the rows themselves, each distance is measured once and serves twice.
    `may_share` says whether two different quartets can hold the same subject.
    """
    Z, (n_groups, _, d, _), n_queries = known.Z, known.Z.shape, len(queries.rows)
    votes = lane_array((n_groups, N_KEPT, len(queries.slots)), np.int8)
    nearest = lane_array((n_queries, known.classes[-1] + 1, N_KEPT), Z.dtype)
    merged = lane_array((LARGEST,), Z.dtype)
    stretch = 4 * (CACHE_BYTES // (4 * (d + N_KEPT + 1) * LANES * Z.itemsize) + 1)
    zero = splat(1e-30 if Z.itemsize == 4 else 1e-280, Z)  # not quite, so that the factors count
    for g in range(n_groups):
        nearest[:] = np.inf
        for first in range(0, n_queries, stretch):
            end = min(first + stretch, n_queries)
            for j in range(0, end if are_same else len(known.rows), 4):
                for i in range(max(first, j * are_same), end, 4):
                    w = x = y = z = zero, zero, zero, zero
                    if i == j or may_share:
                        w = _barriers(queries.subjects[i], known, j, zero)
                        x = _barriers(queries.subjects[i + 1], known, j, zero)
                        y = _barriers(queries.subjects[i + 2], known, j, zero)
                        z = _barriers(queries.subjects[i + 3], known, j, zero)
                    for a in range(d):
                        here, there = _coordinates(queries, g, i, a), _coordinates(known, g, j, a)
                        w, x = _add_squares(w, here[0], there), _add_squares(x, here[1], there)
                        y, z = _add_squares(y, here[2], there), _add_squares(z, here[3], there)
                    own, other = queries.classes[i], known.classes[j]
                    _keep(nearest, i, other, w, factors, j)
                    _keep(nearest, i + 1, other, x, factors, j)
                    _keep(nearest, i + 2, other, y, factors, j)
                    _keep(nearest, i + 3, other, z, factors, j)
                    if are_same and i != j:
                        _keep(nearest, j, own, (w[0], x[0], y[0], z[0]), factors, i)
                        _keep(nearest, j + 1, own, (w[1], x[1], y[1], z[1]), factors, i)
                        _keep(nearest, j + 2, own, (w[2], x[2], y[2], z[2]), factors, i)
                        _keep(nearest, j + 3, own, (w[3], x[3], y[3], z[3]), factors, i)
        for i, slot in enumerate(queries.slots):
            _cast_votes(nearest[slot], merged, votes, g, i)
    return votes


def neighbour_votes(known: Quartets, queries: Quartets, seed: int) -> np.ndarray:
    """Vote (groups, NEIGHBOUR_COUNTS, queries, LANES). No row is its own subject's neighbour.

    A new row's subject is −1. Each distance is multiplied by its row's factor. That is infinite for
    padding, and otherwise a hair above 1, which splits ties by a random order that the seed fixes.
    """
    hair = 2.0**-13 if known.Z.dtype == np.float32 else 2.0**-30
    factors = lane_array((len(known.classes),), known.Z.dtype)
    factors[:] = np.inf
    factors[known.slots] = 1 + hair * np.random.default_rng(seed).random((len(known.slots), LANES))
    has_replicates = len(np.unique(known.subjects)) < len(known.slots)
    may_share = has_replicates if queries is known else queries.subjects.max() >= 0
    return _vote(known, queries, factors, queries is known, may_share)
