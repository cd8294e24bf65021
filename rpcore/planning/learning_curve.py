"""Whether more samples would lower the error, and how many it takes to confirm it."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.words import listed
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.uncertainty import (
    FOLD_DEPENDENCE,
    TAIL,
    Interval,
    effective_size,
    rate_interval,
)

SHARES = 0.25, 0.5, 0.75  # of each training fold's subjects
NEGLIGIBLE_FALL = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class LearningCurve:
    """What `Analysis.learning_curve` returns. It shows what was measured, and extrapolates nothing.

    Attributes:
        evaluations: on the same held-out rows, by the share of the training subjects that was used.
    """

    evaluations: dict[float, Evaluation]

    def __repr__(self) -> str:
        return f"<LearningCurve: {self.answer}>"

    @property
    def table(self) -> pd.DataFrame:
        """The judged error, by the mean number of training subjects."""
        rows = {
            _n_training(e): (e.judged_error, *e.judged_interval) for e in self.evaluations.values()
        }
        columns = ["error", "interval low", "interval high"]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("subjects")

    @property
    def fall(self) -> Interval:
        """The 95% interval for what the last doubling of the subjects took off the error."""
        half, whole = self.evaluations[0.5], self.evaluations[1]
        n = len(whole.truth)
        weights = whole.balancing_weights if whole.is_judged_balanced else np.full(n, 1 / n)
        fall = half.judged_error - whole.judged_error
        parts = np.bincount(whole.subjects, weights * (1.0 * half.mistakes - whole.mistakes - fall))
        # One more discordant subject keeps the interval open where no call has changed.
        variance = FOLD_DEPENDENCE * parts @ parts + effective_size(whole.subjects, weights) ** -2
        margin = stats.norm.isf(TAIL) * np.sqrt(variance)
        return max(fall - margin, -1), min(fall + margin, 1)

    @property
    def trend(self) -> str:
        """Over the last doubling: "falling", "flat" or "unclear"."""
        if self.fall[1] < NEGLIGIBLE_FALL and self.evaluations[1].has_skill:
            return "flat"
        return "falling" if self.fall[0] > 0 else "unclear"

    @property
    def answer(self) -> str:
        half, whole = self.evaluations[0.5], self.evaluations[1]
        verdict = {
            "falling": "The learning curve is still falling, so more samples are likely to help.",
            "flat": "The learning curve has flattened: the last doubling of the samples gained "
            f"less than {100 * NEGLIGIBLE_FALL:g} points.",
            "unclear": "This study cannot show whether the learning curve has flattened.",
        }[self.trend]
        low, high = (f"{100 * end:z.1f}".replace("-", "−") for end in self.fall)
        return (
            f"{verdict} The {whole.judged_name} is {half.judged_error:.1%} when "
            f"{_n_training(half):,} subjects are learned from, and {whole.judged_error:.1%} with "
            f"{_n_training(whole):,} (95% interval for the fall: {low} to {high} points)."
        )

    def methods_sentence(self) -> str:
        """Say how the curve and the size of a validation were found, for the methods of a paper."""
        shares = listed(f"{share:.0%}" for share in self.evaluations)
        return (
            f"For the learning curve, the classifier was trained on {shares} of each training "
            "fold's subjects, and scored on the same held-out samples. The size of a validation "
            "is the fewest subjects whose exact interval (Clopper and Pearson, 1934) has the "
            "stated width, at the observed rate with two subjects added on either side (Agresti "
            "and Coull, 1998)."
        )

    def validation_size(self, width: float = 0.2) -> dict[str, int]:
        """The subjects that a validation needs, for 95% intervals of this whole width.

        The keys are "error" and, with a class to detect, "sensitivity" (subjects of that class)
        and "specificity" (of the rest). Each rate is first moved towards ½ by two subjects on
        either side (Agresti and Coull, 1998), since a small study's may be lucky.
        """
        if not 0.001 <= width < 1:
            raise ValueError(f"width must be a share from 0.001 to below 1, not {width!r}.")
        result = self.evaluations[1]
        subjects = {"error": result.subjects}
        if (position := result.working_point.positive) is not None:
            inside = result.truth == position
            subjects |= {
                "sensitivity": result.subjects[inside],
                "specificity": result.subjects[~inside],
            }

        def needed(rate: float, known: float) -> int:
            rate = (rate * known + 2) / (known + 4)
            return bisect_left(
                range(10**7), True, 1, key=lambda n: np.ptp(rate_interval(rate, n)) <= width
            )

        return {
            name: needed(getattr(result, name), effective_size(s)) for name, s in subjects.items()
        }

    def validation_answer(self, width: float = 0.2) -> str:
        sizes, result = self.validation_size(width), self.evaluations[1]
        sentence = (
            f"For a 95% interval {100 * width:g} points wide, a validation needs about "
            f"{sizes['error']:,} new subjects for the error."
        )
        if "sensitivity" in sizes:
            sentence += (
                f" For the sensitivity it needs {sizes['sensitivity']:,} of '{result.positive}', "
                f"and for the specificity {sizes['specificity']:,} of the rest."
            )
        return sentence


def _n_training(result: Evaluation) -> int:
    holdout = result.holdout
    return round(
        np.mean([len(np.unique(holdout.data.subjects[train])) for train, _ in holdout.splits])
    )
