"""Columns that name samples, and the subjects that several samples share."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from rpcore.data.reading.cells import GAP_WORDS
from rpcore.data.reading.names import (
    BATCH,
    BATCH_NAME,
    IDENTIFIER_NAME,
    LABEL_NAME,
    SERIAL_NAME,
    SUBJECT_NAME,
    find,
    fold,
    suggests,
    without_extension,
)
from rpcore.data.reading.table import Table

_REPEAT = re.compile(
    r"(.+?)(?:[ _.:/#-]+(?:[a-z]{0,9}[ _]?\d{1,3}|[a-z]{1,9})|(?<=\d)(?:rep\d+|[a-z]))"
)
_OCCASION = (
    r"(?:(?:rep|replicate|visit|day|week|wk|tp|[vtd])[ _]?\d{1,3}|\(\d\d?\)"
    r"|(?<![a-z\d])\d+(?:h|hr|min|d|wk)|pre|post|baseline|before|after)"
)
# P7_day2_rep1, P7V2 and P7 (2), or pre_P7.
_OCCASIONS = re.compile(
    rf"(.*?\d[a-z]*?)(?:[ _.-]*{_OCCASION})+(?:[ _.-]\d\d?)?"
    rf"|(?:{_OCCASION}[ _.-])+(?!{_OCCASION}$)([a-z]+[ _]?\d+)"
)
_KIND = re.compile(rf"({BATCH}|group|grp|day|week|dose)[ _-]?\d+|g\d", re.I)
_DATE = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}\b")
_ROW_NUMBER_NAME = re.compile(r"column \d+|unnamed 0|idx|index|row( ?(no|nr|num|number))?|x")
_FEWEST_SUBJECTS = 4
_TEXT_COLUMNS = 50


def identifier_columns(table: Table, row_numbers: bool = True) -> list[str]:
    """Columns that name samples or subjects, those that name them in words first."""
    frame, found = table.frame, []
    numeric = (frame.dtypes == "float64").to_numpy()
    text = set(np.flatnonzero(~numeric)[:_TEXT_COLUMNS])
    for j, name in enumerate(frame.columns):
        named = suggests(name, IDENTIFIER_NAME)
        if not (named or j == 0 or j in text):
            continue
        cells = [cell for cell in table.text(name) if cell]
        unique = len(set(cells)) >= 0.9 * len(frame)
        if j == 0 and table.layout.samples_in == "columns" and table.layout.header_row:
            found.append((0, name))
        elif not numeric[j]:
            if named or unique:
                found.append((1 if named else 3 if j == 0 else 5, name))
        elif (frame[name] % 1 > 0).any():
            # 309.1 and 309.2 are names, though they look like numbers.
            if named and unique and j == 0 and all(re.fullmatch(r"\d+\.\d\d?", c) for c in cells):
                found.append((2, name))
        elif cells:
            named |= unique and suggests(name, SERIAL_NAME)
            counts_rows = suggests(name, _ROW_NUMBER_NAME) and counts_up(frame[name].to_numpy())
            # An unnamed first column above a header's empty corner holds row names.
            corner = j == 0 and name.startswith("Column ") and table.layout.header_row and unique
            if counts_rows:
                found += [(6, name)] if row_numbers else []
            elif named or corner:
                found.append((2 if named else 4, name))
            elif not row_numbers and unique:
                found.append((6, name))
    return [name for _, name in sorted(found, key=lambda pair: pair[0])]


def counts_up(values: np.ndarray) -> np.ndarray:
    """Whether each column rises by one from row to row."""
    return (np.diff(values, axis=0) == 1).all(axis=0) & (len(values) > 2)


def subject_candidates(table: Table) -> tuple[str, ...]:
    """Columns whose values, or the stems of whose values, repeat as subjects do."""
    options = identifier_columns(table)
    first = table.frame.columns[0]
    if first not in options and table.frame.dtypes.iloc[0] != "float64":
        # Codes such as P01 in the first column are subjects, whatever their heading.
        codes = set(table.text(first))
        if len(codes) >= 8 and all(re.search(r"\d", c) and not _DATE.match(c) for c in codes):
            options.append(first)
    options = [name for name in options if not _names_kinds(name)]
    options.sort(key=lambda name: not suggests(name, SUBJECT_NAME))
    found = []
    for name in options:
        fewest = 3 if suggests(name, SUBJECT_NAME) else _FEWEST_SUBJECTS
        if fewest <= len(set(_subjects(table, name))) < len(table.frame):
            found.append(name)
    return tuple(found)


def _names_kinds(column: str) -> bool:
    """`Plate ID` and `group_id` repeat, but not because a subject does."""
    kind = re.sub(r"(?i)[\W_]*id$", "", column)
    return suggests(kind, BATCH_NAME) or suggests(kind, LABEL_NAME)


def _subjects(table: Table, column: str, chosen: bool = False) -> list[str]:
    """Each row's subject: the cell where cells repeat, or else its stem."""
    cells = table.text(column)
    usual: dict[str, str] = {}
    cells = [usual.setdefault(fold(cell), cell) for cell in cells]
    known = [cell for cell in cells if cell and fold(cell) not in GAP_WORDS]
    stem_of = {cell: cell for cell in known}
    if len(stem_of) >= 0.9 * len(known) and (
        table.frame[column].dtype != "float64" or column == table.names_from
    ):
        stem_of |= _stems(list(stem_of), chosen)
    return [stem_of.get(cell, f"(row {i + 1})") for i, cell in enumerate(cells)]


def _stems(names: list[str], chosen: bool) -> dict[str, str]:
    """309_1 and 309_2 are subject 309. ctrl_1 and ctrl_2 are two samples of one kind."""
    bare = {name: without_extension(name) for name in names if not _DATE.match(name)}
    stems = _match_stems(bare, _OCCASIONS)
    if 2 * len(stems) <= len(names) or len(set(stems.values())) == len(stems):
        stems = _match_stems(bare, _REPEAT)
        # A serial code can end in a letter by chance; a letter for the repeat is on most names.
        lettered = {name for name in stems if len(bare[name]) == len(stems[name]) + 1}
        if 2 * len(lettered) < len(names):
            stems = {name: stem for name, stem in stems.items() if name not in lettered}
        # A few stems before serial numbers, as in 2021-014, are years, sites or batches.
        ends = [bare[name][len(stem) + 1 :] for name, stem in stems.items()]
        serial = len(set(ends)) == len(ends) or all(re.fullmatch(r"\d{3}", end) for end in ends)
        kinds = set(stems.values())
        numbered = all(re.fullmatch(r"[Bb]?\d+", stem) for stem in kinds)
        if serial and numbered and len(kinds) ** 2 < len(stems) and not chosen:
            return {}
    shared = [stem for stem, count in Counter(stems.values()).items() if count > 1]
    if all(map(_KIND.fullmatch, shared)) and not chosen:
        return {}
    words = {stem for stem in shared if not re.search(r"\d", stem)}
    # A few word stems are kinds of sample; many are the subjects' names.
    if len(words) < 2 * _FEWEST_SUBJECTS and not chosen:
        shared = [stem for stem in shared if stem not in words]
    repeated = set(shared)
    if len(repeated) < 2:
        return {}
    return {name: stem for name, stem in stems.items() if stem in repeated}


def _match_stems(bare: dict[str, str], pattern: re.Pattern[str]) -> dict[str, str]:
    matches = {name: pattern.fullmatch(text.lower()) for name, text in bare.items()}
    return {name: name[slice(*m.span(m.lastindex or 1))] for name, m in matches.items() if m}


def read_subjects(
    table: Table,
    group: str | bool | None,
    label: str,
    y: np.ndarray,
    used: np.ndarray,
    notes: list[str],
) -> tuple[str | None, np.ndarray | None]:
    """The subject column and the subject of each row in use, where subjects have several rows."""
    if group is False:
        return None, None
    chosen = group is not None and group is not True
    options = table.subject_candidates
    if chosen:
        options = (find(str(group), list(table.frame.columns), "column"),)
    for column in options:
        groups = np.array(_subjects(table, column, chosen))[used]
        count = len(set(groups))
        names_classes = (pd.Series(groups).groupby(y).nunique() == 1).all()
        if count < len(groups) and (chosen or not (column == label or names_classes)):
            stems = "the stems of " if count < len(set(np.array(table.text(column))[used])) else ""
            notes.append(
                f'Going by {stems}"{column}", the {len(groups):,} rows come from {count:,} '
                "subjects. The rows of a subject stay together in every split."
            )
            return column, groups
    if chosen:
        notes.append(f'No subject in "{options[0]}" has more than one row.')
        return options[0], None
    return None, None
