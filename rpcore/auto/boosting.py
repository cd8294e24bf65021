"""The sequential ensemble that Derenski, Fan and James propose in the paper's discussion.

Each block draws B2 axis-aligned projections, fits a shallow tree in each to what the earlier blocks
still get wrong, and keeps the best. That is gradient boosting (Friedman, 2001) on selected random
subspaces. A projection has up to ten variables, or twenty in a long table, and a tree has 4 to 63
leaves. A held-out seventh of the subjects says when to stop, and the leaves are then refitted to
every row.
"""

from dataclasses import dataclass

import numpy as np

from rpcore.auto.emphasis import TrainingSet
from rpcore.auto.trees import MOST_LEAVES, add_steps, grow, leaves_of, newton_steps, sum_of_trees
from rpcore.data.resampling import folds
from rpcore.parallel import check_cancelled

MANY_ROWS = 5000  # rows, beyond which a tree can tell more variables from noise
N_CANDIDATES = 3
FEWEST_BLOCKS, MOST_BLOCKS = 10, 1500
IDLE_BLOCKS = 80  # in a row without a lower held-out loss end the search
HELD_OUT_ONE_IN = 7
MOST_SEARCH_ROWS = 60_000  # for one block; the next takes others
FEWEST_GAPS = 10  # from so many on, a variable's gaps are a value of their own
CHANCE_GAIN = 10.0  # about what the best split of pure noise gains


@dataclass(frozen=True)
class Boosting:
    """The member's settings, which all follow from the table."""

    def describe(self) -> str:
        return "Gradient-boosted trees on selected axis-aligned projections"


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """The blocks' trees, which see a table's own columns."""

    fill: np.ndarray  # (variables,) what a gap counts as
    splits: np.ndarray  # (blocks, leaves − 1, 2) each split's leaf and variable
    cuts: np.ndarray  # (blocks, leaves − 1)
    steps: np.ndarray  # (blocks, classes, leaves) what a leaf adds to the log probabilities
    gains: np.ndarray  # (variables,) summed over the splits

    def vote_shares(self, X: np.ndarray, n_classes: int) -> np.ndarray:
        """Centre the summed steps on an even vote. The stack is linear, so they need no bounds."""
        columns = np.ascontiguousarray(np.where(np.isnan(X), self.fill, X).T)
        scores = sum_of_trees(columns, *map(np.array, (self.splits, self.cuts, self.steps))).T
        return (1 + scores - scores.mean(axis=1, keepdims=True)) / n_classes


def _binned(values: np.ndarray, most_bins: int) -> tuple[np.ndarray, np.ndarray, float]:
    """Bin a variable by its quantiles. Return the bins, their edges, and what a gap counts as."""
    is_gap = np.isnan(values)
    fill = -np.inf if is_gap.sum() >= FEWEST_GAPS or is_gap.all() else np.median(values[~is_gap])
    values = np.where(is_gap, fill, values)
    ordered = np.sort(values)
    tops = distinct = np.unique(ordered)
    if len(distinct) > most_bins:
        # Half of the edges go by the distinct values, so that a mass of zeros cannot take them all.
        shares = np.arange(most_bins) / most_bins
        by_rows, by_values = (v[(shares * len(v)).astype(int)] for v in (ordered, distinct))
        tops = np.union1d(by_rows[::2], by_values[1::2])
    tops = tops[tops < distinct[-1]]
    edges = tops / 2 + distinct[np.searchsorted(distinct, tops) + 1] / 2
    return np.searchsorted(edges, values).astype(np.uint8), edges, float(fill)


class _Scores:
    """Every row's running log probabilities (classes, rows), which start from the priors."""

    def __init__(self, binned: np.ndarray, y: np.ndarray, counted: np.ndarray) -> None:
        self.binned, self.y, self.counted = binned, y, counted
        priors = np.bincount(y) / len(y)
        self.probabilities = np.repeat(priors[:, None], len(y), axis=1)
        self.scores, k = np.log(self.probabilities), len(priors)
        # More rows can bear longer steps, and more classes have to share the blocks.
        rate = 0.07 * (min(len(y), MANY_ROWS) / 2000) ** 0.3 * (k / 2) ** 0.5
        self.rate = min(rate, 0.3) * (1 - 1 / k)

    def add(self, splits: np.ndarray) -> np.ndarray:
        """Fit a tree's leaves to the counted rows, and return their steps."""
        check_cancelled()
        leaves = leaves_of(self.binned, splits, splits[:, 2].astype(np.uint8))
        steps = self.rate * newton_steps(leaves, self.y, self.counted, self.probabilities)
        add_steps(self.scores, steps, leaves)
        np.exp(self.scores, out=self.probabilities)
        self.probabilities /= self.probabilities.sum(axis=0)
        return steps[:, : len(splits) + 1]


def _search(binned: np.ndarray, table: TrainingSet, seed: int) -> list[tuple]:
    """Find each block's splits and gains. A block's tree is for one class against the rest."""
    (p, n), y, rng = binned.shape, table.all_rows.y, np.random.default_rng(seed)
    training, held_out = folds(y, table.all_rows.subjects, HELD_OUT_ONE_IN, seed)[0]
    fit, n_bins = _Scores(binned, y, training), binned.max(axis=1).astype(np.int64) + 1
    d = min(10, max(min(p, 3), -(-p // 2))) if n <= MANY_ROWS else min(20, p - p // 3)
    n_leaves = int(np.clip(n**0.5 / 5, 4, MOST_LEAVES))
    stride = len(training) // MOST_SEARCH_ROWS + 1
    prior, earned = (1 / p + table.evidence**2 / (table.evidence**2).sum()) / 2, np.zeros(p)
    trees, best, lowest = [], 0, np.inf
    for block in range(MOST_BLOCKS):
        chances = fit.probabilities[r := block % len(fit.scores)]
        derivatives = np.empty(n, complex)
        derivatives.real, derivatives.imag = (y == r) - chances, chances * (1 - chances)
        searched = training[rng.integers(stride) :: stride].astype(np.uint32)
        # Variables are drawn more often for evidence of their own, and for gains beyond chance.
        weights = prior + 2 * earned / (earned.sum() + CHANCE_GAIN**2)
        draws = np.argsort(rng.exponential(size=(N_CANDIDATES, p)) / weights)[:, :d]
        candidates = (
            grow((binned, n_bins), axes, searched, derivatives, n_leaves) for axes in draws
        )
        splits, gains = max(candidates, key=lambda tree: np.float32(tree[1].sum()))
        np.add.at(earned, splits[:, 1], np.maximum(gains - CHANCE_GAIN, 0) ** 2)
        trees.append((splits, gains))
        fit.add(splits)
        if (loss := -np.log(fit.probabilities[y[held_out], held_out]).mean()) < lowest - 1e-5:
            best, lowest = block, loss
        if block > best + IDLE_BLOCKS:
            break
    # All the rows can bear a few more blocks than the training rows did.
    return trees[: max(FEWEST_BLOCKS, int(1.15 * (best + 1)))]


def fit_boosted_trees(training: TrainingSet, seed: int) -> BoostedTrees:
    """Fit every row, gaps included, in the variables with most evidence."""
    X, rows, columns = training.all_X, training.all_rows, training.screened
    most_bins, fill = int(np.clip(len(X) // 20, 16, 254)), np.zeros(X.shape[1])
    binned, edges = np.empty((len(columns), len(X)), np.uint8), np.full((len(columns), 256), np.inf)
    for place, j in enumerate(columns):
        binned[place], between, fill[j] = _binned(np.array(X[:, j]), most_bins)
        edges[place, : len(between)] = between
    splits, gains = map(np.array, zip(*_search(binned, training, seed), strict=True))
    fit = _Scores(binned, rows.y, np.arange(len(X)))
    steps = np.array([fit.add(tree) for tree in splits], np.float32)
    leaves, places, bins = np.moveaxis(splits, 2, 0)
    gains = np.bincount(columns[places].ravel(), gains.ravel(), X.shape[1])
    splits = np.stack([leaves, columns[places]], axis=2).astype(np.int32)
    return BoostedTrees(fill, splits, edges[places, bins], steps, gains)
