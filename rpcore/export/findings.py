"""All that an analysis has found. The report, the tables and the terminal show the same of it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator

from rpcore.data.dataset import Dataset
from rpcore.evaluation.comparison import Comparison
from rpcore.evaluation.holdout import Holdout
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import error_in_words, measure_title
from rpcore.export.columns import titled
from rpcore.importance.sentences import by_group, groups_answer, importance_answer
from rpcore.inspection.samples import SampleCheck, technical_finding
from rpcore.panel.selection import Panel
from rpcore.planning.added_value import AddedValue
from rpcore.planning.learning_curve import LearningCurve
from rpcore.prediction.validation import Validation
from rpcore.variables.sentences import near_copies, ranking_answer, size_factor_finding


def with_adds(ranking: pd.DataFrame, importance: pd.DataFrame | None) -> pd.DataFrame:
    """The list of what differs, with a column for what adds wherever that was tested."""
    if importance is None or importance.attrs["obstacle"]:
        return ranking
    return ranking.assign(adds=importance["adds"])


def leading_groups(importance: pd.DataFrame) -> pd.DataFrame:
    """What was tested for adding, with a row for each group of variables."""
    table = by_group(importance)
    return table.set_index(table.pop("group").rename("variables")) if "group" in table else table


def ranking_remarks(ranking: pd.DataFrame) -> list[str]:
    """The sentences that follow the list's own."""
    effects, large = ranking["effect"][ranking["selected"]].abs(), None
    if ranking.attrs["is_log2"] and len(effects) > 1:  # a precise study also lists tiny changes
        large = f"The change is at least twofold for {sum(effects >= 1):,} of the {len(effects):,}."
    return list(filter(None, [size_factor_finding(ranking), large, technical_finding(ranking)]))


def batch_remark(by_batch: Evaluation) -> str:
    return f"With whole batches held out, {error_in_words(by_batch)}."


def summary_table(result: Evaluation) -> pd.DataFrame:
    """The measures as numbers, for a spreadsheet."""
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
class WhatMatters:
    """The findings on the variables. Each is what the method of `Analysis` of that name returns.

    Attributes:
        ranking: from `variables`.
        groups: from `importance`, for each set of named groups that was tested.
        formula: the panel's score, if it can be worked out by hand.
    """

    ranking: pd.DataFrame
    importance: pd.DataFrame
    groups: list[pd.DataFrame]
    effects: pd.DataFrame
    axis: pd.Series | None
    panel: Panel | None
    panel_answer: str
    formula: str | None

    @property
    def ranking_sentences(self) -> list[str]:
        return [ranking_answer(self.ranking), *ranking_remarks(self.ranking)]

    @property
    def importance_sentences(self) -> list[str]:
        answers = importance_answer(self.importance), *map(groups_answer, self.groups)
        return list(dict.fromkeys(answers))

    def near_copies(self, data: Dataset) -> pd.DataFrame:
        return near_copies(data.X[self.ranking.index], self.ranking)

    def tables(self, data: Dataset) -> dict[str, pd.DataFrame]:
        listed = titled(with_adds(self.ranking, self.importance))
        annotations = data.variables.drop(columns="full name", errors="ignore")
        tables = {
            "variables": listed.join(annotations, rsuffix=" (from the file)"),
            "near copies": self.near_copies(data).set_index("first"),
        }
        if not self.importance.attrs["obstacle"]:
            tables["what adds"] = titled(self.importance)
            tables["effect curves"] = self.effects.set_index("variable")
            tables |= {f"groups {number}": titled(t) for number, t in enumerate(self.groups, 1)}
        if self.panel:
            tables["panel"] = self.panel.table
            tables["panel summary"] = summary_table(self.panel.evaluation)
            tables["panel sizes"] = self.panel.curve
        return tables


@dataclass(frozen=True, eq=False)
class Findings:
    """What `Analysis.findings` returns: the main results, and any others that are finished.

    Attributes:
        keywords: those of `Analysis` that differ from their defaults, and the seed.
        folds: the table as it was analysed, with its splits and covariates.
        measurement: the kind of values.
        method: the classifier, in words.
        estimator: the pipeline, fitted to all rows.
        notes: on how the file was read, and on the samples.
        matters: None if the variables were skipped.
        study_size: a sentence on how many samples a validation needs.
    """

    data: Dataset
    test: Dataset | None
    keywords: dict[str, Any]
    folds: Holdout
    measurement: str
    method: str
    estimator: BaseEstimator
    notes: list[str]
    check: SampleCheck
    evaluation: Evaluation
    matters: WhatMatters | None
    by_batch: Evaluation | None
    comparison: Comparison | None
    added: AddedValue | None
    curve: LearningCurve | None
    study_size: str | None
    validations: list[Validation]

    @property
    def evaluation_remarks(self) -> list[str]:
        by_batch = batch_remark(self.by_batch) if self.by_batch else None
        return list(filter(None, [self.evaluation.shuffle_verdict, by_batch]))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """By the names of their sheets."""
        tables = {
            "summary": summary_table(self.evaluation),
            "confusion": self.evaluation.confusion,
            "held-out votes": self.evaluation.votes,
            "samples": self.check.table,
            **(self.matters.tables(self.data) if self.matters else {}),
            "added value": self.added and self.added.roc,
            "learning curve": self.curve and self.curve.table,
            "comparison": self.comparison and self.comparison.table,
        }
        for number, validation in enumerate(self.validations, 1):
            tables[f"cohort {number}"] = summary_table(validation)
            tables[f"cohort {number} votes"] = validation.votes
            if len(validation.replication):
                tables[f"cohort {number} variables"] = titled(validation.replication)
        return {name: table for name, table in tables.items() if table is not None}
