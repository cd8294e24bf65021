"""Whether a new sample is enough like the training samples for a prediction to mean anything."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats

from rpcore.data.kinds import column_means, evenly
from rpcore.data.labelled import Labelled
from rpcore.preparation.encoding import is_category

REACH = 5  # how many robust standard deviations a summary may lie from the training samples' own
SIZE, CONTRAST, DISTANCE, FARTHEST = range(4)
"""A sample's four summaries: how large its values are, how much they differ from one another, how
far it lies from the centre, and how far its farthest value does."""
LEAST_FACTORS = np.array([2.5, 2.0, 2.0, 4.0])  # always allowed, however alike the samples are
MOST_GAPS = 0.4  # of the values that the emptiest ordinary training sample has
ORDINARY = 0.99  # the rest of the training samples may be faulty themselves
LARGEST_Z = 10  # standard deviations: one wild value is not a distant sample
UNUSUAL_GAP = 0.05  # share of the training samples that lack the variable
LEAST_SPREAD = 0.3  # of a variable's spread remains when one sample is left out


def _contrasts(values: np.ndarray) -> np.ndarray:
    return (values - column_means(values.T)[:, None]) ** 2


def _summaries(values: np.ndarray, typical: np.ndarray, z_scores: np.ndarray) -> np.ndarray:
    """Compute the logarithms of each row's four summaries, over the variables that it has."""
    size = column_means((np.abs(values) / typical[SIZE]).T)
    expected = np.isfinite(values) @ np.nan_to_num(typical[CONTRAST])
    contrast = np.sqrt(np.nansum(_contrasts(values), axis=1) / expected.clip(1e-300))
    distance = np.sqrt(column_means(z_scores.T.clip(0, LARGEST_Z) ** 2))
    return np.log(np.c_[size, contrast, distance, np.nan_to_num(z_scores).max(axis=1)].clip(1e-6))


def gaps_of(as_read: np.ndarray, measurement: str, is_code: np.ndarray) -> np.ndarray:
    """Mark where there is no value. Among intensities, a zero is a gap."""
    is_zero_a_gap = ~is_code & (measurement in ("intensities", "logged"))
    return np.isnan(as_read) | ((as_read == 0) & is_zero_a_gap)


def _profiles(values: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Make plausible rows for each class, with a low or a high value of each variable."""
    is_high, rows = np.random.default_rng(0).random(values.shape[1]) < 0.5, []
    for own in (np.flatnonzero(y == k) for k in range(y.max() + 1)):
        ordered = np.sort(values[own[evenly(len(own), 500)]], axis=0)
        last = (np.isfinite(ordered).sum(axis=0) - 1).clip(0)
        for sides in (is_high, ~is_high)[: 1 + (y.max() < 4)]:
            at = (np.where(sides, 0.85, 0.15) * last).round().astype(int)
            rows.append(ordered[at, np.arange(len(at))])
    return np.array(rows, np.float32)


def fingerprints(values: np.ndarray) -> np.ndarray:
    """Give each row a checksum, by which it can be recognised but not rebuilt."""
    tidy = np.where(np.isnan(values), np.nan, values + 0.0).astype("<f4")
    digests = (hashlib.sha256(row.tobytes()).digest()[:8] for row in tidy)
    return np.frombuffer(b"".join(digests), "<i8")


def too_many_gaps(gaps: np.ndarray, usual: float = 0) -> np.ndarray:
    """Give a reason for each share of missing values that is too large, or else None."""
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
        unit, centre, spread: the z-score of a value x is (asinh(x / unit) − centre) / spread.
        limits: the lowest and highest logarithm of each summary (2, 4).
        usual_gaps: the share of values that an ordinary sample may lack.
        seen: the training rows' `fingerprints`. `repeated` is the share that equal another's.
        gap_shares: how often each variable was missing.
        profiles: values that each class's samples plausibly have, a few rows to a class.
    """

    typical: np.ndarray
    unit: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    limits: np.ndarray
    usual_gaps: float
    seen: np.ndarray
    repeated: float = 0
    gap_shares: np.ndarray | None = None  # release 0.2.0 stored neither of these two
    profiles: np.ndarray | None = None

    @classmethod
    def of(cls, values: np.ndarray, data: Labelled, measurement: str) -> Self:
        """Learn from the training rows, of which `values` are normalised and `data` as read."""
        is_gap = gaps_of(data.X, measurement, is_category(data))
        profiles = _profiles(values, data.y)
        values = np.where(is_gap | is_category(data), np.nan, values)  # a code has no range
        size = column_means(np.abs(values))
        # A positive variable is judged on a log scale, where a thousandth is as far as 1000 times.
        lowest = np.where(np.isnan(values), np.inf, values).min(axis=0)
        unit = np.where((lowest > 0) & (size > 0), lowest / 10, np.where(size > 0, size, 1))
        z_scores = np.arcsinh(values / unit)
        centre = column_means(z_scores)
        z_scores = np.abs(z_scores - centre)
        spread = np.sqrt(column_means(z_scores**2))
        spread[spread <= 1e-9 * np.abs(centre)] = np.nan
        size[np.isnan(spread)] = np.nan
        # Each row is measured against the others alone, as a new one will be.
        n = np.isfinite(values).sum(axis=0).clip(2)
        z_scores /= spread
        others_variance = n / (n - 1) * (1 - z_scores**2 / (n - 1))
        z_scores *= n / (n - 1) / np.sqrt(others_variance.clip(LEAST_SPREAD**2))
        typical = np.array([size, column_means(_contrasts(values))])
        summaries, least = _summaries(values, typical, z_scores), np.log(LEAST_FACTORS)
        low, middle, high = np.quantile(summaries, [1 - ORDINARY, 0.5, ORDINARY], axis=0)
        reach = REACH * stats.median_abs_deviation(summaries, scale="normal")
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
        seen, counts = np.unique(fingerprints(data.X), return_counts=True)
        repeated, shares = float(counts[counts > 1].sum() / len(values)), is_gap.mean(axis=0)
        return cls(typical, unit, centre, spread, limits, gaps, seen, repeated, shares, profiles)

    def count_seen(self, as_read: np.ndarray) -> int:
        """Count the rows that were training rows, unless chance explains that many matches."""
        count = int(np.isin(fingerprints(as_read), self.seen).sum())
        by_chance = stats.binom.sf(count - 1, len(as_read), self.repeated)
        return count if by_chance < 0.001 or self.repeated < 1 - ORDINARY else 0

    @property
    def typical_values(self) -> np.ndarray:
        return self.unit * np.sinh(self.centre)

    @property
    def plausible_rows(self) -> np.ndarray:
        if self.profiles is not None:
            return self.profiles
        signs = np.random.default_rng(0).choice([-1, 1], (4, len(self.unit)))
        z_scores = np.r_[signs, -signs] * np.nan_to_num(self.spread)
        return self.unit * np.sinh(self.centre + z_scores)

    def unusual_gaps(self, is_gap: np.ndarray) -> np.ndarray:
        """Mark the gaps that training seldom had, and all those of a nearly empty row."""
        shares = self.usual_gaps if self.gap_shares is None else self.gap_shares
        chances = shares ** np.where(is_gap.all(axis=0), len(is_gap), 1)
        is_empty = too_many_gaps(is_gap.mean(axis=1), self.usual_gaps).astype(bool)
        return is_gap & ((chances < UNUSUAL_GAP) | is_empty[:, None])

    def inspect(self, values: np.ndarray, is_gap: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mark single values that lie far out, and give a reason where a whole row does."""
        values = np.where(is_gap, np.nan, values)
        z_scores = np.abs(np.arcsinh(values / self.unit) - self.centre) / self.spread
        farthest = np.exp(self.limits[1, FARTHEST])
        are_few = (z_scores > farthest / 2).sum(axis=1) < max(2, values.shape[1] / 4)
        is_far = (z_scores > farthest) & are_few[:, None]
        values[is_far] = z_scores[is_far] = np.nan
        summaries = _summaries(values, self.typical, z_scores)
        is_outside = (summaries < self.limits[0]) | (summaries > self.limits[1])
        # A few values, or those of a nearly empty row, tell nothing of a sample's scale.
        is_judged = np.isfinite(z_scores).sum(axis=1) >= max(2, np.isfinite(self.spread).sum() / 4)
        reasons = np.full(len(values), None)
        for row in np.flatnonzero(is_outside.any(axis=1) & is_judged):
            if is_outside[row, SIZE]:
                side = "larger" if summaries[row, SIZE] > self.limits[1, SIZE] else "smaller"
                what = f"Its values are far {side} than those of"
            elif is_outside[row, CONTRAST]:
                side = "more" if summaries[row, CONTRAST] > self.limits[1, CONTRAST] else "less"
                what = f"Its values differ from one another far {side} than those of"
            else:
                what = "It lies far from all"
            reasons[row] = f"{what} the training samples. Check the units and the scale."
        return is_far, reasons
