"""The paper, its theorems and its discussion, a question at a time."""

import streamlit as st

import address
import controls
import current
from lesson_pages import draw_control, open_setting
from parts import answer, chart, heading, how_to_read, literal, say
from rpcore.figures.lessons import lesson_figure, turn_figure
from rpcore.lessons import LESSONS
from rpcore.lessons.exhibits import Planes
from waiting import required, shared

top = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
with top:
    number = controls.segments(
        "Lesson",
        list(LESSONS),
        "lesson",
        also=lambda: {"revealed": None},
        label_visibility="collapsed",
    )
lesson, seed = LESSONS[number], current.seed()
with st.sidebar:
    values = [draw_control(control) for control in lesson.controls]
    guesses_first = controls.toggle(
        "Let the class guess first", "guess", help="Hides each lesson's answer until you show it."
    )
    with st.container(border=True):
        st.markdown(f"**Exercise.** {literal(lesson.exercise)}")
        open_setting("Start the exercise", lesson.exercise_setting)
    with st.expander("All lessons"):
        st.markdown("\n".join(f"{k}. {literal(each.question)}" for k, each in LESSONS.items()))

is_hidden = guesses_first and not controls.toggle("Revealed", "revealed", show=False)
if is_hidden:
    heading(f"{number}. {lesson.question}")
    st.space("medium")
    st.header(literal(lesson.guess), anchor=False)
    st.button("Show the answer", type="primary", on_click=address.write, args=({"revealed": True},))
else:
    st.markdown(f":violet[**{literal(lesson.question)}**]&ensp;:gray[{literal(lesson.guess)}]")

# Also while the class guesses, so that the answer comes at once.
finding = shared(
    "Running the experiment", lambda _: lesson.run(seed, *values), number, seed, *values, patience=4
)
finding = required(None if is_hidden else finding)
with top:
    open_setting("Open this setting", finding.setting)
answer(finding.takeaway)
exhibit = finding.exhibit
chart(lesson_figure(exhibit), f"lesson {number}", exhibit.table)
how_to_read(lesson.reading)
if isinstance(exhibit, Planes) and exhibit.turned:
    heading("From the random plane to the selected one")
    say(f"This is {exhibit.turned.title}. Every step of the turn is itself a projection.")
    chart(turn_figure(exhibit.turned, exhibit.classes), "turn", None)
