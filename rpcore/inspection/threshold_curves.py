"""Error against the voting threshold, on training and on held-out rows (Fig. 3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.evaluation.cross_validation import FoldVotes
from rpcore.evaluation.result import Evaluation, confusion_table
from rpcore.evaluation.working_point import cut_of
from rpcore.inspection.measure import TIE, error_of

GRID = np.arange(201) / 200


class Contest(NamedTuple):
    """One class against its strongest rival in each row. With two classes, `share` is ν."""

    share: np.ndarray
    rival: np.ndarray
    truth: np.ndarray


def _contest(shares: np.ndarray, truth: np.ndarray, focus: int) -> Contest:
    rivals = shares.copy()
    rivals[:, focus] = -1
    own = shares[:, focus]
    return Contest((own / (own + rivals.max(axis=1))).round(12), rivals.argmax(axis=1), truth)


def _joined(contests: list[Contest]) -> Contest:
    return Contest(*map(np.concatenate, zip(*contests, strict=True)))


@dataclass(frozen=True, eq=False)
class ThresholdCurves:
    """What each threshold would give, were it adopted with `Analysis(threshold=...)`.

    The errors are of the kind that the evaluation is judged by.
    """

    evaluation: Evaluation
    focus: int  # the class that is predicted from the threshold upwards
    training: Contest
    held_out: Contest
    chosen: float  # the mean over the splits

    def _predicted(self, contest: Contest, threshold: float) -> np.ndarray:
        return np.where(contest.share >= threshold, self.focus, contest.rival)

    def _error(self, contest: Contest, threshold: float) -> float:
        mistakes = self._predicted(contest, threshold) != contest.truth
        return float(error_of(mistakes, contest.truth, self.evaluation.is_judged_balanced))

    def error_at(self, threshold: float) -> float:
        return self._error(self.held_out, threshold)

    def confusion_at(self, threshold: float) -> pd.DataFrame:
        predicted = self._predicted(self.held_out, threshold)
        counts = confusion_table(self.held_out.truth, predicted, self.evaluation.classes)
        return counts / self.evaluation.repeats

    def outcome(self, tried: float) -> tuple[float, pd.DataFrame]:
        """The error and the confusion. As `chosen`, each split keeps its own threshold."""
        if tried == self.chosen:
            return self.evaluation.judged_error, self.evaluation.confusion
        return self.error_at(tried), self.confusion_at(tried)

    @cached_property
    def table(self) -> pd.DataFrame:
        measure = self.evaluation.judged_name
        contests = {f"training {measure}": self.training, f"held-out {measure}": self.held_out}
        columns = {name: [self._error(c, t) for t in GRID] for name, c in contests.items()}
        return pd.DataFrame(columns, pd.Index(GRID, name="threshold"))

    @property
    def answer(self) -> str:
        result, point = self.evaluation, self.evaluation.working_point
        ours, plain, name = result.judged_error, self.error_at(0.5), result.classes[self.focus]
        whose = f" for '{name}'" * (len(result.classes) > 2 or self.focus != 1)
        if point.rule == "threshold":
            opening = f"The threshold{whose} is fixed at {self.chosen:.2f}"
        else:
            opening = f"The training rows put the threshold{whose} at {self.chosen:.2f}"
            opening += " on average" * (len(result.folds) > 1)
        if point.rule == "error" and result.folds[0].member_votes is not None:
            return (
                f"Auto weighs its votes so that ½ is the threshold, which gives {ours:.1%} error."
            )
        if point.rule != "error":  # it may aim at something else, so the error is no contest
            is_focus = self.held_out.truth == self.focus
            found = np.mean(result.predicted[is_focus] == self.focus)
            by_half = np.mean(self._predicted(self.held_out, 0.5)[is_focus] == self.focus)
            return (
                f"{opening}, which finds {found:.1%} of '{name}' with {ours:.1%} "
                f"{result.judged_name}, where ½ finds {by_half:.1%} with {plain:.1%}."
            )
        noise = max(TIE, 2 * result.repeats / len(self.held_out.truth))  # two samples
        if abs(ours - plain) < noise:
            return (
                f"{opening}, which does about as well as ½: {ours:.1%} error against {plain:.1%}."
            )
        outcome = "beats" if ours < plain else "here does worse than"
        return f"{opening}, which {outcome} ½: {ours:.1%} error against {plain:.1%}."


def threshold_curves(
    evaluation: Evaluation, focus: int = 1, votes: list[FoldVotes] | None = None
) -> ThresholdCurves:
    """The training curve is of the rows that set the threshold, or else of those of `votes`."""
    folds = evaluation.folds
    training = [_contest(f.training_shares, f.training_classes, focus) for f in votes or folds]
    held_out = _contest(evaluation.shares, evaluation.truth, focus)
    chosen = round(float(np.mean([cut_of(fold.threshold, focus) for fold in folds])), 6)
    return ThresholdCurves(evaluation, focus, _joined(training), held_out, chosen)
