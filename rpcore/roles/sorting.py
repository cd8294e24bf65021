"""Tell a table of measurements from the files that describe its samples and its variables."""

from collections.abc import Sequence, Set
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.reading.formats import is_cls, read_file
from rpcore.reading.grid import NUMBER
from rpcore.reading.header import find_frame
from rpcore.reading.names import Headings, fold_all, listing
from rpcore.reading.page import Expected, Layout, read_page
from rpcore.reading.source import File, Source, errors_naming, name_of
from rpcore.reading.table import Table, identifiers

AnyFile = TypeVar("AnyFile", bound=File)


class _Glance(NamedTuple):
    """What the top of a file shows."""

    measurements: float = 0
    of_variables: int = -1  # whether its header speaks more of variables (1) or of samples (-1)
    names: Set[str] = frozenset()  # those in the first columns
    variables: Set[str] = frozenset()  # those in the header, if the label is among them


def sort_files(uploads: Sequence[AnyFile]) -> tuple[AnyFile, AnyFile | None, AnyFile | None]:
    """The table, its sample sheet and its descriptions of variables, from one to three files.

    The three suit `path`, `labels_from` and `variables_from` of `load_table`. The order of the
    files does not matter, and only the top of a text file is parsed.
    """
    if not 1 <= len(uploads) <= 3:
        raise DataError("Give one table, with at most a sample sheet and a list of the variables.")
    if len(uploads) == 1:
        return uploads[0], None, None
    (table, main), *others = sorted(((_glance(f), f) for f in uploads), key=lambda p: -p[0][0])
    # The rows of a list of variables are named as the table's columns are.
    are_listed = [len(g.names & table.variables) > len(g.names & table.names) for g, _ in others]
    signs = np.array([glance.of_variables for glance, _ in others]) + 2 * np.array(are_listed)
    files = [others[i][1] for i in np.argsort(signs)]
    if len(files) == 1:
        return (main, None, files[0]) if signs[0] > 0 else (main, files[0], None)
    if signs[0] == signs[1]:
        names = listing(map(name_of, files))
        raise DataError(f"Either of {names} may be the sample sheet. Add the files one at a time.")
    return main, files[0], files[1]


def _glance(file: File) -> _Glance:
    with errors_naming(file):
        if is_cls(file):
            return _Glance()
        page = read_page(file, Layout(), Expected(decimal="."), most=300)
        if (keys := page.grid[:300].column(0))[0].startswith("!S"):  # GEO, perhaps with no values
            return _Glance(page.grid.width * (sum(not key.startswith("!") for key in keys) - 1))
        page = find_frame(replace(page, widths=None))
    header, body = Headings(page.header), page.body
    numbers = body.counts[NUMBER] * body.numeric
    numbers[header.where("annotation", "covariate", "identifier", "label")] = 0
    of_variables = header.where("variable", "annotation")
    sign = np.sign(len(of_variables) - len(header.where("sample", "subject", "covariate")))
    names = {name for j in range(min(3, body.width)) for name in fold_all(body[:300].column(j))}
    if len(np.setdiff1d(header.where("label"), of_variables)):  # that is what a sample sheet is for
        return _Glance(numbers.sum() / 5, sign, names, set(fold_all(page.header)))
    return _Glance(numbers.sum(), sign, names)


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
