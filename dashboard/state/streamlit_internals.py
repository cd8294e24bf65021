"""All that the dashboard needs of Streamlit beyond its documented interface.

A new release may change any of it, which `tests/dashboard/test_internals.py` then shows.
"""

import asyncio
import logging
from collections.abc import Callable

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

# A progress bar's last poll may arrive after its job has ended. That is no news for the terminal.
logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "does not exist anymore" not in str(record.msg)
)


def _session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def presence() -> Callable[[], bool]:
    """Return a function that tells, from any thread, whether this browser tab is still open."""
    session_id = _session_id()
    return lambda: not runtime.exists() or runtime.get_instance().is_active_session(session_id)


def ending() -> Callable[[], None]:
    """Return a function that ends this tab's session from any thread, unless it has come back.

    Streamlit would keep it until another tab closes, and its callbacks hold whole analyses. The
    last session that it wrote to outlives even its end, so the callbacks are dropped too.
    """
    session_id, is_open, context = _session_id(), presence(), get_script_run_ctx()

    def end() -> None:
        if context and not is_open():
            runtime.get_instance().close_session(session_id)
            context.session_state._state._new_widget_state.widget_metadata.clear()

    def on_the_servers_loop() -> None:
        if not is_open():
            loop = asyncio.ensure_future(runtime.get_instance().stopped).get_loop()
            loop.call_soon_threadsafe(end)

    return on_the_servers_loop


def came_by_history() -> bool:
    """Whether Back or Forward caused this run."""
    return bool(getattr(get_script_run_ctx(), "is_history_navigation", False))


def forget_upload(file: UploadedFile) -> None:
    """Streamlit would keep its own copy long after the tab is closed."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def keep_serving(content: bytes, mime: str, name: str, key: str) -> None:
    """Hold a download's file for this run, although its button may not be drawn."""
    if runtime.exists():
        files = runtime.get_instance().media_file_mgr
        files.add(content, mime, key, name, is_for_static_download=True)
