"""The rows in use, without quality controls and blanks, and the roles that the rules have given."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import BLANK, CHOSEN, GUESSED, POOL, ROLES, Column
from rpcore.reading.grid import is_answer
from rpcore.reading.names import PATTERNS, find, fold, listing, matches, suggests
from rpcore.reading.table import MOST_CLASSES, Field, Table
from rpcore.roles import categories
from rpcore.roles.categories import BLANK_CLASS, is_gap, read_labels

_POOL_SPREAD = 0.6  # aliquots of one pool vary far less than samples do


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
        roles, gaps, columns = self.roles or {}, self.gaps or {}, table.columns
        self.roles = {find(n, columns, "column"): find(roles[n], ROLES, "role") for n in roles}
        self.gaps = {find(name, columns, "column"): list(gaps[name]) for name in gaps}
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
        self.questions = list(table.questions)
        self.label = table[categories.choose_label(table, wishes.label)]
        self.set_aside = find_controls(table, self.label, wishes.classes)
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


def find_controls(table: Table, label: Field, asked: list[str]) -> dict[str, str]:
    """POOL or BLANK for each such sample. A class of them that is `asked` for is neither."""
    kinds = [label, *(each for each in table.named("sample_kind") if each.name != table.names_from)]
    kinds = [field for field in kinds if not field.is_numeric and field.n_distinct <= 100][:10]
    suspects = matches(pa.array(table.index), f"(?i).*{PATTERNS['like_a_control']}.*")
    # Each word may be a row's kind of sample, a part of that kind, or a part of the row's name.
    qc, pool, blank = (_of_kind(table, kinds, f"{word}_alone") for word in ("qc", "pool", "blank"))
    in_kind = {word: _of_kind(table, kinds, f"{word}_inside") for word in ("qc", "pool", "blank")}
    named = {w: [n for n in table.index[suspects] if suggests(n, f"{w}_inside")] for w in in_kind}
    in_name = {word: ~table.not_among(names) for word, names in named.items()}
    if not np.any([qc, pool, blank, suspects, *in_kind.values()]):
        return {}
    y = np.asarray(read_labels(label), object)
    in_name["qc"] &= len(_classes(y[in_name["qc"] & ~qc])) < 2  # QC-001 in two classes is a site
    marked = np.any([qc, pool, blank, *in_kind.values(), *in_name.values()], axis=0)
    values = pd.DataFrame(table.grid.numbers[:, np.flatnonzero(table.numeric)[:500]])
    if 2 * is_answer(values.to_numpy()).sum() > values.shape[1]:  # in a survey, QC is a province
        return {}
    samples, sizes = values[~marked], _classes(y[~marked])
    has_class = np.isin(y, list(sizes))

    pools = qc | in_name["qc"] | (in_kind["qc"] & ~has_class)
    # "Pool" is also a place, a surname, and a name for animals that were sampled together.
    doubtful = (pool | in_kind["pool"] | in_name["pool"] | in_kind["qc"]) & ~pools
    for rows in doubtful & has_class, doubtful & ~has_class:
        is_lone = rows.sum() == 1 and not (has_class & ~pool)[rows].any()
        pools |= rows & (is_lone or _are_aliquots(values[rows], samples))

    # Most of a blank's values lie below nearly all of the samples'.
    shares = (values > samples.quantile(0.1)).mean(axis=1)
    is_empty = (shares <= shares[~marked].median() / 2).to_numpy()
    blanks = blank | ((in_kind["blank"] | in_name["blank"]) & (is_empty | ~has_class))
    # "Blank" is also a stimulus, a vote or a treatment: a class that measures as the others do.
    for name in _classes(y[blanks & ~has_class]):
        rows, smallest = blanks & (y == name), min(sizes.values(), default=0)
        if blank[rows].any():
            is_class = rows.sum() >= smallest and not pools.any()
        else:
            is_class = 2 * rows.sum() >= smallest and not _are_aliquots(values[rows], samples)
        blanks &= ~(rows & (is_class and is_empty[rows].mean() < 0.5))

    is_wanted = np.isin(y, [name for name in asked if marked[y == name].all()])
    found = dict.fromkeys(table.index[pools & ~is_wanted], POOL)
    found |= dict.fromkeys(table.index[blanks & ~is_wanted], BLANK)
    return found if len(_classes(y[~pools & ~blanks])) >= 2 else {}


def _of_kind(table: Table, fields: list[Field], kind: str) -> np.ndarray:
    """Which rows have words of this kind in any of these columns."""
    rows = np.zeros(len(table), bool)
    for codes, cells in (field.spellings for field in fields):
        rows |= np.array([suggests(c, kind) and not suggests(c, "verdict") for c in cells])[codes]
    return rows


def _are_aliquots(rows: pd.DataFrame, samples: pd.DataFrame) -> bool:
    # The median standard deviation of a few rows falls short of the true one by this factor.
    shortfall = (1 - 2 / (9 * max(len(rows) - 1, 1))) ** 1.5
    return bool((rows.std() / samples.std()).dropna().median() < _POOL_SPREAD * shortfall)


def _classes(y: np.ndarray) -> dict[str, int]:
    return {name: size for name, size in Counter(y).items() if not is_gap(name)}
