"""Whether the way that a variable goes with a few others, its context, differs between classes.

Variables are standardised within each class first, so no difference in a variable's own level or
spread can show here, in it or in those that correlate with it.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import stats

from rpcore.data.resampling import subsample
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.evidence import class_gains, surprise
from rpcore.ensemble.projections.sparse import Axis
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.search import BlockSearch
from rpcore.variables.design import Design
from rpcore.variables.linear_model import HEAVY_TAILED, kurtosis, sum_of_squares
from rpcore.variables.ranks import centred_ranks

FEWEST_UNITS = {1: 14, 2: 28, 3: 49}  # in a class, by size of context: seven to a coefficient
MOST_UNITS = 2000
NORMAL_TAILS = 3  # kurtosis; a variable with more is replaced by its ranks
# In units × variables × partners: all pairs are tried up to the first, and else only the leaders.
ALL_PAIRS_BUDGET, LEADERS_BUDGET = 5e8, 2e8
TRIPLES_BUDGET = 3e7  # classes × units × variables × the square of those tried in pairs
MOST_IN_LARGER_CONTEXTS = 2500  # the leading variables, of a very wide table
SEARCH_POOL = 500  # leading variables
SEARCH_ROUNDS, SEARCH_BLOCKS, SEARCH_CANDIDATES, SEARCH_DIMENSION = 4, 16, 50, 4
RESAMPLED_SHARE = 2 / 3
LARGER_CONTEXT_COST = 1.5  # in −log p, for each further variable
SHUFFLES = 20
TAIL = 40  # the largest values of the shuffles, which set the exponential tail


def selected_projections(
    Z: np.ndarray, y: np.ndarray, leads: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Axis-aligned QDA winners (count, d), each round on new units and led by the last."""
    pool = np.argsort(-leads, kind="stable")[:SEARCH_POOL]
    Z, p = Z[:, pool].astype(float), len(pool)
    weights = (stats.rankdata(-leads[pool]) + 3) ** -1.5
    weights = 0.7 * weights / weights.sum() + 0.3 / p
    winners = []
    for _ in range(SEARCH_ROUNDS):
        index = subsample(y, np.arange(len(y)), RESAMPLED_SHARE, rng)
        index = index[np.argsort(y[index], kind="stable")]
        rows = Rows(y[index], index)
        sampler = Axis(Z[index], rows, min(SEARCH_DIMENSION, p))
        sampler.favour(weights)
        search = BlockSearch(BASES["qda"], sampler, rows, SEARCH_CANDIDATES, rng)
        winners.append(search.run(SEARCH_BLOCKS)[0].winners["entries"][:, 0].T)
        wins = np.bincount(winners[-1].ravel(), minlength=p)
        weights = 0.5 * weights + 0.4 * wins / wins.sum() + 0.1 / p
    return np.sort(pool[np.vstack(winners)], axis=1)


def _standardised(Z: np.ndarray) -> np.ndarray:
    Z = Z - Z.mean(axis=0)
    return Z / np.sqrt(sum_of_squares(Z) / len(Z) + np.float32(1e-9))


def _within_classes(
    values: np.ndarray, y: np.ndarray, transform: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    result = np.empty_like(values)
    for r in np.unique(y):
        result[y == r] = transform(values[y == r])
    return result


@dataclass(frozen=True, eq=False)
class Found:
    """What one search tried, and each variable's best evidence after paying for the search."""

    contexts: list[np.ndarray]  # for each size, (count, size)
    evidence: np.ndarray


@dataclass(frozen=True, eq=False)
class Interactions:
    design: Design
    Z: np.ndarray  # standardised within each class
    partners: np.ndarray  # the variables that are tried as contexts of one

    @classmethod
    def of(
        cls, values: np.ndarray, design: Design, leads: np.ndarray, rng: np.random.Generator
    ) -> Self | None:
        """None where the study is too small to show an interaction."""
        counts, p = np.bincount(design.y), values.shape[1]
        units = subsample(design.y, design.subjects, min(MOST_UNITS / len(values), 1), rng)
        units = np.union1d(units, np.flatnonzero(counts[design.y] <= MOST_UNITS // 10))
        units = units[counts[design.y[units]] >= FEWEST_UNITS[1]]
        if p < 2 or len(np.unique(design.y[units])) < 2:
            return None
        design = design.take(units)
        errors = replace(design, is_paired=False).errors(values[units])
        Z = _within_classes(errors, design.y, _standardised)
        heavy = np.flatnonzero(kurtosis(Z) > NORMAL_TAILS)
        Z[:, heavy] = _within_classes(
            errors[:, heavy], design.y, lambda part: _standardised(centred_ranks(part))
        )
        # In a variable that is nearly always the same, two rare values that meet fit anything.
        Z[:, heavy[kurtosis(Z[:, heavy]) > HEAVY_TAILED]] = 0
        cost = max(len(Z), 60) * p
        count = p if cost * p <= ALL_PAIRS_BUDGET else int(LEADERS_BUDGET / cost) + 1
        return cls(design, Z, np.argsort(-leads, kind="stable")[:count])

    def shuffled(self, rng: np.random.Generator) -> Self:
        return replace(self, Z=self.Z[self.design.shuffle(rng)])

    def _classes(self, size: int, units: np.ndarray | None = None) -> list[np.ndarray]:
        y = self.design.y
        large = np.flatnonzero(np.bincount(y) >= FEWEST_UNITS[size])
        rows = [(y == r) & (True if units is None else units) for r in large]
        return [_standardised(self.Z[part]) for part in rows if part.any()]

    def narrowed(self, columns: np.ndarray) -> Self:
        return replace(self, Z=self.Z[:, columns])

    def _evidence(self, shares: np.ndarray, classes: list[np.ndarray], size: int) -> np.ndarray:
        width, k = size * (size + 1) // 2, len(classes)
        freedom = max(sum(map(len, classes)) - k * (width + 1), 1)
        searched = len(self.partners) if size == 1 else min(self.Z.shape[1], SEARCH_POOL)
        cost = np.log(searched) + LARGER_CONTEXT_COST * (size - 1)
        return surprise(shares, max(k - 1, 1) * width, freedom) - cost

    def given(self, contexts: np.ndarray, units: np.ndarray | None = None) -> np.ndarray:
        """Each variable's best evidence over contexts of one size, in the units of a mask."""
        classes, best = self._classes(contexts.shape[1], units), np.zeros(self.Z.shape[1], "f")
        for shares in class_gains(classes, contexts, slice(None)):
            np.maximum(best, shares.max(axis=0), out=best)
        return self._evidence(best, classes, contexts.shape[1])

    def _affordable_in_pairs(self) -> int:
        """How many variables can be tried two at a time as contexts."""
        n_classes = len(np.unique(self.design.y))
        return min(self.Z.shape[1], int(np.sqrt(TRIPLES_BUDGET / n_classes / self.Z.size)))

    def search(self, rng: np.random.Generator) -> Found:
        """Try single partners, then the subsets of the projections that they lead to."""
        contexts, y = [self.partners[:, None]], self.design.y
        best = self.given(contexts[0])
        second_largest = np.sort(np.bincount(y))[-2]
        sizes = [s for s in (2, 3) if second_largest >= FEWEST_UNITS[s] and s < len(best)]
        if not sizes:
            return Found(contexts, best)
        leaders = np.argsort(-best, kind="stable")[:MOST_IN_LARGER_CONTEXTS]
        narrow, classes = self.narrowed(leaders), np.unique(y, return_inverse=True)[1]
        winners = selected_projections(narrow.Z, classes.astype(np.int8), best[leaders], rng)
        for size in sizes:
            subsets = list(itertools.combinations(range(winners.shape[1]), size))
            chosen = np.unique(winners[:, subsets].reshape(-1, size), axis=0)
            if size == 2:  # QDA is blind to three that act only as a whole, so these need no win
                pairs = np.column_stack(np.triu_indices(narrow._affordable_in_pairs(), 1))
                chosen = np.unique(np.vstack([chosen, pairs]), axis=0)
            best[leaders] = np.maximum(best[leaders], narrow.given(chosen))
            contexts.append(leaders[chosen])
        return Found(contexts, best)

    def best_contexts(self, found: Found, tested: np.ndarray) -> list[np.ndarray]:
        """The context that gave each of the `tested` variables its evidence."""
        leaders, strengths = [], []
        for contexts in found.contexts:
            classes = self._classes(contexts.shape[1])
            shares = np.vstack(list(class_gains(classes, contexts, tested)))
            leaders.append(contexts[shares.argmax(axis=0)])
            strengths.append(self._evidence(shares.max(axis=0), classes, contexts.shape[1]))
        return [leaders[size][j] for j, size in enumerate(np.argmax(strengths, axis=0))]


def against_shuffles(found: np.ndarray, null: np.ndarray) -> np.ndarray:
    """−log of the share of `null` that is as large, carried beyond it by an exponential tail."""
    null = np.sort(null, axis=None)
    shares = (len(null) - np.searchsorted(null, found)) / len(null)
    count = min(TAIL, len(null) // 4)
    start = null[-count - 1]
    scale = max((null[-count:] - start).mean(), 1)  # the theory's, or more if the shuffles say so
    in_tail = np.log(len(null) / count) + np.maximum(found - start, 0) / scale
    return np.where(shares > 0, np.minimum(in_tail, -np.log(shares + 1e-300)), in_tail)
