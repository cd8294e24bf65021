"""More on the variables that lead the list: their partners and their stability."""

from functools import partial

import numpy as np

from rpcore.parallel import Progress, run_tasks
from rpcore.variables.interactions import Found, Interactions
from rpcore.variables.scoring import Scoring
from rpcore.variables.single_tests import Evidence, combined
from rpcore.variables.table import ROLES, passes

RESAMPLES = 20
STABLE_TOP = 10
FEWEST_RESAMPLED = 500  # leading variables; the others hardly ever reach the top
MOST_PARTNERED = 2000
MOST_PAIRS = 10

Contexts = dict[int, np.ndarray]
"""The partners of each variable that has any, strongest interaction first."""


def leading_contexts(interactions: Interactions, found: Found, evidence: Evidence) -> Contexts:
    """Of the variables whose interaction is their strongest evidence, or would pass by itself."""
    own = evidence["interaction"]
    alone = np.max([combined(evidence, tests) for tests in list(ROLES.values())[:-1]], axis=0)
    wanted = np.flatnonzero((combined(evidence, ROLES["interaction"]) > alone) | passes(own))
    wanted = wanted[np.argsort(-own[wanted], kind="stable")][:MOST_PARTNERED]
    if not len(wanted):
        return {}
    return dict(zip(wanted, interactions.best_contexts(found, wanted), strict=True))


def working_pairs(contexts: Contexts, evidence: Evidence) -> list[list[int]]:
    """The strongest pairs in which both variables pass, and would by their interactions alone."""
    is_clear = passes(evidence["interaction"]) & passes(combined(evidence))
    pairs = [(min(j, c[0]), max(j, c[0])) for j, c in contexts.items() if len(c) == 1]
    return [[a, b] for a, b in dict.fromkeys(pairs) if is_clear[a] and is_clear[b]][:MOST_PAIRS]


def stability(
    scoring: Scoring, scores: np.ndarray, contexts: Contexts, n_jobs: int | None, progress: Progress
) -> np.ndarray:
    """The share of subsamples in which each variable is among as many as pass, or the top ten."""
    top = max(passes(scores).sum(), min(STABLE_TOP, len(scores) // 4), 1)
    order = np.argsort(-scores, kind="stable")
    used = [contexts[j] for j in order[:FEWEST_RESAMPLED] if j in contexts]
    sizes = sorted({len(context) for context in used})
    by_size = [np.unique([c for c in used if len(c) == size], axis=0) for size in sizes]
    columns = np.unique(np.concatenate([order[: max(2 * top, FEWEST_RESAMPLED)], *used]))
    resample = partial(scoring.resampled_places, columns, by_size)
    places = run_tasks(resample, range(RESAMPLES), n_jobs, progress, local=True)
    shares = np.zeros(len(scores))
    shares[columns] = (np.array(places) <= top).mean(axis=0)
    return shares
