"""What the dashboard takes from Streamlit's insides is still there."""

import inspect
from pathlib import Path

from streamlit.runtime import Runtime, app_session
from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.state import SafeSessionState, SessionState


def parameters(function):
    return list(inspect.signature(function).parameters)[1:]


def test_the_names_and_signatures_are_unchanged():
    assert {"is_active_session", "close_session", "stopped", "media_file_mgr"} <= set(dir(Runtime))
    source = inspect.getsource(ScriptRunContext)
    assert all(n in source for n in ("session_id", "uploaded_file_mgr", "is_history_navigation"))
    assert parameters(MemoryUploadedFileManager.remove_file) == ["session_id", "file_id"]
    expected = ["mimetype", "coordinates", "file_name", "is_for_static_download"]
    assert parameters(MediaFileManager.add)[1:5] == expected
    state = SafeSessionState(SessionState(), lambda: None)
    assert state._state._new_widget_state.widget_metadata == {}
    assert "does not exist anymore" in inspect.getsource(app_session)


def test_one_file_uses_them():
    files = (Path(__file__).parents[2] / "dashboard").rglob("*.py")
    users = [path.name for path in files if "runtime" in path.read_text(encoding="utf-8")]
    assert users == ["streamlit_internals.py"]
