"""Noise that many variables share, estimated from those that do not seem to differ."""

import numpy as np
from scipy import linalg, stats

from rpcore.data.kinds import evenly
from rpcore.variables.design import Design
from rpcore.variables.linear_model import MOSTLY_OBSERVED, FTest, sum_of_squares

MOST_FACTORS = 10
FREEDOM_TO_A_FACTOR = 3.5
VARIABLES_TO_A_FACTOR = 10
MOST_VARIABLES = 3000
TRACY_WIDOM = 3.3  # its 99.9% point
ROUNDS = 4
CONTROL_P = 0.05  # a variable with a smaller p-value is no control
CLASS_IN_FACTORS_P = 0.01  # below this, the factors hold the class itself


def _components(Z: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading sums of squares, and unit-length scores (rows, count)."""
    is_wide = Z.shape[1] >= len(Z)
    gram = (Z @ Z.T if is_wide else Z.T @ Z).astype(float)
    sizes, vectors = linalg.eigh(gram, subset_by_index=(max(len(gram) - count, 0), len(gram) - 1))
    return sizes, vectors if is_wide else Z @ vectors / np.sqrt(np.maximum(sizes, 1e-12))


def _largest_in_noise(n: int, p: int) -> float:
    """The first component's sum of squares that independent unit-length columns rarely exceed."""
    roots = np.sqrt([n, p])
    return roots.sum() * (roots.sum() + TRACY_WIDOM * np.cbrt((1 / roots).sum())) / n


def _unit_length(Z: np.ndarray) -> np.ndarray:
    return Z / np.sqrt(np.maximum(sum_of_squares(Z), 1e-12))


def _seem_unchanged(Z: np.ndarray, design: Design, factors: np.ndarray) -> np.ndarray:
    """By the F test given the factors. Z's columns have unit length, and no covariate in them."""
    basis = np.linalg.qr(np.c_[factors, design.class_basis])[0].astype(np.float32)
    fits, count = (basis.T @ Z) ** 2, factors.shape[1]
    errors, freedom = 1 - fits.sum(axis=0), design.freedom - count
    critical = stats.f.isf(CONTROL_P, design.terms, freedom) * design.terms / freedom
    return fits[count:].sum(axis=0) < critical * errors


def _hold_the_class(factors: np.ndarray, design: Design) -> bool:
    """Pillai's test of whether the factors differ between the classes."""
    count = factors.shape[1]
    smaller = min(count, design.terms)
    shared = ((factors.T @ design.class_basis) ** 2).sum() / smaller
    others = smaller * (design.freedom - count + smaller)
    return bool(stats.beta.sf(shared, count * design.terms / 2, others / 2) < CLASS_IN_FACTORS_P)


def hidden_factors(test: FTest) -> np.ndarray:
    """Scores (units, factors). There are none where taking them out could take out the class."""
    design = test.design
    usable = np.flatnonzero(np.isfinite(test.total) & (test.observed > MOSTLY_OBSERVED))
    Z = _unit_length(test.residuals[:, usable[evenly(len(usable), MOST_VARIABLES)]])
    p, none = Z.shape[1], np.empty((len(Z), 0))
    most = int(min(MOST_FACTORS, design.freedom / FREEDOM_TO_A_FACTOR, p / VARIABLES_TO_A_FACTOR))
    if not most:
        return none
    errors = _unit_length(design.errors(Z).T).T  # a sample that is merely noisy is no factor
    sizes = _components(_unit_length(design.errors(errors)), most)[0]
    count = int((sizes > _largest_in_noise(design.freedom, p)).sum())
    if not count:
        return none
    factors = none
    for _ in range(ROUNDS):
        is_control = _seem_unchanged(Z, design, factors)
        if is_control.sum() < count * VARIABLES_TO_A_FACTOR / 2:
            return none
        factors = _components(Z[:, is_control], count)[1]
    return none if _hold_the_class(factors, design) else factors
