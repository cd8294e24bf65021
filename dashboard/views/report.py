"""The report, and everything else that can be taken away."""

from collections.abc import Callable
from typing import NamedTuple

import streamlit as st

from drawing import applying
from drawing.downloads import download
from drawing.parts import answer, bullets, how_to_read, note, say
from rpcore.export.findings import Findings
from rpcore.export.report import report_html
from rpcore.export.script import PROJECT_NAME, script
from rpcore.export.spreadsheets import csv_archive, xlsx_bytes
from rpcore.importance.sentences import importance_answer
from rpcore.storage.model_file import model_bytes
from rpcore.variables.ranking import ranking_answer
from state import current
from state.waiting import failure, is_finished, of_analysis, private
from uploading import project, uploads
from uploading.reading_controls import ask_a_question

analysis = current.analysis()


class Offer(NamedTuple):
    title: str
    name: str
    make: Callable[[], bytes | str]
    purpose: str


PROJECT = Offer(
    "Project file",
    PROJECT_NAME,
    analysis.to_bytes,
    "The data, your choices and the finished results. Drop it on the Data page to go on.",
)
REPORT = Offer(
    "Report",
    "report.html",
    lambda: report_html(analysis),
    "For a co-author: one file that opens offline, with figures and a methods paragraph.",
)
MODEL = Offer(
    "Model file",
    "model.rpcore",
    lambda: model_bytes(analysis.fitted_model()),
    "For next month's samples, on the Predict page. It can hold your training data.",
)
PANEL = Offer(
    "Panel model",
    "panel.rpcore",
    lambda: model_bytes(analysis.panel_model()),
    "A model that needs only the panel's variables.",
)
SCRIPT = Offer(
    "Python script",
    "reproduce.py",
    lambda: script(Findings.of(analysis)),
    "It gives the same numbers again. Run it in the folder of your files.",
)
WORKBOOK = Offer(
    "Tables for Excel",
    "tables.xlsx",
    lambda: xlsx_bytes(Findings.of(analysis).tables),
    "The measures, the list, the panel and every sample's votes, a sheet for each.",
)
ARCHIVE = Offer(
    "Tables as CSV",
    "tables.zip",
    lambda: csv_archive(Findings.of(analysis).tables),
    "The same tables, in one zip file.",
)


def draw_summary() -> list[Offer]:
    """Returns what can be had. Until all is finished, that is the project as it stands."""
    result, ranking = current.evaluation(), current.variables()
    if not result or ranking is None or not is_finished(current.TESTING):
        return [PROJECT]
    importance = of_analysis(
        "Testing what adds", lambda job: analysis.importance(progress=job.progress)
    )
    if importance is None:
        return [PROJECT]
    if not (found := current.panel()) or not (using := applying.fitted(with_list=True)):
        return [PROJECT]
    cohort = applying.validation(using, quiet=True)
    if uploads.draft_in("cohort").table and not cohort and not failure(applying.SCORING):
        return [PROJECT]
    saved = [old for old in analysis.validations if not cohort or old.cohort != cohort.cohort]
    analysis.validations = [*saved, cohort] if cohort else saved
    panel, panel_answer = found
    answer(result.headline)
    cohorts = [each.answer for each in analysis.validations]
    bullets(
        [
            result.details,
            ranking_answer(ranking),
            importance_answer(importance),
            panel_answer,
            *cohorts,
        ]
    )
    if failure(applying.SCORING):
        say("The second cohort is left out, since it could not be scored. Validate says why.")
    note(f"Data: {analysis.data.name}.", current.model_note())
    return [REPORT, PROJECT, MODEL, *[PANEL] * bool(panel), SCRIPT, WORKBOOK, ARCHIVE]


def draw_offers(offers: list[Offer]) -> None:
    """One file is written after another, so that the report waits for no slower one."""
    # The report itself looks at the samples, and must not outdate itself by that.
    finished = frozenset(each[:2] for each in analysis.steps.finished() if each.kind != "samples")
    key = current.key(), finished, *(each.answer for each in analysis.validations)
    grid, is_busy = st.grid(4, min_column_width=170), False
    for offer in offers:
        job, kind = f"Writing {offer.name}", "primary" if offer is REPORT else "secondary"
        with grid.container(border=True, height="stretch", gap="xsmall"):
            with st.container(gap=None):
                file = None if is_busy else private(job, lambda _, o=offer: o.make(), key)  # type: ignore[misc]
                if file:
                    download(offer.title, offer.name, file, width="stretch", type=kind)
                is_busy = is_busy or not (file or failure(job))
            st.caption(offer.purpose)


analysis.validations = project.saved_validations()
with st.container(gap="xsmall"):
    ask_a_question()
    offers = draw_summary()
    project.warn_of_lost_cohorts(analysis.validations)
draw_offers(offers)
how_to_read(
    "The report holds whatever is finished for these settings. To add the comparison of methods, "
    "the shuffled labels or the error on whole batches, let them run on their pages first. The "
    "camera beside any figure, here and in the report, saves it as SVG at a journal's width. The "
    "report shows sample names and the leading variables' values: share it as you would the data."
)
