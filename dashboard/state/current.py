"""The analysis that the controls ask for, and the results that several pages share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from rpcore.analysis import Analysis
from rpcore.analysis.choices import Model
from rpcore.analysis.views import EnsembleViews
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.result import Evaluation
from rpcore.panel.selection import Panel
from settings import choices, panel_choices
from settings.navigation import POINT, POSITIVE
from settings.sources import Source
from state import address, session
from state.jobs import Job
from state.memory import Store
from state.waiting import Result, failure, is_finished, of_analysis, required, result_in

ALL_CORES = -1
FIRST_VOTERS = 16  # one group of the search
PREPARING = "Preparing the analysis"
EVALUATING, TESTING = "Measuring held-out error", "Testing the variables"


@dataclass(frozen=True, eq=False)
class Shown:
    """The analysis on screen, its data, and a key that tells it from any other."""

    source: Source
    analysis: Analysis
    key: Hashable

    @property
    def store(self) -> Store:
        return self.source.store


def choose(
    source: Source, model: Model, seed: int, shown: tuple[str, ...], slot: Any
) -> Shown | None:
    """Apply the controls to the data. Only the choices that change the folds cost any time.

    Those of the positive class and the working point are drawn in `slot`, if they are `shown`.
    """
    plan: dict[str, Any] = choices.normalising(source) | choices.adjusting(source)
    plan["random_state"] = seed
    results = source.store.results

    def prepare(_: object) -> Analysis:
        return Analysis(source.data, **plan, test=source.test, n_jobs=ALL_CORES, results=results)

    key = source.key, repr(plan), id(results)
    found = result_in(source.store, PREPARING, prepare, key, patience=10)
    if found is None:
        set_here = [key for key in ("normalise", "adjust") if address.read(key)]
        if "to adjust for" in (trouble := failure(PREPARING) or ""):
            choices.adjusting(source, show=True)
        if trouble and set_here:
            st.button("Undo that choice", on_click=address.write, args=(dict.fromkeys(set_here),))
        return None
    with slot:
        positive = choices.positive(source, found, POSITIVE in shown)
        found = found.with_choices(model=model, **positive)
        point = choices.working_point(source, found, POINT in shown)
    others = choices.listing(source, found) | panel_choices.unseen(source, found)
    found = found.with_choices(**point, **others)
    chosen = replace(found.choices, model="auto")
    return Shown(source, found, (source.key, model, repr(chosen)))


def analysis() -> Analysis:
    """What the sidebar asks for. Without data, the page ends here."""
    return required(session.tab().shown).analysis


def source() -> Source:
    return required(session.tab().shown).source


def key() -> Hashable:
    """Tells this analysis from any other."""
    return required(session.tab().shown).key


def seed() -> int:
    """For pages that make their own data."""
    return session.tab().seed


def evaluation(*, early: bool = False, **options: Any) -> Evaluation | None:
    """The held-out result. With `early`, that of the repeats so far will do."""
    found = analysis()
    result = of_analysis(
        EVALUATING, lambda job: found.evaluate(progress=job.progress, early=job.early), **options
    )
    return result if early or is_finished(EVALUATING) else None


def picture(
    name: str,
    view: Callable[[EnsembleViews, Any, Any], Result],
    *key: Hashable,
    first: int = FIRST_VOTERS,
    most_candidates: int | None = None,
    shows_leader: bool = False,
) -> tuple[Result, str]:
    """Return `view(views, progress, early)`, and the words that go before an early answer.

    A large ensemble begins with a small one's voters, so the picture of the `first` comes first.
    With `most_candidates`, it also begins with a narrower search. Auto has such a beginning only
    on fresh points, and if the view `shows_leader`, that is, its leading ensemble.
    """
    found = analysis()
    # Auto's search is narrow, so under cross-validation a small one would save nothing.
    by_leader = shows_leader and found.test is not None

    def work(job: Job) -> tuple[Result, str]:
        model = found.views.recipe(job.progress) if by_leader else found.choices.model
        if isinstance(model, Recipe) and model.n_estimators > 2 * FIRST_VOTERS:
            words = f"So far, with {first} of the {model.n_estimators} voters"
            B2 = min(model.n_candidates, most_candidates or model.n_candidates)
            small = found.with_choices(model=replace(model, n_estimators=first, n_candidates=B2))
            job.early((view(small.views, None, lambda part: job.early((part, words))), words))
        return view(found.views, job.progress, lambda part: job.early((part, "So far"))), ""

    return required(of_analysis(name, work, *key))


def variables(**options: Any) -> pd.DataFrame | None:
    """The tested list; at first without the interactions."""
    found = analysis()
    return of_analysis(
        TESTING, lambda job: found.variables(progress=job.progress, early=job.early), **options
    )


def panel() -> tuple[Panel | None, str] | None:
    """The panel, if there is one, and the sentence that says so."""
    found = analysis()
    return of_analysis(
        "Choosing a panel in each fold",
        lambda job: (found.panel(progress=job.progress), found.panel_answer()),
    )


def model_note() -> str:
    """Each page says which model it shows."""
    return f"Model: {analysis().method}."
