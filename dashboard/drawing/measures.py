"""An evaluation's measures, drawn alike wherever they appear."""

import streamlit as st

from drawing.parts import literal
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import measures_table

HOW_TO_READ = (
    "Each sample is classified by a model that never saw it, nor any other row of its subject. "
    "The **interval** under a measure says how far it could move with other subjects. **Balanced "
    "error** counts each class equally. **Sensitivity** is the share of the named class that is "
    "found, and **specificity** the share of the rest that is not mistaken for it. **AUC** is the "
    "chance that a sample of that class gets more of its votes than one of the rest: 0.5 is "
    "guessing."
)


def draw_measures(result: Evaluation) -> None:
    with st.container(horizontal=True, horizontal_alignment="distribute", border=True):
        for name, (value, interval) in measures_table(result).iterrows():
            st.metric(
                literal(name), value, interval or None, "off", width="content", delta_arrow="off"
            )
