"""Classify new samples, with the analysis's model or with a saved one."""

import pandas as pd
import streamlit as st

from drawing import applying, explaining
from drawing.downloads import download
from drawing.opening import bad_verdict
from drawing.parts import GUIDES, answer, bullets, how_to_read, note
from rpcore.export.spreadsheets import csv_bytes, xlsx_bytes
from rpcore.prediction.new_samples import predict_samples, prediction_answer
from settings.navigation import next_step
from state import session
from state.waiting import failure
from uploading import uploads
from uploading.reading import Reading
from uploading.reading_controls import pick

SLOT, CLASSIFYING = "new_samples", "Classifying"
MOST_REASONS = 3  # the table has them all

draft, table = uploads.draft_in(SLOT), None


def classify() -> tuple[pd.DataFrame, bytes, bytes]:
    assert using
    assert draft.table
    found = predict_samples(using.model, draft.table, **applying.options_of(draft))
    return found, csv_bytes(found), xlsx_bytes({"predictions": found})


def names_control(found: Reading) -> None:
    facts = table.attrs if table is not None else {}
    texts = [column.name for column in found.table.texts(50)] if found.table else []
    titles = {name: name for name in facts.get("name_candidates") or texts}
    pick(SLOT, "names_from", "Column that names the samples", titles, facts.get("names_from"))


with st.container(gap="xsmall"):
    using = applying.in_use(with_list=False)
    bad_verdict(using.model if using else None)
    point = using.model.working_point.describe(using.model.classes_) if using else None
    if using and draft.table is None:
        count = using.model.n_features_in_
        needed = f"{count:,} variable{'s' * (count > 1)}"
        state = "has not shown that it can classify" if using.model.warning else "is ready for"
        answer(f"The model {state} new samples with the same {needed}.")
        note(f"Model: {using.name}.", point)
    elif using and (done := applying.answered(SLOT, CLASSIFYING, classify, using.key, draft)):
        table, as_csv, as_xlsx = done
        answer(prediction_answer(table))
        note(f"The samples of {draft.table and draft.table.name}. Model: {using.name}.", point)
        reasons = table["reason"].dropna()
        shown = table if len(reasons) else table.drop(columns="reason")
        shown = shown.drop(columns="warning", errors="ignore")
        explaining.draw_new(shown, draft.table, (using.key, draft), **applying.options_of(draft))
        bullets(f"{name} is withheld. {why}" for name, why in reasons.head(MOST_REASONS).items())
        note(*table.attrs["notes"])
        with st.container(horizontal=True):
            download("Predictions as CSV", "predictions.csv", as_csv)
            download("Predictions for Excel", "predictions.xlsx", as_xlsx)
applying.draw_zones("New samples to classify", SLOT)
with st.container():
    applying.draw_reading(SLOT, names_control, bool(failure(CLASSIFYING)))
    if using:
        applying.draw_card(using)
how_to_read(GUIDES["predict"])
if session.tab().shown:
    next_step("does it hold in a second cohort?")
