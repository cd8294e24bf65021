"""Removing each sample's overall level, and giving non-detects a value."""

import zlib
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.kinds import NORMALISE, column_means, evenly, measurement_kind, row_medians

__all__ = ["NORMALISE", "Normaliser", "describe_kind", "measurement_kind"]

PRIOR_COUNT = 2  # added before the logarithm, to steady small counts; as in edgeR
LARGEST_COUNT = 2.0**31 - 1  # the most that can be thinned on every platform
RELIABLY_DETECTED = 0.8  # share of samples, for a variable to help in setting the level
RELIABLE_COUNT = 5
FEWEST_REFERENCES, MOST_REFERENCES = 10, 2000
WEAK_SAMPLES = 0.1  # the quantile of the levels that sets the common depth or detection limit
BEYOND_CHANCE = 0.001  # a variable with gaps so unlikely at random has non-detects

_DESCRIPTIONS = {
    "counts": "The values are treated as counts: each sample's overall depth is removed, and the "
    "counts are put on a log2 scale.",
    "intensities": "The values are treated as intensities or concentrations: each sample's overall "
    "level is removed, the values are put on a log2 scale, and a zero or a gap means not detected.",
    "logged": "The values are treated as log2 intensities: each sample's overall level is removed, "
    "and a zero or a gap means not detected.",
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
    counts = np.fmax(counts, 0)
    for row, kept in zip(counts, 2.0**-excess, strict=True):
        if kept < 1:
            whole = np.minimum(row, LARGEST_COUNT).round().astype("<i4")
            # NumPy keeps this generator's stream fixed, so a saved model keeps its votes.
            row[:] = np.random.RandomState(zlib.crc32(whole)).binomial(whole, kept) / kept
    return counts


def _gaps_at_random(gaps: np.ndarray, n: int, profile: np.ndarray) -> np.ndarray:
    """The variables with no more gaps than strike the most abundant ones by chance.

    There are none where the abundant variables have no gaps, or differ in how many they have.
    """
    seen = gaps < n
    if not gaps[seen].any():
        return np.zeros(len(gaps), bool)
    is_abundant = seen & (profile >= np.median(profile[seen]))
    is_usual = seen
    for _ in range(2):  # the second time, without the variables that are really absent somewhere
        rate = gaps[is_abundant & is_usual].mean() / n
        is_usual = gaps <= stats.binom.isf(BEYOND_CHANCE, n, rate)
    if rate == 0 or gaps[is_abundant & is_usual].var() > 2 * n * rate * (1 - rate):
        return np.zeros(len(gaps), bool)
    scarce = gaps[seen & ~is_abundant & is_usual]
    scarce_have_more = scarce.sum() > stats.binom.isf(BEYOND_CHANCE, n * len(scarce), 1.5 * rate)
    return is_usual & is_abundant if scarce_have_more else is_usual


def _detection_limits(logs: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Each variable's lowest value, if the weak samples show that it gets so low by degrees."""
    lowest = np.nan_to_num(np.fmin.reduce(logs), nan=np.inf, posinf=np.inf)
    is_reached = np.isfinite(logs[levels <= np.quantile(levels, 1 / 3)]).sum(axis=0) >= 2
    return np.where(is_reached, lowest, np.minimum(lowest, np.sort(lowest)[len(lowest) // 4]))


class Normaliser(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Remove each sample's depth or dilution from counts and intensities, and take log2.

    A sample's level is its median ratio to the training samples' profile. A zero and a gap both
    mean "not detected", and get a value below all that were detected, unless the variable has no
    more of them than are scattered over the table at random. Deep samples' counts are thinned
    to the depth of the shallow ones. Other data pass through unchanged.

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

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        self.kind_ = measurement_kind(values, self.normalise)
        self.learned_: dict[str, np.ndarray] = {}
        if self.kind_ != "none":
            self._learn(values)
        return self

    def _learn(self, values: np.ndarray) -> None:
        logs, n, learned = log2_detected(values, self.kind_), len(values), self.learned_
        gaps, profile = np.isnan(logs).sum(axis=0), column_means(logs)
        is_large = (profile >= np.log2(RELIABLE_COUNT)) | (self.kind_ != "counts")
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
            learned["references"] = reliable[evenly(len(reliable), MOST_REFERENCES)]
            learned["profile"] = profile[learned["references"]]
        levels = self._levels(values)
        at_random = _gaps_at_random(gaps, n, profile) & is_large
        learned["at_random"] = at_random
        learned["weak_level"] = np.quantile(levels, [WEAK_SAMPLES])
        if self.kind_ == "counts":
            learned["fill"] = np.log2(np.where(at_random, 2**profile, 0) + PRIOR_COUNT)
            return
        has_limit = (gaps > 0) & (gaps < n) & ~at_random
        learned["limit"] = np.where(has_limit, _detection_limits(logs, levels) - 1e-9, -np.inf)
        logs -= levels[:, None]
        half_minimum = (
            np.maximum(np.fmin.reduce(logs), learned["limit"] - learned["weak_level"]) - 1
        )
        learned["fill"] = np.nan_to_num(np.where(at_random, column_means(logs), half_minimum))

    def _checked(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)

    def _levels(self, values: np.ndarray) -> np.ndarray:
        if self.kind_ == "none":
            return np.zeros(len(values))
        if "total" in self.learned_:
            totals = (np.fmax(values, 0, order="C") * self.learned_["weights"]).sum(axis=1)
            return np.log2(totals + 1) - self.learned_["total"]
        logs = log2_detected(values[:, self.learned_["references"]], self.kind_)
        return row_medians(logs - self.learned_["profile"])

    def levels(self, X: ArrayLike) -> np.ndarray:
        """Each row's level in log2, against the training rows'. It is 0 for the kind "none"."""
        return self._levels(self._checked(X))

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
        values = self._checked(X)
        if self.kind_ == "none":
            return values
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
