"""The controls' values. They live in the address, so a link or Back reproduces a view.

Choices about an upload are the exception: they name its classes and columns, so they stay with it.
"""

import math
import time
from collections.abc import Mapping

import streamlit as st

from rpcore.data.words import quoted
from state import session
from state.memory import Address
from state.streamlit_internals import came_by_history

OWN, STUDY = "own", "study"  # as values of "data": an upload, and the simulated study
SIMULATION = (
    *("n", "p", "prior", "shuffled", "first_scale", "correlation", "signal_share"),
    *("data_case", "data_b", "data_kappa", "data_prior", "data_risk"),
)
MODEL = "base", "projection", "d", "B1", "B2", "preprocessing", "scaling"
ABOUT_THE_DATA = (
    *("positive", "rule", "cost", "sensitivity", "cut", "normalise", "adjust"),
    *("error_rate", "level", "contrast", "against"),
    *("panel_size", "panel_include", "baseline", "interval_width"),
)
CARRIED = "data", "file", "seed", *SIMULATION, *MODEL, *ABOUT_THE_DATA
"""These go along from page to page. Any other control belongs to its page."""
_NAMING = "variable", "class"
ECHO_SECONDS = 3  # how long a browser may go on sending an address that it was told to change
UNTOLD = math.inf  # as the time at which it was told


def _sent() -> Address:
    return {key: st.query_params.get_all(key) for key in st.query_params}


def begin(page: str) -> None:
    """Take the browser's address, unless it only has not heard of the latest change yet."""
    tab, now, sent = session.tab(), time.monotonic(), _sent()
    tab.outdated = [(when, old) for when, old in tab.outdated if now - when < ECHO_SECONDS]
    is_echo = page == tab.page and any(sent == old for _, old in tab.outdated)
    if sent != tab.address and (not is_echo or came_by_history()):
        tab.address, tab.outdated = sent, []
    tab.page = page


def is_own() -> bool:
    return session.tab().address.get("data", [""])[-1] in (OWN, "Your own file")


def _home(key: str) -> Address:
    is_private = is_own() and key in (*ABOUT_THE_DATA, *_NAMING)
    return session.store().choices if is_private else session.tab().address


def read(key: str) -> list[str] | None:
    return _home(key).get(key)


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def as_texts(value: object) -> list[str]:
    """Write a control's value, or its list of values, as an address holds it."""
    return [as_text(each) for each in (value if isinstance(value, list) else [value])]


def write(values: Mapping[str, object]) -> None:
    """Change controls. None puts one back to its default.

    Call it from a button's `on_click`, or before the controls are drawn.
    """
    tab = session.tab()
    before, homes = dict(tab.address), {key: _home(key) for key in values}
    for key, value in values.items():
        if value is None:
            homes[key].pop(key, None)
        else:
            homes[key][key] = as_texts(value) or [""]
    if tab.address != before:
        tab.outdated.append((UNTOLD, before))


def publish() -> None:
    """Tell the browser, once a run: a click and the resets that it causes are one step back."""
    tab, now = session.tab(), time.monotonic()
    if _sent() != tab.address:
        st.query_params.from_dict(tab.address)
    tab.outdated = [(min(when, now), old) for when, old in tab.outdated]


def reject(key: str, label: str, texts: list[str]) -> None:
    """Say so if it was a choice about an upload, since then a new file has outdated it."""
    if is_own() and key in ABOUT_THE_DATA:
        session.store().messages.append(f"{label}: {quoted(texts)} no longer applies.")


def forget_the_data() -> dict[str, None]:
    """List, for `write`, the choices that mean nothing for other data. An upload keeps its own."""
    return {} if is_own() else dict.fromkeys((*ABOUT_THE_DATA, *_NAMING))


def carried() -> Address:
    return {key: value for key, value in session.tab().address.items() if key in CARRIED}
