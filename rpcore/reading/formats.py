"""The formats that state more than a layout can: GCT and CLS, GEO's series matrix, and Orange's."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from rpcore.data.dataset import DataError, Question
from rpcore.data.roles import DESCRIBES, STATED, Column
from rpcore.reading import framed, header
from rpcore.reading.grid import NUMBER, Grid
from rpcore.reading.names import PATTERNS, distinct, is_spelled
from rpcore.reading.page import CLS_ORDERS, Expected, Layout, Page, read_page
from rpcore.reading.source import File, Source, name_of, read_bytes, read_text
from rpcore.reading.table import FROM_SHEET, SAMPLE, Table

GEO = "a GEO series matrix"
_PAIR = re.compile(r"([^:|]{1,60}):(?!//)(.*)")
_ORANGE_ROLES = dict.fromkeys("mwS", DESCRIBES)  # the later ones win
_ORANGE_ROLES |= {"i": Column("left out", "marked to be ignored"), "c": Column("label", STATED)}


def read_file(source: Source, given: Layout, expected: Expected) -> Table:
    """Read one file of any format or layout, and put its samples in rows."""
    page = read_page(source, given, expected)
    grid, layout, corner = page.grid, page.layout, page.grid.cell(0, 0)
    if len(layout.sheets) > 1 and given.sheet is None:
        page.notes.append(f'The sheet "{layout.sheet}" was read, since it has most numbers.')
    if corner == "N_unmapped" and grid.width == 4 and len(set(grid.row(0))) == 2:
        raise DataError("These are STAR's counts of one sample. Join all samples in one table.")
    if layout.header_row is not None:
        return framed.read_framed(page)
    if corner in ("#1.2", "#1.3") and len(grid) > 3 and layout.samples_in != "rows":
        return _read_gct(page)
    if corner.startswith(("!Series_", "!Sample_")):
        return _read_series_matrix(page)
    if layout.samples_in != "columns" and (table := _read_orange(page)):
        return table
    section = _section(grid)
    table = framed.read_framed(replace(page, grid=section or grid))
    for field in table.texts(5) if section else ():
        if all(map(_PAIR.fullmatch, field.text)):  # as in mwTab, one row may hold all factors
            table.stated[field.name] = Column("left out", "split into its factors")
            table.add_text(_characteristics([cell.split("|") for cell in field.text]))
    return table


def read_one_of_several(source: Source, given: Layout, expected: Expected) -> Table:
    """`read_file`, with messages that say which file they are about."""
    try:
        return read_file(source, given, expected)
    except DataError as error:  # the answer to a question would be taken for one about the table
        text = f"{error.text} Make that plain in it." if isinstance(error, Question) else error
        raise DataError(f"In {name_of(source)}: {text}") from error


def _section(grid: Grid) -> Grid | None:
    """The table between lines such as TABLE_BEGIN and TABLE_END, if the file has them."""
    lone = np.flatnonzero(~grid.kinds[:, 1:3].any(axis=1))
    cells = zip(lone, grid[:, :1][lone].column(0), strict=True)
    marks = [i for i, cell in cells if re.fullmatch(r"(?i).*(table|data)_(begin|start|end)", cell)]
    return grid[marks[0] + 1 : [*marks, None][1]].trimmed() if marks else None


def _characteristics(samples: list) -> dict[str, list[str]]:
    """A column for each key in the samples' cells, such as "age: 40", in whatever order."""
    found: dict[str, list[str]] = defaultdict(lambda: [""] * len(samples))
    for i, cells in enumerate(samples):
        pairs = [match for cell in cells if (match := _PAIR.fullmatch(cell.strip()))]
        for key, pair in zip(distinct([pair[1].strip() for pair in pairs]), pairs, strict=True):
            found[key][i] = pair[2].strip()
    return found


def _as_matrix(page: Page, title: str, grid: Grid, n_annotations: int = 0) -> Table:
    """Read a grid that has a header, the variables' names, their annotations and the samples."""
    layout = replace(page.layout, format=title, header_row=int(grid.lines[0]), samples_in="columns")

    stated = dict.fromkeys(range(1 + n_annotations), DESCRIBES)
    if len(grid) > 1:
        return framed.read_framed(replace(page, grid=grid, layout=layout, stated=stated))
    return Table(replace(page, layout=layout), [SAMPLE], grid[:, 1:].T)  # a sample sheet


def _read_gct(page: Page) -> Table:
    grid, line = page.grid, " ".join(page.grid[:, :4].row(1)).strip()
    if not re.fullmatch(r"\d{1,9} \d{1,9}( \d{1,9} \d{1,9})?", line):
        raise DataError("Line 2 of a GCT file must count its rows and samples. Export it again.")
    rows, samples, annotations, metadata = [*map(int, line.split()), 1, 0][:4]
    if (len(grid) - 3 - metadata, grid.places[-1] - 1 - annotations) != (rows, samples):
        size = f"{rows:,} rows and {samples:,} samples"
        raise DataError(f"Line 2 announces {size}, but the file has others. Copy it again.")
    table = _as_matrix(page, "GCT", grid[2:], int((grid.places <= 1 + annotations).sum()) - 1)
    table.stated |= dict.fromkeys(table.columns[1 : 1 + metadata], DESCRIBES)
    return table


def _read_series_matrix(page: Page) -> Table:
    grid, keys = page.grid, page.grid.column(0)
    if keys[-1] != "!series_matrix_table_end" or not (matrix := _section(grid)) or matrix.width < 2:
        raise DataError("The GEO series matrix is cut short. Download it again.")
    table, samples = _as_matrix(page, GEO, matrix), matrix.row(0)[1:]
    channels, others = defaultdict(list), dict[str, list[str]]()
    for i in (i for i, key in enumerate(keys) if key.startswith("!Sample_")):
        cells = grid.row(i)[1 : 1 + len(samples)]
        name = keys[i].removeprefix("!Sample_").removesuffix("_ch1").replace("_", " ")
        if name.startswith("characteristics") and any(":" in cell for cell in cells):
            channels[name.removeprefix("characteristics")].append(cells)
        elif len(set(cells)) > 1 and cells != samples:
            others[distinct([*others, name])[-1]] = cells
    for channel, rows in channels.items():
        found = _characteristics(list(zip(*rows, strict=True)))
        table.add_text({key + channel: cells for key, cells in found.items()})
    table.add_text(others)
    return table


def _read_orange(page: Page) -> Table | None:
    """Each column has a type and a role, in two rows under its name or in letters before it."""
    grid, is_prefixed = page.grid, re.compile(PATTERNS["orange_prefix"]).match
    types = grid.row(1) if len(grid) > 3 and NUMBER not in grid.kinds[1] else []
    # A discrete variable may list its values in place of a type.
    listed = [cell for cell in types if cell and " " not in cell]
    if listed and all(is_spelled(cell, "orange_type") for cell in listed):
        start = 3 if grid.lines[2] == grid.lines[1] + 1 else 2  # a blank row is not in the grid
        cells = grid.row(2) if start == 3 else [""] * grid.width
        flags = [[word for word in cell.split() if "=" not in word] for cell in cells]
        if not all(is_spelled(word, "orange_flag") for own in flags for word in own):
            return None
        names, strings = grid.row(0), ["S" * is_spelled(cell, "orange_string") for cell in types]
        letters = [strings[j] + "".join(word[0] for word in own) for j, own in enumerate(flags)]
    elif len(grid) > 1 and any(map(is_prefixed, [*grid[:, :100].row(0), grid.cell(0, -1)])):
        parts = [cell.split("#", 1) if is_prefixed(cell) else ["", cell] for cell in grid.row(0)]
        start, (letters, names) = 1, map(list, zip(*parts, strict=True))
    else:
        return None
    header.check_widths(page, grid[start:], has_header=False)
    layout = replace(page.layout, format="Orange", header_row=int(grid.lines[0]), samples_in="rows")
    table = Table(replace(page, layout=layout), names, grid[start:])
    for letter, role in _ORANGE_ROLES.items():
        table.stated |= dict.fromkeys(table.names[[letter in own for own in letters]], role)
    return table


def is_cls(source: Source) -> bool:
    """Whether this is a CLS file, which has the class of each sample of a matrix in turn."""
    start = read_bytes(source, 200) if isinstance(source, File) else b""
    return re.match(rb"(\xef\xbb\xbf)?\s*\d+[ \t]+\d+[ \t]+1\s*#", start) is not None


def add_cls(table: Table, file: File) -> None:
    """Add the classes of a CLS file. GSEA and GenePattern differ in what its codes mean."""
    names, labels = map(str.split, (read_text(file) + "\n").split("#", 1)[1].split("\n", 1))
    if len(labels) != len(table):
        raise DataError(f"The CLS file has {len(labels):,} labels for {len(table):,} samples.")
    by_appearance = dict(zip(dict.fromkeys(labels), names, strict=False))
    by_codes = {str(code): name for code, name in enumerate(names)}
    options = [dict(zip(names, names, strict=True)), by_appearance, by_codes]
    if not (fitting := [each for each in options if each.keys() >= set(labels)]):
        raise DataError("Lines 2 and 3 name different numbers of classes. Mend the CLS file.")
    if fitting == [by_appearance, by_codes] and by_appearance != by_codes:
        table.layout.cls_orders = CLS_ORDERS
        code = next(code for code in labels if by_appearance[code] != by_codes[code])
        if table.layout.cls_order is None:
            answers = {f'"{by_appearance[code]}", as in GSEA': {"cls_order": "appearance"}}
            answers[f'"{by_codes[code]}", as in GenePattern'] = {"cls_order": "codes"}
            raise Question(f"What does the code {code} mean in the CLS file?", answers)
        fitting = [by_codes if table.layout.cls_order == "codes" else by_appearance]
    table.add_text({"class": [fitting[0][code] for code in labels]}, FROM_SHEET)
