"""The only owner of session state. Each browser has its own, and nothing is shared."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from jobs import Jobs
from rpcore.data.reading import Table, Upload
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.settings import Settings

Options = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Draft:
    """An upload with the user's corrections. It may not be readable yet."""

    file: Upload
    labels: Upload | None = None
    layout: Options = ()
    roles: Options = ()

    def with_layout(self, name: str, value: Any) -> Self:
        """Another layout has other columns, so all roles but the label start afresh."""
        roles = tuple(item for item in self.roles if item[0] == "label")
        layout = {} if name == "sheet" else dict(self.layout)
        return replace(self, layout=tuple((layout | {name: value}).items()), roles=roles)

    def with_role(self, name: str, value: Any) -> Self:
        roles = dict(self.roles) | {
            name: tuple(value) or None if isinstance(value, list) else value
        }
        if name in ("label", "gap_labels_as_class"):
            roles.pop("classes", None)
        return replace(self, roles=tuple(item for item in roles.items() if item[1] is not None))


@dataclass
class State:
    jobs: Jobs
    settings: Settings = field(default_factory=lambda: Settings(None))
    problem: Problem | None = None  # what the pages show
    draft: Draft | None = None
    table: Table | None = None  # the draft's, once it has been read
    trouble: str | None = None  # why the draft cannot be used
    accepted: tuple[Draft, Problem] | None = None  # the last upload that could be used
    awaits_upload: bool = False  # switch to the upload as soon as it can be used
    edition: int = 0  # counts changes to the draft, so that its controls are drawn afresh
    new_samples: Upload | None = None
    model_file: Upload | None = None


def _presence() -> Callable[[], bool]:
    """Tells, from any thread, whether this browser tab is still open."""
    context = get_script_run_ctx()
    session_id = context.session_id if context else ""
    return lambda: not runtime.exists() or runtime.get_instance().is_active_session(session_id)


def state() -> State:
    if "state" not in st.session_state:
        st.session_state["state"] = State(Jobs(_presence()))
    return st.session_state["state"]


def control(key: str) -> Any:
    return st.session_state.get(key)


def set_controls(values: dict[str, Any]) -> None:
    """Only before the controls are drawn, as in a callback."""
    st.session_state.update(values)


def uploaded(key: str) -> Upload | None:
    file = control(key)
    return file and Upload(file.name, file.getvalue())


def revise(draft: Draft | None) -> None:
    state().draft = draft
    state().edition += 1


def hold_upload(key: str) -> None:
    """Copy an uploader's file to the state of the same name. The uploader forgets between pages."""
    setattr(state(), key, uploaded(key))
