"""Pieces that every page is made of: `answer`, then `chart`, then `how_to_read`."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from drawing.downloads import download
from rpcore.export.spreadsheets import csv_bytes
from rpcore.figures.style import figure_config

GUIDES = tomllib.loads(Path(__file__).with_name("guides.toml").read_text("utf-8"))
LONG = 150  # signs: more would push the figure out of a small screen
MOST_READY_CELLS = 100_000  # a larger table is not written anew in every run
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns these into arrows, emoji and links even when they are escaped.
_REWRITTEN = re.compile(r"[-<>~](?=[->=])|:(?=\S)|(?<=www)(?=\.)|(?=@)", re.IGNORECASE)


def literal(text: object) -> str:
    """Text that Markdown shows as it is."""
    joined = _REWRITTEN.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def answer(sentences: str, opening: str = "") -> None:
    """What a page opens with. Of a long answer, only the first sentence is large."""
    if opening:
        sentences = f"{opening}: {sentences}"
    first, *rest = _SENTENCE_END.split(sentences, 1) if len(sentences) > LONG else [sentences]
    with st.container(gap=None):
        st.subheader(literal(first), anchor=False)
        say(*rest)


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


def how_to_read(*markdown: str) -> None:
    with st.expander("How to read this"):
        st.markdown("\n\n".join(markdown))


def chart(figure: go.Figure, name: str, numbers: pd.DataFrame | None, **options: Any) -> Any:
    """A figure, which downloads as `name`.svg, and its numbers, as `name`.csv.

    The options are those of `st.plotly_chart`, such as `on_select`, and so is the result.
    """
    options = {"key": f"chart {name}"} | options
    with st.container(gap=None, horizontal_alignment="right"):
        event = st.plotly_chart(figure, config=figure_config(name, figure), **options)
        style: dict[str, Any] = {"type": "tertiary", "size": "small"}
        if numbers is not None and (
            numbers.size <= MOST_READY_CELLS
            or st.button(":gray[Prepare these numbers]", f"prepare {name}", **style)
        ):
            download(":gray[These numbers]", f"{name}.csv", csv_bytes(numbers), **style)
    return event
