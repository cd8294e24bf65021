"""What the benchmarks share: the data folder, a resumable runner and Markdown tables.

The folder holds gzipped CSV files, with the label in a column `class`. They are public data, and no
part of this project:

- From the UCI repository, prepared as in section 6.2 of Cannings and Samworth (2017):
  eeg_eye_state, ionosphere, mice, hill_valley, musk2, arrhythmia, gisette_1500, madelon and sonar.
- alon_colon (Alon et al., 1999), golub_leukaemia_38 (Golub et al., 1999), khan_srbct (Khan et al.,
  2001) and gastric_nmr (Chan et al., 2016).
- From the scikit-feature collection (Li et al., 2017): glioma, lung_discrete, lymphoma_discrete,
  nci_discrete, golub_leukaemia_72, tox171, pc_mac_words and yale_faces.

Runs other than timings are saved in `benchmarks/runs`, and resume after an interruption.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

RUNS = Path(__file__).parent / "runs"
RESULTS = Path(__file__).parent / "results"
FIRST_SEED = 1000  # the defaults were developed on seeds below 100


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of NAME.csv.gz files")
    parser.add_argument("--jobs", type=int, default=-1, help="worker processes")
    return parser


@cache
def load(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    table = pd.read_csv(folder / f"{name}.csv.gz")
    y = pd.factorize(table.pop("class"), sort=True)[0]
    return table.to_numpy(float), y


def _keyed(function: Callable[..., dict[str, Any]], task: dict[str, Any]) -> dict[str, Any]:
    return {"task": task, "result": function(**task)}


def resume(
    name: str, function: Callable[..., dict[str, Any]], tasks: Sequence[dict[str, Any]], jobs: int
) -> pd.DataFrame:
    """Run the tasks that `runs/NAME.jsonl` lacks. Delete that file after changing the method."""
    RUNS.mkdir(exist_ok=True)
    with (RUNS / f"{name}.jsonl").open("a+b") as log:
        log.seek(0)
        whole_lines = log.read().rpartition(b"\n")[0]  # an interruption may leave half a line
        log.truncate(len(whole_lines) + bool(whole_lines))
        done = {
            json.dumps(r["task"]): r["result"] for r in map(json.loads, whole_lines.splitlines())
        }
        missing = [task for task in tasks if json.dumps(task) not in done]
        runner = Parallel(jobs, return_as="generator_unordered", batch_size=1)
        for record in runner(delayed(_keyed)(function, task) for task in missing):
            log.write(json.dumps(record).encode() + b"\n")
            log.flush()
            done[json.dumps(record["task"])] = record["result"]
    return pd.DataFrame([task | done[json.dumps(task)] for task in tasks])


def print_table(table: pd.DataFrame, digits: int = 2) -> None:
    def cell(value: Any) -> str:
        return (
            ""
            if pd.isna(value)
            else f"{value:.{digits}f}"
            if isinstance(value, float)
            else str(value)
        )

    rows = [table.columns, ["---"] * table.shape[1], *table.astype(object).to_numpy()]
    print(*("| " + " | ".join(map(cell, row)) + " |" for row in rows), "", sep="\n")
