"""All that is found so far. The report, the tables and the command line show the same of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import pandas as pd

from rpcore.analysis import Analysis
from rpcore.data.classes import doubt_about_positive
from rpcore.evaluation.comparison import METHODS, Comparison
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import error_in_words, measure_title
from rpcore.export.next_study import NextStudy
from rpcore.importance.sentences import COLUMNS, by_group, groups_answer, importance_answer
from rpcore.inspection.samples import SampleCheck, technical_finding
from rpcore.panel.selection import Panel
from rpcore.variables.ranking import (
    COLUMN_HELP,
    COLUMN_TITLES,
    level_finding,
    near_copies,
    ranking_answer,
)

_COLUMNS = COLUMNS | {
    "projection_importance": (
        "Use in projections",
        "Its share of what the fitted ensemble leans on. This is no test.",
    ),
    "qc_spread": (
        "Spread in QCs",
        "Its standard deviation in the QC pools, as a share of its mean there.",
    ),
}
TITLES = COLUMN_TITLES | {
    **{name: title for name, (title, _) in _COLUMNS.items()},
    "cohort_effect": "Effect in the cohort",
    "cohort_effect_low": "Effect in the cohort, low",
    "cohort_effect_high": "Effect in the cohort, high",
    "cohort_raw_p_value": "Raw p in the cohort",
    "outcome": "Outcome",
}
HELP = COLUMN_HELP | {name: text for name, (_, text) in _COLUMNS.items()}
SHARES = {
    *(TITLES[name] for name in ("stability", "qc_spread", "projection_importance", "tested")),
    *("chosen in folds", "misclassified", "weight"),
}
RATES = {
    *("error", "balanced error", "sensitivity", "specificity"),
    *("interval low", "interval high", "difference", "margin"),
}
_READING_ORDER = (
    *("full_name", "selected", "adds", "importance", "low", "high", "role", "higher_in"),
    *(
        "class_shares",
        "effect",
        "effect_low",
        "effect_high",
        "auc",
        "q_value",
        "raw_p_value",
        "p_value",
        "stability",
        "qc_spread",
    ),
    "partners",
)


def titled(table: pd.DataFrame) -> pd.DataFrame:
    """A list of variables with its columns in reading order, named as they are everywhere."""
    order = dict.fromkeys([*(name for name in _READING_ORDER if name in table), *table.columns])
    return table[list(order)].rename(columns=TITLES)


def with_adds(ranking: pd.DataFrame, importance: pd.DataFrame | None) -> pd.DataFrame:
    """The list, with the second answer beside the first where there is one."""
    if importance is None or importance.attrs["obstacle"]:
        return ranking
    return ranking.assign(adds=importance["adds"])


def leading_groups(importance: pd.DataFrame) -> pd.DataFrame:
    """What was tested for adding, a row for each group."""
    table = by_group(importance)
    if "group" in table:
        table = table.set_index(table.pop("group").rename("variables"))
    table.attrs = {}
    return table


def _size_finding(ranking: pd.DataFrame) -> str | None:
    """A precise study also lists changes that are too small to matter."""
    effects = ranking["effect"][ranking["selected"]].abs()
    if not ranking.attrs["is_log2"] or len(effects) < 2:
        return None
    return f"The change is at least twofold for {(effects >= 1).sum():,} of the {len(effects):,}."


def ranking_remarks(ranking: pd.DataFrame) -> list[str]:
    """What follows the list's own sentence."""
    remarks = level_finding(ranking), _size_finding(ranking), technical_finding(ranking)
    return [remark for remark in remarks if remark]


def batch_remark(by_batch: Evaluation) -> str:
    return f"With whole batches held out, {error_in_words(by_batch)}."


def summary_table(result: Evaluation) -> pd.DataFrame:
    rows = {
        measure_title(name, result.positive): (value, *result.intervals.get(name, (None, None)))
        for name, value in result.summary.items()
    }
    table = pd.DataFrame(rows, ["value", "interval low", "interval high"], dtype=float).T
    table.loc["p-value for telling the classes apart", "value"] = result.p_value
    if result.shuffled_p_value is not None:
        table.loc["Shuffled-label p-value", "value"] = result.shuffled_p_value
    return table.rename_axis("measure")


@dataclass(frozen=True, eq=False)
class Findings:
    """The error, the list, what adds and the panel, and those other results that are finished."""

    analysis: Analysis
    check: SampleCheck
    evaluation: Evaluation
    ranking: pd.DataFrame | None
    importance: pd.DataFrame | None
    groups: list[pd.DataFrame]
    panel: Panel | None
    by_batch: Evaluation | None
    comparison: Comparison | None

    @classmethod
    def of(cls, analysis: Analysis, with_list: bool = True) -> Self:
        evaluation, done = analysis.evaluate(), analysis.steps.finished()
        shuffles = [result for kind, _, result in done if kind == "shuffles"]
        if shuffles:
            evaluation = replace(evaluation, shuffled_errors=max(shuffles, key=len))
        judged = {arguments for kind, arguments, _ in done if kind == "evaluation"}
        compared = [name for name in METHODS if (name, "folds") in judged]
        comparison = analysis.compare(compared) if compared else None
        has_batches = (analysis.steps.name_of_current, "batches") in judged
        return cls(
            analysis,
            analysis.check(),
            evaluation,
            analysis.variables() if with_list else None,
            analysis.importance() if with_list else None,
            [
                r.at_level(analysis.choices.level)
                for kind, _, r in done
                if kind == "group importance"
            ],
            analysis.panel() if with_list else None,
            analysis.evaluate(by_batch=True) if has_batches else None,
            comparison if comparison and len(comparison.entries) > 1 else None,
        )

    @cached_property
    def next_study(self) -> NextStudy:
        return NextStudy.of(self.analysis, self.ranking is not None)

    @property
    def notes(self) -> list[str]:
        """On how the file was read, and on the samples."""
        analysis, data = self.analysis, self.analysis.plan.data
        doubt = analysis.choices.positive is None and doubt_about_positive(data.classes, data.y)
        return [*analysis.data.notes, *[str(doubt)] * bool(doubt), *self.check.remarks]

    @property
    def evaluation_remarks(self) -> list[str]:
        remarks = self.evaluation.shuffle_verdict, self.by_batch and batch_remark(self.by_batch)
        return [remark for remark in remarks if isinstance(remark, str)]

    @property
    def ranking_sentences(self) -> list[str]:
        if self.ranking is None:
            return []
        return [ranking_answer(self.ranking), *ranking_remarks(self.ranking)]

    @property
    def importance_sentences(self) -> list[str]:
        if self.importance is None:
            return []
        return list(
            dict.fromkeys([importance_answer(self.importance), *map(groups_answer, self.groups)])
        )

    @property
    def near_copies(self) -> pd.DataFrame:
        assert self.ranking is not None
        return near_copies(self.analysis.data.X[self.analysis.plan.data.variables], self.ranking)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their sheets."""
        result, data = self.evaluation, self.analysis.data
        tables = {
            "summary": summary_table(result),
            "confusion": result.confusion,
            "held-out votes": result.votes,
            "samples": self.check.table,
        }
        if self.ranking is not None:
            listed = titled(with_adds(self.ranking, self.importance))
            known = data.variables.drop(columns="full name", errors="ignore")
            tables["variables"] = listed.join(
                known.rename(
                    columns=lambda name: f"{name} (from the file)" if name in listed else name
                )
            )
            tables["near copies"] = self.near_copies.set_index("first")
        if self.importance is not None and not self.importance.attrs["obstacle"]:
            tables["what adds"] = titled(self.importance)
            tables["effect curves"] = self.analysis.effects().set_index("variable")
            tables |= {f"groups {number}": titled(t) for number, t in enumerate(self.groups, 1)}
        if self.panel:
            tables["panel"] = self.panel.table
            tables["panel summary"] = summary_table(self.panel.evaluation)
        tables |= self.next_study.tables
        if self.comparison:
            tables["comparison"] = self.comparison.table
        for number, validation in enumerate(self.analysis.validations, 1):
            tables[f"cohort {number}"] = summary_table(validation)
            tables[f"cohort {number} votes"] = validation.votes
            if len(validation.replication):
                tables[f"cohort {number} variables"] = titled(validation.replication)
        return tables
