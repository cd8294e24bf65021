"""Which variables matter, tested against shuffled labels."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.labelled import Labelled, labelled, seed_from
from rpcore.data.resampling import shuffle_labels, subjects_per_class, subsample
from rpcore.ensemble.screening import RankTable
from rpcore.parallel import Progress, run_tasks, serial_blas
from rpcore.variables.scoring import RESAMPLED_SHARE, score

LEVEL = 0.05
SHUFFLES = 199
SHUFFLES_AT_A_TIME = 20
ENOUGH_EXCEEDANCES = 15  # from here on, no variable can reach LEVEL
RESAMPLES = 20
MOST_SUBJECTS = 2000
STABLE_TOP = 10


def scored_table(data: Labelled, seed: int) -> RankTable:
    share = MOST_SUBJECTS / len(np.unique(data.subjects))
    rows = subsample(data.y, data.subjects, min(share, 1), np.random.default_rng(seed))
    is_rare = subjects_per_class(data.y, data.subjects) <= MOST_SUBJECTS // 10
    rows = np.union1d(rows, np.flatnonzero(is_rare[data.y]))
    return RankTable.from_table(data.X[rows], data.y[rows], data.subjects[rows])


def observed_scores(table: RankTable, seed: int) -> np.ndarray:
    with serial_blas():
        return score(table, np.random.default_rng([seed, 0]))


def _best_by_chance(table: RankTable, seed: int, shuffle: int) -> float:
    rng = np.random.default_rng([seed, 1, shuffle])
    return score(replace(table, y=shuffle_labels(table.y, table.subjects, rng)), rng).max()


def _resampled_places(table: RankTable, seed: int, resample: int) -> np.ndarray:
    rng = np.random.default_rng([seed, 2, resample])
    rows = subsample(table.y, table.subjects, RESAMPLED_SHARE, rng)
    scores = score(table.take(rows), rng)
    return np.where(scores > 0, stats.rankdata(-scores, "min"), np.inf)


def score_variables(X: Any, y: Any, groups: Any = None, random_state: Any = None) -> np.ndarray:
    """The score of `rank_variables` for each variable, without the test."""
    seed = seed_from(random_state)
    table = scored_table(labelled(X, y, groups), seed)
    return observed_scores(table, seed)[table.column_of]


def rank_variables(
    X: Any,
    y: Any,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    *,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Rank the variables, and say which of them stand out from chance.

    Of more than 2,000 subjects, a stratified 2,000 are used, and all those of a rare class.

    Returns one row to a variable, best first:
        score: the strength of the evidence, alone or together with other variables.
        stability: the share of resamples of the subjects in which the variable is near the top.
        p_value: how often the best of all variables scores as high under shuffled labels.
        selected: whether `p_value` is at most 0.05.
    """
    data, seed = labelled(X, y, groups), seed_from(random_state)
    table = scored_table(data, seed)
    scores = observed_scores(table, seed)

    def report(done: int, _: int) -> None:
        if progress:
            progress(len(chance) + done, SHUFFLES + RESAMPLES)

    chance = np.empty(0)
    while len(chance) < SHUFFLES and np.sum(chance >= scores.max()) < ENOUGH_EXCEEDANCES:
        batch = range(len(chance), min(len(chance) + SHUFFLES_AT_A_TIME, SHUFFLES))
        chance = np.r_[
            chance, run_tasks(partial(_best_by_chance, table, seed), batch, n_jobs, report)
        ]
    # The slack counts as ties the scores that differ only by rounding.
    exceedances = (chance >= scores[:, None] * (1 - 1e-4)).sum(axis=1)
    p_values = (1 + exceedances) / (1 + len(chance))
    selected = p_values <= LEVEL
    places = run_tasks(partial(_resampled_places, table, seed), range(RESAMPLES), n_jobs, report)
    top = max(selected.sum(), min(STABLE_TOP, len(scores) // 4), 1)
    columns = {
        "score": scores,
        "stability": (np.array(places) <= top).mean(axis=0),
        "p_value": p_values,
        "selected": selected,
    }
    ranking = (
        pd.DataFrame(columns).iloc[table.column_of].set_axis(data.variables.rename("variable"))
    )
    return ranking.sort_values("score", ascending=False, kind="stable")
