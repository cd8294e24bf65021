"""The order in which variables enter a panel: by recursive elimination, and by the lasso."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import lasso_path

from rpcore.data.resampling import case_control_sample
from rpcore.panel.classifier import centred_indicators, laplace_ridge
from rpcore.preparation.scaling import Preprocessor
from rpcore.variables.combining import p_values, passes, strongest_roles
from rpcore.variables.measurements import Measurements
from rpcore.variables.ranking import quick_scores
from rpcore.variables.single_tests import SingleTests

LARGEST_PANEL = 100
VARIABLES_LEFT = LARGEST_PANEL, 60, 40, 28, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2  # at each step
MOST_KERNEL_UNITS = 600  # the kernel's cost grows with the cube
ELIMINATION_PENALTY = 0.5  # heavier than a classifier's, so that the order is steady
INTERACTION_EFFORT = 0.25  # in a very wide table, as every fold repeats the search
LASSO_COLUMNS = 500  # those that go most with the class; others hardly ever enter so early
LASSO_PENALTIES = np.geomspace(0.5, 0.01, 30)
N_REFERENCES = 3


class Orders(NamedTuple):
    """What one training set chose. Each array holds positions among the variables, best first."""

    elimination: np.ndarray
    lasso: np.ndarray
    references: np.ndarray  # the variables that vary least, once the samples are normalised
    q_value: float  # of the best single variable, without permutations


def squared_importances(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find each column's share (2, columns) in ridge regression and in kernel ridge regression.

    In the first it is the squared coefficient. In the second it is how fast the loss falls as the
    column is stretched (Rakotomamonjy, 2003).
    """
    (n, p), products = Z.shape, Z.T @ Z
    penalty = np.trace(products) * (1 / n + ELIMINATION_PENALTY / p) + 1e-9
    slopes = np.linalg.solve(products + penalty * np.eye(p), Z.T @ centred_indicators(y))
    dual, _, distances, kernel = laplace_ridge(Z, y, ELIMINATION_PENALTY)
    dual, Z = dual.astype(np.float32), Z.astype(np.float32)
    pulls = kernel * (dual @ dual.T) / np.where(distances > 1e-4, distances, np.inf)
    gradients = np.einsum("ij,ij->j", pulls @ Z, Z) - pulls.sum(axis=1) @ Z**2
    shares = np.array([(slopes**2).sum(axis=1), gradients]).clip(1e-30)
    return shares / shares.sum(axis=1, keepdims=True)


def _elimination_order(
    Z: np.ndarray, y: np.ndarray, owners: np.ndarray, scores: np.ndarray, is_forced: np.ndarray
) -> np.ndarray:
    """Apply recursive feature elimination (Guyon et al., 2002) to the variables that score highest.

    `owners` gives each column's variable. A variable's weight in the next step is the geometric
    mean of its importance and the root of its score.
    """
    order = np.lexsort((-scores, ~is_forced))[:LARGEST_PANEL]
    is_used = np.isin(owners, order)
    Z, owners = Preprocessor("robust").learn(Z[:, is_used]).rescale(Z[:, is_used]), owners[is_used]
    weights = prior = np.sqrt(scores + 1)
    for count in dict.fromkeys(min(count, len(order)) for count in VARIABLES_LEFT):
        left = order[:count]
        columns = np.isin(owners, left)
        scales = weights[owners[columns]]
        shares = squared_importances(Z[:, columns] * scales, y) * scales**2
        importance = np.sqrt([np.bincount(owners[columns], s, len(scores)) for s in shares]).sum(0)
        order[:count] = left[np.lexsort((-importance[left], ~is_forced[left]))]
        weights = np.sqrt(importance * prior / importance.max())
    return order


def _lasso_order(Z: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Order the columns as they enter the lasso of the classes' indicators (Tibshirani, 1996)."""
    targets = centred_indicators(y)
    kept = np.argsort(-np.linalg.norm(targets.T @ Z, axis=0), kind="stable")[:LASSO_COLUMNS]
    response = targets[:, 1] if targets.shape[1] == 2 else targets
    path = lasso_path(Z[:, kept].astype(float), response, alphas=LASSO_PENALTIES, tol=1e-2)[1]
    sizes = np.abs(path).reshape(-1, len(kept), len(LASSO_PENALTIES)).sum(axis=0)
    entry = (sizes.cumsum(axis=1) == 0).sum(axis=1)
    size_at_entry = sizes[np.arange(len(kept)), entry.clip(max=len(LASSO_PENALTIES) - 1)]
    return kept[np.lexsort((-size_at_entry, entry))]


def choose_orders(measurements: Measurements, include: np.ndarray, seed: int) -> Orders:
    """Order the variables, from their values as the list sees them, without the covariates."""
    design, tested, factors = measurements.design, measurements.tested, measurements.factors
    if not measurements.can_be_tested:
        return Orders(tested, tested, tested[:0], 1)
    single = SingleTests(measurements)
    scores = quick_scores(single, seed, INTERACTION_EFFORT)
    is_off_trend = (strongest_roles(single.unpermuted) == "category") & passes(scores)
    coded = [j for j, factor in factors.items() if factor.is_nominal or is_off_trend[j]]
    # The indicators of two levels are one column twice, and would each get half of its weight.
    coded = [j for j in coded if factors[j].members.shape[1] > 2]
    indicators = [design.adjusted(factors[j].members.toarray()) for j in coded]
    numbers = np.delete(np.arange(len(tested)), coded)
    owners = np.r_[numbers, np.repeat(coded, [each.shape[1] for each in indicators])].astype(int)
    Z = np.hstack([single.adjusted[:, numbers], *indicators])
    Z -= Z.mean(axis=0)
    Z /= Z.std(axis=0) + 1e-9
    by_lasso = pd.unique(owners[_lasso_order(Z, design.y)])

    rng, is_forced = np.random.default_rng(seed), np.isin(tested, include)
    units, _ = case_control_sample(design.y, design.subjects, MOST_KERNEL_UNITS, rng)
    order = _elimination_order(Z[units].astype(float), design.y[units], owners, scores, is_forced)
    variances = measurements.values.var(axis=0)
    variances[list(factors)] = np.nan
    steadiest = np.argsort(variances)[: min(N_REFERENCES, np.isfinite(variances).sum())]
    q_value = stats.false_discovery_control(p_values(scores)).min()
    return Orders(tested[order], tested[by_lasso], tested[steadiest], q_value)
