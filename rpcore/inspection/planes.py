"""One block's winning projection as a plane of samples, with the variables on its axes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.labelled import Labelled
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.sparse import Columns
from rpcore.evaluation.fitting import as_last_step_sees, last_step
from rpcore.preparation.encoding import classifier_columns

N_LEADERS = 5
POINTS_IN_A_PLANE = 250  # training rows that are drawn
MOST_TRAINING_ROWS = 2000  # that set a plane
FEWEST_HELD_OUT = 40
GRID_SIZE = 80
FEW_VALUES = 12
MOST_MIXED_VARIABLES = 20_000  # a dense mixture of more has no leader, and would fill the memory


@dataclass(frozen=True, eq=False)
class PlaneAxis:
    """A weighted sum of variables.

    Attributes:
        weights: of the leading variables, per standard deviation. The squares of all sum to 1.
            A category's is the length of its levels' weights.
        n_variables: how many take part.
        column: the classifier's column, such as "plan = basic", if the axis is just that.
    """

    weights: pd.Series
    n_variables: int
    column: object = None


@dataclass(frozen=True, eq=False)
class Plane:
    """The winner of one block, seen in two dimensions.

    Attributes:
        block: its number, from 1.
        points: each drawn sample's name, x, y, class and vote (both as positions in the classes),
            and whether it was held out.
        grid: the x and y values at which `regions` gives the class that the winner votes for.
        axes: two, or one if d = 1.
        estimated_error: from the training rows.
    """

    block: int
    points: pd.DataFrame
    grid: list[np.ndarray]
    regions: np.ndarray
    axes: list[PlaneAxis]
    estimated_error: float
    held_out_error: float = np.nan


def without_far_rows(Z: np.ndarray) -> np.ndarray:
    """Centre the rows and pull the far ones in, since a few of them must not set a plane."""
    Z = Z - np.median(Z, axis=0)
    lengths = np.linalg.norm(Z / np.where(Z.std(axis=0) > 0, Z.std(axis=0), 1), axis=1)
    limit = 3 * np.median(lengths) or lengths.max() or 1.0
    return Z * (limit / np.maximum(lengths, limit))[:, None]


def separating_plane(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find the two directions (d, 2) along which the classes differ most, in mean or in spread.

    After whitening, the divergence between normal classes is, to second order, the scatter of
    their means plus half the squared differences of their covariances.
    """
    Z = without_far_rows(Z)
    parts = [Z[y == r] for r in np.unique(y)]
    covariances = np.array([np.cov(part.T, bias=True) for part in parts])
    variances, axes = np.linalg.eigh(covariances.mean(axis=0) + 1e-6 * np.cov(Z.T))
    whitener = axes / np.sqrt(np.where(variances > variances[-1] * 1e-14, variances, np.inf))
    means = np.array([part.mean(axis=0) for part in parts]) @ whitener
    spreads = whitener.T @ (covariances - covariances.mean(axis=0)) @ whitener
    divergence = np.cov(means.T, bias=True) + (spreads @ spreads).mean(axis=0) / 2
    return whitener @ np.linalg.eigh(divergence)[1][:, :-3:-1]


def plot_range(values: np.ndarray) -> tuple[float, float]:
    """Span the values, except those so far out that the rest would be a dot."""
    low, high = np.quantile(values, [0.1, 0.9])
    reach = 1.5 * (high - low) or np.inf
    low, high = max(values.min(), low - reach), min(values.max(), high + reach)
    margin = 0.05 * (high - low) or 1.0
    return low - margin, high + margin


def _jittered(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Scatter an axis of a few values, such as a category's, where points would hide each other."""
    gaps = np.diff(np.unique(values))
    if not 0 < len(gaps) < min(FEW_VALUES, len(values) / 2):
        return values
    return values + gaps.min() * rng.uniform(-0.3, 0.3, len(values))


def _axes(model: BaseEstimator, block: int, plane: np.ndarray, data: Labelled) -> list[PlaneAxis]:
    """Express each column of `plane`, a direction in the block's projection, in the variables."""
    ensemble, columns, variables = last_step(model), classifier_columns(model, data), data.variables
    voters, (group, lane) = ensemble.voters_, divmod(block, LANES)
    if len(variables) > MOST_MIXED_VARIABLES and not isinstance(voters.space, Columns):
        return [PlaneAxis(pd.Series(dtype=float), len(variables))] * plane.shape[1]
    matrix = voters.space.matrix(voters.winners[group])[lane * voters.d : (lane + 1) * voters.d]
    axes = []
    for parts in (matrix.T @ plane).T * ensemble.spreads_:
        sums, squares = np.bincount(columns, parts), np.bincount(columns, parts**2)
        weights = np.where(np.bincount(columns) > 1, np.sqrt(squares), sums)
        used, used_columns = np.flatnonzero(weights), columns.index[parts != 0]
        leaders = used[np.argsort(-np.abs(weights[used]), kind="stable")[:N_LEADERS]]
        unit = pd.Series(weights[leaders] / np.linalg.norm(weights), variables[leaders])
        axes.append(PlaneAxis(unit, len(used), used_columns[0] if len(used_columns) == 1 else None))
    return axes


def winning_planes(
    model: BaseEstimator, data: Labelled, blocks: Iterable[int], train: np.ndarray, test: np.ndarray
) -> list[Plane]:
    """Picture these blocks (from 0) of a model that was fitted to the rows `train`.

    A projection of more than two dimensions is shown in its `separating_plane`.
    """
    voters, rng = last_step(model).voters_, np.random.default_rng(0)
    # More held-out rows would hide the rest.
    n_new = int(np.clip(len(train), FEWEST_HELD_OUT, POINTS_IN_A_PLANE // 2))
    train, test = rng.permutation(train)[:MOST_TRAINING_ROWS], rng.permutation(test)[:n_new]
    rows, n = np.r_[train, test], len(train)
    X = as_last_step_sees(model, data.table(rows))
    shown = np.r_[: min(n, POINTS_IN_A_PLANE), n : len(rows)]
    known = pd.DataFrame({"sample": data.samples[rows[shown]], "class": data.y[rows[shown]]})
    known["held out"] = shown >= n
    planes = []
    for block in blocks:
        Z = voters.project(block, X)
        plane, lift = np.eye(voters.d, 2), np.eye(3, voters.d)  # `lift` maps (x, y, 1) back
        if voters.d > 2:
            plane = separating_plane(Z[:n], data.y[train])
            # Off the plane, the regions are drawn where the training rows would be expected to lie.
            lift = np.linalg.lstsq(np.c_[Z[:n] @ plane, np.ones(n)], Z[:n])[0]
        x, y = (_jittered(values, rng) for values in (Z[shown] @ plane).T)
        y = y if voters.d > 1 else rng.random(len(x))
        points = known.assign(x=x, y=y, vote=voters.classify_projected(block, Z[shown]))
        grid = [np.linspace(*plot_range(values), GRID_SIZE) for values in (x, y)]
        nodes = np.dstack([*np.meshgrid(*grid), np.ones((GRID_SIZE, GRID_SIZE))]).reshape(-1, 3)
        regions = voters.classify_projected(block, nodes @ lift).reshape(GRID_SIZE, GRID_SIZE)
        axes = _axes(model, block, plane[:, : voters.d], data)
        planes.append(Plane(block + 1, points, grid, regions, axes, float(voters.errors[block])))
    return planes
