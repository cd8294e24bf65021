"""Pooled quality controls and blanks, which are no classes."""

from collections import Counter

import numpy as np
import pandas as pd

from rpcore.data.reading.labels import is_gap
from rpcore.data.reading.names import listing
from rpcore.data.reading.summaries import is_answer
from rpcore.data.reading.table import Table
from rpcore.data.reading.vocabulary import Role, suggests
from rpcore.data.words import counted

_QC = r"([pst] ?)?q ?cs?|quality controls?|pool(ed)? ?qcs?|qc ?pools?"
_POOL = r"pool(s|ed)?"
_BLANK = r"blanks?|blancs?|blancos?|blk"
_ANY = "q.?c|qual|pool|bla?n?[kc]"  # rules out most names quickly
_FILLER = r"samples?|study|total|proc(ess|edural)?|extraction|solvent|method|reagent|system|water"
_ROLE_NAME = r"(.* )?(role|kind)|sampletype|sample"
_KIND_COLUMNS, _MOST_KINDS = 10, 100
_POOL_SPREAD = 0.6  # aliquots of one pool vary far less than samples do
_BLANK_QUANTILE = 0.1  # of the samples' values, which most of a blank's stay below


def find_controls(
    table: Table, label: str, y: np.ndarray, asked: list[str], notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the pools and of the blanks. A class of them that is `asked` for is neither."""
    columns = [label, *(c for c in table.named(Role.LABEL, _ROLE_NAME) if c != table.names_from)]
    columns = [name for name in dict.fromkeys(columns) if table.numbers(name) is None]
    kinds = [(cells := table.text(name), set(cells)) for name in columns[:_KIND_COLUMNS]]
    suspects = np.flatnonzero(table.index.str.contains(_ANY, case=False))

    def marked(word: str) -> np.ndarray:
        """The rows that have the word as their kind of sample, or in their name."""
        whole = rf"(({_FILLER}) )*({word})( ?({_FILLER}|\d+))*"
        rows = np.zeros(len(y), dtype=bool)
        for cells, levels in kinds:
            if len(levels) <= _MOST_KINDS and (found := {c for c in levels if suggests(c, whole)}):
                rows |= [cell in found for cell in cells]
        inside = rf"(.*[ \d])?({word})([ \d].*)?"
        named = [i for i in suspects if not rows[i] and suggests(table.index[i], inside)]
        # QC-001 in several classes is the code of a site.
        rows[named] = len(_classes(y[named])) < 2
        return rows

    qc, pools, blanks = map(marked, (_QC, _POOL, _BLANK))
    controls, nothing = qc | pools | blanks, np.zeros(len(y), dtype=bool)
    if not controls.any() or len(sizes := _classes(y[~controls])) < 2:
        return nothing, nothing
    values = pd.DataFrame(table.grid.columns(np.flatnonzero(table.numeric)[:500]).numbers)
    # In a survey, QC is a province.
    if 2 * is_answer(values.to_numpy()).sum() > values.shape[1]:
        return nothing, nothing
    # "Pool" is also a place, and a name for animals that were sampled together.
    spread = values[pools].std() / values[~controls].std()
    pools = qc | (pools & ((spread < _POOL_SPREAD).sum() >= spread.count() / 2))
    # "Blank" is also a stimulus or a vote: a class of full size that measures as the others do.
    own = _classes(y[blanks])
    if not pools.any() and own.total() >= min(sizes.values()) and own.keys().isdisjoint(sizes):
        above = values[blanks] > values[~controls].quantile(_BLANK_QUANTILE)
        blanks &= 2 * above.to_numpy().sum() <= above.size
    wanted = np.isin(y, [name for name in asked if controls[y == name].all()])
    pools, blanks = pools & ~blanks & ~wanted, blanks & ~wanted
    for rows, noun in (pools, "pooled quality control"), (blanks, "blank"):
        if rows.any():
            names = listing(table.index[rows], 3)
            notes.append(f"Set aside as no class: {counted(rows.sum(), noun)} ({names}).")
    return pools, blanks


def _classes(y: np.ndarray) -> Counter[str]:
    return Counter({name: size for name, size in Counter(y).items() if not is_gap(name)})
