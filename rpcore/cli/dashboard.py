"""`rpcore dashboard`: start Streamlit with the dashboard's own configuration."""

import argparse
import ctypes
import gc
import os
import platform
import socket
import threading
from pathlib import Path

from rpcore.cli import YOUNG_OBJECTS

PROJECT_VARIABLE = "RPCORE_PROJECT"
CLASSROOM_VARIABLE = "RPCORE_CLASSROOM"  # holds the number of cores that the class shares
USUAL_PORT = 8501
M_ARENA_MAX = -8  # a setting of glibc's mallopt


def configure(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("project", nargs="?", metavar="PROJECT", help="a project file to open")
    either.add_argument(
        "--classroom",
        metavar="ADDRESS",
        help="serve the method's pages and the lessons, without uploads, to all who can reach this "
        "computer by that name or IPv4 address",
    )
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def _use_one_heap() -> None:
    """Let all threads share one heap, which the dashboard can then return to the system.

    glibc and Arrow would each keep one for every thread, and never shrink those of ended jobs. This
    must come before Arrow is imported, and before any thread starts.
    """
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


def _compile_for_the_first_screen() -> None:
    """Compile on a thread, while the browser opens. The dashboard compiles the rest later."""
    from rpcore.data.simulation import simulate
    from rpcore.ensemble.recipe import Recipe

    data, ensemble = simulate(1, 30, 4, random_state=0), Recipe("qda", "gaussian", 2, 2, "none", 2)
    fit = ensemble.estimator(0).fit
    threading.Thread(target=lambda: fit(data.X, data.y).predict(data.X), daemon=True).start()


def _open_classroom(address: str, port: int) -> list[str]:
    """Print the link, and return Streamlit's options."""
    from joblib import cpu_count

    advice = "Give --classroom the name or IPv4 address by which the class reaches this computer"
    if not address.strip("0."):
        raise ValueError(f"{advice}, since '{address}' is no link.")
    try:
        socket.create_server((address, port)).close()
    except (OSError, OverflowError) as error:
        raise ValueError(
            f"Cannot serve on {address}:{port}: {error}. {advice}, and a free --port."
        ) from error
    # Each job keeps to one thread, and the jobs take turns at the cores.
    os.environ |= {CLASSROOM_VARIABLE: str(cpu_count()), "LOKY_MAX_CPU_COUNT": "1"}
    gc.set_threshold(YOUNG_OBJECTS)
    print(f"Give your class this link: http://{address}:{port}", flush=True)
    options = {"address": address, "allowedHosts": address, "port": port, "maxUploadSize": 0}
    return [f"--server.{name}={value}" for name, value in options.items()]


def run(args: argparse.Namespace) -> None:
    _use_one_heap()
    from streamlit.web.cli import main as streamlit

    from rpcore.data.examples import APP_ROOT
    from rpcore.storage.archive import unpack

    if args.project:
        unpack("project", Path(args.project).read_bytes())  # a wrong file is refused here
        os.environ[PROJECT_VARIABLE] = str(Path(args.project).resolve())
    options = [f"--server.port={args.port}"] * bool(args.port)
    if args.classroom is not None:
        options = _open_classroom(args.classroom, args.port or USUAL_PORT)
    _compile_for_the_first_screen()
    os.chdir(APP_ROOT)  # Streamlit looks for the theme in the working folder
    options += ["--server.headless=true"] * args.no_browser
    streamlit(["run", "dashboard/app.py", *options], prog_name="rpcore dashboard")
