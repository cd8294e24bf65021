"""Everything found about one table. The report, the exports and the command line all read this."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rpcore.evaluation.fitting import fit_rows
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.settings import Settings
from rpcore.inspection.importances import Importances
from rpcore.variables.explanation import Tested
from rpcore.variables.panel import KeptCurve

MEASURE_NAMES = {
    "error": "Held-out error",
    "majority_error": "Always the largest class",
    "balanced_error": "Balanced error",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "auc": "AUC",
}


def fit_final_model(problem: Problem, settings: Settings, n_jobs: int | None = None) -> Any:
    """The model for new samples, fitted to every row."""
    return fit_rows(settings.estimator(n_jobs), problem.data, np.arange(len(problem.data.y)))


def measures(evaluation: Evaluation) -> dict[str, str]:
    """The evaluation's figures as they are shown everywhere."""
    summary = evaluation.summary
    return {
        name: format(summary[key], ".2f" if key == "auc" else ".1%")
        for key, name in MEASURE_NAMES.items()
    }


def measures_note(evaluation: Evaluation) -> str:
    about = f"are for detecting class '{evaluation.classes[1]}'"
    if len(evaluation.classes) > 2:
        about = "are means over the classes, each against the rest"
    return (
        f"Measured on {evaluation.holdout.description}. Sensitivity, specificity and AUC {about}."
    )


@dataclass(frozen=True, eq=False)
class Findings:
    problem: Problem
    settings: Settings
    evaluation: Evaluation
    model: Any
    importances: Importances
    tested: Tested | None = None
    kept: KeptCurve | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        evaluation, (low, high) = self.evaluation, self.evaluation.interval
        figures = {MEASURE_NAMES[key]: value for key, value in evaluation.summary.items()}
        figures |= {"Error interval, low": low, "Error interval, high": high}
        if evaluation.shuffled_p_value is not None:
            figures["Shuffled-label p-value"] = evaluation.shuffled_p_value
        tables = {
            "summary": pd.Series(figures).rename_axis("measure").to_frame("value"),
            "confusion": evaluation.confusion,
            "held-out votes": evaluation.votes,
            "untested importance": self.importances.values.to_frame(),
        }
        if self.tested:
            tables["tested ranking"] = self.tested.ranking
            tables["pairs"] = self.tested.pairs.set_index("first")
            tables["near copies"] = self.tested.copies.set_index("first")
        if self.kept:
            tables["variables kept"] = self.kept.table
        return tables
