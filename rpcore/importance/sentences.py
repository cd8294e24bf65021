"""What adds, in words."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from rpcore.data.words import counted, listed
from rpcore.importance.shapley import Explanation

MOST_NAMED = 4
LONGEST_NAME = 40
LARGEST_ODDS_RATIO = 100  # beyond it the classes hardly overlap, and the figure means little

MEANINGS = (
    "A variable differs if the classes are unlike in it. It adds if it tells what the other "
    "leading variables do not."
)
EFFECTS_NOTE = (
    "Each curve is the model's mean probability for held-out samples as one variable moves over "
    "the middle 95% of its values, with the other leaders held. Variables that go with it move "
    "too. The model is cautious, so a true odds ratio tends to lie further from 1."
)
COLUMNS = {
    "adds": ("Adds", "Whether predictions for held-out samples need it, given the other leaders."),
    "importance": (
        "Loss without it",
        "How much the held-out log loss rises when its own information is taken away. Guessing "
        "between two equal classes has a loss of 0.69.",
    ),
    "low": ("Loss, low", "The lower end of that rise's 95% interval."),
    "high": ("Loss, high", "The upper end of that rise's 95% interval."),
    "group": ("Tested with", "Variables that can stand in for each other are tested as one."),
    "tested": (
        "Led in folds",
        "The share of training folds in which it was among the leaders. The others count as no "
        "loss.",
    ),
    "size": ("Members", "How many variables the group has."),
}


def _short(name: object) -> str:
    return str(name) if len(str(name)) <= LONGEST_NAME else f"{str(name)[: LONGEST_NAME - 1]}…"


def first_few(names: Collection[object]) -> str:
    shown = list(map(_short, names))
    if len(shown) > MOST_NAMED + 1:
        shown[MOST_NAMED:] = [f"{len(shown) - MOST_NAMED:,} more"]
    return listed(shown)


def and_alike(first: object, size: int) -> str:
    """A group by its first variable."""
    return f"{str(first)[:20]} + {size - 1:,} alike" if size > 1 else str(first)


def by_group(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each group that was tested, under the name of its first variable."""
    if "group" not in table:
        return table[table["tested"] > 0]
    sizes = table["group"].map(table["group"].value_counts())
    return table.assign(size=sizes)[(table["tested"] > 0) & ~table["group"].duplicated()]


def _rate(table: pd.DataFrame) -> str:
    return f"at a false discovery rate of {100 * table.attrs['level']:.3g}%"


def importance_answer(table: pd.DataFrame) -> str:
    """For a table from `Analysis.importance`."""
    if obstacle := table.attrs["obstacle"]:
        return obstacle
    adding = by_group(table).query("adds")
    if not len(adding):
        return (
            f"No variable is shown to add to the others, {_rate(table)}. Others may stand in for "
            "each one, or it may take more subjects."
        )
    is_several, noun = adding["size"] > 1, "band" if table.attrs["has_axis"] else "group"
    counts = {"variable": (~is_several).sum(), noun: is_several.sum()}
    subject = listed(counted(count, noun) for noun, count in counts.items() if count)
    names = [
        f"[{group if len(group) < LONGEST_NAME - 1 else and_alike(first, size)}]"
        if size > 1
        else first
        for first, group, size in adding[["group", "size"]].itertuples()
    ]
    brackets = " Those in brackets stand in for each other, so they are tested as one."
    return (
        f"{subject} add{'s' * (len(adding) == 1)} to the others, {_rate(table)}: "
        f"{first_few(names)}.{brackets * any(is_several[:MOST_NAMED])}"
    )


def groups_answer(table: pd.DataFrame) -> str:
    """For a table from `Analysis.importance(groups)`."""
    if obstacle := table.attrs["obstacle"]:
        return obstacle
    adding = table.index[table["adds"]]
    found = (
        f"{len(adding):,} add{'s' * (len(adding) == 1)}" if len(adding) else "none is shown to add"
    )
    return (
        f"Of {counted(len(table), 'group')}, {found} to the leading variables outside the group, "
        f"{_rate(table)}{f': {first_few(adding)}' * bool(len(adding))}."
    )


def odds_ratio(curve: pd.DataFrame) -> str | None:
    """Of one variable and class in `Analysis.effects`, for a round step that the data cover."""
    if np.isnan(slope := curve["slope"].iloc[0]):
        return None
    reach = np.ptp(curve["value"])
    step = reach if len(curve) == 2 else 10 ** np.floor(np.log10(reach / 1.5))
    rise = f"each rise of {step:,.10g}"
    if curve.attrs.get("is_log2"):
        step, rise = 1, "each doubling"
    if abs(slope * step) > np.log(LARGEST_ODDS_RATIO):
        return None
    return f"odds ratio {np.exp(slope * step):.3g} for {rise}"


def explanation_answer(found: Explanation) -> str:
    pushes, towards, average, _ = found
    largest = pushes.abs().idxmax()
    return (
        f"Its vote share for '{towards}' is {abs(average + pushes.sum()):.0%}, against "
        f"{average:.0%} for the average training sample. The largest push is that of "
        f"{_short(largest)}, {'towards' if pushes[largest] > 0 else 'away from'} '{towards}'."
    )
