"""A comparison for those who have arrays, and no Dataset."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from rpcore.analysis.analysis import Analysis
from rpcore.data.dataset import Dataset
from rpcore.data.labelled import Seed, seed_from
from rpcore.evaluation.comparison import METHODS, Comparison


def compare(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    estimator: BaseEstimator | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    *,
    methods: Sequence[str] = METHODS,
) -> Comparison:
    """Cross-validate Auto, its peers and `estimator` (if given) on the same folds.

    X is used as given, and methods are judged by their plain error, as in `evaluate`.

    Args:
        groups: each sample's subject.
        methods: some of the names that the default's `table` shows.
    """
    data = Dataset(pd.DataFrame(X), np.asarray(y), None if groups is None else np.asarray(groups))
    seed = random_state if isinstance(random_state, int) else seed_from(random_state)
    model = "auto" if estimator is None else estimator
    analysis = Analysis(
        data, model, normalise="none", balance=False, n_jobs=n_jobs, random_state=seed
    )
    return analysis.compare(methods)
