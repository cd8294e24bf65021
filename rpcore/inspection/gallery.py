"""A block's first, unselected projection and its winner, each as a plane of points (Fig. 1)."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.recipe import BASE_NAMES, Recipe
from rpcore.ensemble.voters import Voters
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows, last_step
from rpcore.evaluation.holdout import Holdout
from rpcore.inspection.axes import Axis, axes_of
from rpcore.inspection.measure import error_of

PAPER_BASES = "lda", "qda", "knn"
MOST_POINTS = 250  # training rows in a panel, and half as many held out
FEWEST_NEW = 40
MOST_ROWS = 2000  # training rows that set the plane
GRID_SIZE = 80
FEW_VALUES = 12


def without_far_rows(Z: np.ndarray) -> np.ndarray:
    """Centred, with far rows pulled in: a few of them must not set a plane."""
    Z = Z - np.median(Z, axis=0)
    lengths = np.linalg.norm(Z / np.where(Z.std(axis=0) > 0, Z.std(axis=0), 1), axis=1)
    limit = 3 * np.median(lengths) or lengths.max() or 1.0
    return Z * (limit / np.maximum(lengths, limit))[:, None]


def separating_plane(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The two directions (d, 2) along which the classes differ most, in mean or in spread.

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


@dataclass(frozen=True, eq=False)
class Plane:
    points: pd.DataFrame  # sample, x, y, class and vote (positions), held out
    grid_x: np.ndarray
    grid_y: np.ndarray
    regions: np.ndarray  # (grid_y, grid_x) the class that the projection's classifier gives
    axes: list[Axis]  # two, or one if d = 1
    estimated_error: float
    held_out_error: float


@dataclass(frozen=True, eq=False)
class BlockView:
    title: str
    first: Plane
    winner: Plane
    candidate_errors: np.ndarray


@dataclass(frozen=True, eq=False)
class Gallery:
    """Some blocks of the ensemble that the first split trains.

    Attributes:
        errors: the held-out errors (2, blocks) of the first draws and of the winners, in the first
            16 blocks. `random_error` and `winner_error` are their means.
        winner_estimate: what the training rows make of the winners' plain error.
        is_balanced: whether the `errors` are balanced errors. A panel's are always plain.
    """

    blocks: list[BlockView]
    classes: np.ndarray
    d: int
    n_held_out: int
    errors: np.ndarray
    winner_estimate: float
    is_balanced: bool

    @property
    def random_error(self) -> float:
        return float(self.errors[0].mean())

    @property
    def winner_error(self) -> float:
        return float(self.errors[1].mean())

    @property
    def answer(self) -> str:
        n, n_candidates = self.n_held_out, len(self.blocks[0].candidate_errors)
        rows = "new samples" if n >= 100 else f"one fold's {n} samples"
        opening = f"A random projection gets {self.random_error:.0%} of {rows} wrong on average"
        outcome = f"gets {self.winner_error:.0%} wrong"
        if self.is_balanced:
            opening = (
                f"On {rows}, a random projection averages {self.random_error:.0%} balanced error"
            )
            outcome = f"averages {self.winner_error:.0%}"
        if n_candidates == 1:
            return f"{opening}, and with one candidate a block there is nothing to select."
        return f"{opening}; the best of {n_candidates} {outcome}."


def plot_range(values: np.ndarray) -> tuple[float, float]:
    """Around the values, but for those so far out that the rest would be a dot."""
    low, high = np.quantile(values, [0.1, 0.9])
    reach = 1.5 * (high - low) or np.inf
    low, high = max(values.min(), low - reach), min(values.max(), high + reach)
    margin = 0.05 * (high - low) or 1.0
    return low - margin, high + margin


def _jittered(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """On an axis of a few values, such as a category's, most points would hide the others."""
    gaps = np.diff(np.unique(values))
    if not 0 < len(gaps) < min(FEW_VALUES, len(values) / 2):
        return values
    return values + gaps.min() * rng.uniform(-0.3, 0.3, len(values))


def _flatten(Z: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The plane (d, 2) for the training rows Z, and the map (3, d) from (x, y, 1) back."""
    if Z.shape[1] <= 2:
        return np.eye(Z.shape[1], 2), np.eye(3, Z.shape[1])
    plane = separating_plane(Z, y)
    # Off the plane, the regions are drawn where the training rows would be expected to lie.
    return plane, np.linalg.lstsq(np.c_[Z @ plane, np.ones(len(Z))], Z)[0]


def _regions(
    voters: Voters, block: int, flat: np.ndarray, lift: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    grid_x, grid_y = (np.linspace(*plot_range(values), GRID_SIZE) for values in flat.T)
    nodes = np.stack([*np.meshgrid(grid_x, grid_y), np.ones((GRID_SIZE,) * 2)], axis=-1)
    regions = voters.classify_projected(block, nodes.reshape(-1, 3) @ lift)
    return grid_x, grid_y, regions.reshape(GRID_SIZE, GRID_SIZE)


def _planes(
    ensemble: BaseEstimator, holdout: Holdout, blocks: range
) -> tuple[list[Plane], np.ndarray, Voters]:
    """The blocks' winners, every winner's held-out mistakes, and the voters themselves."""
    (train, test), data, rng = holdout.splits[0], holdout.data, np.random.default_rng(0)
    model = fit_rows(ensemble, holdout, train)
    final = last_step(model)
    votes = final.individual_votes(as_last_step_sees(model, data.table(test)))
    mistakes = votes != data.y[test, None]
    n_new = int(np.clip(len(train), FEWEST_NEW, MOST_POINTS // 2))  # more would hide the others
    train, test = rng.permutation(train)[:MOST_ROWS], rng.permutation(test)[:n_new]
    rows, n, voters = np.r_[train, test], len(train), final.voters_
    X, shown = (
        as_last_step_sees(model, data.table(rows)),
        np.r_[: min(n, MOST_POINTS), n : len(rows)],
    )
    planes = []
    for block in blocks:
        Z = voters.project(block, X)
        plane, lift = _flatten(Z[:n], data.y[train])
        flat = np.column_stack([_jittered(values, rng) for values in (Z[shown] @ plane).T])
        if voters.d == 1:
            flat[:, 1] = rng.random(len(flat))
        points = {
            "sample": data.samples[rows[shown]],
            "x": flat[:, 0],
            "y": flat[:, 1],
            "class": data.y[rows[shown]],
            "vote": voters.classify_projected(block, Z[shown]),
            "held out": shown >= n,
        }
        axes = axes_of(model, block, plane[:, : voters.d], data)
        estimates = float(voters.errors[block]), float(mistakes[:, block].mean())
        drawn = _regions(voters, block, flat, lift)
        planes.append(Plane(pd.DataFrame(points), *drawn, axes, *estimates))
    return planes, mistakes, voters


def fit_gallery(
    build: Callable[[Recipe], BaseEstimator],
    recipe: Recipe,
    holdout: Holdout,
    blocks: range,
    is_balanced: bool,
) -> Gallery:
    """Only the first blocks are searched: they are the same in any larger ensemble."""
    recipe = replace(recipe, n_estimators=max(min(recipe.n_estimators, LANES), blocks.stop))
    firsts, random, _ = _planes(build(replace(recipe, n_candidates=1)), holdout, blocks)
    winners, selected, voters = _planes(build(recipe), holdout, blocks)
    candidates = voters.candidate_errors
    views = [
        BlockView(f"{BASE_NAMES[recipe.base]}, block {block + 1}", first, winner, candidates[block])
        for block, first, winner in zip(blocks, firsts, winners, strict=True)
    ]
    truth = holdout.data.y[holdout.splits[0][1]]
    errors = np.array(
        [error_of(each[:, :LANES], truth, is_balanced) for each in (random, selected)]
    )
    estimate = float(candidates[:LANES].min(axis=1).mean())
    return Gallery(views, holdout.data.classes, voters.d, len(truth), errors, estimate, is_balanced)
