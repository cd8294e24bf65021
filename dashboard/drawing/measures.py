"""An evaluation's measures, drawn alike wherever they appear."""

import streamlit as st

from drawing.parts import literal
from rpcore.evaluation.result import Evaluation
from rpcore.evaluation.verdict import measures_table


def draw_measures(result: Evaluation) -> None:
    """Draw each measure with its interval, in one row."""
    with st.container(horizontal=True, horizontal_alignment="distribute", border=True):
        for name, (value, interval) in measures_table(result).iterrows():
            st.metric(
                literal(name), value, interval or None, "off", width="content", delta_arrow="off"
            )
