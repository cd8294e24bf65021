"""Pieces that every page is made of: `answer`, then `chart`, then `how_to_read`."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import session
from rpcore.export.spreadsheets import csv_bytes
from rpcore.figures.style import figure_config

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into arrows, emoji and links even when they are escaped.
_REWRITTEN = re.compile(r"[-<>~](?=[->=])|:(?=\S)|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    joined = _REWRITTEN.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def answer(sentence: str) -> None:
    """What a page opens with."""
    st.subheader(literal(sentence), anchor=False)


def heading(title: str) -> None:
    st.markdown(f"#### {literal(title)}", anchors=False)


def say(*sentences: str | None) -> None:
    if text := " ".join(filter(None, sentences)):
        st.markdown(literal(text))


def note(*sentences: str | None) -> None:
    if text := " ".join(filter(None, sentences)):
        st.caption(literal(text))


def complain(message: str) -> None:
    st.error(literal(message))


def bullets(lines: Iterable[str]) -> None:
    if text := "\n".join(f"- {literal(line)}" for line in lines):
        st.markdown(text)


def how_to_read(markdown: str) -> None:
    with st.expander("How to read this"):
        st.markdown(markdown)


def download(label: str, name: str, make: Callable[[], bytes | str], **style: Any) -> None:
    """The file is made on the click, and the click reruns nothing."""
    makers = session.tab().downloads  # Streamlit would keep `make` and its data for a closed tab
    makers[name] = make
    style = {"icon": ":material/download:", "on_click": "ignore"} | style
    st.download_button(label, lambda: makers[name](), name, key=f"download {name}", **style)


def chart(figure: go.Figure, name: str, numbers: pd.DataFrame | None, **options: Any) -> Any:
    """A figure, which downloads as `name`.svg, and its numbers, as `name`.csv.

    The options are those of `st.plotly_chart`, such as `on_select`, and so is the result.
    """
    options = {"key": f"chart {name}"} | options
    with st.container(gap=None, horizontal_alignment="right"):
        event = st.plotly_chart(figure, config=figure_config(name, figure), **options)
        if numbers is not None:
            label = ":gray[:small[These numbers]]"
            download(label, f"{name}.csv", lambda: csv_bytes(numbers), type="tertiary", icon=None)
    return event


def percent_columns(*names: str) -> dict[str, Any]:
    return {name: st.column_config.NumberColumn(format="percent", step=0.001) for name in names}
