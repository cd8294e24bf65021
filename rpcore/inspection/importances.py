"""What the selected projections lean on. This is no test: noise has a leader too."""

from dataclasses import dataclass

import pandas as pd

from rpcore.ensemble.classifier import RPEnsembleClassifier


@dataclass(frozen=True, eq=False)
class Importances:
    values: pd.Series  # best first
    keeps_all: bool  # d = p

    @property
    def answer(self) -> str:
        if self.keeps_all:
            return "Each projection keeps all the dimensions, so none singles a variable out."
        return "How much the selected projections lean on each variable. This ranking is no test."


@dataclass(frozen=True, eq=False)
class EnsembleImportances:
    """One ensemble fitted to all rows."""

    variables: pd.Index
    ensemble: RPEnsembleClassifier

    def importances(self, measure: str = "default") -> Importances:
        names = self.variables.rename("variable")
        values = pd.Series(self.ensemble.importances(measure), names, name="importance")
        keeps_all = self.ensemble.n_components_ == len(names)
        return Importances(values.sort_values(ascending=False, kind="stable"), keeps_all)
