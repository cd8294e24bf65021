"""Join a second file that describes the samples. Only names decide, never positions."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading.identifiers import identifier_columns
from rpcore.data.reading.matching import loose, match_by_affix, match_directly, shared
from rpcore.data.reading.names import distinct, find, fold, listing
from rpcore.data.reading.summaries import counts_up
from rpcore.data.reading.table import SAMPLE, Column, Table
from rpcore.data.reading.vocabulary import Headings, Role, suggests
from rpcore.data.words import counted

_ORDER = rf"{Role.ORDER}|(.* )?order( .*)?"
_SERIAL_ENDING = re.compile(r"(?<=\w\w)[\W_]*(id|identifier|no|nr|number|code|name)\W*$")
_AS_MANY = 0.9  # a stray or absent name must not decide between two columns


class _Match(NamedTuple):
    by_words: bool  # two columns of serial numbers match by chance; two of words do not
    fitness: tuple[bool, int]  # of the two headings
    samples: int
    key: str
    their_key: str
    blocks: dict[str, np.ndarray]  # each sample's row of the sheet, or -1

    def contradicts(self, other: "_Match") -> bool:
        ours, theirs = (next(iter(match.blocks.values())) for match in (self, other))
        return bool(((ours != theirs) & (ours >= 0) & (theirs >= 0)).any())


def join(table: Table, sheet: Table) -> Table:
    """The table with the sheet's columns, cut to one block of samples if it has several."""
    match = _best_match(table, sheet)
    notes = [*table.notes, *(f"In {sheet.name}: {note}" for note in sheet.notes)]
    notes.append(f'The sample sheet was joined by the names in its column "{match.their_key}".')
    rows, *others = match.blocks.values()
    if others:
        titles = list(match.blocks)
        block = find(table.layout.block or titles[0], titles, "block of columns")
        notes.append(f'Of {len(titles)} blocks of columns, the values are those of "{block}".')
        kept = (match.blocks[block] >= 0) | (np.max([rows, *others], axis=0) < 0)
        rows = match.blocks[block][kept]
        table = replace(
            table,
            grid=table.grid.rows(kept),
            sample_sheet={c: _take(table, c, np.flatnonzero(kept)) for c in table.sample_sheet},
            layout=replace(table.layout, blocks=tuple(match.blocks), block=block),
        )
    ours, theirs = table.text(match.key), sheet.text(match.their_key)
    matched = {theirs[row] for row in rows if row >= 0}
    _check_repeats(sheet, theirs, matched)
    absent = tuple(dict.fromkeys(name for name, row in zip(ours, rows, strict=True) if row < 0))
    unused = tuple(name for name in dict.fromkeys(theirs) if name and name not in matched)
    for owner, names in ("sample sheet", absent), ("table", unused):
        if names:
            notes.append(f"The {owner} lacks {counted(len(names), 'sample')}: {listing(names)}.")

    row_numbers = sheet.metadata.intersection(sheet.named(Role.ROW_NUMBER)) - {match.their_key}
    columns = {c: _take(sheet, c, rows) for c in sheet.columns if c not in row_numbers}
    their_names = columns.pop(match.their_key).written
    table = replace(
        table, notes=notes, names_from=match.key, not_in_sheet=absent, not_in_table=unused
    )
    if table.layout.samples_in == "columns" and match.key == SAMPLE and SAMPLE in columns:
        # That heading is the reader's own, so it gives way to the sheet's.
        table = _rename(table, SAMPLE, distinct(["Sample name"], [*table.columns, *columns])[0])
    plain = [theirs or name for theirs, name in zip(their_names, ours, strict=True)]
    if sum(map(len, plain)) < sum(map(len, ours)):
        # The sheet's names are the plainer. Where they repeat, they name subjects.
        table = table.with_columns({match.their_key: Column(plain)})
        if len(set(plain)) == len(set(ours)):
            table = replace(table, names_from=table.columns[-1])
    return table.with_columns(columns)


def _rename(table: Table, old: str, new: str) -> Table:
    def renamed(name: str) -> str:
        return new if name == old else name

    return replace(
        table,
        headings=Headings(map(renamed, table.headings.names)),
        sample_sheet={renamed(name): column for name, column in table.sample_sheet.items()},
        names_from=table.names_from and renamed(table.names_from),
    )


def _take(table: Table, column: str, rows: np.ndarray) -> Column:
    written, numbers = np.array([*table.written(column), ""], object), table.numbers(column)
    return Column(
        written[rows].tolist(), None if numbers is None else np.append(numbers, np.nan)[rows]
    )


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
                if by_affix:
                    blocks = _match_inside(table, key, sheet, column)
                else:
                    blocks = {"": match_directly(ours, theirs)}
                rows = next(iter(blocks.values()), np.array([-1]))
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
                    found.append(_Match(words, fitness, count, key, column, blocks))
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
    if suggests(column, Role.ROW_NUMBER):
        numbers = table.numbers(column)
        return -1 if numbers is not None and counts_up(numbers) else 1
    if suggests(column, _ORDER):
        return -1
    return suggests(column, Role.SAMPLE) + suggests(column, Role.IDENTIFIER)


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


def _match_inside(table: Table, key: str, sheet: Table, column: str) -> dict[str, np.ndarray]:
    """Numbers lie inside almost any names, so they must be identifiers and fit nearly all."""
    numbered = [name for t, name in ((table, key), (sheet, column)) if t.numbers(name) is not None]
    if not all(suggests(n, Role.IDENTIFIER) and not suggests(n, Role.ROW_NUMBER) for n in numbered):
        return {}
    blocks = match_by_affix(table.text(key), sheet.text(column))
    # Sample 1 is not both ctrl_1 and ko_1.
    matched = sum(map(shared, blocks.values()))
    return {} if numbered and matched < 0.9 * len(table.grid) else blocks


def _check_repeats(sheet: Table, names: list[str], matched: set[str]) -> None:
    if len(set(names)) == len(names):
        return
    seen: dict[str, tuple[str, ...]] = {}
    for name, row in zip(names, zip(*map(sheet.text, sheet.columns), strict=True), strict=True):
        if seen.setdefault(name, row) != row and name in matched:
            raise DataError(f'The sample sheet has different rows for "{name}". Keep one.')
