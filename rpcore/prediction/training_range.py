"""Whether a new sample is enough like the training samples for a prediction to mean anything."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rpcore.data.kinds import column_means

REACH = 5  # robust standard deviations of the training samples' own figures
SIZE, CONTRAST, DISTANCE, FARTHEST = range(4)
"""A sample's four figures: how large its values are, how much they differ from one another, how
far it lies from the centre, and how far its farthest value does."""
LEAST_FACTORS = np.array([2.5, 2.0, 2.0, 4.0])  # always allowed, however alike the samples are
MOST_GAPS = 0.4  # of the values that the emptiest ordinary training sample has
ORDINARY = 0.99  # the rest of the training samples may be faulty themselves
LARGEST_STEP = 10  # standard deviations: one wild value is not a distant sample
LEAST_SPREAD = 0.3  # of a variable's spread remains when one sample is left out


def _contrasts(values: np.ndarray) -> np.ndarray:
    return (values - column_means(values.T)[:, None]) ** 2


def _figures(values: np.ndarray, typical: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """The logarithms (rows, 4). Each is relative to the variables that the row has."""
    size = column_means((np.abs(values) / typical[SIZE]).T)
    expected = np.isfinite(values) @ np.nan_to_num(typical[CONTRAST])
    contrast = np.sqrt(np.nansum(_contrasts(values), axis=1) / expected.clip(1e-300))
    distance = np.sqrt(column_means(steps.T.clip(0, LARGEST_STEP) ** 2))
    return np.log(np.c_[size, contrast, distance, np.nan_to_num(steps).max(axis=1)].clip(1e-6))


def gaps_of(as_read: np.ndarray, measurement: str) -> np.ndarray:
    """Where there is no value. Among intensities, a zero is a gap."""
    return np.isnan(as_read) | (as_read == 0) & (measurement in ("intensities", "logged"))


def fingerprints(values: np.ndarray) -> np.ndarray:
    """A number for each row, by which it can be recognised but not rebuilt."""
    tidy = np.where(np.isnan(values), np.nan, values + 0.0).astype("<f4")
    digests = (hashlib.sha256(row.tobytes()).digest()[:8] for row in tidy)
    return np.frombuffer(b"".join(digests), "<i8")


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
        typical: each variable's mean absolute value, and its mean squared contrast (2, p).
        unit, centre, spread: a value x lies |asinh(x / unit) − centre| / spread steps out.
        limits: the lowest and highest logarithm of each figure (2, 4).
        usual_gaps: the share of values that an ordinary sample may lack.
        seen: the training rows' `fingerprints`; none, where rows are often alike by chance.
    """

    typical: np.ndarray
    unit: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    limits: np.ndarray
    usual_gaps: float
    seen: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, as_read: np.ndarray, measurement: str) -> Self:
        """From the training rows, after any levelling and before it."""
        is_gap = gaps_of(as_read, measurement)
        values = np.where(is_gap, np.nan, values)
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
        typical = np.array([size, column_means(_contrasts(values))])
        figures, least = _figures(values, typical, steps), np.log(LEAST_FACTORS)
        low, middle, high = np.quantile(figures, [1 - ORDINARY, 0.5, ORDINARY], axis=0)
        reach = REACH * stats.median_abs_deviation(figures, scale="normal")
        # Samples near the centre widen that spread, and say nothing of how far one may lie.
        reach[DISTANCE:] = np.minimum(reach, high - middle + least / 2)[DISTANCE:]
        reach = np.maximum(reach, least)
        lowest = np.minimum(middle - reach, low - least / 2)
        highest = np.maximum(middle + reach, high + least / 2)
        lowest[DISTANCE:] = -np.inf
        # One value can sway a prediction only if it outweighs the other variables together.
        highest[FARTHEST] = max(highest[FARTHEST], np.log(len(size)) / 2)
        limits = np.array([lowest, highest])
        gaps = float(np.quantile(is_gap.mean(axis=1), ORDINARY))
        seen = np.unique(fingerprints(as_read))
        is_telling = len(seen) >= ORDINARY * len(as_read)
        return cls(typical, unit, centre, spread, limits, gaps, seen if is_telling else seen[:0])

    @property
    def typical_values(self) -> np.ndarray:
        return self.unit * np.sinh(self.centre)

    def reasons(self, values: np.ndarray, is_gap: np.ndarray, names: np.ndarray) -> np.ndarray:
        """Why each row should get no class, or None where it should get one."""
        values = np.where(is_gap, np.nan, values)
        steps = np.abs(np.arcsinh(values / self.unit) - self.centre) / self.spread
        figures = _figures(values, self.typical, steps)
        is_outside = (figures < self.limits[0]) | (figures > self.limits[1])
        reasons = too_many_gaps(is_gap.mean(axis=1), self.usual_gaps)
        for row in np.flatnonzero(is_outside.any(axis=1) & ~reasons.astype(bool)):
            is_far = steps[row] > np.exp(self.limits[1, FARTHEST]) / 2
            if is_outside[row, FARTHEST] and is_far.mean() < 0.25:
                what = f"Its value of '{names[np.nanargmax(steps[row])]}' lies far outside those of"
            elif is_outside[row, SIZE]:
                side = "larger" if figures[row, SIZE] > self.limits[1, SIZE] else "smaller"
                what = f"Its values are far {side} than those of"
            elif is_outside[row, CONTRAST]:
                side = "more" if figures[row, CONTRAST] > self.limits[1, CONTRAST] else "less"
                what = f"Its values differ from one another far {side} than those of"
            else:
                what = "It lies far from all"
            reasons[row] = f"{what} the training samples. Check the units and the scale."
        return reasons
