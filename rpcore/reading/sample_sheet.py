"""Join a second file that describes the samples. Only names decide, never positions."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.words import counted, listing
from rpcore.reading.grid import counts_up
from rpcore.reading.matching import loose, match_by_affix, match_directly, n_matched
from rpcore.reading.names import fold
from rpcore.reading.table import FROM_SHEET, Field, Table, identifiers

_SERIAL_ENDING = re.compile(r"(?<=\w\w)[\W_]*(id|identifier|no|nr|number|code|name)\W*$")
_AS_MANY = 0.9  # a stray or absent name must not decide between two columns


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
    _check_counted_once(table, ours, rows)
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


def _check_counted_once(table: Table, names: np.ndarray, rows: np.ndarray) -> None:
    """Several columns may be repeats of a sample, but not if they hold different quantities."""
    sizes = pd.DataFrame(np.abs(table.grid.numbers[rows >= 0, :1000])).median(axis=1)
    low, high = sizes.groupby(rows[rows >= 0]).agg(["min", "max"]).to_numpy().T
    if table.layout.samples_in == "columns" and (high > 20 * low).mean() > 0.8:
        own = listing(names[rows == rows.max()])
        raise DataError(f"{own} are one sample's, but differ far in size. Keep only its amounts.")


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
