"""Pooled quality controls and blanks, which are no classes."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.roles import BLANK, POOL
from rpcore.reading.summaries import is_answer
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests
from rpcore.roles.labels import is_gap

_QC = r"([pst] ?)?q ?cs?|quality controls?|pool(ed)? ?qcs?|qc ?pools?"
_QC_LEVEL = r"[lmh]qc|qc([lmh]|low|mid|high|pooled)"
_POOL = r"pool(s|ed)?"
_BLANK = r"blanks?|blancs?|blancos?|blk|buffer|calibrator"
_ANY = "q.?c|qual|pool|bla?n?[kc]|buffer|calibrator"  # rules out most names quickly
_FILLER = r"samples?|study|total|proc(ess|edural)?|extraction|solvent|method|reagent|system|water"
_VERDICT = r"(.* )?(pass|fail|ok|reject|accept|flag|warn)\w*( .*)?"  # "failed QC" is a sample
_ROLE_NAME = r"(.* )?(role|kind)|sampletype|sample"
_KIND_COLUMNS, _MOST_KINDS = 10, 100
_POOL_SPREAD = 0.6  # aliquots of one pool vary far less than samples do
_BLANK_QUANTILE = 0.1  # of the samples' values, which most of a blank's stay below


class _Marks(NamedTuple):
    """The rows that have a word as their kind of sample, within that kind, and in their name."""

    kind: np.ndarray
    mention: np.ndarray
    name: np.ndarray

    @property
    def anywhere(self) -> np.ndarray:
        return self.kind | self.mention | self.name


def find_controls(
    table: Table, label: str, labels: pd.Categorical, asked: list[str]
) -> dict[str, str]:
    """POOL or BLANK for each such sample. A class of them that is `asked` for is neither."""
    y = np.asarray(labels, dtype=object)
    qc, pool, blank = _marks(table, label, y)
    marked = qc.anywhere | pool.anywhere | blank.anywhere
    if not marked.any():
        return {}
    values = pd.DataFrame(table.grid.numbers[:, np.flatnonzero(table.numeric)[:500]])
    # In a survey, QC is a province.
    if 2 * is_answer(values.to_numpy()).sum() > values.shape[1]:
        return {}
    samples, sizes = values[~marked], _classes(y[~marked])
    has_class = np.isin(y, list(sizes))

    pools = qc.kind | qc.name | (qc.mention & ~has_class)
    # "Pool" is also a place, a surname, and a name for animals that were sampled together.
    doubtful = (pool.anywhere | qc.mention) & ~pools
    for rows in doubtful & has_class, doubtful & ~has_class:
        is_lone = rows.sum() == 1 and not (has_class & ~pool.kind)[rows].any()
        pools |= rows & (is_lone or _are_aliquots(values[rows], samples))

    shares = (values > samples.quantile(_BLANK_QUANTILE)).mean(axis=1)
    is_empty = (shares <= shares[~marked].median() / 2).to_numpy()
    blanks = blank.anywhere & (blank.kind | is_empty | ~has_class)
    # "Blank" is also a stimulus, a vote or a treatment: a class that measures as the others do.
    smallest = min(sizes.values(), default=0)
    for name in _classes(y[blanks & ~has_class]):
        rows = blanks & (y == name)
        if blank.kind[rows].any():
            is_class = rows.sum() >= smallest and not pools.any()
        else:
            is_class = 2 * rows.sum() >= smallest and not _are_aliquots(values[rows], samples)
        blanks &= ~(rows & (is_class and is_empty[rows].mean() < 0.5))

    if len(_classes(y[~pools & ~blanks])) < 2:
        return {}
    wanted = np.isin(y, [name for name in asked if marked[y == name].all()])
    pools, blanks = table.index[pools & ~wanted], table.index[blanks & ~wanted]
    return dict.fromkeys(pools, POOL) | dict.fromkeys(blanks, BLANK)


def _marks(table: Table, label: str, y: np.ndarray) -> tuple[_Marks, _Marks, _Marks]:
    """Those of QCs, of pools and of blanks."""
    columns = [label, *(c for c in table.named(Heading.LABEL, _ROLE_NAME) if c != table.names_from)]
    columns = [name for name in dict.fromkeys(columns) if table.numbers(name) is None]
    columns = [name for name in columns[:_KIND_COLUMNS] if table.n_distinct(name) <= _MOST_KINDS]
    kinds = [(cells := table.text(name), set(cells)) for name in columns]
    suspects = np.flatnonzero(
        pc.match_substring_regex(pa.array(table.index), _ANY, ignore_case=True)
    )

    def of_kind(pattern: str) -> np.ndarray:
        rows = np.zeros(len(y), dtype=bool)
        for cells, levels in kinds:
            if found := {c for c in levels if suggests(c, pattern) and not suggests(c, _VERDICT)}:
                rows |= [cell in found for cell in cells]
        return rows

    def marks(word: str, *spellings: str) -> _Marks:
        kind = of_kind(rf"(({_FILLER}) )*({'|'.join([word, *spellings])})( ?({_FILLER}|\d+))*")
        inside = rf"(.*[ \d])?({word})([ \d].*)?"
        named = np.zeros(len(y), dtype=bool)
        named[[i for i in suspects if not kind[i] and suggests(table.index[i], inside)]] = True
        return _Marks(kind, of_kind(inside), named)

    qc = marks(_QC, _QC_LEVEL)
    # QC-001 in several classes is the code of a site.
    qc.name[:] &= len(_classes(y[qc.name])) < 2
    return qc, marks(_POOL), marks(_BLANK)


def _are_aliquots(rows: pd.DataFrame, samples: pd.DataFrame) -> bool:
    if len(rows) < 2:
        return False
    # The median standard deviation of a few rows falls short of the true one by this factor.
    shortfall = (1 - 2 / (9 * (len(rows) - 1))) ** 1.5
    return bool((rows.std() / samples.std()).dropna().median() < _POOL_SPREAD * shortfall)


def _classes(y: np.ndarray) -> Counter[str]:
    return Counter({name: size for name, size in Counter(y).items() if not is_gap(name)})
