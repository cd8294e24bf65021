"""What a lesson is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from rpcore.data.simulation import MODELS
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.inspection.gallery import PAPER_BASES
from rpcore.inspection.measure import TIE
from rpcore.lessons.answers import starting_error
from rpcore.lessons.exhibits import Exhibit
from rpcore.lessons.setting import Setting


class Control(NamedTuple):
    """`key` names it in the address. `options` are a slider's steps, or map to titles."""

    key: str
    label: str
    options: tuple[Any, ...] | Mapping[Any, str]
    default: Any


@dataclass(frozen=True, eq=False)
class Finding:
    """The result of a lesson's experiment. The `setting` gives the same numbers elsewhere."""

    takeaway: str
    exhibit: Exhibit
    setting: Setting


@dataclass(frozen=True, eq=False)
class Lesson:
    """A question, and the experiment that answers it.

    Attributes:
        guess: for the class to answer first.
        run: takes the seed, then a value for each of the `controls`.
        reading: how to read the figure, in Markdown. It must hold at every setting.
        exercise, exercise_setting: a task, and where it starts.
        solve: computes the task's answer from that setting, whatever its seed.

    Example:
        >>> finding = LESSONS[10].run(0, 2, 0.99)
        >>> rpcore.figures.lesson_figure(finding.exhibit).show()
    """

    question: str
    guess: str
    controls: tuple[Control, ...]
    run: Callable[..., Finding]
    reading: str
    exercise: str
    exercise_setting: Setting
    solve: Callable[[Setting], str] = starting_error


def model_control(key: str, default: int, models: tuple[int, ...] = tuple(MODELS)) -> Control:
    return Control(key, "Data", {model: MODELS[model].title for model in models}, default)


def base_control(key: str) -> Control:
    return Control(key, "Base classifier", {base: BASE_NAMES[base] for base in PAPER_BASES}, "qda")


def by_change(before: float, after: float, lower: str, same: str, higher: str) -> str:
    """The words that fit the change."""
    return same if abs(after - before) < TIE else lower if after < before else higher
