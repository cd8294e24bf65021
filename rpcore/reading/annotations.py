"""What the files say of the variables, and each variable's most readable name."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.roles import Column
from rpcore.data.words import counted
from rpcore.reading.grid import EMPTY, Grid
from rpcore.reading.names import distinct, fold_all, positions
from rpcore.reading.table import Table, text_values
from rpcore.reading.vendors import PREFIXES, matching
from rpcore.reading.vocabulary import suggests

FULL_NAME = "full name"
# MaxQuant's columns outlive its layout: in edited tables, and as Perseus's "C: Reverse".
_FLAGS = {
    "(c )?(potential )?contaminant": "contaminant",
    "(c )?(reverse|decoy)": "reverse or decoy hit",
    "(c )?only identified by site": "identified only by site",
}
_LINEAGE = r"taxonomy|(consensus ?)?lineage|taxon"
# Best first. A variable that lacks one gets the next.
_READABLE = (
    FULL_NAME,
    r"((entrez )?gene |hgnc |mgi )?symbols?|(external )?gene ?names?|(pg )?genes?",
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
    """Attach `columns`, whose last rows are those of the table's columns after the first `skip`."""
    names = table.headings.names[skip:]
    columns = columns.rows(slice(len(columns) - len(names), None))
    uses = Counter(header)  # a heading that repeats, such as "call", belongs to a sample
    found = {
        name: columns.numbers[:, j] if columns.numeric[j] else text_values(columns.column(j), kinds)
        for j, (name, kinds) in enumerate(zip(header, columns.kinds.T, strict=True))
        if name and uses[name] == 1 and (kinds != EMPTY).any()
    }
    stated = dict(table.stated)
    for pattern, reason in _FLAGS.items():
        for heading in (name for name in found if suggests(name, pattern)):
            marks = np.array(columns.column(header.index(heading)), object)
            if set(marks) <= {"+", "", "NA", "True", "False", "TRUE", "FALSE"}:  # "-" is a strand
                is_flagged = np.isin(marks, ("+", "True", "TRUE"))
                stated |= dict.fromkeys(names[is_flagged], Column("left out", reason))
    found = {name: np.append([np.nan] * skip, values) for name, values in found.items()}
    return describe(replace(table, stated=stated), found)


def flag_proteins(table: Table, rows: Grid, header: list[str]) -> dict[str, Column]:
    """The variables whose proteins are named as contaminants or decoys."""
    return {
        name: Column("left out", reason)
        for j in matching("Protein( IDs| Group)?|Majority protein IDs|Index", header)
        for name, protein in zip(table.columns, rows.column(j), strict=True)
        for reason, prefixes in PREFIXES.items()
        if protein.startswith(tuple(prefixes))
    }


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
    return describe(replace(table, notes=[*table.notes, note]), found)


def describe(table: Table, found: dict[str, np.ndarray]) -> Table:
    """Add annotations that have a value for each of the first columns, and the full names."""
    if not found:
        return table
    known = table.variables.drop(columns=FULL_NAME, errors="ignore")
    frame = pd.DataFrame(dict(zip(distinct(found, known), found.values(), strict=True)))
    frame = frame.set_axis(table.headings.names[: len(frame)])
    frame = pd.concat([known.reindex(frame.index), frame], axis=1) if known.size else frame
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
