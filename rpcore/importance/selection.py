"""The ranking of the variables from an ensemble's selected projections."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.labelled import Labelled
from rpcore.data.words import listed
from rpcore.ensemble.importance import importances, use_by_winner
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.evaluation.fitting import last_step
from rpcore.importance.sentences import first_few
from rpcore.preparation.encoding import classifier_columns

N_SHUFFLES = 19  # the fewest at which standing above them all has a chance of 5%
N_SIZES = 14


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each variable's importance, best first, and the leading variable's in each shuffle."""

    values: pd.Series
    keeps_all: bool  # d = p
    shuffled: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def stands_out(self) -> pd.Series:
        """Above every variable in every shuffle: Westfall and Young's (1993) max T."""
        return self.values > (self.shuffled.max() if len(self.shuffled) else np.inf)

    @property
    def answer(self) -> str:
        if self.keeps_all:
            return "Each projection keeps all the dimensions, so none singles a variable out."
        if not len(self.shuffled):
            return (
                "How much the selected projections lean on each variable. Even noise has a leader."
            )
        beyond = f"more than on any in {len(self.shuffled)} shuffles of the labels"
        if not self.stands_out.any():
            return f"The winners lean on no variable {beyond}."
        leaders = first_few(self.values.index[self.stands_out])
        return f"The winners lean on {leaders} {beyond.replace('any', 'any variable')}."

    def truth_in_words(self, relevant: Collection[str]) -> str:
        """Where the variables that truly carry the signal rank, unless all of them do."""
        places = self.values.rank(method="max", ascending=False)[self.values.index.isin(relevant)]
        if self.keeps_all or len(places) in (0, len(self.values)):
            return ""
        if 1 < len(places) == places.max():
            return f"The true variables are the top {len(places):,} of {len(self.values):,}."
        if len(places) > 3:
            among = (places <= len(places)).sum()
            return (
                f"Of the {len(places):,} true variables, {among:,} are in the top {len(places):,}."
            )
        noun = "variable ranks" if len(places) == 1 else "variables rank"
        return f"The true {noun} {listed(f'{p:,.0f}' for p in places)} of {len(self.values):,}."


@dataclass(frozen=True, eq=False)
class Selection:
    """A pipeline that ends in an `RPEnsembleClassifier`, fitted to all rows of `data`."""

    model: BaseEstimator
    data: Labelled

    def _by_variable(self, measure: str, n_blocks: int) -> pd.Series:
        ensemble = last_step(self.model)
        voters, n_groups = ensemble.voters_, -(-n_blocks // LANES)
        first = replace(
            voters,
            winners=voters.winners[:n_groups],
            states=voters.states[:n_groups],
            errors=voters.errors[:n_blocks],
            candidate_errors=voters.candidate_errors[:n_blocks],
        )
        own = importances(first, ensemble.spreads_, measure)
        summed = np.bincount(classifier_columns(self.model, self.data), own)
        return pd.Series(summed, self.data.variables.rename("variable"), name="importance")

    def importances(self, measure: str = "default") -> Ranking:
        ensemble = last_step(self.model)
        values = self._by_variable(measure, len(ensemble.voters_))
        keeps_all = ensemble.n_components_ == ensemble.n_features_in_
        return Ranking(values.sort_values(ascending=False, kind="stable"), keeps_all)

    def build_up(self, variables: pd.Index, measure: str = "default") -> pd.DataFrame:
        """These variables' importance among the first so many blocks' winners."""
        sizes = np.geomspace(1, len(last_step(self.model).voters_), N_SIZES).round().astype(int)
        rows = {size: self._by_variable(measure, size)[variables] for size in np.unique(sizes)}
        return pd.DataFrame(rows).T.rename_axis("blocks")

    def winners(self, variable: str) -> pd.DataFrame:
        """For each block from 1, the variable's `share` of its winner, and that one's `error`."""
        voters, columns = last_step(self.model).voters_, classifier_columns(self.model, self.data)
        is_own = columns.to_numpy() == self.data.variables.get_loc(variable)
        shares = np.concatenate([use @ is_own for use in use_by_winner(voters)]) / voters.d
        blocks = pd.RangeIndex(1, len(voters) + 1, name="block")
        return pd.DataFrame({"share": shares, "error": voters.errors}, blocks)
