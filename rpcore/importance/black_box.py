"""Treat any fitted pipeline as a function of one normalised column for each variable."""

from typing import Any

import numpy as np

from rpcore.data.labelled import Labelled
from rpcore.evaluation.fitting import classify, last_step, steps_of, with_fitted_names
from rpcore.parallel import check_cancelled
from rpcore.preparation.encoding import classifier_columns
from rpcore.preparation.normalising import Normaliser

CELLS_AT_ONCE = 2_000_000


class BlackBox:
    """A fitted pipeline, split into any `normaliser` and the `rest`.

    Values can pass from one sample to another only once the samples' size factors are removed.
    """

    def __init__(self, model: Any) -> None:
        first = steps_of(model)[0][1]
        self.normaliser = first if isinstance(first, Normaliser) else None
        self.rest = model if self.normaliser is None else model[1:]

    def normalised(self, X: np.ndarray) -> np.ndarray:
        if self.normaliser is None:
            return X
        return np.asarray(self.normaliser.transform(with_fitted_names(self.normaliser, X)))

    def shares(self, values: np.ndarray) -> np.ndarray:
        """Return the vote shares (..., classes) of normalised rows (..., variables)."""
        rows, found = values.reshape(-1, values.shape[-1]), []
        for chunk in np.array_split(rows, min(rows.size // CELLS_AT_ONCE + 1, len(rows))):
            check_cancelled()
            found.append(classify(self.rest, with_fitted_names(self.rest, chunk))[1])
        return np.vstack(found).reshape(*values.shape[:-1], -1)


def reliance(model: Any, data: Labelled) -> np.ndarray | None:
    """Sum the classifier's `feature_importances_` by variable, if it has them for these columns."""
    columns = classifier_columns(model, data)
    own = getattr(last_step(model), "feature_importances_", ())
    return np.bincount(columns, own) if len(own) == len(columns) else None
