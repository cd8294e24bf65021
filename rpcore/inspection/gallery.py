"""A block's first, unselected projection and its winner, each as a plane of points (Fig. 1)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.ensemble.recipe import BASE_NAMES, Recipe
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows
from rpcore.evaluation.holdout import Holdout

MOST_POINTS = 250  # training rows in a panel, and half as many held out
GRID_SIZE = 80


def separating_plane(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The two directions (d, 2) along which the classes differ most, in mean or in spread.

    After whitening, the divergence between normal classes is, to second order, the scatter of
    their means plus half the squared differences of their covariances.
    """
    Z = Z - np.median(Z, axis=0)
    lengths = np.linalg.norm(Z / np.where(Z.std(axis=0) > 0, Z.std(axis=0), 1), axis=1)
    limit = 3 * np.median(lengths) or lengths.max() or 1.0
    Z = Z * (limit / np.maximum(lengths, limit))[:, None]  # a few far rows must not set the plane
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
    points: pd.DataFrame  # sample, x, y, class (a position), held out
    grid_x: np.ndarray
    grid_y: np.ndarray
    regions: np.ndarray  # (grid_y, grid_x) the class that the projection's classifier gives
    axis_names: tuple[str, str]
    estimated_error: float
    held_out_error: float


@dataclass(frozen=True, eq=False)
class BlockView:
    title: str
    first: Plane
    winner: Plane
    candidate_errors: np.ndarray


def _grid(values: np.ndarray) -> np.ndarray:
    """Evenly spaced over the points, but for those so far out that the rest would be a dot."""
    low, high = np.quantile(values, [0.1, 0.9])
    reach = 1.5 * (high - low) or np.inf
    low, high = max(values.min(), low - reach), min(values.max(), high + reach)
    margin = 0.05 * (high - low) or 1.0
    return np.linspace(low - margin, high + margin, GRID_SIZE)


@dataclass(frozen=True, eq=False)
class Gallery:
    """An ensemble fitted to the first split, beside the same without selection."""

    holdout: Holdout
    recipe: Recipe
    models: tuple[Any, Any]  # unselected, selected
    held_out_errors: tuple[np.ndarray, np.ndarray]

    @property
    def d(self) -> int:
        return self.models[1][-1].n_components_

    def view(self, block: int) -> BlockView:
        title = f"{BASE_NAMES[self.recipe.base]}, block {block + 1}"
        errors = self.models[1][-1].voters_.candidate_errors[block]
        return BlockView(title, self._plane(0, block), self._plane(1, block), errors)

    def answer(self, n_blocks: int) -> str:
        random, selected = (errors[:n_blocks].mean() for errors in self.held_out_errors)
        n_candidates = self.models[1][-1].voters_.candidate_errors.shape[1]
        n = len(self.holdout.splits[0][1])
        rows = "new samples" if n >= 100 else f"one fold's {n} samples"
        opening = f"A random projection gets {random:.0%} of {rows} wrong on average"
        if n_candidates == 1:
            return f"{opening}, and with one candidate a block there is nothing to select."
        return f"{opening}; the best of {n_candidates} gets {selected:.0%} wrong."

    def _plane(self, which: int, block: int) -> Plane:
        model, data, (train, test) = self.models[which], self.holdout.data, self.holdout.splits[0]
        voters, rng = model[-1].voters_, np.random.default_rng(0)
        train, test = rng.permutation(train)[:2000], rng.permutation(test)[: MOST_POINTS // 2]
        rows = np.r_[train, test]
        Z = voters.project(block, as_last_step_sees(model, data.table(rows)))
        plane = np.eye(self.d, 2)
        if self.d > 2:
            plane = separating_plane(Z[: len(train)], data.y[train])
        flat = Z @ plane
        # Off the plane, the regions are drawn where the training rows would be expected to lie.
        design = np.c_[flat, np.ones(len(flat))][: len(train)]
        lift = np.linalg.lstsq(design, Z[: len(train)])[0] if self.d > 2 else np.eye(3, self.d)
        if self.d == 1:
            flat[:, 1] = rng.random(len(flat))
        shown = np.r_[: min(len(train), MOST_POINTS), len(train) : len(rows)]
        grid_x, grid_y = _grid(flat[shown, 0]), _grid(flat[shown, 1])
        nodes = np.stack([*np.meshgrid(grid_x, grid_y), np.ones((GRID_SIZE,) * 2)], axis=-1)
        regions = voters.classify_projected(block, nodes.reshape(-1, 3) @ lift)
        points = {
            "sample": data.samples[rows],
            "x": flat[:, 0],
            "y": flat[:, 1],
            "class": data.y[rows],
            "held out": np.arange(len(rows)) >= len(train),
        }
        return Plane(
            pd.DataFrame(points).iloc[shown],
            grid_x,
            grid_y,
            regions.reshape(GRID_SIZE, GRID_SIZE),
            self._axis_names(voters.variables_used(block)),
            float(voters.errors[block]),
            float(self.held_out_errors[which][block]),
        )

    def _axis_names(self, used: np.ndarray | None) -> tuple[str, str]:
        names = ["Direction 1", "Direction 2"]
        if used is not None and self.d <= 2:
            names[: self.d] = map(str, self.holdout.data.variables[used])
        return names[0], names[1] if self.d > 1 else "Random spread"


def fit_gallery(build: Callable[[Recipe], Any], recipe: Recipe, holdout: Holdout) -> Gallery:
    """Its blocks are the first blocks of any larger ensemble for the same split and seed."""
    (train, test), data = holdout.splits[0], holdout.data
    models, errors = [], []
    for n_candidates in 1, recipe.n_candidates:
        small = replace(recipe, n_candidates=n_candidates)
        model = fit_rows(build(small), holdout, train)
        votes = model[-1].individual_votes(as_last_step_sees(model, data.table(test)))
        models.append(model)
        errors.append((votes != data.y[test, None]).mean(axis=0))
    return Gallery(holdout, recipe, (models[0], models[1]), (errors[0], errors[1]))
