"""The base class of the estimators that accept missing values."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data


class AcceptsMissing(BaseEstimator):
    """An estimator whose input is a table of floats, in which NaN marks a missing value."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: ArrayLike, reset: bool = False) -> np.ndarray:
        """Return X as an array. `reset` records its columns, and otherwise they must match."""
        if not reset:
            check_is_fitted(self)
        if isinstance(X, pd.DataFrame):  # scikit-learn would examine thousands of columns in turn
            validate_data(self, X, skip_check_array=True, reset=reset)
            return check_array(X.to_numpy(float, na_value=np.nan), ensure_all_finite="allow-nan")
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=reset)
