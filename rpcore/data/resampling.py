"""The one way to split, subsample and shuffle rows. A subject always stays together."""

import math

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Split = tuple[np.ndarray, np.ndarray]
"""The row numbers for training, and those held out."""


def subject_numbers(groups: object, n_rows: int) -> np.ndarray:
    """Number the subjects in order of appearance. A row without one is its own subject."""
    if groups is None:
        return np.arange(n_rows)
    names = np.asarray(groups, dtype=object)
    if names.shape != (n_rows,):
        raise ValueError(f"groups must name one subject for each of the {n_rows} rows.")
    numbers = pd.factorize(names)[0].astype(np.int64)
    nameless = numbers < 0
    numbers[nameless] = numbers.max() + 1 + np.arange(nameless.sum())
    return numbers


def first_copies(X: np.ndarray) -> np.ndarray:
    """Find for each row the first row that is identical to it. Gaps equal gaps."""
    first: dict[bytes, int] = {}
    tidy = np.where(np.isnan(X), np.nan, X + 0.0)  # one spelling of NaN, and of zero
    return np.array([first.setdefault(row.tobytes(), i) for i, row in enumerate(tidy)])


def _repeat_by_chance(X: np.ndarray, first: np.ndarray) -> bool:
    """Tell whether equal rows are chance, as with a few yes-or-no variables, and no copies."""

    def share_of_equal_pairs(values: np.ndarray) -> float:
        counts = np.unique(values, return_counts=True)[1]
        return float((counts * (counts - 1.0)).sum() / (len(X) * (len(X) - 1)))

    copies = np.bincount(first)[first].mean()
    if copies == 1:
        return False
    # Codes that go together, through the class or otherwise, repeat more than independent ones.
    if (
        copies >= 2
        and X.shape[1] <= 30
        and all(len(np.unique(v)) <= 10 and not (v % 1 > 0).any() for v in X.T)
    ):
        return True
    return share_of_equal_pairs(first) < 5 * math.prod(map(share_of_equal_pairs, X.T[:200]))


def independent_units(X: np.ndarray, groups: object) -> np.ndarray:
    """Number the sets of rows that must not be parted: a subject's rows, and identical rows."""
    subjects = subject_numbers(groups, len(X))
    size, first = subjects.max() + 1, first_copies(X)
    if _repeat_by_chance(X, first):
        return subjects
    links = coo_array((np.ones(len(X)), (subjects, subjects[first])), (size, size))
    return connected_components(links, directed=False)[1][subjects].astype(np.int64)


def subjects_per_class(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Count the subjects that have a row of each class 0, 1, …"""
    return np.array([len(np.unique(subjects[y == r])) for r in range(int(y.max()) + 1)])


def class_of_each_subject(y: np.ndarray, subjects: np.ndarray) -> np.ndarray | None:
    """Return each subject's class, or None if some subject has rows of several."""
    classes = np.zeros(subjects.max() + 1, y.dtype)
    classes[subjects] = y
    return classes if (classes[subjects] == y).all() else None


def _rarest_class(y: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Give each subject the rank of its rarest class, from 0 for the class of fewest subjects."""
    rarity = np.argsort(np.argsort(subjects_per_class(y, subjects), kind="stable"))
    rarest = np.full(subjects.max() + 1, len(rarity))
    np.minimum.at(rarest, subjects, rarity[y])
    return rarest


def folds(y: np.ndarray, subjects: np.ndarray, n_folds: int, seed: int) -> list[Split]:
    """Draw stratified folds, by dealing the subjects out in turn, sorted by their rarest class.

    Dealing, unlike scikit-learn's StratifiedGroupKFold, gives new folds for each seed when
    subjects differ in size, and spreads even the smallest class over as many folds as it can.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    rarest = _rarest_class(y, subjects)
    order = np.lexsort((np.random.default_rng(seed).random(len(rarest)), rarest))
    fold_of = (np.argsort(order) % n_folds)[subjects]
    return [
        (np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in np.unique(fold_of)
    ]


def subsample(
    y: np.ndarray, subjects: np.ndarray, share: float | np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw the rows of a share of the subjects, or of a share for each class, with none missing."""
    chosen = np.zeros(subjects.max() + 1, bool)
    seen, shares = chosen.copy(), np.broadcast_to(share, int(y.max()) + 1)
    for r in np.unique(y):
        members = np.unique(subjects[y == r])
        fresh = members[~seen[members]]
        seen[members] = True
        chosen[rng.permutation(fresh)[: int(np.ceil(shares[r] * len(fresh)))]] = True
        chosen[members[0]] |= not chosen[members].any()
    return np.flatnonzero(chosen[subjects])


def case_control_sample(
    y: np.ndarray, subjects: np.ndarray, size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw about `size` rows, as evenly from the classes as they allow, so that a rare one is kept.

    Returns:
        The rows, and their inverse-probability weights, whose mean is 1.
    """
    if len(y) <= size:
        return np.arange(len(y)), np.ones(len(y))
    strata = np.unique(_rarest_class(y, subjects)[subjects], return_inverse=True)[1]
    sizes = np.bincount(strata)
    caps = np.sort(np.r_[0, sizes])
    cap = np.interp(size, np.minimum.outer(caps, sizes).sum(axis=1), caps)
    rows = subsample(strata, subjects, cap / sizes, rng)
    weights = (sizes / np.bincount(strata[rows]))[strata[rows]]
    return rows, weights / weights.mean()


def shuffle_labels(y: np.ndarray, subjects: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Permute the labels, so that they lose their link to the data but not to the subjects.

    Subjects of one class each trade classes. Otherwise labels are shuffled within each subject,
    and subjects with equally many rows trade their lists.
    """
    subjects = np.unique(subjects, return_inverse=True)[1]
    classes = class_of_each_subject(y, subjects)
    if classes is not None:
        return rng.permutation(classes)[subjects]
    sizes, new_numbers = np.bincount(subjects)[subjects], rng.permutation(subjects.max() + 1)
    shuffled = np.empty_like(y)
    donors = np.lexsort((rng.random(len(y)), new_numbers[subjects], sizes))
    shuffled[np.lexsort((subjects, sizes))] = y[donors]
    return shuffled
