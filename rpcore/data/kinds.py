"""Telling counts, intensities and spectra from other data, without looking at the labels."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rpcore.data.counts import are_counts

NORMALISE = {
    "auto": "Decide from the data",
    "counts": "Counts",
    "intensities": "Intensities or concentrations",
    "logged": "Intensities that are already log2",
    "spectra": "Spectra",
    "none": "Leave the values as they are",
}

MOST_ROWS, MOST_COLUMNS = 400, 3000  # enough to judge a table by
FEWEST_VARIABLES = 20  # a median over fewer is no sample level
FEW_VARIABLES = 40  # fewer may well be in mixed units, so the level must be plain to see
MANY_VARIABLES = 200  # so many, over a wide range, come from one instrument
MOST_NEGATIVE = 0.1  # subtracting a background leaves some, which are small
FEWEST_COUNTS = 200  # in a row; answers, codes and short texts add up to less
MOST_AT_CEILING = 0.05  # share of variables that reach the table's maximum, as on a bounded scale
MOST_YES_OR_NO = 0.05  # share of variables; more such among measurements make a mixed table
LEAST_SKEW = 0.05  # noise that grows with the value leans to the right
ALIKE_NOISE, UNLIKE_NOISE = 2, 5  # relative noise, noisiest tenth to quietest; mixed units differ
UNLIKE_SLOPES = 0.2  # standard deviation, of the variables' slopes on the level
# The next three are standard deviations in log2.
WIDE_RANGE = 0.6  # of the variables' typical values
CLEAR_LEVEL = 0.15  # of the samples' levels
CLEAR_NOISE = 0.3  # within a variable; below this a logarithm changes little
LARGEST_LOG = 40
ALIKE_SHAPES = 0.9  # the typical spectrum's correlation with the mean one
_POSITION = r"^(?:[XA]|nm|wl)?[ _.]?(\d+(?:[.,]\d+)?) ?(?:nm|cm-1)?$"
# Words for what no assay measures. A common gain in such readings is signal, not dilution.
OTHER_FIELDS = re.compile(
    r"(?<![a-z])(sensor|accel|gyro|rms|vibration|temp(erature)?|pressure|voltage|current|power"
    r"|force|torque|speed|latency|reaction|duration|length|width|height|weight|diameter"
    r"|price|cost|spend(ing)?|sales|income|item|question|trial)s?(?![a-z])"
)


def column_means(values: np.ndarray) -> np.ndarray:
    """Of the observed values; 0 for a column without any."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)


def row_medians(values: np.ndarray) -> np.ndarray:
    """Of the observed values; 0 for a row without any."""
    ordered, counts = np.sort(values, axis=1), np.isfinite(values).sum(axis=1)
    middles = np.take_along_axis(ordered, np.c_[(counts - 1) // 2, counts // 2], axis=1)
    return np.nan_to_num(middles.mean(axis=1))


def evenly(count: int, most: int) -> np.ndarray:
    """At most `most` positions, spread over 0 … count − 1."""
    return np.linspace(0, count - 1, min(count, most)).astype(int)


def _standardised(values: np.ndarray) -> np.ndarray:
    centred = values - column_means(values)
    return np.nan_to_num(centred / np.sqrt(column_means(centred**2) + 1e-18))


def _is_a_curve(profile: np.ndarray, residuals: np.ndarray) -> bool:
    """In spectra, pictures and time series, neighbours are alike on average and in each row."""
    Z = _standardised(residuals)
    together = np.median((Z[:, 1:] * Z[:, :-1]).mean(axis=0))
    return together > 0.5 and np.median(np.abs(np.diff(profile))) < 0.2 * profile.std() + 0.05


def _are_logged(X: np.ndarray, profile: np.ndarray, noises: np.ndarray) -> bool:
    """Logarithms are small, and their noise does not grow with their size."""
    if np.nanmax(X) > min(LARGEST_LOG, 10 * X[X > 0].mean()):
        return False
    upper = profile >= np.median(profile)  # log(1 + x) is no logarithm near zero
    profile, noises = profile[upper], noises[upper]
    slope = np.cov(profile, np.log2(noises + 1e-9))[0, 1] / (profile.var() + 1e-9)
    return bool(slope < -0.4)  # 0 for amounts, −1 for their logarithms


def _scale_together(residuals: np.ndarray, levels: np.ndarray) -> bool:
    """Dilution scales all variables by one factor. A body's size moves areas more than lengths."""
    levels = levels - levels.mean()
    slopes = levels @ np.nan_to_num(residuals) / (levels @ levels)
    by_chance = column_means(residuals**2).mean() / (levels @ levels)
    return bool(slopes.var() - by_chance < UNLIKE_SLOPES**2)


def _are_abundances(X: np.ndarray) -> bool:
    """Whether the values look like amounts of many things, all measured on one open scale."""
    is_detected = X > 0
    if (X < 0).mean() > MOST_NEGATIVE or not is_detected.any():
        return False
    if (-np.median(X[is_detected]) > X).mean() > MOST_NEGATIVE / 10:
        return False
    if (np.nanmax(X) == X).any(axis=0).mean() > MOST_AT_CEILING:
        return False
    is_whole = not (np.floor(X) < X).any()
    if is_whole and np.median(np.nansum(X, axis=1)) < FEWEST_COUNTS:
        return False
    is_yes_or_no = ~((X > 0) & (X != 1)).any(axis=0) & is_detected.any(axis=0)
    if not is_whole and is_yes_or_no.mean() > MOST_YES_OR_NO:
        return False
    is_common = is_detected.sum(axis=0) >= max(2, len(X) / 10)
    if is_common.sum() < FEWEST_VARIABLES:
        return False
    logs = np.log2(np.where(is_detected, X, np.nan)[:, is_common])
    profile = column_means(logs)
    levels = row_medians(logs - profile)
    residuals = logs - profile - levels[:, None]
    if _is_a_curve(profile, residuals):
        return False
    noises = np.sqrt(column_means(residuals**2))
    if _are_logged(X, profile, noises):
        return False
    low, noise, high = np.quantile(noises, [0.1, 0.5, 0.9])
    has_level = levels.var() - np.pi / 2 * noise**2 / len(profile) > CLEAR_LEVEL**2
    raw, logged = [(Z * Z * Z).mean() for Z in map(_standardised, (np.exp2(residuals), residuals))]
    leans_right = raw > max(2 * np.sqrt(6 / residuals.size), LEAST_SKEW)
    is_skewed = leans_right and (is_whole or raw > abs(logged))  # counts lean only half as far
    is_wide = profile.std() > WIDE_RANGE
    if X.shape[1] < FEW_VARIABLES:
        are_alike = high < ALIKE_NOISE * low or (has_level and _scale_together(residuals, levels))
        return bool(has_level and is_skewed and are_alike)
    if X.shape[1] < MANY_VARIABLES and high > UNLIKE_NOISE * low:
        return False
    if has_level:
        return bool(is_wide or is_skewed)
    if X.shape[1] < MANY_VARIABLES:
        return bool(is_wide and is_skewed and noise > CLEAR_NOISE)
    return bool(is_wide and leans_right)


def is_axis(names: Sequence[object] | np.ndarray) -> bool:
    """Whether the variables are named by numbers that rise or fall, as wavelengths do."""
    some = pd.Series([str(names[j]) for j in evenly(len(names), MANY_VARIABLES)], dtype=object)
    steps = some.str.extract(_POSITION)[0].str.replace(",", ".").astype(float).diff()[1:]
    return bool(len(steps) and ((steps > 0).all() or (steps < 0).all()))


def _are_spectra(X: np.ndarray, names: Sequence[object]) -> bool:
    """Smooth curves along an axis, all of much the same shape.

    Time courses and pictures are smooth too. Their offset and scale may be the signal, but their
    shapes differ far more.
    """
    if X.shape[1] < FEW_VARIABLES or not is_axis(names) or np.isnan(X).mean() > 0.01:
        return False
    profile, shapes = column_means(X), _standardised(X.T)
    is_alike = np.median(_standardised(profile[:, None]).T @ shapes) > ALIKE_SHAPES * X.shape[1]
    is_smooth = np.mean(np.diff(profile) ** 2) < 0.5 * profile.var()
    Z = _standardised(X)
    return bool(is_alike and is_smooth and np.median((Z[:, 1:] * Z[:, :-1]).mean(axis=0)) > 0.5)


def _are_from_another_field(names: Sequence[object]) -> bool:
    some = [str(names[j]).lower() for j in evenly(len(names), MANY_VARIABLES)]
    return 2 * sum(bool(OTHER_FIELDS.search(name)) for name in some) > len(some)


def measurement_kind(
    X: ArrayLike, normalise: str | bool = "auto", names: Sequence[object] = ()
) -> str:
    """What a table holds: "counts", "intensities", "spectra" or "none" (anything else).

    Args:
        X: values (samples, variables). A gap is NaN.
        normalise: "auto" decides. True decides only between counts and intensities, False is
            "none", and any other key of `NORMALISE` is returned as it is.
        names: of the variables, where X is no DataFrame.

    Example:
        >>> measurement_kind(rpcore.load_example("wine").X)
        'none'
    """
    if normalise is False:
        return "none"
    if normalise is not True and normalise != "auto":
        if normalise not in NORMALISE:
            raise ValueError(f"normalise must be one of {', '.join(NORMALISE)}: {normalise!r}.")
        return normalise
    names = getattr(X, "columns", names)
    if normalise == "auto" and _are_from_another_field(names):
        return "none"
    values = np.asarray(X, dtype=np.float64)
    n, p = values.shape
    # Runs of neighbouring columns, so that a curve still shows as one.
    columns = np.unique(evenly(p, MOST_COLUMNS // 10)[:, None] + np.arange(10))
    part = values[np.ix_(evenly(n, MOST_ROWS), columns[columns < p])]
    if normalise is not True and _are_spectra(part, names):
        return "spectra"
    if normalise is not True and not _are_abundances(part):
        return "none"
    return "counts" if are_counts(part) else "intensities"
