"""The rows in use, and the roles that the rules have given to the columns so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import CHOSEN, GUESSED, ROLES, Column
from rpcore.reading.names import find, fold, listing
from rpcore.reading.table import MOST_CLASSES, Field, Table
from rpcore.roles import categories, controls
from rpcore.roles.categories import BLANK_CLASS


@dataclass
class Wishes:
    """What the user has decided about a table. These are the keywords of `make_dataset`.

    Attributes:
        label: the column of classes; None takes the best candidate.
        group: the column of subjects, or a list of columns that together name them. None detects
            subjects, and rows that depend on each other. False takes every row as independent.
        roles: the roles of some columns, such as {"ward": "category"}.
        gaps: for some columns, the numbers that stand for a missing value.
        classes: the classes to compare; None takes all but quality controls and blanks.
        leave_out: columns not to use.
        keep: columns to use as variables, although they would not be.
        leave_out_samples: the names of samples not to use.
        text_as_indicators: make a 0/1 variable of each category.
        gap_labels_as_class: read labels such as NA as classes.
    """

    label: str | None = None
    group: Any = None
    roles: Any = None
    gaps: Any = None
    classes: Any = None
    leave_out: Iterable[str] = ()
    keep: Iterable[str] = ()
    leave_out_samples: Iterable[str] = ()
    text_as_indicators: bool = False
    gap_labels_as_class: bool = False

    def spell_as(self, table: Table) -> None:
        """Replace each name by the one of the table that is meant, or refuse it."""
        column, roles = partial(find, options=table.columns, what="column"), self.roles or {}
        self.roles = {column(name): find(roles[name], ROLES, "role") for name in roles}
        self.gaps = {column(name): list(codes) for name, codes in (self.gaps or {}).items()}
        self.leave_out, self.keep = (_exact(n, table.columns) for n in (self.leave_out, self.keep))
        self.leave_out_samples = _exact(self.leave_out_samples, table.index, "sample")
        self.label = next((n for n, role in self.roles.items() if role == "label"), self.label)
        label = categories.choose_label(table, self.label)
        self.label = None if self.label is None else label
        known = [] if self.classes is None else categories.class_names(table, label)
        self.classes = _exact(self.classes, known, "class") if known else []
        group = [name for name, role in self.roles.items() if role == "subject"] or self.group
        if not isinstance(group, bool | None):
            names = _exact(group, table.columns)
            self.group = names[0] if len(names) == 1 else names or False


def _exact(names: Any, options: Sequence[str], what: str = "column") -> list[str]:
    """The options that the user means by one name, or by several."""
    names = [str(names)] if np.isscalar(names) else list(map(str, names))
    known = set(options) if names else set()
    return list(dict.fromkeys(n if n in known else find(n, list(options), what) for n in names))


class Proposal:
    """What the rules work on. A column keeps the first role that it is given.

    Attributes:
        used: which rows have one of the classes, and are not set aside.
        y: the class of each row in use, as a whole number from 0.
        free: which columns hold numbers and have no role yet.
        subject, same_subject, kind: as in `Roles`.
        is_assay: whether the numbers are many measurements by one instrument.
    """

    subject: tuple[str, ...] = ()
    kind, is_assay = "none", False

    def __init__(self, table: Table, wishes: Wishes) -> None:
        wishes.spell_as(table)
        self.table, self.wishes, self.free = table, wishes, table.numeric.copy()
        self.columns: dict[str, Column] = {}
        self.same_subject: dict[str, str] = {}
        self.questions: list[Question] = []
        self.label = table[categories.choose_label(table, wishes.label)]
        self.set_aside = controls.find_controls(table, self.label, wishes.classes)
        self.set_aside |= dict.fromkeys(wishes.leave_out_samples, CHOSEN)
        self.labels, available = categories.read_labels(self.label), table.not_among(self.set_aside)
        self.sizes = self.labels[available].value_counts().loc[lambda sizes: sizes > 0]
        self.classes = tuple(filter(self._is_class, self.sizes.index))
        self.used = available & self.labels.isin(self.classes)
        self.y = pd.factorize(self.labels.codes[self.used])[0]
        reason = GUESSED if wishes.label is None else CHOSEN
        self.give([self.label.name], Column("label", reason, self.classes))

    def give(self, names: Iterable[str], role: Column) -> None:
        """Give the role to those of these columns that have none."""
        for name in names:
            self.columns.setdefault(name, role)
            self.free[self.table.headings.index.get_loc(name)] = False

    def without_role(self, fields: Iterable[Field]) -> list[Field]:
        return [each for each in dict.fromkeys(fields) if each.name not in self.columns]

    def ask(self, text: str, answers: dict[str, dict[str, Any]]) -> None:
        """Ask a question whose likelier, or more cautious, answer is taken meanwhile."""
        self.questions.append(Question(text, answers))

    def _is_class(self, name: str) -> bool:
        if self.wishes.classes:
            return name in self.wishes.classes
        if self.wishes.gap_labels_as_class:  # an empty cell is one only if no gap is spelled out
            return name != BLANK_CLASS or not categories.gap_hint(self.sizes.index)

        # "None" is a grade or an answer, unless it is as rare as slips are.
        is_answer = fold(name) == "none" and self.sizes[name] > max(2, len(self.table) / 20)
        return is_answer or not categories.is_gap(name)

    def check_classes(self) -> None:
        """Refuse too few or too many classes, and ask what many scattered blanks mean."""
        name, found, count = self.label.name, list(self.classes), len(self.classes)
        is_blank, hint = self.labels == BLANK_CLASS, categories.gap_hint(self.sizes.index)
        is_told = self.wishes.classes or self.wishes.gap_labels_as_class or hint
        is_scattered = is_blank.mean() > 1 / 3 and np.diff(is_blank).sum() > 10
        if is_scattered and not is_told and name not in self.table.stated:
            text = f'{is_blank.sum():,} of {len(is_blank):,} rows have nothing in "{name}".'
            answers: dict[str, dict] = {"They are a class": {"gap_labels_as_class": True}}
            answers |= {"Unknown": {"classes": found}} if 1 < count <= MOST_CLASSES else {}
            raise Question(f'{text} Does that mean "none", or is their class unknown?', answers)
        if count < 2:
            given = f"only the class {listing(found)}" if found else "no class"
            raise DataError(f'The label "{name}" gives {given}, and two are needed.{hint}')
        if count > MOST_CLASSES or count == len(self.y) > 3:
            fault = f'The label "{name}" has {count:,} different values in {len(self.y):,} rows'
            raise DataError(f"{fault}. Classes must repeat, and the limit is {MOST_CLASSES}.")
