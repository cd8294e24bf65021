"""What frames and other files say of the variables and of the samples.

A sample sheet is joined by names, never by positions.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import Column
from rpcore.data.words import counted, listing
from rpcore.reading.grid import Grid, counts_up
from rpcore.reading.matching import loose, match_by_affix, match_directly, n_matched
from rpcore.reading.names import WORDS, distinct, fold, fold_all, positions, suggests, words_of
from rpcore.reading.table import FROM_SHEET, Field, Table, identifiers

FULL_NAME = "full name"
_YES, _NO = {"+", "1", "True", "TRUE"}, {"", "0", "NA", "False", "FALSE"}  # "-" is a strand
_SERIAL_ENDING = re.compile(r"(?<=\w\w)[\W_]*(id|identifier|no|nr|number|code|name)\W*$")
_AS_MANY = 0.9  # a stray or absent name must not decide between two columns


def annotate(table: Table, cells: Grid, headings: list[str], skip: int = 0) -> None:
    """Attach `cells`, whose last rows are about the table's columns after the first `skip`."""
    names, uses, found = table.names[skip:], Counter(headings), {}
    cells = cells[len(cells) - len(names) :]
    # A heading that repeats, such as "call", belongs to a sample.
    for j in (j for j, h in enumerate(headings) if h and uses[h] == 1 and cells.kinds[:, j].any()):
        field = Field(headings[j], j, cells[:, [j]], cells.numeric[j])
        found[field.name] = np.append([np.nan] * skip, field.values)
        for flag in filter(field.suggests, WORDS["flag"]):
            if set(field.text) <= _YES | _NO:
                flagged = names[np.isin(field.text, list(_YES))]
                table.stated |= dict.fromkeys(flagged, Column("left out", flag))
    describe(table, found)


def join_descriptions(table: Table, other: Table, is_chosen: bool) -> bool:
    """Attach the rows of `other` by name if they describe the variables, and tell whether they do.

    Unless the user has chosen it, `other` must describe most of them and give readable names.
    """
    ours = fold_all(table.columns)
    keys = other.fields(other.columns[:20]) if is_chosen else other.texts(20)
    joins = [(key.name, positions(ours, fold_all(key.text))) for key in keys]
    key, rows = max(joins, key=lambda join: (join[1] >= 0).sum(), default=("", np.array([-1])))
    rest, count = other.fields(name for name in other.columns if name != key), (rows >= 0).sum()
    is_readable = any(field.suggests("readable") and not field.is_numeric for field in rest)
    if not count or not (is_chosen or (is_readable and 2 * count >= table.numeric.sum())):
        return False
    source = other.name if is_chosen else f'The sheet "{other.layout.sheet}"'
    table.notes.append(f'{source}, joined by "{key}", describes {counted(count, "variable")}.')
    describe(table, {field.name: np.append(field.values, np.nan)[rows] for field in rest})
    return True


def describe(table: Table, found: dict[str, np.ndarray]) -> None:
    """Add annotations that have a value for each of the table's columns, and the full names."""
    if found:
        known = table.variables.drop(columns=FULL_NAME, errors="ignore").reindex(table.names)
        frame = pd.concat([known, pd.DataFrame(found, table.names)], axis=1)
        frame.columns = distinct(list(frame))
        frame[FULL_NAME] = _full_names(frame).infer_objects()
        table.variables = frame[[FULL_NAME, *frame.columns.drop(FULL_NAME)]]


def _full_names(frame: pd.DataFrame) -> pd.Series:
    """Each variable's name from the best column that has one, or else its m/z and time."""
    numbers, full = frame.select_dtypes("number"), pd.Series(None, frame.index, dtype=object)
    for pattern in WORDS["readable"]:
        for name in (n for n in frame if n not in numbers and re.fullmatch(pattern, words_of(n))):
            values = frame[name].astype(object)
            if suggests(name, "lineage"):
                values = values.map(_finest_rank, na_action="ignore")
            full = full.where(full.notna(), values.where(values != frame.index))
    peak = [[name for name in numbers if suggests(name, k)] for k in ("mass", "retention_time")]
    if all(peak):
        mass, time = (numbers[names[0]] for names in peak)
        names = mass.map("m/z {:.4f}".format) + time.map(" at {:.2f}".format)
        full = full.where(full.notna() | mass.isna() | time.isna(), names.astype(object))
    return full


def _finest_rank(lineage: str) -> str | None:
    """k__Bacteria; f__Ruminococcaceae; g__ is Ruminococcaceae. A species keeps its genus."""
    ranks = [re.sub(r"^\w+__|\(\d+\)$", "", rank.strip()) for rank in re.split("[;|]", lineage)]
    ranks = list(filter(None, ranks))
    return " ".join(ranks[-2:] if ranks and ranks[-1].islower() else ranks[-1:]) or None


class _Match(NamedTuple):
    """One way to join. `rows` has each sample's row of the sheet, or -1."""

    by_words: bool  # two columns of serial numbers match by chance; two of words do not
    fitness: tuple[bool, int]  # of the two headings
    size: int
    ours: Field
    theirs: Field
    rows: np.ndarray


def join(table: Table, sheet: Table) -> None:
    """Add the sheet's columns to the table. A heading that both files have is the sheet's."""
    *_, key, their_key, rows = _best_match(table, sheet)
    ours, theirs = np.array(key.text, object), np.array(their_key.text, object)
    matched, fields = set(theirs[rows[rows >= 0]]), sheet.fields(sheet.columns)
    listed = pd.DataFrame({f.at: f.text for f in fields}).drop_duplicates()[their_key.at]
    if repeated := matched.intersection(listed[listed.duplicated()]):
        raise DataError(f"The sample sheet has different rows for {listing(repeated)}. Keep one.")

    table.notes += [f"In {sheet.name}: {note}" for note in sheet.notes]
    table.notes.append(f'The sample sheet was joined by its column "{their_key.name}".')
    table.not_in_sheet = tuple(dict.fromkeys(ours[rows < 0]))
    table.not_in_table = tuple(name for name in listed.unique() if name and name not in matched)
    for file, names in ("sample sheet", table.not_in_sheet), ("table", table.not_in_table):
        lack = f"The {file} lacks {counted(len(names), 'sample')}: {listing(names)}."
        table.notes += [lack] if names else []
    table.names_from, plain = key.name, np.where(rows < 0, ours, theirs[rows]).tolist()
    if sum(map(len, plain)) < sum(map(len, ours)):
        # The sheet's names are the plainer. Where they repeat, they name subjects.
        table.add_text({their_key.name: plain})
        table.names_from = their_key.name if len(set(plain)) == len(set(ours)) else table.names_from
    row_numbers = [field for field in sheet.named("row_number") if field.name in sheet.stated]
    at = np.array([field.at for field in fields if field not in (*row_numbers, their_key)], int)
    table.add(list(sheet.names[at]), sheet.grid.pick(rows[:, None], at), FROM_SHEET)


def _best_match(table: Table, sheet: Table) -> _Match:
    """Among words the fullest match wins, and among numbers the best headings."""
    keys = identifiers(table, row_numbers=False)
    theirs = [f for f in sheet.fields(sheet.columns) if 2 * f.n_distinct > sum(map(bool, f.text))]
    found = list(_matches(keys, theirs, by_affix=False)) or list(_matches(keys, theirs, True))
    if not found:
        shown = listing(keys[0].text, 3) if keys else "no sample names"
        fault = f"No column of the sample sheet matches the table, which has {shown}."
        raise DataError(f"{fault} Give the samples the same names in both: an order is no name.")
    best = max(found, key=lambda m: (m.by_words, m.by_words * m.size, m.fitness, m.size))
    for other in (m for m in found if m.by_words == best.by_words):
        is_as_good = other.fitness == best.fitness and other.size >= _AS_MANY * best.size
        differs = (other.rows != best.rows) & (other.rows >= 0) & (best.rows >= 0)
        if (is_as_good or _AS_MANY * other.size > best.size) and differs.any():
            ways = " or ".join(f'"{m.theirs.name}" to "{m.ours.name}"' for m in (best, other))
            raise DataError(f"The sample sheet fits in two ways: {ways}. Delete the wrong column.")
    return best


def _matches(keys: list[Field], theirs: list[Field], by_affix: bool) -> Iterator[_Match]:
    """The pairs of columns, one of each file, that share at least half of their names."""
    for pair in product(keys, theirs):
        # Numbers lie inside almost any names, so they must be identifiers and fit nearly all.
        numbered = [field for field in pair if by_affix and field.is_numeric]
        if any(f.suggests("row_number") or not f.suggests("identifier") for f in numbered):
            continue
        rows = (match_by_affix if by_affix else match_directly)(pair[0].text, pair[1].text)
        needed = 0.9 * len(rows) if numbered else min(field.n_distinct for field in pair) / 2
        if (count := n_matched(rows)) >= max(needed, 1):
            by_words = not all(loose(pair[1].text[row]).isdigit() for row in rows[rows >= 0])
            ranks = list(map(_heading_rank, pair))
            # `Mouse` and `mouse_id` head the same thing.
            is_alike = len({_SERIAL_ENDING.sub("", fold(field.name)) for field in pair}) == 1
            fitness = is_alike and min(ranks) >= 0, sum(ranks)
            # An injection order is no name, unless both files have that heading.
            if by_words or is_alike or not any(field.suggests("any_order") for field in pair):
                yield _Match(by_words, fitness, count, *pair, rows)


def _heading_rank(field: Field) -> int:
    """How plainly a heading says that its column names the samples."""
    if field.suggests("row_number"):
        return -1 if counts_up(field.numbers) else 1
    return field.suggests("sample") + field.suggests("identifier") - field.suggests("any_order")
