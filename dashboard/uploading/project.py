"""An opened project: what can still be changed in it, and what becomes of its second cohorts."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter

import streamlit as st

from drawing.parts import literal, note
from rpcore.data.words import listed
from rpcore.prediction.validation import Validation
from state import current
from uploading import uploads
from uploading.reading_controls import several

EARLIER_CHOICES = "The measures and effects of this cohort follow the earlier choices."


def saved_validations() -> list[Validation]:
    """Those of an opened project, for as long as its model is the one that is shown."""
    saved, shown = current.source().project, current.analysis()
    if not saved or not shown.steps.has_model_of(saved.steps):
        return []
    choices = attrgetter("positive", "choices.error_rate", "choices.level", "choices.contrast")
    notes = [] if choices(saved) == choices(shown) else [EARLIER_CHOICES]
    return [replace(v, notes=list(dict.fromkeys([*notes, *v.notes]))) for v in saved.validations]


def warn_of_lost_cohorts(kept: Sequence[Validation]) -> None:
    saved, names = current.source().project, {each.cohort for each in kept}
    if saved and (lost := [each.cohort for each in saved.validations if each.cohort not in names]):
        text = f"The project's result on {listed(lost)} belongs to the saved choices. The report "
        text += "and a new project file leave it out. Drop the cohort's file on Validate again."
        st.warning(literal(text))


def draw_controls() -> None:
    """Let the user leave samples and variables out of a project."""
    saved, slot = current.source().project, uploads.TRIMMING
    assert saved
    samples, variables = (list(map(str, axis)) for axis in saved.data.X.axes)
    with st.container(horizontal=True):
        several(slot, "leave_out_samples", "Samples to leave out", samples)
        several(slot, "leave_out", "Variables to leave out", variables)
    note("To change the label, the classes or the subjects, drop the original file.")
