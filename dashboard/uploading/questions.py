"""Where two readings are likely, the dashboard asks, with a button for each."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from drawing.parts import literal
from rpcore.data.dataset import Question


def ask(question: Question, take: Callable[[dict[str, Any]], None]) -> None:
    """`take` is given the keywords of the answer that is pressed."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.warning(literal(question.text), icon=":material/help:", width="stretch")
        for answer, keywords in question.answers.items():
            st.button(literal(answer), f"answer {answer}", on_click=take, args=(keywords,))
    if question.corner is not None:
        st.dataframe(question.corner)
