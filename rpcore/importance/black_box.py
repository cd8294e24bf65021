"""Any fitted pipeline as a function of one column for each variable."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.labelled import Labelled
from rpcore.evaluation.fitting import classify, last_step, steps_of
from rpcore.parallel import check_cancelled
from rpcore.preparation.encoding import MixedNormaliser, classifier_columns
from rpcore.preparation.normalising import Normaliser

CHUNK_CELLS = 2_000_000


def _as_fitted(step: Any, X: np.ndarray) -> np.ndarray | pd.DataFrame:
    names = getattr(step, "feature_names_in_", None)
    return X if names is None else pd.DataFrame(X, columns=names, copy=False)


@dataclass(frozen=True, eq=False)
class BlackBox:
    """A pipeline, parted after any normaliser.

    Values can pass from one sample to another only once the samples' size factors are removed.
    """

    normaliser: Normaliser | MixedNormaliser | None
    rest: BaseEstimator

    @classmethod
    def of(cls, model: Any) -> Self:
        first = steps_of(model)[0][1]
        if isinstance(first, Normaliser | MixedNormaliser):
            return cls(first, model[1:])
        return cls(None, model)

    def normalised(self, X: np.ndarray) -> np.ndarray:
        if self.normaliser is None:
            return X
        return np.asarray(self.normaliser.transform(_as_fitted(self.normaliser, X)))

    def shares(self, values: np.ndarray) -> np.ndarray:
        """The vote shares (..., classes) of normalised rows (..., variables)."""
        rows, found = values.reshape(-1, values.shape[-1]), []
        for chunk in np.array_split(rows, min(rows.size // CHUNK_CELLS + 1, len(rows))):
            check_cancelled()
            found.append(classify(self.rest, _as_fitted(steps_of(self.rest)[0][1], chunk))[1])
        return np.vstack(found).reshape(*values.shape[:-1], -1)


def reliance(model: BaseEstimator, data: Labelled) -> np.ndarray | None:
    """The classifier's `feature_importances_` by variable, if it has them for these columns."""
    columns = classifier_columns(model, data)
    own = getattr(last_step(model), "feature_importances_", ())
    return np.bincount(columns, own) if len(own) == len(columns) else None
