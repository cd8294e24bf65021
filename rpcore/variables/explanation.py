"""The list, with its pairs and near copies."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from rpcore.parallel import Progress
from rpcore.variables.ranking import near_copies, rank_variables, ranking_answer


@dataclass(frozen=True, eq=False)
class Tested:
    ranking: pd.DataFrame
    pairs: pd.DataFrame
    copies: pd.DataFrame

    @property
    def answer(self) -> str:
        return ranking_answer(self.ranking)


def examine_variables(
    X: pd.DataFrame,
    y: Any,
    groups: Any = None,
    n_jobs: int | None = None,
    random_state: Any = None,
    progress: Progress | None = None,
) -> Tested:
    ranking = rank_variables(X, y, groups, n_jobs, random_state, progress=progress)
    pairs = pd.DataFrame(ranking.attrs["pairs"], columns=["first", "second"])
    return Tested(ranking, pairs, near_copies(X, ranking))


def ranking_seconds(n: int, p: int) -> float:
    """Roughly how long one core takes over `rank_variables`."""
    return 1 + 1e-6 * n * p
