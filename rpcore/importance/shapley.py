"""Explain a sample's vote share by Shapley values, from antithetic permutation sampling.

See Štrumbelj and Kononenko (2014) and Mitchell et al. (2022). A walk starts at a training row, and
gives it the sample's values one variable at a time. A variable's *push*, its Shapley value, is the
mean change in the vote share at its step.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from rpcore.data.kinds import evenly
from rpcore.data.labelled import Labelled
from rpcore.importance.black_box import BlackBox, reliance
from rpcore.preparation.scaling import Preprocessor

MOST_PREDICTIONS, MOST_PREDICTED_CELLS = 4096, 4_000_000  # for one sample
FEWEST_PAIRS = 8  # of walks, in opposite orders
MOST_PLAYERS = 50  # variables that take a step of their own
MOST_BACKGROUND = 2000  # training rows


class Explanation(NamedTuple):
    """One sample's pushes add up to its share for the class `towards`, less the `average`."""

    pushes: pd.Series
    towards: object
    average: float
    values: pd.Series


def _herded(points: np.ndarray, count: int) -> list[int]:
    """Choose rows whose mean stays near zero (Welling, 2009), using each before any twice."""
    chosen, squares = list[int](), (points**2).sum(axis=1)
    for step in range(count):
        misses = squares + 2 * points @ points[chosen].sum(axis=0)
        misses[chosen[step - step % len(points) :]] = np.inf
        chosen.append(int(misses.argmin()))
    return chosen


def _summing_to(pushes: np.ndarray, total: float) -> np.ndarray:
    """Spread what the pushes lack of the total over them, by their size."""
    sizes = np.abs(pushes) + 1e-300
    return pushes + (total - pushes.sum()) * (sizes / sizes.sum())


class Explainer:
    """The walks that explain any sample, for a model that was fitted to these `rows`.

    In a wide table, the variables that the model relies on least take one step together. They
    share it as a ridge regression of the model's shares, weighted by that reliance, would.

    Attributes:
        average: each class's mean share in the training rows.
        starts: the training rows (walks, variables) at which the walks start.
        turns: the step (walks, players) at which each variable, or all the rest, is changed.
        player_of: each variable's position among the players.
    """

    def __init__(self, fitted: Any, data: Labelled, rows: np.ndarray, seed: int) -> None:
        self.model, p = BlackBox(fitted), len(data.variables)
        values = self.model.normalised(data.X[rows[evenly(len(rows), MOST_BACKGROUND)]])
        self.scaler = Preprocessor().learn(values)
        shares, scaled = self.model.shares(values), self.scaler.rescale(values)
        self.average, relied = shares.mean(axis=0), reliance(fitted, data)
        weights = np.full(p, p**-0.5) if relied is None else relied / (np.linalg.norm(relied) or 1)
        self.slopes = Ridge().fit(scaled * weights, shares).coef_ * weights
        relied = np.linalg.norm(self.slopes, axis=0) if relied is None else relied
        players = np.argsort(-np.float32(relied), kind="stable")[:MOST_PLAYERS]
        self.player_of = np.full(p, len(players))
        self.player_of[players] = np.arange(len(players))

        n_steps, budget = self.player_of.max() + 1, min(MOST_PREDICTIONS, MOST_PREDICTED_CELLS // p)
        n_pairs = max(budget // (2 * n_steps + 2), FEWEST_PAIRS)
        steps = np.tile(range(n_steps), (n_pairs, 1))
        forward = np.random.default_rng(seed).permuted(steps, axis=1)
        self.turns = np.hstack([forward, n_steps - 1 - forward]).reshape(-1, n_steps)
        # Few rows give the average of all, if they match it in the shares and the players' values.
        weighted = scaled[:, players] * np.sqrt(relied[players] / (relied.sum() or 1))
        matched = np.c_[weighted, (shares - self.average) / (shares.std(axis=0) + 1e-9)]
        self.starts = values[np.repeat(_herded(matched, n_pairs), 2)]

    def pushes(self, row: np.ndarray, towards: int) -> np.ndarray:
        """Estimate each variable's push on one class's share. They sum to that less the average."""
        (values,), n_steps = self.model.normalised(row[None]), self.turns.shape[1]
        is_changed = self.turns[:, None, self.player_of] < np.arange(n_steps + 1)[:, None]
        shares = self.model.shares(np.where(is_changed, values, self.starts[:, None]))[..., towards]
        steps = np.take_along_axis(np.diff(shares), self.turns, axis=1).mean(axis=0)
        pushes = _summing_to(steps, shares[0, -1] - self.average[towards])[self.player_of]
        if (is_rest := self.player_of == MOST_PLAYERS).any():
            linear = self.scaler.rescale(values[None])[0] * self.slopes[towards]
            pushes[is_rest] = _summing_to(linear[is_rest], pushes[is_rest][0])
        return pushes
