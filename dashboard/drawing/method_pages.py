"""What the method's pages share: their opening, their guides, and the note on Auto."""

import tomllib

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from rpcore.ensemble.recipe import Recipe
from settings.navigation import VIEWS
from state import current

GUIDES = tomllib.loads((VIEWS / "guides.toml").read_text("utf-8"))


def opening() -> tuple[DeltaGenerator, DeltaGenerator]:
    """Return the places for a bad verdict and for the answer, which are known only later."""
    current.chosen_rule()
    top = st.container(gap=None)
    return top.container(), top.container(gap="xsmall")


def auto_note() -> str:
    """Say which of Auto's members the page shows, or nothing if the model is not Auto."""
    analysis = current.analysis()
    if isinstance(analysis.choices.model, Recipe):
        return ""
    return f"This is Auto's leading ensemble: {analysis.views.recipe().describe()}."
