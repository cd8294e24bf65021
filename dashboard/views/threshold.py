"""Fig. 3: where to cut the vote."""

import streamlit as st

import controls
import current
from parts import answer, chart, how_to_read
from rpcore.figures import confusion_figure, threshold_figure
from waiting import of_analysis, required

analysis = current.analysis()
result = required(current.evaluation())
curves = required(of_analysis("Trying each threshold", lambda _: analysis.views.threshold_curves()))
answer(curves.answer)
current.headline(result)
left, right = st.columns([5, 2], gap="medium")
with right:
    tried = controls.slider("Your threshold", 0.0, 1.0, "alpha", round(curves.chosen, 2))
    counts = curves.confusion_at(tried)
    chart(confusion_figure(counts, 270), "confusion", counts)
with left:
    chart(threshold_figure(curves, tried), "threshold", curves.table)
how_to_read("A class is predicted when its share of the votes reaches the threshold α.")
