"""Error against the voting threshold, on training and on held-out rows (Fig. 3)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.ensemble.threshold import Threshold
from rpcore.evaluation.result import Evaluation, confusion_table

GRID = np.arange(201) / 200


class Contest(NamedTuple):
    """One class against its strongest rival in each row. With two classes, `share` is ν."""

    share: np.ndarray
    rival: np.ndarray
    truth: np.ndarray


def _rival_weights(threshold: Threshold, focus: int) -> tuple[np.ndarray, float]:
    """The other classes' weights, of mean 1, and the share from which `focus` then wins."""
    weights = np.asarray(threshold if np.ndim(threshold) else [threshold, 1 - threshold])
    if len(weights) == 2:
        return np.eye(2)[1 - focus], float(weights[1 - focus])
    mean = np.delete(weights, focus).mean()
    return np.where(np.arange(len(weights)) == focus, 0, weights / mean), mean / (
        mean + weights[focus]
    )


def _contest(shares: np.ndarray, truth: np.ndarray, threshold: Threshold, focus: int) -> Contest:
    rivals = shares * _rival_weights(threshold, focus)[0]
    rivals[:, focus] = -1
    own = shares[:, focus]
    return Contest((own / (own + rivals.max(axis=1))).round(12), rivals.argmax(axis=1), truth)


def _joined(contests: list[Contest]) -> Contest:
    return Contest(*map(np.concatenate, zip(*contests, strict=True)))


@dataclass(frozen=True, eq=False)
class ThresholdCurves:
    evaluation: Evaluation
    focus: int  # the class that is predicted from the threshold upwards
    training: Contest
    held_out: Contest
    chosen: float  # the mean over the splits

    def _predicted(self, contest: Contest, threshold: float) -> np.ndarray:
        return np.where(contest.share >= threshold, self.focus, contest.rival)

    def _error(self, contest: Contest, threshold: float) -> float:
        return float(np.mean(self._predicted(contest, threshold) != contest.truth))

    def error_at(self, threshold: float) -> float:
        return self._error(self.held_out, threshold)

    def confusion_at(self, threshold: float) -> pd.DataFrame:
        predicted = self._predicted(self.held_out, threshold)
        counts = confusion_table(self.held_out.truth, predicted, self.evaluation.classes)
        return counts / self.evaluation.repeats

    @property
    def table(self) -> pd.DataFrame:
        contests = {"training error": self.training, "held-out error": self.held_out}
        columns = {name: [self._error(c, t) for t in GRID] for name, c in contests.items()}
        return pd.DataFrame(columns, pd.Index(GRID, name="threshold"))

    @property
    def answer(self) -> str:
        ours, plain = self.evaluation.error, self.error_at(0.5)
        classes = self.evaluation.classes
        whose = f" for '{classes[self.focus]}'" if len(classes) > 2 else ""
        noise = max(0.005, 2 * self.evaluation.repeats / len(self.held_out.truth))  # two samples
        opening = f"The training rows put the threshold{whose} at {self.chosen:.2f}"
        if abs(ours - plain) < noise:
            return (
                f"{opening}, which does about as well as ½: {ours:.1%} error against {plain:.1%}."
            )
        outcome = "beats" if ours < plain else "here does worse than"
        return f"{opening}, which {outcome} ½: {ours:.1%} error against {plain:.1%}."


def threshold_curves(evaluation: Evaluation, focus: int = 1) -> ThresholdCurves:
    holdout, counts = evaluation.holdout, evaluation.folds
    training = [_contest(c.training_shares, c.training_classes, c.threshold, focus) for c in counts]
    held_out = [
        _contest(count.shares, holdout.data.y[test], count.threshold, focus)
        for count, (_, test) in zip(counts, holdout.splits, strict=True)
    ]
    chosen = float(np.mean([_rival_weights(count.threshold, focus)[1] for count in counts]))
    return ThresholdCurves(evaluation, focus, _joined(training), _joined(held_out), chosen)
