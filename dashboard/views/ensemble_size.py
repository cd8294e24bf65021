"""Fig. 2, and whether B1 and B2 are large enough."""

import streamlit as st

from drawing.parts import answer, chart, how_to_read, note
from rpcore.analysis.views import EnsembleViews
from rpcore.ensemble.recipe import Recipe
from rpcore.figures import ensemble_size_figure, size_map_figure
from settings import controls
from state import current

VIEWS = {"curve": "Error against B1", "map": "Are B1 and B2 large enough?"}

analysis = current.analysis()
current.chosen_rule()
top = st.container(gap=None)
verdict_slot, answer_slot = top.container(), top.container()
view = controls.segments("View", VIEWS, "view", label_visibility="collapsed")
if view == "curve":
    curves, so_far = current.picture("Fitting ensembles", EnsembleViews.size_curves)
    sentence, name, table = curves.answer, "ensemble size", curves.table
    figure = ensemble_size_figure(curves, analysis.data.bayes_risk)
    guide = (
        "The ensembles see the same training rows and draw their own projections, so the band "
        "shows only the luck of the draw. The headline's ensemble is one such draw. At each size, "
        "the training rows choose the threshold anew. Once the line is flat and the band thin, a "
        "larger B1 merely costs time. To get lower, change the base classifier, d or B2."
    )
else:
    found, so_far = current.picture(
        "Filling the map",
        lambda views, progress, _: views.size_map(progress),
        first=5,
        most_candidates=10,
    )
    sentence, name, table, figure = found.answer, "size map", found.table, size_map_figure(found)
    guide = (
        "The frame marks the answer's B1 and B2. They are large enough when the cells above it and "
        "to its right are no better. The middle grid is the share of held-out predictions on which "
        "two ensembles disagree, if they differ only in their random projections; it is a mean "
        "over three seeds. On the right is the error that the training rows suggest. A larger B2 "
        "tends to lower it whether or not new samples gain."
    )
is_auto = not isinstance(analysis.choices.model, Recipe)
with answer_slot:
    answer(
        sentence, "For Auto's leading ensemble" + ", so far" * bool(so_far) if is_auto else so_far
    )
figure_slot, result = st.container(), None if so_far else current.evaluation()
with figure_slot:
    chart(figure.update_layout(height=current.verdict(verdict_slot, result)), name, table)
if result:
    current.headline(result)
note(f"Auto's leading ensemble is {analysis.views.recipe().describe()}." if is_auto else None)
how_to_read(guide)
