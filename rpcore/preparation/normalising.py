"""Divide each sample by its size factor, take logarithms, and give non-detects a value.

A sample's *size factor* is its overall depth or concentration, relative to the training samples'.
It is kept in log2 throughout.
"""

import zlib
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.base import OneToOneFeatureMixin, TransformerMixin

from rpcore.data.counts import are_scaled_counts, count_steps
from rpcore.data.kinds import column_means, evenly, measurement_kind, row_medians
from rpcore.preparation import detection
from rpcore.preparation.missing import AcceptsMissing

AS_MEASURED = "none", "spectra"  # the kinds that have no size factor, logarithm or non-detects
PRIOR_COUNT = 2  # added before the logarithm, to steady small counts; as in edgeR
ZERO_COUNT = 0.25  # its logarithm only has to be the lowest
LARGEST_COUNT = 2.0**31 - 1  # the most that can be thinned on every platform
RELIABLY_DETECTED, RELIABLE_COUNT = 0.8, 5  # a reference variable's share of samples, and its size
FEWEST_REFERENCES, MOST_REFERENCES = 10, 2000
TARGET_QUANTILE = 0.1  # of the size factors; it sets the common depth or limit of detection
SIZE_FACTORS_DIFFER_P = 0.05

_NON_DETECTS = "0 or blank means not detected"
_DESCRIPTIONS = {
    "counts": "treated as counts: each sample's overall depth is removed, and log2 is taken",
    "intensities": f"treated as intensities: dilution is removed, log2 taken, and {_NON_DETECTS}",
    "logged": f"treated as log2 intensities: each sample's dilution is removed, and {_NON_DETECTS}",
    "spectra": "treated as spectra: each one's offset and scale are removed",
    "none": "used as they are",
}


def log2_detected(X: np.ndarray, kind: str) -> np.ndarray:
    """Return log2 of what was detected, and NaN for the rest."""
    if kind == "logged":
        return np.where(X != 0, X, np.nan)
    logs = np.where(X > 0, X, np.nan)
    return np.log2(logs, out=logs)


def thinned(counts: np.ndarray, excess: np.ndarray) -> np.ndarray:
    """Thin each row binomially by its `excess` of depth (log2), and scale it back up.

    A row's draws are seeded by its own values, so it always gets the same result.
    """
    counts = np.fmax(counts, 0).round()
    for row, kept in zip(counts, 2.0**-excess, strict=True):
        if kept < 1:
            whole = np.minimum(row, LARGEST_COUNT).astype("<i4")
            # NumPy keeps this generator's stream fixed, so a saved model keeps its votes.
            row[:] = np.random.RandomState(zlib.crc32(whole)).binomial(whole, kept) / kept
    return counts


def differ_by_class(size_factors: np.ndarray, y: ArrayLike | None) -> bool:
    """Test by one-way analysis of variance whether the classes differ in their size factors."""
    codes = np.zeros(len(size_factors)) if y is None else pd.factorize(np.asarray(y).ravel())[0]
    parts = [size_factors[codes == code] for code in np.unique(codes)]
    is_testable = 1 < len(parts) <= len(codes) / 2 and max(map(np.ptp, parts)) > 1e-6
    return bool(is_testable and stats.f_oneway(*parts).pvalue <= SIZE_FACTORS_DIFFER_P)


def differing_size_factors(X: np.ndarray, y: np.ndarray, kind: str) -> np.ndarray | None:
    """Return each row's size factor, if the classes differ in it."""
    if kind in AS_MEASURED:
        return None
    part = X[:, evenly(X.shape[1], 2 * MOST_REFERENCES)]
    normaliser = Normaliser(kind).fit(part)
    size_factors = normaliser.size_factors(normaliser.as_measured(part))
    return size_factors if differ_by_class(size_factors, y) else None


def _lowest_inlier(size_factors: np.ndarray, y: ArrayLike | None) -> float:
    """Find the lowest size factor that is no outlier, by Tukey's fence, in the lowest class."""
    by_class = pd.Series(size_factors).groupby(np.asarray(y).ravel())
    low, high = by_class.get_group(by_class.median().idxmin()).quantile([0.25, 0.75])
    return float(max(size_factors.min(), low - 1.5 * (high - low)))


class Normaliser(OneToOneFeatureMixin, TransformerMixin, AcceptsMissing):
    """Remove each sample's depth or dilution from counts and intensities, and take log2.

    A sample's size factor is its median ratio to the training samples' geometric means: that of
    DESeq (Anders and Huber, 2010), and the probabilistic quotient of metabolomics (Dieterle et
    al., 2006). For sparse counts it is a total in which each variable is divided by its mean plus
    one. Both assume that most variables do not change.

    Dividing by it is not enough, since a deep or concentrated sample also has fewer zeros and less
    noise. So counts are thinned to the depth, and intensities are censored at the limit of
    detection, of the lowest tenth of the training samples. Where the classes differ in their size
    factors, the target is the lowest one that is no outlier, and the limit is raised until dilute
    samples lack no more than others, at the cost of up to 35% of the values.

    A zero, a missing value and a substitute such as half the limit all mean "not detected". Such
    an intensity becomes half the variable's minimum, or its mean if the variable's values seem to
    be missing at random or no training sample lacked it.

    Each spectrum is centred and scaled by its own mean and standard deviation. Other data pass
    through unchanged.

    Args:
        normalise: a key of `NORMALISE`, or True or False; see `measurement_kind`.
        categorical: the positions of the columns that hold codes. They are left as they are.

    Attributes:
        kind_: the key of `NORMALISE` in use.
        learned_: the arrays learned from the training rows' other columns. The model file fixes
            their names; "weak_level" is the target size factor.

    Example:
        >>> make_pipeline(Normaliser(), Preprocessor(), RPEnsembleClassifier()).fit(X, y)
    """

    def __init__(self, normalise: str | bool = "auto", categorical: Sequence[int] = ()) -> None:
        self.normalise = normalise
        self.categorical = categorical

    @property
    def _numeric(self) -> np.ndarray | slice:
        """Index the columns that are measurements. A slice saves copying a wide table."""
        columns = np.arange(self.n_features_in_)
        return np.delete(columns, list(self.categorical)) if len(self.categorical) else slice(None)

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """The classes `y` are used only to see whether they differ in their size factors."""
        values = np.ascontiguousarray(self._checked(X, reset=True)[:, self._numeric])
        self.kind_ = measurement_kind(values, self.normalise, getattr(X, "columns", ()))
        self.learned_: dict[str, np.ndarray] = {}
        if self.kind_ in AS_MEASURED:
            return self
        if self.kind_ == "counts":
            self.learned_["is_scaled"] = np.array([are_scaled_counts(values)])
        elif np.isfinite(substitutes := detection.substituted_values(values)).any():
            self.learned_["stand_in"] = substitutes
        self._learn(self.as_measured(values), y)
        return self

    def as_measured(self, values: np.ndarray) -> np.ndarray:
        """Turn shares back into the counts behind them, and substituted values into NaN."""
        if self.learned_.get("is_scaled", False):
            return values / count_steps(values)[:, None]
        if "stand_in" in self.learned_:
            return np.where(self.learned_["stand_in"] < values, values, np.nan)
        return values

    def _learn(self, values: np.ndarray, y: ArrayLike | None) -> None:
        """Learn how to estimate size factors, and what to put in the place of a non-detect."""
        logs, n, learned = log2_detected(values, self.kind_), len(values), self.learned_
        n_missing, profile = np.isnan(logs).sum(axis=0), column_means(logs)
        is_large = (profile >= np.log2(RELIABLE_COUNT)) | (self.kind_ != "counts")
        at_random = detection.missing_at_random(n_missing, n, profile) & is_large
        reliable = np.flatnonzero((n - n_missing >= RELIABLY_DETECTED * n) & is_large)
        if self.kind_ == "counts" and len(reliable) < max(FEWEST_REFERENCES, is_large.sum() / 2):
            # A median would rest on a few variables, and a plain total on the most abundant.
            counts = np.fmax(values, 0)
            learned["weights"] = 1 / (counts.mean(axis=0) + 1)
            learned["total"] = np.log2(counts @ learned["weights"] + 1).mean(keepdims=True)
        else:
            references = _reference_variables(reliable, n_missing)
            learned["references"], learned["profile"] = references, profile[references]
            if self.kind_ == "counts":
                learned["has_zeros"] = ((n_missing > 0) & ~at_random)[references]
        sizes = self._size_factors(values)
        at_random &= not detection.dilute_samples_lack_more(np.isnan(logs[:, at_random]), sizes)
        # Where the classes differ, the few samples below a quantile would give their class away.
        classes_differ = differ_by_class(sizes, y)
        target = _lowest_inlier(sizes, y) if classes_differ else np.quantile(sizes, TARGET_QUANTILE)
        learned["at_random"], learned["weak_level"] = at_random, np.array([target])
        if self.kind_ == "counts":
            learned["fill"] = np.log2(np.where(at_random, 2**profile, 0) + PRIOR_COUNT)
            learned["share_kept"] = np.median(2 ** (target - sizes).clip(max=0), keepdims=True)
            return
        is_censored = (n_missing > 0) & (n_missing < n) & ~at_random
        limits = np.where(is_censored, detection.detection_limits(logs, sizes) - 1e-9, -np.inf)
        logs -= sizes[:, None]
        lowest = np.fmin.reduce(logs)
        if classes_differ:
            limits = self._raised_limits(logs + target, limits, sizes)
        # A model cannot know what the absence of a variable means if no training sample lacked it.
        gets_mean = at_random | ((n_missing == 0) & (lowest >= limits - target))
        learned["limit"] = np.where(gets_mean, -np.inf, limits)
        half_minimum = np.maximum(lowest, limits - target) - 1
        learned["fill"] = np.nan_to_num(np.where(gets_mean, column_means(logs), half_minimum))

    def _raised_limits(self, logs: np.ndarray, own: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """Raise the variables' `own` limits until size factors do not show in the detections."""
        can_lack = ~self.learned_["at_random"]
        common = detection.common_limit(logs[:, can_lack], own[can_lack], sizes)
        return np.where(can_lack, np.maximum(own, common), own)

    def weakened(self, values: np.ndarray, excess: np.ndarray) -> np.ndarray:
        """Thin or censor each row, as if its size factor were lower by its `excess`."""
        if self.kind_ == "counts":
            return thinned(values, excess)
        logs = log2_detected(values, self.kind_) - excess[:, None]
        is_lost = logs < self._raised_limits(logs, self.learned_["limit"], excess)
        return np.where(is_lost, np.nan, values)

    def _size_factors(self, values: np.ndarray) -> np.ndarray:
        """Estimate the size factors of measurements that have been through `as_measured`."""
        if "total" in self.learned_:
            totals = (np.fmax(values, 0, order="C") * self.learned_["weights"]).sum(axis=1)
            return np.log2(totals + 1) - self.learned_["total"]
        logs = log2_detected(values[:, self.learned_["references"]], self.kind_)
        if "has_zeros" in self.learned_:  # skipping them would make a shallow sample seem deeper
            logs[np.isnan(logs) & self.learned_["has_zeros"]] = np.log2(ZERO_COUNT)
        return row_medians(logs - self.learned_["profile"])

    def size_factors(self, X: ArrayLike) -> np.ndarray:
        """Estimate each row's size factor, in log2. Only counts and intensities have one."""
        values = self._checked(X)[:, self._numeric]
        steps = count_steps(values) if self.learned_.get("is_scaled", False) else 1
        return self._size_factors(self.as_measured(values)) + np.log2(steps)

    def detected(self, values: np.ndarray, size_factors: np.ndarray) -> np.ndarray:
        """Return log2 of the measurements over their size factors, and NaN for a non-detect."""
        if self.kind_ != "counts":
            return log2_detected(values, self.kind_) - size_factors[:, None]
        counts = np.where(values > 0, values, np.nan)
        return np.log2(counts * 2 ** -size_factors[:, None] + PRIOR_COUNT)

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Normalise each row by itself. Counts and intensities come back without missing values."""
        values = self._checked(X).copy()
        values[:, self._numeric] = self._normalised(self.as_measured(values[:, self._numeric]))
        return values

    def _normalised(self, values: np.ndarray) -> np.ndarray:
        """Bring every sample down to the target size factor, and fill in the non-detects."""
        if self.kind_ == "none":
            return values
        if self.kind_ == "spectra":
            centred = values - column_means(values.T)[:, None]
            return centred / np.sqrt(column_means(centred.T**2) + 1e-300)[:, None]
        sizes, target = self._size_factors(values), self.learned_["weak_level"]
        if self.kind_ == "counts":
            values = thinned(values, sizes - target)
        logs = self.detected(values, sizes)
        limits = self.learned_.get("limit", -np.inf) - target
        np.copyto(logs, self.learned_["fill"], where=~(logs >= limits))
        return logs

    def describe(self) -> str:
        """Say in one sentence, for the screen, what is done to the values."""
        return f"The values are {_DESCRIPTIONS[self.kind_]}."

    def methods_sentence(self) -> str:
        """Say all that `transform` does, for the methods of a paper."""
        return " ".join(self._steps())

    def _steps(self) -> Iterator[str]:
        """Yield a sentence for each step that was taken."""
        learned, ratio = self.learned_, "median ratio to the variables' geometric means"
        if self.kind_ == "spectra":
            yield "Spectra were corrected by the standard normal variate (Barnes et al., 1989)."
        elif self.kind_ == "counts":
            origin = ", recovered from each sample's shares" if learned.get("is_scaled") else ""
            total = "total, with each variable divided by its mean plus one"
            method = total if "total" in learned else f"{ratio} (Anders and Huber, 2010)"
            yield f"The values were treated as counts{origin}."
            yield f"A sample's size factor was its {method}."
            yield f"Counts were analysed as log2(count / size factor + {PRIOR_COUNT})."
            yield "For classification, deep samples were thinned at random to match shallow ones."
            for share in learned.get("share_kept", ()):  # older model files lack it
                yield f"The median sample kept {share:.0%} of its counts."
        elif self.kind_ != "none":
            lowest = ", repeated lowest values" if "stand_in" in learned else ""
            yield f"Zeros{lowest} and missing values were treated as non-detects."
            yield f"A sample's size factor was its {ratio} (Dieterle et al., 2006)."
            if self.kind_ == "logged":
                yield "The table held the intensities' log2, so it was not logged again."
            yield "Intensities were analysed as log2(value / size factor)."
            yield "For classification, values that a dilute sample would not show were censored."
            yield "Non-detects were then replaced by half of the variable's minimum."
            yield "Where no training sample lacked a variable, its mean was used instead."
        if np.any(learned.get("at_random")):
            yield "Values that seemed to be missing at random were replaced by the mean."


def _reference_variables(reliable: np.ndarray, n_missing: np.ndarray) -> np.ndarray:
    """Choose the variables over which a sample's median ratio is taken."""
    if len(reliable) < FEWEST_REFERENCES:
        reliable = np.flatnonzero(n_missing <= np.sort(n_missing)[: 3 * FEWEST_REFERENCES][-1])
    # Dilute samples lack their lowest values, so incomplete variables make them seem less dilute.
    complete = reliable[n_missing[reliable] == 0]
    if len(complete) >= max(FEWEST_REFERENCES, len(reliable) / 4):
        reliable = complete
    return reliable[evenly(len(reliable), MOST_REFERENCES)]
