"""What the method's pages share: their opening, the whole vote's result, and Auto's note."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from drawing.opening import bad_verdict
from drawing.parts import literal
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.result import Evaluation
from state import address, current

VERDICT_HEIGHT = 70  # pixels


def opening() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Say how mistakes are weighed, if the user changed that, and offer the way back.

    Returns:
        The places for a bad verdict and for the answer, which are known only later.
    """
    steps = current.analysis().steps
    if address.read("rule") and steps.point.rule != "error":
        undone = dict.fromkeys(("rule", "cut", "cost", "sensitivity"))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            sentence = steps.point.describe(steps.plan.data.classes)
            st.markdown(f":orange[{literal(sentence)}]", width="content")
            st.button("Undo", "undo rule", on_click=address.write, args=(undone,), size="small")
    top = st.container(gap=None)
    return top.container(), top.container(gap="xsmall")


def headline(result: Evaluation, so_far: str = "") -> None:
    """Say in one line which model is shown, and how well it does."""
    plain = f" ({result.error:.1%} plain error)" * result.is_judged_balanced
    meaning = "Balanced error counts each class equally. " * result.is_judged_balanced
    st.markdown(
        f"{so_far or 'The whole vote'}: **{result.judged_error:.1%} {result.judged_name}**{plain}, "
        f"against {result.guessing_error:.1%} for always guessing the largest class, on "
        f"{literal(result.holdout.description)}. :gray[{meaning}{literal(current.model_note())}]"
    )


def verdict(slot: DeltaGenerator, result: Evaluation | None, height: int = 420) -> int:
    """Draw a bad verdict, and return what that leaves of the figure's height."""
    with slot:
        bad_verdict(result)
    return height - VERDICT_HEIGHT * bool(result and result.warning)


def auto_note() -> str:
    """Say which of Auto's members the page shows, or nothing if the model is not Auto."""
    analysis = current.analysis()
    if isinstance(analysis.choices.model, Recipe):
        return ""
    return f"This is Auto's leading ensemble: {analysis.views.recipe().describe()}."
