"""However the dashboard is started, it keeps to this computer."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# `streamlit run`, up to the point at which it would start the server.
OPTIONS = """
import sys
from streamlit import get_option
from streamlit.web import bootstrap, cli
names = "server.address", "browser.gatherUsageStats", "client.showErrorDetails"
bootstrap.run = lambda *_, **__: print(*map(get_option, names))
cli.main(["run", sys.argv[1]])
"""


@pytest.mark.parametrize("folder", ["dashboard", "elsewhere"])
def test_the_private_defaults_hold_from_any_folder(folder, tmp_path):
    where, script = (
        (ROOT / folder, "app.py")
        if folder == "dashboard"
        else (tmp_path, ROOT / "dashboard" / "app.py")
    )
    printed = subprocess.check_output([sys.executable, "-c", OPTIONS, script], cwd=where, text=True)
    assert printed.split()[-3:] == ["127.0.0.1", "False", "none"]


def test_the_wheel_lists_both_configurations():
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    assert {"dashboard", ".streamlit/config.toml"} <= set(wheel["targets"]["wheel"]["only-include"])
    assert (ROOT / "dashboard" / ".streamlit" / "config.toml").is_file()
