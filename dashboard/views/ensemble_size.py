"""Fig. 2, and whether B1 and B2 are large enough."""

import streamlit as st

import controls
import current
from parts import answer, chart, how_to_read, note
from rpcore.ensemble.recipe import Recipe
from rpcore.figures import ensemble_size_figure, size_map_figure
from waiting import of_analysis, required

VIEWS = {"curve": "Error against B1", "map": "Are B1 and B2 large enough?"}

analysis = current.analysis()
views, answer_slot = analysis.views, st.container()
view = controls.segments("View", VIEWS, "view", label_visibility="collapsed")
result = required(current.evaluation())
if view == "curve":
    curves = required(
        of_analysis(
            "Fitting more ensembles", lambda job: views.size_curves(job.progress, job.early)
        )
    )
    sentence = curves.answer
    chart(ensemble_size_figure(curves, analysis.data.bayes_risk), "ensemble size", curves.table)
    guide = (
        "The ensembles see the same training rows and draw their own projections, so the band "
        "shows only the luck of the draw. The headline's ensemble is one such draw. At each size, "
        "the training rows choose the threshold anew. More winners cannot overfit: once the line "
        "is flat and the band thin, a larger B1 merely costs time. To get lower, change the base "
        "classifier, d or B2."
    )
else:
    found = required(of_analysis("Filling the map", lambda job: views.size_map(job.progress)))
    sentence = found.answer
    chart(size_map_figure(found), "size map", found.table)
    guide = (
        "The frame marks the present B1 and B2. They are large enough when the cells above it and "
        "to its right are no better. The middle grid is the share of held-out predictions on which "
        "two ensembles disagree, if they differ only in their random projections; it is a mean "
        "over three seeds. On the right is the error that the training rows suggest. A larger B2 "
        "tends to lower it whether or not new samples gain."
    )
is_auto = not isinstance(analysis.choices.model, Recipe)
with answer_slot:
    answer(
        f"For Auto's leading ensemble, {sentence[0].lower()}{sentence[1:]}" if is_auto else sentence
    )
current.headline(result)
note(
    "The figure uses the first round of those folds." * (result.holdout.n_rounds > 1),
    f"Auto's leading ensemble is {views.recipe().describe()}." if is_auto else None,
)
how_to_read(guide)
