"""Rows that depend on each other, found from their values alone.

Cross-validation by rows flatters a classifier wherever a held-out row has a near copy among the
training rows: a repeated scan, a neighbour in a recording, or a row interpolated from it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rpcore.data.kinds import column_means, evenly
from rpcore.data.resampling import first_copies, independent_units, subjects_per_class

FEWEST_ROWS = 24
FEWEST_VALUES = 8  # distinct, for a variable to be continuous enough to place rows by
NEIGHBOURS = 24
DISTANCES_AT_ONCE = 2_000_000
JUMP = 6.0  # among independent rows, the score of a step between neighbours is exponential
FEWEST_CLUSTERS = 12  # fewer are more often kinds of sample than repeats of one
TYPICAL_LAG, UPPER_LAG = 0.2, 0.5  # autocorrelations of the median and of the upper quartile
STRETCH = 3  # integrated autocorrelation times, or as few as one where the series is short
FEWEST_STRETCHES = 12
STRAY = 1 / 8  # of the rows in the fullest stretch of their class
JUDGED_ROWS = 20_000


class Dependence(NamedTuple):
    """At most one of the three kinds.

    Attributes:
        interpolated: the rows that lie on the line between two others.
        clusters: a number for each row, which its repeats share.
        stretches: the row at which each stretch of a series begins.
    """

    description: str = ""
    interpolated: np.ndarray = np.zeros(0, int)
    clusters: np.ndarray = np.zeros(0, int)
    stretches: tuple[int, ...] = ()


def find_dependence(
    X: np.ndarray, y: np.ndarray, strata: list[np.ndarray], are_spectra: bool = False
) -> Dependence:
    """`y` and each of `strata`, the table's categories, number their values from 0."""
    some = np.sort(X[evenly(len(X), 1000)], axis=0)
    n_values = (some[1:] > some[:-1]).sum(axis=0)
    is_continuous = n_values >= FEWEST_VALUES
    if len(X) < FEWEST_ROWS or not is_continuous.any():
        return Dependence()
    coarse, X = X[:, ~is_continuous], X if is_continuous.all() else X[:, is_continuous]
    Z = _standardised(_standardised(X.T, np.inf).T if are_spectra else X)
    if len(rows := _interpolated(X, Z, y)):
        what = f"{len(rows):,} rows lie exactly between two others, as oversampling makes them"
        return Dependence(f"{what}, and are set aside.", interpolated=rows)
    is_fine = n_values[is_continuous] > len(some) / 10  # on a coarse grid, any rows are near copies
    if is_fine.sum() >= 3 and (clusters := _clusters(Z[:, is_fine], y)) is not None:
        what = f"The rows fall into {clusters.max() + 1:,} sets of near copies, like repeated scans"
        return Dependence(
            f"{what}. Each set is held out whole, and counts once.", clusters=clusters
        )
    if starts := _stretches(Z, y, [*strata, *np.nan_to_num(coarse[:, :50]).T]):
        what = "Neighbouring rows are alike, as in a recording"
        return Dependence(
            f"{what}. Whole stretches are held out, and each counts once.", stretches=starts
        )
    return Dependence()


def _standardised(X: np.ndarray, reach: float = 4) -> np.ndarray:
    """By the median and the mean deviation, and clipped, so that a few spikes do not decide."""
    some = X[evenly(len(X), 1000)]
    centre = np.nan_to_num(pd.DataFrame(some).median().to_numpy())
    spread = column_means(np.abs(some - centre))
    spread = column_means(np.minimum(np.abs(some - centre), 3 * spread)) + 1e-300
    Z = X - centre
    Z /= spread
    Z[np.isnan(Z)] = 0
    return Z.clip(-reach, reach, out=Z)


def _nearest(Z: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of these rows, the nearest others and their distances, from near to far."""
    norms, found = np.einsum("ij,ij->i", Z, Z), []
    for part in np.array_split(rows, len(rows) * len(Z) // DISTANCES_AT_ONCE + 1):
        squares = norms - 2 * Z[part] @ Z.T
        squares[np.arange(len(part)), part] = np.inf
        found.append(np.argpartition(squares, count - 1, axis=1)[:, :count])
    near = np.vstack(found)
    distances = np.column_stack([np.linalg.norm(Z[each] - Z[rows], axis=1) for each in near.T])
    order = distances.argsort(axis=1)
    return np.take_along_axis(near, order, 1), np.take_along_axis(distances, order, 1)


def _probes(n: int) -> np.ndarray:
    """A few rows, which show whether it is worth looking at all of them."""
    return evenly(n, int(np.clip(DISTANCES_AT_ONCE // n, 8, 40)))


def _interpolated(X: np.ndarray, Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The rows that SMOTE (Chawla et al., 2002) would make: between two of their class."""
    X, Z = X[:, :40], Z[:, :40]
    some = np.nan_to_num(X[evenly(len(X), 200)])
    fits = [(np.abs(some.round(digits) - some) < 1e-9).all(axis=0) for digits in range(7)]
    unit = 10.0 ** -np.argmax([*fits, np.ones(X.shape[1], bool)], axis=0)  # of rounding

    def are_between(members: np.ndarray, rows: np.ndarray, margin: float = 0) -> np.ndarray:
        near = members[_nearest(Z[members], rows, min(2 * NEIGHBOURS, len(members) - 1))[0]]
        offsets = np.nan_to_num(X[near] - X[members[rows], None])
        arms = offsets / (some.std(axis=0) + 1e-300)
        arms /= np.linalg.norm(arms, axis=2, keepdims=True) + 1e-300
        widest = (arms @ arms.transpose(0, 2, 1)).reshape(len(rows), -1).argmin(axis=1)
        a, b = (offsets[np.arange(len(rows)), end] for end in np.divmod(widest, near.shape[1]))
        a, step = a / unit, (b - a) / unit
        share = -(a * step).sum(axis=1) / ((step**2).sum(axis=1) + 1e-300)
        is_on_line = (np.abs(a + share[:, None] * step) <= 1.5).all(axis=1) & (
            np.abs(share - 0.5) < 0.5 - margin
        )
        digits = np.log10(np.abs(step).clip(3) / 3)  # any point is on the line in one variable
        return is_on_line & (digits.sum(axis=1) - digits.max(axis=1) > 6)  # beyond chance

    classes = [rows for k in range(y.max() + 1) if len(rows := np.flatnonzero(y == k)) > 5]
    shares = [are_between(rows, _probes(len(rows)), 0.1).mean() for rows in classes]
    if X.shape[1] < 3 or len(shares) < 2 or min(shares) > 0:  # the largest class is never filled up
        return y[:0]
    is_made = np.zeros(len(y), bool)
    for rows, share in zip(classes, shares, strict=True):
        # A row's two ends may be too far to be seen until the rows around it are gone.
        while share > 0.08 and len(rows) > 3:
            parts = np.array_split(np.arange(len(rows)), len(rows) // 500 + 1)
            is_made[rows] = found = np.concatenate([are_between(rows, part) for part in parts])
            rows, share = rows[~found], found.any()
    return np.flatnonzero(is_made)


def _clusters(Z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """Many small sets of rows, each of one class, that lie far closer together than to any other.

    For independent rows in m dimensions, m k log(d[k + 1] / d[k]) is exponential with mean 1,
    where d[k] is the distance to the kth neighbour (Levina and Bickel, 2004).
    """
    count = min(NEIGHBOURS, len(Z) // 4)
    for rows in _probes(len(Z)), np.arange(len(Z)):
        near, distances = _nearest(Z, rows, count)
        steps = np.diff(np.log(distances.clip(1e-9)), axis=1) * (distances[:, :-1] > 0)
        scores = steps * np.arange(1, count)
        scores *= np.log(2) / max(np.median(scores[:, count // 2 :]), 1e-9) * (steps > np.log(1.15))
        is_linked = (np.arange(count) <= scores.argmax(axis=1)[:, None]) & (
            scores.max(axis=1) > JUMP
        )[:, None]
        is_pure = (y[near] == y[rows, None])[is_linked]
        if is_linked[:, 0].mean() < 0.5 or is_pure.mean() < 0.8:
            return None
    links = coo_array(
        (is_linked.ravel(), (rows.repeat(count), near.ravel())), (len(Z), len(Z))
    ).tocsr()
    links = links.multiply(links.T)  # each must count the other among its repeats
    links.eliminate_zeros()
    clusters = pd.factorize(connected_components(links, directed=False)[1] * len(Z) + y)[0]
    sizes = np.bincount(clusters)
    is_many = (sizes > 1).sum() >= FEWEST_CLUSTERS and 2 * sizes[sizes > 1].sum() >= len(Z)
    return clusters if is_many and pd.Series(clusters).groupby(y).nunique().min() >= 3 else None


def _stretches(Z: np.ndarray, y: np.ndarray, strata: list[np.ndarray]) -> tuple[int, ...]:
    """Where a series is cut, if its classes come in runs and its variables are autocorrelated."""
    stays = y[1:] == y[:-1]
    chance = ((np.bincount(y) / len(y)) ** 2).sum()
    if stays.mean() < chance + max(
        0.25 * (1 - chance), 3 * np.sqrt(chance * (1 - chance) / len(y))
    ):
        return ()  # a neighbour then tells nothing of a row's class
    rows = evenly(len(y), JUDGED_ROWS)
    residuals = _without_sorting(Z[rows], y[rows], [each[rows] for each in strata])
    spectrum = np.abs(np.fft.rfft(residuals, 2 * len(rows), axis=0)) ** 2
    correlations = np.fft.irfft(spectrum, axis=0)[: len(rows)]
    correlations /= correlations[0] + 1e-9
    if not correlations.size:
        return ()
    typical, upper = np.quantile(correlations[1], [0.5, 0.75]) - 1.5 / np.sqrt(len(rows))
    if typical < TYPICAL_LAG and upper < UPPER_LAG:
        return ()
    times = 2 * (correlations * np.cumprod(correlations > 0, axis=0)).sum(axis=0) - 1
    time = np.quantile(times, 0.75) * len(y) / len(rows)
    length = np.clip(len(y) / FEWEST_STRETCHES, time, STRETCH * time)
    # A run of one class is cut only if it is long, and short runs share a stretch.
    ends, n_runs = np.r_[0, np.flatnonzero(~stays) + 1, len(y)], np.bincount(y[np.r_[True, ~stays]])
    counts = np.maximum(np.diff(ends) // length, 3 - n_runs[y[ends[:-1]]]).clip(1).astype(int)
    cuts = map(np.linspace, ends[:-1], ends[1:], counts + 1)
    starts = np.unique(np.concatenate([each[:-1] for each in cuts]).astype(int))
    # Identical rows are never parted, so a cut among them would be none.
    earliest = np.minimum.accumulate(first_copies(Z)[::-1])[::-1]
    free = np.r_[np.flatnonzero(earliest == np.arange(len(y))), 2 * len(y)]
    moved = free[np.searchsorted(free, starts)]
    starts = np.unique(np.where(moved - starts < length / 2, moved, starts))
    middles = (starts + np.r_[starts[1:], len(y)]) / 2
    windows = middles // min(length, len(y) / FEWEST_STRETCHES)
    starts = starts[np.r_[True, (np.diff(windows) > 0) | (np.diff(y[starts]) == 0)]]
    found = tuple(starts.tolist())
    # Identical rows tie stretches together, until a class may have nothing left to hold out.
    units = independent_units(np.column_stack([Z, *strata]), stretch_of_rows(found, y) * len(y) + y)
    return found if subjects_per_class(y, units).min() >= 2 else ()


def stretch_of_rows(starts: tuple[int, ...], y: np.ndarray) -> np.ndarray:
    """A class counts once in each stretch, so a few stray rows join its nearest proper one."""
    stretch = pd.Series(np.searchsorted(starts, np.arange(len(y)), "right"))
    sizes = stretch.groupby([y, stretch]).transform("size")
    proper = stretch.where(sizes >= STRAY * sizes.groupby(y).transform("max")).groupby(y)
    before, after = proper.ffill(), proper.bfill()
    return before.mask(after - stretch < stretch - before, after).fillna(after).to_numpy(int)


def _without_sorting(Z: np.ndarray, y: np.ndarray, strata: list[np.ndarray]) -> np.ndarray:
    """What is left of the variables, beside the class and whatever the table was sorted by."""
    cells = pd.factorize(y)[0]
    for each in strata:  # a category that the table was sorted by changes seldom
        finer = pd.factorize(cells * len(y) + pd.factorize(each)[0])[0]
        if np.count_nonzero(np.diff(each)) <= 2 * finer.max() <= len(y) / 5:
            cells = finer
    order = np.argsort(cells, kind="stable")
    steps = np.sign(np.diff(Z[order], axis=0))[np.diff(cells[order]) == 0]
    rising = np.abs(steps.sum(axis=0)) / np.abs(steps).sum(axis=0).clip(1)
    residuals = Z.copy()
    for cell in range(cells.max() + 1):
        part = Z[cells == cell]
        key = part[:, [rising.argmax()]]
        design = np.hstack([key**power for power in range(4 if rising.max() > 0.6 else 1)])
        residuals[cells == cell] -= design @ np.linalg.lstsq(design, part)[0]
    return residuals[:, rising <= 0.6]


def likeness(
    codes: np.ndarray, y: np.ndarray, X: np.ndarray, are_numbers: bool = False, across: bool = False
) -> float:
    """By how many standard errors rows are closer to those of their code than to others.

    Class means are removed first, so a difference between the classes does not count.

    Args:
        codes: each row's code as 0, 1, 2 and so on, or -1 for none.
        are_numbers: whether the codes stand for numbers in this order, which may be a measurement.
        across: compare only rows of different classes.
    """
    repeated = np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)
    chosen = np.isin(codes, repeated[:: len(repeated) // 100 + 1])
    chosen &= pd.Series(codes).groupby([codes, y]).cumcount().to_numpy() < 6
    if len(repeated) < 3 or not X.size:
        return 0.0
    codes, y = np.unique(codes[chosen], return_inverse=True)[1], y[chosen]
    ranks = pd.DataFrame(X[chosen]).rank()
    profiles = (ranks - ranks.groupby(y).transform("mean")).fillna(0).to_numpy()
    products = profiles @ profiles.T
    distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    steps, is_same_class = np.abs(codes - codes[:, None]), y == y[:, None]

    def mean_distance(pairs: np.ndarray) -> pd.Series:
        sums, counts = (
            pd.Series(np.bincount(codes, w.sum(axis=1))) for w in (distances * pairs, pairs)
        )
        return sums / counts

    own = mean_distance(
        (steps == 0) & ~(is_same_class if across else np.eye(len(codes), dtype=bool))
    )
    gain = mean_distance((steps > 0) & (is_same_class != across)) - own
    # Rows with the next value of a measurement are nearly as close as those with the same.
    is_gradual = (mean_distance((steps == 1) & is_same_class) - own).mean() < gain.mean() / 2
    if (are_numbers and is_gradual) or not gain.sem() > 0:
        return 0.0
    return float(stats.norm.isf(stats.t.sf(gain.mean() / gain.sem(), gain.count() - 1)))
