"""Gaps that give the label away, and numbers that stand for gaps, such as 999, −9 or 0."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.data.roles import CHOSEN, Column
from rpcore.reading.table import Field
from rpcore.roles.leaks import GAPS_GIVE_LABEL
from rpcore.roles.proposal import Proposal


def find_gaps(proposal: Proposal) -> None:
    """Look at the free columns' gaps and codes. In an assay those are non-detects, and stay."""
    table, zeros = proposal.table, {}
    for name, codes in proposal.wishes.gaps.items():
        proposal.give([name], Column("number", CHOSEN))
        proposal.columns[name] = proposal.columns[name]._replace(gaps=tuple(map(float, codes)))
    at = np.flatnonzero(proposal.free & (not proposal.is_assay))
    numbers = table.grid[:, at].numbers
    ends = np.fmin.reduce(numbers), np.fmax.reduce(numbers), np.isnan(numbers).any(axis=0)
    for field, low, high, has_gaps in zip(table.fields(table.names[at]), *ends, strict=True):
        if has_gaps and gaps_give_label_away(field, proposal):
            proposal.give([field.name], GAPS_GIVE_LABEL)
        elif low == 0 or _is_code(low) or _is_code(high):
            if codes := _codes(name := field.name, values := field.numbers[proposal.used]):
                proposal.give([name], Column("number", "far from all other values", gaps=codes))
            elif low == 0 and len(at) <= 50:  # among more, some column has odd zeros of its own
                zeros[name] = values
    impossible = [name for name, values in zeros.items() if _has_impossible_zeros(values)]
    lacking = np.any([zeros[name] == 0 for name in impossible], axis=0)
    for name, values in zeros.items() if lacking.sum() >= 10 else ():
        # Who lacks one measurement often lacks others, whose zeros are too many to stand out.
        rest, goes_with = np.unique(values[values > 0]), np.mean(values[lacking] == 0)
        is_apart = len(rest) >= 20 and rest[0] > 3 * np.median(np.diff(rest))
        impossible += [name] if is_apart and goes_with > (1 + np.mean(values == 0)) / 2 else []
    proposal.give(impossible, Column("number", "no such measurement is 0", gaps=(0.0,)))


def _is_code(value: float) -> bool:
    return re.fullmatch(r"-?(9+|9+[78]|88+|77+)(\.9+)?|-1", f"{value:g}") is not None


def _codes(name: str, values: np.ndarray) -> tuple[float, ...]:
    """The codes at either end that lie apart from all other values. Where that is unclear, ask."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    ends = distinct[distinct < 0][:3], distinct[distinct > 0][::-1][:3]
    is_code = np.isin(distinct, [code for end in ends for code in takewhile(_is_code, end)])
    rest, found = distinct[~is_code], []
    is_code &= len(rest) > 2
    for code, count in zip(distinct[is_code].tolist(), counts[is_code], strict=True):
        distance, spread = np.abs(rest - code).min(), np.ptp(rest)
        is_seen = count > 1 or (abs(code) > 9 and distance > 3 * spread)
        is_apart = is_seen and distance > max(spread / 2, 2)
        if code < 0 <= rest[0]:  # its sign sets it apart
            is_apart = distance > 1 and (count > 1 or distance > spread / 4)
        is_heap = code >= 99 and distance > 3 and count > max(4, 3 * counts[~is_code][-5:].max())
        if is_apart:
            found.append(code)
        elif is_heap or (code < 0 == rest[0] and count > 1 and rest[-1] > 10):
            text = f'"{name}" is {rest[0]:g} to {rest[-1]:g}, but {code:g} in {count:,} rows.'
            answers = {"It is a gap": {"gaps": {name: [code]}}, "A value": {"gaps": {name: []}}}
            raise Question(f"{text} Does {code:g} stand for a missing value?", answers)
    return tuple(found)


def _has_impossible_zeros(values: np.ndarray) -> bool:
    """Whether a few zeros lie far below the other values. More are more often a real "none"."""
    rest, count = values[values > 0], np.sum(values == 0)
    if not max(2, len(values) / 200) <= count <= len(values) / 10 or len(np.unique(rest)) < 20:
        return False
    low, middle = np.quantile(rest, [0.25, 0.5])
    return bool(rest.min() > max(middle / 4, 1.25 * rest.std()) and middle > 5 * (middle - low))


def gaps_give_label_away(field: Field, proposal: Proposal) -> bool:
    """Whether a column is filled in for some classes only, as a question after a diagnosis is."""
    sizes = np.bincount(proposal.y)
    shares = (np.bincount(proposal.y, pd.isna(field.values)[proposal.used]) / sizes)[sizes >= 10]
    is_empty, is_filled = shares > 0.95, shares < 0.2
    return bool(is_empty.any() and is_filled.any() and (is_empty | is_filled).all())
