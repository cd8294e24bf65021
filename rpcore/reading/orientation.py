"""Whether samples run down or across."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.reading.blocks import find_blocks, of_samples
from rpcore.reading.grid import NUMBER, OVERFLOW, TEXT, Grid
from rpcore.reading.header import Frame
from rpcore.reading.layout import ORIENTATIONS
from rpcore.reading.limits import MOST_CLASSES
from rpcore.reading.matching import match_by_affix, match_directly, shared
from rpcore.reading.names import classes_in_names, fold, fold_all
from rpcore.reading.summaries import count_values, is_ordered, is_whole
from rpcore.reading.vocabulary import SUMMARY_ROW, Heading, Headings, suggests

_NAME_COLUMNS, _TEXT_COLUMNS, _TOP_ROWS = 8, 20, 20
_COMPARED = 3000  # names on each side are enough to see which side a sample sheet matches
_SEARCHED = 500  # and these, where each is searched for the sheet's names
_AXIS_STEPS = 8  # so many numbers are seldom in order by chance
# Ensembl, Illumina and Affymetrix identifiers, and numbered taxa.
FEATURE_CODE = re.compile(r"ENS[A-Z]*[GT]\d{11}.*|cg\d{8}|ILMN_\d+|.+_at|(?i:otu|asv)_?\d+")


@dataclass(frozen=True)
class Expected:
    """What a file may be expected to contain.

    Attributes:
        variables: folded names of columns: the label, or the variables of a model.
        samples: a sample sheet's columns of names.
        decimal: the usual decimal mark, which counts only where the file leaves it open.
        names_from: the column that the user has chosen to name the samples.
        new_samples: whether every sample counts, even one without a value.
    """

    variables: frozenset[str] = frozenset()
    samples: list[list[str]] = field(default_factory=list)
    decimal: str | None = None
    new_samples: bool = False
    names_from: str | None = None

    @property
    def names(self) -> frozenset[str]:
        return self.variables or frozenset(fold(name) for names in self.samples for name in names)

    def variables_among(self, names: list[str]) -> int:
        return len(self.variables.intersection(fold_all(names))) if self.variables else 0

    def samples_among(self, names: list[str]) -> int:
        names, counts = names[:_COMPARED], [0]
        for theirs in self.samples:
            counts.append(shared(match_directly(names, theirs)))
            # Numbers lie inside the names of variables too.
            if counts[-1] < 2 and not "".join(theirs).isdigit():
                counts.append(shared(match_by_affix(names[:_SEARCHED], theirs)))
        return max(counts)


def detect_orientation(frame: Frame, expected: Expected) -> str:
    """Where the samples are, "rows" or "columns". Known names decide before any guess."""
    grid, body, header = frame.grid, frame.body, frame.header if frame.line else []
    if frame.side:
        return _orientation_of_frame(frame, expected)
    named = [name for name in header if name]
    classes_across = len(named) > 4 and len(set(named[1:])) <= (len(named) - 1) / 2
    if expected.variables:
        across = expected.variables_among(header[classes_across:])
        for part in (grid.rows(slice(_COMPARED)), grid) if across < len(expected.variables) else ():
            if any(expected.variables_among(part.column(j)) > across for j in name_columns(body)):
                return "columns"
        if across:
            return "rows"
    if expected.samples:
        top = grid.rows(slice(_COMPARED))
        in_block = _names_in_block(header)
        across = max(map(expected.samples_among, (named[1:], in_block)))
        down = max(expected.samples_among(top.column(j)) for j in name_columns(body))
        # Numbered rows and numbered columns both match a numbered sheet: the fuller match wins.
        if across > 1 or down > 1:
            width = min(len(in_block or grid.places), _COMPARED)
            return "columns" if across**2 / width > down**2 / min(len(body), _COMPARED) else "rows"
    return "columns" if _looks_turned(grid, body, header, classes_across) else "rows"


def _orientation_of_frame(frame: Frame, expected: Expected) -> str:
    """By the names that are known, or else by which side's headings speak of samples."""
    side, body, top = frame.side, frame.body.rows(slice(_COMPARED)), frame.grid.rows(frame.top)
    keys = [*top.column(side - 1), frame.grid.cell(frame.names_at or 0, side - 1)]
    left = [name for name in frame.header[:side] if name not in keys]
    across, down = [frame.header[side:]], [body.column(j) for j in range(side)]

    def evidence(
        of_samples: list[str], samples: list, of_variables: list[str], variables: list
    ) -> tuple:
        known = max(expected.variables_among([*names, *of_samples]) for names in variables)
        fitting = Headings(of_samples).where(Heading.LABEL, Heading.COVARIATE, Heading.SAMPLE)
        annotations = Headings(of_variables).where(Heading.ANNOTATION, Heading.ANALYTE)
        return max(map(expected.samples_among, samples)), known, len(fitting) + len(annotations)

    rows, columns = evidence(left, down, keys, across), evidence(keys, across, left, down)
    if rows == columns:
        raise where_are_the_samples("Both sides of the numbers have headings.", frame.grid)
    return "rows" if rows > columns else "columns"


def _names_in_block(header: list[str]) -> list[str]:
    """The samples that have several columns each, if any do."""
    headings = dict(enumerate(header[:_COMPARED]))
    block = next(iter(find_blocks(headings).values()), {})
    has_several = block and len(of_samples(block, headings)) > 1.5 * len(block)
    return list(block.values()) if has_several else []


def where_are_the_samples(doubt: str, grid: Grid) -> Question:
    corner = grid.rows(slice(8)).columns(slice(10))
    cells = pd.DataFrame([corner.row(i) for i in range(len(corner))], corner.lines, corner.places)
    titles = "A row for each", "A column for each", "A row for each sample and variable"
    answers = {title: {"samples_in": way} for title, way in zip(titles, ORIENTATIONS, strict=True)}
    return Question(f"{doubt} Where are the samples?", answers, cells)


def _looks_turned(grid: Grid, body: Grid, header: list[str], classes_across: bool) -> bool:
    """Whether no column looks like the label, and a row does or the rows are plainly variables."""
    text = np.flatnonzero(~body.numeric)
    label_rows = _label_rows(grid, body, text)
    ends = [body.cell(i, j) for i in (0, -1) for j in {0, *text[:2]}]
    # A named row of classes outweighs annotations that repeat, such as a gene's type.
    if (header and any(label_rows)) or any(map(SUMMARY_ROW.fullmatch, ends)):
        return True
    if not header:
        return bool(label_rows) and not any(repeats(body.column(j)) for j in text[:_TEXT_COLUMNS])

    headings = Headings(header)
    annotations = set(headings.where(Heading.ANNOTATION))
    is_taxonomy = any(header[j].lower() == "phylum" for j in annotations)
    labels = set() if is_taxonomy else set(headings.where(Heading.LABEL)) - annotations - {0}
    corner = header[0]
    if suggests(corner, Heading.FEATURE) or any(map(FEATURE_CODE.fullmatch, ends)):
        # Genes too may be what is classified, but then a column says so.
        return not any(suggests(header[j], Heading.OUTCOME) or body.numeric[j] for j in labels)
    if labels:
        return False
    if len(_names_in_block(header)) > 3 and not body.numeric[0]:
        return True
    repeating = {j for j in text[:_TEXT_COLUMNS] if repeats(body.column(j))}
    if repeating - annotations and not is_taxonomy:
        return False
    numbers = body.columns(np.array([min(1, len(header) - 1), -1, 0])).numbers
    coded = _coded(numbers)
    # Numbers under "ppm" or "length" are measurements, if a column at either end could be classes.
    is_named = not body.numeric[0] or is_ordered(numbers[:, 2])
    if suggests(corner, Heading.AXIS) and (is_named or not coded.any()):
        return True
    if repeating and (not corner or (len(annotations) > 1 and (is_named or is_whole(numbers)[2]))):
        return True
    if not body.numeric[0] and (classes_across or suggests(corner, Heading.VARIABLE)):
        return True
    # ctrl_1 and ko_1 are samples.
    in_names = len(header) < _COMPARED and classes_in_names(header[1:]) is not None
    return bool(label_rows or (in_names and is_named and not coded.any()))


def _label_rows(grid: Grid, body: Grid, text: np.ndarray) -> list[bool]:
    """For each row that may hold classes, whether it is named so, in words and below the header."""
    side = text[0] if len(text) else 0
    grid = grid.rows(np.unique(np.r_[: min(len(grid), _COMPARED), len(grid) - 1]))
    measured = grid.columns(body.numeric & (np.arange(len(grid.places)) != side))
    wordy = 2 * measured.T.count(TEXT, OVERFLOW) > len(measured.places)
    found = []
    for i in {*range(min(_TOP_ROWS, len(grid))), len(grid) - 1, *np.flatnonzero(wordy)[:100]}:
        name = grid.cell(i, side)
        words = wordy[i] and grid.kinds[i, side] >= TEXT and "unit" not in name.lower()
        named = suggests(name, Heading.LABEL)
        if (words or named) and repeats(measured.row(i)):
            found.append(bool(words and named and grid.lines[i] >= body.lines[0]))
    return found


def names_rows(body: Grid, j: int) -> bool:
    """Whether a column holds distinct names, or the steps of an axis."""
    if not body.numeric[j]:
        return len(set(names := body.rows(slice(_COMPARED)).column(j))) == len(names)
    steps = body.numbers[:, j][body.kinds[:, j] == NUMBER]
    return len(steps) > _AXIS_STEPS and bool(is_ordered(steps))


def has_names_last(body: Grid) -> bool:
    """Whether the last column names the rows, while the first holds measurements."""
    if not body.numeric[0] or not names_rows(body, -1) or names_rows(body, 0):
        return False
    return not _coded(body.columns(slice(1)).numbers)[0]


def _coded(values: np.ndarray) -> np.ndarray:
    """Which columns hold a few whole numbers, as classes do."""
    return is_whole(values) & np.isin(count_values(values), range(2, min(10, len(values) // 2)))


def repeats(values: list[str]) -> bool:
    values = [value for value in values if value]
    return 2 <= len(set(values)) <= min(len(values) / 2, MOST_CLASSES)


def name_columns(body: Grid) -> list[int]:
    """The first column, and the first few of text."""
    return [0, *(j for j in np.flatnonzero(~body.numeric)[:_NAME_COLUMNS] if j)]
