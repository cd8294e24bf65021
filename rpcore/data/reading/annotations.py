"""What the files say of the variables, and each variable's most readable name."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.reading.names import distinct, fold_all, positions
from rpcore.data.reading.parsing.grid import EMPTY, Grid
from rpcore.data.reading.table import Table, text_values
from rpcore.data.reading.vocabulary import suggests
from rpcore.data.words import counted

FULL_NAME = "full name"
CONTAMINANT, DECOY = "contaminant", "reverse or decoy hit"
# MaxQuant's columns outlive its layout: in edited tables, and as Perseus's "C: Reverse".
_FLAGS = {
    "(c )?(potential )?contaminant": CONTAMINANT,
    "(c )?(reverse|decoy)": DECOY,
    "(c )?only identified by site": "identified only by site",
}
_LINEAGE = r"taxonomy|(consensus ?)?lineage|taxon"
# Best first. A variable that lacks one gets the next.
_READABLE = (
    FULL_NAME,
    r"(gene |hgnc |mgi )?symbols?|(external )?gene ?names?|genes?",
    r"(protein|metabolite|compound|chemical|biochemical|common)( names?)?",
    r"row identity.*|.* compound name",  # MZmine's
    r"name|label|title|gene title|annotation",
    r"(.* )?description",
    *(_LINEAGE, "species", "genus", "family"),
)
_MASS = r"(row |average )?m ?z(med)?"
_RETENTION = r"(row |average )?(rt(med)?|retention time)( min)?"
_KEY_COLUMNS = 20


def with_annotations(table: Table, columns: Grid, header: list[str], skip: int = 0) -> Table:
    """Attach `columns`, which have a row for each of the table's own. The first `skip` are void."""
    columns = columns.rows(slice(skip, None))
    uses = Counter(header)  # a heading that repeats, such as "call", belongs to a sample
    found = {
        name: columns.values(j) if columns.numeric[j] else text_values(columns.column(j))
        for j, name in enumerate(header)
        if name and uses[name] == 1 and (columns.kinds[:, j] != EMPTY).any()
    }
    table = replace(table, flagged=table.flagged | _flagged(found, table.headings.names[skip:]))
    return _add(table, {name: np.append([np.nan] * skip, v) for name, v in found.items()})


def _flagged(annotations: dict[str, np.ndarray], names: np.ndarray) -> dict[str, str]:
    """The reason for each variable that a "+" marks as no measurement."""
    flagged: dict[str, str] = {}
    for role, reason in _FLAGS.items():
        for heading, marks in annotations.items():
            # Beside "-", a "+" is a strand.
            if suggests(heading, role) and set(marks) <= {"+", None}:
                flagged |= dict.fromkeys(names[marks == "+"], reason)
    return flagged


def join_descriptions(table: Table, other: Table, chosen: bool) -> Table | None:
    """Attach the rows of `other` by name, if they describe the variables.

    Unless the user has `chosen` it, `other` must describe most of them and give readable names.
    """
    ours = fold_all(list(table.headings.names))
    options = other.columns[:_KEY_COLUMNS] if chosen else other.text_columns(_KEY_COLUMNS)
    rows_by_key = {key: positions(ours, fold_all(other.text(key))) for key in options}
    key = max(rows_by_key, key=lambda key: (rows_by_key[key] >= 0).sum(), default="")
    rows = rows_by_key.get(key, np.array([-1]))
    shared = (rows >= 0).sum()
    rest = [name for name in other.columns if name != key]
    readable = any(suggests(name, *_READABLE) for name in other.text_columns() if name != key)
    if not shared or not (chosen or (readable and 2 * shared >= table.numeric.sum())):
        return None
    found = {name: np.append(other.values(name), np.nan)[rows] for name in rest}
    source = other.name if chosen else f'the sheet "{other.layout.sheet}"'
    note = f'Descriptions of {counted(shared, "variable")} come from {source}, by "{key}".'
    return _add(replace(table, notes=[*table.notes, note]), found)


def _add(table: Table, found: dict[str, np.ndarray]) -> Table:
    if not found:
        return table
    known = dict(table.variables.drop(columns=FULL_NAME, errors="ignore").items())
    known |= dict(zip(distinct(found, taken=known), found.values(), strict=True))
    frame = pd.DataFrame({name: np.asarray(v) for name, v in known.items()}, table.headings.names)
    full = _full_names(frame)
    frame = frame.drop(columns=FULL_NAME, errors="ignore")
    if full.notna().any():
        frame.insert(0, FULL_NAME, full.infer_objects())
    return replace(table, variables=frame)


def _full_names(frame: pd.DataFrame) -> pd.Series:
    numbers = frame.select_dtypes("number")
    full = pd.Series(None, frame.index, dtype=object)
    for role in _READABLE:
        for name in frame.columns.difference(numbers.columns, sort=False):
            if suggests(name, role):
                values = frame[name].astype(object)
                if suggests(name, _LINEAGE):
                    values = values.map(_finest_rank, na_action="ignore")
                full = full.where(full.notna(), values.where(values != frame.index))
    peak = [[name for name in numbers if suggests(name, role)] for role in (_MASS, _RETENTION)]
    if all(peak):
        mass, time = (numbers[names[0]] for names in peak)
        names = mass.map("m/z {:.4f}".format) + time.map(" at {:.2f}".format)
        full = full.where(full.notna() | mass.isna() | time.isna(), names.astype(object))
    return full


def _finest_rank(lineage: str) -> str | None:
    """k__Bacteria; f__Ruminococcaceae; g__ is Ruminococcaceae. A species keeps its genus."""
    ranks = [re.sub(r"^\w+__|\(\d+\)$", "", rank.strip()) for rank in re.split("[;|]", lineage)]
    ranks = list(filter(None, ranks))
    return " ".join(ranks[-2:] if ranks and ranks[-1].islower() else ranks[-1:]) or None
