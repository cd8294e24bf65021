"""Whether a new sample is enough like the training samples for a prediction to mean anything."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rpcore.preparation.kinds import column_means

REACH = 5  # robust standard deviations of the training samples' own figures
LEAST_FACTORS = np.array([2.5, 2.0, 4.0])
"""However alike the training samples are, a new one may have so many times their size, their
distance from the centre, and their farthest value."""
MOST_GAPS = 0.4  # of the values that the emptiest ordinary training sample has
ORDINARY = 0.99  # the rest of the training samples may be faulty themselves
LARGEST_STEP = 10  # standard deviations: one wild value is not a distant sample
LEAST_SPREAD = 0.3  # of a variable's spread remains when one sample is left out


def _figures(sizes: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The logarithms (rows, 3) of each sample's size, distance and farthest value."""
    distance = np.sqrt(column_means(steps.T.clip(0, LARGEST_STEP) ** 2))
    farthest = np.nan_to_num(steps).max(axis=1)
    return np.log(np.c_[column_means(sizes.T), distance, farthest].clip(1e-6))


def gap_shares(values: np.ndarray, measurement: str) -> np.ndarray:
    """Of each row as it was read. Among intensities, a zero is a gap."""
    return np.mean(
        np.isnan(values) | (values == 0) & (measurement in ("intensities", "logged")), axis=1
    )


def too_many_gaps(gaps: np.ndarray, usual: float = 0) -> np.ndarray:
    """A reason for each share of missing values that is too large, and None for the others."""
    limit = usual + MOST_GAPS * (1 - usual)
    reasons = [
        f"{share:.0%} of its values are missing." if share > limit else None for share in gaps
    ]
    return np.array(reasons, object)


@dataclass(frozen=True, eq=False)
class TrainingRange:
    """What the training samples were like. A variable that never varied is ignored.

    Attributes:
        size: each variable's mean absolute value.
        unit, centre, spread: a value x lies |asinh(x / unit) − centre| / spread steps out.
        limits: the lowest and highest (2, 3) logarithm of size, distance and farthest value.
        usual_gaps: the share of values that an ordinary sample may lack.
    """

    size: np.ndarray
    unit: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    limits: np.ndarray
    usual_gaps: float

    @classmethod
    def of(cls, values: np.ndarray, gaps: np.ndarray) -> Self:
        """From the training rows, and the share of gaps that each had as it was read."""
        size = column_means(np.abs(values))
        # A positive variable is judged on a log scale, where a thousandth is as far as 1000 times.
        lowest = np.where(np.isnan(values), np.inf, values).min(axis=0)
        unit = np.where((lowest > 0) & (size > 0), lowest / 10, np.where(size > 0, size, 1))
        steps = np.arcsinh(values / unit)
        centre = column_means(steps)
        steps = np.abs(steps - centre)
        spread = np.sqrt(column_means(steps**2))
        spread[spread <= 1e-9 * np.abs(centre)] = np.nan
        size[np.isnan(spread)] = np.nan
        # Each row is measured against the others alone, as a new one will be.
        n = np.isfinite(values).sum(axis=0).clip(2)
        steps /= spread
        steps *= (
            n / (n - 1) / np.sqrt((n / (n - 1) * (1 - steps**2 / (n - 1))).clip(LEAST_SPREAD**2))
        )
        figures = _figures(np.abs(values) / size, steps)
        middle = np.median(figures, axis=0)
        reach = REACH * stats.median_abs_deviation(figures, scale="normal")
        reach = np.maximum(reach, np.log(LEAST_FACTORS))
        low, high = np.quantile(figures, [1 - ORDINARY, ORDINARY], axis=0)
        margin = np.log(LEAST_FACTORS) / 2
        # Lying close to the centre is no fault, however it skews the training samples' figures.
        reach[1:] = np.minimum(reach, np.maximum(high - middle + margin, np.log(LEAST_FACTORS)))[1:]
        limits = np.array(
            [np.minimum(middle - reach, low - margin), np.maximum(middle + reach, high + margin)]
        )
        limits[0, 1:] = -np.inf
        return cls(size, unit, centre, spread, limits, float(np.quantile(gaps, ORDINARY)))

    def reasons(self, values: np.ndarray, gaps: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Why each row should get no class, or None where it should get one."""
        steps = np.abs(np.arcsinh(values / self.unit) - self.centre) / self.spread
        figures = _figures(np.abs(values) / self.size, steps)
        is_outside = (figures < self.limits[0]) | (figures > self.limits[1])
        reasons = too_many_gaps(gaps, self.usual_gaps)
        for row in np.flatnonzero(is_outside.any(axis=1) & ~reasons.astype(bool)):
            if is_outside[row, 2] and np.mean(steps[row] > np.exp(self.limits[1, 2]) / 2) < 0.25:
                what = f"Its value of '{names[np.nanargmax(steps[row])]}' lies far outside those of"
            elif is_outside[row, 0]:
                side = "larger" if figures[row, 0] > self.limits[1, 0] else "smaller"
                what = f"Its values are far {side} than those of"
            else:
                what = "It lies far from all"
            reasons[row] = f"{what} the training samples. Check the units and the scale."
        return reasons
