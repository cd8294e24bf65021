"""The columns that tell each sample's batch, or when it was measured."""

import re

import numpy as np
import pandas as pd

from rpcore.data.dataset import Dataset, Question
from rpcore.data.roles import Column
from rpcore.reading.names import fold, listing
from rpcore.reading.summaries import is_answer, is_whole
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import Heading, suggests

BATCH, TIME = (Column(role, "batch, run order or date") for role in ("batch", "time"))
DATE = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}(?!\d)|(\d+ days? )?\d\d?:\d\d")  # or a time


def is_batch(name: str, values: np.ndarray | pd.Series) -> bool:
    if not suggests(name, Heading.BATCH, Heading.BATCH_IF_CODED):
        return False
    known, says_batch = pd.Series(values).dropna(), "batch" in fold(name)
    if not suggests(name, Heading.BATCH) and not _are_codes(known, from_zero=says_batch):
        return False
    # A "plate" of 2.5 or 3.1 is a measurement.
    measured = known.dtype.kind == "f" and (known % 1 > 0).any() and not says_batch
    return not measured and 2 <= known.nunique() <= len(known) / 2


def _are_codes(values: pd.Series, from_zero: bool) -> bool:
    """Whether the values are 1, 2, 3 and so on, or texts such as A and P07."""
    codes = values.unique()
    if values.dtype.kind not in "fiu":
        return all(re.search(r"\d|\b[A-Z]$", str(code)) for code in codes)
    first = 0 if from_zero and 0 in codes else 1
    return np.array_equal(np.sort(codes), first + np.arange(len(codes)))


def batch_columns(samples: pd.DataFrame) -> list[str]:
    """The columns whose headings say batch, plate, site or the like, and whose values repeat.

    Example:
        >>> batch_columns(pd.DataFrame({"Plate": [1, 1, 2, 2], "run order": [1, 2, 3, 4]}))
        ['Plate']
    """
    return [name for name, values in samples.items() if is_batch(str(name), values)]


def batches_of(data: Dataset) -> list[str]:
    """As its roles have them. For data that were not read from a table, the headings tell."""
    roles = {} if data.roles is None else data.roles.columns
    unknown = batch_columns(data.samples[[name for name in data.samples if name not in roles]])
    return [n for n in data.samples if n in unknown or (n in roles and roles[n].role == "batch")]


def batches_and_times(table: Table, taken: dict[str, Column]) -> dict[str, Column]:
    """Raises a Question where a "site" may be a hospital as well as an organ."""
    found = {}
    headed = table.named(Heading.BATCH, Heading.BATCH_IF_CODED, Heading.ORDER, Heading.CLOCK)
    for name in [*headed, *table.text_columns(200)]:
        if name in taken or name in found:
            continue
        values, numbers = table.values(name), table.numbers(name)
        if numbers is None and all(map(DATE.match, filter(None, values[:20]))) and any(values[:20]):
            found[name] = BATCH if is_batch(name, values) else TIME
        elif is_batch(name, values) and not _is_rated(table, name):
            known = pd.Series(values).dropna()
            if numbers is None and suggests(name, "site|operator") and not _are_codes(known, False):
                own = "describes" if name in table.stated else "category"
                raise Question(
                    f'"{name}" holds {listing(known.unique(), 3)}. Is that where or by whom the '
                    "samples were measured, which is adjusted for, or a fact about them?",
                    {"A batch": {"roles": {name: "batch"}}, "A fact": {"roles": {name: own}}},
                )
            found[name] = BATCH
        elif numbers is not None and table.n_distinct(name) > 1 and not _is_rated(table, name):
            steps = np.diff(numbers)
            is_clock = suggests(name, Heading.CLOCK) and len(np.unique(numbers)) >= 10
            is_order = (
                suggests(name, Heading.BATCH, Heading.ORDER) and is_whole(numbers[:, None])[0]
            )
            if is_order or (is_clock and ((steps >= 0).all() or (steps <= 0).all())):
                found[name] = TIME
    return found


def _is_rated(table: Table, name: str) -> bool:
    """In a survey, a "site" or "run" that is rated as most other items are is one of them."""
    if table.numbers(name) is None or re.search("batch|id$", fold(name)) or not name.isalpha():
        return False
    own = table.grid.numbers[:1000, table.headings.at(name)]
    values = table.grid.numbers[:1000, np.flatnonzero(table.numeric)[:500]]
    low, high = np.fmin.reduce(own), np.fmax.reduce(own)
    alike = is_answer(values) & (np.fmin.reduce(values) == low) & (np.fmax.reduce(values) == high)
    # The rows of a batch tend to stand together.
    return bool(high - low >= 3 and alike.mean() > 0.5 and np.mean(np.diff(own) != 0) > 0.5)
