"""Whether rows that share a code are more alike than others, as one subject's are."""

import numpy as np
import pandas as pd

from rpcore.data.reading.parsing.grid import Grid

_COMPARED_VARIABLES = 2000
_COMPARED_CODES, _ROWS_OF_A_CODE = 100, 6
_CLEARLY = 3.0  # standard errors


def _ranks(measured: Grid) -> pd.DataFrame:
    step = len(measured.places) // _COMPARED_VARIABLES + 1
    return pd.DataFrame(measured.columns(slice(None, None, step)).numbers).rank()


def codes_are_alike(codes: np.ndarray, y: np.ndarray, measured: Grid, are_numbers: bool) -> bool:
    """Whether rows are clearly closer to those of their code than to others of their class.

    Args:
        codes: each row's code as 0, 1, 2 and so on, or -1 for none.
        are_numbers: whether the codes stand for numbers in this order, which may be a measurement.
    """
    repeated = np.flatnonzero(np.bincount(codes[codes >= 0]) > 1)
    chosen = np.isin(codes, repeated[:: len(repeated) // _COMPARED_CODES + 1])
    chosen &= pd.Series(codes).groupby(codes).cumcount().to_numpy() < _ROWS_OF_A_CODE
    codes, y = np.unique(codes[chosen], return_inverse=True)[1], y[chosen]
    ranks = _ranks(measured.rows(chosen))
    profiles = (ranks - ranks.groupby(y).transform("mean")).fillna(0).to_numpy()
    products = profiles @ profiles.T
    distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
    steps, same_class = np.abs(codes - codes[:, None]), y == y[:, None]

    def mean_distance(pairs: np.ndarray) -> pd.Series:
        sums, counts = (
            pd.Series(np.bincount(codes, w.sum(axis=1))) for w in (distances * pairs, pairs)
        )
        return sums / counts

    own = mean_distance((steps == 0) & ~np.eye(len(codes), dtype=bool))
    gain = mean_distance((steps > 0) & same_class) - own
    # Rows with the next value of a measurement are nearly as close as those with the same.
    is_gradual = (mean_distance((steps == 1) & same_class) - own).mean() < gain.mean() / 2
    return bool(gain.mean() > _CLEARLY * gain.sem()) and not (are_numbers and is_gradual)


def likeness_of_pairs(groups: np.ndarray, y: np.ndarray, measured: Grid) -> float:
    """By how many standard errors a number's rows in two classes are more alike than others.

    Class means are removed first, so a difference between the classes does not count.
    """
    profiles = _ranks(measured).groupby([y, groups]).mean()
    profiles = (profiles - profiles.groupby(level=0).transform("mean")).fillna(0)
    first, *others = (part.droplevel(0) for _, part in profiles.groupby(level=0))
    excess = variance = 0.0
    for other in others:
        a, b = (part.to_numpy()[:500] for part in first.align(other, "inner", axis=0))
        if len(a) > 1:
            products = a @ b.T
            excess += np.trace(products) - len(a) * products.mean()
            variance += len(a) * products.var()
    return excess / np.sqrt(variance) if variance else np.inf
