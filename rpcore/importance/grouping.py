"""Find the variables that are tested together: near copies, bands of an axis and named sets."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from rpcore.data.covariates import residuals
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.words import quoted
from rpcore.importance.redrawing import NormalScores, principal_components
from rpcore.importance.sentences import first_few
from rpcore.preparation.scaling import standardised

Groups: TypeAlias = str | os.PathLike[str] | bytes | Mapping[str, Collection[str]]

ROWS_TO_PART = 100  # two variables can be told apart once n(1 − r²) is about this
GROUPING_CORRELATION = 0.78, 0.97  # the bounds of that from which variables form a group
LEAST_UNEXPLAINED = 1 - GROUPING_CORRELATION[1] ** 2  # of a variance, to be tested alone
MOST_CLUSTERED = 1000
FEWEST_ON_AXIS = 30
WIDEST_BAND, MOST_BASELINES = 0.25, 5  # a share of the axis
_PREFIX_NUMBER_UNIT = r"^(\D*)(\d+(?:[.,]\d+)?)(\D*)$"


def _clusters(columns: np.ndarray, least: float, most: float, depth: int = 0) -> list[np.ndarray]:
    """Cluster by average linkage on the absolute correlation, down to `least`.

    A cluster of more than `most` columns shares a baseline, as spectra do. It is clustered again
    without its first principal component.
    """
    columns = standardised(columns)
    distances = (1 - np.abs(columns.T @ columns / len(columns))).clip(0)
    tree = hierarchy.average(squareform(distances, checks=False))
    numbers, found = hierarchy.fcluster(tree, 1 - least, "distance"), []
    for members in pd.RangeIndex(len(numbers)).groupby(numbers).values():
        parts = [np.arange(len(members))]
        if len(members) > most and depth < MOST_BASELINES:
            own = columns[:, members]
            rest = residuals(own, principal_components(own)[:, :1])[0].round(9)
            parts = _clusters(rest, least, most, depth + 1)
        found += [members.to_numpy()[part] for part in parts]
    return found


def correlated_groups(
    table: NormalScores, leaders: np.ndarray, n_subjects: int, has_axis: bool
) -> np.ndarray:
    """Number the variables, giving one number to those that so many subjects cannot tell apart.

    In a wide table, only the variables most like some of the `leaders` are clustered.
    """
    scores = table.scores
    numbers, likeness = np.arange(scores.shape[1]), np.abs(scores[:, leaders].T @ scores).max(0)
    taken = np.setdiff1d(np.argsort(-likeness)[:MOST_CLUSTERED], list(table.indicators))
    least = np.clip(np.sqrt(max(1 - ROWS_TO_PART / n_subjects, 0)), *GROUPING_CORRELATION)
    most = WIDEST_BAND * len(numbers) if has_axis else np.inf
    for members in _clusters(scores[:, taken], least, most) if len(taken) > 1 else ():
        numbers[taken[members]] = taken[members[0]]
    return pd.factorize(numbers)[0]


def joined_if_determined(
    table: NormalScores, numbers: np.ndarray, order: np.ndarray, n_leaders: int
) -> np.ndarray:
    """Join a leading group to the one most like it, for as long as the others all but determine it.

    A rate and its grade, a total and its parts, or a category's 0/1 columns would otherwise hide
    each other. `numbers` gives each variable's group, and `order` the most important first.
    """
    leaders = [np.flatnonzero(numbers == g) for g in pd.unique(numbers[order])[:n_leaders]]
    for group in leaders:
        others = [other for other in leaders if other is not group]
        if table.unexplained(group, others) < LEAST_UNEXPLAINED:
            nearest = others[np.argmin([table.unexplained(group, [other]) for other in others])]
            joined = np.where(numbers == numbers[nearest[0]], numbers[group[0]], numbers)
            return joined_if_determined(table, joined, order, n_leaders)
    return pd.factorize(numbers)[0]


def axis_positions(names: pd.Index, values: np.ndarray) -> pd.Series | None:
    """Find each variable's place on an axis, such as wavelength or time, if they lie along one.

    They do if most names are numbers in order, with any one prefix and unit, and if a quarter of
    the neighbours go together far more than distant ones do. Other names are left out.
    """
    parts = pd.Series(names.astype(str)).str.extract(_PREFIX_NUMBER_UNIT).dropna()
    pattern = parts[0] + "#" + parts[2]
    places = parts[1][pattern.isin(pattern.mode()[:1])].str.replace(",", ".").astype(float)
    is_in_order = places.is_monotonic_increasing or places.is_monotonic_decreasing
    if len(places) < max(FEWEST_ON_AXIS, len(names) / 2) or not is_in_order:
        return None
    ranks = pd.DataFrame(values[:MOST_CLUSTERED, places.index[:MOST_CLUSTERED]]).rank().T
    near, far = (ranks.diff(lag).abs().mean(axis=1).quantile(0.25) for lag in (1, len(ranks) // 3))
    return places.set_axis(names[places.index]) if near < far / 2 else None


def group_name(members: pd.Index, axis: pd.Series | None) -> str:
    """Name a group by its first few members or, on an axis, by the bands that they cover."""
    parts = list(map(str, members))
    if axis is not None and members.isin(axis.index).all():
        places = np.sort(axis.index.get_indexer(members))
        runs = np.split(places, np.flatnonzero(np.diff(places) > 2) + 1)
        ends = [axis.iloc[run[[0, -1]]].sort_values().index.unique() for run in runs]
        parts = [" to ".join(map(str, ends[i])) for i in np.argsort([-len(run) for run in runs])]
    return first_few(parts, most=2)


def annotations(data: Dataset) -> list[str]:
    """List the columns of `data.variables` that sort the variables into groups."""
    texts = data.variables.select_dtypes(exclude=["number", "bool"])
    return [name for name, column in texts.items() if 2 <= column.nunique() <= column.count() / 2]


def _read_gmt(content: bytes) -> dict[str, list[str]]:
    """Read a GMT file, which has a line for each set: its name, a description and its members."""
    lines = [line.split("\t") for line in content.decode("utf-8-sig", "replace").splitlines()]
    if sets := {cells[0].strip(): cells[2:] for cells in lines if len(cells) > 2}:
        return sets
    raise DataError("This is no GMT file: no line has a name, a description and members.")


def named_groups(groups: Groups, data: Dataset, variables: pd.Index) -> dict[str, tuple[int, ...]]:
    """Find each group's positions. Members match a name or any annotation, in any case."""
    known = data.variables.reindex(variables).reset_index(drop=True)
    if isinstance(groups, str) and groups in known:
        return {str(k): tuple(v.tolist()) for k, v in known.groupby(groups).indices.items()}
    if isinstance(groups, str | os.PathLike):
        if not Path(groups).is_file():
            offer = quoted(annotations(data)) or "there is none"
            raise DataError(f"'{groups}' is no GMT file, and no annotation of variables ({offer}).")
        groups = Path(groups).read_bytes()
    annotated = known.select_dtypes(exclude="number").stack().droplevel(1)
    names = pd.concat([pd.Series(variables), annotated]).astype(str).str.strip().str.upper()
    positions, found = names.index.groupby(names.to_numpy()), {}
    for name, members in (_read_gmt(groups) if isinstance(groups, bytes) else groups).items():
        if hits := {j for each in members for j in positions.get(str(each).strip().upper(), ())}:
            found[str(name)] = tuple(sorted(hits))
    if not found:
        raise DataError(f"No member of these groups is a variable, such as '{variables[0]}'.")
    return found
