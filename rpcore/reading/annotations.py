"""What the files say of the variables, and each variable's most readable name."""

import re

import numpy as np
import pandas as pd

from rpcore.data.roles import Column
from rpcore.data.words import counted
from rpcore.reading.grid import Grid
from rpcore.reading.names import WORDS, distinct, fold_all, positions, suggests, words_of
from rpcore.reading.table import Field, Table

FULL_NAME = "full name"
_FLAGS = "contaminant", "reverse or decoy hit", "identified only by site"
_YES, _NO = {"+", "True", "TRUE"}, {"", "NA", "False", "FALSE"}  # "-" is a strand, and no flag


def annotate(table: Table, cells: Grid, headings: list[str], skip: int = 0) -> None:
    """Attach `cells`, whose last rows are about the table's columns after the first `skip`."""
    names, found = table.names[skip:], {}
    cells = cells[len(cells) - len(names) :]
    # A heading that repeats, such as "call", belongs to a sample.
    for j in np.flatnonzero(~pd.Index(headings).duplicated(keep=False) & cells.kinds.any(axis=0)):
        field = Field(headings[j], int(j), cells[:, [j]], cells.numeric[j])
        if field.name:
            found[field.name] = np.append([np.nan] * skip, field.values)
        for flag in filter(field.suggests, _FLAGS):
            if set(field.text) <= _YES | _NO:
                flagged = names[np.isin(field.text, list(_YES))]
                table.stated |= dict.fromkeys(flagged, Column("left out", flag))
    describe(table, found)


def join_descriptions(table: Table, other: Table, is_chosen: bool) -> bool:
    """Attach the rows of `other` by name if they describe the variables, and tell whether they do.

    Unless the user has chosen it, `other` must describe most of them and give readable names.
    """
    ours = fold_all(table.columns)
    keys = other.fields(other.columns[:20]) if is_chosen else other.texts(20)
    joins = [(key.name, positions(ours, fold_all(key.text))) for key in keys]
    key, rows = max(joins, key=lambda join: (join[1] >= 0).sum(), default=("", np.array([-1])))
    rest, count = other.fields(name for name in other.columns if name != key), (rows >= 0).sum()
    is_readable = any(field.suggests("readable") and not field.is_numeric for field in rest)
    if not count or not (is_chosen or (is_readable and 2 * count >= table.numeric.sum())):
        return False
    source = other.name if is_chosen else f'The sheet "{other.layout.sheet}"'
    table.notes.append(f'{source}, joined by "{key}", describes {counted(count, "variable")}.')
    describe(table, {field.name: np.append(field.values, np.nan)[rows] for field in rest})
    return True


def describe(table: Table, found: dict[str, np.ndarray]) -> None:
    """Add annotations that have a value for each of the table's columns, and the full names."""
    if found:
        known = table.variables.drop(columns=FULL_NAME, errors="ignore").reindex(table.names)
        frame = pd.concat([known, pd.DataFrame(found, table.names)], axis=1)
        frame.columns = distinct(list(frame))
        full = _full_names(frame)
        table.variables = frame.drop(columns=FULL_NAME, errors="ignore")
        if full.notna().any():
            table.variables.insert(0, FULL_NAME, full.infer_objects())


def _full_names(frame: pd.DataFrame) -> pd.Series:
    """Each variable's name from the best column that has one, or else its m/z and time."""
    numbers, full = frame.select_dtypes("number"), pd.Series(None, frame.index, dtype=object)
    for pattern in WORDS["readable"]:
        for name in (n for n in frame if n not in numbers and re.fullmatch(pattern, words_of(n))):
            values = frame[name].astype(object)
            if suggests(name, "lineage"):
                values = values.map(_finest_rank, na_action="ignore")
            full = full.where(full.notna(), values.where(values != frame.index))
    peak = [[name for name in numbers if suggests(name, k)] for k in ("mass", "retention_time")]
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
