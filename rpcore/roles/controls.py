"""Pooled quality controls and blanks, which are no classes."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa

from rpcore.data.roles import BLANK, POOL
from rpcore.reading.grid import is_answer
from rpcore.reading.names import PATTERNS, matches, suggests
from rpcore.reading.table import Field, Table
from rpcore.roles.categories import is_gap, read_labels

_POOL_SPREAD = 0.6  # aliquots of one pool vary far less than samples do


def find_controls(table: Table, label: Field, asked: list[str]) -> dict[str, str]:
    """POOL or BLANK for each such sample. A class of them that is `asked` for is neither."""
    kinds = [label, *(each for each in table.named("sample_kind") if each.name != table.names_from)]
    kinds = [field for field in kinds if not field.is_numeric and field.n_distinct <= 100][:10]
    suspects = matches(pa.array(table.index), f"(?i).*{PATTERNS['like_a_control']}.*")
    # Each word may be a row's kind of sample, a part of that kind, or a part of the row's name.
    qc, pool, blank = (_of_kind(table, kinds, f"{word}_alone") for word in ("qc", "pool", "blank"))
    in_kind = {word: _of_kind(table, kinds, f"{word}_inside") for word in ("qc", "pool", "blank")}
    named = {w: [n for n in table.index[suspects] if suggests(n, f"{w}_inside")] for w in in_kind}
    in_name = {word: ~table.not_among(names) for word, names in named.items()}
    if not np.any([qc, pool, blank, suspects, *in_kind.values()]):
        return {}
    y = np.asarray(read_labels(label), object)
    in_name["qc"] &= len(_classes(y[in_name["qc"] & ~qc])) < 2  # QC-001 in two classes is a site
    marked = np.any([qc, pool, blank, *in_kind.values(), *in_name.values()], axis=0)
    values = pd.DataFrame(table.grid.numbers[:, np.flatnonzero(table.numeric)[:500]])
    if 2 * is_answer(values.to_numpy()).sum() > values.shape[1]:  # in a survey, QC is a province
        return {}
    samples, sizes = values[~marked], _classes(y[~marked])
    has_class = np.isin(y, list(sizes))

    pools = qc | in_name["qc"] | (in_kind["qc"] & ~has_class)
    # "Pool" is also a place, a surname, and a name for animals that were sampled together.
    doubtful = (pool | in_kind["pool"] | in_name["pool"] | in_kind["qc"]) & ~pools
    for rows in doubtful & has_class, doubtful & ~has_class:
        is_lone = rows.sum() == 1 and not (has_class & ~pool)[rows].any()
        pools |= rows & (is_lone or _are_aliquots(values[rows], samples))

    # Most of a blank's values lie below nearly all of the samples'.
    shares = (values > samples.quantile(0.1)).mean(axis=1)
    is_empty = (shares <= shares[~marked].median() / 2).to_numpy()
    blanks = blank | ((in_kind["blank"] | in_name["blank"]) & (is_empty | ~has_class))
    # "Blank" is also a stimulus, a vote or a treatment: a class that measures as the others do.
    for name in _classes(y[blanks & ~has_class]):
        rows, smallest = blanks & (y == name), min(sizes.values(), default=0)
        if blank[rows].any():
            is_class = rows.sum() >= smallest and not pools.any()
        else:
            is_class = 2 * rows.sum() >= smallest and not _are_aliquots(values[rows], samples)
        blanks &= ~(rows & (is_class and is_empty[rows].mean() < 0.5))

    is_wanted = np.isin(y, [name for name in asked if marked[y == name].all()])
    found = dict.fromkeys(table.index[pools & ~is_wanted], POOL)
    found |= dict.fromkeys(table.index[blanks & ~is_wanted], BLANK)
    return found if len(_classes(y[~pools & ~blanks])) >= 2 else {}


def _of_kind(table: Table, fields: list[Field], kind: str) -> np.ndarray:
    """Which rows have words of this kind in any of these columns."""
    rows = np.zeros(len(table), bool)
    for codes, cells in (field.spellings for field in fields):
        rows |= np.array([suggests(c, kind) and not suggests(c, "verdict") for c in cells])[codes]
    return rows


def _are_aliquots(rows: pd.DataFrame, samples: pd.DataFrame) -> bool:
    # The median standard deviation of a few rows falls short of the true one by this factor.
    shortfall = (1 - 2 / (9 * max(len(rows) - 1, 1))) ** 1.5
    return bool((rows.std() / samples.std()).dropna().median() < _POOL_SPREAD * shortfall)


def _classes(y: np.ndarray) -> dict[str, int]:
    return {name: size for name, size in Counter(y).items() if not is_gap(name)}
