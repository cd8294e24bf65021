"""The list of the variables that differ between the classes."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rpcore.data.labelled import Seed, labelled, seed_from
from rpcore.parallel import Progress, cancellable, serial_blas
from rpcore.variables import table
from rpcore.variables.combining import TestResults, combined, passes, role_scores
from rpcore.variables.interactions import ALL_SEARCHES, Interactions
from rpcore.variables.measurements import Measurements
from rpcore.variables.single_tests import SingleTests
from rpcore.variables.stability import RESAMPLES, stability

MOST_PARTNERED, MOST_PAIRS = 2000, 10


def quick_scores(single: SingleTests, seed: int, effort: float = 1) -> np.ndarray:
    """Combine the tests of the tested variables, without any permutation."""
    interactions = Interactions.of(single, seed, effort)
    together = {"interaction": interactions.search().scores} if interactions else {}
    return combined(single.unpermuted | together).clip(0)


@serial_blas()
def score_variables(X: ArrayLike, y: ArrayLike, random_state: Seed = None) -> np.ndarray:
    """Score each variable by the tests of `rank_variables`, without any permutation.

    A higher score is stronger evidence. It is quick, and fit for ordering, but it is no p-value.
    """
    data = labelled(X, y, None)
    scores = np.zeros(len(data.variables))
    if (measurements := Measurements(data, None, "auto", None)).can_be_tested:
        single = SingleTests(measurements)
        scores[measurements.tested] = quick_scores(single, seed_from(random_state))
    return scores


def _in_interactions(results: TestResults) -> np.ndarray:
    """Find the variables whose interaction is their best evidence, or passes; strongest first."""
    own, is_best = results["interaction"], role_scores(results).idxmax(axis=1) == "interaction"
    found = np.flatnonzero(is_best | passes(own))
    return found[np.argsort(-own[found], kind="stable")][:MOST_PARTNERED]


def _working_pairs(partners: dict[int, np.ndarray], results: TestResults) -> list[list[int]]:
    """Find the strongest pairs in which both variables pass, and would by interaction alone."""
    is_clear = passes(results["interaction"]) & passes(combined(results))
    pairs = (tuple(sorted([j, *others])) for j, others in partners.items() if len(others) == 1)
    return [[a, b] for a, b in dict.fromkeys(pairs) if is_clear[a] and is_clear[b]][:MOST_PAIRS]


@serial_blas()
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
    early: Callable[[pd.DataFrame], object] | None = None,
) -> pd.DataFrame:
    """Test every variable, and say why and by how much it differs between the classes.

    Args:
        X: values (samples, variables). NaN marks a missing value, and a Categorical column is
            one variable.
        y: the class of each sample. Two samples to a class are enough.
        groups: the subject of each sample. A subject's samples of one class are averaged, and
            those of different classes are compared within the subject.
        n_jobs: workers. They do not change the result.
        random_state: the seed of the permutations and resamples.
        covariates: a table (samples, columns) to adjust for. Text, categories and booleans are
            factors, such as a batch; numbers enter linearly. Missing values are allowed.
        normalise: as for `Normaliser`.
        error_rate: "discovery" selects by `q_value`, and "family" by `p_value`.
        level: the largest such value that is selected.
        contrast: a class to set against the rest, or two, the first against the second. Of two
            classes, it is by default the positive one, as in `evaluate`.
        progress: told (steps done, steps in all). It cancels the work by raising.
        early: given a first table, in which each variable has been tested alone. Its
            `attrs["is_complete"]` is False and its `stability` NaN. What passes in it passes in
            the last.

    Returns:
        One row to a variable, best first. `selected` is boolean; `role`, `higher_in`,
        `class_shares` and `partners` are text; the other columns are floats.

        score: −log `raw_p_value`.
        stability: the share of resamples of the subjects in which it stays near the top.
        p_value: adjusted for the family-wise error rate (Holm).
        selected: whether it passes.
        raw_p_value: all its tests combined, not adjusted for the number of variables.
        q_value: adjusted for the false discovery rate (Benjamini and Hochberg).
        role: its strongest test: "level" (the mean), "spread", "detection", "category" or
            "interaction"; or "untested". It is "interaction" only if the variable would not pass
            alone, and "detection" wherever the classes differ by half in the share detected.
        higher_in: the class with the highest adjusted mean; empty for the last three roles.
        class_shares: a class's share at each level. Only a table with categories has this column.
        effect, effect_low, effect_high: the positive class less the other, or the `contrast`,
            or of more classes `higher_in` less the others, with a 95% interval. It is a log2 fold
            change if `attrs["is_log2"]`, and otherwise in the variable's own units. The interval
            allows neither for the choice of the variable nor for that of the highest class.
        auc: the chance that a sample of `higher_in` has a larger value than another sample.
        partners: the variables that it works together with, joined by ", ".

        docs/variables.md lists the facts in `attrs`.

    Example:
        >>> wine = rpcore.load_example("wine")
        >>> rank_variables(wine.X, wine.y, random_state=0).query("selected")
    """
    table.check_error_rate(error_rate, level)
    data, seed = labelled(X, y, groups), seed_from(random_state)

    def report(before: int, done: int = 0, _: int = 0) -> None:
        if progress:
            progress(before + done, ALL_SEARCHES + RESAMPLES)

    def finished(rows: pd.DataFrame, is_complete: bool = True) -> pd.DataFrame:
        whole = table.whole_table(measurements, rows)
        whole.attrs = facts | {"n_classes": len(data.classes), "is_complete": is_complete}
        return table.reselect(whole, error_rate, level)

    with cancellable(partial(report, 0)):
        measurements = Measurements(data, covariates, normalise, contrast)
        facts = table.design_facts(measurements, covariates)
        if not measurements.can_be_tested:
            return finished(pd.DataFrame())
        single = SingleTests(measurements)
        results, interactions = single.results(seed), Interactions.of(single, seed)
        if interactions:  # their share of the error rate is set aside from the start
            results["interaction"] = np.zeros(len(measurements.tested))
        facts["tests"], facts["hidden_factors"] = list(results), single.surrogates.shape[1]
        is_moderated = single.tests["mean"][0].df > measurements.design.residual_df
        facts["shares_variances"] = bool(is_moderated.any())
        if early:
            early(finished(table.tested_rows(single, results), False).assign(stability=np.nan))

    names, partners = data.variables[measurements.tested], {}
    if interactions:
        tried, results["interaction"] = interactions.test(n_jobs, report)
        if len(interacting := _in_interactions(results)):
            partners = interactions.best_partners(tried, interacting)
        facts["pairs"] = [names[pair].tolist() for pair in _working_pairs(partners, results)]
    rows, so_far = table.tested_rows(single, results), partial(report, ALL_SEARCHES)
    rows["partners"] = {j: ", ".join(map(str, names[each])) for j, each in partners.items()}
    scores = rows["score"].to_numpy()
    rows["stability"] = stability(single, interactions, scores, partners, seed, n_jobs, so_far)
    return finished(rows)
