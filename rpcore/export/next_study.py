"""What is found for the next study, as the report, the tables and the command line show it."""

from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from rpcore.analysis import Analysis
from rpcore.analysis.next_study import baseline_of
from rpcore.panel.selection import Panel
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import SHARES, LearningCurve


def panel_formula(analysis: Analysis) -> str | None:
    """The panel's score, at the threshold of its saved model."""
    panel = analysis.panel()
    return panel.formula(analysis.panel_model().threshold_in_use) if panel else None


@dataclass(frozen=True, eq=False)
class NextStudy:
    """The panel, the added value if there is a baseline, and any finished learning curve."""

    panel: Panel | None
    formula: str | None
    added: AddedValue | None
    curve: LearningCurve | None
    validation: str | None

    @classmethod
    def of(cls, analysis: Analysis, with_panel: bool) -> Self:
        steps = analysis.steps
        done = {arguments for kind, arguments, _ in steps.finished() if kind == "evaluation"}
        has_curve = all((steps.name_of_current, share) in done for share in SHARES)
        return cls(
            analysis.panel() if with_panel else None,
            panel_formula(analysis) if with_panel else None,
            analysis.added_value() if baseline_of(steps, analysis.choices) else None,
            curve := analysis.learning_curve() if has_curve else None,
            curve.validation_answer(analysis.choices.interval_width) if curve else None,
        )

    @property
    def sentences(self) -> list[str]:
        """Those that follow the panel's own."""
        found = self.formula, *(each and each.answer for each in (self.added, self.curve))
        return [sentence for sentence in (*found, self.validation) if sentence]

    @property
    def methods(self) -> list[str]:
        return [each.methods for each in (self.panel, self.added) if each]

    @property
    def script_lines(self) -> list[str]:
        calls = {"added_value": self.added, "learning_curve": self.curve}
        return [f"print(analysis.{name}().answer)" for name, found in calls.items() if found]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "panel sizes": self.panel and self.panel.curve,
            "added value": self.added and self.added.roc,
            "learning curve": self.curve and self.curve.table,
        }
        return {name: table for name, table in tables.items() if table is not None}

    @property
    def document(self) -> dict[str, Any]:
        """For the JSON of `rpcore analyse`."""
        panel, added, curve = self.panel, self.added, self.curve

        def picked(result: object, *names: str) -> dict[str, Any]:
            return {name: getattr(result, name) for name in names}

        return {
            "panel": panel
            and picked(panel, "variables", "error", "interval", "answer")
            | picked(panel.evaluation, "sensitivity", "specificity")
            | {"formula": self.formula, "curve": panel.curve.reset_index().to_dict("records")},
            "added_value": added
            and picked(added, "names", "auc_gain", "interval", "adds", "answer"),
            "baseline_error": added and added.baseline.error,
            "learning_curve": curve
            and picked(curve, "trend", "answer")
            | {
                "validation": self.validation,
                "points": curve.table.reset_index().to_dict("records"),
            },
        }
