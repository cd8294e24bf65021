"""The paper's Fig. 2, and whether B1 and B2 are large enough."""

from functools import partial

import streamlit as st

from drawing.method_pages import auto_note, headline, opening, verdict
from drawing.parts import GUIDES, answer, chart, how_to_read, note
from rpcore.analysis.views import EnsembleViews
from rpcore.figures import ensemble_size_figure, size_map_figure
from settings import controls
from state import current

VIEWS = {"curve": "Error against B1", "map": "Are B1 and B2 large enough?"}

analysis = current.analysis()
verdict_slot, answer_slot = opening()
view = controls.segments("View", VIEWS, "view", label_visibility="collapsed")
picture = partial(current.picture, shows_leader=True)
if view == "curve":
    curves, so_far = picture("Fitting ensembles", EnsembleViews.size_curves)
    sentence, name, table = curves.answer, "ensemble size", curves.table
    figure = ensemble_size_figure(curves, analysis.data.bayes_risk)
else:
    found, so_far = picture(
        "Filling the map", lambda views, tell, _: views.size_map(tell), first=5, most_candidates=10
    )
    sentence, name, table, figure = found.answer, "size map", found.table, size_map_figure(found)
with answer_slot:
    answer(sentence, so_far or ("For Auto's leading ensemble" if auto_note() else ""))
figure_slot, result = st.container(), None if so_far else current.evaluation()
with figure_slot:
    chart(figure.update_layout(height=verdict(verdict_slot, result)), name, table)
if result:
    headline(result)
note(auto_note())
how_to_read(GUIDES[view])
