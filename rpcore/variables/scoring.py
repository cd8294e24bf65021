"""One score for each variable: its strongest evidence, alone or within a selected projection."""

import itertools

import numpy as np
from scipy import stats

from rpcore.data.resampling import subsample
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.evidence import testable_classes
from rpcore.ensemble.projections.sparse import Axis
from rpcore.ensemble.rows import Rows
from rpcore.ensemble.screening import RankTable
from rpcore.ensemble.search import BlockSearch

SEARCH_ROUNDS = 4
SEARCH_DIMENSION = 4
SEARCH_BLOCKS = 16
SEARCH_CANDIDATES = 50
RESAMPLED_SHARE = 2 / 3
PAIR_BUDGET = 5e8  # rows × variables × partners


def _selected_projections(
    table: RankTable, leads: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Axis-aligned QDA winners (count, d), each round on new subjects and led by the last."""
    p = len(leads)
    d = min(SEARCH_DIMENSION, p)
    weights = (stats.rankdata(-leads) + 3) ** -1.5
    weights = 0.7 * weights / weights.sum() + 0.3 / p
    winners = []
    for _ in range(SEARCH_ROUNDS):
        index = subsample(table.y, table.subjects, RESAMPLED_SHARE, rng)
        index = index[np.argsort(table.y[index], kind="stable")]
        rows = Rows(table.y[index], table.subjects[index])
        sampler = Axis(table.Z[index], rows, d)
        sampler.favour(weights)
        (committee,) = BlockSearch(BASES["qda"], sampler, rows, SEARCH_CANDIDATES, rng).run(
            SEARCH_BLOCKS
        )
        winners.append(committee.winners["entries"][:, 0].T)
        wins = np.bincount(winners[-1].ravel(), minlength=p)
        weights = 0.5 * weights + 0.4 * wins / wins.sum() + 0.1 / p
    return np.sort(np.vstack(winners), axis=1)


def score(table: RankTable, rng: np.random.Generator) -> np.ndarray:
    """Evidence in a context pays for the search that found the context, more for a larger one."""
    best, p = table.leads(PAIR_BUDGET), table.Z.shape[1]
    if p < 3 or len(testable_classes(table.y, 2)) < 2:
        return best
    winners = _selected_projections(table, best, rng)
    for size in range(2, winners.shape[1]):
        subsets = list(itertools.combinations(range(winners.shape[1]), size))
        contexts = np.unique(winners[:, subsets].reshape(-1, size), axis=0)
        best = np.maximum(best, table.evidence(contexts) - np.log(p) - 1.5 * (size - 1))
    return best
