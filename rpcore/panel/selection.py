"""A few named variables that classify, and an error that pays for having chosen them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.words import counted, quoted
from rpcore.evaluation.assessment import judge
from rpcore.evaluation.cross_validation import FoldVotes, plurality
from rpcore.evaluation.holdout import MOST_FOLDS, Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import interval_in_words
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.panel.classifier import (
    PanelClassifier,
    discriminant_probabilities,
    learn_discriminant,
    learn_scale,
)
from rpcore.parallel import Progress, run_tasks
from rpcore.variables.evening import copies, evened, with_levels_mixed
from rpcore.variables.ranking import score_variables
from rpcore.variables.sentences import NEAR_COPY, in_a_sentence, with_full_name

SIZES = 1, 2, 3, 5, 8, 12, 20
SHORTLIST = 200
PRICE = 0.002  # of the Brier score: what a further variable, or a curved boundary, must gain
NAMED_IN_A_SENTENCE = 8


class Setting(NamedTuple):
    size: int
    curved: bool


class _Trial(NamedTuple):
    """What one training set chose, and how each setting then classified the other rows."""

    order: np.ndarray
    probabilities: dict[Setting, np.ndarray]  # (all rows, classes)


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """A few variables that classify by themselves. `Analysis.panel` returns it.

    Attributes:
        variables: their names, best first.
        frequency: for each variable that some fold chose, the share of the folds that did.
        evaluation: held out, with the choice of the variables and of their number repeated
            inside each fold.
        model: fitted to all rows of these variables alone.
        curve: the held-out error at each fixed size.
        full_names: of the variables in `table`, where the file gives them.
    """

    variables: list[str]
    frequency: pd.Series
    evaluation: Evaluation
    model: PanelClassifier
    curve: pd.DataFrame
    full_names: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Panel: {self.answer}>"

    @property
    def error(self) -> float:
        return self.evaluation.error

    @property
    def interval(self) -> tuple[float, float]:
        return self.evaluation.interval

    @property
    def table(self) -> pd.DataFrame:
        """The panel's variables first, then those that only some folds chose."""
        names = pd.Index(dict.fromkeys([*self.variables, *self.frequency.index]), name="variable")
        columns = {
            "in the panel": names.isin(self.variables),
            "chosen in folds": self.frequency.reindex(names, fill_value=0),
        }
        table = pd.DataFrame(columns, names)
        if self.full_names:
            table.insert(0, "full name", names.map(self.full_names))
        return table

    def title(self, variable: str) -> str:
        return with_full_name(variable, self.full_names)

    @property
    def answer(self) -> str:
        count, result = len(self.variables), self.evaluation
        titles = [in_a_sentence(name, self.full_names) for name in self.variables]
        names = quoted(titles)
        if count > NAMED_IN_A_SENTENCE:
            names = f"led by {quoted(titles[:3])}"
        return (
            f"A panel of {counted(count, 'variable')}, {names}, has {result.judged_error:.1%} "
            f"{result.judged_name} {interval_in_words(result.judged_interval)}, against "
            f"{result.guessing_error:.1%} for guessing."
            + " That is every variable: no fewer did as well."
            * (count == len(result.holdout.data.variables) > 1)
        )


def _distinct_leaders(X: np.ndarray, scores: np.ndarray, normalise: str) -> np.ndarray:
    shortlist = np.argsort(-scores, kind="stable")[:SHORTLIST]
    ranks = stats.rankdata(learn_scale(X[:, shortlist], normalise)[1], axis=0)
    Z = learn_scale(ranks, "none")[1]
    is_copy = np.abs(Z.T @ Z / len(Z)) > NEAR_COPY
    kept: list[int] = []
    for candidate in range(len(shortlist)):
        if len(kept) < SIZES[-1] and not is_copy[candidate, kept].any():
            kept.append(candidate)
    return shortlist[kept]


def _try_settings(
    holdout: Holdout,
    values: np.ndarray,
    counts: np.ndarray,
    normalise: str,
    settings: list[Setting],
    left_out: tuple[int, ...],
) -> _Trial:
    """The variables are ranked as the list ranks them, and classify by their `values`."""
    data = holdout.data
    is_used = np.ones(len(data.y), bool)
    for fold in left_out:
        is_used[holdout.splits[fold][1]] = False
    X, y = data.X[is_used], data.y[is_used]
    covariates = holdout.covariates.table[is_used] if holdout.covariates else None
    scores = score_variables(
        X, y, data.subjects[is_used], holdout.seed, covariates=covariates, normalise=normalise
    )
    order, probabilities = _distinct_leaders(values[is_used], scores, normalise), {}
    rows, leaders = np.flatnonzero(is_used).repeat(counts[is_used]), values[:, order]
    for size, curved in settings:
        learned = learn_discriminant(leaders[rows, :size], data.y[rows], curved, normalise)
        probabilities[Setting(size, curved)] = discriminant_probabilities(
            leaders[:, :size], learned
        )
    return _Trial(order, probabilities)


def _best_setting(holdout: Holdout, point: WorkingPoint, trials: dict[int, _Trial]) -> Setting:
    """By the Brier score on each fold, of the trial that left that fold out."""
    tests, k = [holdout.splits[fold][1] for fold in trials], len(holdout.data.classes)
    y = holdout.data.y[np.concatenate(tests)]
    weights, truth = point.weights(y, k), np.eye(k)[y]

    def cost(setting: Setting) -> float:
        parts = zip(trials.values(), tests, strict=True)
        probabilities = np.vstack([trial.probabilities[setting][test] for trial, test in parts])
        return weights @ ((probabilities - truth) ** 2).sum(axis=1) / 2 + PRICE * sum(setting)

    return min(next(iter(trials.values())).probabilities, key=cost)


def choose_panel(
    holdout: Holdout,
    point: WorkingPoint,
    label: str,
    normalise: str,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Panel | str:
    """The panel, or the reason why there is none.

    The cross-validation is nested. The training set without folds i and j serves as an inner one
    of both, so five outer folds need only ten inner rankings.
    """
    holdout = holdout.first_rounds()
    data, numbers = holdout.data, range(holdout.round_size)
    if holdout.round_size < MOST_FOLDS:
        return f"There is no panel: testing one needs {MOST_FOLDS} subjects in every class."
    sizes = sorted({min(size, len(data.variables)) for size in SIZES})
    settings = [Setting(*pair) for pair in product(sizes, (False, True))]
    sets = [left_out for count in range(3) for left_out in combinations(numbers, count)]
    values, repeats = with_levels_mixed(data.X, data.y, normalise), copies(holdout)
    holdout = evened(replace(holdout, levels=None), repeats)
    task = partial(_try_settings, holdout, values, repeats, normalise, settings)
    trials = dict(zip(sets, run_tasks(task, sets, n_jobs, progress), strict=True))

    def held_out(choices: list[Setting]) -> Evaluation:
        folds = []
        for fold, setting in enumerate(choices):
            shares = trials[fold,].probabilities[setting][holdout.splits[fold][1]]
            even = plurality(len(data.classes))
            folds.append(FoldVotes(shares.argmax(axis=1), shares, even, shares[:0], data.y[:0]))
        return judge(holdout, folds, point, label)

    def inner_trials(fold: int) -> dict[int, _Trial]:
        return {i: trials[min(i, fold), max(i, fold)] for i in numbers if i != fold}

    choices = [_best_setting(holdout, point, inner_trials(fold)) for fold in numbers]
    evaluation = held_out(choices)
    if not evaluation.has_skill:
        return "There is no panel: no short list of variables clearly tells the classes apart."
    size, curved = _best_setting(holdout, point, {fold: trials[fold,] for fold in numbers})
    columns = trials[()].order[:size]
    chosen = data._replace(X=values[:, columns], variables=data.variables[columns])
    model = PanelClassifier(curved, normalise)
    rows = np.arange(len(data.y)).repeat(repeats)
    model.fit(chosen.table(rows), data.classes[data.y[rows]])
    counts = Counter(
        name
        for fold, setting in enumerate(choices)
        for name in data.variables[trials[fold,].order[: setting.size]]
    )
    frequency = pd.Series(dict(counts.most_common())) / len(choices)
    curve = [held_out([Setting(each, curved)] * len(choices)) for each in sizes]
    table = pd.DataFrame(
        {"error": [result.judged_error for result in curve]}, pd.Index(sizes, name="variables")
    )
    return Panel(chosen.variables.tolist(), frequency, evaluation, model, table)
