"""Why the top variables rank as they do: pairs that work together, and near copies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.labelled import Labelled, labelled, seed_from
from rpcore.ensemble.evidence import ALONE
from rpcore.parallel import Progress, serial_blas
from rpcore.variables.ranking import rank_variables, scored_table

TOP = 20
NEAR_COPY = 0.9


def working_pairs(data: Labelled, top: np.ndarray, seed: int) -> pd.DataFrame:
    """Pairs among `top` in which each says clearly more about the class given the other."""
    table = scored_table(data, seed)
    columns, first = np.unique(table.column_of[top], return_index=True)
    with serial_blas():
        given = np.array([table.evidence(np.array([[column]]))[columns] for column in columns])
        gains = given - table.evidence(ALONE)[columns]
    a, b = np.triu_indices(len(columns), 1)
    names = data.variables[top[first]]
    pairs = pd.DataFrame(
        {"first": names[a], "second": names[b], "gain": np.minimum(gains, gains.T)[a, b]}
    )
    needed = np.log(max(len(pairs), 1) / 0.05)
    return pairs[pairs["gain"] > needed].sort_values("gain", ascending=False, ignore_index=True)


def near_copies(data: Labelled, top: np.ndarray) -> pd.DataFrame:
    """Pairs among `top` whose ranks go together so closely that either could stand for both."""
    correlations = pd.DataFrame(data.X[:, top]).corr("spearman").to_numpy()
    a, b = np.nonzero(np.triu(np.abs(correlations) >= NEAR_COPY, 1))
    names = data.variables[top]
    return pd.DataFrame(
        {"first": names[a], "second": names[b], "rank correlation": correlations[a, b]}
    )


@dataclass(frozen=True, eq=False)
class Tested:
    ranking: pd.DataFrame
    pairs: pd.DataFrame
    copies: pd.DataFrame

    @property
    def answer(self) -> str:
        selected, total = self.ranking.index[self.ranking["selected"]], len(self.ranking)
        if not len(selected):
            return (
                f"No variable passes the test: none of the {total:,} stands out from what shuffled "
                "labels give. Do not read the order below as a finding."
            )
        leaders = ", ".join(map(str, selected[:3]))
        link = ", led by" if len(selected) > 3 else ":"
        verb = "passes" if len(selected) == 1 else "pass"
        return f"{len(selected):,} of {total:,} variables {verb} the test{link} {leaders}."


def examine_variables(
    X: pd.DataFrame,
    y: Any,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    progress: Progress | None = None,
) -> Tested:
    """`rank_variables`, with pairs among the selected variables and copies among the top."""
    ranking = rank_variables(X, y, groups, n_jobs, random_state, progress=progress)
    data = labelled(X, y, groups)
    top = data.variables.get_indexer(ranking.index[:TOP])
    selected = top[: max(ranking["selected"].sum(), 1)]
    return Tested(
        ranking, working_pairs(data, selected, seed_from(random_state)), near_copies(data, top)
    )


def ranking_seconds(n: int, p: int) -> float:
    """Roughly how long one core takes over `rank_variables`."""
    n = min(n, 2000)
    return 220 * (0.015 + (6e-8 * n + 7e-6) * p + 1e-4 * n + 1.2e-8 * min(p * p, 5e8 / max(n, 100)))
