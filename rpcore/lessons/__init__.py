"""The lessons. A new one is a file here, and a line in `LESSONS`."""

from rpcore.lessons import (
    adding,
    bases,
    choosing,
    correlation,
    distances,
    failures,
    how_many,
    majority,
    probabilities,
    revealing,
    select_then_vote,
    selection,
    shuffled_labels,
    skewness,
    theorems,
)
from rpcore.lessons.lesson import Lesson

LESSONS: dict[int, Lesson] = {
    1: distances.LESSON,
    2: selection.LESSON,
    3: select_then_vote.LESSON,
    4: how_many.LESSON,
    5: majority.LESSON,
    6: choosing.LESSON,
    7: shuffled_labels.LESSON,
    8: failures.LESSON,
    9: theorems.LESSON,
    10: correlation.LESSON,
    11: skewness.LESSON,
    12: probabilities.LESSON,
    13: bases.LESSON,
    14: revealing.LESSON,
    15: adding.LESSON,
}
