"""Quick work starts by itself. Slow work says how long it takes, and starts on a button."""

import time
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st
from joblib import cpu_count

import session
from jobs import Job, Work
from parts import complain

QUICK_SECONDS = 15


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(5, round(seconds / 5) * 5)} seconds"
    return f"about {seconds / 60:,.0f} minutes"


@st.fragment(run_every=0.7)
def _watch(job: Job, name: str, show: Callable[[Any], None] | None) -> None:
    if not job.is_running:
        st.rerun()
    elapsed, text = time.monotonic() - job.started, f"{name}…"
    if job.share_done > 0.1 and elapsed > 3:
        text += f" {_duration(elapsed * (1 / job.share_done - 1))} left"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(min(job.share_done, 1.0), text)
        st.button("Cancel", key=f"cancel {name}", on_click=job.cancel)
    if show and job.value is not None:
        show(job.value)


def job_for(
    name: str,
    key: Hashable,
    work: Work,
    *,
    core_seconds: float = 0,
    button: str = "Start",
    on_request: bool = False,
    size: int = 0,
    patience: float = 1.5,
    show: Callable[[Any], None] | None = None,
) -> Job | None:
    """The job once it has ended; until then, its button or its progress is drawn.

    Args:
        name: what is being done, in words for the user.
        key: everything that the result depends on.
        size: a result that was computed for a larger size serves too.
        patience: how long to hold the page back, in the hope of drawing it finished.
        show: draws the result, and each partial one before it.
    """
    jobs, seconds = session.state().jobs, core_seconds / cpu_count() ** 0.7
    job = jobs.find(name, key, size)

    def start() -> None:
        jobs.start(name, key, work, size)

    if job is None and not on_request and seconds <= QUICK_SECONDS:
        job = jobs.start(name, key, work, size)
        job.wait(patience)
    if job is None or job.is_cancelled:
        label = f"{button} ({_duration(seconds)})"
        st.button(
            label,
            key=f"start {name}",
            type="primary",
            on_click=start,
        )
        return None
    if job.is_running:
        _watch(job, name, show)
        return None
    if show and job.has_result:
        show(job.value)
    return job


def result_of(name: str, key: Hashable, work: Work, **options: Any) -> Any:
    """As `job_for`, but the result itself. A failure is shown, and gives None."""
    job = job_for(name, key, work, **options)
    if job and job.error:
        complain(job.error)
    return job.value if job and job.has_result else None


def finished(name: str, key: Hashable) -> Any:
    """A result that some page has already computed, or None."""
    job = session.state().jobs.find(name, key)
    return job.value if job and job.has_result else None
