"""Runs a design into one tidy table, and saves each cell as it finishes.

SQLite writes a cell whole or not at all, even when the process is killed. The file holds the design
and each cell's rows as JSON, so the field names of `Design` and `BlockModel` are its format.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from rpcore.parallel import Progress, stream_tasks
from rpcore.study.design import Design
from rpcore.study.trial import run_cell

_to_json = partial(json.dumps, default=np.generic.item)


@contextmanager
def _open_store(path: Path, design: Design) -> Iterator[sqlite3.Connection]:
    """Create the file, or reopen it if it was made for this very design."""
    path.parent.mkdir(parents=True, exist_ok=True)
    wanted = _to_json(asdict(design))
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as store:
            store.executescript(
                "CREATE TABLE IF NOT EXISTS design (id INTEGER PRIMARY KEY, settings TEXT);"
                "CREATE TABLE IF NOT EXISTS cells (position INTEGER PRIMARY KEY, results TEXT);"
            )
            store.execute("INSERT OR IGNORE INTO design VALUES (0, ?)", (wanted,))
            old = json.loads(store.execute("SELECT settings FROM design").fetchone()[0])
            new = json.loads(wanted)
            if changes := [f"{k} {old.get(k)}, now {new[k]}" for k in new if old.get(k) != new[k]]:
                raise ValueError(
                    f"{path} holds a study with a different design ({'; '.join(changes)}). "
                    "Repeat its settings to resume it, or choose another output."
                )
            yield store
    except sqlite3.DatabaseError as error:
        raise OSError(f"Cannot keep the study in {path}: {error}.") from error


def run_study(
    design: Design, path: str | Path, n_jobs: int | None = None, progress: Progress | None = None
) -> pd.DataFrame:
    """Run the cells that the file at `path` lacks, and return the rows of all cells."""
    cells, progress = design.cells(), progress or (lambda done, total: None)
    with _open_store(Path(path), design) as store:
        finished = {position for (position,) in store.execute("SELECT position FROM cells")}
        pending = {k: cell for k, cell in enumerate(cells) if k not in finished}
        progress(len(finished), len(cells))
        run = partial(run_cell, repeats=design.repeats)
        results = stream_tasks(run, list(pending.values()), n_jobs)
        for position, rows in zip(pending, results, strict=True):
            # A second run on the same file computes the same rows.
            store.execute("INSERT OR IGNORE INTO cells VALUES (?, ?)", (position, _to_json(rows)))
            finished.add(position)
            progress(len(finished), len(cells))
        saved = store.execute("SELECT results FROM cells ORDER BY position")
        return pd.DataFrame([row for (rows,) in saved for row in json.loads(rows)])
