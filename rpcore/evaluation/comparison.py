"""Our ensembles beside their peers, on the same folds."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.pipeline import make_pipeline

from rpcore.data.resampling import Split
from rpcore.ensemble.auto import AutoRPClassifier
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.peers import PEERS
from rpcore.evaluation.result import Evaluation, gather, predict_split
from rpcore.parallel import Progress, run_tasks
from rpcore.preparation.scaling import Preprocessor

CURRENT, AUTO = "This ensemble", "Auto"
BASELINE = "Always the largest class"
_COSTS = {AUTO: 20, "Random forest": 20, "Radial SVM": 8, "L1 logistic regression": 8, CURRENT: 3}
"""Rough relative times, for the progress bar."""


class Entry(NamedTuple):
    evaluation: Evaluation | None
    seconds: float = np.nan  # on one core, to fit and predict one split
    reason: str = ""  # why there is no evaluation


def paired_difference(one: Evaluation, other: Evaluation) -> tuple[float, float]:
    """The first's error less the second's, and the half-width of a 95% interval over subjects."""
    subjects = np.unique(one.subjects, return_inverse=True)[1]
    differences = one.mistakes.astype(float) - other.mistakes
    residuals = np.bincount(subjects, differences - differences.mean())
    m = len(residuals)
    # One imagined disagreement keeps the interval open where the two happen never to differ.
    variance = (residuals**2).sum() * m / (m - 1) / len(differences) ** 2 + 1 / m**2
    return float(differences.mean()), float(stats.t.ppf(0.975, m - 1) * np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Comparison:
    entries: dict[str, Entry]
    is_complete: bool = True

    @property
    def _finished(self) -> dict[str, Evaluation]:
        return {name: e.evaluation for name, e in self.entries.items() if e.evaluation}

    @property
    def reference(self) -> str:
        """What the differences are taken from. It is fixed beforehand, not the luckier of ours."""
        return AUTO if AUTO in self._finished else next(iter(self.entries))

    @property
    def table(self) -> pd.DataFrame:
        """A row to a method, best first. A positive difference favours `reference`."""
        rows = {}
        for name, (evaluation, seconds, reason) in self.entries.items():
            figures = [np.nan] * 5
            if evaluation:
                figures[:3] = evaluation.error, *evaluation.interval
            if evaluation and name != self.reference and self.reference in self._finished:
                figures[3:] = paired_difference(evaluation, self._finished[self.reference])
                side = "worse" if figures[3] > 0 else "better"
                reason = f"clearly {side}" if abs(figures[3]) > figures[4] else "within noise"
            rows[name] = [*figures, seconds, reason]
        columns = [
            "error",
            "interval low",
            "interval high",
            "difference",
            "margin",
            "seconds",
            "note",
        ]
        table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
        return table.rename_axis("method").sort_values("error", kind="stable")

    @property
    def answer(self) -> str:
        finding, current = self._finding, self._finished.get(CURRENT)
        if current and self.reference != CURRENT:
            finding += f" {CURRENT} has {current.error:.1%}."
        return finding if self.is_complete else f"So far: {finding}"

    @property
    def _finding(self) -> str:
        table = self.table.dropna(subset="error")
        peers = table[table.index.isin(list(PEERS)) & (table.index != BASELINE)]
        if self.reference not in table.index:
            return f"{self.reference} could not be fitted. {self.entries[self.reference].reason}"
        ours = f"{self.reference}, with {table['error'][self.reference]:.1%} error"
        if peers.empty:
            return f"{ours}, has no peer to compare with yet."
        if not any(evaluation.has_skill for evaluation in self._finished.values()):
            return "No method is clearly better than always predicting the largest class."
        rival = f"{peers.index[0]} ({peers['error'].iloc[0]:.1%})"
        return {
            "clearly better": f"A peer wins: {rival} is clearly better than {ours}.",
            "clearly worse": f"{ours}, is clearly better than the best peer, {rival}.",
            "within noise": f"{ours}, and the best peer, {rival}, differ by no more than noise.",
        }[peers["note"].iloc[0]]


def _timed(estimator: Any, holdout: Holdout, split: Split) -> tuple[Any, float]:
    start = time.thread_time()
    return predict_split(estimator, holdout, split), time.thread_time() - start


def _build(name: str, holdout: Holdout, preprocessing: str) -> Any:
    if name == AUTO:
        return AutoRPClassifier(random_state=holdout.seed)
    counts = np.min([np.bincount(holdout.data.y[train]) for train, _ in holdout.splits], axis=0)
    peer = PEERS[name](int(counts.sum()), holdout.data.X.shape[1], int(counts.min()))
    return make_pipeline(Preprocessor(preprocessing), peer)


def stream_comparison(
    current: Any,
    holdout: Holdout,
    methods: Sequence[str] = (AUTO, *PEERS),
    preprocessing: str = "standardise",
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Iterator[Comparison]:
    """Yield the comparison so far, as each method finishes. `current` may be None."""
    names = [CURRENT] * (current is not None) + list(methods)
    entries: dict[str, Entry] = {}
    costs = [_COSTS.get(name, 1) for name in names]

    def report(done: int, total: int) -> None:
        if progress:
            behind, ahead = costs[: len(entries)], costs[len(entries) :]
            progress(sum(behind) * total + ahead[0] * done, sum(costs) * total)

    for name in names:
        try:
            estimator = current if name == CURRENT else _build(name, holdout, preprocessing)
            results = run_tasks(partial(_timed, estimator, holdout), holdout.splits, n_jobs, report)
        except (ValueError, np.linalg.LinAlgError) as error:
            entries[name] = Entry(None, reason=" ".join(str(error).split()))
        else:
            parts, seconds = zip(*results, strict=True)
            entries[name] = Entry(gather(holdout, list(parts)), float(np.mean(seconds)))
        yield Comparison(dict(entries), len(entries) == len(names))


def compare(
    X: Any,
    y: Any,
    groups: Any = None,
    estimator: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    *,
    methods: Sequence[str] = (AUTO, *PEERS),
) -> Comparison:
    """Cross-validate Auto, the peers and `estimator` (if given) on the same folds."""
    if unknown := set(methods) - {AUTO, *PEERS}:
        raise ValueError(f"Unknown methods {sorted(unknown)}. Choose from {[AUTO, *PEERS]}.")
    holdout = Holdout.cross_validation(X, y, groups, random_state)
    return list(stream_comparison(estimator, holdout, methods, n_jobs=n_jobs))[-1]


def peer_seconds(holdout: Holdout) -> float:
    """Roughly how long one core takes over all the peers."""
    n, p = len(holdout.splits[0][0]), len(holdout.data.variables)
    forest = 2 + 1.5e-4 * n * np.sqrt(p)  # small trees are mostly Python, which threads only slow
    return len(holdout.splits) * (
        forest + 1.2 + 3e-8 * min(n, 3000) ** 2 * (p + 100) + 3e-6 * n * p
    )
