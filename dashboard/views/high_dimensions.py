"""Weihs and Kassner's study, one setting at a time."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st
from results import ALL_CORES

import session
from block_model import block_model_controls
from parts import IN_URL, answer, bullets, chart, how_to_read, note
from rpcore.figures.high_dimensions import (
    error_curves_figure,
    noise_error_figure,
    noise_selection_figure,
)
from rpcore.parallel import Progress
from rpcore.study.answers import error_curves_answer, noise_answer
from rpcore.study.live import REPEATS, stream_error_curves, stream_noise_experiment
from rpcore.study.rules import rules_of_thumb
from waiting import result_of

CURVES, NOISE = "More and more variables", "12 variables among 108 of noise"

experiment = st.segmented_control(
    "Experiment",
    [CURVES, NOISE],
    default=CURVES,
    required=True,
    key="experiment",
    label_visibility="collapsed",
    **IN_URL,
)
figure_column, control_column = st.columns([3, 1], gap="medium")
with control_column:
    model = block_model_controls("study_")
    n = st.select_slider("Training rows (n)", [6, 12, 24, 48, 100], 12, key="rows", **IN_URL)
seed = session.state().settings.seed


def work(progress: Progress) -> Iterator[pd.DataFrame]:
    stream = stream_error_curves if experiment == CURVES else stream_noise_experiment
    for done, table in enumerate(
        stream(*model, n, repeats=REPEATS, seed=seed, n_jobs=ALL_CORES), 1
    ):
        progress(done, REPEATS)
        yield table


def show(table: pd.DataFrame) -> None:
    if experiment == CURVES:
        answer(error_curves_answer(table))
        chart(error_curves_figure(table), "error curves", table)
    else:
        answer(noise_answer(table))
        chart(noise_selection_figure(table), "variables found", table)
        chart(noise_error_figure(table), "error under noise", table)
    note(
        f"Means over {table['repeats'].max()} training sets, measured on new rows. Of the "
        "sidebar, only the seed applies here."
    )
    prior = model[3]
    if rules := rules_of_thumb(
        n, int((table["p"] + table["n_noise"]).max()), [round(n * (1 - prior)), round(n * prior)]
    ):
        with st.expander("Their rules of thumb for this setting"):
            bullets(rules)


with figure_column:
    result_of("Running the study", (experiment, model, n, seed), work, patience=0.3, show=show)
how_to_read(
    "Weihs and Kassner (2018) draw two normal classes whose variables come in correlated blocks. "
    "In **Case A** every block adds signal, so the lowest possible error falls as p grows. In "
    "the **B cases** the signal is fixed and only spread more thinly, so more variables mean "
    "more noise. A classifier has learned nothing once its error reaches π1, the error of always "
    "predicting the largest class. RELIEF is their method of selecting variables."
)
