"""Test a category as a whole, and describe the classes' shares at its levels."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from rpcore.preparation.encoding import MISSING, LevelNames, level_name, pooled_levels
from rpcore.variables.design import RANK_TOLERANCE, ExperimentalDesign

FEWEST_QUOTED_ROWS = 5
MOST_QUOTED = 6  # levels; of more, those with the highest and the lowest shares


def level_counts(column: np.ndarray, y: np.ndarray, dtype: LevelNames) -> pd.DataFrame:
    """Count the rows at each level (a row of the result) in each class (a column)."""
    counts = pd.crosstab(pooled_levels(column), y)
    return counts.rename(index=lambda level: level_name(level, dtype))


def _pearson_terms(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's expected count, and its term in Pearson's chi-squared statistic."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    return expected, (counts - expected) ** 2 / np.maximum(expected, RANK_TOLERANCE)


def _quoted_class(counts: np.ndarray) -> int:
    """Choose the second of two classes or, of more, the one whose share varies most by level."""
    return 1 if counts.shape[1] == 2 else int(_pearson_terms(counts)[1].sum(axis=0).argmax())


def shares_in_words(counts: pd.DataFrame, classes: np.ndarray) -> str:
    """Put a table from `level_counts` in words: "churned: 43% of 'monthly', 11% of 'yearly'"."""
    r = _quoted_class(counts.to_numpy())
    sizes = counts.sum(axis=1)  # the share of a handful of rows would stand out, and mean nothing
    shares = (counts[r] / sizes)[sizes >= min(FEWEST_QUOTED_ROWS, sizes.median())]
    shares = shares.sort_values(ascending=False, kind="stable")
    parts = [f"{share:.0%} of '{level}'" for level, share in shares.items()]
    if len(parts) > MOST_QUOTED:
        parts[MOST_QUOTED // 2 : -MOST_QUOTED // 2] = ["…"]
    return f"{classes[r]}: {', '.join(parts)}"


class Factor(NamedTuple):
    """A category, or a column of whole numbers that may be one.

    Attributes:
        members: the share of each unit's rows at each level (units, levels).
        is_nominal: whether its levels have no order. If they have, it is tested as a number too,
            and its missing values are left to the test of detection.
    """

    members: sparse.csr_array
    is_nominal: bool

    @classmethod
    def of(cls, column: np.ndarray, units: np.ndarray, is_nominal: bool) -> Self:
        levels, which = np.unique(pooled_levels(column), return_inverse=True)
        members = sparse.csr_array((1 / np.bincount(units)[units], (units, which)))
        return cls(members[:, np.flatnonzero(is_nominal | (levels != MISSING))], is_nominal)

    def statistic(self, design: ExperimentalDesign) -> tuple[float, int]:
        """Return the generalised Cochran–Mantel–Haenszel statistic and its degrees of freedom."""
        members, strata, means = self.members.toarray(), design.strata, design.stratum_means
        members += np.outer(1 - members.sum(axis=1), members.sum(axis=0) / max(members.sum(), 1))
        levels, classes = design.adjusted(members), design.class_basis
        levels, classes = levels - (means @ levels)[strata], classes - (means @ classes)[strata]
        sizes = np.bincount(strata)[:, None]
        blocks = []
        for contrast in classes.T:
            covariances = means @ (contrast[:, None] * classes) * sizes / np.maximum(sizes - 1, 1)
            blocks.append(np.hstack([(levels.T * c[strata]) @ levels for c in covariances.T]))
        variances, axes = np.linalg.eigh(np.vstack(blocks))
        is_free = variances > RANK_TOLERANCE / len(strata)
        scores = ((classes.T @ levels).ravel() @ axes)[is_free]
        # Covariates take degrees of freedom that the permutation variance does not know of.
        kept = min((design.residual_df + design.class_df) / max(len(strata) - len(sizes), 1), 1)
        return kept * (scores**2 / variances[is_free]).sum(), int(is_free.sum())

    def neg_log_p(self, design: ExperimentalDesign) -> float:
        """Test that level and class are independent, given the subjects and the covariates.

        The test is that of Landis, Heyman and Koch (1978). Like Pearson's, it overrates a rare
        level that meets a rare class, so it is cut by as much as Pearson's statistic exceeds the
        likelihood ratio.
        """
        statistic, df = self.statistic(design) if design.class_df else (0, 0)
        if not df:
            return 0
        counts = self.members.T @ design.indicators
        expected, pearson = _pearson_terms(counts)
        likelihood_ratio = 2 * special.rel_entr(counts, expected).sum()
        statistic *= min((likelihood_ratio + 1) / (pearson.sum() + 1), 1)
        p_value = special.chdtrc(df, statistic)
        return float(-np.log(p_value) if p_value else statistic / 2)

    def auc(self, design: ExperimentalDesign) -> float:
        """Find the AUC of the levels in order of a class's share, less what noise would give."""
        counts = self.members.T @ design.indicators
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) < 2:
            return 0.5
        inside = counts[:, _quoted_class(counts)]
        pair = np.c_[inside, counts.sum(axis=1) - inside]
        inside, outside = (pair / pair.sum(axis=0))[np.argsort(inside / pair.sum(axis=1))].T
        test = stats.chi2_contingency(pair, correction=False)
        shrinkage = np.sqrt(1 - test.dof / max(test.statistic, test.dof))
        return float(0.5 + shrinkage * (inside @ (outside.cumsum() - outside / 2) - 0.5))
