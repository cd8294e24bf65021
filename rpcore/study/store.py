"""A study's finished cells on disk. SQLite writes a cell whole or not at all, even when killed."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from rpcore.study.design import Design
from rpcore.study.trial import Row


def _to_json(value: object) -> str:
    return json.dumps(value, default=np.generic.item)


def _design_record(design: Design) -> dict[str, object]:
    """These names are the file's format, whatever the fields come to be called."""
    return {
        "cases": design.cases,
        "dimensions": design.dimensions,
        "blocks": design.blocks,
        "correlations": design.correlations,
        "priors": design.priors,
        "block_errors": design.block_errors,
        "n": design.n,
        "classifiers": design.classifiers,
        "selectors": design.selectors,
        "repeats": design.repeats,
        "seed": design.seed,
    }


class Store:
    """Rows of results, keyed by the cell's position in the design."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def finished(self) -> set[int]:
        return {position for (position,) in self._connection.execute("SELECT position FROM cells")}

    def add(self, position: int, rows: list[Row]) -> None:
        # A second run on the same file computes the same rows.
        self._connection.execute(
            "INSERT OR IGNORE INTO cells VALUES (?, ?)", (position, _to_json(rows))
        )

    def rows(self) -> list[Row]:
        cells = self._connection.execute("SELECT results FROM cells ORDER BY position")
        return [row for (results,) in cells for row in json.loads(results)]


@contextmanager
def open_store(path: Path, design: Design) -> Iterator[Store]:
    """Create the store, or reopen it if it was made for this very design."""
    path.parent.mkdir(parents=True, exist_ok=True)
    wanted = _to_json(_design_record(design))
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.executescript(
                "CREATE TABLE IF NOT EXISTS design (id INTEGER PRIMARY KEY, settings TEXT);"
                "CREATE TABLE IF NOT EXISTS cells (position INTEGER PRIMARY KEY, results TEXT);"
            )
            connection.execute("INSERT OR IGNORE INTO design VALUES (0, ?)", (wanted,))
            stored = json.loads(connection.execute("SELECT settings FROM design").fetchone()[0])
            changes = [
                f"{name} {stored.get(name)}, now {value}"
                for name, value in json.loads(wanted).items()
                if stored.get(name) != value
            ]
            if changes:
                raise ValueError(
                    f"{path} holds a study with a different design ({'; '.join(changes)}). "
                    "Repeat its settings to resume it, or choose another output."
                )
            yield Store(connection)
    except sqlite3.DatabaseError as error:
        raise OSError(f"Cannot keep the study in {path}: {error}.") from error
