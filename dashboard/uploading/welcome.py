"""What a page shows while there is no file to analyse."""

import streamlit as st

from settings.navigation import open_button
from state import address
from uploading.uploads import draw_jobs, drop_zone


def draw() -> None:
    st.header("Which of your variables tell the classes apart?", anchor=False)
    drop_zone("Your own file, as it was saved, and its sample sheet if it has one.", "study")
    st.markdown(
        "You get a **verdict** on whether the classes can be told apart, a **tested list** of the "
        "variables that differ, and a **report** with a model for your next samples."
    )
    st.caption("Any table, export or saved project. No other computer or browser sees your files.")
    draw_jobs()

    open_button("No file at hand? Walk through a simulated study", "data", {"data": address.STUDY})
