"""The F test of the class in each column, with shared variances and a tail checked by shuffling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import optimize, special, stats

from rpcore.data.kinds import column_means, evenly
from rpcore.ensemble.evidence import surprise
from rpcore.parallel import check_cancelled
from rpcore.variables.design import Design

SHUFFLES = 100  # a result beyond all of theirs occurs by chance in 1% of tables
FEWEST_SHUFFLES, SHUFFLED_UNITS = 10, 2_000_000  # a long table's means are nearly normal anyway
MOST_ALIKE = 0.5  # a shuffle that shares more of its variance with the labels is no null
HEAVY_TAILED = 6  # kurtosis; such columns get a null of their own, and do not blunt the others'
BATCH_CELLS = 1_000_000
MOST_PRIOR_FREEDOM = 50
OTHER_UNITS_P = 1e-4  # a column whose variance is so unlike the others' borrows nothing
FEWEST_TO_SHARE = 10
FEWEST_FOR_TREND = 200
MOSTLY_OBSERVED = 0.85  # share of units, for a column to speak for the whole table
MOST_FOR_NOISE = 1000
UNEQUAL_NOISE = 1.2, 1.6  # an inflation of F is ignored up to the first, and undone from the second
FILLING_STEPS = 30


def sum_of_squares(values: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", values, values)


def kurtosis(centred: np.ndarray) -> np.ndarray:
    squares = centred**2
    return len(squares) * sum_of_squares(squares) / np.maximum(squares.sum(axis=0) ** 2, 1e-30)


def fill_gaps(values: np.ndarray, leave: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """Put in each gap the value that the model fits there, so that the gap has no say.

    `leave` gives the model's residuals. The least squares are solved by conjugate gradients.
    """
    gaps = np.isnan(values)
    gappy = np.flatnonzero(gaps.any(axis=0))
    if not len(gappy):
        return values
    gaps, part = gaps[:, gappy], values[:, gappy]
    part = np.where(gaps, column_means(part), part)
    enough = 1e-12 * sum_of_squares(part - part.mean(axis=0)) + 1e-24 * sum_of_squares(part)
    direction = slope = -leave(part) * gaps
    for _ in range(FILLING_STEPS):
        size = sum_of_squares(slope)
        if not (is_open := size > enough).any():
            break
        change = leave(direction) * gaps
        step = is_open * size / np.where(is_open, (direction * change).sum(axis=0), 1)
        part += step * direction
        slope = slope - step * change
        direction = slope + direction * is_open * sum_of_squares(slope) / np.where(is_open, size, 1)
    filled = values.copy()
    filled[:, gappy] = part
    return filled


def variance_prior(
    variances: np.ndarray, freedom: np.ndarray, means: np.ndarray | None = None
) -> tuple[float, np.ndarray]:
    """Smyth's (2004) prior: its degrees of freedom and its variances, with a trend in `means`."""
    usable = (freedom >= 1) & (variances > 0)
    if usable.sum() < FEWEST_TO_SHARE:
        return 0, np.zeros(len(variances))
    half = freedom[usable] / 2
    logs = np.log(np.maximum(variances[usable], 1e-5 * np.median(variances[usable])))
    logs += np.log(half) - special.digamma(half)
    trend = np.full(len(variances), logs.mean())
    if means is not None and len(logs) >= FEWEST_FOR_TREND:
        bins = np.array_split(np.argsort(means[usable]), min(len(logs) // 50, 20))
        knots = np.array([(means[usable][b].mean(), logs[b].mean()) for b in bins])
        trend = np.interp(means, *knots.T)
    halves, counts = np.unique(half, return_counts=True)
    excess = (logs - trend[usable]).var(ddof=1) - special.polygamma(1, halves) @ counts / len(logs)
    prior = MOST_PRIOR_FREEDOM / 2
    if excess > special.polygamma(1, prior):
        prior = optimize.brentq(lambda x: special.polygamma(1, x) - excess, 1e-4, prior)
    return 2 * prior, np.exp(trend + special.digamma(prior) - np.log(prior))


def _inflation(residuals: np.ndarray, design: Design) -> float:
    """How many times too large F runs because a small class is the noisier in most columns."""
    sizes = design.indicators.sum(axis=0)
    if residuals.shape[1] < FEWEST_TO_SHARE or sizes.max() == sizes.min() or not design.terms:
        return 1
    errors = design.errors(residuals[:, evenly(residuals.shape[1], MOST_FOR_NOISE)])
    shares = design.indicators.T @ errors**2 / np.maximum(sum_of_squares(errors), 1e-30)
    freedoms = np.maximum(sizes - 1, 1)
    noises = shares.sum(axis=1) / max(shares.sum(), 1e-30) / freedoms * freedoms.sum()
    ratio = noises[design.y] @ (design.class_basis**2).mean(axis=1)
    return float(ratio ** np.interp(ratio, UNEQUAL_NOISE, [0, 1])) if ratio > 1 else 1


@dataclass(frozen=True, eq=False)
class FTest:
    """One linear model, fitted to each column."""

    design: Design
    residuals: np.ndarray  # float32, without the covariates, over the root of `total`
    explained: np.ndarray  # the sum of squares of the class
    total: np.ndarray  # that, plus the errors', plus the prior's
    freedom: np.ndarray  # of the errors and the prior
    observed: np.ndarray  # the share of the units without a gap
    inflation: float

    @classmethod
    def fit(
        cls, values: np.ndarray, design: Design, share_variances: bool = False, trend: bool = False
    ) -> Self:
        """`values` is (units, columns). Each column is fitted to the units where it has no gap."""
        check_cancelled()
        n, gaps = len(values), np.isnan(values).sum(axis=0)
        completed = fill_gaps(values, design.residuals)
        residuals = design.residuals(completed)
        total = sum_of_squares(residuals).astype(float)
        explained = sum_of_squares(design.class_basis.T.astype(values.dtype) @ residuals)
        if len(gappy := np.flatnonzero(gaps)):
            errors = design.errors(fill_gaps(values[:, gappy], design.errors))
            explained[gappy] = total[gappy] - sum_of_squares(errors)
        freedom = (design.freedom - gaps).astype(float)
        rounding = (30 * np.finfo(values.dtype).eps) ** 2 * sum_of_squares(completed)
        is_testable = (total > rounding) & (freedom >= 1)
        explained, freedom = explained.clip(0, total) * is_testable, np.maximum(freedom, 1)
        if share_variances:
            variances = (total - explained) / freedom * is_testable
            prior, typical = variance_prior(
                variances, freedom, completed.mean(0) if trend else None
            )
            if prior >= (0.1 if trend else 1):  # with less, the columns are in different units
                low, high = stats.f.ppf(
                    [OTHER_UNITS_P, 1 - OTHER_UNITS_P], max(design.freedom, 1), prior
                )
                is_alike = (variances < high * typical) & (
                    trend | (total > low * typical * freedom)
                )
                total, freedom = total + prior * is_alike * typical, freedom + prior * is_alike
        total = np.where(is_testable, total, np.inf)
        residuals /= np.sqrt(total)
        residuals = residuals.astype(np.float32, copy=False)
        observed = 1 - gaps / (n + 1e-9)
        return cls(
            design, residuals, explained, total, freedom, observed, _inflation(residuals, design)
        )

    @property
    def variances(self) -> np.ndarray:
        """Of one unit, as it bears on a difference between classes."""
        return self.inflation * (self.total - self.explained) / self.freedom

    @property
    def _shares(self) -> np.ndarray:
        """Of the total, that the class explains."""
        deflated = self.explained / self.inflation
        return deflated / (self.total - self.explained + deflated)

    @property
    def is_moderated(self) -> bool:
        return bool(self.freedom.max() > self.design.freedom)

    @cached_property
    def evidence(self) -> np.ndarray:
        """−log p, for normal errors."""
        return surprise(self._shares, max(self.design.terms, 1), self.freedom)

    def _shuffled_bases(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Of distinct shuffles, the half least like the labels: real effects leak into the rest."""
        design = self.design
        count = int(np.clip(SHUFFLED_UNITS // len(design.y), FEWEST_SHUFFLES, SHUFFLES))
        orders = [design.shuffle(rng) for _ in range(2 * count)]
        orders = list({design.y[order].tobytes(): order for order in orders}.values())
        alike = np.array(
            [((design.class_basis[o].T @ design.class_basis) ** 2).sum() for o in orders]
        )
        most = min(np.median(alike) + 1e-9, MOST_ALIKE * design.terms)
        kept = [orders[i] for i in np.flatnonzero(alike <= most)[:count]]
        bases = [np.linalg.svd(design.residuals(design.class_basis[o]), False)[0] for o in kept]
        return [basis.T.astype(np.float32) for basis in bases]

    def checked_evidence(self, rng: np.random.Generator) -> np.ndarray:
        """−log of the larger p: that for normal errors, or that among all columns' shuffles."""
        evidence, bases = self.evidence.copy(), self._shuffled_bases(rng)
        if not bases:
            return evidence
        is_heavy = kurtosis(self.residuals) > HEAVY_TAILED
        stacked, terms = np.vstack(bases), self.design.terms
        # On this scale, columns that differ in their gaps have nearly the same null.
        found = -self.freedom * np.log1p(-np.minimum(self._shares, 1 - 1e-6))
        lowest = stats.chi2.isf(0.1, terms)  # only the tail is worth sorting
        for columns in map(np.flatnonzero, (is_heavy, ~is_heavy)):
            tails = []
            for part in np.array_split(columns, len(columns) * len(stacked) // BATCH_CELLS + 1):
                check_cancelled()
                fits = (stacked @ self.residuals[:, part]).reshape(len(bases), terms, len(part))
                shares = np.einsum("stj,stj->sj", fits, fits) / self.observed[part].astype("f")
                null = np.log1p(-np.minimum(shares, 1 - 1e-6)) * -self.freedom[part].astype("f")
                tails.append(null[null > lowest])
            tail = np.sort(np.concatenate(tails))
            beyond = len(tail) - np.searchsorted(tail, found[columns].astype("f") * (1 - 1e-4))
            reached = columns[beyond > 0]
            by_shuffles = np.log(len(bases) * len(columns) / beyond[beyond > 0])
            evidence[reached] = np.minimum(evidence[reached], by_shuffles)
        return evidence
