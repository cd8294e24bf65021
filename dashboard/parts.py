"""Pieces that every page is made of."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from rpcore.export.spreadsheets import csv_bytes
from rpcore.figures.style import CONFIG

IN_URL: dict[str, Any] = {"bind": "query-params"}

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


def note(text: str) -> None:
    st.caption(literal(text))


def complain(message: str) -> None:
    st.error(literal(message))


def bullets(lines: list[str]) -> None:
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))


def how_to_read(text: str) -> None:
    with st.expander("How to read this"):
        st.markdown(text)


def download(label: str, name: str, make: Callable[[], bytes | str], **style: Any) -> None:
    """The file is made on the click, and the click reruns nothing."""
    st.download_button(label, make, name, key=f"download {name}", on_click="ignore", **style)


def chart(figure: go.Figure, name: str, numbers: pd.DataFrame, **options: Any) -> Any:
    """A figure, with its numbers to download."""
    event = st.plotly_chart(figure, key=f"chart {name}", config=CONFIG, **options)
    download(
        "These numbers",
        f"{name}.csv",
        lambda: csv_bytes(numbers),
        type="tertiary",
        icon=":material/download:",
    )
    return event


def percent_columns(*names: str) -> dict[str, Any]:
    return {name: st.column_config.NumberColumn(format="percent", step=0.001) for name in names}
