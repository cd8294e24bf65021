"""Test whether a variable's regression on a few others, its *partners*, differs between classes.

Variables are standardised within each class first, so that none passes by merely correlating with a
shifted one. (A variable that is computed from others can still pass when one of those differs in
spread.) Single partners are tried directly. Sets of two and three come from the projections that an
axis-aligned QDA ensemble selects. The whole search is repeated on permuted labels, so that the
p-values allow for it.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import stats

from rpcore.data.resampling import case_control_sample, subsample
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.evidence import class_gains, neg_log_p
from rpcore.ensemble.projections.sparse import Axis
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.search import BlockSearch
from rpcore.parallel import run_tasks
from rpcore.variables.combining import combined, passes
from rpcore.variables.design import ExperimentalDesign
from rpcore.variables.linear_model import HEAVY_TAILED, kurtosis, sum_of_squares
from rpcore.variables.ranks import centred_ranks
from rpcore.variables.single_tests import SingleTests

FEWEST_UNITS = {1: 14, 2: 28, 3: 49}  # in a class, by number of partners: seven to a coefficient
MOST_SEARCHED_UNITS = 2000
NORMAL_KURTOSIS = 3  # a variable with more is replaced by its ranks
LEAST_MARGIN = 0.01  # the square of the chance that two values tie is added to it
# In units × variables × partners: all pairs are tried up to the first, and else only the leaders.
ALL_PAIRS_BUDGET, LEADERS_BUDGET = 5e8, 2e8
TRIPLES_BUDGET = 3e7  # classes × units × variables × the square of those tried in pairs
MOST_WITH_SEVERAL_PARTNERS, SEARCH_POOL = 2500, 500  # leading variables
SEARCH_ROUNDS, SEARCH_BLOCKS, SEARCH_CANDIDATES, SEARCH_DIMENSION = 4, 16, 50, 4
RESAMPLED_SHARE = 2 / 3
FURTHER_PARTNER_COST = 1.5  # in −log p
FIRST_SEARCHES, ALL_SEARCHES = 6, 21  # the first has the real labels, and the others permuted ones
PROMISING_RATE = 0.1  # the false discovery rate of an interaction that is worth all the searches
TAIL_SIZE = 40  # the permutations' largest values, which set the exponential tail
MOST_EXTRAPOLATED = 20  # in −log p, which is enough to pass among a million variables


def _selected_projections(
    Z: np.ndarray, y: np.ndarray, scores: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Select axis-aligned QDA projections (count, d) in rounds that favour earlier winners."""
    pool = np.argsort(-scores, kind="stable")[:SEARCH_POOL]
    Z, p = Z[:, pool].astype(float), len(pool)
    weights = (stats.rankdata(-scores[pool]) + 3) ** -1.5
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


def against_permutations(found: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Return −log of the share of `null` that is as large, extended by an exponential tail.

    Far out, that tail is a guess. There the result grows only enough to keep the order, so that an
    interaction does not outrank the plainest differences.
    """
    null = np.sort(null, axis=None)
    shares = (len(null) - np.searchsorted(null, found)) / len(null)
    count = min(TAIL_SIZE, len(null) // 4)
    start = null[-count - 1]
    scale = max((null[-count:] - start).mean(), 1)  # the theory's, unless the tail is heavier
    in_tail = np.log(len(null) / count) + np.maximum(found - start, 0) / scale
    in_tail = in_tail.clip(max=MOST_EXTRAPOLATED) + np.log1p((in_tail - MOST_EXTRAPOLATED).clip(0))
    return np.where(shares > 0, np.minimum(in_tail, -np.log(shares + 1e-300)), in_tail)


class Searched(NamedTuple):
    """The sets of partners (count, size) that a search tried, and each variable's best score."""

    partner_sets: list[np.ndarray]
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Interactions:
    """The search for interactions. A *score* is a −log p, less a penalty for the sets tried.

    Attributes:
        Z: the adjusted values, standardised within each class.
        margins: the share of each variable's variance that counts as unexplained, whatever its
            partners. Codes that nearly copy each other differ in a few rows, which fit anything.
        candidates: the variables that are tried as single partners.
        effort: the share of the usual work that is spent on a very wide table.
    """

    design: ExperimentalDesign
    Z: np.ndarray
    margins: np.ndarray
    candidates: np.ndarray
    seed: int
    effort: float

    @classmethod
    def of(cls, single: SingleTests, seed: int, effort: float = 1) -> Self | None:
        """Prepare the search, or return None if the study is too small to show an interaction."""
        design, rng = single.measurements.design, np.random.default_rng([seed, 0])
        p, counts = single.adjusted.shape[1], np.bincount(design.y)[design.y]
        units, _ = case_control_sample(design.y, design.subjects, MOST_SEARCHED_UNITS, rng)
        units = units[counts[units] >= FEWEST_UNITS[1]]
        if p < 2 or len(np.unique(design.y[units])) < 2:
            return None
        design = design.take(units)
        Z = replace(design, is_paired=False).residuals(single.adjusted[units])
        classes = [design.y == r for r in np.unique(design.y)]
        for rows in classes:
            Z[rows] = _standardised(Z[rows])
        heavy = np.flatnonzero(kurtosis(Z) > NORMAL_KURTOSIS)
        for cells in (np.ix_(rows, heavy) for rows in classes):
            Z[cells] = _standardised(centred_ranks(Z[cells]))
        # In a variable that is nearly always the same, two rare values that meet fit anything.
        Z[:, heavy[kurtosis(Z[:, heavy]) > HEAVY_TAILED]] = 0
        shuffled = single.measurements.values[rng.permutation(units)]
        margins = LEAST_MARGIN + (shuffled[1:] == shuffled[:-1]).mean(axis=0) ** 2
        cost = max(len(Z), 60) * p
        leaders = np.argsort(-combined(single.unpermuted), kind="stable")
        if cost * p <= ALL_PAIRS_BUDGET:
            return cls(design, Z, margins, leaders, seed, 1)
        candidates = leaders[: int(effort * LEADERS_BUDGET / cost) + 1]
        return cls(design, Z, margins, candidates, seed, effort)

    def only(self, columns: np.ndarray) -> Self:
        return replace(self, Z=self.Z[:, columns], margins=self.margins[columns])

    def _classes(self, size: int, is_used: np.ndarray | bool = True) -> list[np.ndarray]:
        """Standardise the units of each class that is large enough for so many partners."""
        large = np.flatnonzero(np.bincount(self.design.y) >= FEWEST_UNITS[size])
        parts = [(self.design.y == r) & is_used for r in large]
        return [_standardised(self.Z[rows]) for rows in parts if rows.any()]

    def _scores(self, r_squared: np.ndarray, classes: list[np.ndarray], size: int) -> np.ndarray:
        """Turn the F test of the classes' separate regressions into a penalised score."""
        n_terms, k = size * (size + 1) // 2, len(classes)
        df = max(sum(map(len, classes)) - k * (n_terms + 1), 1)
        searched = len(self.candidates) if size == 1 else min(self.Z.shape[1], SEARCH_POOL)
        penalty = np.log(searched) + FURTHER_PARTNER_COST * (size - 1)
        return neg_log_p(r_squared, max(k - 1, 1) * n_terms, df) - penalty

    def best_scores(self, sets: np.ndarray, is_used: np.ndarray | bool = True) -> np.ndarray:
        """Return each variable's best score over `sets` of partners of one size, in some units."""
        size, best = sets.shape[1], np.zeros(self.Z.shape[1], np.float32)
        classes = self._classes(size, is_used)
        for r_squared in class_gains(classes, sets, slice(None), margin=self.margins):
            np.maximum(best, r_squared.max(axis=0), out=best)
        return self._scores(best * (1 + self.margins), classes, size)

    def search(self, permutation: int = 0) -> Searched:
        """Search under the real labels or, from number 1 on, under a permutation of them."""
        rng, y = np.random.default_rng([self.seed, 2, permutation]), self.design.y
        whole = replace(self, Z=self.Z[self.design.permutation(rng)]) if permutation else self
        partner_sets = [self.candidates[:, None]]
        best, second_largest = whole.best_scores(partner_sets[0]), np.sort(np.bincount(y))[-2]
        sizes = [s for s in (2, 3) if second_largest >= FEWEST_UNITS[s] and s < len(best)]
        if not sizes:
            return Searched(partner_sets, best)
        leaders = np.argsort(-best, kind="stable")[: int(self.effort * MOST_WITH_SEVERAL_PARTNERS)]
        narrow, codes = whole.only(leaders), np.unique(y, return_inverse=True)[1]
        winners = _selected_projections(narrow.Z, codes.astype(np.int8), best[leaders], rng)
        # QDA is blind to three variables that act only as a whole, so leading pairs need no win.
        affordable = int(np.sqrt(self.effort * TRIPLES_BUDGET / (codes.max() + 1) / narrow.Z.size))
        pairs = np.column_stack(np.triu_indices(min(len(leaders), affordable), 1))
        for size in sizes:
            subsets = list(itertools.combinations(range(winners.shape[1]), size))
            chosen = winners[:, subsets].reshape(-1, size)
            chosen = np.unique(np.vstack([chosen, pairs]) if size == 2 else chosen, axis=0)
            best[leaders] = np.maximum(best[leaders], narrow.best_scores(chosen))
            partner_sets.append(leaders[chosen])
        return Searched(partner_sets, best)

    def test(self, n_jobs: int | None, report: Callable[..., None]) -> Searched:
        """Search, and replace each score by its permutation −log p.

        As in Besag and Clifford's (1991) sequential test, the permutations stop early if the first
        few show nothing promising. `report` is told the searches done before and in each batch.
        """
        searches: list[Searched] = []
        for batch in range(FIRST_SEARCHES), range(FIRST_SEARCHES, ALL_SEARCHES):
            searches += run_tasks(self.search, batch, n_jobs, partial(report, batch.start))
            found, *null = (each.scores for each in searches)
            scores = against_permutations(found, np.array(null))
            if not passes(scores, PROMISING_RATE).any():
                break
        return Searched(searches[0].partner_sets, scores)

    def best_partners(self, tried: list[np.ndarray], columns: np.ndarray) -> dict[int, np.ndarray]:
        """Find the set of partners, among those `tried`, that gave each column its score."""
        best, scores, margins = [], [], self.margins[columns]
        for partner_sets in tried:
            classes = self._classes(size := partner_sets.shape[1])
            r_squared = np.vstack(list(class_gains(classes, partner_sets, columns, None, margins)))
            best.append(partner_sets[r_squared.argmax(axis=0)])
            scores.append(self._scores(r_squared.max(axis=0) * (1 + margins), classes, size))
        return {columns[j]: best[size][j] for j, size in enumerate(np.argmax(scores, axis=0))}
