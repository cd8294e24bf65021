import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pandas as pd
import psutil
import pytest

from rpcore.cli import main

SETTING = ["--cases", "A", "--blocks", "2", "--correlations", "0.5", "--dimensions", "12", "120"]


def study(folder, *options):
    return ["study", "--output", str(folder), *SETTING, "--repeats", "2", "--jobs", "1", *options]


def saved_cells(folder):
    with closing(sqlite3.connect(folder / "study.sqlite")) as store:
        return store.execute("SELECT count(*) FROM cells").fetchone()[0]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    main(study(folder))
    return folder


def test_the_command_writes_the_table_and_its_summaries(finished, capsys):
    main(study(finished))
    assert "Mean distance to the Bayes error" in capsys.readouterr().out
    tables = {path.stem: pd.read_csv(path) for path in finished.glob("*.csv")}
    # Fifteen settings, each at two sizes and with noise three ways, for seven classifiers.
    assert len(tables.pop("results")) == 15 * (2 + 3) * 7
    assert len(tables) == 6
    assert all(len(table) for table in tables.values())


def test_one_repeat_of_one_cell_can_be_summarised(tmp_path):
    one = ["--dimensions", "12", "--priors", "0.1", "--classifiers", "svm", "--repeats", "1"]
    main(study(tmp_path, *one, "--selectors"))
    assert pd.read_csv(tmp_path / "results.csv")["error"].isna().tolist() == [True]


INTERRUPTED_IN_THE_FOURTH_CELL = """
import itertools, signal, sys
from rpcore.cli import main
from rpcore.study import runner

def run_cell(cell, repeats, run=runner.run_cell, numbers=itertools.count(1)):
    if next(numbers) == 4:
        signal.raise_signal(getattr(signal, sys.argv[1]))
    return run(cell, repeats)

runner.run_cell = run_cell
sys.exit(main(sys.argv[2:]))
"""


def hear_ctrl_c():
    """A test run in the background would hand down its deafness to Ctrl-C."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_study_survives_ctrl_c_and_then_a_kill(finished, tmp_path):
    for ending, saved in ("SIGINT", 3), ("SIGKILL", 6):
        command = [sys.executable, "-c", INTERRUPTED_IN_THE_FOURTH_CELL, ending, *study(tmp_path)]
        assert subprocess.run(command, capture_output=True, preexec_fn=hear_ctrl_c).returncode
        assert saved_cells(tmp_path) == saved
    main(study(tmp_path))
    assert (tmp_path / "results.csv").read_text() == (finished / "results.csv").read_text()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("ending", "is_working"),
    [("SIGINT", False), ("SIGINT", True), ("SIGTERM", False), ("SIGKILL", True)],
)
def test_no_worker_outlives_the_command(tmp_path, ending, is_working):
    with subprocess.Popen(
        [sys.executable, "-m", "rpcore", *study(tmp_path, "--jobs", "2", "--repeats", "20")],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=hear_ctrl_c,
    ) as process:
        while len(children := psutil.Process(process.pid).children()) < 4:  # two are trackers
            time.sleep(0.05)
        while is_working and process.stderr.read(1) not in (b"", b"%"):
            pass
        time.sleep(0.3)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if ending == "SIGINT" else os.kill)(process.pid, getattr(signal, ending))
        said = process.communicate(timeout=120)[1].decode()
    deadline = time.monotonic() + 120
    while (left := list(filter(is_alive, children))) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert not left
    assert "Traceback" not in said
    assert "Warning" not in said


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_the_documented_modules_need_only_a_plain_import():
    code = (
        "import rpcore; rpcore.data.weihs_kassner.BlockModel, rpcore.study.runner.run_study,"
        "rpcore.study.live.stream_error_curves, rpcore.data.reading.read_table"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
