"""The moderated F test of the class in each column (Smyth, 2004), checked by permutation."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import optimize, special

from rpcore.data.kinds import column_means, evenly
from rpcore.ensemble.evidence import neg_log_p
from rpcore.parallel import check_cancelled
from rpcore.variables.design import ExperimentalDesign

PERMUTATIONS = 100  # a result beyond all of theirs occurs by chance in 1% of tables
FEWEST_PERMUTATIONS, PERMUTED_UNITS = 10, 2_000_000  # a long table's means are nearly normal anyway
MOST_OVERLAP = 0.5  # a permutation that shares more of its variance with the labels is no null
HEAVY_TAILED = 6  # kurtosis; such columns get a null of their own, and do not blunt the others'
MOST_POOLED = 20_000  # columns
MOST_PRIOR_DF = 50
OTHER_UNITS_P = 1e-4  # a column whose variance is so unlike the others' is not moderated
FEWEST_TO_MODERATE, FEWEST_FOR_TREND, MOST_FOR_INFLATION = 10, 200, 1000  # columns
MOSTLY_OBSERVED = 0.85  # share of the units, for a column to speak for the whole table
UNEQUAL_NOISE = 1.2, 1.6  # an inflation of F is ignored up to the first, and undone from the second
FILLING_STEPS = 30

Prior = Literal["constant", "trend"] | None
"""What the variances are moderated towards, if at all."""


def sum_of_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", values, values)


def kurtosis(centred: np.ndarray) -> np.ndarray:
    squares = centred**2
    return len(squares) * sum_of_squares(squares) / np.maximum(squares.sum(axis=0) ** 2, 1e-30)


def fill_missing(values: np.ndarray, residuals: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Replace each missing value by its fitted value, which gives the complete cases' fit.

    This is Yates's missing-plot technique, solved for all columns at once by conjugate gradients.
    The function `residuals` defines the model.
    """
    is_missing = np.isnan(values)
    incomplete = np.flatnonzero(is_missing.any(axis=0))
    if not len(incomplete):
        return values
    is_missing, part = is_missing[:, incomplete], values[:, incomplete]
    part = np.where(is_missing, column_means(part), part)
    tolerance = 1e-12 * sum_of_squares(part - part.mean(axis=0)) + 1e-24 * sum_of_squares(part)
    direction = slope = -residuals(part) * is_missing
    for _ in range(FILLING_STEPS):
        size = sum_of_squares(slope)
        if not (is_open := size > tolerance).any():
            break
        change = residuals(direction) * is_missing
        step = is_open * size / np.where(is_open, (direction * change).sum(axis=0), 1)
        part += step * direction
        slope = slope - step * change
        direction = slope + direction * is_open * sum_of_squares(slope) / np.where(is_open, size, 1)
    filled = values.copy()
    filled[:, incomplete] = part
    return filled


def variance_prior(
    variances: np.ndarray, df: np.ndarray, means: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """Fit Smyth's (2004) prior by moments, and return its degrees of freedom and its variances.

    Given the columns' `means`, the prior variance follows a trend in them, as in limma-trend.
    """
    usable = (df >= 1) & (variances > 0)
    if usable.sum() < FEWEST_TO_MODERATE:
        return 0, np.zeros(len(variances))
    half = df[usable] / 2
    logs = np.log(np.maximum(variances[usable], 1e-5 * np.median(variances[usable])))
    logs += np.log(half) - special.digamma(half)
    trend = np.full(len(variances), logs.mean())
    if means is not None and len(logs) >= FEWEST_FOR_TREND:
        known = means[usable]
        bins = np.array_split(np.argsort(known), min(len(logs) // 50, 20))
        trend = np.interp(means, [known[b].mean() for b in bins], [logs[b].mean() for b in bins])
    halves, counts = np.unique(half, return_counts=True)
    excess = (logs - trend[usable]).var(ddof=1) - special.polygamma(1, halves) @ counts / len(logs)
    prior = MOST_PRIOR_DF / 2
    if excess > special.polygamma(1, prior):
        prior = optimize.brentq(lambda x: special.polygamma(1, x) - excess, 1e-4, prior)
    return 2 * prior, np.exp(trend + special.digamma(prior) - np.log(prior))


def _inflation(adjusted: np.ndarray, design: ExperimentalDesign) -> float:
    """Estimate how many times too large F runs because a small class is the noisier throughout."""
    sizes, p = design.indicators.sum(axis=0), adjusted.shape[1]
    if p < FEWEST_TO_MODERATE or sizes.max() == sizes.min() or not design.class_df:
        return 1
    residuals = design.residuals(adjusted[:, evenly(p, MOST_FOR_INFLATION)])
    shares = design.indicators.T @ residuals**2 / np.maximum(sum_of_squares(residuals), 1e-30)
    df = np.maximum(sizes - 1, 1)
    variances = shares.sum(axis=1) / max(shares.sum(), 1e-30) / df * df.sum()
    ratio = variances[design.y] @ (design.class_basis**2).mean(axis=1)
    return float(ratio ** np.interp(ratio, UNEQUAL_NOISE, [0, 1])) if ratio > 1 else 1


def _log_likelihood_ratio(r_squared: np.ndarray, df: np.ndarray) -> np.ndarray:
    """On this scale, columns with more or fewer values have nearly the same null distribution."""
    return np.log1p(-np.minimum(r_squared, 1 - 1e-6)) * (df / -2).astype(r_squared.dtype)


class FTest:
    """One linear model, fitted to each column. With two classes, F is the square of limma's t.

    Each column of `values` (units, columns) is fitted to the units where it has a value.

    Attributes:
        adjusted: the null model's residuals over the root of `total`, in single precision.
        explained: the sum of squares of the class.
        total: that, plus the residuals' and the prior's. It is infinite for an untestable column.
        df: the degrees of freedom of the residuals and the prior.
        observed: the share of the units that have a value.
        inflation: the factor by which F is deflated, where the classes' variances are unequal.
    """

    def __init__(self, values: np.ndarray, design: ExperimentalDesign, prior: Prior = None) -> None:
        check_cancelled()
        n_missing = np.isnan(values).sum(axis=0)
        filled = fill_missing(values, design.adjusted)
        adjusted = design.adjusted(filled)
        total = sum_of_squares(adjusted).astype(float)
        explained = sum_of_squares(design.class_basis.T.astype(values.dtype) @ adjusted)
        if len(incomplete := np.flatnonzero(n_missing)):
            residuals = design.residuals(fill_missing(values[:, incomplete], design.residuals))
            explained[incomplete] = total[incomplete] - sum_of_squares(residuals)
        df = (design.residual_df - n_missing).astype(float)
        rounding = (30 * np.finfo(values.dtype).eps) ** 2 * sum_of_squares(filled)
        is_testable = (total > rounding) & (df >= 1)
        explained, df = explained.clip(0, total) * is_testable, np.maximum(df, 1)
        if prior:
            variances = (total - explained) / df * is_testable
            has_trend = prior == "trend"
            prior_df, typical = variance_prior(variances, df, filled.mean(0) if has_trend else None)
            if prior_df >= (0.1 if has_trend else 1):  # with less, the columns have mixed units
                tails = [OTHER_UNITS_P, 1 - OTHER_UNITS_P]
                low, high = special.fdtri(max(design.residual_df, 1), prior_df, tails)
                is_alike = (variances < high * typical) & (has_trend | (total > low * typical * df))
                total, df = total + prior_df * is_alike * typical, df + prior_df * is_alike
        self.design, self.explained, self.df = design, explained, df
        self.total = np.where(is_testable, total, np.inf)
        self.observed = (len(values) - n_missing) / len(values)
        self.adjusted = np.divide(adjusted, np.sqrt(self.total), adjusted).astype(np.float32)
        self.inflation = _inflation(self.adjusted, design)

    @property
    def variances(self) -> np.ndarray:
        """The moderated variance of one unit, as it bears on a difference between classes."""
        return self.inflation * (self.total - self.explained) / self.df

    @property
    def _r_squared(self) -> np.ndarray:
        deflated = self.explained / self.inflation
        return deflated / (self.total - self.explained + deflated)

    @property
    def neg_log_p(self) -> np.ndarray:
        """The test's result if the errors are normal."""
        return neg_log_p(self._r_squared, max(self.design.class_df, 1), self.df)

    def _permuted_contrasts(self, seed: int) -> np.ndarray:
        """Keep the half of the permutations least like the labels: effects leak into the rest."""
        design, basis, rng = self.design, self.design.class_basis, np.random.default_rng([seed, 1])
        count = int(np.clip(PERMUTED_UNITS // len(design.y), FEWEST_PERMUTATIONS, PERMUTATIONS))
        orders = [design.permutation(rng) for _ in range(2 * count)]
        orders = list({design.y[order].tobytes(): order for order in orders}.values())
        overlaps = np.array([((basis[order].T @ basis) ** 2).sum() for order in orders])
        most = min(np.median(overlaps) + 1e-9, MOST_OVERLAP * design.class_df)
        kept = [orders[i] for i in np.flatnonzero(overlaps <= most)[:count]]
        return np.array([np.linalg.svd(design.adjusted(basis[o]), False)[0].T for o in kept], "f")

    def permutation_neg_log_p(self, seed: int) -> np.ndarray:
        """Raise each p-value to that of the permutations, pooled over the columns, if it is larger.

        Pooling, as in SAM (Tusher et al., 2001), lets a hundred permutations reach far into the
        tail. Beyond their largest result, the p-value falls as the likelihood ratio rises.
        """
        scores, contrasts = self.neg_log_p, self._permuted_contrasts(seed)
        found = _log_likelihood_ratio(self._r_squared, self.df).astype(np.float32) * (1 - 1e-4)
        is_heavy = kurtosis(self.adjusted) > HEAVY_TAILED
        for pool in map(np.flatnonzero, (is_heavy, ~is_heavy)):
            if not len(pool) or not contrasts.size:
                continue
            some = pool[evenly(len(pool), MOST_POOLED // self.design.class_df)]
            r_squared = (np.tensordot(contrasts, self.adjusted[:, some], 1) ** 2).sum(axis=1)
            r_squared /= np.maximum(self.observed[some], 1e-9)
            null = np.sort(_log_likelihood_ratio(r_squared, self.df[some]), axis=None)
            n_larger = len(null) - np.searchsorted(null, found[pool])
            beyond = np.log(PERMUTATIONS * len(some)) + found[pool] - null[-1]
            pooled = np.where(n_larger, np.log(len(null) / n_larger.clip(1)), beyond)
            scores[pool] = np.minimum(scores[pool], pooled)
        return scores
