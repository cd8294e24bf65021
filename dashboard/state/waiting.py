"""How a page gets a slow result: it asks in every run, and is rerun when there is news.

    analysis = current.analysis()
    panel = of_analysis("Choosing a panel", lambda job: analysis.panel(progress=job.progress))
    table = shared("Running the study", lambda job: study(n, seed, job.progress), n, seed)

The work runs on a thread, so it may call no `st.*`. It is cancelled through `job.progress` and
`rpcore.parallel`. Whatever it hands to `job.early` is returned until the result is ready. It goes
on after a change of page, and stops when it is cancelled or the controls have moved on.
"""

import time
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from functools import partial
from typing import Any, NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from drawing.parts import complain
from state import address, classroom, memory, session
from state.jobs import Job
from state.memory import Request, Store

Result = TypeVar("Result")
Work = Callable[[Job], Result]

PATIENCE = 1.5  # seconds for which a page is held back, in the hope of drawing it finished
PROGRESS_SECONDS = 0.4
REDRAW_SECONDS = 1.5  # between early results, since a redraw takes CPU from the work
if classroom.IS_OPEN:  # thirty browsers' polls and redraws would leave no time for the work
    PATIENCE, PROGRESS_SECONDS, REDRAW_SECONDS = 15, 1.5, 4
EARLY_SECONDS = 0.4  # for which an early result is held back, in case the final one follows

corner: ContextVar[DeltaGenerator] = ContextVar("corner")
"""Where progress goes while an early result is shown, so that it covers and moves nothing."""
has_cancel: ContextVar[bool] = ContextVar("has_cancel")
"""Whether this run has drawn the page's one Cancel button."""


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, round(seconds / 5) * 5)} s"
    return f"{seconds / 60:,.0f} min"


def settings() -> Hashable:
    """Identify the data and the controls that go from page to page."""
    return repr((address.carried(), session.store().choices)), hash(session.store().files)


def _stop() -> None:
    """Cancel is for the whole page, which may be waiting for several results."""
    tab = session.tab()
    for name in tab.asked:
        if (request := tab.requests.get(name)) and request.job.is_running:
            request.is_stopped = True
            request.job.owners.discard(tab)


def _resume() -> None:
    tab = session.tab()
    for name in filter(is_stopped, list(tab.asked)):
        tab.release(name)


@st.fragment(run_every=PROGRESS_SECONDS)
def _watch(name: str, n_shown: int, shown_at: float, is_compact: bool) -> None:
    """Draw a job's progress, and rerun the page when it ends or has a new early result."""
    request = session.tab().requests.get(name)
    if request is None or request.is_stopped or not (job := request.job).is_running:
        st.rerun()
    is_due = time.monotonic() - shown_at > REDRAW_SECONDS and not classroom.is_crowded()
    if job.n_early > n_shown and (not n_shown or is_due):
        st.rerun()
    left = "" if job.seconds_left is None else f"{_duration(job.seconds_left)} left"
    st.progress(job.share_done, (left or None) if is_compact else f"{name}… {left}")


def _draw_progress(name: str, n_shown: int, is_compact: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        _watch(name, n_shown, time.monotonic(), is_compact)
        if not has_cancel.get():
            has_cancel.set(True)
            # Its key is fixed and it is in no fragment, so a click counts even as it moves.
            st.button("Cancel", "cancel", name if is_compact else None, _stop, size="small")


def result_in(
    store: Store,
    name: str,
    work: Work[Result],
    *key: Hashable,
    patience: float = PATIENCE,
    button: str | None = None,
    quiet: bool = False,
) -> Result | None:
    """Return the result, an early one, or None. Progress, Cancel and any failure are drawn here.

    Args:
        name: what is being done, in words for the user. A page asks for each name once.
        key: everything that the result depends on.
        patience: how long to hold the page back.
        button: the label of a button that starts the work, if it should not start by itself.
        quiet: leave it to the caller to show the `failure`.
    """
    tab, key = session.tab(), ("dashboard", name, *key)
    slot = st.container()  # always there, so that what follows keeps its place
    is_held = any(map(is_stopped, tab.asked - {name}))  # by a Cancel further up the page
    tab.asked.add(name)
    request = tab.requests.get(name)
    if request is None or request.key != (id(store), key):
        is_known = key in store.results or key in store.running
        if not is_known and (is_held or (button and not slot.button(button, key=f"start {name}"))):
            tab.release(name)
            return None
        tab.release(name)
        request = tab.requests[name] = Request((id(store), key), store.job(key, work, tab))
        _hold_back(request.job, max(patience, PATIENCE * (key in store.results)))
    request.settings, job = settings(), request.job
    is_running, n_early, value = job.is_running, job.n_early, job.value
    request.is_finished = not is_running and not request.is_stopped
    if request.is_stopped:
        with slot.container(horizontal=True, vertical_alignment="center"):
            so_far = "" if value is None else " This is the result so far."
            st.markdown(f"{name}: cancelled.{so_far}", width="content")
            if not is_held:
                st.button("Continue", key=f"continue {name}", on_click=_resume)
    elif is_running:
        with slot if value is None else corner.get():
            _draw_progress(name, n_early, value is not None)
    elif job.error:
        if not quiet:
            with slot:
                complain(job.error)
        return None
    return value


def _hold_back(job: Job, seconds: float) -> None:
    """Wait for the end of the job or of the time. An early result cuts the wait short."""
    start = time.monotonic()
    while not job.wait(0.05 if seconds else 0):
        session.give_way()
        if time.monotonic() - start >= (min(seconds, EARLY_SECONDS) if job.n_early else seconds):
            return


shared = partial(result_in, memory.SHARED)
"""`result_in` for a result that uses no upload, and is computed once for all browsers."""


def private(name: str, work: Work[Result], *key: Hashable, **options: Any) -> Result | None:
    """Ask for a result that only this browser may see."""
    return result_in(session.store(), name, work, *key, **options)


def of_analysis(name: str, work: Work[Result], *key: Hashable, **options: Any) -> Result | None:
    """Ask for a result of `current.analysis()`. `key` is whatever else it depends on."""
    shown = session.tab().shown
    return result_in(shown.store, name, work, shown.key, *key, **options)


def stop() -> NoReturn:
    """End the page here. After `st.stop`, the browser could not be told its new address."""
    address.publish()
    st.stop()


def required(result: Result | None) -> Result:
    """The page ends here until there is a result."""
    if result is None:
        stop()
    return result


def is_finished(name: str) -> bool:
    """Whether what was returned under this name is the result, and not an early one."""
    request = session.tab().requests.get(name)
    return request is not None and request.is_finished


def is_stopped(name: str) -> bool:
    request = session.tab().requests.get(name)
    return request is not None and request.is_stopped


def failure(name: str) -> str | None:
    request = session.tab().requests.get(name)
    return request.job.error if request and name in session.tab().asked else None


def release_unwanted(tab: memory.Tab, now: Hashable) -> None:
    """At the end of a run: what the page did not ask for goes on only if no control has moved."""
    for name, request in list(tab.requests.items()):
        is_pending = request.job.is_running or request.is_stopped
        if name not in tab.asked and (request.settings != now or not is_pending):
            tab.release(name)
