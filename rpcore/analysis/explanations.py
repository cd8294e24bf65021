"""Why an analysis's model gave a new or a held-out sample its vote share."""

from typing import Any

import numpy as np
import pandas as pd

from rpcore.analysis.steps import Steps
from rpcore.importance.shapley import Explanation
from rpcore.parallel import run_tasks
from rpcore.prediction.model import FittedModel
from rpcore.prediction.new_samples import Samples, new_samples


def _explained(steps: Steps, split: int | None, row: np.ndarray, predicted: int) -> Explanation:
    """Compute one row's Shapley values, by the model of a split or of all rows."""
    data, explainer = steps.plan.data, steps.explainer(split)
    towards = predicted if len(data.classes) > 2 else steps.point.positive or 0
    values = pd.Series(row, data.variables, object)
    for name, dtype in data.categories.items():
        values[name] = dict(enumerate(dtype.categories)).get(values[name])
    pushes = pd.Series(explainer.pushes(row, towards), data.variables)
    return Explanation(pushes, data.classes.tolist()[towards], explainer.average[towards], values)


def of_new_samples(
    steps: Steps, model: FittedModel, new: Samples, rows: slice = slice(None), **options: Any
) -> tuple[pd.Index, list[Explanation | None]]:
    """Return the samples' names and their explanations. A withheld sample has none."""
    samples = new_samples(model, new, **options)
    predicted, _, reasons = model.examine(samples.X, samples.missing)
    X, predicted = samples.X.iloc[rows], np.where(reasons.astype(bool), -1, predicted)[rows]

    def explain(sample: tuple[np.ndarray, int]) -> Explanation | None:
        return _explained(steps, None, *sample) if sample[1] >= 0 else None

    tasks = list(zip(X.to_numpy(float), predicted, strict=True))
    return X.index.rename("sample"), run_tasks(explain, tasks, steps.n_jobs, local=True)


def of_held_out_sample(steps: Steps, sample: object) -> Explanation:
    """Explain a training sample by the first split that held it out.

    The model of all rows has seen its class, and would flatter it.
    """
    result = steps.evaluation()
    data, held_out = result.holdout.data, result.holdout.held_out
    row = held_out[data.samples[held_out] == sample][0]
    split = next(i for i, (_, test) in enumerate(result.holdout.splits) if row in test)
    predicted = int(np.bincount(result.predicted[held_out == row]).argmax())
    return _explained(steps, split, data.X[row], predicted)
