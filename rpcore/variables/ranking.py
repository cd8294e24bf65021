"""Which variables matter: the tested list."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rpcore.data.labelled import Seed, labelled, seed_from
from rpcore.parallel import Progress, cancellable, run_tasks, serial_blas
from rpcore.variables.interactions import SHUFFLES, against_shuffles
from rpcore.variables.leaders import (
    RESAMPLES,
    Contexts,
    leading_contexts,
    stability,
    working_pairs,
)
from rpcore.variables.measurements import compare_classes
from rpcore.variables.scoring import Scoring
from rpcore.variables.sentences import (
    level_finding,
    near_copies,
    ranking_answer,
    ranking_methods,
)
from rpcore.variables.table import (
    COLUMN_HELP,
    COLUMN_TITLES,
    ERROR_RATES,
    check_error_rate,
    describe_variables,
    facts,
    reselect,
    tabulate,
)

__all__ = [
    "COLUMN_HELP",
    "COLUMN_TITLES",
    "ERROR_RATES",
    "level_finding",
    "near_copies",
    "rank_variables",
    "ranking_answer",
    "ranking_methods",
    "reselect",
    "score_variables",
    "stream_ranking",
]


def score_variables(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    random_state: Seed = None,
    *,
    covariates: pd.DataFrame | ArrayLike | None = None,
    normalise: str | bool = "auto",
) -> np.ndarray:
    """Score each variable (variables,) by the tests of `rank_variables`, without any shuffle.

    A higher score is stronger evidence. It is quick, and fit for ordering, but it is no p-value.
    """
    data, seed = labelled(X, y, groups), seed_from(random_state)
    scores = np.zeros(len(data.variables))
    with serial_blas():
        comparison = compare_classes(data, covariates, normalise, None)
        if comparison.can_be_tested:
            scores[comparison.tested] = Scoring.of(comparison.measurements, seed).scores()
    return np.maximum(scores, 0)


def stream_ranking(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    *,
    covariates: pd.DataFrame | ArrayLike | None = None,
    normalise: str | bool = "auto",
    error_rate: str = "discovery",
    level: float = 0.05,
    contrast: object = None,
    progress: Progress | None = None,
) -> Iterator[pd.DataFrame]:
    """Yield the table of `rank_variables` twice: early, and when it is complete.

    In the early one each variable has been tested alone, `attrs["is_complete"]` is False, and
    `stability` is NaN. What passes in it also passes in the last.
    Where nothing can be tested there is only the complete table.
    """
    check_error_rate(error_rate, level)
    data, seed = labelled(X, y, groups), seed_from(random_state)

    def report(before: int, done: int = 0, _: int = 0) -> None:
        if progress:
            progress(before + done, 2 + SHUFFLES + RESAMPLES)

    def table(columns: dict[str, np.ndarray], **more: Any) -> pd.DataFrame:
        unmarked = tabulate(data.variables, comparison, columns, known | more)
        return reselect(unmarked, error_rate, level)

    with serial_blas(), cancellable(partial(report, 0)):
        comparison = compare_classes(data, covariates, normalise, contrast)
        known = facts(comparison, len(data.variables), covariates)
        known["n_classes"] = len(data.classes)
        if comparison.can_be_tested:
            scoring = Scoring.of(comparison.measurements, seed)
            evidence = scoring.checked_alone()
            columns = describe_variables(comparison, scoring, evidence)
    if not comparison.can_be_tested:
        yield table({}, is_complete=True)
        return
    known |= {
        "tests": list(evidence),
        "hidden_factors": scoring.single.factors.shape[1],
        "shares_variances": scoring.single.tests["mean"][0].is_moderated,
    }
    yield table(columns, is_complete=False)

    contexts: Contexts = {}
    names = data.variables[comparison.tested]
    if scoring.interactions:
        found, *null = run_tasks(scoring.search, range(1 + SHUFFLES), n_jobs, partial(report, 1))
        together = against_shuffles(found.evidence, np.array([each.evidence for each in null]))
        evidence["interaction"] = together
        with serial_blas():
            contexts = leading_contexts(scoring.interactions, found, evidence)
            columns = describe_variables(comparison, scoring, evidence)
        known["pairs"] = [names[pair].tolist() for pair in working_pairs(contexts, evidence)]
    columns["partners"] = np.full(len(names), "", object)
    for j, context in contexts.items():
        columns["partners"][j] = ", ".join(map(str, names[context]))
    scores, resampled = columns["score"], partial(report, 2 + SHUFFLES)
    columns["stability"] = stability(scoring, scores, contexts, n_jobs, resampled)
    yield table(columns, is_complete=True)


def rank_variables(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    *,
    covariates: pd.DataFrame | ArrayLike | None = None,
    normalise: str | bool = "auto",
    error_rate: str = "discovery",
    level: float = 0.05,
    contrast: object = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Test every variable, and say why and by how much it differs between the classes.

    Args:
        X: values (samples, variables). A gap is NaN. A Categorical column is one variable.
        y: the class of each sample. Two samples to a class are enough.
        groups: the subject of each sample. A subject's samples of one class are averaged, and
            those of different classes are compared within the subject.
        n_jobs: workers. They do not change the result.
        random_state: the seed of the shuffles and resamples.
        covariates: a table (samples, columns) to adjust for. Text, categories and booleans are
            factors, such as a batch; numbers enter linearly. Gaps are allowed.
        normalise: as for `Normaliser`.
        error_rate: "discovery" selects by `q_value`, and "family" by `p_value`.
        level: the largest such value that is selected.
        contrast: a class to set against the rest, or two, the first against the second. Of two
            classes, it is by default the positive one, as in `evaluate`.
        progress: told (steps done, steps in all). It cancels the work by raising.

    Returns:
        One row to a variable, best first. `selected` is boolean; `role`, `higher_in`,
        `class_shares` and `partners` are text; the other columns are floats.

        score: −log `raw_p_value`.
        stability: the share of resamples of the subjects in which it stays near the top.
        p_value: adjusted for the family-wise error rate (Holm).
        selected: whether it passes.
        raw_p_value: all its tests combined, not adjusted for the number of variables.
        q_value: adjusted for the false discovery rate (Benjamini and Hochberg).
        role: "level", "spread", "detection", "category" or "interaction"; or "untested".
        higher_in: the class with the highest adjusted mean; empty for the last two roles.
        class_shares: a class's share at each level. Only a table with categories has this column.
        effect, effect_low, effect_high: the positive class less the other, or the `contrast`,
            or of more classes `higher_in` less the others, with a 95% interval. It is a log2 fold
            change if `attrs["is_log2"]`, and otherwise in the variable's own units.
        auc: the chance that a sample of `higher_in` has a larger value than another sample.
        partners: the variables that it works together with, joined by ", ".

        docs/variables.md lists the facts in `attrs`.

    Example:
        >>> wine = rpcore.load_example("wine")
        >>> rank_variables(wine.X, wine.y, random_state=0).query("selected")
    """
    *_, table = stream_ranking(
        X,
        y,
        groups,
        n_jobs,
        random_state,
        covariates=covariates,
        normalise=normalise,
        error_rate=error_rate,
        level=level,
        contrast=contrast,
        progress=progress,
    )
    return table
