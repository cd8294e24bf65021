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


class FocusVotes(NamedTuple):
    """Each row's votes for one class, as a `share` of those for it and for its strongest `rival`.

    With two classes, the share is the paper's ν.
    """

    share: np.ndarray
    rival: np.ndarray
    truth: np.ndarray


def _focus_votes(shares: np.ndarray, truth: np.ndarray, focus: int) -> FocusVotes:
    own, rivals = shares[:, focus], np.where(np.arange(shares.shape[1]) == focus, -1, shares)
    return FocusVotes((own / (own + rivals.max(axis=1))).round(12), rivals.argmax(axis=1), truth)


@dataclass(frozen=True, eq=False)
class ThresholdCurves:
    """What each threshold would give, were it adopted with `Analysis(threshold=...)`.

    The errors are of the kind that the evaluation is judged by.
    """

    evaluation: Evaluation
    focus: int  # the class that is predicted from the threshold upwards
    training: FocusVotes
    held_out: FocusVotes
    chosen: float  # the mean over the splits

    def _predicted(self, votes: FocusVotes, threshold: float) -> np.ndarray:
        return np.where(votes.share >= threshold, self.focus, votes.rival)

    def _error(self, votes: FocusVotes, threshold: float) -> float:
        mistakes = self._predicted(votes, threshold) != votes.truth
        return float(error_of(mistakes, votes.truth, self.evaluation.is_judged_balanced))

    def error_at(self, threshold: float) -> float:
        return self._error(self.held_out, threshold)

    def outcome(self, tried: float) -> tuple[float, pd.DataFrame]:
        """Return the held-out error and confusion. At `chosen`, each split keeps its own."""
        result = self.evaluation
        if tried == self.chosen:
            return result.judged_error, result.confusion
        predicted = self._predicted(self.held_out, tried)
        counts = confusion_table(result.truth, predicted, result.classes)
        return self.error_at(tried), counts / result.repeats

    @cached_property
    def table(self) -> pd.DataFrame:
        measure = self.evaluation.judged_name
        rows = {f"training {measure}": self.training, f"held-out {measure}": self.held_out}
        columns = {name: [self._error(v, t) for t in GRID] for name, v in rows.items()}
        return pd.DataFrame(columns, pd.Index(GRID, name="threshold"))

    @property
    def answer(self) -> str:
        """The sentence that sets the threshold in use beside a majority vote."""
        result, point = self.evaluation, self.evaluation.working_point
        ours, plain, name = result.judged_error, self.error_at(0.5), result.classes[self.focus]
        whose = f" for '{name}'" * (len(result.classes) > 2 or self.focus != 1)
        if point.rule == "threshold":
            opening = f"The threshold{whose} is fixed at {self.chosen:.2f}"
        else:
            opening = f"The training rows put the threshold{whose} at {self.chosen:.2f}"
            opening += " on average" * (len(result.folds) > 1)
        if point.rule != "error":  # it aims at something else than the lowest error
            is_focus = self.held_out.truth == self.focus
            found = np.mean(result.predicted[is_focus] == self.focus)
            by_half = np.mean(self._predicted(self.held_out, 0.5)[is_focus] == self.focus)
            return (
                f"{opening}, which finds {found:.1%} of '{name}' with {ours:.1%} "
                f"{result.judged_name}, where ½ finds {by_half:.1%} with {plain:.1%}."
            )
        if result.folds[0].member_votes is not None:
            return f"Auto scales its votes to suit a threshold of ½, which gives {ours:.1%} error."
        outcome = "beats" if ours < plain else "here does worse than"
        if abs(ours - plain) < max(TIE, 2 * result.repeats / len(result.truth)):  # two samples
            outcome = "does about as well as"
        return f"{opening}, which {outcome} ½: {ours:.1%} error against {plain:.1%}."


def threshold_curves(
    evaluation: Evaluation, focus: int = 1, votes: list[FoldVotes] | None = None
) -> ThresholdCurves:
    """Take the training curve from the rows that set the threshold, or from those of `votes`."""
    folds = votes or evaluation.folds
    shares = np.vstack([fold.training_shares for fold in folds])
    training = _focus_votes(shares, np.concatenate([f.training_classes for f in folds]), focus)
    held_out = _focus_votes(evaluation.shares, evaluation.truth, focus)
    chosen = np.mean([cut_of(fold.threshold, focus) for fold in evaluation.folds])
    return ThresholdCurves(evaluation, focus, training, held_out, round(float(chosen), 6))
