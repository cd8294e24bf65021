"""The report, and everything else that can be taken away."""

import streamlit as st

from drawing import adding, applying
from drawing.downloads import download
from drawing.parts import GUIDES, answer, bullets, how_to_read, note, say
from rpcore.analysis import outputs
from rpcore.analysis.outputs import Output
from rpcore.importance.sentences import importance_answer
from rpcore.variables.sentences import ranking_answer
from state import current
from state.waiting import failure, is_finished, private
from uploading import project, uploads
from uploading.reading_controls import ask_a_question

analysis = current.analysis()


def draw_summary() -> list[Output]:
    """Returns what can be had. Until all is finished, that is the project as it stands."""
    result, ranking = current.evaluation(), current.variables()
    if not result or ranking is None or not is_finished(current.TESTING):
        return [outputs.PROJECT]
    if (importance := adding.importance()) is None or not (found := current.panel()):
        return [outputs.PROJECT]
    if not (using := applying.fitted(with_list=True)):
        return [outputs.PROJECT]
    cohort = applying.validation(using, quiet=True)
    if uploads.draft_in("cohort").table and not cohort and not failure(applying.SCORING):
        return [outputs.PROJECT]
    saved = [old for old in analysis.validations if not cohort or old.cohort != cohort.cohort]
    analysis.validations = [*saved, cohort] if cohort else saved
    panel, panel_answer = found
    answer(result.headline)
    variables = ranking_answer(ranking), importance_answer(importance), panel_answer
    bullets([result.details, *variables, *(each.answer for each in analysis.validations)])
    if failure(applying.SCORING):
        say("The second cohort is left out, since it could not be scored. Validate says why.")
    note(f"Data: {analysis.data.name}.", current.model_note())
    models = [outputs.MODEL, *[outputs.PANEL] * bool(panel)]
    others = outputs.SCRIPT, outputs.WORKBOOK, outputs.ARCHIVE
    return [outputs.REPORT, outputs.PROJECT, *models, *others]


def written(offer: Output) -> bytes | None:
    # The report itself looks at the samples, and must not outdate itself by that.
    finished = frozenset(each[:2] for each in analysis.steps.finished() if each.kind != "samples")
    key = current.key(), finished, *(each.answer for each in analysis.validations)
    return private(f"Writing {offer.file_name}", lambda _: offer.make(analysis, True), key)


def draw_offers(offers: list[Output]) -> None:
    """One file is written after another, so that the report waits for no slower one."""
    grid, is_busy = st.grid(4, min_column_width=170), False
    for offer in offers:
        with grid.container(border=True, height="stretch", gap="xsmall"):
            with st.container(gap=None):
                if file := None if is_busy else written(offer):
                    kind = "primary" if offer is outputs.REPORT else "secondary"
                    download(offer.title, offer.file_name, file, width="stretch", type=kind)
                is_busy = is_busy or not (file or failure(f"Writing {offer.file_name}"))
            st.caption(offer.purpose)


analysis.validations = project.saved_validations()
with st.container(gap="xsmall"):
    ask_a_question()
    offers = draw_summary()
    project.warn_of_lost_cohorts(analysis.validations)
draw_offers(offers)
how_to_read(GUIDES["report"])
