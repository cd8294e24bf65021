"""The panel: a few variables that classify, with an error that allows for having chosen them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator

from rpcore.data.dataset import DataError
from rpcore.data.words import counted, quoted
from rpcore.ensemble.threshold import Threshold
from rpcore.evaluation.assessment import judge
from rpcore.evaluation.fitting import last_step
from rpcore.evaluation.holdout import MOST_FOLDS, Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import interval_in_words
from rpcore.evaluation.working_point import WorkingPoint
from rpcore.panel.elimination import LARGEST_PANEL
from rpcore.panel.formula import score_formula
from rpcore.panel.search import CURVED, LASSO, SCORE, PanelSearch, unfitted
from rpcore.panel.winners_curse import CRITICAL_Z, Discounted, lucky_share, z_score
from rpcore.parallel import Progress
from rpcore.preparation.encoding import only
from rpcore.preparation.normalising import AS_MEASURED
from rpcore.variables.sentences import in_a_sentence

# In the Brier score: what a method must gain over the simple score, and a doubling of the size.
METHOD_PRICES = pd.Series({SCORE: 0, CURVED: 0.003, LASSO: 0.005})
DOUBLING_PRICE, NEGLIGIBLE_GAIN = 0.01, 0.002
NAMED_IN_A_SENTENCE = 8
NOTABLE_LUCK, MOSTLY_LUCK = 0.05, 0.5  # shares of the apparent skill


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """A few variables that classify by themselves. `Analysis.panel` returns it.

    Attributes:
        variables: their names: those that were asked for, then the others, best first.
        frequency: for each variable that some fold chose, the share of the folds that did.
        evaluation: held out, with the choice of the variables repeated inside each fold.
        model: fitted to all rows of these variables alone.
        curve: at each size the held-out `error`, and that of the `lasso`.
        method: "score", "curved" or, where that did best, "lasso". Empty in an older project.
        full_names: of the variables in `table`, where the file gives them.
    """

    variables: list[str]
    frequency: pd.Series
    evaluation: Evaluation
    model: BaseEstimator
    curve: pd.DataFrame
    method: str = ""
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
    def luck(self) -> float:
        """The share of the apparent skill that the figures leave out, as the winner's curse."""
        return getattr(self.evaluation, "luck", 0.0)

    @property
    def table(self) -> pd.DataFrame:
        """The panel's variables first, then those that only some folds chose."""
        names = pd.Index(dict.fromkeys([*self.variables, *self.frequency.index]), name="variable")
        table = pd.DataFrame({"in the panel": names.isin(self.variables)}, names)
        table["chosen in folds"] = self.frequency.reindex(names, fill_value=0)
        if self.full_names:
            table.insert(0, "full name", names.map(self.full_names))
        return table

    def title(self, variable: str) -> str:
        return in_a_sentence(variable, self.full_names)

    @property
    def answer(self) -> str:
        """The panel's variables and its held-out figures, in a few sentences."""
        count, result = len(self.variables), self.evaluation
        titles = [self.title(name) for name in self.variables]
        names = quoted(titles) if count <= NAMED_IN_A_SENTENCE else f"led by {quoted(titles[:3])}"
        opening, found = "It", f"'{result.positive}'"
        if result.positive is None:
            opening, found = "Averaged over the classes, it", "each"
        answer = (
            f"A panel of {counted(count, 'variable')}, {names}, has {result.judged_error:.1%} "
            f"{result.judged_name} in held-out samples {interval_in_words(result.judged_interval)}"
            f", against {result.guessing_error:.1%} for guessing. {opening} detects "
            f"{result.sensitivity:.1%} of {found} (sensitivity) and rules out "
            f"{result.specificity:.1%} of the rest (specificity)."
        )
        if count == len(result.holdout.data.variables) > 1:
            answer += " It has every variable."
        if self.luck >= NOTABLE_LUCK:
            answer += " The evidence for it is slim, so these figures are corrected for luck."
        return answer + " Treat it as no more than a lead." if self.luck >= MOSTLY_LUCK else answer

    def formula(self, threshold: Threshold) -> str | None:
        """Write out a linear panel's score, at the saved model's `threshold_in_use`."""
        if self.method not in (SCORE, LASSO):
            return None
        data = self.evaluation.holdout.data
        data = only(data, data.variables.get_indexer(self.variables))
        return score_formula(self.model, data, threshold, self.evaluation.working_point.positive)

    def methods_sentence(self) -> str:
        """Say how the panel was chosen and judged, for the methods of a paper."""
        return " ".join(self._steps())

    def _steps(self) -> Iterator[str]:
        """Yield a sentence for each step. An older project's panel had fewer."""
        model, folds = last_step(self.model), self.evaluation.holdout.description
        elimination = "recursive feature elimination (Guyon et al., 2002)"
        rules = {LASSO: "the lasso (Tibshirani, 1996)", "": "their place in the list"}
        rule = rules.get(self.method, f"{elimination}, with ridge and kernel ridge regression")
        yield f"The panel's variables, other than any that were imposed, were chosen by {rule}."
        shape = "quadratic" if model.curved else "linear"
        kernel = ", averaged with kernel ridge regression" if self.method == CURVED else ""
        yield f"It uses regularised {shape} discriminant analysis (Friedman, 1989){kernel}."
        if "reference" in model.learned_:
            contrasts = "differences" if model.measurement == "spectra" else "ratios"
            yield f"Of the measured values, it uses only their {contrasts} within a sample."
            yield "The last variable was replaced by a stable reference if that fitted better."
        if self.method and model.measurement not in AS_MEASURED:
            yield "It works on the log scale, with a non-detect at half the variable's minimum."
            yield "If the classes' size factors differed, they were first made alike."
        yield f"Errors were measured on {folds}; each training fold chose its variables anew."
        if self.method:
            yield "The Brier score in those folds chose the method and, unless given, the size."
            yield "The figures were corrected for the winner's curse (Zhong and Prentice, 2008)."


def default_size(losses: pd.Series) -> int:
    """Choose the smallest size that is about as good as any, from the loss at each.

    The best size of a flat curve is a draw, so the sizes are averaged by how good they are.
    """
    doublings = np.log2(losses.index.to_numpy(float))
    middle = softmax(-losses.to_numpy() / DOUBLING_PRICE - doublings) @ doublings
    as_good_as_any = np.argmax(losses <= losses.min() + NEGLIGIBLE_GAIN)
    return int(losses.index[min(np.abs(doublings - middle).argmin(), as_good_as_any)])


def check_request(variables: pd.Index, size: int | None, include: Sequence[object]) -> None:
    """Refuse a size or a forced variable that no panel of these variables can have."""
    if unknown := [name for name in include if name not in variables]:
        raise DataError(f"The panel cannot include {quoted(unknown)}: there is no such variable.")
    fewest, most = max(len(include), 1), min(len(variables), LARGEST_PANEL)
    if size is not None and not (isinstance(size, Integral) and fewest <= size <= most):
        raise DataError(f"The panel must have from {fewest} to {most} variables, not {size}.")


def _brier_score(result: Evaluation) -> float:
    """Weigh the classes as the working point does."""
    k = len(result.classes)
    squares = ((result.shares - np.eye(k)[result.truth]) ** 2).sum(axis=1)
    return result.working_point.weights(result.truth, k) @ squares / 2


def choose_panel(
    holdout: Holdout,
    point: WorkingPoint,
    label: str,
    kind: str,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    size: int | None = None,
    include: Sequence[object] = (),
    once: Callable[[Callable[[], Any]], Any] = lambda compute: compute(),
) -> Panel | str:
    """Choose the panel, or say why there is none.

    At each size, the method with the lowest held-out Brier score wins. The panel of the default
    size must then tell the classes apart, whatever size was asked for.

    Args:
        size, include: as `check_request` has accepted them.
        once: may keep the result of the search, which serves every size.
    """
    data = holdout.data
    if holdout.round_size < MOST_FOLDS:
        return f"There is no panel: testing one needs {MOST_FOLDS} subjects in every class."
    search = PanelSearch(holdout, kind, data.variables.get_indexer(list(include)))
    *trials, (final, _) = once(lambda: search.run(n_jobs, progress))
    more = [size] if size and size not in search.sizes else []
    votes = [found | search.votes(i, orders, more) for i, (orders, found) in enumerate(trials)]
    judged = partial(judge, search.holdout, point=point, label=label)
    results = {key: judged([fold[key] for fold in votes]) for key in votes[0]}
    losses = pd.Series({key: _brier_score(each) for key, each in results.items()}).unstack()
    losses += METHOD_PRICES
    methods, usual = losses.idxmin(axis=1), default_size(losses.min(axis=1).loc[search.sizes])
    tested = results[usual, methods[usual]]
    if not tested.has_skill or (z := z_score(tested.p_value, final.q_value)) <= CRITICAL_Z:
        return "There is no panel: no short list of variables clearly tells the classes apart."

    luck, size, method = lucky_share(z), size or usual, methods[size or usual]
    results = {key: Discounted.of(each, luck) for key, each in results.items()}
    errors = [[results[n, m].judged_error for m in (best, LASSO)] for n, best in methods.items()]
    curve = pd.DataFrame(errors, methods.index.rename("variables"), ["error", "lasso"])
    chosen = only(search.table, search.columns(final, size, method, search.rows))
    model = unfitted(chosen, method == CURVED, kind)
    model.fit(chosen.table(search.rows), data.classes[data.y[search.rows]])
    folds = zip(trials, search.holdout.splits, strict=True)
    picks = [search.columns(orders, size, method, train) for (orders, _), (train, _) in folds]
    counts = data.variables[np.concatenate(picks)].value_counts().rename(None).rename_axis(None)
    frequency = counts / len(trials)
    return Panel(chosen.variables.tolist(), frequency, results[size, method], model, curve, method)
