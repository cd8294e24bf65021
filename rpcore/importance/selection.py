"""Rank the variables by how much they figure in an ensemble's selected projections."""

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

RANKING_SHUFFLES = 19  # the fewest at which standing above them all has a chance of 5%
N_SIZES = 14


@dataclass(frozen=True, eq=False)
class Ranking:
    """Each variable's importance, best first, and the leading variable's in each shuffle."""

    values: pd.Series
    keeps_all: bool  # d = p
    shuffled: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @property
    def stands_out(self) -> pd.Series:
        """Whether each beats every variable of every shuffle (max T; Westfall and Young, 1993)."""
        return self.values > (self.shuffled.max() if len(self.shuffled) else np.inf)

    @property
    def answer(self) -> str:
        """Which variables stand out, in a sentence."""
        if self.keeps_all:
            return "Each projection keeps all the dimensions, so none singles a variable out."
        if not len(self.shuffled):
            return "Variables are ranked by their use in the selected projections. None is tested."
        leaders = first_few(self.values.index[self.stands_out]) or "no variable"
        shuffles = f"{len(self.shuffled)} runs with shuffled labels"
        return f"The selected projections use {leaders} more than the top variable of {shuffles}."

    def truth_in_words(self, relevant: Collection[str]) -> str:
        """Say where the variables that truly carry the signal rank, unless all of them do."""
        places = self.values.rank(method="max", ascending=False)[self.values.index.isin(relevant)]
        s, p = len(places), len(self.values)
        if self.keeps_all or s in (0, p):
            return ""
        if 1 < s == places.max():
            return f"The true variables are the top {s:,} of {p:,}."
        if s > 3:
            return f"Of the {s:,} true variables, {(places <= s).sum():,} are in the top {s:,}."
        noun = "variable ranks" if s == 1 else "variables rank"
        return f"The true {noun} {listed(f'{place:,.0f}' for place in places)} of {p:,}."


@dataclass(frozen=True, eq=False)
class Selection:
    """A pipeline that ends in an `RPEnsembleClassifier`, fitted to all rows of `data`."""

    model: BaseEstimator
    data: Labelled

    def _by_variable(self, measure: str, n_blocks: int) -> pd.Series:
        """Measure each variable's importance in the first blocks' selected projections."""
        ensemble = last_step(self.model)
        voters, n_groups = ensemble.voters_, -(-n_blocks // LANES)
        first = replace(voters, winners=voters.winners[:n_groups], states=voters.states[:n_groups])
        errors, candidates = voters.errors[:n_blocks], voters.candidate_errors[:n_blocks]
        first = replace(first, errors=errors, candidate_errors=candidates)
        own = importances(first, ensemble.spreads_, measure)
        summed = np.bincount(classifier_columns(self.model, self.data), own)
        return pd.Series(summed, self.data.variables.rename("variable"), name="importance")

    def importances(self, measure: str = "default") -> Ranking:
        """Rank the variables by one of the ensemble's measures of importance."""
        ensemble = last_step(self.model)
        values = self._by_variable(measure, len(ensemble.voters_))
        keeps_all = ensemble.n_components_ == ensemble.n_features_in_
        return Ranking(values.sort_values(ascending=False, kind="stable"), keeps_all)

    def build_up(self, variables: pd.Index, measure: str = "default") -> pd.DataFrame:
        """Trace these variables' importance as the blocks accumulate."""
        sizes = np.geomspace(1, len(last_step(self.model).voters_), N_SIZES).round().astype(int)
        rows = {size: self._by_variable(measure, size)[variables] for size in np.unique(sizes)}
        return pd.DataFrame(rows).T.rename_axis("blocks")

    def winners(self, variable: str) -> pd.DataFrame:
        """List each block's `error`, and the variable's `share` of its projection."""
        voters, columns = last_step(self.model).voters_, classifier_columns(self.model, self.data)
        is_own = columns.to_numpy() == self.data.variables.get_loc(variable)
        shares = np.concatenate([use @ is_own for use in use_by_winner(voters)]) / voters.d
        blocks = pd.RangeIndex(1, len(voters) + 1, name="block")
        return pd.DataFrame({"share": shares, "error": voters.errors}, blocks)
