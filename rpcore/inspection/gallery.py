"""The paper's Fig. 1: each block's first, unselected projection beside its winner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.recipe import BASE_NAMES, Recipe
from rpcore.evaluation.fitting import as_last_step_sees, fit_rows, last_step
from rpcore.evaluation.holdout import Holdout
from rpcore.inspection.measure import error_of
from rpcore.inspection.planes import Plane, winning_planes

PAPER_BASES = "lda", "qda", "knn"


@dataclass(frozen=True, eq=False)
class BlockView:
    """One block: its first draw, its winner, and the estimated errors of all its candidates."""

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
        """The sentence that sets the winners' mean error beside that of random draws."""
        n, n_candidates = self.n_held_out, len(self.blocks[0].candidate_errors)
        rows = "new samples" if n >= 100 else f"one fold's {n} samples"
        random, best = f"{self.random_error:.0%}", f"gets {self.winner_error:.0%} wrong"
        opening = f"A random projection gets {random} of {rows} wrong on average"
        if self.is_balanced:
            opening = f"On {rows}, a random projection averages {random} balanced error"
            best = f"averages {self.winner_error:.0%}"
        if n_candidates == 1:
            return f"{opening}, and with one candidate a block there is nothing to select."
        return f"{opening}; the best of {n_candidates} {best}."


def fit_gallery(
    build: Callable[[Recipe], BaseEstimator],
    recipe: Recipe,
    holdout: Holdout,
    blocks: range,
    is_balanced: bool,
) -> Gallery:
    """Fit the first split. Only the first blocks are searched: any larger ensemble begins so."""
    recipe = replace(recipe, n_estimators=max(min(recipe.n_estimators, LANES), blocks.stop))
    (train, test), data = holdout.splits[0], holdout.data
    rows, errors = [], []
    for n_candidates in 1, recipe.n_candidates:
        model = fit_rows(build(replace(recipe, n_candidates=n_candidates)), holdout, train)
        votes = last_step(model).individual_votes(as_last_step_sees(model, data.table(test)))
        mistakes = votes != data.y[test, None]
        planes = winning_planes(model, data, blocks, train, test)
        rows.append([replace(p, held_out_error=mistakes[:, p.block - 1].mean()) for p in planes])
        errors.append(error_of(mistakes[:, :LANES], data.y[test], is_balanced))
    voters, name = last_step(model).voters_, BASE_NAMES[recipe.base]
    views = [
        BlockView(f"{name}, block {block + 1}", first, winner, voters.candidate_errors[block])
        for block, first, winner in zip(blocks, *rows, strict=True)
    ]
    estimate = float(voters.candidate_errors[:LANES].min(axis=1).mean())
    return Gallery(
        views, data.classes, voters.d, len(test), np.array(errors), estimate, is_balanced
    )


def _planes(views: Sequence[BlockView]) -> dict[tuple[str, str], Plane]:
    return {
        (view.title, kind): plane
        for view in views
        for kind, plane in (("random", view.first), ("best", view.winner))
    }


def points_table(views: Sequence[BlockView], classes: np.ndarray) -> pd.DataFrame:
    """List the points that Fig. 1 draws, one panel after another."""
    points = {key: plane.points.set_index("sample") for key, plane in _planes(views).items()}
    table = pd.concat(points, names=["block", "projection"])
    return table.assign(**{name: classes[table[name]] for name in ("class", "vote")})


def axes_table(views: Sequence[BlockView]) -> pd.DataFrame:
    """List the leading variables of each panel's axes."""
    rows = [
        (*key, side, str(variable), weight, weight**2)
        for key, plane in _planes(views).items()
        for side, axis in zip(("across", "up"), plane.axes, strict=False)
        for variable, weight in axis.weights.items()
    ]
    columns = ["block", "projection", "axis", "variable", "loading", "share"]
    return pd.DataFrame(rows, columns=columns)
