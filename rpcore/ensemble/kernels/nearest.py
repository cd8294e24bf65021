"""Keep each class's nearest rows, and vote by them, without a branch or a sort.

A class with six of the eleven nearest has won, so its six smallest distances say all there is.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from rpcore.compiling import inline
from rpcore.ensemble.kernels.lanes import Vector, intrinsic, load, splat, store, vector_of, where

NEIGHBOUR_COUNTS = (1, 3, 5, 7, 9, 11)
KEPT = len(NEIGHBOUR_COUNTS)
LARGEST = NEIGHBOUR_COUNTS[-1]


@intrinsic
def _ordered(_: Any, first: Any, second: Any) -> Any:
    """Return the smaller and the larger of two vectors of positive numbers.

    These order as their bits do, and integer comparisons leave the multiplying units free.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        a, b = (builder.bitcast(v, vector_of(ir.IntType(first.dtype.bitwidth))) for v in values)
        is_less = builder.icmp_unsigned("<", a, b)
        pair = builder.select(is_less, a, b), builder.select(is_less, b, a)
        floats = [builder.bitcast(bits, values[0].type) for bits in pair]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(first, 2)(first, second), lower


@inline
def offer(nearest: np.ndarray, i: int, r: int, w: Vector, x: Vector, y: Vector, z: Vector) -> None:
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
    for rank in range(KEPT):
        store(nearest, (i, r, rank), kept[rank])


@inline
def _plurality(nearest: np.ndarray, merged: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Vote among more than two classes. Of classes that tie, the one with the nearest row wins."""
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
def cast_votes(nearest: np.ndarray, merged: np.ndarray, votes: np.ndarray, g: int, i: int) -> None:
    """Vote on query i from its smallest distances (classes, KEPT, LANES), for each k."""
    if len(nearest) > 2:
        _plurality(nearest, merged, votes, g, i)
        return
    for rank in range(KEPT):  # of two classes, the first to reach a majority wins
        second_wins = load(nearest, (1, rank)) < load(nearest, (0, rank))
        store(votes, (g, rank, i), where(second_wins, splat(1, nearest), 0))
