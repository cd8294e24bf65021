"""Why a sample got its vote share: Shapley values, by antithetic permutation sampling.

See Štrumbelj and Kononenko (2014) and Mitchell et al. (2022). A walk starts at a training row, and
gives it the sample's values one variable at a time. Each step is that variable's push.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge

from rpcore.data.kinds import evenly
from rpcore.data.labelled import Labelled
from rpcore.importance.black_box import BlackBox, reliance
from rpcore.preparation.scaling import Preprocessor

MOST_STEPS, MOST_CELLS = 4096, 4_000_000  # of the rows that the model judges for one sample
FEWEST_PAIRS = 8  # of walks, in opposite orders
RIDGE = 1.0  # in units of a row's mean squared length
MOST_PLAYERS = 50  # variables that take a step of their own
MOST_BACKGROUND = 2000


class Explanation(NamedTuple):
    """One sample's pushes add up to its share for the class `towards`, less the `average`."""

    pushes: pd.Series
    towards: object
    average: float
    values: pd.Series


def herd(points: np.ndarray, count: int) -> list[int]:
    """Rows whose mean stays near zero, the mean of all (Welling, 2009). None returns too soon."""
    total, chosen, squares = np.zeros(points.shape[1]), list[int](), (points**2).sum(axis=1)
    for step in range(count):
        misses = squares + 2 * points @ total
        misses[chosen[step - step % len(points) :]] = np.inf
        chosen.append(int(misses.argmin()))
        total += points[chosen[-1]]
    return chosen


def _summing_to(pushes: np.ndarray, total: float) -> np.ndarray:
    sizes = np.abs(pushes) + 1e-300
    return pushes + (total - pushes.sum()) * (sizes / sizes.sum())


@dataclass(frozen=True, eq=False)
class Explainer:
    """In a wide table, the variables that the model relies on least take one step together. They
    share it as a ridge regression of the model's shares, weighted by that reliance, would.

    Attributes:
        average: each class's mean share in the training rows.
        starts: the training rows (walks, variables) at which the walks start.
        turns: (walks, players), the step at which each variable, or all the rest, is changed.
        player_of: each variable's position among those.
    """

    model: BlackBox
    average: np.ndarray
    starts: np.ndarray
    turns: np.ndarray
    player_of: np.ndarray
    scaler: Preprocessor
    slopes: np.ndarray

    @classmethod
    def of(cls, fitted: BaseEstimator, data: Labelled, rows: np.ndarray, seed: int) -> Self:
        """For a model that was fitted to these rows."""
        model, p = BlackBox.of(fitted), len(data.variables)
        values = model.normalised(data.X[rows[evenly(len(rows), MOST_BACKGROUND)]])
        scaler = Preprocessor().set_output(transform="default").fit(values)
        shares, scaled = model.shares(values), scaler.transform(values)
        relied = reliance(fitted, data)
        weights = np.ones(p) if relied is None else relied
        weights = weights / (np.linalg.norm(weights) or 1)
        slopes = Ridge(RIDGE).fit(scaled * weights, shares).coef_ * weights
        relied = np.linalg.norm(slopes, axis=0) if relied is None else relied
        players = np.argsort(-np.float32(relied), kind="stable")[:MOST_PLAYERS]
        player_of = np.full(p, len(players))
        player_of[players] = np.arange(len(players))

        n_rows, rng = min(MOST_STEPS, MOST_CELLS // p), np.random.default_rng(seed)
        n_pairs = max(n_rows // (2 * player_of.max() + 4), FEWEST_PAIRS)
        forward = rng.permuted(np.tile(np.arange(player_of.max() + 1), (n_pairs, 1)), axis=1)
        turns = np.stack([forward, forward.max() - forward], axis=1).reshape(2 * n_pairs, -1)
        # Few rows give the average of all, if they match it in the shares and the players' values.
        weighted = scaled[:, players] * np.sqrt(relied[players] / (relied.sum() or 1))
        matched = np.c_[weighted, (shares - shares.mean(axis=0)) / (shares.std(axis=0) + 1e-9)]
        starts = values[np.repeat(herd(matched, n_pairs), 2)]
        return cls(model, shares.mean(axis=0), starts, turns, player_of, scaler, slopes)

    def pushes(self, row: np.ndarray, towards: int) -> np.ndarray:
        """Each variable's push on one class's share. They sum to that less the average."""
        (values,), n_steps = self.model.normalised(row[None]), self.turns.shape[1]
        is_changed = self.turns[:, None, self.player_of] < np.arange(n_steps + 1)[:, None]
        shares = self.model.shares(np.where(is_changed, values, self.starts[:, None]))[..., towards]
        steps = np.take_along_axis(np.diff(shares), self.turns, axis=1).mean(axis=0)
        steps = _summing_to(steps, shares[0, -1] - self.average[towards])
        pushes = steps[self.player_of]
        if (is_rest := self.player_of == MOST_PLAYERS).any():
            linear = self.scaler.transform(values[None])[0] * self.slopes[towards]
            pushes[is_rest] = _summing_to(linear[is_rest], steps[-1])
        return pushes
