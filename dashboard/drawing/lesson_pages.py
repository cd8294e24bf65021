"""The choice of a lesson, its controls, its setting as an address, and the worksheet."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from drawing.downloads import download
from rpcore.lessons import LESSONS
from rpcore.lessons.lesson import Control, Setting
from rpcore.lessons.worksheet import LOCAL_LINK, worksheet_html
from settings import controls
from settings.navigation import open_button
from state import address
from state.jobs import Job
from state.waiting import shared

_ADDRESS_KEYS = {"shuffle_labels": "shuffled"}


def draw_control(control: Control) -> Any:
    key, label, options, default = control
    draw = controls.select if isinstance(options, Mapping) else controls.steps
    return draw(label, options, f"lesson_{key}", default)


def address_of(setting: Setting) -> dict[str, object]:
    """Return the controls with which another page shows this very setting."""
    recipe, source = setting.recipe, setting.source
    return {
        "data": f"model {source}" if isinstance(source, int) else source,
        "n": setting.n,
        "p": setting.p,
        **{_ADDRESS_KEYS.get(name, name): value for name, value in setting.options.items()},
        "base": recipe.base,
        "projection": recipe.projection,
        "d": recipe.d,
        "B1": recipe.n_estimators,
        "B2": recipe.n_candidates,
        "scaling": recipe.preprocessing,
        "seed": setting.seed,
        **setting.view,
    }


def draw_choice() -> int:
    """Offer a list of the questions and a step either way, and return the lesson's number."""
    titles, hidden = {k: f"{k}. {each.question}" for k, each in LESSONS.items()}, {"revealed": None}
    number = controls.select(
        "Lesson", titles, "lesson", also=lambda: hidden, label_visibility="collapsed", width=420
    )
    for label, other in ("Previous", number - 1), ("Next", number + 1):
        changes = ({"lesson": other, **hidden},)
        st.button(label, on_click=address.write, args=changes, disabled=other not in LESSONS)
    return number


def offer_worksheet(seed: int) -> None:
    """Offer the worksheet. Its key runs every lesson, so it waits for a click."""
    link = (st.context.url or LOCAL_LINK).removesuffix("/lessons")

    def work(job: Job) -> str:
        return worksheet_html(seed, link, job.progress)

    if page := shared("Computing the key", work, seed, link, button="Make the worksheet"):
        download("Worksheet, with its key", "worksheet.html", page)


def open_setting(label: str, setting: Setting) -> None:
    open_button(label, setting.page, address_of(setting))
