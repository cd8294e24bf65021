"""The order in which variables enter a panel: by the ensemble's importance, and by the lasso."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, stats
from sklearn.linear_model import lasso_path

from rpcore.data.resampling import subsample
from rpcore.panel.classifier import centred_indicators, distances
from rpcore.preparation.scaling import Preprocessor
from rpcore.variables.measurements import ComparedClasses
from rpcore.variables.scoring import Scoring
from rpcore.variables.table import passes, strongest_roles

STEPS = 100, 60, 40, 28, 20, 15, 12, 10, 8, 6, 5, 4, 3, 2  # variables that are left
MOST_UNITS = 600  # the kernel's cost grows with the cube
RIDGE = 0.5  # heavier than a classifier's, so that the order is steady
LASSO_COLUMNS = 500  # those that go most with the class; others hardly ever enter so early
PENALTIES = np.geomspace(0.5, 0.01, 30)
N_REFERENCES = 3


class Orders(NamedTuple):
    """What one training set chose. Each holds positions among the variables, best first."""

    ensemble: np.ndarray
    lasso: np.ndarray
    references: np.ndarray  # those that best follow the samples' overall level
    q_value: float  # of the best single variable, without shuffles


def squared_importances(Z: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each column's share (2, columns) in two limits of random-projection ensembles.

    In ridge regression it is the squared coefficient. In kernel ridge regression it is how fast
    the loss falls as the column is stretched (Rakotomamonjy, 2003).
    """
    n, p = Z.shape
    products = Z.T @ Z
    slopes = np.linalg.solve(
        products + (np.trace(products) * (1 / n + RIDGE / p) + 1e-9) * np.eye(p), Z.T @ targets
    )
    apart = distances(Z, Z)
    apart /= np.sqrt((apart**2).mean()) + 1e-12
    kernel = np.exp(-apart)
    dual = linalg.cho_solve(linalg.cho_factor(kernel + RIDGE * np.eye(n)), targets)
    pulls = kernel * (dual @ dual.T) / np.where(apart > 1e-4, apart, np.inf)
    stretching = np.einsum("ij,ij->j", pulls @ Z, Z) - pulls.sum(axis=1) @ Z**2
    shares = np.array([(slopes**2).sum(axis=1), stretching]).clip(1e-30)
    return shares / shares.sum(axis=1, keepdims=True)


def eliminate(
    Z: np.ndarray, targets: np.ndarray, owners: np.ndarray, scores: np.ndarray, forced: np.ndarray
) -> np.ndarray:
    """Recursive feature elimination (Guyon et al., 2002), from the variables that score highest.

    `owners` gives each column's variable. A variable's weight in the next step is the geometric
    mean of its importance and the root of its score.
    """
    prior = np.sqrt(scores + 1)
    is_forced, weights = np.isin(np.arange(len(scores)), forced), prior
    order = np.lexsort((-scores, ~is_forced))[: STEPS[0]]
    for count in dict.fromkeys(min(count, len(order)) for count in STEPS):
        columns = np.flatnonzero(np.isin(owners, order[:count]))
        scales = weights[owners[columns]]
        shares = squared_importances(Z[:, columns] * scales, targets) * scales**2
        importance = np.sqrt([np.bincount(owners[columns], s, len(scores)) for s in shares]).sum(0)
        left = order[:count]
        order[:count] = left[np.lexsort((-importance[left], ~is_forced[left]))]
        weights = np.sqrt(importance * prior / importance.max())
    return order


def lasso_order(Z: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The columns as they enter the lasso of the classes' indicators (Tibshirani, 1996)."""
    kept = np.argsort(-np.linalg.norm(targets.T @ Z, axis=0), kind="stable")[:LASSO_COLUMNS]
    response = targets[:, 1] if targets.shape[1] == 2 else targets
    path = lasso_path(Z[:, kept].astype(float), response, alphas=PENALTIES, tol=1e-2)[1]
    sizes = np.abs(path).reshape(-1, len(kept), path.shape[-1]).sum(axis=0)
    entry = (sizes.cumsum(axis=1) == 0).sum(axis=1)
    return kept[
        np.lexsort((-sizes[np.arange(len(kept)), entry.clip(max=len(PENALTIES) - 1)], entry))
    ]


def choose_orders(comparison: ComparedClasses, include: np.ndarray, seed: int) -> Orders:
    """From the values as the list sees them: by subject, levelled, and without the covariates."""
    measurements, tested = comparison.measurements, comparison.tested
    if not comparison.can_be_tested:
        return Orders(tested, tested, tested[:0], 1)
    design, scoring = measurements.design, Scoring.of(measurements, seed)
    scores, categories = scoring.scores().clip(0), measurements.categories
    is_off_trend = (strongest_roles(scoring.alone) == "category") & passes(scores)
    coded = [j for j, each in categories.items() if each.is_nominal or is_off_trend[j]]
    indicators = [design.residuals(categories[j].members.toarray()) for j in coded]
    numbers = np.delete(np.arange(len(tested)), coded)
    owners = np.r_[numbers, np.repeat(coded, [each.shape[1] for each in indicators])].astype(int)
    Z = np.hstack([scoring.single.adjusted[:, numbers], *indicators])
    Z -= Z.mean(axis=0)
    Z /= Z.std(axis=0) + 1e-9
    targets = centred_indicators(design.y)
    by_lasso = pd.unique(owners[lasso_order(Z, targets)])

    forced = np.flatnonzero(np.isin(tested, include))
    pool = np.isin(owners, np.r_[forced, np.argsort(-scores, kind="stable")[: STEPS[0]]])
    units = subsample(
        design.y, design.subjects, min(MOST_UNITS / len(Z), 1), np.random.default_rng(seed)
    )
    clipped = np.asarray(Preprocessor("robust").fit_transform(Z[np.ix_(units, pool)]))
    order = eliminate(clipped, centred_indicators(design.y[units]), owners[pool], scores, forced)
    spreads = np.where(comparison.is_category, np.nan, measurements.values.var(axis=0))
    steadiest = np.argsort(spreads)[: min(N_REFERENCES, np.isfinite(spreads).sum())]
    q_value = stats.false_discovery_control(np.exp(-scores)).min()
    return Orders(tested[order], tested[by_lasso], tested[steadiest], q_value)
