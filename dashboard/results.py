"""The results that several pages share, each computed once."""

from typing import Any

import streamlit as st

import session
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.cross_validation import Outcome, hold_election
from rpcore.evaluation.findings import fit_final_model
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.settings import Settings
from rpcore.inspection.importances import SHUFFLES, Twins, fit_twins
from waiting import result_of

ALL_CORES = -1
FITTING = "Fitting all rows"
TESTING, KEEPING, SHUFFLING = "Testing the variables", "Keeping fewer variables", "Shuffling labels"


def current() -> tuple[Problem, Settings]:
    """What the sidebar asks for. Without data, the page ends here."""
    state = session.state()
    return required(state.problem), state.settings


def required(result: Any) -> Any:
    """The page ends here until the result is ready."""
    if result is None:
        st.stop()
    return result


def outcome(problem: Problem, settings: Settings, patience: float = 1.5) -> Outcome | None:
    election = result_of(
        "Measuring held-out error",
        (problem, settings.of_any_size()),
        lambda progress: hold_election(settings, problem.holdout, ALL_CORES, progress),
        core_seconds=settings.seconds(problem.holdout),
        button="Measure held-out error",
        size=settings.n_estimators,
        patience=patience,
    )
    return election and election.outcome(settings.n_estimators)


def split_recipes(problem: Problem, settings: Settings) -> list[Recipe]:
    """One to a split. For Auto, each is the leading member that the split's training rows chose."""
    if settings.recipe:
        return [settings.recipe] * len(problem.holdout.splits)
    return required(outcome(problem, settings)).recipes


def final_model(problem: Problem, settings: Settings) -> Any:
    return result_of(
        FITTING,
        (problem, settings),
        lambda _: fit_final_model(problem, settings, ALL_CORES),
        core_seconds=settings.seconds(problem.holdout) / len(problem.holdout.splits),
        button="Fit all rows",
    )


def twins(problem: Problem, settings: Settings, recipe: Recipe) -> Twins | None:
    return result_of(
        "Weighing the variables",
        (problem, recipe),
        lambda progress: fit_twins(recipe, settings.seed, problem.data, ALL_CORES, progress),
        core_seconds=(1 + SHUFFLES) * recipe.seconds(*problem.data.X.shape),
        button="Weigh the variables",
    )


def headline(evaluation: Evaluation) -> None:
    st.markdown(
        f"The whole ensemble's vote: **{evaluation.error:.1%} error**, against "
        f"{evaluation.majority_error:.1%} for always the largest class, on "
        f"{evaluation.holdout.description}."
    )
