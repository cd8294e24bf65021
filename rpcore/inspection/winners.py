"""The winners that lean most on one variable, each as a plane of training rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.kinds import evenly
from rpcore.evaluation.fitting import as_last_step_sees, last_step
from rpcore.importance.selection import Selection
from rpcore.inspection.axes import Axis, axes_of
from rpcore.inspection.gallery import MOST_POINTS, separating_plane

N_WINNERS = 3


class Winner(NamedTuple):
    block: int  # from 1
    error: float  # estimated from the training rows
    points: pd.DataFrame  # sample, x, y and class (a position)
    axes: list[Axis]


def leaning_winners(selection: Selection, variable: str) -> list[Winner]:
    """Those in which the variable has the largest share and, of equal ones, the lowest error."""
    model, data = selection.model, selection.data
    table = selection.winners(variable).round(9).query("share > 0")
    table = table.sort_values(["share", "error"], ascending=[False, True]).head(N_WINNERS)
    rows = np.union1d(evenly(len(data.y), MOST_POINTS), np.unique(data.y, return_index=True)[1])
    X, voters = np.asarray(as_last_step_sees(model, data.table(rows))), last_step(model).voters_
    winners = []
    for block, error in table["error"].items():
        Z = voters.project(block - 1, X)
        plane = separating_plane(Z, data.y[rows]) if voters.d > 2 else np.eye(voters.d)
        x, y = np.c_[Z @ plane, np.random.default_rng(0).random(len(Z))].T[:2]
        points = {"sample": data.samples[rows], "x": x, "y": y, "class": data.y[rows]}
        axes = axes_of(model, block - 1, plane, data)
        winners.append(Winner(block, error, pd.DataFrame(points), axes))
    return winners
