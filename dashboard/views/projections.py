"""What the ensemble sees: single projections (Fig. 1), all winners at once, and distances."""

from typing import Any

import pandas as pd
import streamlit as st

from drawing.method_pages import auto_note, headline, opening, verdict
from drawing.parts import GUIDES, answer, chart, heading, how_to_read, note
from drawing.tables import draw_table
from rpcore.figures import consensus_figure, distortion_figure, eigenvalues_figure
from rpcore.figures.planes import candidates_figure, projections_figure
from rpcore.inspection.gallery import PAPER_BASES, Gallery, axes_table, points_table
from rpcore.inspection.measure import training_estimate
from settings import controls
from state import current
from state.waiting import of_analysis, required

COLUMNS = 3
VIEWS = {"single": "Single projections", "consensus": "Consensus map", "distances": "Distances"}

analysis = current.analysis()
views = analysis.views
verdict_slot, answer_slot = opening()
bar = st.container(horizontal=True, vertical_alignment="center")
figure_slot, headline_slot = st.container(gap=None), st.container()
with bar:
    view = controls.segments("View", VIEWS, "view", label_visibility="collapsed")
with figure_slot:
    recipe = required(of_analysis("Choosing the ensemble", lambda job: views.recipe(job.progress)))
is_auto = recipe != analysis.choices.model


def open_with(sentence: str, so_far: str = "") -> tuple[pd.DataFrame | None, int]:
    """Draw the answer and the whole vote's result. Return the votes, and the figure's height."""
    with headline_slot:
        if result := None if so_far else current.evaluation(patience=0.4):
            headline(result)
            whole = "Auto" if is_auto else "The whole vote"
            sentence += f" {whole} has {result.judged_error:.1%} {result.judged_name}."
            if not is_auto:
                estimate = training_estimate(result, analysis.steps.votes().folds)
                note(f"From its training rows alone, it would estimate {estimate:.1%}.")
    with answer_slot:
        answer(sentence, so_far)
    return result and result.votes, verdict(verdict_slot, result)


def single() -> None:
    """Draw Fig. 1, the variables on its axes, and the candidates that its winners beat."""
    with bar:
        st.markdown("First block", width="content")
        style: dict[str, Any] = {"label_visibility": "collapsed", "width": 130}
        first = controls.number("First block", 1, recipe.n_estimators, "block", 1, **style) - 1
        side_by_side = controls.toggle("LDA, QDA and kNN side by side", "bases")
    blocks = range(first, first + (1 if side_by_side else COLUMNS))
    bases = PAPER_BASES if side_by_side else (recipe.base,)

    def search(_: object) -> dict[str, Gallery]:
        return {base: views.gallery(blocks, base) for base in {*bases, recipe.base}}

    with figure_slot:
        galleries = required(of_analysis("Searching the blocks", search, blocks, bases))
    gallery = galleries[recipe.base]
    shown = [block for base in bases for block in galleries[base].blocks]
    votes, height = open_with(gallery.answer)
    figure = projections_figure(shown, gallery.classes, votes, height, gallery.is_balanced)
    with figure_slot:
        chart(figure, "projections", points_table(shown, gallery.classes))
    rows = "fresh points" if analysis.test else "samples of the first fold"
    note(
        f"The panels' errors are on {gallery.n_held_out:,} {rows}.",
        f"The opening sentence gives the means over the first {gallery.errors.shape[1]} blocks."
        * (recipe.n_estimators > 1),
        "The search lowers the plain error, and only the vote's threshold balances."
        * gallery.is_balanced,
        auto_note(),
        f"Each projection has {gallery.d} dimensions. A panel shows its most separating plane, and "
        "the shading is a slice through it, so a point may be classified otherwise than it looks."
        * (gallery.d > 2),
    )
    how_to_read(GUIDES["single"])
    if len(weights := axes_table(shown)):
        with st.expander("The variables on each axis"):
            draw_table(weights, hide_index=True)
    heading("The candidates that each winner beat")
    errors = pd.DataFrame({block.title: block.candidate_errors for block in shown})
    chart(candidates_figure(shown), "candidates", errors.rename_axis("candidate"))


def consensus() -> None:
    """Draw the held-out samples in the plane on which all winners agree."""
    with figure_slot:
        found, so_far = current.picture(
            "Averaging the winners", lambda views, progress, _: views.consensus(progress)
        )
    votes, height = open_with(found.answer, so_far)
    left, right = figure_slot.columns([5, 2])
    with left:
        chart(consensus_figure(found, votes, height - 20), "consensus map", found.table)
    with right:
        chart(eigenvalues_figure(found, height - 20), "eigenvalues", found.eigenvalues)
    note(
        f"It is judged on {found.evaluation.holdout.description}.",
        f"The map draws {len(found.points)} of them."
        * (len(found.points) < len(found.evaluation.truth)),
        f"It is that of an ensemble like Auto's leading one: {found.recipe.describe()}." * is_auto,
    )
    how_to_read(GUIDES["consensus"])


def distances() -> None:
    """Draw what one random projection does to the distances between samples."""
    with figure_slot:
        found = required(of_analysis("Measuring distances", lambda _: views.distortion()))
    _, height = open_with(found.answer)
    with figure_slot:
        chart(distortion_figure(found, height), "distortion", found.table)
    how_to_read(GUIDES["distances"])


{"single": single, "consensus": consensus, "distances": distances}[view]()
