"""Runs a design into one tidy table, saving as it goes."""

from functools import partial
from pathlib import Path

import pandas as pd

from rpcore.parallel import Progress, stream_tasks
from rpcore.study.design import Design
from rpcore.study.store import open_store
from rpcore.study.trial import run_cell


def run_study(
    design: Design, path: str | Path, n_jobs: int | None = None, progress: Progress | None = None
) -> pd.DataFrame:
    """Run the cells that the store at `path` lacks, and return the rows of all cells."""
    cells = design.cells()
    with open_store(Path(path), design) as store:
        pending = sorted(set(range(len(cells))) - store.finished())
        done = len(cells) - len(pending)
        if progress:
            progress(done, len(cells))
        task = partial(run_cell, repeats=design.repeats)
        results = stream_tasks(task, [cells[position] for position in pending], n_jobs)
        for position, rows in zip(pending, results, strict=True):
            store.add(position, rows)
            done += 1
            if progress:
                progress(done, len(cells))
        return pd.DataFrame(store.rows())
