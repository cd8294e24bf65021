"""Which column holds the classes, and the class of each row."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import CHOSEN
from rpcore.data.words import counted
from rpcore.reading.layout import NO_HEADER
from rpcore.reading.limits import MOST_CLASSES
from rpcore.reading.names import alike, classes_in_names, find, fold, listing
from rpcore.reading.spellings import GAP_WORDS
from rpcore.reading.summaries import count_values, is_whole
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests
from rpcore.roles.batches import is_batch
from rpcore.roles.categories import merge_spellings, plain_spelling

FROM_NAMES = "Class in the sample name"
GUESSED = "the likeliest label"
BLANK_CLASS = "(blank)"
_FEW_TEXTS = 3  # among more columns of text, being one is no sign of the label
_MOST_CANDIDATES = 100
_SEARCHED_COLUMNS = 1000  # further in, only its name makes a column of numbers a candidate
_MOST_CODES_AMONG_COUNTS = 5  # with more values, a column of a named count matrix is a sample
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def with_candidates(table: Table, label: str | None) -> Table:
    """With its label candidates. ctrl_1 and ko_1 may be all that a file says of its classes."""
    candidates = label_candidates(table, label)
    is_wanted = not table.sample_sheet and (label == FROM_NAMES or not candidates)
    if is_wanted and (classes := classes_in_names(list(table.index))):
        table, candidates = table.with_text({FROM_NAMES: classes}), (FROM_NAMES, *candidates)
    return replace(table, label_candidates=candidates)


def label_candidates(table: Table, label: str | None) -> tuple[str, ...]:
    """Columns with a few repeated values, best guess first."""
    count = len(table.grid)
    most = min(MOST_CLASSES, max(count - 1, 2))
    sheet, own = (
        set(table.sample_sheet),
        table.columns[: len(table.columns) - len(table.sample_sheet)],
    )
    inner = [name for name in own[:2] if name != table.names_from][:1]
    ends = [*own[-1:]] if table.layout.header_row == NO_HEADER else [*inner, *own[-1:]]
    text = table.text_columns(_MOST_CANDIDATES)
    named = table.named(Heading.LABEL)[:_MOST_CANDIDATES]
    described = [name for name in table.stated if _is_coded(table, name)]
    counts = _coded_columns(table, ends, most)
    # Counted as written, 01 and 1 are two classes.
    for name in {*text, *named, *described, *counts.keys() & ends}:
        spellings = set(table.text(name)) if table.n_distinct(name) < 1000 else ()
        counts[name] = len({*map(plain_spelling, spellings)} - {""})

    coded = (name for name in counts if suggests(name, Heading.BATCH_IF_CODED))
    batches = {name for name in coded if is_batch(name, table.values(name))}

    def merit(name: str) -> tuple[int, ...]:
        return (
            name in sheet,
            not suggests(name, Heading.IDENTIFIER),
            2 * counts[name] <= count,
            name not in batches and not suggests(name, Heading.COVARIATE, Heading.REPLICATE),
            suggests(name, Heading.OUTCOME),
            name in named,
            name in text and (len(text) <= _FEW_TEXTS or bool(sheet)),
            name in ends,
            -counts[name] if name in ends else 0,
            name in ends[-1:],
            -table.headings.at(name),
        )

    unfit = {name for name, column in table.stated.items() if column.role == "left out"}
    stated = [name for name, column in table.stated.items() if column.role == "label"]
    found = [name for name in counts if 2 <= counts[name] <= most and name not in unfit]
    given = [] if label is None else alike(label, table.columns)
    ranked = [*given, *stated, *sorted(found, key=merit, reverse=True)]
    return tuple(dict.fromkeys(ranked))[:_MOST_CANDIDATES]


def _is_coded(table: Table, column: str) -> bool:
    numbers = table.numbers(column)
    is_known = numbers is not None and table.stated[column].role == "describes"
    return is_known and bool(is_whole(table.values(column)[:, None])[0])


def _coded_columns(table: Table, ends: list[str], most: int) -> dict[str, int]:
    """The number of values in each column of whole numbers that could be classes.

    In a matrix of counts, no gene and no sample is.
    """
    at = np.array([table.headings.at(name) for name in ends], dtype=int)
    if table.layout.samples_in == "rows":
        at = np.unique([*at, *np.flatnonzero(table.numeric)[:_SEARCHED_COLUMNS]])
    elif table.is_matrix or is_whole(table.grid.numbers[:, :1000]).mean() > 0.5:
        return {}
    at = at[table.numeric[at]]
    whole = is_whole(table.grid.numbers[:100, at])
    if whole.all() and table.names_from == table.columns[0]:
        most = min(most, _MOST_CODES_AMONG_COUNTS)
    at = at[whole]
    values = table.grid.numbers[:, at]
    counts, found = count_values(values), {}
    for j in np.flatnonzero(is_whole(values) & (counts >= 2) & (counts <= most)):
        sizes = np.unique(values[~np.isnan(values[:, j]), j], return_counts=True)[1]
        if (sizes == 1).sum() <= max(1, len(sizes) / 4):
            found[table.headings.names[at[j]]] = int(counts[j])
    return found


def choose_label(table: Table, label: str | None) -> tuple[str, str]:
    """The label's column, and the reason for it."""
    if label is not None and label in table.headings:
        return label, CHOSEN
    if not table.label_candidates and (label is None or table.layout.samples_in != "rows"):
        problem = f'The table has no label "{label}".'
        if label is None:
            problem = "No column looks like a label, with a few classes that repeat."
        raise DataError(
            f"{problem} Add a sample sheet that gives the class of each sample; their names "
            "begin with "
            f"{listing(table.index[:2])}. Or choose the label, or change whether samples are in "
            "rows or in columns."
        )
    if label is not None:
        options = list(dict.fromkeys([*table.label_candidates, *table.columns]))
        return find(label, options, "column or row"), CHOSEN
    return table.label_candidates[0], GUESSED


def class_names(table: Table, label: str) -> list[str]:
    """Every class that a column could give, spellings of a gap included.

    They come in the order of the file, except that numbers come first, from low to high.
    """
    names = dict.fromkeys(filter(None, merge_spellings(table.text(label)).values()))
    return sorted(
        names, key=lambda n: float(n.replace(",", ".")) if _NUMBER.fullmatch(n) else np.inf
    )


def is_gap(label: str) -> bool:
    return (
        label in ("", BLANK_CLASS)
        or fold(label) in GAP_WORDS
        or _SHEET_ERROR.fullmatch(label) is not None
    )


def read_labels(table: Table, label: str) -> pd.Categorical:
    """Each row's label, in the usual spelling of its class."""
    cells = table.text(label)
    codes, spellings = pd.factorize(np.array(cells, object))
    usual = merge_spellings(cells) | {"": BLANK_CLASS}
    return pd.Categorical([usual[each] for each in spellings]).take(codes)


def choose_classes(
    table: Table,
    label: str,
    labels: pd.Categorical,
    asked: list[str] | None,
    gaps_are_classes: bool,
    is_cohort: bool,
) -> list[str]:
    """The classes to compare, from the `labels` of the rows that are not set aside."""
    sizes = {name: size for name, size in labels.value_counts().items() if size}
    gaps = [name for name in sizes if is_gap(name)]
    spelled = [name for name in gaps if name != BLANK_CLASS]
    # "None" is a grade or an answer, unless it is as rare as slips are.
    plain = [
        name for name in spelled if fold(name) == "none" and sizes[name] > max(2, len(labels) / 20)
    ]
    taken = (spelled or gaps) if gaps_are_classes else plain
    found = [
        name for name in sizes if (name in asked if asked else name in taken or name not in gaps)
    ]
    if is_cohort:
        return found
    is_blank = np.asarray(labels == BLANK_CLASS)
    is_scattered = is_blank.mean() > 1 / 3 and np.count_nonzero(np.diff(is_blank)) > 10
    if is_scattered and not (asked or gaps_are_classes or spelled or label in table.stated):
        answers: dict[str, dict] = {"They are a class": {"gap_labels_as_class": True}}
        raise Question(
            f'{is_blank.sum():,} of {len(labels):,} rows have nothing in "{label}". Does that mean '
            '"none", or is their class unknown?',
            answers | ({"Unknown": {"classes": found}} if 1 < len(found) <= MOST_CLASSES else {}),
        )
    if len(found) < 2:
        given = f"only the class {listing(found)}" if found else "no class"
        raise DataError(
            f'The label "{label}" gives {given}, and two are needed. Choose another label or more '
            f"classes.{_hint(spelled)}"
        )
    count = sum(sizes[name] for name in found)
    if len(found) > MOST_CLASSES or len(found) == count > 3:
        raise DataError(
            f'The label "{label}" has {len(found):,} different values in {count:,} rows, too many '
            f"to be classes (the limit is {MOST_CLASSES}, and classes must repeat). Choose another "
            "label, or the classes to compare."
        )
    return found


def _hint(gaps: list[str]) -> str:
    hint = f" A label written as {listing(gaps)} counts as a gap, unless you make it a class."
    return hint if gaps else ""


def describe_labels(
    table: Table, label: str, labels: pd.Categorical, classes: tuple[str, ...]
) -> list[str]:
    """Notes on spellings that were merged, and on the rows that have none of the classes."""
    usual, notes = merge_spellings(table.text(label)), []
    for name, count in Counter(usual.values()).items():
        if count > 1:
            spellings = listing(cell for cell in usual if usual[cell] == name)
            notes.append(f'The labels {spellings} were read as one class, "{name}".')
    sizes = {name: n for name, n in labels.value_counts().items() if n and name not in classes}
    if gaps := [name for name in sizes if is_gap(name)]:
        rows, hint = (
            counted(sum(map(sizes.pop, gaps)), "row"),
            _hint([n for n in gaps if n != BLANK_CLASS]),
        )
        notes.append(f"Set aside for lack of a label: {rows}.{hint}")
    if sizes:
        notes.append(
            f"Set aside for belonging to {listing(sizes)}: {counted(sum(sizes.values()), 'row')}."
        )
    return notes
