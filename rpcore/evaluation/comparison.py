"""Our ensembles beside their peers, on the same folds."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.evaluation.peers import BASELINE, PEERS
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.uncertainty import TAIL

CURRENT, AUTO = "This ensemble", "Auto"
METHODS = (AUTO, *PEERS)


def paired_difference(one: Evaluation, other: Evaluation) -> tuple[float, float]:
    """Take the second's error from the first's, with a paired t interval's half-width (95%)."""
    subjects, n = np.unique(one.subjects, return_inverse=True)[1], len(one.truth)
    weights = one.balancing_weights if one.is_judged_balanced else np.full(n, 1 / n)
    differences = one.mistakes.astype(float) - other.mistakes
    mean = weights @ differences
    residuals = np.bincount(subjects, weights * (differences - mean))
    m = len(residuals)
    # One imagined disagreement keeps the interval open where the two happen never to differ.
    variance = (residuals**2).sum() * m / (m - 1) + 1 / m**2
    return float(mean), float(stats.t.isf(TAIL, m - 1) * np.sqrt(variance))


def _standing(result: Evaluation, reference: Evaluation) -> dict[str, float | str]:
    """Give the paired difference and a note. A method must beat guessing to be clearly better."""
    difference, margin = paired_difference(result, reference)
    better, note = (reference, "clearly worse") if difference > 0 else (result, "clearly better")
    if abs(difference) <= margin:
        note = "within noise"
    elif not better.has_skill or better.judged_interval[1] >= better.guessing_error:
        note = "no clear winner"
    return {"difference": difference, "margin": margin, "note": note}


def _row(result: Evaluation) -> dict[str, Any]:
    """Make a method's row of the table, but for its standing."""
    low, high = result.judged_interval
    row = {result.judged_name: result.judged_error, "interval low": low, "interval high": high}
    if result.working_point.rule == "sensitivity":  # a method can aim at one, and miss it
        row |= {"sensitivity": result.sensitivity, "specificity": result.specificity}
    seconds = np.mean([fold.seconds for fold in result.folds])
    return row | {"difference": np.nan, "margin": np.nan, "error": result.error, "seconds": seconds}


def always_the_largest_class(result: Evaluation) -> Evaluation:
    """Make the guess that verdicts are set against. No threshold or uneven fold may move it."""
    largest = np.bincount(result.truth).argmax()
    folds = [replace(f, predicted=np.full_like(f.predicted, largest)) for f in result.folds]
    return replace(result, folds=folds)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Several methods' results on the same folds. Start with `answer` and `table`.

    Attributes:
        entries: each method's evaluation, or the reason why it has none.
        is_rebalanced: whether a fixed threshold was set aside, so that all methods balance.
    """

    entries: dict[str, Evaluation | str]
    is_complete: bool = True
    is_rebalanced: bool = False

    def __repr__(self) -> str:
        return f"<Comparison: {self.answer}>"

    @property
    def finished(self) -> dict[str, Evaluation]:
        return {name: e for name, e in self.entries.items() if isinstance(e, Evaluation)}

    @property
    def reference(self) -> str:
        """What the differences are taken from. It is fixed beforehand, not the luckier of ours."""
        return AUTO if AUTO in self.finished else next(iter(self.entries))

    @property
    def measure(self) -> str:
        """The column that the methods are judged by: "error" or "balanced error"."""
        return next((result.judged_name for result in self.finished.values()), "error")

    @property
    def table(self) -> pd.DataFrame:
        """A row to a method, best first. A positive difference favours `reference`."""
        rows = {name: _row(result) | {"note": ""} for name, result in self.finished.items()}
        for name, result in self.entries.items():
            if isinstance(result, str):
                rows[name] = {"note": result}
            elif name != self.reference and self.reference in self.finished:
                rows[name] |= _standing(result, self.finished[self.reference])
        columns = None if self.finished else ["error", "interval low", "interval high", "note"]
        table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="method"), columns)
        return table.sort_values(self.measure, kind="stable")

    @property
    def answer(self) -> str:
        finding, current = self._finding, self.finished.get(CURRENT)
        if current and self.reference != CURRENT:
            finding += f" {CURRENT} has {current.judged_error:.1%}."
        if self.is_rebalanced:
            finding += " Your fixed threshold is set aside here, and every method balances its own."
        return finding if self.is_complete else f"So far: {finding}"

    @property
    def _finding(self) -> str:
        table, measure = self.table.dropna(subset="error"), self.measure
        peers = table[table.index.isin(list(PEERS)) & (table.index != BASELINE)]
        if self.reference not in table.index:
            return f"{self.reference} could not be fitted. {self.entries[self.reference]}"
        ours = f"{self.reference}, with {table[measure][self.reference]:.1%} {measure}"
        if peers.empty or self.reference in PEERS:
            return f"{ours}, has no peer to compare with."
        if min(result.p_value for result in self.finished.values()) > TAIL:
            covariates = self.finished[self.reference].holdout.covariates
            beyond = ", beyond what the batches and covariates explain" * bool(covariates)
            return f"No method clearly tells the classes apart{beyond}."
        rival = f"{peers.index[0]} ({peers[measure].iloc[0]:.1%})"
        finding = {
            "clearly better": f"A peer wins: {rival} is clearly better than {ours}.",
            "clearly worse": f"{ours}, is clearly better than the best peer, {rival}.",
            "within noise": f"{ours}, and the best peer, {rival}, differ by no more than noise.",
            "no clear winner": f"There is no clear winner between {ours}, and the best peer, "
            f"{rival}: the one with the lower {measure} does not clearly beat guessing.",
        }[peers["note"].iloc[0]]
        if "sensitivity" in table:
            found = (f"{n} {table['sensitivity'][n]:.1%}" for n in (self.reference, peers.index[0]))
            finding += f" Sensitivity: {', '.join(found)}."
        return finding
