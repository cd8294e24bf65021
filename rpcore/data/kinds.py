"""Telling counts, intensities and spectra from other data, without looking at the labels."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rpcore.data.counts import are_counts
from rpcore.data.words import WORD_LISTS

NORMALISE = {
    "auto": "Decide from the data",
    "counts": "Counts",
    "intensities": "Intensities or concentrations",
    "logged": "Intensities that are already log2",
    "spectra": "Spectra",
    "none": "Leave the values as they are",
}

SAMPLED_ROWS, SAMPLED_COLUMNS = 400, 3000  # enough to judge a table by
FEWEST_VARIABLES = 20  # a median over fewer is no size factor
FEW_VARIABLES = 40  # fewer may well be in mixed units, so the size factors must be plain to see
MANY_VARIABLES = 200  # so many, over a wide range, come from one instrument
MOST_NEGATIVE = 0.1  # subtracting a background leaves some, which are small
_POSITION = r"^(?:[XA]|nm|wl)?[ _.]?(\d+(?:[.,]\d+)?) ?(?:nm|cm-1)?$"


def column_means(values: np.ndarray) -> np.ndarray:
    """The mean of each column's observed values, or 0 if it has none."""
    return np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)


def row_medians(values: np.ndarray) -> np.ndarray:
    """The median of each row's observed values, or 0 if it has none."""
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
    if np.nanmax(X) > min(40, 10 * X[X > 0].mean()):
        return False
    upper = profile >= np.median(profile)  # log(1 + x) is no logarithm near zero
    profile, noises = profile[upper], noises[upper]
    slope = np.cov(profile, np.log2(noises + 1e-9))[0, 1] / (profile.var() + 1e-9)
    return bool(slope < -0.4)  # 0 for amounts, −1 for their logarithms


def _scale_together(residuals: np.ndarray, sizes: np.ndarray) -> bool:
    """Dilution scales all variables by one factor. A body's size moves areas more than lengths."""
    sizes = sizes - sizes.mean()
    slopes = sizes @ np.nan_to_num(residuals) / (sizes @ sizes)
    by_chance = column_means(residuals**2).mean() / (sizes @ sizes)
    return bool(slopes.var() - by_chance < 0.2**2)


def _is_on_open_scale(X: np.ndarray, is_whole: bool) -> bool:
    """Whether the values are mostly positive, with no ceiling, and are no answers or codes."""
    is_detected = X > 0
    if (X < 0).mean() > MOST_NEGATIVE or not is_detected.any():
        return False
    is_far_below = (-np.median(X[is_detected]) > X).mean() > MOST_NEGATIVE / 10
    has_ceiling = (np.nanmax(X) == X).any(axis=0).mean() > 0.05
    # Answers and short texts add up to little. Yes-or-no columns make a table a mixed one.
    is_yes_or_no = ~(is_detected & (X != 1)).any(axis=0) & is_detected.any(axis=0)
    is_coded = np.median(np.nansum(X, axis=1)) < 200 if is_whole else is_yes_or_no.mean() > 0.05
    return not (is_far_below or has_ceiling or is_coded)


def _are_abundances(X: np.ndarray) -> bool:
    """Whether the values look like amounts of many things, all measured on one open scale.

    Their log2 is split into each variable's mean, each sample's size factor and a residual.
    Amounts span a wide range, share size factors, or have noise that leans to the right.
    """
    is_whole, is_common = not (np.floor(X) < X).any(), (X > 0).sum(axis=0) >= max(2, len(X) / 10)
    if is_common.sum() < FEWEST_VARIABLES or not _is_on_open_scale(X, is_whole):
        return False
    logs = np.log2(np.where(X > 0, X, np.nan)[:, is_common])
    sizes = row_medians(logs - (profile := column_means(logs)))
    residuals = logs - profile - sizes[:, None]
    noises = np.sqrt(column_means(residuals**2))
    if _is_a_curve(profile, residuals) or _are_logged(X, profile, noises):
        return False
    low, noise, high = np.quantile(noises, [0.1, 0.5, 0.9])  # mixed units differ in their noise
    has_sizes = sizes.var() - np.pi / 2 * noise**2 / len(profile) > 0.15**2
    raw, logged = [(Z * Z * Z).mean() for Z in map(_standardised, (np.exp2(residuals), residuals))]
    leans_right, is_wide = raw > max(2 * np.sqrt(6 / residuals.size), 0.05), profile.std() > 0.6
    is_skewed = leans_right and (is_whole or raw > abs(logged))  # counts lean only half as far
    if X.shape[1] < FEW_VARIABLES:
        return has_sizes and is_skewed and (high < 2 * low or _scale_together(residuals, sizes))
    if X.shape[1] < MANY_VARIABLES:  # with less noise, a logarithm would change little
        is_plain = (is_wide or is_skewed) if has_sizes else (is_wide and is_skewed and noise > 0.3)
        return is_plain and high <= 5 * low
    return (is_wide or is_skewed) if has_sizes else (is_wide and leans_right)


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
    is_alike = np.median(_standardised(profile[:, None]).T @ shapes) > 0.9 * X.shape[1]
    is_smooth = np.mean(np.diff(profile) ** 2) < 0.5 * profile.var()
    Z = _standardised(X)
    return bool(is_alike and is_smooth and np.median((Z[:, 1:] * Z[:, :-1]).mean(axis=0)) > 0.5)


def _are_from_another_field(names: Sequence[object]) -> bool:
    some = [str(names[j]).lower() for j in evenly(len(names), MANY_VARIABLES)]
    return 2 * sum(bool(re.search(WORD_LISTS["other_fields"], name)) for name in some) > len(some)


def measurement_kind(X: ArrayLike, normalise: str | bool = "auto", names: Sequence = ()) -> str:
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
    if not isinstance(normalise, bool) and normalise not in NORMALISE:
        raise ValueError(f"normalise must be one of {', '.join(NORMALISE)}: {normalise!r}.")
    if normalise not in (True, "auto"):
        return str(normalise or "none")
    names = getattr(X, "columns", names)
    if normalise == "auto" and _are_from_another_field(names):
        return "none"
    n, p = (values := np.asarray(X, dtype=np.float64)).shape
    # Runs of neighbouring columns, so that a curve still shows as one.
    columns = np.unique(evenly(p, SAMPLED_COLUMNS // 10)[:, None] + np.arange(10))
    part = values[np.ix_(evenly(n, SAMPLED_ROWS), columns[columns < p])]
    if normalise is not True and _are_spectra(part, names):
        return "spectra"
    if normalise is not True and not _are_abundances(part):
        return "none"
    return "counts" if are_counts(part) else "intensities"
