"""`rpcore dashboard`: start Streamlit with the dashboard's own configuration."""

import argparse
import os
import threading
from pathlib import Path

PROJECT_VARIABLE = "RPCORE_PROJECT"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="a project file to open")
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def _compile_for_the_first_screen() -> None:
    """On a thread, while the browser opens. The dashboard compiles the other kernels later."""
    from rpcore.data.simulation import simulate
    from rpcore.ensemble.recipe import Recipe

    data, ensemble = simulate(1, 30, 4, random_state=0), Recipe("qda", "gaussian", 2, 2, "none", 2)
    fit = ensemble.estimator(0).fit
    threading.Thread(target=lambda: fit(data.X, data.y).predict(data.X), daemon=True).start()


def run(args: argparse.Namespace) -> None:
    from streamlit.web.cli import main as streamlit

    from rpcore.data.examples import APP_ROOT
    from rpcore.storage.archive import unpack

    if args.project:
        unpack("project", Path(args.project).read_bytes())  # a wrong file is refused here
        os.environ[PROJECT_VARIABLE] = str(Path(args.project).resolve())
    _compile_for_the_first_screen()
    os.chdir(APP_ROOT)  # Streamlit looks for the theme in the working folder
    options = [f"--server.port={args.port}"] * bool(args.port)
    options += ["--server.headless=true"] * args.no_browser
    streamlit(["run", "dashboard/app.py", *options], prog_name="rpcore dashboard")
