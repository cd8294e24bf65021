"""`rpcore dashboard`: start Streamlit with the dashboard's own configuration."""

import argparse
import os

from rpcore.data.examples import APP_ROOT


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(args: argparse.Namespace) -> None:
    os.chdir(APP_ROOT)  # Streamlit looks for .streamlit/ in the working folder
    from streamlit.web.cli import main as streamlit

    options = [f"--server.port={args.port}"] * bool(args.port) + [
        "--server.headless=true"
    ] * args.no_browser
    streamlit(["run", "dashboard/app.py", *options], prog_name="rpcore dashboard")
