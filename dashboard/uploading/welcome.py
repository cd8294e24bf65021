"""What a page shows while there is no file to analyse."""

import streamlit as st

from settings.navigation import open_button
from state import address
from uploading.uploads import draw_jobs, drop_zone

STEPS = {
    "1. A verdict": "Whether your classes can be told apart, on samples that the model never saw.",
    "2. A tested list": "Which variables differ, in which direction, by how much, and how surely.",
    "3. A report": "Figures, tables and a methods paragraph, and a model for your next samples.",
}


def draw() -> None:
    st.header("Which of your variables tell the classes apart?", anchor=False)
    drop_zone("Your own file, as it was saved, and its sample sheet if it has one.", "study")
    st.caption(
        "CSV, Excel, SPSS, Stata, SAS, Parquet, an instrument's export, or a saved project or "
        "model. Your files stay on this computer, in memory, and no other browser can see them."
    )
    draw_jobs()
    for column, (title, text) in zip(st.columns(3, border=True), STEPS.items(), strict=True):
        column.markdown(f"**{title}**\n\n:gray[{text}]")
    open_button("No file at hand? Walk through a simulated study", "data", {"data": address.STUDY})
