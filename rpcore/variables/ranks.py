"""Rank each column, several times as fast as SciPy does on wide tables."""

import numpy as np

from rpcore.compiling import kernel


@kernel
def _share_ties(columns: np.ndarray, orders: np.ndarray, ranks: np.ndarray) -> None:
    """Give each run of equal values its centred mid-rank."""
    n = columns.shape[1]
    for j in range(len(columns)):
        column, order, start = columns[j], orders[j], 0
        for end in range(1, n + 1):
            if end == n or column[order[end]] != column[order[start]]:
                for i in range(start, end):
                    ranks[j, order[i]] = (start + end - n) / n
                start = end


def centred_ranks(values: np.ndarray) -> np.ndarray:
    """Return mid-ranks as float32, from −1 to 1 about a mean of 0. No value may be missing."""
    columns = np.array(values.T, np.float32, order="C")
    ranks = np.empty_like(columns)
    _share_ties(columns, np.argsort(columns, axis=1), ranks)
    return np.ascontiguousarray(ranks.T)
