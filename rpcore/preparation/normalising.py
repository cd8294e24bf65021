"""Removing each sample's overall level, and giving non-detects a value."""

import zlib
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.counts import are_scaled_counts, count_steps
from rpcore.data.kinds import NORMALISE, column_means, evenly, measurement_kind, row_medians
from rpcore.preparation.detection import (
    common_limit,
    detection_limits,
    gaps_at_random,
    stand_ins,
    strike_the_weak,
)

__all__ = ["NORMALISE", "Normaliser", "describe_kind", "measurement_kind"]

AS_MEASURED = "none", "spectra"  # the kinds that have no logarithm and no non-detects
PRIOR_COUNT = 2  # added before the logarithm, to steady small counts; as in edgeR
ZERO_COUNT = 0.25  # its logarithm only has to be the lowest
LARGEST_COUNT = 2.0**31 - 1  # the most that can be thinned on every platform
RELIABLY_DETECTED = 0.8  # share of samples, for a variable to help in setting the level
RELIABLE_COUNT = 5
FEWEST_REFERENCES, MOST_REFERENCES = 10, 2000
WEAK_SAMPLES = 0.1  # the quantile of the levels that sets the common depth or detection limit
LEVELS_DIFFER = 0.05  # p-value

_DESCRIPTIONS = {
    "counts": "The values are treated as counts: each sample's overall depth is removed, and the "
    "counts are put on a log2 scale.",
    "intensities": "The values are treated as intensities or concentrations: each sample's overall "
    "level is removed, the values are put on a log2 scale, and a zero or a gap means not detected.",
    "logged": "The values are treated as log2 intensities: each sample's overall level is removed, "
    "and a zero or a gap means not detected.",
    "spectra": "The values are treated as spectra: each one's offset and scale are removed (the "
    "standard normal variate).",
    "none": "The values are used as they are.",
}


def describe_kind(kind: str) -> str:
    """The sentence that says what is done to values of this kind."""
    return _DESCRIPTIONS[kind]


def log2_detected(X: np.ndarray, kind: str) -> np.ndarray:
    """log2 of what was detected, and NaN for the rest."""
    if kind == "logged":
        return np.where(X != 0, X, np.nan)
    logs = np.where(X > 0, X, np.nan)
    return np.log2(logs, out=logs)


def thinned(counts: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Counts as noisy as if each row were `excess` (log2) less deep, but on their own scale.

    A row's draws are seeded by its own values, so it always gets the same result.
    """
    counts = np.fmax(counts, 0).round()
    for row, kept in zip(counts, 2.0**-excess, strict=True):
        if kept < 1:
            whole = np.minimum(row, LARGEST_COUNT).astype("<i4")
            # NumPy keeps this generator's stream fixed, so a saved model keeps its votes.
            row[:] = np.random.RandomState(zlib.crc32(whole)).binomial(whole, kept) / kept
    return counts


def _by_class(levels: np.ndarray, y: ArrayLike | None) -> list[np.ndarray] | None:
    """Each class's levels, if they differ."""
    codes = np.zeros(len(levels)) if y is None else pd.factorize(np.asarray(y).ravel())[0]
    parts = [levels[codes == code] for code in np.unique(codes)]
    is_testable = 1 < len(parts) <= len(levels) / 2 and max(map(np.ptp, parts)) > 1e-6
    return parts if is_testable and stats.f_oneway(*parts).pvalue <= LEVELS_DIFFER else None


def differing_levels(X: np.ndarray, y: np.ndarray, kind: str) -> np.ndarray | None:
    """Each row's level, if the classes differ in it."""
    if kind in AS_MEASURED:
        return None
    part = X[:, evenly(X.shape[1], 2 * MOST_REFERENCES)]
    normaliser = Normaliser(kind).fit(part)
    levels = normaliser.levels(normaliser.as_measured(part))
    return levels if _by_class(levels, y) else None


def _weak_level(levels: np.ndarray, by_class: list[np.ndarray] | None) -> float:
    """The level that samples are brought down to.

    Where the classes differ in level, the few samples below it would give their class away. So it
    is then the lowest that is no outlier in the weakest class.
    """
    if by_class is None:
        return float(np.quantile(levels, WEAK_SAMPLES))
    low, high = np.quantile(min(by_class, key=np.median), [0.25, 0.75])
    return float(max(levels.min(), low - 1.5 * (high - low)))


class Normaliser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Remove each sample's depth or dilution from counts and intensities, and take log2.

    A sample's level is its median ratio to the training samples' profile. A zero and a gap both
    mean "not detected", and get a value below all that were detected, unless the variable has no
    more of them than are scattered over the table at random. Deep samples' counts are thinned
    to the depth of the shallow ones. Each spectrum is centred and scaled by its own mean and
    standard deviation. Other data pass through unchanged.

    Args:
        normalise: a key of `NORMALISE`, or True or False; see `measurement_kind`.

    Attributes:
        kind_: the key of `NORMALISE` in use.
        learned_: the arrays learned from the training rows.

    Example:
        >>> make_pipeline(Normaliser(), Preprocessor(), RPEnsembleClassifier()).fit(X, y)
    """

    def __init__(self, normalise: str | bool = "auto") -> None:
        self.normalise = normalise

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """The classes `y` are used only to see whether they differ in level."""
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self.kind_ = measurement_kind(values, self.normalise, getattr(X, "columns", ()))
        self.learned_: dict[str, np.ndarray] = {}
        if self.kind_ == "counts":
            self.learned_["is_scaled"] = np.array([are_scaled_counts(values)])
        elif self.kind_ not in AS_MEASURED and np.isfinite(found := stand_ins(values)).any():
            self.learned_["stand_in"] = found
        if self.kind_ not in AS_MEASURED:
            self._learn(self.as_measured(values), y)
        return self

    def as_measured(self, X: np.ndarray) -> np.ndarray:
        """Shares as the counts behind them, and stand-ins for non-detects as gaps."""
        if self.learned_.get("is_scaled", False):
            return X / count_steps(X)[:, None]
        if "stand_in" in self.learned_:
            return np.where(self.learned_["stand_in"] < X, X, np.nan)
        return X

    def _learn(self, values: np.ndarray, y: ArrayLike | None) -> None:
        logs, n, learned = log2_detected(values, self.kind_), len(values), self.learned_
        gaps, profile = np.isnan(logs).sum(axis=0), column_means(logs)
        is_large = (profile >= np.log2(RELIABLE_COUNT)) | (self.kind_ != "counts")
        at_random = gaps_at_random(gaps, n, profile) & is_large
        reliable = np.flatnonzero((n - gaps >= RELIABLY_DETECTED * n) & is_large)
        is_sparse = len(reliable) < max(FEWEST_REFERENCES, is_large.sum() / 2)
        if is_sparse and self.kind_ == "counts":
            # A median would rest on a few variables, and a plain total on the most abundant.
            counts = np.fmax(values, 0)
            learned["weights"] = 1 / (counts.mean(axis=0) + 1)
            learned["total"] = np.log2(counts @ learned["weights"] + 1).mean(keepdims=True)
        else:
            if len(reliable) < FEWEST_REFERENCES:
                reliable = np.flatnonzero(gaps <= np.sort(gaps)[: 3 * FEWEST_REFERENCES][-1])
            # Weak samples lack their lowest values, so any gaps make them seem stronger.
            if len(complete := reliable[gaps[reliable] == 0]) >= max(
                FEWEST_REFERENCES, len(reliable) / 4
            ):
                reliable = complete
            learned["references"] = reliable[evenly(len(reliable), MOST_REFERENCES)]
            learned["profile"] = profile[learned["references"]]
            if self.kind_ == "counts":
                learned["has_zeros"] = ((gaps > 0) & ~at_random)[learned["references"]]
        levels = self._levels(values)
        at_random &= not strike_the_weak(np.isnan(logs[:, at_random]), levels)
        weak = _weak_level(levels, by_class := _by_class(levels, y))
        learned["at_random"], learned["weak_level"] = at_random, np.array([weak])
        if self.kind_ == "counts":
            learned["fill"] = np.log2(np.where(at_random, 2**profile, 0) + PRIOR_COUNT)
            return
        has_limit = (gaps > 0) & (gaps < n) & ~at_random
        limits = np.where(has_limit, detection_limits(logs, levels) - 1e-9, -np.inf)
        logs -= levels[:, None]
        lowest = np.fmin.reduce(logs)
        if by_class:
            limits = self.raised_limits(logs + weak, limits, levels)
        # What the training samples never lacked, the model cannot read the absence of.
        is_gap_idle = at_random | ((gaps == 0) & (lowest >= limits - weak))
        learned["limit"] = np.where(is_gap_idle, -np.inf, limits)
        half_minimum = np.maximum(lowest, limits - weak) - 1
        learned["fill"] = np.nan_to_num(np.where(is_gap_idle, column_means(logs), half_minimum))

    def raised_limits(self, logs: np.ndarray, limits: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """The `limits`, at least so high that `levels` do not show in what is detected."""
        can_lack = ~self.learned_["at_random"]
        floor = common_limit(logs[:, can_lack], limits[can_lack], levels)
        return np.where(can_lack, np.maximum(limits, floor), limits)

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)

    def _levels(self, values: np.ndarray) -> np.ndarray:
        if self.kind_ in AS_MEASURED:
            return np.zeros(len(values))
        if "total" in self.learned_:
            totals = (np.fmax(values, 0, order="C") * self.learned_["weights"]).sum(axis=1)
            return np.log2(totals + 1) - self.learned_["total"]
        logs = log2_detected(values[:, self.learned_["references"]], self.kind_)
        if "has_zeros" in self.learned_:  # skipping them would make a shallow sample seem deeper
            logs[np.isnan(logs) & self.learned_["has_zeros"]] = np.log2(ZERO_COUNT)
        return row_medians(logs - self.learned_["profile"])

    def levels(self, X: ArrayLike) -> np.ndarray:
        """Each row's level in log2, against the training rows'. It is 0 for the kind "none"."""
        values = self._checked(X)
        steps = count_steps(values) if self.learned_.get("is_scaled", False) else 1
        return self._levels(self.as_measured(values)) + np.log2(steps)

    def detected(self, X: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """log2 values less the rows' `levels`, and NaN where nothing was detected."""
        if self.kind_ == "counts":
            logs = np.where(X > 0, X, np.nan)
            logs *= 2 ** -levels[:, None]
            logs += PRIOR_COUNT
            return np.log2(logs, out=logs)
        logs = log2_detected(X, self.kind_)
        logs -= levels[:, None]
        return logs

    def transform(self, X: ArrayLike) -> np.ndarray:
        """log2 values (samples, variables) without the samples' levels, and without gaps."""
        values = self.as_measured(self._checked(X))
        if self.kind_ == "none":
            return values
        if self.kind_ == "spectra":  # the standard normal variate (Barnes et al., 1989)
            centred = values - column_means(values.T)[:, None]
            return centred / np.sqrt(column_means(centred.T**2) + 1e-300)[:, None]
        # A strong sample detects what a weak one would miss. All are brought down to the weak ones,
        # or the zeros and the noise would give the level away.
        levels, weak = self._levels(values), self.learned_["weak_level"]
        if self.kind_ == "counts":
            values = thinned(values, levels - weak)
        logs = self.detected(values, levels)
        limits = self.learned_.get("limit", -np.inf) - weak
        np.copyto(logs, self.learned_["fill"], where=~(logs >= limits))
        return logs

    def describe(self) -> str:
        """What is done to the values, in one sentence."""
        check_is_fitted(self)
        return describe_kind(self.kind_)

    def methods(self, X: np.ndarray) -> str:
        """Each step that `transform` takes with the training rows `X`, for a paper."""
        if self.kind_ in AS_MEASURED:
            source = " That is the method of Barnes et al., 1989." * (self.kind_ == "spectra")
            return self.describe() + source
        if self.kind_ == "counts":
            excess = self._levels(self.as_measured(X)) - self.learned_["weak_level"]
            return (
                f"{self.describe()} For classification, deeper samples were thinned at random to "
                "the depth of the shallow ones (the median sample kept "
                f"{np.median(2 ** -excess.clip(0)):.0%} of its counts), and {PRIOR_COUNT} was "
                "added before the logarithm."
            )
        return (
            f"{self.describe()} For classification, a value that a weak sample would not have "
            "detected counted as a non-detect. Non-detects became half the variable's lowest "
            "value, or its mean where its gaps seemed to lie at random."
        )
