"""Tell a table of measurements from the files that describe its samples and its variables."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.reading.formats import is_cls, read_file, read_one_of_several
from rpcore.reading.names import fold_all
from rpcore.reading.page import Expected, Layout
from rpcore.reading.source import File, Source
from rpcore.reading.table import Table, identifiers

AnyFile = TypeVar("AnyFile", bound=File)


def sort_files(uploads: Sequence[AnyFile]) -> tuple[AnyFile, AnyFile | None, AnyFile | None]:
    """The table, its sample sheet and its descriptions of variables, from one to three files.

    The three suit `path`, `labels_from` and `variables_from` of `load_table`. The order of the
    files does not matter.
    """
    if not 1 <= len(uploads) <= 3:
        raise DataError("Give one table, with at most a sample sheet and a list of the variables.")
    as_written = Layout(samples_in="rows"), Expected(decimal=".")
    candidates = {i: file for i, file in enumerate(uploads) if uploads[1:] and not is_cls(file)}
    tables = {i: read_one_of_several(file, *as_written) for i, file in candidates.items()}
    main = max(tables, key=lambda i: _n_measurements(tables[i]), default=0)
    signs = {i: -1 for i in range(len(uploads)) if i != main}
    signs |= {i: _lists_variables(tables[i], tables[main]) for i in tables if i != main}
    files: list = [uploads[i] for i in sorted(signs, key=signs.__getitem__)]
    if len(set(signs.values())) < len(signs):
        raise DataError("It is unclear which file is the sample sheet. Add them one at a time.")
    files = [None, *files] if len(files) == 1 and max(signs.values()) > 0 else [*files, None, None]
    return uploads[main], files[0], files[1]


def _has_label(table: Table) -> bool:
    return not all(field.suggests("variable", "annotation") for field in table.named("label"))


def _n_measurements(table: Table) -> float:
    """A file with a label counts for less, since labels are what a sample sheet is for."""
    others = table.named("annotation", "covariate", "identifier", "label")
    n_columns = table.numeric.sum() - sum(field.is_numeric for field in others)
    return len(table) * n_columns / (5 if _has_label(table) else 1)


def _lists_variables(other: Table, main: Table) -> int:
    """Positive if a file's headings, or the names of its rows, are more those of variables."""
    of_samples = other.named("sample", "subject", "covariate")
    sign = np.sign(len(other.named("variable", "annotation")) - len(of_samples))
    # A table with its label in the header has its variables there too.
    names = {name for field in other.fields(other.columns[:3]) for name in fold_all(field.text)}
    return sign + 2 * (_has_label(main) and len(names.intersection(fold_all(main.columns))) > 1)


def looks_like_sample_sheet(file: Source | Table) -> bool:
    """Whether a file, or a loaded table, names and describes samples but hardly measures them."""
    if not isinstance(file, Table):
        return is_cls(file) or looks_like_sample_sheet(read_file(file, Layout(), Expected()))
    names, about = identifiers(file), file.named("covariate", "replicate", "label", "any_trait")
    measured = file.numeric.sum() - sum(field.is_numeric for field in {*names, *about})
    described = len(file.columns) - measured
    # Any table has names and a label. A sheet is headed as one, or has hardly anything else.
    is_headed = any(field.suggests("sample") for field in names) and 2 * measured < described
    return bool(names and described > 1 and (is_headed or (not measured and described <= 3)))
