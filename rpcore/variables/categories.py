"""The test of a category as a whole, and the classes' shares at its levels."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse, special, stats

from rpcore.preparation.encoding import MISSING, level_name, pooled_levels
from rpcore.variables.design import NEGLIGIBLE, Design, group_means

MOST_QUOTED = 6  # levels; of more, those with the highest and the lowest shares


def level_counts(
    column: np.ndarray, y: np.ndarray, dtype: pd.CategoricalDtype | None
) -> pd.DataFrame:
    """The number of rows at each level (a row) in each class (a column)."""
    counts = pd.crosstab(pooled_levels(column), y)
    return counts.rename(index=lambda level: level_name(level, dtype))


def telling_class(counts: np.ndarray) -> int:
    """Of two classes the second, and of more the one whose share differs most between levels."""
    if counts.shape[1] == 2:
        return 1
    expected = stats.contingency.expected_freq(counts)
    return int(((counts - expected) ** 2 / expected).sum(axis=0).argmax())


def shares_in_words(counts: pd.DataFrame) -> str:
    """As in "churned: 43% of monthly, 11% of yearly"."""
    name = counts.columns[telling_class(counts.to_numpy())]
    shares = (counts[name] / counts.sum(axis=1)).sort_values(ascending=False, kind="stable")
    parts = [f"{share:.0%} of '{level}'" for level, share in shares.items()]
    if len(parts) > MOST_QUOTED:
        parts[MOST_QUOTED // 2 : -MOST_QUOTED // 2] = ["…"]
    return f"{name}: {', '.join(parts)}"


def commonest_level(column: np.ndarray) -> np.ndarray:
    """Whether each row has it. This one number stands for a category among the partners."""
    _, which, counts = np.unique(pooled_levels(column), return_inverse=True, return_counts=True)
    return which == counts.argmax()


class Factor(NamedTuple):
    """A category, or a column of whole numbers that may be one."""

    members: sparse.csr_array  # (units, levels): the share of each unit's rows at each level
    is_nominal: bool  # if not, its values are tested as numbers too, and its gaps by themselves

    @classmethod
    def of(cls, column: np.ndarray, units: np.ndarray, is_nominal: bool) -> Self:
        levels, which = np.unique(pooled_levels(column), return_inverse=True)
        members = sparse.csr_array((1 / np.bincount(units)[units], (units, which)))
        return cls(members[:, np.flatnonzero(is_nominal | (levels != MISSING))], is_nominal)

    def _statistic(self, design: Design) -> tuple[float, int]:
        """The generalised Cochran–Mantel–Haenszel statistic, and its degrees of freedom."""
        members, strata = self.members.toarray(), design.strata
        members += np.outer(1 - members.sum(axis=1), members.sum(axis=0) / max(members.sum(), 1))
        levels, classes = (
            part - group_means(part, strata)[strata]
            for part in (design.residuals(members), design.class_basis)
        )
        sizes = np.bincount(strata)
        products = np.einsum("ia,ib->iab", classes, classes).reshape(len(strata), -1)
        spreads = group_means(products, strata) * (sizes / np.maximum(sizes - 1, 1))[:, None]
        blocks = np.array([(levels.T * spread[strata]) @ levels for spread in spreads.T])
        variance = np.block([list(row) for row in np.split(blocks, design.terms)])
        variances, axes = np.linalg.eigh(variance)
        is_free = variances > NEGLIGIBLE / len(strata)
        scores = ((classes.T @ levels).ravel() @ axes)[is_free]
        kept = min((design.freedom + design.terms) / max(len(strata) - len(sizes), 1), 1)
        return kept * (scores**2 / variances[is_free]).sum(), int(is_free.sum())

    def evidence(self, design: Design) -> float:
        """−log p that the levels and the class are independent, given the subjects and covariates.

        The test is that of Landis, Heyman and Koch (1978). Like Pearson's, it overrates a rare
        level that meets a rare class, so it is cut by as much as Pearson's exceeds the likelihood
        ratio.
        """
        statistic, freedom = self._statistic(design) if design.terms else (0, 0)
        if not freedom:
            return 0
        counts = self.members.T @ design.indicators
        expected = stats.contingency.expected_freq(counts)
        pearson = ((counts - expected) ** 2 / np.maximum(expected, NEGLIGIBLE)).sum()
        ratio = 2 * special.rel_entr(counts, expected).sum()
        statistic *= min((ratio + 1) / (pearson + 1), 1)
        evidence = -stats.chi2.logsf(statistic, freedom)
        return float(evidence if np.isfinite(evidence) else statistic / 2)

    def auc(self, design: Design) -> float:
        """Of the levels in order of a class's share, less the part that such ordering makes."""
        counts = self.members.T @ design.indicators
        counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
        if min(counts.shape) < 2:
            return 0.5
        inside = counts[:, telling_class(counts)]
        pair = np.c_[inside, counts.sum(axis=1) - inside]
        inside, outside = (pair / pair.sum(axis=0))[np.argsort(inside / pair.sum(axis=1))].T
        test = stats.chi2_contingency(pair, correction=False)
        real = np.sqrt(1 - test.dof / max(test.statistic, test.dof))
        return float(0.5 + real * (inside @ (outside.cumsum() - outside / 2) - 0.5))
