"""An opened project: what can still be changed in it, and what becomes of its second cohorts."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from drawing.parts import literal, note
from rpcore.data.words import listed
from rpcore.prediction.validation import Validation
from state import current
from uploading import uploads
from uploading.reading_controls import several

EARLIER_CHOICES = (
    "This cohort was scored with the same model, but before the class to detect or the list was "
    "changed. Its measures and effects follow the earlier choices."
)


def saved_validations() -> list[Validation]:
    """Those of an opened project, for as long as its model is the one that is shown."""
    saved, shown = current.source().project, current.analysis()
    if not saved or not shown.steps.has_model_of(saved.steps):
        return []
    then, now = (
        (each.positive, each.choices.error_rate, each.choices.level, each.choices.contrast)
        for each in (saved, shown)
    )
    if then == now:
        return saved.validations
    return [
        replace(each, notes=list(dict.fromkeys([EARLIER_CHOICES, *each.notes])))
        for each in saved.validations
    ]


def warn_of_lost_cohorts(kept: Sequence[Validation]) -> None:
    saved, names = current.source().project, {each.cohort for each in kept}
    if saved and (lost := [each.cohort for each in saved.validations if each.cohort not in names]):
        st.warning(
            literal(
                f"The project's result on {listed(lost)} belongs to the saved choices, and yours "
                "give another model. The report and a new project file leave it out, unless you "
                "drop the cohort's file on Validate again, or go back to the saved choices."
            )
        )


def draw_controls() -> None:
    saved, draft = current.source().project, uploads.draft_in(uploads.TRIMMING)
    assert saved
    samples, variables = (list(map(str, axis)) for axis in saved.data.X.axes)
    left, right = st.columns(2, gap="medium")
    with left:
        several(
            uploads.TRIMMING, "leave_out_samples", "Samples to leave out", samples, "None", draft
        )
    with right:
        several(uploads.TRIMMING, "leave_out", "Variables to leave out", variables, "None", draft)
    note(
        "A project holds the data as they were read. To change the label, the classes or the "
        "subject column, or to put back what it lacks, drop the original file."
    )
