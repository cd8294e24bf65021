"""Which column holds the classes, and the class of each row."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.identifiers import is_batch
from rpcore.data.reading.layout import NO_HEADER
from rpcore.data.reading.names import alike, classes_in_names, find, fold, listing, tidy
from rpcore.data.reading.parsing.spellings import GAP_WORDS
from rpcore.data.reading.summaries import count_values, is_whole
from rpcore.data.reading.table import Column, Table
from rpcore.data.reading.vocabulary import Role, suggests
from rpcore.data.words import counted

FROM_NAMES = "Class in the sample name"
MOST_CLASSES = 50
_MOST_CANDIDATES = 100
_SEARCHED_COLUMNS = 1000  # further in, only its name makes a column of numbers a candidate
_MOST_CODES_AMONG_COUNTS = 5  # with more values, a column of a named count matrix is a sample
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def level(cell: str) -> str:
    """The form in which spellings of one class are equal: "Yes ", "yes."; 1 and 1.0, not 01."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\d)\.00+$|(?<=\w\w)\.$", "", fold(cell))


def merge_spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each spelling, the commonest one of its class."""
    usual: dict[str, str] = {}
    return {c: usual.setdefault(level(c), tidy(c)) for c, _ in Counter(cells).most_common()}


def label_candidates(table: Table, label: str | None) -> tuple[str, ...]:
    """Columns with a few repeated values, best guess first."""
    count = len(table.grid)
    most = min(MOST_CLASSES, max(count - 1, 2))
    own = table.headings.names
    inner = [name for name in own[:2] if name != table.names_from][:1]
    ends = [*own[-1:]] if table.layout.header_row == NO_HEADER else [*inner, *own[-1:]]
    text = table.text_columns(_MOST_CANDIDATES)
    named = table.named(Role.LABEL)[:_MOST_CANDIDATES]
    described = [name for name in [*table.sample_sheet, *table.metadata] if _is_coded(table, name)]
    counts = _coded_columns(table, ends, most)
    # Counted as written, 01 and 1 are two classes.
    for name in {*text, *named, *described, *counts.keys() & ends}:
        spellings = set(table.written(name))
        counts[name] = len({level(c) for c in spellings} - {""}) if len(spellings) < 1000 else 0

    coded = (name for name in counts if suggests(name, Role.BATCH_IF_CODED))
    batches = {name for name in coded if is_batch(name, table.values(name))}

    def merit(name: str) -> tuple[int, ...]:
        return (
            name in table.sample_sheet,
            not suggests(name, Role.IDENTIFIER),
            2 * counts[name] <= count,
            name not in batches and not suggests(name, Role.COVARIATE, Role.REPLICATE),
            suggests(name, Role.OUTCOME),
            name in named,
            name in text,
            name in ends,
            -counts[name] if name in ends else 0,
            name in ends[-1:],
            -table.position(name),
        )

    found = [name for name in counts if 2 <= counts[name] <= most and name not in table.flagged]
    given = [] if label is None else alike(label, table.columns)
    ranked = [*given, *table.label_candidates, *sorted(found, key=merit, reverse=True)]
    return tuple(dict.fromkeys(ranked))[:_MOST_CANDIDATES]


def add_classes_from_names(table: Table) -> Table:
    """ctrl_1 and ko_1 may be all that a file says of its classes."""
    labels = classes_in_names(list(table.index))
    return table if labels is None else table.with_columns({FROM_NAMES: Column(labels)})


def _is_coded(table: Table, column: str) -> bool:
    numbers = table.numbers(column)
    return numbers is not None and bool(is_whole(numbers[:, None])[0])


def _coded_columns(table: Table, ends: list[str], most: int) -> dict[str, int]:
    """The number of values in each column of whole numbers that could be classes.

    In a matrix of counts, no gene and no sample is.
    """
    at = np.array([table.headings.at(name) for name in ends], dtype=int)
    if table.layout.samples_in == "rows":
        at = np.unique([*at, *np.flatnonzero(table.numeric)[:_SEARCHED_COLUMNS]])
    elif table.layout.format or is_whole(table.grid.columns(slice(1000)).numbers).mean() > 0.5:
        return {}
    at = at[table.numeric[at]]
    whole = is_whole(table.grid.rows(slice(100)).columns(at).numbers)
    if whole.all() and table.names_from == table.columns[0]:
        most = min(most, _MOST_CODES_AMONG_COUNTS)
    at = at[whole]
    values = table.grid.columns(at).numbers
    counts, found = count_values(values), {}
    for j in np.flatnonzero(is_whole(values) & (counts >= 2) & (counts <= most)):
        sizes = np.unique(values[~np.isnan(values[:, j]), j], return_counts=True)[1]
        if (sizes == 1).sum() <= max(1, len(sizes) / 4):
            found[table.headings.names[at[j]]] = int(counts[j])
    return found


def choose_label(table: Table, label: str | None, notes: list[str]) -> str:
    if label is not None and (str(label) in table.headings or label in table.sample_sheet):
        return str(label)
    if not table.label_candidates and (label is None or table.layout.samples_in == "columns"):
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
        return find(label, options, "column or row")
    notes.append(f'The label was taken to be "{table.label_candidates[0]}".')
    return table.label_candidates[0]


def class_names(table: Table, label: str) -> list[str]:
    """Every class that a column could give, spellings of a gap included.

    They come in the order of the file, except that numbers come first, from low to high.
    """
    names = dict.fromkeys(filter(None, merge_spellings(table.written(label)).values()))
    return sorted(
        names, key=lambda n: float(n.replace(",", ".")) if _NUMBER.fullmatch(n) else np.inf
    )


def is_gap(label: str) -> bool:
    return not label or fold(label) in GAP_WORDS or _SHEET_ERROR.fullmatch(label) is not None


def read_labels(table: Table, label: str, notes: list[str]) -> np.ndarray:
    """Each row's label, in the usual spelling of its class."""
    written = table.written(label)
    usual = merge_spellings(written)
    for name, count in Counter(usual.values()).items():
        if count > 1 and name:
            spellings = listing(cell for cell in usual if usual[cell] == name)
            notes.append(f'The labels {spellings} were read as one class, "{name}".')
    return np.array([usual[cell] for cell in written], dtype=object)


def rows_with_classes(
    y: np.ndarray,
    available: np.ndarray,
    label: str,
    asked: list[str] | None,
    gap_labels_as_class: bool,
    notes: list[str],
) -> np.ndarray:
    """Which of the available rows belong to the classes that are compared."""
    gaps = [name for name in dict.fromkeys(y[available]) if name and is_gap(name)]
    gaps = [name for name in gaps if not gap_labels_as_class and name not in (asked or ())]
    hint = f" A label written as {listing(gaps)} counts as a gap, unless you make it a class."
    hint = hint if gaps else ""
    used = available & ~np.isin(y, ["", *gaps])
    if unlabelled := (available & ~used).sum():
        notes.append(f"Set aside for lack of a label: {counted(unlabelled, 'row')}.{hint}")
    if asked is not None:
        other = used & ~np.isin(y, asked)
        if other.any():
            notes.append(
                f"Set aside for belonging to {listing(dict.fromkeys(y[other]))}: "
                f"{counted(other.sum(), 'row')}."
            )
        used &= ~other
    found = list(dict.fromkeys(y[used]))
    if len(found) < 2:
        given = f"only the class {listing(found)}" if found else "no class"
        raise DataError(
            f'The label "{label}" gives {given}, and two are needed. '
            f"Choose another label or more classes.{hint}"
        )
    if len(found) > MOST_CLASSES or len(found) == used.sum() > 3:
        raise DataError(
            f'The label "{label}" has {len(found):,} different values in {used.sum():,} rows, '
            f"too many to be classes (the limit is {MOST_CLASSES}, and classes must repeat). "
            "Choose another label, or the classes to compare."
        )
    return used
