"""Variables that are tested together: near copies, bands of an axis, and annotated groups."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.preprocessing import scale

from rpcore.data.covariates import residuals
from rpcore.data.dataset import DataError, Dataset
from rpcore.data.words import listed, quoted
from rpcore.importance.redrawing import NormalScores, principal_components

Groups: TypeAlias = str | os.PathLike[str] | bytes | Mapping[str, Collection[str]]

ROWS_TO_PART = 100  # two variables can be told apart once n(1 − r²) is about this
LIKENESS = 0.78, 0.97  # the bounds of the correlation from which variables form a group
MOST_CLUSTERED = 1000
FEWEST_ON_AXIS = 30
WIDEST_BAND, MOST_BASELINES = 0.25, 5  # a share of the axis
MOST_NAMED = 3
_NUMBERED = r"^(\D*)(\d+(?:[.,]\d+)?)(\D*)$"


def _clusters(columns: np.ndarray, least: float, most: float, depth: int = 0) -> list[np.ndarray]:
    """Average linkage by the size of the correlation, down to `least`.

    A cluster of more than `most` columns shares a baseline. It is parted by what is left without.
    """
    columns = scale(columns)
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


def stand_ins(
    table: NormalScores, leaders: np.ndarray, n_subjects: int, has_axis: bool
) -> np.ndarray:
    """A number for each variable, shared by those too alike to be told apart in so many subjects.

    In a wide table, only the variables most like some of the `leaders` are clustered.
    """
    scores = table.scores
    numbers, likeness = np.arange(scores.shape[1]), np.abs(scores[:, leaders].T @ scores).max(0)
    taken = np.setdiff1d(np.argsort(-likeness)[:MOST_CLUSTERED], list(table.indicators))
    least = np.clip(np.sqrt(max(1 - ROWS_TO_PART / n_subjects, 0)), *LIKENESS)
    most = WIDEST_BAND * len(numbers) if has_axis else np.inf
    for members in _clusters(scores[:, taken], least, most) if len(taken) > 1 else ():
        numbers[taken[members]] = taken[members[0]]
    return pd.factorize(numbers)[0]


def axis_positions(names: pd.Index, values: np.ndarray) -> pd.Series | None:
    """Each variable's place on an axis, such as wavelength or time, if they lie along one.

    They do if their names are numbers in order, with any one prefix and unit, and if a quarter of
    the neighbours go together far more than distant ones do. Other names are left out.
    """
    parts = pd.Series(names.astype(str)).str.extract(_NUMBERED).dropna()
    if len(parts) < FEWEST_ON_AXIS:
        return None
    pattern = parts[0] + "#" + parts[2]
    places = parts[1][pattern == pattern.mode()[0]].str.replace(",", ".").astype(float)
    is_in_order = places.is_monotonic_increasing or places.is_monotonic_decreasing
    if len(places) < FEWEST_ON_AXIS or not is_in_order:
        return None
    ranks = pd.DataFrame(values[:MOST_CLUSTERED, places.index[:MOST_CLUSTERED]]).rank().T
    near, far = (ranks.diff(lag).abs().mean(axis=1).quantile(0.25) for lag in (1, len(ranks) // 3))
    return places.set_axis(names[places.index]) if near < far / 2 else None


def group_name(members: pd.Index, axis: pd.Series | None) -> str:
    """The first few members or, on an axis, the bands that they cover."""
    parts = list(map(str, members))
    if axis is not None and members.isin(axis.index).all():
        places = np.sort(axis.index.get_indexer(members))
        runs = np.split(places, np.flatnonzero(np.diff(places) > 2) + 1)
        ends = [axis.iloc[run[[0, -1]]].sort_values().index.unique() for run in runs]
        parts = [" to ".join(map(str, ends[i])) for i in np.argsort([-len(run) for run in runs])]
    if len(parts) > MOST_NAMED:
        parts = [*parts[: MOST_NAMED - 1], f"{len(parts) - MOST_NAMED + 1:,} more"]
    return listed(parts)


def annotations(data: Dataset) -> list[str]:
    """The columns of `data.variables` that sort the variables into groups."""
    texts = data.variables.select_dtypes(exclude=["number", "bool"])
    return [name for name, column in texts.items() if 2 <= column.nunique() <= column.count() / 2]


def read_gmt(content: bytes) -> dict[str, list[str]]:
    """A GMT file has a line for each set: its name, a description and its members, with tabs."""
    lines = [line.split("\t") for line in content.decode("utf-8-sig", "replace").splitlines()]
    if sets := {cells[0].strip(): cells[2:] for cells in lines if len(cells) > 2}:
        return sets
    raise DataError(
        "This is no GMT file: no line has a name, a description and members, with tabs."
    )


def named_groups(groups: Groups, data: Dataset, variables: pd.Index) -> dict[str, tuple[int, ...]]:
    """Each group's positions among `variables`. Members match names or annotations, in any case."""
    known = data.variables.reindex(variables).reset_index(drop=True)
    if isinstance(groups, str) and groups in known:
        return {str(k): tuple(v.tolist()) for k, v in known.groupby(groups).indices.items()}
    if isinstance(groups, str | os.PathLike):
        if not Path(groups).is_file():
            offer = f" The annotations are {quoted(annotations(data))}." * bool(annotations(data))
            raise DataError(
                f"'{groups}' is no GMT file, and no annotation of the variables.{offer}"
            )
        groups = Path(groups).read_bytes()
    sets = read_gmt(groups) if isinstance(groups, bytes) else groups
    names = pd.concat(
        [pd.Series(variables), known.select_dtypes(exclude="number").stack().droplevel(1)]
    )
    positions = names.index.groupby(names.astype(str).str.strip().str.upper().to_numpy())
    found = {
        str(name): {j for member in members for j in positions.get(str(member).strip().upper(), ())}
        for name, members in sets.items()
    }
    if not any(found.values()):
        raise DataError(
            f"No member of these groups is named like a variable, such as '{variables[0]}'."
        )
    return {name: tuple(sorted(members)) for name, members in found.items() if members}
