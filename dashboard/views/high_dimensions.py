"""Weihs and Kassner's study, one setting at a time."""

import pandas as pd
import streamlit as st

from drawing.parts import answer, bullets, chart, heading, how_to_read, note
from rpcore.figures.high_dimensions import (
    error_curves_figure,
    noise_error_figure,
    noise_selection_figure,
)
from rpcore.study import published
from rpcore.study.answers import error_curves_answer, noise_answer
from rpcore.study.live import REPEATS, stream_error_curves, stream_noise_experiment
from rpcore.study.rules import rules_of_thumb
from settings import controls
from settings.block_model import block_model_controls
from state import current
from state.jobs import Job
from state.waiting import required, shared

EXPERIMENTS = {"curves": "More and more variables", "noise": "12 variables among 108 of noise"}

answer_slot = st.container()
experiment = controls.segments(
    "Experiment", EXPERIMENTS, "experiment", label_visibility="collapsed"
)
with st.sidebar, st.container(gap="xsmall"):
    model = block_model_controls("study_")
    n = controls.steps("Training rows (n)", [6, 12, 24, 48, 100], "rows", 12)
case, prior, seed = model[0], model[3], current.seed()


def work(job: Job) -> pd.DataFrame:
    stream = stream_error_curves if experiment == "curves" else stream_noise_experiment
    tables = stream(*model, n, repeats=REPEATS, seed=seed, n_jobs=current.ALL_CORES)
    for done, table in enumerate(tables, 1):
        job.progress(done, REPEATS)
        job.early(table)
    return table


table = required(shared("Running the study", work, experiment, model, n, seed))
if experiment == "curves":
    with answer_slot:
        answer(error_curves_answer(table))
        note(published.convergence_remark(table))
    chart(error_curves_figure(table), "error curves", table)
else:
    with answer_slot:
        answer(noise_answer(table))
    chart(noise_selection_figure(table), "variables found", table)
    chart(noise_error_figure(table), "error under noise", table)
note(f"Means over {table['repeats'].max()} of {REPEATS} training sets, measured on new rows.")
how_to_read(
    "Weihs and Kassner (2018) draw two normal classes whose variables come in correlated blocks. "
    "In **Case A** every block adds signal, so the lowest possible error falls as p grows. In "
    "the **B cases** the signal is fixed and only spread more thinly, so more variables mean "
    "more noise. A classifier has learned nothing once its error reaches π1, the error of always "
    "predicting the largest class. An error *ends at* a value if, at p = 1,980, it is within 2.5 "
    "points of it. RELIEF is their method of selecting variables."
)
heading(f"All of Case {case}: our figures, with theirs in brackets")
measures = published.CURVE_MEASURES if experiment == "curves" else published.NOISE_MEASURES
st.table(published.beside_the_paper(case, measures))
note(
    "They report only summaries of their whole grid, with 12 training rows. Ours come from "
    "stored runs, so the controls do not move them: 20 repeats of that grid or, for the tests of "
    "whether noise hurts, their 200 repeats of 360 settings drawn from its 795."
)
width = int((table["p"] + table["n_noise"]).max())
if rules := rules_of_thumb(n, width, [round(n * (1 - prior)), round(n * prior)]):
    with st.expander("Their rules of thumb for this setting"):
        bullets(rules)
