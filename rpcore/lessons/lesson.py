"""What a lesson is made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from rpcore.analysis import Analysis
from rpcore.data.dataset import Dataset
from rpcore.data.fresh import SIMULATORS, fresh_points
from rpcore.data.simulation import MODELS
from rpcore.ensemble.recipe import BASE_NAMES, Recipe
from rpcore.figures.lessons import Exhibit
from rpcore.inspection.gallery import PAPER_BASES

B2_TITLE = "Candidates per block (B2)"
MAP: dict[str, Any] = {"page": "ensemble-size", "view": {"view": "map"}}
"""The keywords of a `Setting` that opens the map over B1 and B2."""


@dataclass(frozen=True)
class Setting:
    """Simulated data and an ensemble: what a lesson computes from, and what its button opens.

    Attributes:
        source: the number of one of the paper's models, or the name of another of `SIMULATORS`.
        options: further keywords of its simulator.
        page, view: the dashboard's page, and that page's own controls.
    """

    source: int | str
    n: int
    p: int
    recipe: Recipe = Recipe("qda", "gaussian", 2, 50, "none", 100)  # noqa: RUF009  it is frozen
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    page: str = "projections"
    view: Mapping[str, object] = field(default_factory=dict)

    def with_recipe(self, **changes: Any) -> Self:
        return replace(self, recipe=replace(self.recipe, **changes))

    def data(self) -> Dataset:
        keywords = {"n": self.n, "p": self.p, "random_state": self.seed, **self.options}
        if isinstance(self.source, int):
            return SIMULATORS["model"](self.source, **keywords)
        return SIMULATORS[self.source](**keywords)

    def analysis(self) -> Analysis:
        """Return the analysis that the dashboard shows for it, judged on fresh points."""
        data = self.data()
        choices: dict[str, Any] = {"normalise": "none", "balance": False, "random_state": self.seed}
        return Analysis(data, self.recipe, test=fresh_points(data), n_jobs=-1, **choices)


class Control(NamedTuple):
    """A control in the sidebar. Its `options` are a slider's steps, or map to a list's titles."""

    key: str  # in the address
    label: str
    options: tuple[Any, ...] | Mapping[Any, str]
    default: Any


class Finding(NamedTuple):
    """The result of a lesson's experiment. The `setting` gives the same numbers on another page."""

    takeaway: str
    exhibit: Exhibit
    setting: Setting


class Lesson(NamedTuple):
    """A question, and the experiment that answers it. `lessons.toml` explains its words.

    Attributes:
        run: takes the seed, then a value for each of the `controls`.
        exercise_setting: where the exercise starts.
        solve: computes the exercise's answer from that setting, whatever its seed.

    Example:
        >>> finding = LESSONS[10].run(0, 2, 0.99)
        >>> rpcore.figures.lesson_figure(finding.exhibit).show()
    """

    controls: tuple[Control, ...]
    run: Callable[..., Finding]
    exercise_setting: Setting
    solve: Callable[[Setting], str]
    question: str
    guess: str
    reading: str
    exercise: str


def model_control(key: str, default: int, models: Iterable[int] = MODELS) -> Control:
    return Control(key, "Data", {model: MODELS[model].title for model in models}, default)


def base_control(key: str) -> Control:
    return Control(key, "Base classifier", {base: BASE_NAMES[base] for base in PAPER_BASES}, "qda")
