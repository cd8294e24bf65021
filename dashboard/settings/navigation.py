"""The pages, the sidebar's controls that act on each, and the links between them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from rpcore.cli.dashboard import PROJECT_VARIABLE
from state import address, classroom, session

DATA, MODEL, SEED, POSITIVE, POINT = "data", "model", "seed", "positive class", "working point"
ALL = DATA, MODEL, SEED
DECIDING = *ALL, POSITIVE, POINT
METHOD, ANALYSIS, LESSONS = "The method", "Your data", "Lessons"
VIEWS = Path(__file__).parents[1] / "views"


class PageEntry(NamedTuple):
    """`controls` are the parts of the sidebar to show. Without DATA there is no analysis."""

    title: str
    section: str
    controls: tuple[str, ...]


PAGES = {
    "projections": PageEntry("Projections", METHOD, DECIDING),
    "ensemble-size": PageEntry("Ensemble size", METHOD, DECIDING),
    "threshold": PageEntry("Threshold", METHOD, DECIDING),
    "importance": PageEntry("Importance", METHOD, ALL),
    "compare": PageEntry("Compare", METHOD, DECIDING),
    "data": PageEntry("Data", ANALYSIS, DECIDING),
    "variables": PageEntry("Variables", ANALYSIS, (*ALL, POSITIVE)),
    "panel": PageEntry("Panel", ANALYSIS, DECIDING),
    "errors": PageEntry("Errors", ANALYSIS, DECIDING),
    "predict": PageEntry("Predict", ANALYSIS, DECIDING),
    "validate": PageEntry("Validate", ANALYSIS, DECIDING),
    "report": PageEntry("Report", ANALYSIS, DECIDING),
    "lessons": PageEntry("Lessons", LESSONS, (SEED,)),
    "high-dimensions": PageEntry("High dimensions", LESSONS, (SEED,)),
}
if classroom.IS_OPEN:
    PAGES = {path: page for path, page in PAGES.items() if page.section != ANALYSIS}
USING_A_MODEL = "predict", "validate"
LANDING = "data" if os.environ.get(PROJECT_VARIABLE) else "projections"


def _page(path: str) -> st.Page:
    file = VIEWS / f"{path.replace('-', '_')}.py"
    return st.Page(file, title=PAGES[path].title, url_path=path)


def route() -> tuple[str, st.Page]:
    """Return the path and the page that the address asks for."""
    # Streamlit's default page can have no path of its own.
    root = st.Page(VIEWS / f"{LANDING}.py", title="rpcore", url_path="start", default=True)
    page = st.navigation([root, *map(_page, PAGES)], position="hidden")
    return page.url_path or LANDING, page


def link(path: str, label: str | None = None, **changes: object) -> None:
    """Link to a page, with the data and the model as they are but for `changes`."""
    _link(path, label or PAGES[path].title, {**address.carried(), **changes})


def open_button(label: str, path: str, controls: Mapping[str, object]) -> None:
    """Draw a button that opens a page with these controls, and all others at their defaults.

    It is one step of history, so Back returns to the page as it was left. The keys are those of
    the address: `address.CARRIED`, and the target page's own.

        open_button("Open this setting", "threshold", {"data": "model 3", "prior": 0.8})
    """
    colours = '{background="#6A4BC4" foreground="white"}'
    _link(path, f":color[&ensp;**{label}** :material/arrow_forward:&ensp;]{colours}", controls)


def _link(path: str, label: str, controls: Mapping[str, object]) -> None:
    query = {key: address.as_texts(value) for key, value in controls.items() if value is not None}
    if path in PAGES:
        st.page_link(_page(path), label=label, query_params=query)


def _in(section: str) -> list[str]:
    return [path for path, page in PAGES.items() if page.section == section]


def draw_bar(path: str) -> None:
    """Draw the three ways in, and the pages of the one that is open."""
    section = PAGES[path].section
    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", width="content"):
        for name in filter(_in, (METHOD, ANALYSIS, LESSONS)):
            if name == section:
                st.markdown(f":violet[&ensp;**{name}**&ensp;]", width="content")
            else:
                # Whoever has not touched the data yet has come for their own.
                is_own = name == ANALYSIS and not address.carried()
                link(_in(name)[0], f":gray[**{name}**]", **{"data": address.OWN} if is_own else {})
        st.markdown(":gray[&ensp;│&ensp;]", width="content")
        for each in _in(section):
            link(each)


def draw_welcome() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        line = "tells classes apart by random projections, and finds the variables that matter."
        st.markdown(f":violet[**rpcore**] {line}", width="stretch")
        open_button("Analyse my file", "data", {"data": address.OWN})
        open_button("Start the lessons", "lessons", {})


def next_step(question: str) -> None:
    """End one of the analyst's pages with a pointer to the next."""
    paths = _in(ANALYSIS)
    following = paths[paths.index(session.tab().page or "") + 1]
    open_button(f"Next: {question}", following, address.carried())
