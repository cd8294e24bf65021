"""What the ensemble sees: single projections (Fig. 1), all winners at once, and distances."""

from typing import Any

import pandas as pd
import streamlit as st

from drawing.parts import answer, chart, heading, how_to_read, note, percent_columns
from rpcore.ensemble.recipe import Recipe
from rpcore.figures import consensus_figure, distortion_figure, eigenvalues_figure
from rpcore.figures.projections import (
    axes_table,
    candidates_figure,
    projections_figure,
    projections_table,
)
from rpcore.inspection.gallery import PAPER_BASES
from rpcore.inspection.size_map import own_estimate
from settings import controls
from state import current
from state.waiting import of_analysis, required

COLUMNS = 3
VIEWS = {"single": "Single projections", "consensus": "Consensus map", "distances": "Distances"}

analysis = current.analysis()
views, is_auto = analysis.views, not isinstance(analysis.choices.model, Recipe)
current.chosen_rule()
top = st.container(gap=None)
verdict_slot, answer_slot = top.container(), top.container()
bar = st.container(horizontal=True, vertical_alignment="center")
figure_slot, headline_slot = st.container(gap=None), st.container()
with bar:
    view = controls.segments("View", VIEWS, "view", label_visibility="collapsed")
with figure_slot:
    recipe = required(of_analysis("Choosing the ensemble", lambda job: views.recipe(job.progress)))


def open_with(sentence: str, so_far: str = "") -> tuple[pd.DataFrame | None, int]:
    """Draws the answer and the whole vote's result. Returns the votes, and the figure's height."""
    with headline_slot:
        if result := None if so_far else current.evaluation(patience=0.4):
            current.headline(result)
            whole, error = "Auto" if is_auto else "The whole vote", f"{result.judged_error:.1%}"
            outcome = (
                f"has {error} balanced error"
                if result.is_judged_balanced
                else f"gets {error} wrong"
            )
            sentence += f" {whole} {outcome}."
            if not is_auto:
                own = own_estimate(result, analysis.steps.votes().folds)
                note(f"Its own estimate, from the training rows, is {own:.1%}.")
    with answer_slot:
        answer(sentence, so_far)
    return result and result.votes, current.verdict(verdict_slot, result)


def single() -> None:
    with bar:
        st.markdown("First block", width="content")
        style: dict[str, Any] = {"label_visibility": "collapsed", "width": 130}
        first = controls.number("First block", 1, recipe.n_estimators, "block", 1, **style) - 1
        side_by_side = controls.toggle("LDA, QDA and kNN side by side", "bases")
    blocks = range(first, first + (1 if side_by_side else COLUMNS))
    bases = PAPER_BASES if side_by_side else (recipe.base,)
    with figure_slot:
        galleries = required(
            of_analysis(
                "Searching the blocks",
                lambda _: {base: views.gallery(blocks, base) for base in {*bases, recipe.base}},
                blocks,
                bases,
            )
        )
    gallery = galleries[recipe.base]
    shown = [block for base in bases for block in galleries[base].blocks]
    votes, height = open_with(gallery.answer)
    figure = projections_figure(shown, gallery.classes, votes, height, gallery.is_balanced)
    with figure_slot:
        chart(figure, "projections", projections_table(shown, gallery.classes))
    rows = "fresh points" if analysis.test else "samples of the first fold"
    note(
        f"The panels' errors are on {gallery.n_held_out:,} {rows}.",
        f"The opening sentence gives the means over the first {gallery.errors.shape[1]} blocks."
        * (recipe.n_estimators > 1),
        "The search lowers the plain error, and only the vote's threshold balances."
        * gallery.is_balanced,
        f"This is Auto's leading ensemble: {recipe.describe()}." * is_auto,
        f"Each projection has {gallery.d} dimensions. A panel shows its most separating plane, and "
        "the shading is a slice through it, so a point may be classified otherwise than it looks."
        * (gallery.d > 2),
    )
    how_to_read(
        "A **block** draws B2 random projections and keeps the one with the lowest estimated "
        "error. Above is the block's first draw, below it the winner. Filled marks trained the "
        "classifier, hollow ones are new to it, and the shading is its decision. The **estimated** "
        "error comes from the training rows, and flatters a winner, which was picked for that very "
        "number. An axis is a weighted sum of variables, and names those with the largest shares. "
        "The B1 winners then vote. Far-out points sit on the edge, and on an axis with only a few "
        "values the points are scattered a little."
    )
    if len(weights := axes_table(shown)):
        with st.expander("The variables on each axis"):
            note(
                "Weights are per standard deviation. A share is a squared weight, and a "
                "category's is the sum over its levels."
            )
            formats = percent_columns("share") | {
                "weight": st.column_config.NumberColumn(format="%.2f")
            }
            st.dataframe(weights, hide_index=True, column_config=formats)
    heading("The candidates that each winner beat")
    errors = pd.DataFrame({block.title: block.candidate_errors for block in shown})
    chart(candidates_figure(shown), "candidates", errors.rename_axis("candidate"))


def consensus() -> None:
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
        f"The plane's leading variables are {', '.join(map(str, found.arrows.index))}."
        * bool(len(found.arrows)),
        f"It is judged on {found.evaluation.holdout.description}.",
        f"The map draws {len(found.points)} of them."
        * (len(found.points) < len(found.evaluation.truth)),
        f"It is that of an ensemble like Auto's leading one: {found.recipe.describe()}." * is_auto,
    )
    how_to_read(
        "Each winner keeps a few directions. Every direction is weighted by how much the winners "
        "keep it, and this is the plane in which the training rows then spread most. So the "
        "rows' own spread has a say, and the answer sets the plane beside two that owe nothing to "
        "selection: that of blocks with one candidate, and that of principal components. "
        "**Every point is held out**: it played no part in choosing the plane in "
        "which it is drawn, so noise looks like noise here, as it does not in a PLS-DA score plot. "
        "An **arrow** shows where a sample moves when that variable rises; it is no test of the "
        "variable. An **eigenvalue** above the dashed line is a direction that the winners share. "
        "They agree on something even in noise, so believe the points."
    )


def distances() -> None:
    with figure_slot:
        found = required(of_analysis("Measuring distances", lambda _: views.distortion()))
    _, height = open_with(found.answer)
    with figure_slot:
        chart(distortion_figure(found, height), "distortion", found.table)
    how_to_read(
        "The samples are projected by one Gaussian matrix, after the preprocessing. Johnson and "
        "Lindenstrauss showed that a few hundred random dimensions keep all distances roughly, "
        "however many variables there are. The ensemble's d is far smaller, so it must select."
    )


{"single": single, "consensus": consensus, "distances": distances}[view]()
