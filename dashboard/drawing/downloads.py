"""Download buttons whose files outlast a redraw.

Streamlit drops a file two runs after its button was last drawn, and a progress bar makes two runs
in under a second. A browser that lags behind would then ask for a file that is gone.
"""

import time
from typing import Any

import streamlit as st

from state import session
from state.streamlit_internals import keep_serving

MIME = "application/octet-stream"  # part of a file's address, as are its name and content
GRACE_SECONDS = 30


def download(label: str, name: str, data: bytes | str, **style: Any) -> None:
    """A button for a finished file, since one that is made on the click could not be kept."""
    content = data.encode() if isinstance(data, str) else data
    session.tab().offered[name, content] = None
    style = {"icon": ":material/download:", "on_click": "ignore"} | style
    st.download_button(label, content, name, MIME, key=f"download {name}", **style)


def keep_recent() -> None:
    """At the start of a run: go on serving the files that the browser may still be showing."""
    tab, now = session.tab(), time.monotonic()
    last_drawn = {file: when or now for file, when in tab.offered.copy().items()}
    tab.offered = {file: when for file, when in last_drawn.items() if now - when < GRACE_SECONDS}
    for number, (name, content) in enumerate(list(tab.offered)):
        keep_serving(content, MIME, name, f"recent {number}")
