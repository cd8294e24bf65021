"""The paper, its theorems and its discussion, a question at a time."""

from dataclasses import replace

import streamlit as st

from drawing.lesson_pages import draw_choice, draw_control, offer_worksheet, open_setting
from drawing.parts import answer, chart, heading, how_to_read, literal
from rpcore.figures.lessons import lesson_figure
from rpcore.lessons import LESSONS
from settings import controls
from state import address, classroom, current
from state.waiting import PATIENCE, required, shared

top = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with top:
    number = draw_choice()
    st.space("stretch")
lesson, seed = LESSONS[number], current.seed()
with st.sidebar:
    values = [draw_control(control) for control in lesson.controls]
    guesses_first = controls.toggle(
        "Let the class guess first", "guess", help="Hides each lesson's answer until you show it."
    )
    with st.container(border=True):
        st.markdown(f"**Exercise.** {literal(lesson.exercise)}")
        open_setting("Start the exercise", replace(lesson.exercise_setting, seed=seed))
    if not classroom.IS_OPEN:  # the key is the lecturer's
        offer_worksheet(seed)

is_hidden = guesses_first and not controls.toggle("Revealed", "revealed", show=False)
if is_hidden:
    st.space("medium")
    st.header(literal(lesson.guess), anchor=False)
    st.button("Show the answer", type="primary", on_click=address.write, args=({"revealed": True},))
else:
    st.markdown(f":violet[**{literal(lesson.guess)}**]")

# Also while the class guesses, so that the answer comes at once.
key, patience = (number, seed, *values), max(PATIENCE, 4)
finding = shared(
    "Running the experiment", lambda _: lesson.run(seed, *values), *key, patience=patience
)
finding = required(None if is_hidden else finding)
with top:
    open_setting("Open this setting", finding.setting)
answer(finding.takeaway)
exhibit = finding.exhibit
chart(lesson_figure(exhibit), f"lesson {number}", exhibit.table)
how_to_read(lesson.reading)
if exhibit.animation:
    heading("From the random plane to the selected one: every step is itself a projection")
    chart(exhibit.animation, "turn", None)
