"""Which variables the selected projections lean on, and how that ranking comes about."""

import streamlit as st

from drawing.opening import bad_verdict
from drawing.parts import answer, chart, heading, how_to_read, note, say
from drawing.tables import chosen_variable, shows_variable
from rpcore.ensemble.importance import MEASURES
from rpcore.ensemble.recipe import Recipe
from rpcore.figures import build_up_figure, importance_figure, winners_figure
from rpcore.inspection.winners import leaning_winners
from settings import controls
from settings.navigation import link
from state import current
from state.waiting import of_analysis, required

HEIGHT, N_LINES, MOST_ROWS = 400, 10, 2000

analysis = current.analysis()
steps, relevant = analysis.steps, analysis.data.relevant or ()
verdict_slot, answer_slot, figure_slot = (st.container(gap=None) for _ in range(3))
measure = controls.select("Measure", MEASURES, "measure", width=300)
with figure_slot:
    recipe = required(
        of_analysis("Choosing the ensemble", lambda job: analysis.views.recipe(job.progress))
    )
    ranking = required(
        of_analysis(
            "Shuffling the labels",
            lambda job: steps.selection_ranking(recipe, measure, job.progress, job.early),
            measure,
        )
    )
with answer_slot:
    answer(f"{ranking.answer} {ranking.truth_in_words(relevant)}".strip())
leaders, variable = ranking.values.index[:N_LINES], chosen_variable(ranking.values.index)
left, right = figure_slot.columns([3, 2], gap="medium")
with left:
    figure = importance_figure(ranking, relevant).update_layout(height=HEIGHT)
    chart(figure, "importance", ranking.values.head(MOST_ROWS).to_frame(), **shows_variable("bars"))
with right:
    sizes = of_analysis(
        "Adding up the blocks",
        lambda _: steps.selection(recipe).build_up(leaders, measure),
        measure,
    )
    if sizes is not None:
        figure = build_up_figure(sizes, ranking).update_layout(height=HEIGHT)
        chart(figure, "build-up", sizes, **shows_variable("lines"))
is_auto = not isinstance(analysis.choices.model, Recipe)
note(
    "Click a variable's bar to see its winners below.",
    f"This is Auto's leading ensemble: {recipe.describe()}." if is_auto else current.model_note(),
)

heading(f"The winners that lean most on {variable}")
winners = of_analysis(
    "Finding its winners", lambda _: leaning_winners(steps.selection(recipe), variable), variable
)
if winners:
    numbers = steps.selection(recipe).winners(variable)
    chart(winners_figure(winners, analysis.plan.data.classes), "winners", numbers)
    note("These are training rows, so the panels and their errors flatter.")
elif winners is not None:
    say("No winner uses this variable.")
result = current.evaluation(patience=0)
with verdict_slot:
    bad_verdict(result)
how_to_read(
    "Each block keeps the best of B2 random projections. A variable that helps gets more weight "
    "in those **winners** than in a random draw, and its **importance** sums that over the blocks. "
    "Some variable leads even in noise, so the search is repeated with shuffled labels: the "
    "**band** spans the leader's importance in those runs. If the labels mean nothing, a bar "
    "passes it one time in twenty at most. The **lines** show the ten leaders as blocks are added. "
    "A larger B2 sharpens each winner, and a larger B1 averages out its luck. A variable can lead "
    "by merely going with one that matters: the Variables page tests which add to the others."
)
link("variables", ":violet[Test which variables add to the others :material/arrow_forward:]")
