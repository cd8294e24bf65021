"""Correct a panel's figures for the winner's curse: only a panel that passes a test is shown."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd
from scipy import optimize, stats

from rpcore.evaluation.result import Evaluation

CRITICAL_Z = stats.norm.isf(0.005)  # stricter than the verdict's, since the best of many is tested


def z_score(p_value: float, q_value: float) -> float:
    """Turn the test of skill and the list's best q-value into a score to set against the bar.

    In a small study the test of skill has a ceiling, so a very clear variable may lift the score.
    """
    skill, variable = stats.norm.isf(np.maximum([p_value, q_value / 2], 1e-30))
    return float(max(skill, (skill + variable) / 2))


def lucky_share(z: float) -> float:
    """Estimate the share of its apparent skill that a result owes to having passed the test.

    The true skill maximises the likelihood of z, given that it exceeded the critical value (Zhong
    and Prentice, 2008).
    """

    def loss(mean: float) -> float:
        return (z - mean) ** 2 / 2 + stats.norm.logsf(CRITICAL_Z - mean)

    return round(float(1 - optimize.minimize_scalar(loss, bounds=(0, z)).x / z), 3)


@dataclass(frozen=True, eq=False, repr=False)
class Discounted(Evaluation):
    """An evaluation as if the share `luck` of its predictions had gone to samples at random."""

    luck: float = 0.0

    @classmethod
    def of(cls, result: Evaluation, luck: float) -> Self:
        return cls(**{f.name: getattr(result, f.name) for f in fields(Evaluation)}, luck=luck)

    def _call_rate(self, classes: np.ndarray | list[int]) -> float:
        """Average, over these classes, the share of all predictions that go to each."""
        counts = np.bincount(self.predicted, minlength=len(self.classes))
        return counts[classes].mean() / counts.sum()

    def _mixed(self, measured: float, at_random: float) -> float:
        return float((1 - self.luck) * measured + self.luck * at_random)

    @property
    def error(self) -> float:
        return self._mixed(super().error, 1 - self._call_rate(self.truth))

    @property
    def balanced_error(self) -> float:
        return self._mixed(super().balanced_error, 1 - 1 / len(self.classes))

    @property
    def sensitivity(self) -> float:
        return self._mixed(super().sensitivity, self._call_rate(self._detected))

    @property
    def specificity(self) -> float:
        return self._mixed(super().specificity, 1 - self._call_rate(self._detected))

    @property
    def auc(self) -> float:
        return self._mixed(super().auc, 0.5)

    @property
    def confusion(self) -> pd.DataFrame:
        counts = super().confusion
        return (1 - self.luck) * counts + self.luck * stats.contingency.expected_freq(counts)
