"""A classification tree of depth three (CART, with the Gini index), judged by its training error.

Split s moves the rows of leaf `PARENTS[s]` that lie above a cut to a new leaf, s + 1. Cuts are
tried next to a random few of the rows, which differ from one group of blocks to the next.
"""

import numpy as np

from rpcore.compiling import inline, kernel
from rpcore.ensemble.bases.base import Base, Fitted, as_one_group, error_rates
from rpcore.ensemble.kernels.lanes import Vector, lane_array, load, splat, store, where
from rpcore.ensemble.rows import Arrays, Rows

PARENTS = 0, 0, 1, 0, 1, 2, 3
TRIED_CUTS = 20
LEAF_ROWS = 5  # at least, or one in twenty of fewer than a hundred rows


@inline
def _along(Z: np.ndarray, g: int, i: int, axis: Vector) -> Vector:
    """Read row i's coordinate on each lane's own axis."""
    value = load(Z, (g, i, 0))
    for a in range(1, Z.shape[2]):
        value = where(axis == a, load(Z, (g, i, a)), value)
    return value


@inline
def _count(values: np.ndarray, start: int, end: int, cut: Vector) -> Vector:
    """Count the values up to the cut, among the rows from `start` to `end`."""
    count = splat(0, values)
    for i in range(start, end):
        count += where(load(values, (i,)) <= cut, splat(1, values), 0)
    return count


@kernel
def _grow(Z: np.ndarray, starts: np.ndarray, tried: np.ndarray) -> tuple:
    """Find each tree's axes, cuts and leaves' classes. Outside a leaf, `values` are infinite."""
    (n_groups, n, d, _), n_classes = Z.shape, len(starts) - 1
    axes = lane_array((n_groups, len(PARENTS)), Z.dtype)
    cuts, classes = np.empty_like(axes), lane_array((n_groups, len(PARENTS) + 1), Z.dtype)
    leaves, values = lane_array((n,), Z.dtype), lane_array((n,), Z.dtype)
    totals, least = lane_array((n_classes,), Z.dtype), min(max(n // 20, 1), LEAF_ROWS)
    zero, largest = splat(0, Z), splat(np.finfo(Z.dtype).max, Z)
    for g in range(n_groups):
        leaves[:] = 0
        for s, parent in enumerate(PARENTS):
            best, axis, cut = zero, zero, largest
            for a in range(d):
                for i in range(n):
                    is_inside = load(leaves, (i,)) == parent
                    store(values, (i,), where(is_inside, load(Z, (g, i, a)), np.inf))
                size = zero
                for r in range(n_classes):
                    store(totals, (r,), _count(values, starts[r], starts[r + 1], largest))
                    size += load(totals, (r,))
                for row in tried:
                    here, n_below, below, above = load(Z, (g, row, a)), zero, zero, zero
                    for r in range(n_classes):
                        count = _count(values, starts[r], starts[r + 1], here)
                        rest = load(totals, (r,)) - count
                        n_below += count
                        below, above = below + count * count, above + rest * rest
                    purity = below / n_below + above / (size - n_below)
                    wins = (best + 1e-3 < purity) & (least <= min(n_below, size - n_below))
                    best = where(wins, purity, best)
                    axis, cut = where(wins, a, axis), where(wins, here, cut)
            # The cut moves to the middle of its gap, where rounding cannot put a row across it.
            low, high = zero - largest, largest
            for i in range(n):
                leaf, value = load(leaves, (i,)), _along(Z, g, i, axis)
                moves = (leaf == parent) & (value > cut)
                low = where((leaf == parent) & (value <= cut), max(low, value), low)
                high = where(moves, min(high, value), high)
                store(leaves, (i,), where(moves, s + 1, leaf))
            store(axes, (g, s), axis)
            store(cuts, (g, s), where(best > 0, (low + high) / 2, largest))
        for leaf_number in range(len(PARENTS) + 1):
            for i in range(n):
                store(values, (i,), where(load(leaves, (i,)) == leaf_number, zero, np.inf))
            most = choice = zero
            for r in range(n_classes):
                count = _count(values, starts[r], starts[r + 1], zero)
                most, choice = max(most, count), where(most <= count, r, choice)
            store(classes, (g, leaf_number), choice)
    return axes, cuts, classes


@kernel
def _classify(Z: np.ndarray, axes: np.ndarray, cuts: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Pass each row through the splits, and vote for its leaf's class."""
    votes = lane_array(Z.shape[:2], np.int8)
    for g in range(len(Z)):
        for i in range(Z.shape[1]):
            leaf, choice = splat(0, Z), load(classes, (g, 0))
            for s, parent in enumerate(PARENTS):
                value = _along(Z, g, i, load(axes, (g, s)))
                moves = (leaf == parent) & (value > load(cuts, (g, s)))
                leaf = where(moves, s + 1, leaf)
                choice = where(moves, load(classes, (g, s + 1)), choice)
            store(votes, (g, i), choice)
    return votes


class Tree(Base):
    """Its state is each split's axis and cut, and each leaf's class."""

    name = "tree"
    search_rows = 1000

    def fit(self, Z: np.ndarray, rows: Rows, judged: np.ndarray, seed: int, width: int) -> Fitted:
        tried = np.random.default_rng(seed).choice(len(rows), min(len(rows), TRIED_CUTS), False)
        axes, cuts, classes = _grow(Z, rows.starts, tried)
        votes = _classify(Z, axes, cuts, classes)
        state = {"axes": axes[0], "cuts": cuts[0], "classes": classes[0]}
        return Fitted(state, votes, error_rates(votes, rows.y))

    def vote(self, state: Arrays, Z: np.ndarray, reference: np.ndarray | None) -> np.ndarray:
        return _classify(Z[None], *as_one_group(state, "axes", "cuts", "classes"))[0]
