"""Surrogate variables: noise that many variables share, such as an unrecorded batch.

They are principal components of the variables that do not seem to differ, as in sva (Leek and
Storey, 2007). The components and those control variables are chosen in turn.
"""

import numpy as np
from scipy import linalg, special

from rpcore.data.kinds import evenly
from rpcore.variables.design import ExperimentalDesign
from rpcore.variables.linear_model import MOSTLY_OBSERVED, FTest, sum_of_squares

MOST_SURROGATES = 10
DF_TO_A_SURROGATE, VARIABLES_TO_A_SURROGATE = 3.5, 10
MOST_CONTROLS = 3000
TRACY_WIDOM = 3.3  # its 99.9% point
CONTROL_ROUNDS = 4
CONTROL_P = 0.05  # a variable with a smaller p-value is no control
CONFOUNDED_P = 0.01  # below this, the surrogates hold the class itself


def leading_eigenvectors(M: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` largest eigenvalues of MᵀM, and their eigenvectors, padded with zeros."""
    is_wide = M.shape[1] > len(M)
    gram = (M @ M.T if is_wide else M.T @ M).astype(float)
    wanted = max(len(gram) - count, 0), len(gram) - 1
    values, vectors = linalg.eigh(gram, subset_by_index=wanted)
    values, vectors = values[::-1].clip(0), vectors[:, ::-1]
    if is_wide:
        vectors = M.T @ vectors / np.sqrt(values.clip(1e-300))
    vectors = vectors * (values > 1e-10 * values[0])
    return values, np.pad(vectors, ((0, 0), (0, count - len(values))))


def _unit_length(Z: np.ndarray) -> np.ndarray:
    return Z / np.sqrt(np.maximum(sum_of_squares(Z), 1e-12))


def _n_above_noise(Z: np.ndarray, design: ExperimentalDesign) -> int:
    """Count the residuals' components above the Tracy–Widom bound for independent columns."""
    df, p = design.residual_df, Z.shape[1]
    most = int(min(MOST_SURROGATES, df / DF_TO_A_SURROGATE, p / VARIABLES_TO_A_SURROGATE))
    if not most:
        return 0
    residuals = _unit_length(design.residuals(Z).T).T  # a sample that is merely noisy is no factor
    sizes = leading_eigenvectors(_unit_length(design.residuals(residuals)).T, most)[0]
    roots = np.sqrt([df, p])
    bound = roots.sum() * (roots.sum() + TRACY_WIDOM * np.cbrt((1 / roots).sum())) / df
    return int((sizes > bound).sum())


def _is_control(Z: np.ndarray, design: ExperimentalDesign, surrogates: np.ndarray) -> np.ndarray:
    """Mark the adjusted, unit-length columns whose F test, given the surrogates, finds nothing."""
    basis = np.linalg.qr(np.c_[surrogates, design.class_basis])[0].astype(np.float32)
    fits, count = (basis.T @ Z) ** 2, surrogates.shape[1]
    df = design.residual_df - count
    critical = special.fdtri(design.class_df, df, 1 - CONTROL_P) * design.class_df / df
    return fits[count:].sum(axis=0) < critical * (1 - fits.sum(axis=0))


def _differ_by_class(surrogates: np.ndarray, design: ExperimentalDesign) -> bool:
    """Test by Pillai's trace whether the surrogates differ between the classes."""
    count = surrogates.shape[1]
    smaller = min(count, design.class_df)
    trace = ((surrogates.T @ design.class_basis) ** 2).sum() / smaller
    df = smaller * (design.residual_df - count + smaller)
    return bool(special.betaincc(count * design.class_df / 2, df / 2, min(trace, 1)) < CONFOUNDED_P)


def surrogate_variables(test: FTest) -> np.ndarray:
    """Estimate them (units, count). There are none where removing them could remove the class."""
    usable = np.flatnonzero(np.isfinite(test.total) & (test.observed >= MOSTLY_OBSERVED))
    Z = _unit_length(test.adjusted[:, usable[evenly(len(usable), MOST_CONTROLS)]])
    surrogates = none = np.empty((len(Z), 0))
    if not (count := _n_above_noise(Z, test.design)):
        return none
    for _ in range(CONTROL_ROUNDS):
        is_control = _is_control(Z, test.design, surrogates)
        if is_control.sum() < count * VARIABLES_TO_A_SURROGATE / 2:
            return none
        surrogates = leading_eigenvectors(Z[:, is_control].T, count)[1]
    return none if _differ_by_class(surrogates, test.design) else surrogates
