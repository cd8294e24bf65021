"""Join a second file that describes the samples. Only names decide, never positions."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.words import counted
from rpcore.reading.identifiers import identifier_columns
from rpcore.reading.matching import loose, match_by_affix, match_directly, shared
from rpcore.reading.names import distinct, fold, listing
from rpcore.reading.summaries import counts_up
from rpcore.reading.table import FROM_SHEET, Table
from rpcore.reading.vocabulary import Heading, Headings, suggests

_ORDER = rf"{Heading.ORDER}|(.* )?order( .*)?"
_SERIAL_ENDING = re.compile(r"(?<=\w\w)[\W_]*(id|identifier|no|nr|number|code|name)\W*$")
_AS_MANY = 0.9  # a stray or absent name must not decide between two columns


class _Match(NamedTuple):
    by_words: bool  # two columns of serial numbers match by chance; two of words do not
    fitness: tuple[bool, int]  # of the two headings
    samples: int
    key: str
    their_key: str
    rows: np.ndarray  # each sample's row of the sheet, or -1

    def contradicts(self, other: "_Match") -> bool:
        ours, theirs = self.rows, other.rows
        return bool(((ours != theirs) & (ours >= 0) & (theirs >= 0)).any())


def join(table: Table, sheet: Table) -> Table:
    """The table with the sheet's columns."""
    match = _best_match(table, sheet)
    notes = [*table.notes, *(f"In {sheet.name}: {note}" for note in sheet.notes)]
    notes.append(f'The sample sheet was joined by the names in its column "{match.their_key}".')
    rows = match.rows
    ours, theirs = table.text(match.key), sheet.text(match.their_key)
    matched = {theirs[row] for row in rows if row >= 0}
    _check_repeats(sheet, theirs, matched)
    _check_counted_once(table, ours, rows)
    absent = tuple(dict.fromkeys(name for name, row in zip(ours, rows, strict=True) if row < 0))
    unused = tuple(name for name in dict.fromkeys(theirs) if name and name not in matched)
    for owner, names in ("sample sheet", absent), ("table", unused):
        if names:
            notes.append(f"The {owner} lacks {counted(len(names), 'sample')}: {listing(names)}.")

    row_numbers = set(sheet.stated).intersection(sheet.named(Heading.ROW_NUMBER))
    columns = [name for name in sheet.columns if name not in {*row_numbers, match.their_key}]
    table = replace(
        table, notes=notes, names_from=match.key, not_in_sheet=absent, not_in_table=unused
    )
    # The sheet is what the user chose, so a heading that both files have is the sheet's.
    new = dict(zip(columns, distinct(columns, taken=table.columns), strict=True))
    if set(new.values()) != set(columns):
        table = replace(
            table,
            headings=Headings(new.get(name, name) for name in table.columns),
            stated={new.get(name, name): role for name, role in table.stated.items()},
            names_from=new.get(match.key, match.key),
            _read={},
        )
    plain = [theirs[row] if row >= 0 else name for row, name in zip(rows, ours, strict=True)]
    if sum(map(len, plain)) < sum(map(len, ours)):
        # The sheet's names are the plainer. Where they repeat, they name subjects.
        table = table.with_text({match.their_key: plain})
        if len(set(plain)) == len(set(ours)):
            table = replace(table, names_from=table.columns[-1])
    cells = sheet.grid.pick(rows[:, None], np.array([*map(sheet.headings.at, columns)], int))
    return table.with_columns(columns, cells, FROM_SHEET)


def _best_match(table: Table, sheet: Table) -> _Match:
    keys = {key: table.text(key) for key in identifier_columns(table, row_numbers=False)}
    their_keys = {
        column: names
        for column in sheet.columns
        if 2 * len(set(names := sheet.text(column)) - {""}) > sum(map(bool, names))
    }
    found, hint = [], ""
    for by_affix in (False, True):
        for key, ours in keys.items():
            for column, theirs in their_keys.items():
                rows = (
                    _match_inside(table, key, sheet, column)
                    if by_affix
                    else match_directly(ours, theirs)
                )
                possible = min(len(set(ours) - {""}), len(set(theirs) - {""}))
                if 2 * (count := shared(rows)) >= max(possible, 1):
                    words = not all(loose(theirs[row]).isdigit() for row in rows if row >= 0)
                    orders = [name for name in (key, column) if suggests(name, _ORDER)]
                    if orders and not words and fold(key) != fold(column):
                        hint = f' The numbers in "{orders[0]}" are an order, not names.'
                        hint += " If they do name the samples, head that column Sample."
                        continue
                    ranks = _heading_rank(table, key), _heading_rank(sheet, column)
                    fitness = _stem(key) == _stem(column) and min(ranks) >= 0, sum(ranks)
                    found.append(_Match(words, fitness, count, key, column, rows))
        if found:
            return _choose(found)
    ours_shown = listing(next(iter(keys.values())), 3) if keys else "no sample names"
    raise DataError(
        f"No column of the sample sheet matches the table, which has {ours_shown}.{hint} "
        "Give the samples the same names in both files."
    )


def _stem(heading: str) -> str:
    """`Mouse` and `mouse_id` head the same thing."""
    return _SERIAL_ENDING.sub("", fold(heading))


def _heading_rank(table: Table, column: str) -> int:
    """How plainly a heading says that its column names the samples."""
    if suggests(column, Heading.ROW_NUMBER):
        numbers = table.numbers(column)
        return -1 if numbers is not None and counts_up(numbers) else 1
    if suggests(column, _ORDER):
        return -1
    return suggests(column, Heading.SAMPLE) + suggests(column, Heading.IDENTIFIER)


def _choose(matches: list[_Match]) -> _Match:
    """Among words the fullest match wins, and among numbers the best headings."""
    best = max(matches, key=lambda m: (m.by_words, m.by_words * m.samples, m.fitness, m.samples))
    for other in matches:
        as_good = other.fitness == best.fitness and other.samples >= _AS_MANY * best.samples
        is_rival = as_good or _AS_MANY * other.samples > best.samples
        if is_rival and other.by_words == best.by_words and other.contradicts(best):
            one, another = (f'its "{m.their_key}" to the table\'s "{m.key}"' for m in (best, other))
            raise DataError(
                f"The sample sheet can be joined in two ways that give different results: {one}, "
                f"or {another}. Delete the column that does not name the samples."
            )
    return best


def _match_inside(table: Table, key: str, sheet: Table, column: str) -> np.ndarray:
    """Numbers lie inside almost any names, so they must be identifiers and fit nearly all."""
    numbered = [name for t, name in ((table, key), (sheet, column)) if t.numbers(name) is not None]
    if not all(
        suggests(n, Heading.IDENTIFIER) and not suggests(n, Heading.ROW_NUMBER) for n in numbered
    ):
        return np.array([-1])
    rows = match_by_affix(table.text(key), sheet.text(column))
    # Sample 1 is not both ctrl_1 and ko_1.
    return np.array([-1]) if numbered and shared(rows) < 0.9 * len(table.grid) else rows


def _check_counted_once(table: Table, names: list[str], rows: np.ndarray) -> None:
    """Several columns may be repeats of a sample, but not if they hold different quantities."""
    if table.layout.samples_in != "columns" or table.layout.block or shared(rows) == sum(rows >= 0):
        return
    sizes = pd.DataFrame(np.abs(table.grid.numbers[:, :1000])).median(axis=1)[rows >= 0]
    by_sample = sizes.groupby(rows[rows >= 0])
    if (by_sample.max() > 20 * by_sample.min()).mean() > 0.8:
        own = listing(name for name, row in zip(names, rows, strict=True) if row == rows.max())
        raise DataError(
            f"The columns {own} belong to one sample, but differ far in size. Keep only each "
            "sample's column of amounts."
        )


def _check_repeats(sheet: Table, names: list[str], matched: set[str]) -> None:
    if len(set(names)) == len(names):
        return
    seen: dict[str, tuple[str, ...]] = {}
    for name, row in zip(names, zip(*map(sheet.text, sheet.columns), strict=True), strict=True):
        if seen.setdefault(name, row) != row and name in matched:
            raise DataError(f'The sample sheet has different rows for "{name}". Keep one.')
