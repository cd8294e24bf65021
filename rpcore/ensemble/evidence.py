"""Evidence, as −log p, that a variable depends on the class: alone, or given a few others.

A variable is the response of each regression, so that the evidence for a noise variable has the
same distribution however strong the real signal is. That is what stops noise from riding along.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

BATCH_CELLS = 250_000
ROWS_TO_A_TERM = 7
ALONE = np.zeros((1, 0), int)
"""The one empty context. A context is the set of other variables that a test is given."""


def neg_log_p(explained: np.ndarray, terms: int, df: int | np.ndarray) -> np.ndarray:
    """Give −log p of an F test, from the share of the remaining variance that `terms` explain."""
    explained = np.clip(explained.astype(np.float64), 0, 1 - 1e-6)
    tail = special.betainc(df / 2, terms / 2, 1 - explained)
    leading_term = -df / 2 * np.log1p(-explained)  # takes over where the tail underflows
    return np.where(tail > 1e-300, -np.log(np.maximum(tail, 1e-300)), np.maximum(leading_term, 691))


def _terms(given: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Add to variables (contexts, size, n) their products in pairs, and centre or weight them."""
    first, second = np.triu_indices(given.shape[1], 1)
    terms = np.concatenate([given, given[:, first] * given[:, second]], axis=1)
    if weights is None:
        return terms - terms.mean(axis=2, keepdims=True)
    return np.insert(terms, 0, 1, axis=1) * weights


def _fitted_squares(terms: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Find the regression sum of squares (contexts, responses)."""
    count, width, n = terms.shape
    gram = (terms @ terms.transpose(0, 2, 1)).astype(float)
    gram += 1e-4 * (gram + n) * np.eye(width)  # copies in a context would make it singular
    whitening = gram**-0.5 if width == 1 else np.linalg.inv(np.linalg.cholesky(gram))
    fits = (whitening.astype(np.float32) @ terms).reshape(-1, n) @ responses
    fits *= fits
    return fits if width == 1 else fits.reshape(count, width, -1).sum(axis=1)


def class_gains(
    classes: list[np.ndarray],
    contexts: np.ndarray,
    tested: np.ndarray | slice,
    weights: list[np.ndarray] | None = None,
    margin: float | np.ndarray = 0.01,
) -> Iterator[np.ndarray]:
    """Compare a regression for each class with one for all classes, as Chow's test does.

    Args:
        classes: each class's rows, as float32.
        contexts: the columns to regress on (count, size).
        tested: the columns to regress.
        weights: of each class's rows. With them the intercepts are compared too. Without, only
            the slopes are, and the columns must be centred within each class.
        margin: a share of each tested column's variance that always counts as left. It leaves no
            evidence for a context's own variable, or for a copy of it.

    Yields:
        What the former explain, as shares of the variance that the latter leaves, in batches
        (contexts, tested).
    """
    parts = [(Z, weights[r] if weights else None) for r, Z in enumerate(classes)]
    responses = [
        np.multiply(Z[:, tested], 1 if w is None else w[:, None], order="C") for Z, w in parts
    ]
    pooled = np.vstack(responses)
    totals = np.einsum("ij,ij->j", pooled, pooled) * np.float32(1 + margin) + np.float32(1e-9)
    batch = BATCH_CELLS // (_n_terms(contexts.shape[1]) * max(pooled.shape)) + 8
    for start in range(0, len(contexts), batch):
        terms = [_terms(Z.T[contexts[start : start + batch]], w) for Z, w in parts]
        shared = _fitted_squares(np.concatenate(terms, axis=2), pooled)
        gain = -shared
        for own_terms, own in zip(terms, responses, strict=True):
            gain += _fitted_squares(own_terms, own)
        gain /= np.subtract(totals, shared, out=shared)
        yield gain


def _n_terms(size: int) -> int:
    return 1 + size * (size + 1) // 2


def class_evidence(
    Z: np.ndarray, y: np.ndarray, tested: np.ndarray, weights: np.ndarray, contexts: np.ndarray
) -> np.ndarray:
    """Find the best evidence for each `tested` column of Z, over the contexts (count, size).

    The test is whether the column's weighted regression on the context's columns differs between
    the classes. With an empty context, that is one-way analysis of variance. A class with
    too few rows for the regression is left out, since an outlier would fit anything.
    """
    sizes, shared = np.bincount(y), _n_terms(contexts.shape[1])
    classes = np.flatnonzero(sizes >= (ROWS_TO_A_TERM * shared if shared > 1 else 1))
    n, width = sizes[classes].sum(), shared * len(classes)
    if len(classes) < 2 or n - width < 2 or not len(tested):
        return np.zeros(len(tested))
    rows = [Z[y == r].astype(np.float32) for r in classes]
    row_weights = [weights[y == r].astype(np.float32) for r in classes]
    batches = class_gains(rows, contexts, tested, row_weights, margin=0.001)
    best = np.max([gains.max(axis=0) for gains in batches], axis=0, initial=0)
    return neg_log_p(best, width - shared, n - width)
