"""Whether samples run down or across. Known names decide before any guess."""

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.reading.blocks import find_blocks, mentions
from rpcore.reading.grid import NUMBER, TEXT, Grid, count_values, is_ordered, is_whole
from rpcore.reading.names import Headings, alike, classes_in_names, is_spelled, listing, suggests
from rpcore.reading.page import ORIENTATIONS, Page
from rpcore.reading.table import MOST_CLASSES, Table

_GLANCE = 3000  # names on each side are enough to judge by


def is_turned(page: Page) -> bool:
    """Whether the samples are in columns: by the expected variables, the samples, or a guess."""
    if page.side:
        return _is_frame_turned(page)
    expected, top, columns = page.expected, page.grid[:_GLANCE], name_columns(page.body)
    named = list(filter(None, page.header))
    has_classes_across = len(named) > 4 and 2 * len(set(named[1:_GLANCE])) < len(named[:_GLANCE])
    across = expected.variables_among(page.header[has_classes_across:])
    for part in (top, page.grid) if across < len(expected.variables) else ():
        if any(expected.variables_among(part.column(j)) > across for j in columns):
            return True
    if across:
        return False
    in_block = _names_in_block(page.header)
    across = max(map(expected.samples_among, (named[1:], in_block)))
    down = max(expected.samples_among(top.column(j)) for j in columns)
    if across > 1 or down > 1:
        # Numbered rows and numbered columns both match a numbered sheet: the fuller match wins.
        width = min(len(in_block) or top.width, _GLANCE)
        return across**2 / width > down**2 / min(len(page.body), _GLANCE)
    return _looks_turned(page, has_classes_across, len(in_block) > 3)


def _is_frame_turned(page: Page) -> bool:
    """Judge a frame by the names that are known, or else by which side speaks of samples."""
    side, expected = page.side, page.expected
    keys = page.grid[[*page.top, page.names_at]].column(side - 1)
    left = [name for name in page.header[:side] if name not in keys]
    # Each side has its headings, and its lists of names.
    top = keys, [page.header[side:]]
    edge = left, [page.body[:_GLANCE].column(j) for j in range(side)]

    def evidence(samples: tuple, variables: tuple) -> tuple[int, int, int]:
        known = max(expected.variables_among([*names, *samples[0]]) for names in variables[1])
        fitting = sum(suggests(name, "label", "covariate", "sample") for name in samples[0])
        fitting += sum(suggests(name, "annotation", "analyte") for name in variables[0])
        return max(map(expected.samples_among, samples[1])), known, fitting

    if (turned := evidence(top, edge)) == (upright := evidence(edge, top)):
        raise where_are_the_samples("Both sides of the numbers have headings.", page.grid)
    return turned > upright


def where_are_the_samples(doubt: str, grid: Grid) -> Question:
    """The question to ask, with the file's corner to answer it by."""
    corner = grid[:8, :10]
    cells = pd.DataFrame(map(corner.row, range(len(corner))), corner.lines, corner.places)
    titles = "A row for each", "A column for each", "A row for each sample and variable"
    answers = {title: {"samples_in": way} for title, way in zip(titles, ORIENTATIONS, strict=True)}
    return Question(f"{doubt} Where are the samples?", answers, cells)


def _names_in_block(header: list[str]) -> list[str]:
    """The samples that have several columns each, if any do."""
    headings = dict(enumerate(header[:_GLANCE]))
    block = next(iter(find_blocks(headings).values()), {})
    has_several = block and len(mentions(block, headings)) > 1.5 * len(block)
    return list(block.values()) if has_several else []


def _looks_turned(page: Page, has_classes_across: bool, has_blocks: bool) -> bool:
    """Whether no column looks like the label, and a row does or the rows are plainly variables."""
    body, header, corner = page.body, page.header, page.header[0]
    text = np.flatnonzero(~body.numeric)
    label_rows = _label_rows(page, text[0] if len(text) else 0)
    repeating = {j for j in text[:20] if repeats(body.column(j))}
    ends = [body.cell(i, j) for i in (0, -1) for j in {0, *text[:2]}]
    if any(is_spelled(name, "summary_row") for name in ends):
        return True
    # A named row of classes outweighs annotations that repeat, such as a gene's type.
    if page.names_at is None or any(label_rows):
        return bool(label_rows) and not (page.names_at is None and repeating)
    headings = Headings(header)
    annotations = set(headings.where("annotation"))
    is_taxonomy = any(header[j].lower() == "phylum" for j in annotations)
    labels = set() if is_taxonomy else set(headings.where("label")) - annotations - {0}
    if suggests(corner, "feature") or any(is_spelled(name, "feature_code") for name in ends):
        # Genes too may be what is classified, but then a column says so.
        return not any(suggests(header[j], "outcome") or body.numeric[j] for j in labels)
    if labels or (has_blocks and not body.numeric[0]):
        return not labels
    if repeating - annotations and not is_taxonomy:
        return False
    is_named = not body.numeric[0] or is_ordered(body.numbers[:, 0])
    # Numbers under "ppm" or "length" are measurements, if a column at either end could be classes.
    may_have_label = _are_coded(body.numbers[:, [0, min(1, body.width - 1), -1]]).any()
    is_annotated = len(annotations) > 1 and (is_named or is_whole(body.numbers[:, :1])[0])
    is_axis = suggests(corner, "axis") and (is_named or not may_have_label)
    lists_variables = not body.numeric[0] and (has_classes_across or suggests(corner, "variable"))
    heads_samples = is_named and not may_have_label and classes_in_names(header[1:_GLANCE])
    signs = label_rows, is_axis, lists_variables, heads_samples
    return any(signs) or bool(repeating and (not corner or is_annotated))


def _label_rows(page: Page, side: int) -> list[bool]:
    """For each row that may hold classes, whether it is named so, in words and below the header."""
    grid = page.grid[np.unique(np.r_[: min(len(page.grid), _GLANCE), len(page.grid) - 1])]
    measured = grid[:, page.body.numeric & (np.arange(grid.width) != side)]
    is_wordy, found = 2 * measured.T.n_words > measured.width, []
    for i in {*range(min(20, len(grid))), len(grid) - 1, *np.flatnonzero(is_wordy)[:100]}:
        name = grid.cell(i, side)
        has_words = is_wordy[i] and grid.kinds[i, side] >= TEXT and not suggests(name, "unit")
        if (has_words or suggests(name, "label")) and repeats(measured.row(i)):
            found.append(bool(has_words and suggests(name, "label") and i >= page.start))
    return found


def names_rows(body: Grid, j: int) -> bool:
    """Whether a column holds distinct names, or more steps of an axis than chance puts in order."""
    if not body.numeric[j]:
        return len(set(names := body[:_GLANCE].column(j))) == len(names)
    steps = body.numbers[:, j][body.kinds[:, j] == NUMBER]
    return len(steps) > 8 and bool(is_ordered(steps))


def has_names_last(body: Grid) -> bool:
    """Whether the last column names the rows, while the first holds measurements."""
    is_possible = body.numeric[0] and names_rows(body, -1) and not names_rows(body, 0)
    return bool(is_possible and not _are_coded(body.numbers[:, :1])[0])


def _are_coded(values: np.ndarray) -> np.ndarray:
    """Which columns hold a few whole numbers, as classes do."""
    return is_whole(values) & np.isin(count_values(values), range(2, min(10, len(values) // 2)))


def repeats(cells: list[str]) -> bool:
    """Whether the cells repeat as the names of classes do."""
    return 2 <= len(set(cells) - {""}) <= min((len(cells) - cells.count("")) / 2, MOST_CLASSES)


def name_columns(body: Grid) -> list[int]:
    """The columns that may name the rows: the first, and the first few of text."""
    return [0, *(j for j in np.flatnonzero(~body.numeric)[:8] if j)]


def doubt_about(table: Table, label: str | None) -> str | None:
    """A sentence that says why the table's rows may be no samples, if anything suggests that."""
    names, way, is_told = table.index[:200], table.layout.samples_in, alike(label, table.columns)

    kinds = ("annotation", "any_trait") if way == "columns" and not table.sample_sheet else ()
    odd = [n for n in names if is_spelled(n, "feature_code", "peak_code") or suggests(n, *kinds)]
    if 3 * len(odd) > len(names) and not (is_told and way == "rows"):
        return f"The samples would be named like variables: {listing(odd, 3)}."
    for field in table.fields(() if is_told else table.label_candidates[:1]):
        if field.suggests("adduct") or is_spelled(field.text[0], "ion_name"):
            return f'The label would be "{field.name}", which describes a molecule.'
    return None
