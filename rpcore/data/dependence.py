"""Rows that depend on each other, found from their values alone.

Cross-validation by rows flatters a classifier wherever a held-out row has a near copy among the
training rows: a repeated scan, a neighbour in a recording, or a row interpolated from it.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn import metrics, neighbors

from rpcore.data.kinds import column_means, evenly
from rpcore.data.resampling import first_copies, independent_units, subjects_per_class

NEIGHBOURS = 24
PROBES = 40  # rows, which show whether it is worth looking at all of them

FEWEST_UNITS = 12  # fewer clusters are more often kinds of sample, and fewer stretches test little
MOST_COMPARED = 50_000  # rows; comparing each of more rows with all the others would take hours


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


def find_dependence(X: np.ndarray, y: np.ndarray, strata: list, are_spectra: bool) -> Dependence:
    """How the rows depend on each other. `y` and the table's categories, `strata`, are codes."""
    some = np.sort(X[evenly(len(X), 1000)], axis=0)
    n_values = (some[1:] > some[:-1]).sum(axis=0)
    is_continuous, has_runs = n_values >= 8, _come_in_runs(y)
    if len(X) < 24 or not is_continuous.any() or not (has_runs or len(X) <= MOST_COMPARED):
        return Dependence()
    strata, X = [*strata, *np.nan_to_num(X[:, ~is_continuous][:, :50]).T], X[:, is_continuous]
    Z, clusters = _standardised(_standardised(X.T, np.inf).T if are_spectra else X), None
    if len(X) <= MOST_COMPARED and len(rows := _interpolated(X, Z, y)):
        what = f"{len(rows):,} rows lie exactly between two others, as oversampling makes them"
        return Dependence(f"{what}, and are set aside.", interpolated=rows)
    is_fine = n_values[is_continuous] > len(some) / 10  # on a coarse grid, any rows are near copies
    if len(X) <= MOST_COMPARED and is_fine.sum() >= 3:
        clusters = _clusters(Z[:, is_fine], y)
    if clusters is None and has_runs and _correlation_time(Z, y, strata, by_place=True):
        clusters, time = _blocks(Z, y), max(_correlation_time(Z, y, strata, by_place=False), 1)
        if clusters is None and (starts := _stretches(Z, y, strata, time)):
            what = "Neighbouring rows are alike, as in a recording. Whole stretches are held out"
            return Dependence(f"{what}, and each counts once.", stretches=starts)
    if clusters is None:
        return Dependence()
    what = f"The rows fall into {clusters.max() + 1:,} sets of like rows, such as repeated scans"
    return Dependence(f"{what}. Each set is held out whole, and counts once.", clusters=clusters)


def _standardised(X: np.ndarray, reach: float = 4) -> np.ndarray:
    """By the median and the mean deviation, and clipped, so that a few spikes do not decide."""
    some = X[evenly(len(X), 1000)]
    centre = np.nan_to_num(pd.DataFrame(some).median().to_numpy())
    spread = column_means(np.abs(some - centre))
    spread = column_means(np.minimum(np.abs(some - centre), 3 * spread)) + 1e-300
    return np.nan_to_num((X - centre) / spread, copy=False).clip(-reach, reach)


def _nearest(Z: np.ndarray, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of these rows, the nearest others and their distances, from near to far."""
    search = neighbors.NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(Z)
    near = search.kneighbors(Z[rows], return_distance=False)
    near = np.take_along_axis(near, np.argsort(near == rows[:, None], stable=True)[:, :count], 1)
    distances = np.column_stack([np.linalg.norm(Z[each] - Z[rows], axis=1) for each in near.T])
    order = distances.argsort(axis=1)
    return np.take_along_axis(near, order, 1), np.take_along_axis(distances, order, 1)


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
        is_on_line = (np.abs(a + share[:, None] * step) <= 1.5).all(axis=1)
        is_on_line &= np.abs(share - 0.5) < 0.5 - margin
        digits = np.log10(np.abs(step).clip(3) / 3)  # any point is on the line in one variable
        return is_on_line & (digits.sum(axis=1) - digits.max(axis=1) > 6)  # beyond chance

    classes = [rows for k in range(y.max() + 1) if len(rows := np.flatnonzero(y == k)) > 5]
    shares = [are_between(rows, evenly(len(rows), PROBES), 0.1).mean() for rows in classes]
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
    for rows in evenly(len(Z), PROBES), np.arange(len(Z)):
        near, distances = _nearest(Z, rows, count)
        steps = np.diff(np.log(distances.clip(1e-9)), axis=1) * (distances[:, :-1] > 0)
        scores = steps * np.arange(1, count)
        scores *= np.log(2) / max(np.median(scores[:, count // 2 :]), 1e-9) * (steps > np.log(1.15))
        is_linked = np.arange(count) <= scores.argmax(axis=1)[:, None]
        is_linked &= scores.max(axis=1)[:, None] > 6
        is_pure = (y[near] == y[rows, None])[is_linked]
        if is_linked[:, 0].mean() < 0.5 or is_pure.mean() < 0.8:
            return None
    links = csr_array((is_linked.ravel(), (rows.repeat(count), near.ravel())), (len(Z), len(Z)))
    links = links.multiply(links.T) > 0  # each must count the other among its repeats
    clusters = pd.factorize(connected_components(links, directed=False)[1] * len(Z) + y)[0]
    sizes = np.bincount(clusters)
    is_many = (sizes > 1).sum() >= FEWEST_UNITS and 2 * sizes[sizes > 1].sum() >= len(Z)
    return clusters if is_many and pd.Series(clusters).groupby(y).nunique().min() >= 3 else None


def _stretches(Z: np.ndarray, y: np.ndarray, strata: list, time: float) -> tuple[int, ...]:
    """The rows at which to cut a series, into stretches of one to three correlation times."""
    length, changes = np.clip(len(y) / FEWEST_UNITS, time, 3 * time), np.diff(y) != 0
    # A run of one class is cut only if it is long, and short runs share a stretch.
    ends = np.r_[0, np.flatnonzero(changes) + 1, len(y)]
    n_runs = np.bincount(y[ends[:-1]])[y[ends[:-1]]]
    counts = np.maximum(np.diff(ends) // length, 3 - n_runs).clip(1).astype(int)
    cuts = map(np.linspace, ends[:-1], ends[1:], counts + 1)
    starts = np.unique(np.concatenate([each[:-1] for each in cuts]).astype(int))
    # Identical rows are never parted, so a cut among them would be none.
    earliest = np.minimum.accumulate(first_copies(Z)[::-1])[::-1]
    free = np.r_[np.flatnonzero(earliest == np.arange(len(y))), 2 * len(y)]
    moved = free[np.searchsorted(free, starts)]
    starts = np.unique(np.where(moved - starts < length / 2, moved, starts))
    windows = (starts + np.r_[starts[1:], len(y)]) / 2 // min(length, len(y) / FEWEST_UNITS)
    found = tuple(starts[np.r_[True, (np.diff(windows) > 0) | (np.diff(y[starts]) == 0)]].tolist())
    # Identical rows tie stretches together, until a class may have nothing left to hold out.
    units = independent_units(np.column_stack([Z, *strata]), stretch_of_rows(found, y) * len(y) + y)
    return found if subjects_per_class(y, units).min() >= 2 else ()


def _come_in_runs(y: np.ndarray) -> bool:
    """Whether neighbouring rows share their class more often than chance would have it."""
    chance = ((np.bincount(y) / len(y)) ** 2).sum()
    margin = max(0.25 * (1 - chance), 3 * np.sqrt(chance * (1 - chance) / len(y)))
    return bool((y[1:] == y[:-1]).mean() >= chance + margin)


def _correlation_time(Z: np.ndarray, y: np.ndarray, strata: list, by_place: bool) -> float:
    """The integrated autocorrelation time in rows, or 0 if neighbouring rows are not alike."""
    rows = evenly(len(y), 20_000)
    residuals = _without_sorting(Z[rows], y[rows], [each[rows] for each in strata], by_place)
    spectrum = np.abs(np.fft.rfft(residuals, 2 * len(rows), axis=0)) ** 2
    correlations = np.fft.irfft(spectrum, axis=0)[: len(rows)]
    correlations /= correlations[0] + 1e-9
    lags = correlations[1] - 1.5 / np.sqrt(len(rows))
    if not len(lags) or (np.median(lags) < 0.2 and np.quantile(lags, 0.75) < 0.5):
        return 0
    times = 2 * (correlations * np.cumprod(correlations > 0, axis=0)).sum(axis=0) - 1
    return np.quantile(times, 0.75) * len(y) / len(rows)


def _blocks(Z: np.ndarray, y: np.ndarray) -> np.ndarray | None:
    """Equal blocks of neighbouring rows, if the values jump only between them.

    Repeated scans and the years of a panel stand so. In a recording no step stands out, or else
    the steps stay short beside the distance of rows that are far apart.
    """
    steps = np.linalg.norm(np.diff(Z, axis=0), axis=1)
    by_class = Z[np.argsort(y + np.random.default_rng(0).random(len(y)))]
    far = np.median(np.linalg.norm(np.diff(by_class, axis=0), axis=1))
    for size in (k for k in range(min(50, len(Z) // FEWEST_UNITS), 1, -1) if len(Z) % k == 0):
        *within, between = (np.median(steps[place::size]) for place in range(size))
        blocks = np.arange(len(Z)) // size
        if between > max(1.5 * max(within), 0.7 * far) and subjects_per_class(y, blocks).min() >= 3:
            return blocks
    return None


def stretch_of_rows(starts: tuple[int, ...], y: np.ndarray) -> np.ndarray:
    """A class counts once in each stretch, so a few stray rows join its nearest proper one."""
    stretch = pd.Series(np.searchsorted(starts, np.arange(len(y)), "right"))
    sizes = stretch.groupby([y, stretch]).transform("size")
    proper = stretch.where(sizes >= sizes.groupby(y).transform("max") / 8).groupby(y)
    before, after = proper.ffill(), proper.bfill()
    return before.mask(after - stretch < stretch - before, after).fillna(after).to_numpy(int)


def _without_sorting(Z: np.ndarray, y: np.ndarray, strata: list, by_place: bool) -> np.ndarray:
    """What is left of the variables, beside the class and whatever the table was sorted by.

    Rows that are sorted by class may go on by a score that is not in the table. With `by_place`,
    their place stands in for it.
    """
    cells = pd.factorize(y)[0]
    for each in strata:  # a category that the table was sorted by changes seldom
        finer = pd.factorize(cells * len(y) + pd.factorize(each)[0])[0]
        if np.count_nonzero(np.diff(each)) <= 2 * finer.max() <= len(y) / 5:
            cells = finer
    order = np.argsort(cells, kind="stable")
    steps = np.sign(np.diff(Z[order], axis=0))[np.diff(cells[order]) == 0]
    rising = np.abs(steps.sum(axis=0)) / np.abs(steps).sum(axis=0).clip(1)
    keys = Z[:, np.argsort(-rising)[: int(rising.max() > 0.6)]]
    if by_place and np.count_nonzero(np.diff(y)) == y.max() and len(y) >= 30 * (cells.max() + 1):
        keys = np.c_[keys, np.linspace(-1, 1, len(y))]
    residuals, design = Z.copy(), np.c_[np.ones(len(y)), keys, keys**2, keys**3]
    for rows in (cells == cell for cell in range(cells.max() + 1)):
        residuals[rows] -= design[rows] @ np.linalg.lstsq(design[rows], Z[rows])[0]
    return residuals[:, rising <= 0.6]


def likeness(codes: np.ndarray, y: np.ndarray, X: np.ndarray, comparison: str = "codes") -> float:
    """By how many standard errors rows are closer to those of their code than to others.

    Class means are removed first, so a difference between the classes does not count.

    Args:
        codes: each row's code as 0, 1, 2 and so on, or -1 for none.
        comparison: "codes"; "numbers" if the codes stand for numbers in this order, which may be a
            measurement; or "classes" to compare only rows of different classes.
    """
    repeated = np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)
    chosen = np.isin(codes, repeated[:: len(repeated) // 100 + 1])
    chosen &= pd.Series(codes).groupby([codes, y]).cumcount().to_numpy() < 6
    if len(repeated) < 3 or not X.size:
        return 0.0
    codes, y = np.unique(codes[chosen], return_inverse=True)[1], y[chosen]
    ranks = pd.DataFrame(X[chosen]).rank()
    profiles = (ranks - ranks.groupby(y).transform("mean")).fillna(0).to_numpy()
    distances = metrics.euclidean_distances(profiles, squared=True)
    steps, is_same_class = np.abs(codes - codes[:, None]), y == y[:, None]

    def mean_distance(pairs: np.ndarray) -> pd.Series:
        sums = pd.Series(np.bincount(codes, (distances * pairs).sum(axis=1)))
        return sums / np.bincount(codes, pairs.sum(axis=1))

    across = comparison == "classes"
    is_other = ~is_same_class if across else ~np.eye(len(codes), dtype=bool)
    own = mean_distance((steps == 0) & is_other)
    gain = mean_distance((steps > 0) & (is_same_class != across)) - own
    # Rows with the next value of a measurement are nearly as close as those with the same.
    is_gradual = (mean_distance((steps == 1) & is_same_class) - own).mean() < gain.mean() / 2
    if (comparison == "numbers" and is_gradual) or not gain.sem() > 0:
        return 0.0
    return float(stats.norm.isf(stats.t.sf(gain.mean() / gain.sem(), gain.count() - 1)))
