"""The report, and everything else that can be taken away."""

from collections.abc import Callable
from typing import Any

import streamlit as st

import applying
import current
import uploads
from parts import answer, bullets, download, how_to_read, note
from rpcore.export.findings import Findings
from rpcore.export.report import report_html
from rpcore.export.script import PROJECT_NAME, script
from rpcore.export.spreadsheets import csv_archive, xlsx_bytes
from rpcore.storage.model_file import model_bytes
from rpcore.variables.ranking import ranking_answer
from waiting import failure, is_finished, private, required

analysis = current.analysis()
head = st.container(gap="xsmall")
with head:
    result = current.evaluation()
    ranking = current.variables()
    if not (result and is_finished(current.TESTING)) and not failure(current.EVALUATING):
        st.stop()
    if result:
        panel, panel_answer = required(current.panel())
        using = required(applying.fitted(with_list=True))
        validation = applying.validation(using)
        if uploads.draft_in("cohort").table and not validation and not failure(applying.SCORING):
            st.stop()
        saved = current.saved_validations()
        saved = [each for each in saved if not validation or each.cohort != validation.cohort]
        analysis.validations = [*saved, *filter(None, [validation])]
finished = frozenset(
    (kind, arguments)
    for kind, arguments, _ in analysis.steps.finished()
    if kind in ("evaluation", "shuffles")
)
key = current.key(), finished, uploads.draft_in("cohort")


def offer(title: str, text: str, name: str, make: Callable[[], bytes | str], **style: Any) -> None:
    """One file after another, the report first, so that none waits for a slower one."""
    global is_busy
    with grid.container(border=True, height="stretch", gap="xsmall"):
        job = f"Writing {name}"
        with st.container(gap=None):
            if not is_busy and (file := private(job, lambda _: make(), key, patience=1)):
                download(title, name, file, width="stretch", **style)
            elif not failure(job):
                is_busy = True
        st.caption(text)


def tables() -> dict[str, Any]:
    return Findings.of(analysis).tables


is_busy, grid = False, st.grid(4, min_column_width=170)
if result:
    with head:
        answer(result.headline)
        sentences = [ranking_answer(ranking), panel_answer]
        bullets([result.details, *sentences, *(each.answer for each in analysis.validations)])
        note(f"Data: {analysis.data.name}.", current.model_note())
    offer(
        "Report",
        "For a co-author: one file that opens offline, with figures and a methods paragraph.",
        "report.html",
        lambda: report_html(analysis),
        type="primary",
    )
offer(
    "Project file",
    "The data, your choices and the finished results. Drop it on the Data page to go on.",
    PROJECT_NAME,
    analysis.to_bytes,
)
if result:
    offer(
        "Model file",
        "For next month's samples, on the Predict page. It can hold your training data.",
        "model.rpcore",
        lambda: model_bytes(using.model),
    )
    offer(
        "Tables for Excel",
        "The measures, the list, the panel and every sample's votes, a sheet for each.",
        "tables.xlsx",
        lambda: xlsx_bytes(tables()),
    )
    offer(
        "Tables as CSV",
        "The same tables, in one zip file.",
        "tables.zip",
        lambda: csv_archive(tables()),
    )
    offer(
        "Python script",
        "It gives the same numbers again. Run it in the folder of your files.",
        "reproduce.py",
        lambda: script(Findings.of(analysis)),
    )
    if panel:
        offer(
            "Panel model",
            "A model that needs only the panel's variables.",
            "panel.rpcore",
            lambda: model_bytes(analysis.panel_model()),
        )
how_to_read(
    "The report holds whatever is finished for these settings. To add the comparison of methods, "
    "the shuffled labels or the error on whole batches, let them run on their pages first. The "
    "camera beside any figure, here and in the report, saves it as SVG at a journal's width. The "
    "report shows sample names and the leading variables' values: share it as you would the data."
)
