"""See whether more samples would lower the error, and how many it takes to confirm it."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from rpcore.data.words import listed
from rpcore.evaluation import uncertainty
from rpcore.evaluation.result import Evaluation

SHARES = 0.25, 0.5, 0.75  # of each training fold's subjects
NEGLIGIBLE_FALL = 0.02
VERDICTS = {
    "falling": "The error is still falling as samples are added, so more are likely to help.",
    "flat": "The error has stopped falling by much, so a few more samples are unlikely to help.",
    "unclear": "This study cannot show whether more samples would lower the error.",
}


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
        rows = [(each.judged_error, *each.judged_interval) for each in self.evaluations.values()]
        sizes = pd.Index(map(_n_training, self.evaluations.values()), name="subjects")
        table = pd.DataFrame(rows, sizes, ["error", "interval low", "interval high"])
        return table[~sizes.duplicated(keep="last")]

    @property
    def fall(self) -> uncertainty.Interval:
        """The 95% interval for what the last doubling of the subjects took off the error."""
        half, whole = self.evaluations[0.5], self.evaluations[1]
        n, fall = len(whole.truth), half.judged_error - whole.judged_error
        weights = whole.balancing_weights if whole.is_judged_balanced else np.full(n, 1 / n)
        parts = np.bincount(whole.subjects, weights * (1.0 * half.mistakes - whole.mistakes - fall))
        # One more discordant subject keeps the interval open where no call has changed.
        one_more = uncertainty.effective_size(whole.subjects, weights) ** -2
        variance = uncertainty.FOLD_DEPENDENCE * parts @ parts + one_more
        margin = stats.norm.isf(uncertainty.TAIL) * np.sqrt(variance)
        return max(fall - margin, -1), min(fall + margin, 1)

    @property
    def trend(self) -> str:
        """Whether the error was "falling", "flat" or "unclear" over the last doubling."""
        if self.fall[1] < NEGLIGIBLE_FALL and self.evaluations[1].has_skill:
            return "flat"
        return "falling" if self.fall[0] > 0 else "unclear"

    @property
    def answer(self) -> str:
        """Whether more samples would help, with the errors that show it."""
        half, whole = self.evaluations[0.5], self.evaluations[1]
        low, high = (f"{100 * end:z.1f}".replace("-", "−") for end in self.fall)
        return (
            f"{VERDICTS[self.trend]} The {whole.judged_name} is {half.judged_error:.1%} after "
            f"training on {_n_training(half):,} subjects, and {whole.judged_error:.1%} on "
            f"{_n_training(whole):,} (95% interval for the fall: {low} to {high} points)."
        )

    def methods_sentence(self) -> str:
        """Say how the curve and the size of a validation were found, for the methods of a paper."""
        return (
            "The learning curve used a quarter, a half, three quarters and all of each training "
            "fold's subjects. A validation's size gives an exact interval (Clopper and Pearson, "
            "1934) of the stated width, at the adjusted observed rate (Agresti and Coull, 1998)."
        )

    def validation_size(self, width: float = 0.2) -> dict[str, int]:
        """Count the subjects that a validation needs, for 95% intervals of this whole width.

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
            subjects["sensitivity"] = result.subjects[inside]
            subjects["specificity"] = result.subjects[~inside]
        return {name: _needed(getattr(result, name), own, width) for name, own in subjects.items()}

    def validation_answer(self, width: float = 0.2) -> str:
        """Put `validation_size` in a sentence."""
        sizes = [f"{size:,}" for size in self.validation_size(width).values()]
        needs = [f"about {sizes[0]} new subjects for the error"]
        if sizes[1:]:
            needs.append(f"{sizes[1]} of '{self.evaluations[1].positive}' for the sensitivity")
            needs.append(f"{sizes[2]} of the rest for the specificity")
        return f"For 95% intervals {100 * width:g} points wide, a validation needs {listed(needs)}."


def _needed(rate: float, subjects: np.ndarray, width: float) -> int:
    """Find the fewest subjects whose exact interval for a rate, seen in these, is so narrow."""
    known = uncertainty.effective_size(subjects)
    interval = partial(uncertainty.rate_interval, (rate * known + 2) / (known + 4))
    return bisect_left(range(10**7), True, 1, key=lambda n: np.ptp(interval(n)) <= width)


def _n_training(result: Evaluation) -> int:
    subjects = result.holdout.data.subjects
    return round(np.mean([len(np.unique(subjects[train])) for train, _ in result.holdout.splits]))
