"""Imports point one way, and the documented code runs."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "parallel",
    "cluster",
    "compiling",
    "data",
    "reading",
    "roles",
    "preparation",
    "ensemble",
    "auto",
    "evaluation",
    "variables",
    "importance",
    "panel",
    "planning",
    "inspection",
    "prediction",
    "storage",
    "study",
    "figures",
    "export",
    "analysis",
    "lessons",
    "cli",
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        if isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_earlier_ones(layer):
    for path in [*ROOT.glob(f"rpcore/{layer}/**/*.py"), *ROOT.glob(f"rpcore/{layer}.py")]:
        for name in imports(path):
            top, _, rest = name.partition(".")
            if path == ROOT / "rpcore/data/reading.py":  # it only gathers the public names
                continue
            if top == "rpcore":
                assert rest.partition(".")[0] in LAYERS[: LAYERS.index(layer) + 1], (path, name)
            assert top != "streamlit" or path.name == "dashboard.py", path
            assert top != "plotly" or layer in ("figures", "export"), path


def test_the_dashboard_holds_no_statistics_and_one_owner_of_state():
    for path in ROOT.glob("dashboard/**/*.py"):
        assert not {name.partition(".")[0] for name in imports(path)} & {
            "numpy",
            "scipy",
            "sklearn",
        }, path
        text = path.read_text(encoding="utf-8")
        if path.name == "streamlit_internals.py":  # it only empties a session that has ended
            text = text.replace("context.session_state._state", "")
        assert "session_state" not in text or path.name == "session.py", path


def test_the_public_names_load_no_plotly_streamlit_or_dask():
    code = (
        "from rpcore import *; import sys; print({'plotly', 'streamlit', 'dask'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_documented_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL
    )
    assert blocks
    exec("\n".join(blocks), {})


def test_links_between_documents_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(((?!http)[^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)
