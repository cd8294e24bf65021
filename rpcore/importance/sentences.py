"""Put in words what adds to the other variables, and why a sample got its vote share."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from rpcore.data.words import counted, listed
from rpcore.importance.shapley import Explanation
from rpcore.variables.sentences import error_rate_in_words, shortened

MOST_IN_A_SENTENCE = 4  # names
LONGEST_GROUP_NAME = 38  # letters
LARGEST_ODDS_RATIO = 100  # beyond it the classes hardly overlap, and the figure means little

MEANINGS = (
    "A variable differs if its values are not the same in all classes. It adds if the prediction "
    "gets worse without it, even when the other leading variables are known."
)
EFFECTS_NOTE = (
    "Each curve shows the predicted probability as one variable moves over the middle 95% of its "
    "values. The other leading variables stay fixed, and the rest move with it as they do in the "
    "data. The model is cautious, so a true odds ratio tends to lie further from 1."
)


def first_few(names: Collection[object], most: int = MOST_IN_A_SENTENCE) -> str:
    """List the first names, and count the rest if they are more than one."""
    shown = [shortened(str(name)) for name in names]
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return listed(shown)


def and_alike(first: object, size: int) -> str:
    """Name a group by its first variable."""
    return f"{shortened(str(first), 21, 10)} + {size - 1:,} alike" if size > 1 else str(first)


def by_group(table: pd.DataFrame) -> pd.DataFrame:
    """Keep one row for each group that was tested, under the name of its first variable."""
    if "group" in table:
        sizes = table["group"].map(table["group"].value_counts())
        table = table.assign(size=sizes).drop_duplicates("group")
    return table[table["tested"] > 0]


def importance_answer(table: pd.DataFrame) -> str:
    """Say what a table from `Analysis.importance()` shows."""
    if obstacle := table.attrs["obstacle"]:
        return obstacle
    adding, rate = by_group(table).query("adds"), error_rate_in_words(table)
    if not len(adding):
        reasons = "Each may repeat what others say, or it may take more subjects."
        return f"No variable is shown to add to the others, at {rate}. {reasons}"
    is_several, noun = adding["size"] > 1, "band" if table.attrs["has_axis"] else "group"
    counts = {"variable": (~is_several).sum(), noun: is_several.sum()}
    subject = listed(counted(count, noun) for noun, count in counts.items() if count)
    names = []
    for first, group, size in adding[["group", "size"]].itertuples():
        name = group if len(group) <= LONGEST_GROUP_NAME else and_alike(first, size)
        names.append(f"[{name}]" if size > 1 else first)
    verb = "adds" if len(adding) == 1 else "add"
    answer = f"{subject} {verb} to the others, at {rate}: {first_few(names)}."
    brackets = " Variables in brackets are too alike to tell apart, so they are tested as one."
    return answer + brackets if is_several[:MOST_IN_A_SENTENCE].any() else answer


def groups_answer(table: pd.DataFrame) -> str:
    """Say what a table from `Analysis.importance(groups)` shows."""
    if obstacle := table.attrs["obstacle"]:
        return obstacle
    adding, rate = table.index[table["adds"]], error_rate_in_words(table)
    found = {0: "none is shown to add", 1: "1 adds"}.get(len(adding), f"{len(adding):,} add")
    names = f": {first_few(adding)}" if len(adding) else ""
    others = "the leading variables outside the group"
    return f"Of {counted(len(table), 'group')}, {found} to {others}, at {rate}{names}."


def odds_ratio(curve: pd.DataFrame) -> str | None:
    """Give the odds ratio of one curve of `Analysis.effects`, for a round step within the data."""
    slope, reach = curve["slope"].iloc[0], np.ptp(curve["value"])
    if np.isnan(slope):
        return None
    step = reach if len(curve) == 2 else 10 ** np.floor(np.log10(reach / 1.5))
    step, rise = (1, "doubling") if curve.attrs.get("is_log2") else (step, f"rise of {step:,.10g}")
    is_moderate = abs(slope * step) <= np.log(LARGEST_ODDS_RATIO)
    return f"odds ratio {np.exp(slope * step):.3g} for each {rise}" if is_moderate else None


def explanation_answer(found: Explanation) -> str:
    """Say how far a sample lies from the average, and which variable did most to put it there."""
    pushes, towards, average, _ = found
    largest = pushes.abs().idxmax()
    return (
        f"This sample's vote for '{towards}' is {abs(average + pushes.sum()):.0%}, against "
        f"{average:.0%} for the average training sample. Its value of {shortened(str(largest))} "
        f"matters most, and {'raises' if pushes[largest] > 0 else 'lowers'} that vote."
    )
