"""Check the reader on real files, and time it on the two large sizes.

    python benchmarks/reading.py --data FOLDER

FOLDER holds the files and their `expected.json`, directly or in `raw/`.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from rpcore.data.dataset import DataError
from rpcore.data.reading import load_table, make_dataset
from rpcore.data.reading.variables import CONSTANT, EMPTY

# Only the workbook's description says which columns are no measurements.
CTG_OTHERS = ["b", "e", "AC", "FM", "UC", "DL", "DS", "DP", "DR"]
CTG_OTHERS += ["A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"]
OVERRIDES: dict[str, dict[str, Any]] = {"CTG.xls": {"leave_out": CTG_OTHERS}}
DESCRIBED_LABELS = {"last column": None, "third line": None, "row Groups": "Groups"}


def check(folder: Path, name: str, expected: dict[str, Any]) -> bool:
    label = DESCRIBED_LABELS.get(expected["label"], expected["label"])
    second = expected["labels_file"] and folder / expected["labels_file"]
    options = OVERRIDES.get(name, {}) | {"classes": list(expected["class_counts"])}
    start = time.perf_counter()
    try:
        table = load_table(folder / name, labels_from=second, label=label)
        data = make_dataset(table, label, **options)
    except DataError as error:
        print(f"{name:38} refused: {error}")
        return False
    seconds = time.perf_counter() - start
    # The expected figures count empty and constant variables too.
    idle = [
        column
        for column, reason in data.left_out.items()
        if reason in (EMPTY, CONSTANT) and column not in table.sample_sheet
    ]
    X = make_dataset(table, label, keep=idle, **options).X
    found = {
        "n": len(X),
        "p": X.shape[1],
        "class_counts": dict(Counter(data.y.tolist())),
        "missing_cells": int(X.isna().to_numpy().sum()),
    }
    wrong = {key: value for key, value in found.items() if value != expected[key]}
    subjects = "" if data.groups is None else f", {len(set(data.groups))} subjects"
    overrides = f", with {', '.join(options)}" if options else ""
    print(f"{name:38} {seconds:5.2f} s  {wrong or 'as expected'}{subjects}{overrides}")
    return not wrong


def time_size(n: int, p: int) -> None:
    rng = np.random.default_rng(0)
    pool = np.array([f"{value:.6g}" for value in rng.normal(size=1_000_000)], dtype=object)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "large.csv")
        with path.open("w") as file:
            print("id", "class", *(f"v{j}" for j in range(p)), sep=",", file=file)
            for i in range(n):
                print(f"s{i},{'ab'[i % 2]},{','.join(rng.choice(pool, p))}", file=file)
        start = time.perf_counter()
        table = load_table(path)
        loaded = time.perf_counter()
        assert make_dataset(table).X.shape == (n, p)
        print(
            f"{n:,} x {p:,} ({path.stat().st_size / 1e6:.0f} MB): load_table "
            f"{loaded - start:.1f} s, make_dataset {time.perf_counter() - loaded:.1f} s"
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of real files")
    parser.add_argument("--no-timing", action="store_true", help="skip the two large sizes")
    arguments = parser.parse_args()
    results = []
    if arguments.data:
        folder = arguments.data / "raw" if (arguments.data / "raw").is_dir() else arguments.data
        cases = json.loads((folder / "expected.json").read_text())
        results = [check(folder, name, expected) for name, expected in cases.items()]
        print(f"{sum(results)} of {len(results)} files read as expected")
    if not arguments.no_timing:
        time_size(100_000, 100)
        time_size(500, 60_000)
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
