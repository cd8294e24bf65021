"""Figures that stay true although only a panel that passes a test is shown."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize, stats

from rpcore.evaluation.result import Evaluation

CRITICAL = stats.norm.isf(0.005)  # stricter than the verdict's, since the best of many is tested


def strength(p_value: float, q_value: float) -> float:
    """The z score that must exceed `CRITICAL`, from the test of skill and the list's best q-value.

    In a small study the test of skill has a ceiling, so a very clear variable may lift the score.
    """
    skill, variable = stats.norm.isf(np.maximum([p_value, q_value / 2], 1e-30))
    return float(max(skill, (skill + variable) / 2))


def lucky_share(z: float) -> float:
    """The share of its apparent skill that a result of this `strength` owes to having passed.

    The skill is estimated by maximising the likelihood of z, given that it exceeded the critical
    value (Zhong and Prentice, 2008).
    """

    def loss(mean: float) -> float:
        return (z - mean) ** 2 / 2 + stats.norm.logsf(CRITICAL - mean)

    return round(float(1 - optimize.minimize_scalar(loss, bounds=(0, z)).x / z), 3)


@dataclass(frozen=True, eq=False, repr=False)
class Discounted(Evaluation):
    """An evaluation as if the share `luck` of its calls had gone to samples at random."""

    luck: float = 0.0

    @classmethod
    def of(cls, result: Evaluation, luck: float) -> Self:
        return cls(**{f.name: getattr(result, f.name) for f in fields(Evaluation)}, luck=luck)

    @cached_property
    def _plain(self) -> Evaluation:
        return Evaluation(self.holdout, self.folds, self.working_point)

    @cached_property
    def _calls(self) -> np.ndarray:
        return np.bincount(self.predicted, minlength=len(self.classes)) / len(self.predicted)

    def _mixed(self, measure: str, at_random: float) -> float:
        return float((1 - self.luck) * getattr(self._plain, measure) + self.luck * at_random)

    @property
    def error(self) -> float:
        return self._mixed("error", 1 - self._calls[self.truth].mean())

    @property
    def balanced_error(self) -> float:
        return self._mixed("balanced_error", 1 - 1 / len(self.classes))

    @property
    def sensitivity(self) -> float:
        return self._mixed("sensitivity", self._calls[self._detected].mean())

    @property
    def specificity(self) -> float:
        return self._mixed("specificity", 1 - self._calls[self._detected].mean())

    @cached_property
    def auc(self) -> float:
        return self._mixed("auc", 0.5)

    @property
    def confusion(self) -> pd.DataFrame:
        counts = self._plain.confusion
        return (1 - self.luck) * counts + self.luck * stats.contingency.expected_freq(counts)
