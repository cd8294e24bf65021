"""A few named variables that classify, and an error that pays for having chosen them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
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
from rpcore.panel.elimination import STEPS
from rpcore.panel.formula import score_formula
from rpcore.panel.search import CURVED, LASSO, SCORE, SIZES, Search, only, unfitted
from rpcore.panel.winners_curse import CRITICAL, Discounted, lucky_share, strength
from rpcore.parallel import Progress
from rpcore.variables.sentences import in_a_sentence, with_full_name

__all__ = ["SIZES", "Panel", "choose_panel"]

# In the Brier score: what a method must gain over the simple score, and a doubling of the size.
METHOD_PRICES = pd.Series({SCORE: 0, CURVED: 0.003, LASSO: 0.005})
DOUBLING_PRICE, NEGLIGIBLE_GAIN = 0.01, 0.002
NAMED_IN_A_SENTENCE = 8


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
        names = quoted(titles) if count <= NAMED_IN_A_SENTENCE else f"led by {quoted(titles[:3])}"
        it, found = "It", f"'{result.positive}'"
        if result.positive is None:
            it, found = "On average it", "a class"
        return (
            f"A panel of {counted(count, 'variable')}, {names}, has {result.judged_error:.1%} "
            f"{result.judged_name} {interval_in_words(result.judged_interval)}, against "
            f"{result.guessing_error:.1%} for guessing. {it} finds {result.sensitivity:.1%} of "
            f"{found} (sensitivity) and clears {result.specificity:.1%} of the rest (specificity)."
            + " That is every variable." * (count == len(result.holdout.data.variables) > 1)
            + " It passed its test so narrowly that these figures are cut back, to allow for luck."
            * (self.luck >= 0.05)
            + " Treat it as no more than a lead." * (self.luck >= 0.5)
        )

    def formula(self, threshold: Threshold) -> str | None:
        """Any score to work out by hand, at the saved model's `threshold_in_use`."""
        if self.method not in (SCORE, LASSO):
            return None
        data = self.evaluation.holdout.data
        data = only(data, data.variables.get_indexer(self.variables))
        return score_formula(self.model, data, threshold, self.evaluation.working_point.positive)

    def methods_sentence(self) -> str:
        """Say how the panel was chosen and judged, for the methods of a paper."""
        model = last_step(self.model)
        shape = "quadratic" if model.curved else "linear"
        classifier = f"regularised {shape} discriminant analysis (Friedman, 1989)"
        if not self.method:
            return f"The panel holds the list's leading variables, and classifies by {classifier}."
        if self.method == CURVED:
            classifier += ", averaged with kernel ridge regression"
        if "reference" in model.learned_:
            contrasts = "differences" if model.measurement == "spectra" else "ratios"
            classifier += (
                f", from the {contrasts} among them; the last gave way to a stable reference "
                "variable if that fitted better"
            )
        selection = (
            "recursive feature elimination (Guyon et al., 2002), from their importance in ridge "
            "and kernel ridge regression"
        )
        if self.method == LASSO:
            selection = "the lasso (Tibshirani, 1996)"
        return (
            f"The panel's variables, apart from any that were asked for, were chosen by "
            f"{selection}. It classifies by {classifier}. Its errors were measured on "
            f"{self.evaluation.holdout.description}, and every training fold chose its variables "
            "anew. The method (one of three) and, unless it was given, the size were chosen by "
            "the Brier score in those folds. The figures were corrected for the winner's curse "
            "(Zhong and Prentice, 2008)."
        )

    methods = property(methods_sentence)


def default_size(losses: pd.Series) -> int:
    """The smallest size that is about as good as any, from the loss at each.

    The best size of a flat curve is a draw, so the sizes are averaged by how good they are.
    """
    doublings = np.log2(losses.index.to_numpy(float))
    middle = softmax(-losses.to_numpy() / DOUBLING_PRICE - doublings) @ doublings
    as_good_as_any = np.argmax(losses <= losses.min() + NEGLIGIBLE_GAIN)
    return int(losses.index[min(np.abs(doublings - middle).argmin(), as_good_as_any)])


def check_request(variables: pd.Index, size: int | None, include: Sequence[object]) -> None:
    if unknown := [name for name in include if name not in variables]:
        raise DataError(f"The panel cannot include {quoted(unknown)}: there is no such variable.")
    fewest, most = max(len(include), 1), min(len(variables), STEPS[0])
    if size is not None and not (isinstance(size, Integral) and fewest <= size <= most):
        raise DataError(
            f"The panel's size must be a whole number from {fewest} to {most}, not {size}."
        )


def choose_panel(
    holdout: Holdout,
    point: WorkingPoint,
    label: str,
    normalise: str,
    n_jobs: int | None = None,
    progress: Progress | None = None,
    size: int | None = None,
    include: Sequence[object] = (),
    once: Callable[[Callable[[], Any]], Any] = lambda compute: compute(),
) -> Panel | str:
    """The panel, or the reason why there is none. `once` may keep the search, for other sizes."""
    data = holdout.data
    check_request(data.variables, size, include)
    if holdout.round_size < MOST_FOLDS:
        return f"There is no panel: testing one needs {MOST_FOLDS} subjects in every class."
    search = Search.of(holdout, normalise, data.variables.get_indexer(list(include)))
    *trials, (final, _) = once(lambda: search.run(n_jobs, progress))
    more = [size] if size and size not in search.sizes else []
    votes = [found | search.votes(i, orders, more) for i, (orders, found) in enumerate(trials)]
    results = {
        key: judge(search.holdout, [each[key] for each in votes], point, label) for key in votes[0]
    }

    def brier_score(result: Evaluation) -> float:
        mistakes = (result.shares - np.eye(len(data.classes))[result.truth]) ** 2
        return point.weights(result.truth, len(data.classes)) @ mistakes.sum(axis=1) / 2

    losses = pd.Series({key: brier_score(result) for key, result in results.items()}).unstack()
    losses = losses + METHOD_PRICES
    methods, usual = losses.idxmin(axis=1), default_size(losses.min(axis=1).loc[search.sizes])
    tested = results[usual, methods[usual]]
    if not tested.has_skill or (z := strength(tested.p_value, final.q_value)) <= CRITICAL:
        return "There is no panel: no short list of variables clearly tells the classes apart."
    luck, size = lucky_share(z), size or usual
    curve = pd.DataFrame(
        [
            [Discounted.of(results[each, m], luck).judged_error for m in (best, LASSO)]
            for each, best in methods.items()
        ],
        methods.index.rename("variables"),
        ["error", "lasso"],
    )
    method, splits = methods[size], search.holdout.splits
    chosen = only(search.table, search.columns(final, size, method, search.rows))
    model = unfitted(chosen, method == CURVED, normalise)
    model.fit(chosen.table(search.rows), data.classes[data.y[search.rows]])
    counts = Counter(
        name
        for (orders, _), (train, _) in zip(trials, splits, strict=True)
        for name in data.variables[search.columns(orders, size, method, train)]
    )
    frequency = pd.Series(dict(counts.most_common())) / len(trials)
    evaluation = Discounted.of(results[size, method], luck)
    return Panel(chosen.variables.tolist(), frequency, evaluation, model, curve, method)
