"""The only owner of Streamlit's session state, and of the secret that tells browsers apart.

The secret is a cookie, so it outlives a reload and is no part of a copied address.
"""

import re
import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from rpcore.data.reading import Upload
from state import memory
from state.memory import Store, Tab
from state.streamlit_internals import ending, forget_upload, presence

COOKIE = "rpcore_browser"
_SECRET = re.compile(r"[0-9a-f]{64}")


def _cookie() -> str | None:
    value = st.context.cookies.get(COOKIE)
    return value if isinstance(value, str) and _SECRET.fullmatch(value) else None


def tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state["tab"] = Tab(_cookie() or secrets.token_hex(32), presence(), ending())
    return st.session_state["tab"]


def store() -> Store:
    """This browser's files, and all that follows from them."""
    return memory.private_store(tab())


def remember_browser() -> None:
    """Set the cookie, and again after an upload, in case a second new tab has set its own."""
    if _cookie() is None:
        cookie = f"{COOKIE}={tab().secret}; path=/; SameSite=Strict"
        script = f"<script>document.cookie = '{cookie}'; // {tab().n_drops}</script>"
        st.html(script, unsafe_allow_javascript=True)


def give_way() -> None:
    """End this run if a click has asked for a newer one, as any look at the state does."""
    tab()


def widget(key: str) -> Any:
    return st.session_state.get(key)


def bind(
    name: str, value: Any, changed: Callable[[Any], object], options: object = None
) -> dict[str, Any]:
    """The keywords for a widget that is drawn with `value`, and reports the user's changes.

    When its value or its options change otherwise, it gets a new key. The browser goes on sending
    the old value for a moment, and that must not pass for the user's choice.
    """
    held, options = tab().widgets, hash(repr(options))
    number, *before = held.get(name, (0, value, options))
    number += before != [value, options]
    held[name] = number, value, options
    key = f"{name} {number}" if number else name

    def report() -> None:
        if held[name][0] == number:
            held[name] = number, widget(key), options
            changed(widget(key))

    return {"key": key, "on_change": report}


def take_uploads(key: str) -> list[Upload]:
    """An uploader's files, which it then no longer holds."""
    files = [file for file in widget(key) or [] if isinstance(file, UploadedFile)]
    uploads = [Upload(file.name, file.getvalue()) for file in files]
    for file in files:
        forget_upload(file)
    tab().n_drops += bool(uploads)
    return uploads
