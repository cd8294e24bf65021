"""Compiled regression trees on binned variables, grown best first as in LightGBM (Ke et al., 2017).

A tree is a list of splits. Split s moves the rows of one leaf that lie above a cut to a new leaf,
s + 1. A row's gradient and second derivative travel together, as one complex number.
"""

import numpy as np

from rpcore.compiling import inline, kernel

LEAF_PENALTY = 6.0  # a ridge penalty on each leaf's step
LEAST_CURVATURE = 0.1  # of a leaf
MOST_LEAVES = 63

Binned = tuple[np.ndarray, np.ndarray]
"""Each value's bin (variables, rows), and each variable's number of bins."""


@inline
def _gain(sums: complex) -> float:
    """Find twice the fall in loss that a leaf's Newton step gives."""
    return sums.real**2 / (sums.imag + LEAF_PENALTY)


@kernel
def _best_split(sums: np.ndarray, n_bins: np.ndarray) -> tuple[float, int, int]:
    """From a leaf's histograms (axes, bins), find the gain, the axis and the last bin to stay."""
    total = sums[0, : n_bins[0]].sum()
    whole = best = _gain(total)
    axis = cut = 0
    for a in range(len(sums)):
        below = 0j
        for b in range(n_bins[a] - 1):
            below += sums[a, b]
            above = total - below
            gain = _gain(below) + _gain(above)
            # The margin gives ties to the first split, however the sums were rounded.
            if gain > best + 1e-9 and min(below.imag, above.imag) > LEAST_CURVATURE:
                best, axis, cut = gain, a, b
    return best - whole, axis, cut


@kernel
def _part(rows: np.ndarray, bins: np.ndarray, cut: int) -> tuple[np.ndarray, np.ndarray]:
    """Divide rows at a cut, without a branch."""
    below, above, n_below, n_above = np.empty_like(rows), np.empty_like(rows), 0, 0
    for i in rows:
        below[n_below] = above[n_above] = i
        n_below += bins[i] <= cut
        n_above += bins[i] > cut
    return below[:n_below], above[:n_above]


@kernel
def grow(
    table: Binned, axes: np.ndarray, rows: np.ndarray, derivatives: np.ndarray, n_leaves: int
) -> tuple[np.ndarray, np.ndarray]:
    """Fit a tree to some `rows` and `axes` of the table.

    Returns:
        Each split's leaf, variable and last bin; and its gain. Splits that are left over move
        nothing, and gain nothing.
    """
    binned, n_bins = table[0], table[1][axes]
    sums = np.empty((n_leaves, len(axes), n_bins.max()), np.complex128)
    offers, best = np.zeros(n_leaves), np.zeros((n_leaves, 2), np.int64)
    splits, gains = np.zeros((n_leaves - 1, 3), np.int64), np.zeros(n_leaves - 1)
    splits[:, 2] = 255
    rows_of, leaf = [rows], 0
    for new in range(n_leaves - 1):
        # Only the smaller part is counted. The larger is what remains of their parent.
        small, large = (leaf, new) if len(rows_of[leaf]) < len(rows_of[new]) else (new, leaf)
        counted = rows_of[small]
        own = derivatives[counted]
        for a in range(len(axes)):
            bins, histogram = binned[axes[a]], np.zeros(n_bins[a], np.complex128)
            for place in range(len(counted)):
                histogram[bins[counted[place]]] += own[place]
            for b in range(n_bins[a]):
                sums[large, a, b] = sums[leaf, a, b] - histogram[b]
                sums[small, a, b] = histogram[b]
        for part in leaf, new:
            offers[part], best[part, 0], best[part, 1] = _best_split(sums[part], n_bins)
        leaf = int(offers.argmax())
        if not offers[leaf]:
            break
        variable, cut = axes[best[leaf, 0]], best[leaf, 1]
        splits[new], gains[new] = (leaf, variable, cut), offers[leaf]
        rows_of[leaf], above = _part(rows_of[leaf], binned[variable], cut)
        rows_of.append(above)
    return splits, gains


@kernel
def leaves_of(columns: np.ndarray, splits: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Find each row's leaf. Passing all rows through each split in turn needs no branch."""
    leaves = np.zeros(columns.shape[1], np.uint8)
    for s in range(len(splits)):
        old, new = np.uint8(splits[s, 0]), np.uint8(s + 1)
        column, cut = columns[splits[s, 1]], cuts[s]
        for i in range(len(leaves)):
            leaves[i] = new if (leaves[i] == old) & (column[i] > cut) else leaves[i]
    return leaves


@kernel
def newton_steps(
    leaves: np.ndarray, y: np.ndarray, rows: np.ndarray, probabilities: np.ndarray
) -> np.ndarray:
    """Fit each class's step in each leaf (classes, leaves) to some of the rows."""
    steps = np.zeros((len(probabilities), MOST_LEAVES))
    for r in range(len(steps)):
        sums = np.zeros(steps.shape[1], np.complex128)
        for i in rows:
            chance = probabilities[r, i]
            sums[leaves[i]] += complex((y[i] == r) - chance, chance * (1 - chance))
        for leaf in range(len(sums)):
            steps[r, leaf] = sums[leaf].real / (sums[leaf].imag + LEAF_PENALTY)
    return steps


@kernel
def add_steps(scores: np.ndarray, steps: np.ndarray, leaves: np.ndarray) -> None:
    """Add to the scores (classes, rows) the steps of each row's leaf."""
    for r in range(len(scores)):
        for i in range(len(leaves)):
            scores[r, i] += steps[r, leaves[i]]


@kernel
def sum_of_trees(
    columns: np.ndarray, splits: np.ndarray, cuts: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    """Add up the trees' scores (classes, rows)."""
    scores = np.zeros((steps.shape[1], columns.shape[1]))
    for tree in range(len(steps)):
        add_steps(scores, steps[tree], leaves_of(columns, splits[tree], cuts[tree]))
    return scores
