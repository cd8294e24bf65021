"""Check the reader on real files, and compare its time and memory with pandas'.

    python benchmarks/reading.py [--data FOLDER] [--only tall.csv,wide.csv]

FOLDER has the subfolders `raw` and `instruments`, each with an `expected.json`. Every timing is
the best of up to three new processes. It counts CPU time and the rise in peak memory (Unix only).
"""

import argparse
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psutil
import xlsxwriter
from pyarrow import csv as arrow

from rpcore.data.dataset import DataError
from rpcore.data.reading import Upload, load_table, make_dataset, read_table
from rpcore.roles.leaks import CONSTANT, EMPTY

RESULTS = Path(__file__).parent / "results" / "reading.csv"
# Only the workbook's description says which columns are no measurements.
CTG_OTHERS = ["b", "e", "AC", "FM", "UC", "DL", "DS", "DP", "DR"]
CTG_OTHERS += ["A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"]
OVERRIDES: dict[str, dict[str, Any]] = {
    "CTG.xls": {"leave_out": CTG_OTHERS},
    "GastricCancer_NMR.xlsx": {"classes": ["GC", "BN", "HE", "QC"]},
}
DESCRIBED_LABELS = {"last column": None, "third line": None, "row Groups": "Groups"}


def check(folder: Path, name: str, expected: dict[str, Any]) -> bool:
    label = DESCRIBED_LABELS.get(expected["label"], expected["label"])
    second = expected.get("labels_file") or expected.get("sheet")
    options = OVERRIDES.get(name, {})
    try:
        table = load_table(folder / name, labels_from=second and folder / second, label=label)
        data = make_dataset(table, label, **options)
    except DataError as error:
        print(f"{name:38} refused: {error}")
        return False
    # The expected figures count empty and constant variables too.
    idle = [
        column
        for column, reason in data.left_out.items()
        if reason in (EMPTY.reason, CONSTANT.reason) and column not in table.sample_sheet
    ]
    X = make_dataset(table, label, keep=idle, **options).X
    counts = Counter(data.y.tolist())
    found = {
        "n": len(X),
        "p": X.shape[1],
        "class_counts": counts if "n" in expected else sorted(counts.values()),
        "missing_cells": int(X.isna().to_numpy().sum()),
    }
    wrong = {key: value for key, value in found.items() if value != expected.get(key, value)}
    overrides = f", with {', '.join(options)}" if options else ""
    print(f"{name:38} {wrong or 'as expected'}{overrides}")
    return not wrong


def write_text(
    path: Path, n: int, p: int, form: str = "{:.4f}", turned: bool = False, quote: str = ""
) -> None:
    rng = np.random.default_rng(0)
    pool = np.array([form.format(value) for value in rng.normal(size=200_000).tolist()], object)
    separator = ";" if "comma" in path.name else ","
    pool = pool if separator == "," else np.array([v.replace(".", ",") for v in pool], object)
    samples = [f"{quote}s{i}{quote}" for i in range(n)]
    classes = [quote + "ab"[i % 2] + quote for i in range(n)]
    variables = [f"{quote}cg{j:08}{quote}" for j in range(p)]
    if turned:
        header, starts = [["probe", *samples], ["class", *classes]], [[v] for v in variables]
    else:
        header = [["id", "class", *variables]]
        starts = [list(pair) for pair in zip(samples, classes, strict=True)]
    with path.open("w") as file:
        file.writelines(separator.join(row) + "\n" for row in header)
        for start in starts:
            values = pool[rng.integers(len(pool), size=n if turned else p)]
            file.write(separator.join([*start, *values]) + "\n")


def write_parquet(path: Path) -> None:
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 100))).add_prefix("v")
    frame.assign(**{"class": np.resize(["a", "b"], len(frame))}).to_parquet(path)


def write_too_long(path: Path) -> None:
    """900 MB, in fewer lines than the limit."""
    with path.open("w") as file:
        file.write(",".join(f"v{j}" for j in range(200)) + "\n")
        file.writelines([",".join(["0.123456"] * 200) + "\n"] * 500_000)


def write_unmarked_workbook(path: Path) -> None:
    """60 million cells, with neither a declared size nor cell references."""
    with xlsxwriter.Workbook(empty := path.with_suffix(".tmp")) as book:
        book.add_worksheet()
    sheet = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {sheet}:
            new.writestr(name, old.read(name))
        with new.open(sheet, "w") as stream:
            stream.write(b"<worksheet><sheetData>")
            stream.writelines([b"<row>" + b"<c><v>1</v></c>" * 1000 + b"</row>"] * 60_000)
            stream.write(b"</sheetData></worksheet>")


CASES: dict[str, Callable[[Path], None]] = {
    "tall.csv": partial(write_text, n=100_000, p=100),
    "tall-quoted-names.csv": partial(write_text, n=100_000, p=100, quote='"'),
    "tall-decimal-commas.csv": partial(write_text, n=100_000, p=100),
    "tall-17-digits.csv": partial(write_text, n=100_000, p=100, form="{!r}"),
    "tall-exponents.csv": partial(write_text, n=100_000, p=100, form="{:.6e}"),
    "narrow.csv": partial(write_text, n=500_000, p=10),
    "wide.csv": partial(write_text, n=500, p=20_000),
    "array-samples-in-rows.csv": partial(write_text, n=40, p=450_000),
    "array-samples-in-columns.csv": partial(write_text, n=40, p=450_000, turned=True),
    "tall.parquet": write_parquet,
    "refused.csv": write_too_long,
    "refused.xlsx": write_unmarked_workbook,
}


def with_pandas(path: Path, is_turned: bool, has_commas: bool) -> None:
    options = {"sep": ";", "decimal": ","} if has_commas else {}
    pd.read_csv(path, skiprows=[1] * is_turned, **options)


def with_arrow(path: Path, is_turned: bool, has_commas: bool) -> None:
    reading = arrow.ReadOptions(
        use_threads=False, skip_rows_after_names=is_turned, block_size=2**24
    )
    parsing = arrow.ParseOptions(delimiter=";" if has_commas else ",")
    converting = arrow.ConvertOptions(decimal_point="," if has_commas else ".")
    arrow.read_csv(path, reading, parsing, converting).to_pandas()


def with_numpy(path: Path, is_turned: bool, has_commas: bool) -> None:
    with path.open() as file:
        columns = range(2 - is_turned, file.readline().count(",") + 1)
    np.loadtxt(path, delimiter=",", skiprows=1 + is_turned, usecols=columns)


# The array's row of classes would turn their columns into text, so the peers are spared it.
PEERS = {"pandas": with_pandas, "pyarrow": with_arrow, "numpy": with_numpy}


def peers_for(name: str) -> list[str]:
    """Leaving out those that cannot read the file, and those that take minutes over its columns."""
    if name.startswith("refused") or name.endswith("parquet"):
        return ["pandas"] * name.endswith("parquet")
    return ["numpy"] if "in-rows" in name else [*PEERS][: 2 if "comma" in name else 3]


def measure(reader: str, path: Path) -> None:
    """Print the CPU seconds and the megabytes that one reading takes."""

    def peak() -> float:
        unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit

    # Imports are not counted, nor is loading the compiled code.
    small = b"x,class\n0.5,a\n1.5,b\n1,a\n2,b\n"
    read_table(Upload("small.csv", small))
    pd.read_parquet(io.BytesIO(pd.read_csv(io.BytesIO(small)).to_parquet()))
    before, start = psutil.Process().memory_info().rss / 1e6, time.process_time()
    if path.stem == "refused":
        with suppress(DataError):
            sys.exit(f"{read_table(path).name} was not refused")
    elif reader == "rpcore":
        read_table(path, "class")
    elif path.suffix == ".parquet":
        pd.read_parquet(path)
    else:
        PEERS[reader](path, "in-columns" in path.name, "comma" in path.name)
    print(time.process_time() - start, peak() - before)


def compare(name: str, folder: Path) -> dict[str, Any]:
    path = folder / name
    if not path.exists():
        subprocess.check_call([sys.executable, __file__, "--step", "write", path])
    row: dict[str, Any] = {"file": name, "file_mb": round(path.stat().st_size / 1e6)}
    for reader in "rpcore", *peers_for(name):
        runs: list[list[float]] = []
        while len(runs) < 3 and sum(run[0] for run in runs) < 3:
            output = subprocess.check_output([sys.executable, __file__, "--step", reader, path])
            runs.append([float(word) for word in output.split()])
        seconds, megabytes = min(runs)
        row |= {f"{reader}_seconds": round(seconds, 2), f"{reader}_mb": round(megabytes)}
    print(row, flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="folder of real files")
    parser.add_argument(
        "--no-timing", action="store_true", help="skip the comparison with the peers"
    )
    parser.add_argument("--only", help="time only these files, and write no results")
    parser.add_argument("--keep", type=Path, help="folder that keeps the made-up files")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        step, path = arguments.step[0], Path(arguments.step[1])
        CASES[path.name](path) if step == "write" else measure(step, path)
        return 0
    # A child inherits its parent's peak memory, so the timings come first.
    if not arguments.no_timing:
        with tempfile.TemporaryDirectory() as folder:
            names = arguments.only.split(",") if arguments.only else CASES
            rows = [compare(name, arguments.keep or Path(folder)) for name in names]
        if not arguments.only:
            RESULTS.parent.mkdir(exist_ok=True)
            pd.DataFrame(rows).convert_dtypes().to_csv(RESULTS, index=False)
    results = []
    for listed in sorted(arguments.data.glob("**/expected.json")) if arguments.data else []:
        cases = json.loads(listed.read_text())
        results += [check(listed.parent, name, expected) for name, expected in cases.items()]
    if results:
        print(f"{sum(results)} of {len(results)} files read as expected")
    return 0 if all(results) else 1


if __name__ == "__main__":
    raise SystemExit(main())
