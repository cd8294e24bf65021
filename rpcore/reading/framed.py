"""A block of numbers in a frame of headings and metadata. A plain table is the simplest such."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.roles import DESCRIBES, Column
from rpcore.reading import blocks, long, orientation
from rpcore.reading.annotations import annotate, describe
from rpcore.reading.grid import EMPTY, NUMBER, TEXT, Grid, is_ordered, text_grid
from rpcore.reading.header import closing_totals, find_frame, find_remarks
from rpcore.reading.names import VENDORS, Headings, distinct, listing, short_names, suggests
from rpcore.reading.page import Page
from rpcore.reading.table import SAMPLE, Table

SUMS_UP = Column("left out", "sums up the others")

_MOST_LONG_COLUMNS = 150  # a wider table has its variables in columns already
_METADATA_ROWS = 50  # rows about the samples stand at the top of a matrix, which has many more


class Vendor(NamedTuple):
    """What a layout cannot tell of a program's table, as `vendors.toml` describes it."""

    title: str | None = None
    marks: Sequence[str] = ()
    names: Sequence[str] = ()
    own: str = "$."
    zero_gaps: bool = False


def read_framed(page: Page) -> Table:
    """Find the header and the orientation, and put the samples in rows."""
    vendor, table = _recognise(page), None
    page = find_frame(page)
    layout, has_header = page.layout, page.names_at is not None
    is_open = not layout.samples_in and has_header and not page.side
    may_be_long = layout.samples_in == "long" or (is_open and page.grid.width <= _MOST_LONG_COLUMNS)
    if may_be_long and (wide := long.pivot(page, table := _in_rows(page, vendor))):
        return _with_zero_gaps(wide, vendor)
    turned = page
    if has_header and not (page.stated or vendor.title) and orientation.has_names_last(page.body):
        order = np.roll(np.arange(page.grid.width), 1)
        turned = replace(page, grid=page.grid[:, order], header=[page.header[j] for j in order])
    if not layout.samples_in:
        is_turned = bool(vendor.names) if vendor.title else orientation.is_turned(turned)
        layout.samples_in = "columns" if is_turned else "rows"
    if layout.samples_in == "columns":
        return _with_zero_gaps(_in_columns(turned, vendor), vendor)
    long.carry_down(table := table or _in_rows(page, vendor))
    return table


def _fitting(pattern: str, header: list[str]) -> list[int]:
    """The headings that fit a vendor's pattern, also where R has turned their spaces into dots."""
    fits = re.compile(pattern.replace(" ", "[ .]"), re.I).fullmatch
    return [j for j, name in enumerate(header) if fits(name)]


def _recognise(page: Page) -> Vendor:
    """The program that is known by a row of its headings, unless the user's choices overrule it."""
    layout, top = page.layout, page.grid[:6, :200]
    for line, header in zip(top.lines[:-1].tolist(), map(top.row, range(5)), strict=False):
        for vendor in (Vendor(**entry) for entry in VENDORS["vendors"]):
            is_allowed = layout.samples_in != "rows" or not vendor.names
            fits = all(_fitting(mark, header) for mark in vendor.marks)
            if fits and is_allowed and layout.header_row in (None, line):
                layout.header_row, layout.format = line, vendor.title
                return vendor
    return Vendor()


def _in_rows(page: Page, vendor: Vendor) -> Table:
    """The table of a page that has a row for each sample."""
    is_remark = np.zeros(len(page.body), bool) if page.is_typed else find_remarks(page)
    header = pd.Series(page.header, dtype=object)
    if page.top and (is_repeated := header.duplicated(keep=False) & (header != "")).mean() > 0.3:
        # Where headings such as Area repeat, the title above them tells the variable.
        header[is_repeated] = (_spanning(page.grid.row(page.top[-1])) + " " + header).str.strip()
    table = Table(page, header.tolist(), page.body[~is_remark] if is_remark.any() else page.body)
    if is_remark.any():
        starts = (next(filter(None, page.body.row(i))) for i in np.flatnonzero(is_remark))
        table.notes.append(f"Set aside as units, remarks or totals: the rows {listing(starts)}.")
    # pandas writes its index under an empty corner.
    is_index = page.names_at is not None and not page.header[0] and table[table.columns[0]].is_whole
    stated = dict.fromkeys(range(page.side or is_index), DESCRIBES) | page.stated
    own = Column("left out", f"written by {vendor.title}, and no measurement")
    stated |= dict.fromkeys(_fitting(vendor.own, page.header), own)
    table.stated = {table.columns[j]: role for j, role in stated.items()}
    table.is_matrix = bool(page.side) or page.layout.kind == "anndata"
    if page.side:
        top = page.grid[page.top]
        annotate(table, top.T, top.column(page.side - 1), skip=page.side)
    elif page.variables.size:
        describe(table, {k: v.to_numpy() for k, v in page.variables.reindex(page.header).items()})
    return table


def _in_columns(page: Page, vendor: Vendor) -> Table:
    """The table of a page that has a column for each sample. The header is its first column."""
    page, layout, header = _below_metadata(page), page.layout, page.header
    is_sample, naming = _sample_columns(page, vendor)
    if not is_sample.any():
        raise DataError("No column holds a sample's numbers. Choose samples in rows.")
    about = _rows_about(page, is_sample)
    samples = {int(j): header[j] for j in np.flatnonzero(is_sample)}
    for name, cells in list(about.items()):  # a title may span each block
        if all(map(blocks.is_amount, {cells[j] for j in samples})):
            samples = {j: f"{cells[j]} {heading}" for j, heading in samples.items()}
            del about[name]
    heads = [] if page.names_at is None else [page.names_at]
    samples = blocks.choose_block(page, samples) if heads and len(samples) < 20_000 else samples
    theirs = blocks.mentions(samples, dict(enumerate(header))) if layout.blocks else {}
    others = [j for j in range(len(header)) if j != naming and j not in samples and j not in theirs]
    but = f", but for {listing(dict.fromkeys(header[j] for j in others))}" if others else ""
    page.notes.append(f"Each column of the file is read as a sample{but}.")

    rows = page.grid[np.r_[np.array(heads, int), page.start : len(page.grid)]]
    names, grid = _variable_names(rows, naming, header), rows[:, list(samples)].T
    titles = short_names(list(samples.values())) if vendor.title else list(samples.values())
    if titles != [header[j] for j in samples]:
        grid = text_grid([titles]).beside(grid[:, 1:])
    is_named = bool(heads) and not (names[0] and orientation.repeats(titles))  # else by its classes
    table = Table(page, [SAMPLE, *names[1:]] if is_named else names, grid)
    table.is_matrix = bool(layout.format or page.side or layout.blocks)
    table.names_from = SAMPLE if is_named else None
    table.stated = {} if layout.format else dict.fromkeys(_metadata_rows(table), DESCRIBES)
    at = np.flatnonzero(table.numeric & ~table.headings.index.isin([SAMPLE, *table.stated]))
    totals = closing_totals(grid[:, at].T, list(table.names[at]), need_proof=True)
    table.stated |= dict.fromkeys(table.names[at[totals]], SUMS_UP)
    annotate(table, rows[:, others], [header[j] for j in others], skip=len(heads))
    for j in Headings(header).where("protein") if vendor.title else ():
        for reason, prefixes in VENDORS["prefixes"].items():
            is_flagged = np.array([name.startswith(tuple(prefixes)) for name in rows.column(j)])
            table.stated |= dict.fromkeys(table.names[is_flagged], Column("left out", reason))
    table.add_text({name: [cells[j] for j in samples] for name, cells in about.items()})
    if layout.blocks and (plex := blocks.plexes(titles, str(layout.block))):
        table.add_text({"plex": plex}, Column("batch", "the plex of the TMT channels"))
    return table


def _below_metadata(page: Page) -> Page:
    """Rows at the top that lack the annotations which all the others have describe the samples."""
    filled = page.body.kinds[:, 1:3] != EMPTY
    start = page.start + (count := int(filled.any(axis=1).argmax()))
    if any(page.header) and count > 1 and filled[count:].all() and not page.body.numeric[1:3].any():
        return replace(page, top=[*page.top, *range(page.start, start)], start=start)
    return page


def _sample_columns(page: Page, vendor: Vendor) -> tuple[np.ndarray, int | None]:
    """Which columns may hold samples, and the one that names the variables."""
    body, header, expected = page.body, page.header, page.expected
    is_sample = 2 * body.counts[NUMBER] >= np.maximum(body.n_words, 1)
    if expected.new_samples:
        is_sample |= (body.n_words == 0) & [bool(h) and not suggests(h, "remark") for h in header]
    for j in Headings(header).where("annotation", "statistic"):
        is_sample[j] &= header.count(header[j]) > 1
    is_sample[[*range(page.side), *closing_totals(body.T, header)]] = False
    is_sample[[j for j, role in page.stated.items() if role == DESCRIBES]] = False
    for i in page.top:
        cells = page.grid.row(i)
        is_sample[Headings(cells).where("statistic")] = False
        if not cells[0] and all(map(blocks.is_amount, set(cells) - {""})):
            is_sample[: np.argmax(page.grid.kinds[i] != EMPTY)] = False  # left of a block's title
    if vendor.title:
        naming = [j for name in vendor.names for j in _fitting(name, header)][:1]
        is_sample[[*_fitting(vendor.own, header), *naming]] = False
        for j in _fitting("npeaks", header):  # XCMS goes on to count each group's peaks
            is_count = (body.numbers[:, j:] <= body.numbers[:, [j]]).all(axis=0)
            is_sample[j : j + np.r_[is_count, False].argmin()] = False
        return is_sample, next(iter(naming), None)

    def merit(j: int) -> tuple[int, bool, int, bool]:
        names, is_text = body.column(j), not body.numeric[j]
        is_named = suggests(header[j], "metabolite") and 2 * names.count("") < len(names)
        return expected.variables_among(names), is_named, len(set(names) - {""}), is_text

    # A first column of numbers may name the variables, as wavelengths or gene codes do.
    words = body[:, :1][body.kinds[:, 0] >= TEXT].column(0) if is_sample[0] else []
    if is_sample[0] and page.names_at is None:
        is_sample[0] = not (words and orientation.names_rows(body, 0))
    elif is_sample[0] and not expected.samples_among(header[:1]):
        is_headed = not header[0] or suggests(header[0], "identifier", "variable", "axis")
        is_known = expected.samples or merit(0)[0] or any(suggests(w, "label") for w in words)
        is_sample[0] = not (is_headed or is_known or is_ordered(body.numbers[:, 0][len(words) :]))
    options = orientation.name_columns(body)[int(is_sample[0]) :]
    return is_sample, max(options, key=merit) if len(options) > 1 else next(iter(options), None)


def _variable_names(rows: Grid, naming: int | None, header: list[str]) -> list[str]:
    names = [""] * len(rows) if naming is None else rows.column(naming)
    if naming and suggests(header[naming], "metabolite") and orientation.names_rows(rows, 0):
        # Many peaks are "Unknown". Their own codes tell them apart in any file, as counting cannot.
        for i in np.flatnonzero(pd.Index(names).duplicated(keep=False)):
            names[i] += f" ({rows.cell(i, 0)})"
    return names


def _rows_about(page: Page, is_sample: np.ndarray) -> dict[str, list[str]]:
    """The rows above the header that describe the samples."""
    first, found = int(is_sample.argmax()), dict[str, list[str]]()
    for i in page.top:
        filled, cells = page.grid.kinds[i] != EMPTY, page.grid.row(i)
        has_titles = filled.argmax() == first > 0 and filled.sum() > 1
        if has_titles or filled[is_sample].all() or page.side:
            name = next(filter(None, cells[:first][::-1]), f"Row {page.grid.lines[i]}")
            found[distinct([*found, name])[-1]] = list(_spanning(cells)) if has_titles else cells
    return found


def _spanning(titles: list[str]) -> pd.Series:
    """Each column's title, where a title holds until the next one."""
    return pd.Series([title or None for title in titles], dtype=str).ffill().fillna("")


def _metadata_rows(table: Table) -> list[str]:
    """The rows that describe the samples: as in LEfSe's layout, all above the samples' names.

    So does a row such as "age" at the top of a large matrix.
    """
    top = table.columns[:_METADATA_ROWS]
    named = [j for j, name in enumerate(top) if j and suggests(name, "identifier")]
    # With nothing below it, the row of names is simply the last of a table.
    is_below = named and top[0] != SAMPLE and table.numeric[named[0] :].sum() > named[0]
    traits = [name for name in top if suggests(name, "trait") and len(table.columns) > len(top)]
    return [*top[: named[0] if is_below else 0], *traits]


def _with_zero_gaps(table: Table, vendor: Vendor) -> Table:
    """Read zeros as gaps, if the program writes them for what it did not detect."""
    if vendor.zero_gaps and "count" not in str(table.layout.block).lower():
        is_zero = (table.grid.numbers == 0) & ~table.headings.index.isin(list(table.stated))
        if is_zero.any():
            table.grid.numbers[is_zero] = np.nan
            table.notes.append(f"Zeros are read as gaps: {vendor.title} writes 0 for non-detects.")
    return table
