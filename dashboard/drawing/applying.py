"""What Predict and Validate share: the model in use, and the file that it is applied to."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from drawing.parts import heading, note, say
from rpcore.data.dataset import Question
from rpcore.prediction.model import FittedModel, as_fitted_model
from rpcore.prediction.validation import Validation, validate_model
from rpcore.storage.model_file import model_from_bytes
from state import current, session
from state.waiting import Result, of_analysis, private
from uploading import uploads
from uploading.files import Draft
from uploading.questions import ask
from uploading.reading import Reading
from uploading.reading_controls import layout_controls

SCORING = "Scoring the cohort"


class InUse(NamedTuple):
    model: FittedModel
    key: Hashable
    name: str


def fitted(with_list: bool) -> InUse | None:
    """The analysis's own model."""
    analysis = current.analysis()
    model = of_analysis(
        "Fitting all rows",
        lambda job: analysis.fitted_model(with_list=with_list, progress=job.progress),
        with_list,
    )
    name = f"{analysis.method}, fitted to {analysis.data.name}"
    return InUse(model, (current.key(), with_list), name) if model else None


def in_use(with_list: bool) -> InUse | None:
    """The saved model if there is one, and otherwise the analysis's."""
    if (file := session.store().files.model) is None:
        return fitted(with_list) if session.tab().shown else None
    model = private(
        "Opening the model", lambda _: as_fitted_model(model_from_bytes(file.data)), file
    )
    return InUse(model, file, file.name) if model else None


def options_of(draft: Draft) -> dict[str, Any]:
    return {"labels_from": draft.labels, **dict(draft.layout)}


def validation(using: InUse, quiet: bool = False) -> Validation | None:
    draft = uploads.draft_in("cohort")
    if (file := draft.table) is None:
        return None
    roles, card = draft.keywords, using.model.card
    found = uploads.read_draft("cohort")
    if found is None:
        return None
    label, table = roles.get("label"), found.table
    if label is None and table and not (card and card.label in table.columns):
        label = next(iter(table.label_candidates), None)
    options = options_of(draft) | {name: roles.get(name) for name in ("group", "renames")}

    def score() -> Validation:
        return validate_model(using.model, file, label, n_jobs=current.ALL_CORES, **options)

    return answered("cohort", SCORING, score, using.key, draft, quiet=quiet)


def answered(
    slot: str, name: str, work: Callable[[], Result], *key: Hashable, quiet: bool = False
) -> Result | None:
    """As `private`, for work that may first need the answer to a question about the slot's file."""

    def attempt(_: object) -> Result | Question:
        try:
            return work()
        except Question as question:
            return Question(*question.args)

    found = private(name, attempt, *key, quiet=quiet)
    if not isinstance(found, Question):
        return found
    if not quiet:
        ask(found, partial(uploads.choose, slot))
    return None


def draw_zones(label: str, slot: str) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        uploads.drop_zone(label, slot)
    with right:
        uploads.drop_zone("A saved model, in place of the current one", "model")
    uploads.draw_jobs()


def draw_reading(slot: str, more: Callable[[Reading], None], is_troubled: bool) -> None:
    if uploads.draft_in(slot).table and (found := uploads.read_draft(slot)):
        with st.expander("How the file is read", expanded=is_troubled):
            layout_controls(slot, found, is_exact=False)
            with st.container(horizontal=True):
                more(found)


def draw_card(using: InUse) -> None:
    """What a saved model says of itself."""
    model, card = using.model, using.model.card
    if session.store().files.model is None:
        return
    with st.container(border=True):
        heading(using.name)
        say(model.summary)
        if card:
            say(card.verdict)
            note(f"Measured on {card.measured_on}. Model: {card.method}.")
