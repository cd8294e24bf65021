"""The list of variables as a step of a scikit-learn pipeline."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rpcore.data.labelled import Seed, plain_labels
from rpcore.preparation.missing import AcceptsMissing
from rpcore.variables.ranking import rank_variables


class VariableSelector(SelectorMixin, AcceptsMissing):
    """Keep the variables that pass `rank_variables`.

    If none passes, the best one is kept, so that the rest of a pipeline can still be fitted.

    Args:
        level: the false discovery rate.
        n_jobs: workers. They do not change the result.
        random_state: the seed of the permutations.

    Attributes:
        ranking_: the table of `rank_variables`.
        support_: (variables,) whether each is kept.

    Example:
        >>> make_pipeline(VariableSelector(), RPEnsembleClassifier()).fit(X, y)
    """

    __metadata_request__fit = {"groups": True}  # noqa: RUF012

    def __init__(
        self, level: float = 0.05, n_jobs: int | None = None, random_state: Seed = None
    ) -> None:
        self.level = level
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's subject, where subjects have several rows."""
        checks = {"ensure_all_finite": "allow-nan", "ensure_min_samples": 2}
        is_frame = isinstance(X, pd.DataFrame)  # its names and its categories bear on the tests
        X, y = validate_data(self, X, plain_labels(y), skip_check_array=is_frame, **checks)
        table = rank_variables(X, y, groups, self.n_jobs, self.random_state, level=self.level)
        kept = table.index[: max(table["selected"].sum(), 1)]
        self.ranking_, self.support_ = table, pd.DataFrame(X).columns.isin(kept)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_
