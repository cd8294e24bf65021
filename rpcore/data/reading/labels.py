"""Which column holds the classes, and the class of each row."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import GAP_WORDS
from rpcore.data.reading.header import NO_HEADER
from rpcore.data.reading.names import (
    COVARIATE_NAME,
    IDENTIFIER_NAME,
    LABEL_NAME,
    OUTCOME_NAME,
    counted,
    find,
    fold,
    listing,
    suggests,
    tidy,
)
from rpcore.data.reading.table import Table

MOST_CLASSES = 50
_MOST_CANDIDATES = 100
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")


def level(cell: str) -> str:
    """The form in which spellings of one class are equal: "Yes ", "yes."; 1 and 1.0, not 01."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\d)\.00+$|(?<=\w\w)\.$", "", fold(cell))


def merge_spellings(cells: Iterable[str]) -> dict[str, str]:
    """For each spelling, the commonest one of its class."""
    usual: dict[str, str] = {}
    return {c: usual.setdefault(level(c), tidy(c)) for c, _ in Counter(cells).most_common()}


def count_values(values: np.ndarray) -> np.ndarray:
    """The number of distinct values in each column, gaps aside."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(ordered[0])


def label_candidates(table: Table, label: str | None) -> tuple[str, ...]:
    """Columns with a few repeated values, best guess first."""
    frame = table.frame
    numbers = frame.select_dtypes("number")
    values = numbers.to_numpy(dtype=float)
    whole = ~(values > np.floor(values)).any(axis=0)
    counts = dict(zip(numbers.columns[whole], count_values(values[:, whole]), strict=True))
    text = frame.columns.difference(numbers.columns, sort=False)
    own = [name for name in frame.columns[: len(table.grid.places)] if name != table.names_from]
    ends = own[-1:] if table.layout.header_row == NO_HEADER else own[:1] + own[-1:]
    # Counted as written, 01 and 1 are two classes.
    for name in frame.columns:
        if name in text or suggests(name, LABEL_NAME) or (name in ends and name in counts):
            counts[name] = len({level(cell) for cell in set(table.written(name))} - {""})

    def merit(name: str) -> tuple[int, ...]:
        return (
            name in table.sample_sheet,
            not suggests(name, IDENTIFIER_NAME),
            2 * counts[name] <= len(frame),
            not suggests(name, COVARIATE_NAME),
            suggests(name, OUTCOME_NAME),
            suggests(name, LABEL_NAME),
            name in text,
            name in ends,
            -counts[name] if name in ends else 0,
            name in own[-1:],
            -frame.columns.get_loc(name),
        )

    most = min(MOST_CLASSES, max(len(frame) - 1, 2))
    found = sorted((name for name in counts if 2 <= counts[name] <= most), key=merit, reverse=True)
    given = [] if label is None else [n for n in frame.columns if fold(n) == fold(str(label))]
    return tuple(dict.fromkeys(given + found))[:_MOST_CANDIDATES]


def choose_label(table: Table, label: str | None, notes: list[str]) -> str:
    if label is not None:
        options = list(dict.fromkeys([*table.label_candidates, *table.frame.columns]))
        return find(label, options, "column or row")
    if not table.label_candidates:
        raise DataError(
            "No column looks like a label, with a few classes that repeat. Choose the label, "
            "add a sample sheet, or change whether samples are in rows or in columns."
        )
    notes.append(f'The label was taken to be "{table.label_candidates[0]}".')
    return table.label_candidates[0]


def class_names(table: Table, label: str) -> list[str]:
    """Every class that a column could give, spellings of a gap included."""
    return list(dict.fromkeys(filter(None, merge_spellings(table.written(label)).values())))


def read_classes(
    table: Table,
    label: str,
    classes: Iterable[str] | None,
    gap_labels_as_class: bool,
    notes: list[str],
) -> tuple[np.ndarray, np.ndarray]:
    """The classes of the rows in use, and a mask of those rows."""
    written = table.written(label)
    usual = merge_spellings(written)
    for name, count in Counter(usual.values()).items():
        if count > 1 and name:
            spellings = listing(cell for cell in usual if usual[cell] == name)
            notes.append(f'The labels {spellings} were read as one class, "{name}".')
    y = np.array([usual[cell] for cell in written], dtype=object)
    names = list(dict.fromkeys(filter(None, usual.values())))
    asked = None if classes is None else [find(name, names, "class") for name in classes]
    gaps = [name for name in names if fold(name) in GAP_WORDS or _SHEET_ERROR.fullmatch(name)]
    gaps = [name for name in gaps if not gap_labels_as_class and name not in (asked or ())]
    hint = f" A label written as {listing(gaps)} counts as a gap, unless you make it a class."
    hint = hint if gaps else ""
    unlabelled = {"", *gaps}
    used = np.array([name not in unlabelled for name in y])
    if not used.all():
        notes.append(f"Set aside for lack of a label: {counted((~used).sum(), 'row')}.{hint}")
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
            "too many to be classes. Choose another label, or the classes to compare."
        )
    return y[used].astype(str), used
