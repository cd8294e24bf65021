"""A block of numbers in a frame of headings and metadata. A plain table is the simplest such."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import DESCRIBES, Column
from rpcore.data.words import counted
from rpcore.reading.annotations import describe, flag_proteins, with_annotations
from rpcore.reading.blocks import Block, amount_rank, choose_block, of_samples, plexes
from rpcore.reading.grid import EMPTY, NUMBER, OVERFLOW, TEXT, Grid
from rpcore.reading.header import Frame, drop_remarks, find_frame
from rpcore.reading.long import carry_down, may_be_keyed, pivot
from rpcore.reading.names import listing, short_names
from rpcore.reading.orientation import (
    Expected,
    detect_orientation,
    has_names_last,
    name_columns,
    names_rows,
    repeats,
)
from rpcore.reading.page import Page
from rpcore.reading.summaries import is_ordered, is_whole
from rpcore.reading.table import SAMPLE, Table, make_table
from rpcore.reading.vendors import Vendor, matching, recognise
from rpcore.reading.vocabulary import Heading, Headings, suggests

_METADATA_ROWS = 50  # rows about the samples stand at the top of a matrix, which has many more
_MOST_SAMPLES_IN_BLOCKS = 20_000
PLEX = Column("batch", "the plex of the TMT channels")


def read_framed(page: Page, expected: Expected) -> Table:
    """Find the header and the orientation, and put the samples in rows."""
    vendor, line = recognise(page.grid)
    given, notes = page.layout, list[str]()
    if given.header_row not in (None, line) or (vendor.turned and given.samples_in == "rows"):
        vendor, line = Vendor(), None  # the user overrules the format
    frame = find_frame(page, given.header_row if line is None else line, expected.names, notes)
    layout = replace(given, header_row=frame.line, format=vendor.title or given.format)
    if vendor.title:
        notes.append(f"The file is read in the format of {vendor.title}.")
    in_rows = cache(lambda: _in_rows(page, frame, vendor, expected, notes))
    is_open = given.samples_in is None and frame.line and not frame.side
    may_be_long = given.samples_in == "long" or (is_open and may_be_keyed(frame.body))
    if may_be_long and (table := pivot(in_rows(), expected)):
        layout = replace(table.layout, header_row=frame.line, format=layout.format)
        return _finished(replace(table, layout=layout), vendor)
    turned = frame
    if frame.line and not (page.stated or vendor.title) and has_names_last(frame.body):
        turned = frame.in_order(np.roll(np.arange(len(frame.header)), 1))
    orientation = given.samples_in or (vendor.title and ("columns" if vendor.turned else "rows"))
    layout = replace(layout, samples_in=orientation or detect_orientation(turned, expected))
    page = replace(page, layout=layout)
    if layout.samples_in == "columns":
        return _finished(in_columns(page, turned, vendor, expected, notes), vendor)
    return carry_down(replace(in_rows(), layout=layout))


def _in_rows(
    page: Page, frame: Frame, vendor: Vendor, expected: Expected, notes: list[str]
) -> Table:
    body, notes, names = frame.body, list(notes), frame.header
    if not page.is_typed:
        body = drop_remarks(body, names, notes, expected.new_samples)
    table = make_table(page.name, page.layout, names, body, notes)
    # pandas writes its index under an empty corner.
    is_index = frame.line and not names[0] and table.numeric[0] and is_whole(body.numbers[:, :1])[0]
    stated = dict.fromkeys(range(frame.side or int(is_index)), DESCRIBES) | page.stated
    if vendor.title:
        own = Column("left out", f"written by {vendor.title}, and no measurement")
        stated |= dict.fromkeys(matching(vendor.own, names), own)
    table = replace(table, stated={table.columns[j]: role for j, role in stated.items()})
    if frame.side:
        top = frame.grid.rows(frame.top)
        table = with_annotations(table, top.T, top.column(frame.side - 1), skip=frame.side)
    elif page.variables.size:
        table = describe(table, {k: v.to_numpy() for k, v in page.variables.reindex(names).items()})
    return replace(table, is_matrix=bool(frame.side) or page.layout.kind == "anndata")


def in_columns(
    page: Page, frame: Frame, vendor: Vendor, expected: Expected, notes: list[str]
) -> Table:
    """Turn the table. The header becomes its first column, and the rows above it the next."""
    frame = _below_metadata(frame)
    grid, body, header = frame.grid, frame.body, frame.header
    is_sample, naming = _sample_columns(page, frame, vendor, expected)
    if not is_sample.any():
        raise DataError("No column holds a sample's numbers. Choose samples in rows.")
    about = _rows_about(frame, is_sample)
    headings = {int(j): header[j] for j in np.flatnonzero(is_sample)}
    for name, cells in list(about.items()):  # a title may span each block
        if all(amount_rank(cell)[0] < np.inf for cell in {cells[j] for j in headings}):
            headings = {j: f"{cells[j]} {heading}" for j, heading in headings.items()}
            del about[name]
    samples, blocks, block = headings, dict[str, Block](), None
    if frame.line and len(headings) <= _MOST_SAMPLES_IN_BLOCKS:
        samples, blocks, block = choose_block(headings, body, page.layout.block, bool(vendor.title))
    if block:
        notes.append(f'The values are those of the columns "{block}".')
    taken = {naming, *samples, *(of_samples(samples, dict(enumerate(header))) if block else ())}
    others = np.array([j for j in range(len(header)) if j not in taken], dtype=int)
    if len(others):
        notes.append(
            f"Not read as samples: {counted(len(others), 'column')} of annotations or row numbers "
            f"({listing(dict.fromkeys(header[j] for j in others))})."
        )
    notes.append("Each column of the file is read as a sample.")

    rows = grid.rows(slice(frame.start - (has_names := frame.names_at == frame.start - 1), None))
    names = _variable_names(rows, naming, header, vendor)
    values, at = rows.columns(np.array(list(samples))).T, list(samples)
    renamed = short_names(list(samples.values())) if vendor.title else list(samples.values())
    is_renamed = frame.line and (not has_names or renamed != [header[j] for j in at])
    if has_names and is_renamed:
        rows, values, names = rows.rows(slice(1, None)), values.columns(slice(1, None)), names[1:]
    elif has_names and not (names[0] and repeats(renamed)):  # else the header holds classes
        names[0] = SAMPLE
    if not (page.is_typed or page.layout.format or is_renamed):
        values = drop_remarks(values, names, notes, expected.new_samples)
        at = np.searchsorted(grid.places, values.lines).tolist() if len(values) < len(at) else at
    layout = replace(page.layout, blocks=tuple(blocks), block=block)
    table = make_table(page.name, layout, names, values, notes)
    skip = int(has_names and not is_renamed)
    table = with_annotations(table, rows.columns(others), [header[j] for j in others], skip)
    stated = _metadata_rows(table) | table.stated
    if vendor.title:
        stated |= flag_proteins(table, rows, header)
    table = replace(table, stated=stated, is_matrix=bool(layout.format or frame.side or block))
    if is_renamed:
        table = table.with_text({SAMPLE: renamed})
        table = replace(table, names_from=table.columns[-1])
    elif skip and names[0] == SAMPLE:
        table = replace(table, names_from=SAMPLE if layout.format or about else None)
    table = table.with_text({name: [cells[j] for j in at] for name, cells in about.items()})
    plex = block and plexes(renamed, block)
    return table.with_text({"plex": plex}, PLEX) if plex else table


def _below_metadata(frame: Frame) -> Frame:
    """Rows at the top that lack the annotations which all the others have describe the samples."""
    filled = frame.body.kinds[:, 1:3] != EMPTY
    count = int(filled.any(axis=1).argmax())
    if frame.line and count > 1 and filled[count:].all() and not frame.body.numeric[1:3].any():
        top = np.r_[frame.top, frame.start : frame.start + count]
        return replace(frame, top=top, start=frame.start + count)
    return frame


def _sample_columns(
    page: Page, frame: Frame, vendor: Vendor, expected: Expected
) -> tuple[np.ndarray, int | None]:
    """Which columns may hold samples, and the one that names the variables."""
    body, header, side = frame.body, frame.header, frame.side
    numbers, words = body.count(NUMBER), body.count(TEXT, OVERFLOW)
    is_sample = (numbers > 0) & (2 * numbers >= words)
    if expected.new_samples:
        is_sample |= (words == 0) & [bool(h) and not suggests(h, Heading.REMARK) for h in header]
    for j in Headings(header).where(Heading.ANNOTATION, Heading.STATISTIC):
        is_sample[j] &= header.count(header[j]) > 1
    is_sample[[*range(side), *(j for j, role in page.stated.items() if role == DESCRIBES)]] = False
    for i in frame.top:
        cells = frame.grid.row(i)
        is_sample[Headings(cells).where(Heading.STATISTIC)] = False
        if not cells[0] and all(amount_rank(cell)[0] < np.inf for cell in set(cells) - {""}):
            is_sample[: np.argmax(frame.grid.kinds[i] != EMPTY)] = False  # left of a block's title
    if vendor.title:
        naming = next((j for name in vendor.names for j in matching(name, header)), None)
        is_sample[[*matching(vendor.own, header), *[naming] * (naming is not None)]] = False
        for j in matching("npeaks", header):  # XCMS goes on to count each group's peaks
            is_count = (body.numbers[:, j:] <= body.numbers[:, [j]]).all(axis=0)
            is_sample[j : j + np.r_[is_count, False].argmin()] = False
        return is_sample, naming

    def merit(j: int) -> tuple[int, bool, int, bool]:
        names = body.column(j)
        count = len(set(names) - {""})
        is_named = suggests(header[j], Heading.METABOLITE) and 2 * names.count("") < len(names)
        return expected.variables_among(names), is_named, count, not body.numeric[j]

    if is_sample[0] and not frame.line:
        is_sample[0] = not (TEXT in body.kinds[:, 0] and names_rows(body, 0))
    elif is_sample[0] and not expected.samples_among(header[:1]):
        is_sample[0] = not (expected.samples or merit(0)[0] or _starts_with_names(header[0], body))
    options = name_columns(body)[int(is_sample[0]) :]
    return is_sample, max(options, key=merit) if len(options) > 1 else next(iter(options), None)


def _starts_with_names(corner: str, body: Grid) -> bool:
    """Whether a first column of numbers names the variables, as wavelengths or gene codes do."""
    if not corner or suggests(corner, Heading.IDENTIFIER, Heading.VARIABLE, Heading.AXIS):
        return True
    words = body.columns(slice(1)).rows(body.kinds[:, 0] >= TEXT).column(0)
    if any(suggests(cell, Heading.LABEL) for cell in words):
        return True
    return names_rows(body, 0) or bool(body.numeric.all() and is_ordered(body.numbers[:, 0]))


def _variable_names(rows: Grid, naming: int | None, header: list[str], vendor: Vendor) -> list[str]:
    if naming is None:
        return [str(i) for i in range(len(rows))] if vendor.title else [""] * len(rows)
    names = rows.column(naming)
    if naming and suggests(header[naming], Heading.METABOLITE) and names_rows(rows, 0):
        # Many peaks are "Unknown". Their own codes tell them apart in any file, as counting cannot.
        shared = pd.Index(names).duplicated(keep=False)
        return [
            f"{n} ({c})" if s else n for n, c, s in zip(names, rows.column(0), shared, strict=True)
        ]
    return names


def _rows_about(frame: Frame, is_sample: np.ndarray) -> dict[str, list[str]]:
    """The rows above the header that describe the samples. A cell holds until the next one."""
    grid, first, found = frame.grid, int(is_sample.argmax()), {}
    for i in frame.top:
        filled, cells = grid.kinds[i] != EMPTY, grid.row(i)
        is_spanning = filled[first] and not filled[:first].any() and first and filled.sum() > 1
        if filled[is_sample].all() or is_spanning or frame.side:
            name = next(filter(None, cells[:first][::-1]), f"Row {grid.lines[i]}")
            spread = pd.Series(cells).replace("", None).ffill().fillna("").tolist()
            found[name if name not in found else f"{name} (2)"] = spread if is_spanning else cells
    return found


def _metadata_rows(table: Table) -> dict[str, Column]:
    """As in LEfSe's layout, all that stands above the row of sample names describes the samples.

    So does a row such as "age" at the top of a large matrix.
    """
    top = table.columns[:_METADATA_ROWS]
    named = [j for j, name in enumerate(top) if suggests(name, Heading.IDENTIFIER)]
    end = next((j for j in named if j), 0) if top[:1] != [SAMPLE] else 0
    # With nothing below it, the row of names is simply the last of a table.
    end = end if table.numeric[end:].sum() > end else 0
    traits = [name for name in top if suggests(name, Heading.TRAIT)]
    is_large = len(table.columns) > _METADATA_ROWS
    found = [] if table.layout.format else [*top[:end], *(traits if is_large else [])]
    return dict.fromkeys(found, DESCRIBES)


def _finished(table: Table, vendor: Vendor) -> Table:
    values = table.grid.numbers
    is_zero = (
        (values == 0) & [name not in table.stated for name in table.columns]
        if vendor.zero_gaps
        else None
    )
    if is_zero is None or "count" in str(table.layout.block).lower() or not is_zero.any():
        return table
    note = f"Zeros are read as gaps: {vendor.title} writes 0 for what it did not detect."
    grid = replace(table.grid, numbers=np.where(is_zero, np.nan, values))
    return replace(table, grid=grid, notes=[*table.notes, note])
