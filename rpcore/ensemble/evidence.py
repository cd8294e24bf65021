"""Evidence, as −log p, that a variable depends on the class: alone, or given a few others.

A variable is the response of each regression, so that the evidence for a noise variable has the
same distribution however strong the real signal is. That is what stops noise from riding along.
"""

import numpy as np
from scipy import special

BATCH_CELLS = 250_000
ROWS_TO_A_TERM = 7
ALONE = np.zeros((1, 0), int)
"""The one empty context."""


def surprise(explained: np.ndarray, terms: int, freedom: int | np.ndarray) -> np.ndarray:
    """−log p of an F test, from the share of the remaining variance that `terms` terms explain."""
    explained = np.clip(explained.astype(np.float64), 0, 1 - 1e-6)
    tail = special.betainc(freedom / 2, terms / 2, 1 - explained)
    leading_term = -freedom / 2 * np.log1p(-explained)  # takes over where the tail underflows
    return np.where(tail > 1e-300, -np.log(np.maximum(tail, 1e-300)), np.maximum(leading_term, 691))


def _terms(given: np.ndarray) -> np.ndarray:
    """1, the variables (contexts, size, n), and their products in pairs."""
    first, second = np.triu_indices(given.shape[1], 1)
    ones = np.ones((len(given), 1, given.shape[2]))
    return np.concatenate([ones, given, given[:, first] * given[:, second]], axis=1)


def _n_terms(size: int) -> int:
    return 1 + size * (size + 1) // 2


def testable_classes(y: np.ndarray, size: int) -> np.ndarray:
    """Those with rows enough for a context of this size. In fewer, an outlier fits anything."""
    return np.flatnonzero(np.bincount(y) >= (ROWS_TO_A_TERM * _n_terms(size) if size else 1))


def class_evidence(
    Z: np.ndarray, y: np.ndarray, tested: np.ndarray, weights: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """The best evidence for each `tested` column of Z, over the contexts (count, size).

    The test is whether the column's weighted regression on the context's columns differs between
    the classes. With an empty context, that is one-way analysis of variance.
    """
    classes = testable_classes(y, contexts.shape[1])
    kept = np.isin(y, classes)
    n, p, shared = int(kept.sum()), len(tested), _n_terms(contexts.shape[1])
    width = shared * len(classes)
    if len(classes) < 2 or n - width < 2 or p == 0:
        return np.zeros(p)
    Z, weights, indicators = Z[kept], weights[kept], y[kept] == classes[:, None]
    indicators[0] = True
    best = np.zeros(p, np.float32)
    responses = (Z[:, tested] * weights[:, None]).astype(np.float32, order="C")
    totals = (responses**2).sum(axis=0)
    batch = BATCH_CELLS // (width * max(n, p)) + 1
    for start in range(0, len(contexts), batch):
        part = contexts[start : start + batch]
        terms = _terms(Z.T[part]) * weights
        design = (indicators[:, None] * terms[:, None]).reshape(len(part), width, n)
        gram = design @ design.transpose(0, 2, 1) + 1e-7 * n * np.eye(width)
        basis = (np.linalg.inv(np.linalg.cholesky(gram)) @ design).astype(np.float32)
        fits = (basis.transpose(1, 0, 2).reshape(-1, n) @ responses).reshape(width, len(part), p)
        fits *= fits
        # The margin leaves no evidence for a context's own variable, or for a copy of it.
        remaining = totals * np.float32(1.001) + np.float32(1e-9) - fits[:shared].sum(axis=0)
        best = np.maximum(best, (fits[shared:].sum(axis=0) / remaining).max(axis=0))
    return surprise(best, width - shared, n - width)
