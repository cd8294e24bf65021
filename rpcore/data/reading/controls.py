"""Pooled quality controls and blanks, which are no classes."""

import re

import numpy as np
import pandas as pd

from rpcore.data.reading.labels import is_gap
from rpcore.data.reading.names import counted, listing
from rpcore.data.reading.table import Table
from rpcore.data.reading.vocabulary import LABEL_NAME, suggests

_QC = r"[pst]?qcs?|quality controls?|pool(ed)? ?qcs?|qc ?pools?"
_POOL = r"pool(s|ed)?"
_BLANK = r"blanks?|blk"
_FILLER = r"samples?|study|total|process|procedural|extraction|solvent|method|reagent|system|water"
_ROLE_NAME = re.compile(r"(.* )?(role|kind)|sampletype|sample")
_KIND_COLUMNS, _MOST_KINDS = 10, 100
_HIGHEST_ANSWER = 10  # whole numbers up to this are survey answers, where QC is a province
_POOL_SPREAD = 0.6  # aliquots of one pool vary far less than samples do


def find_controls(
    table: Table, label: str, y: np.ndarray, asked: list[str], notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the pools and of the blanks. A class of them that is `asked` for is neither."""
    columns = [label, *(c for c in table.named(LABEL_NAME, _ROLE_NAME) if c != table.names_from)]
    columns = [name for name in dict.fromkeys(columns) if table.numbers(name) is None]
    kinds = [table.text(name) for name in columns[:_KIND_COLUMNS]]
    qc, pools, blanks = (_marked(table, kinds, y, word) for word in (_QC, _POOL, _BLANK))
    controls, nothing = qc | pools | blanks, np.zeros(len(y), dtype=bool)
    if not controls.any() or len({name for name in set(y[~controls]) if not is_gap(name)}) < 2:
        return nothing, nothing
    values = pd.DataFrame(table.grid.columns(np.flatnonzero(table.numeric)[:500]).numbers)
    if (values.isna() | values.isin(range(_HIGHEST_ANSWER + 1))).all().mean() > 0.5:
        return nothing, nothing
    # "Pool" is also a place, and a name for animals that were sampled together.
    spread = values[pools].std() / values[~controls].std()
    pools = qc | (pools & ((spread < _POOL_SPREAD).sum() >= spread.count() / 2))
    wanted = np.isin(y, [name for name in asked if controls[y == name].all()])
    pools, blanks = pools & ~blanks & ~wanted, blanks & ~wanted
    for rows, noun in (pools, "pooled quality control"), (blanks, "blank"):
        if rows.any():
            notes.append(
                f"Set aside as no class: {counted(rows.sum(), noun)} "
                f"({listing(table.index[rows], 3)})."
            )
    return pools, blanks


def _marked(table: Table, kinds: list[list[str]], y: np.ndarray, word: str) -> np.ndarray:
    """The rows that have the word as their kind of sample, or in their name."""
    whole = re.compile(rf"(({_FILLER}) )*({word})( ?({_FILLER}|\d+))*")
    marked = np.zeros(len(y), dtype=bool)
    for cells in kinds:
        levels = set(cells)
        if len(levels) <= _MOST_KINDS and (found := {c for c in levels if suggests(c, whole)}):
            marked |= [cell in found for cell in cells]
    named = np.asarray(table.index.str.contains(_in_name(word), case=False))
    # QC-001 in several classes is the code of a site.
    if len({name for name in set(y[named & ~marked]) if not is_gap(name)}) > 1:
        return marked
    return marked | named


def _in_name(word: str) -> str:
    return f"(?:^|[^a-z])(?:{word.replace('(', '(?:')})(?:$|[^a-z])"
