"""Tell a table of measurements from the files that describe its samples and its variables."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.reading.cls import is_cls
from rpcore.reading.grid import NUMBER, TEXT
from rpcore.reading.header import detect_header, first_row
from rpcore.reading.identifiers import identifier_columns
from rpcore.reading.layout import Layout
from rpcore.reading.names import fold_all, listing
from rpcore.reading.orientation import Expected
from rpcore.reading.page import read_page
from rpcore.reading.source import File, Source, errors_naming, name_of
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, Headings, suggests
from rpcore.roles.loading import read_file

AnyFile = TypeVar("AnyFile", bound=File)
_LINES = 300  # of each file, enough to judge it
_LABELLED = 0.2  # a file with a label counts for less, since labels are what a sheet is for


class _Glance(NamedTuple):
    measurements: float = 0
    across: frozenset[str] = frozenset()  # the header's names
    down: frozenset[str] = frozenset()  # the names in the first columns
    has_label: bool = False
    of_variables: int = 0  # how much more the header speaks of variables than of samples


def sort_files(uploads: Sequence[AnyFile]) -> tuple[AnyFile, AnyFile | None, AnyFile | None]:
    """The table, its sample sheet and its descriptions of variables, from one to three files.

    The three suit `path`, `labels_from` and `variables_from` of `load_table`. The order of the
    files does not matter, and only the top of a text file is parsed.
    """
    if not 1 <= len(uploads) <= 3:
        raise DataError(
            "Give one table of measurements, with at most a sample sheet and a description of the "
            "variables. Files that each hold one sample must be joined first."
        )
    if len(uploads) == 1:
        return uploads[0], None, None
    ranked = sorted(((_glance(f), f) for f in uploads), key=lambda pair: -pair[0].measurements)
    (table, main), *others = ranked
    others.sort(key=lambda pair: _describes_variables(pair[0], table))
    verdicts = [_describes_variables(glance, table) for glance, _ in others]
    if len(others) == 2 and verdicts[0] == verdicts[1]:
        raise DataError(
            f"It is unclear which of {listing(name_of(file) for _, file in others)} is the sample "
            "sheet. Add the files one at a time."
        )
    if len(others) == 2:
        return main, others[0][1], others[1][1]
    return (main, None, others[0][1]) if verdicts[0] > 0 else (main, others[0][1], None)


def _describes_variables(other: _Glance, table: _Glance) -> int:
    # A table with its label in the header has its variables there too.
    heads = len(other.down & table.across) > len(other.down & table.down)
    return other.of_variables + 2 * (table.has_label and heads)


def _glance(file: File) -> _Glance:
    with errors_naming(file):
        if is_cls(file):
            return _Glance(of_variables=-1)
        grid = read_page(file, Layout(), usual_decimal=".", most_lines=_LINES).grid
    top = grid.rows(slice(_LINES))
    if top.cell(0, 0).startswith("!S"):  # a series matrix, with or without a table
        values = top.rows(np.array([not key.startswith("!") for key in top.column(0)]))
        return _Glance(float(values.count(NUMBER).sum()), of_variables=-1)
    start = first_row(top, detect_header(top))
    header, body = Headings(top.row(start)), top.rows(slice(start + 1, None))
    numbers = body.count(NUMBER) * (body.count(NUMBER) > body.count(TEXT))
    numbers[
        header.where(Heading.ANNOTATION, Heading.COVARIATE, Heading.IDENTIFIER, Heading.LABEL)
    ] = 0
    annotations = header.where(Heading.VARIABLE, Heading.ANNOTATION)
    has_label = len(np.setdiff1d(header.where(Heading.LABEL), annotations)) > 0
    of_samples = header.where(Heading.SAMPLE, Heading.SUBJECT, Heading.COVARIATE)
    return _Glance(
        numbers.sum() * len(grid) / len(top) * (_LABELLED if has_label else 1),
        frozenset(fold_all(list(header.names))),
        frozenset(
            name for j in range(min(3, len(top.places))) for name in fold_all(body.column(j))
        ),
        has_label,
        int(np.sign(len(annotations) - len(of_samples))),
    )


def looks_like_sample_sheet(file: Source | Table) -> bool:
    """Whether a file, or a loaded table, names and describes samples but hardly measures them."""
    if isinstance(file, File) and is_cls(file):
        return True
    table = file if isinstance(file, Table) else read_file(file, Layout(), Expected())
    names = identifier_columns(table)
    kinds = Heading.COVARIATE, Heading.REPLICATE, Heading.LABEL, Heading.ANY_TRAIT
    measured = set(table.headings.names[table.numeric]).difference(names, table.named(*kinds))
    described = len(table.columns) - len(measured)
    # Any table has names and a label. A sheet is headed as one, or has hardly anything else.
    is_headed = (
        any(suggests(name, Heading.SAMPLE) for name in names) and 2 * len(measured) < described
    )
    return bool(names) and described > 1 and (is_headed or (not measured and described <= 3))
