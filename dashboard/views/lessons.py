"""An hour on random projections, in eight questions."""

import streamlit as st

import session
from lesson_pages import LESSONS
from parts import IN_URL

numbers = range(1, len(LESSONS) + 1)
with st.container(horizontal=True, vertical_alignment="center"):
    number = st.segmented_control(
        "Lesson",
        numbers,
        default=1,
        required=True,
        key="lesson",
        label_visibility="collapsed",
        **IN_URL,
    )
    question, teach = LESSONS[number - 1]
    st.subheader(question, anchor=False)
st.caption("Lessons make their own data. Of the sidebar, only Seed, at its foot, applies here.")
setting = teach(session.state().settings.seed)
if setting:
    page, controls = setting
    if st.button(
        "Open this setting in the full dashboard", on_click=session.set_controls, args=(controls,)
    ):
        st.switch_page(f"views/{page}.py")
