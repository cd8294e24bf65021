"""The columns that tell each sample's batch, or when it was measured."""

import re

import numpy as np
import pandas as pd

from rpcore.data.dataset import Dataset, Question
from rpcore.data.roles import Column
from rpcore.reading.grid import is_answer
from rpcore.reading.names import fold, is_spelled, listing, suggests
from rpcore.reading.table import Field, Table

BATCH, TIME = (Column(role, "batch, run order or date") for role in ("batch", "time"))
SORTED_TIME = Column("time", "the rows are sorted by it")


def is_batch(name: str, values: np.ndarray | pd.Series) -> bool:
    """Whether the heading says batch, plate, site or the like, and the values repeat."""
    if not suggests(name, "batch", "batch_if_coded"):
        return False
    known, says_batch = pd.Series(values).dropna(), "batch" in fold(name)
    # A "plate" of 2.5 or 3.1 is a measurement.
    is_measured = known.dtype.kind == "f" and (known % 1 > 0).any() and not says_batch
    is_named = suggests(name, "batch") or _are_codes(known.unique(), from_zero=says_batch)
    return is_named and not is_measured and 2 <= known.nunique() <= len(known) / 2


def _are_codes(values: np.ndarray, from_zero: bool = False) -> bool:
    """Whether these distinct values are 1, 2, 3 and so on, or texts such as A and P07."""
    if values.dtype.kind not in "fiu":
        return all(re.search(r"\d|\b[A-Z]$", str(code)) for code in values)
    first = 0 if from_zero and 0 in values else 1
    return np.array_equal(np.sort(values), first + np.arange(len(values)))


def batch_columns(samples: pd.DataFrame) -> list[str]:
    """The columns whose headings say batch, plate, site or the like, and whose values repeat.

    Example:
        >>> batch_columns(pd.DataFrame({"Plate": [1, 1, 2, 2], "run order": [1, 2, 3, 4]}))
        ['Plate']
    """
    return [name for name, values in samples.items() if is_batch(str(name), values)]


def batches_of(data: Dataset) -> list[str]:
    """The batch columns as the roles have them. For columns without a role, the headings tell."""
    roles, headed = data.roles.columns if data.roles else {}, batch_columns(data.samples)
    return [n for n in data.samples if (roles[n].role == "batch" if n in roles else n in headed)]


def batch_or_time(table: Table, field: Field) -> Column | None:
    """A column's role, if it is one of these. A "site" may be a hospital or an organ, so ask."""
    name, first = field.name, [] if field.is_numeric else list(filter(None, field.values[:20]))
    if first and all(is_spelled(cell, "date_or_time") for cell in first):
        return BATCH if is_batch(name, field.values) else TIME
    if field.is_numeric and (field.n_distinct < 2 or _is_rated(table, field)):
        return None
    if is_batch(name, field.values):
        known = pd.Series(field.values).dropna().unique()
        if not field.is_numeric and field.suggests("batch_or_fact") and not _are_codes(known):
            own = "describes" if name in table.stated else "category"
            text = f'"{name}" holds {listing(known, 3)}. Is that where or by whom the samples were'
            answers = {"A batch": {"roles": {name: "batch"}}, "A fact": {"roles": {name: own}}}
            raise Question(f"{text} measured (to be adjusted for), or a fact about them?", answers)
        return BATCH
    if field.is_whole and field.suggests("batch", "order"):
        return TIME
    steps = np.diff(field.numbers)
    if field.suggests("clock") and field.n_distinct >= 10 and steps.min() * steps.max() >= 0:
        # A clock ticks evenly. Times of survival that the rows are sorted by do not.
        is_even = np.isclose(steps, np.median(steps[steps != 0]), 0.2).mean() > 0.6
        return TIME if is_even or fold(name) != "time" else SORTED_TIME
    return None


def _is_rated(table: Table, field: Field) -> bool:
    """In a survey, a "site" or "run" that is rated as most other items are is one of them."""
    if re.search("batch|id$", fold(field.name)) or not field.name.isalpha():
        return False
    own, values = field.numbers, table.grid.numbers[:1000, np.flatnonzero(table.numeric)[:500]]
    low, high = np.fmin.reduce(own), np.fmax.reduce(own)
    alike = is_answer(values) & (np.fmin.reduce(values) == low) & (np.fmax.reduce(values) == high)
    # The rows of a batch tend to stand together.
    return bool(high - low >= 3 and alike.mean() > 0.5 and np.mean(np.diff(own) != 0) > 0.5)
