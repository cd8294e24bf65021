"""The subjects that several samples share, and the columns that pair the classes."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.data.dependence import likeness
from rpcore.reading.identifiers import identifier_columns
from rpcore.reading.names import fold_all
from rpcore.reading.summaries import count_values, is_whole
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests
from rpcore.roles.batches import DATE
from rpcore.roles.stems import FEWEST_SUBJECTS, shared_stems

Group = str | bool | Sequence[str] | None

_SUBTYPE = (
    r"(.* )?(sub ?)?(type|class|group|cluster|stage|grade|histology|tissue|species|dose)s?( \d+)?"
)
_MANY_CODES, _CODES_TO_A_CLASS = 8, 3  # fewer are more often kinds than subjects
_UNEVEN = 3  # the largest subject against the typical one; an answer's values tail off
_KEYS, _END_COLUMNS, _GLANCE = 5, 250, 2000
_CLEARLY, _PLAINLY = 3.0, 4.0  # standard errors of likeness


class Subjects(NamedTuple):
    """The `columns` that name them, with the subject of each sample where that is only a stem."""

    columns: tuple[str, ...] = ()
    stems: dict[str, str] = {}  # noqa: RUF012


def subject_of_each_row(table: Table, subjects: Subjects) -> np.ndarray:
    """A row whose subject is unknown is its own."""
    parts = []
    for name in subjects.columns:
        cells, usual = table.text(name), dict[str, str]()
        spelled = list(map(usual.setdefault, fold_all(cells), cells))
        parts.append(pd.Series(spelled).mask(pd.isna(table.values(name))))
    named = (
        parts[0].str.cat(parts[1:], sep=" ")
        if len(parts) > 1
        else next(iter(parts), pd.Series(table.index))
    )
    if subjects.stems:
        named = pd.Series(table.index.map(subjects.stems)).fillna(named)
    return np.array([name if name == name else f"(row {i + 1})" for i, name in enumerate(named)])


def by_column(table: Table, name: str, chosen: bool = False) -> Subjects:
    """By a column's cells where those repeat, and otherwise by their stems."""
    cells = table.text(name)
    is_distinct = table.n_distinct(name) >= 0.9 * sum(map(bool, cells))
    if not is_distinct or not (table.numbers(name) is None or name == table.names_from):
        return Subjects((name,))
    stems = shared_stems(cells, chosen)
    samples = zip(table.index, cells, strict=True) if stems else ()
    return Subjects((name,), {sample: stems[cell] for sample, cell in samples if cell in stems})


def subject_columns(table: Table) -> list[str]:
    """The columns of identifiers whose values, or whose stems, repeat as subjects do."""
    options, first = identifier_columns(table), table.columns[0]
    if first not in options and table.numbers(first) is None:
        # Codes such as P01 in the first column are subjects, whatever their heading.
        codes = set(table.text(first))
        if len(codes) >= _MANY_CODES and all(re.search(r"\d", code) for code in codes):
            options.append(first)
    found = []
    for name in sorted(options, key=lambda name: not suggests(name, Heading.SUBJECT)):
        subjects = Subjects() if _names_kinds(table, name) else by_column(table, name)
        if subjects.stems or (subjects.columns and table.n_distinct(name) < len(table.grid)):
            count = len(set(subject_of_each_row(table, subjects)))
            is_named = suggests(name, Heading.SUBJECT, Heading.SAMPLE, "(record )?id")
            # A few repeats among nameless texts are namesakes, or typing errors.
            most = len(table.grid) * (
                1 if subjects.stems or suggests(name, Heading.IDENTIFIER) else 0.9
            )
            is_kind = not is_named and not subjects.stems and count**2 < len(table.grid) / 4
            if FEWEST_SUBJECTS - suggests(name, Heading.SUBJECT) <= count < most and not is_kind:
                found.append(name)
    return found


def _names_kinds(table: Table, column: str) -> bool:
    """`Plate ID`, times and a stacked DataFrame's index repeat, but not as a subject does."""
    if DATE.match(table.text(column)[0]) and not suggests(column, Heading.IDENTIFIER):
        return True
    kind = re.sub(r"(?i)[\W_]*id$", "", column)
    is_index = column in table.stated or not column.startswith("Column ")
    is_index &= suggests(column, Heading.ROW_NUMBER) and table.numbers(column) is not None
    kinds = Heading.COVARIATE, Heading.BATCH_IF_CODED, Heading.LABEL, Heading.REPLICATE
    is_channel = column == table.names_from and any(
        c.role == "batch" for c in table.stated.values()
    )
    return is_index or is_channel or suggests(kind, *kinds)


def possible_subjects(table: Table, y: np.ndarray, used: np.ndarray) -> dict[str, str]:
    """Columns of which only the user knows whether they name subjects, and what is at stake."""
    found, k = {}, len(set(y[:_GLANCE]))
    names = [*table.text_columns(20), *table.sample_sheet] * (len(y) < _GLANCE)
    for name in dict.fromkeys(names):
        if name == table.names_from or suggests(
            name, Heading.COVARIATE, Heading.REPLICATE, _SUBTYPE
        ):
            continue
        pairs = pd.DataFrame({"code": table.values(name)[used], "y": y}).dropna().drop_duplicates()
        count, per_class = pairs["code"].nunique(), pairs["y"].value_counts()
        if count >= 3 and count * k == len(pairs) == len(y) > count:
            found[name] = "the classes can be compared within each"
        elif count == len(pairs) <= len(y) / 2 and len(per_class) == k and per_class.min() >= 2:
            found[name] = "this result may be far too good"
    return found


def key_columns(table: Table) -> list[str]:
    """The first few columns by which the rows are listed: each of many codes has one run."""
    found = []
    for name in table.columns[: _KEYS * (table.layout.samples_in == "rows")]:
        numbers = table.numbers(name)
        if numbers is None or ((np.diff(numbers) >= 0).all() and is_whole(numbers[:, None])[0]):
            some = table.grid.rows(slice(_GLANCE)).column(table.headings.at(name))
            if _MANY_CODES <= len(set(some)) == len(list(groupby(some))):
                found.append(name)
    return [name for name in found if not suggests(name, Heading.ANY_TRAIT, Heading.OCCASION)]


def _by_structure(table: Table, y: np.ndarray, used: np.ndarray, free: np.ndarray) -> Iterator[str]:
    """Columns whose repeated codes behave as subjects do, those with a fitting heading first."""
    named, keys = [*table.named(Heading.BEING), *table.named(Heading.HOUSING)], key_columns(table)
    ends = np.flatnonzero(table.numeric)
    ends = (
        np.union1d(ends[:_END_COLUMNS], ends[-_END_COLUMNS:])
        if table.layout.samples_in == "rows"
        else ends[:0]
    )
    some = table.grid.numbers[np.ix_(np.flatnonzero(used)[:_GLANCE], ends)]
    counts = count_values(some)
    coded = ends[is_whole(some) & (counts >= _MANY_CODES) & (counts <= 0.75 * len(some))]
    others = [*table.text_columns(50), *table.sample_sheet, *table.headings.names[coded]]
    for name in dict.fromkeys([*named, *others]):
        kinds = _SUBTYPE, Heading.LABEL, Heading.ANY_TRAIT, Heading.CLOCK, Heading.OCCASION
        if (name == table.names_from and name not in named) or suggests(name, *kinds):
            continue
        values = table.values(name)[used]
        are_numbers = values.dtype != object
        codes, distinct = pd.factorize(values, sort=are_numbers)
        sizes = np.bincount(codes[codes >= 0])
        if len(sizes) < 4 or sizes.max() < 2 or (are_numbers and (distinct % 1).any()):
            continue
        per_class = pd.Series(codes).mask(codes < 0).groupby(y).nunique()
        is_nested = per_class.sum() == len(sizes)
        mostly_repeats = 2 * sizes[sizes > 1].sum() >= len(y) or name in keys
        # The counts of the genes CAT and TANK may have a tie, and no value in two classes.
        if per_class.min() < 2 or (are_numbers and not mostly_repeats) or _names_kinds(table, name):
            continue
        # Animals that live together are alike, which passes as skill if they share their class.
        if is_nested and name in named:
            yield name
        is_many = (sizes > 1).sum() >= _MANY_CODES and per_class.mean() >= _CODES_TO_A_CLASS
        is_even = np.mean(sizes == np.median(sizes)) >= 0.9
        if is_nested and not are_numbers:  # subtypes go by words, and have many rows each
            fits = len(sizes) ** 2 >= len(y) or all(re.search(r"\d", code) for code in distinct)
        elif is_nested or name in named:  # subjects are numbered densely, and measurements tail off
            is_dense = not are_numbers or is_even or np.ptp(distinct) < 3 * len(sizes)
            fits = is_dense and sizes.max() <= _UNEVEN * np.median(sizes)
        else:
            fits = is_even and len(sizes) ** 2 >= len(y)
        is_key = name in keys and is_many
        if is_key and are_numbers and name in named:
            yield name
        if is_many and mostly_repeats and (fits or (is_key and len(sizes) ** 2 >= len(y))):
            X = _measured(table, used, free & (table.headings.names != name))
            if (
                likeness(codes, y, X, are_numbers and not suggests(name, Heading.HOUSING))
                > _CLEARLY
            ):
                yield name


def _measured(table: Table, used: np.ndarray, free: np.ndarray) -> np.ndarray:
    at = np.flatnonzero(free)
    return table.grid.numbers[np.ix_(used, at[:: len(at) // _GLANCE + 1])]


def find_subjects(
    table: Table,
    label: str,
    y: np.ndarray,
    used: np.ndarray,
    free: np.ndarray,
    barred: set[str],
    questions: list[Question],
) -> Subjects:
    """`y` has only the rows in use, and `free` marks the measurements among the columns."""
    for names in subject_columns(table), _by_structure(table, y, used, free):
        for name in (name for name in names if name not in barred):
            subjects = by_column(table, name)
            groups = subject_of_each_row(table, subjects)[used]
            if len(set(groups)) == len(groups) or pd.Series(groups).groupby(y).nunique().max() == 1:
                continue
            if subjects.stems or not _may_restart(groups, y):
                return subjects
            X = _measured(table, used, free & (table.headings.names != name))
            if likeness(pd.factorize(groups)[0], y, X, across=True) > _PLAINLY:
                return subjects
            question = Question(
                f'Every class has the same numbers in "{name}". Is a number the same subject in '
                "each class, or do the numbers restart?",
                {"The same subject": {"group": name}, "They restart": {"group": [name, label]}},
            )
            if len(set(zip(groups, y, strict=True))) == len(y):
                raise question
            questions.append(question)  # within a class, a number is one subject either way
            return Subjects((name, label))
    return Subjects()


def _may_restart(groups: np.ndarray, y: np.ndarray) -> bool:
    """Whether every class numbers its subjects from the start, and each has as many rows."""
    parts = pd.Series(groups).str.extract(r"^(\D*)(\d{1,9})$")
    if parts[0].nunique(dropna=False) > 1 or parts[1].isna().any():
        return False
    numbers = parts[1].astype(int).groupby(y).agg(["min", "max", "nunique"])
    dense = numbers["nunique"] >= 0.8 * (numbers["max"] - numbers["min"].min() + 1)
    # Where an outcome changes from visit to visit, a subject's rows in a class vary in number.
    sizes, totals = (pd.Series(y).groupby(keys).size() for keys in ([groups, y], groups))
    is_outcome = sizes.std() > totals.std()
    return bool(dense.all() and numbers["min"].min() <= 1 and not is_outcome)
