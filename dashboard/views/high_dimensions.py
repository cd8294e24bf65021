"""Weihs and Kassner's study, one setting at a time."""

import pandas as pd
import streamlit as st

from drawing.parts import GUIDES, answer, bullets, chart, how_to_read, note
from rpcore.figures import high_dimensions as figures
from rpcore.study import live, published
from rpcore.study.rules import rules_of_thumb
from settings import controls
from settings.sources import block_model_controls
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
    stream = live.stream_error_curves if experiment == "curves" else live.stream_noise_experiment
    tables = stream(*model, n, repeats=live.REPEATS, seed=seed, n_jobs=current.ALL_CORES)
    for done, table in enumerate(tables, 1):
        job.progress(done, live.REPEATS)
        job.early(table)
    return table


table = required(shared("Running the study", work, experiment, model, n, seed))
with answer_slot:
    answer(live.error_curves_answer(table) if experiment == "curves" else live.noise_answer(table))
if experiment == "curves":
    chart(figures.error_curves_figure(table), "error curves", table)
else:
    chart(figures.noise_selection_figure(table), "variables found", table)
    chart(figures.noise_error_figure(table), "error under noise", table)
note(f"Means over {table['repeats'].max()} training sets, measured on new rows.")
how_to_read(GUIDES["high_dimensions"])
with st.expander(f"Their published figures for Case {case}, beside ours"):
    measures = published.CURVE_MEASURES if experiment == "curves" else published.NOISE_MEASURES
    st.markdown(GUIDES["published"])
    st.dataframe(published.beside_the_paper(case, measures), hide_index=True, height="content")
width = int((table["p"] + table["n_noise"]).max())
if rules := rules_of_thumb(n, width, [round(n * (1 - prior)), round(n * prior)]):
    with st.expander("Their rules of thumb for this setting"):
        bullets(rules)
