"""Our ensembles beside their peers, on the same folds."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.evaluation.peers import BASELINE, PEERS
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.uncertainty import TAIL

CURRENT, AUTO = "This ensemble", "Auto"
METHODS = (AUTO, *PEERS)


def paired_difference(one: Evaluation, other: Evaluation) -> tuple[float, float]:
    """The first's error less the second's, and the half-width of a 95% interval over subjects."""
    subjects, n = np.unique(one.subjects, return_inverse=True)[1], len(one.truth)
    weights = one.balancing_weights if one.is_judged_balanced else np.full(n, 1 / n)
    differences = one.mistakes.astype(float) - other.mistakes
    mean = weights @ differences
    residuals = np.bincount(subjects, weights * (differences - mean))
    m = len(residuals)
    # One imagined disagreement keeps the interval open where the two happen never to differ.
    variance = (residuals**2).sum() * m / (m - 1) + 1 / m**2
    return float(mean), float(stats.t.isf(TAIL, m - 1) * np.sqrt(variance))


def _beats_guessing(result: Evaluation) -> bool:
    return result.has_skill and result.judged_interval[1] < result.guessing_error


def _standing(result: Evaluation, reference: Evaluation) -> dict[str, float | str]:
    """The paired difference, and a note. A method must beat guessing to be clearly better."""
    difference, margin = paired_difference(result, reference)
    note = "clearly worse" if difference > 0 else "clearly better"
    if abs(difference) <= margin:
        note = "within noise"
    elif not _beats_guessing(reference if difference > 0 else result):
        note = "no clear winner"
    return {"difference": difference, "margin": margin, "note": note}


def always_the_largest_class(result: Evaluation) -> Evaluation:
    """The guess that every verdict is set against. No threshold or uneven fold may move it."""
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
    def _rates(self) -> list[str]:
        """A method can aim at a sensitivity and miss it, so the table then shows what it got."""
        rules = {result.working_point.rule for result in self.finished.values()}
        return ["sensitivity", "specificity"] * ("sensitivity" in rules)

    @property
    def table(self) -> pd.DataFrame:
        """A row to a method, best first. A positive difference favours `reference`."""
        rows: dict[str, dict[str, float | str]] = {}
        for name, result in self.entries.items():
            if isinstance(result, str):
                rows[name] = {"note": result}
                continue
            low, high = result.judged_interval
            rows[name] = {
                "error": result.error,
                self.measure: result.judged_error,
                "interval low": low,
                "interval high": high,
                "seconds": float(np.mean([fold.seconds for fold in result.folds])),
                "note": "",
                **{rate: getattr(result, rate) for rate in self._rates},
            }
            if name != self.reference and self.reference in self.finished:
                rows[name] |= _standing(result, self.finished[self.reference])
        columns = [self.measure, "interval low", "interval high", "difference", "margin", "error"]
        columns[3:3] = self._rates
        table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="method"))
        table = table.reindex(columns=[*dict.fromkeys(columns), "seconds", "note"])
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
        if self._rates:
            found = (f"{n} {table['sensitivity'][n]:.1%}" for n in (self.reference, peers.index[0]))
            finding += f" Sensitivity: {', '.join(found)}."
        return finding
