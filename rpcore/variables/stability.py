"""Measure how often a variable stays near the top of the list when subjects are left out.

This is stability selection (Meinshausen and Bühlmann, 2010). Only the leading variables are scored
again, with the same surrogate variables and partners, so it flatters a little.
"""

import numpy as np
from scipy import stats

from rpcore.data.resampling import subsample
from rpcore.parallel import Progress, run_tasks
from rpcore.variables.combining import combined, passes
from rpcore.variables.interactions import RESAMPLED_SHARE, Interactions
from rpcore.variables.single_tests import SingleTests

RESAMPLES = 20
STABLE_TOP = 10
FEWEST_RESCORED = 500  # leading variables; the others hardly ever reach the top
MOST_RESAMPLED_UNITS = 20_000


def stability(
    single: SingleTests,
    interactions: Interactions | None,
    scores: np.ndarray,
    partners: dict[int, np.ndarray],
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> np.ndarray:
    """Find each variable's share of subsamples in the top k: as many as pass, or else ten."""
    top = max(passes(scores).sum(), min(STABLE_TOP, len(scores) // 4), 1)
    order, design = np.argsort(-scores, kind="stable"), single.measurements.design
    used = [partners[j] for j in order[:FEWEST_RESCORED] if j in partners]
    columns = np.unique(np.concatenate([order[: max(2 * top, FEWEST_RESCORED)], *used]))
    by_size = [[each for each in used if len(each) == size] for size in set(map(len, used))]
    partner_sets = [columns.searchsorted(np.unique(sets, axis=0)) for sets in by_size]
    share = min(RESAMPLED_SHARE, MOST_RESAMPLED_UNITS / len(design.y))

    def is_near_top(resample: int) -> np.ndarray:
        """Test the leading variables again in one subsample."""
        rng = np.random.default_rng([seed, 3, resample])
        units = subsample(design.y, design.subjects, share, rng)
        part = single.measurements.take(units, columns)
        results = SingleTests(part, single.surrogates[units]).unpermuted
        if interactions and partner_sets:
            narrow = interactions.only(columns)
            is_used = np.isin(narrow.design.subjects, design.subjects[units])
            each = [narrow.best_scores(sets, is_used) for sets in partner_sets]
            results["interaction"] = np.max(each, axis=0)
        found = combined(results)
        return (found > 0) & (stats.rankdata(-found, "min") <= top)

    hits = run_tasks(is_near_top, range(RESAMPLES), n_jobs, progress, local=True)
    return np.bincount(columns, np.mean(hits, axis=0), len(scores))
