"""Whether a reading of a file makes sense, before anything is built on it."""

import re

import numpy as np
import pandas as pd

from rpcore.reading.names import alike, listing
from rpcore.reading.orientation import FEATURE_CODE
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, Headings, suggests

_GLANCE = 5000
_ION = re.compile(r"\[\d?M[+-].*|.*[+-]ve")
_PEAK = re.compile(r"[\d.]+_[\d.]+(m/z|n)|M\d{2,4}T\d+|HMDB\d+|[OPQ]\d[A-Z\d]{3}\d(;.*)")


def doubt_about(table: Table, label: str | None) -> str | None:
    """A sentence that says why the rows may be no samples, if there is a reason to think so."""
    names, is_told = table.index[:_GLANCE].tolist(), bool(label and alike(label, table.columns))
    odd = [name for name in names[:200] if FEATURE_CODE.fullmatch(name) or _PEAK.fullmatch(name)]
    if table.layout.samples_in == "columns" and not table.sample_sheet:
        odd += [names[i] for i in Headings(names).where(Heading.ANNOTATION, Heading.ANY_TRAIT)]
    if 3 * len(odd) > len(names[:200]) and not (is_told and table.layout.samples_in == "rows"):
        return f"The samples would be named like variables: {listing(odd, 3)}."
    for name in table.label_candidates[: not is_told]:
        if suggests(name, r"(.* )?(adducts?|charge)( .*)?") or _ION.fullmatch(table.text(name)[0]):
            return f'The label would be "{name}", which describes a molecule.'
    if table.layout.samples_in == "rows" and (key := _repeated_down_the_rows(table)):
        return f'The same numbers repeat down the rows, for each "{key}".'
    return None


def _repeated_down_the_rows(table: Table) -> str | None:
    """A column of variables' names, on which most columns of numbers depend, as in a long table."""
    numbers = table.grid.numbers[:_GLANCE, np.flatnonzero(table.numeric)[:50]]
    for name in table.named(Heading.ANALYTE):
        codes = pd.factorize(np.array(table.text(name)[:_GLANCE], object))[0]
        if table.numbers(name) is None and 5 <= codes.max() < len(codes) / 3:
            counts = pd.DataFrame(numbers).groupby(codes).nunique().max()
            if 1 <= (counts > 1).sum() <= (counts == 1).sum():
                return name
    return None
