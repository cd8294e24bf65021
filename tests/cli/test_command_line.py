import html
import io
import json
import os
import runpy
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from conftest import CLASSES, VARIABLES
from rpcore.cli import main

QUICK = ["--base", "lda", "--b1", "20", "--b2", "5", "--d", "2"]


def run(capsys, *arguments):
    code = main(list(map(str, arguments)))
    return code, *capsys.readouterr()


def test_from_a_file_to_predictions(awkward_file, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = [
        "--report",
        "r.html",
        "--save",
        "m.rpcore",
        "--tables",
        "t.xlsx",
        "--script",
        "s.py",
        "--shuffles",
        "3",
    ]
    code, out, _ = run(
        capsys, "analyse", awkward_file, "--label", "*group*", "--json", *QUICK, *outputs
    )
    result = json.loads(out)
    assert (code, result["n"], result["p"], result["classes"]) == (0, 36, 7, sorted(CLASSES))
    assert result["error"] < 0.15 < result["majority_error"]
    assert set(result["selected"]) == set(VARIABLES[:4])

    runpy.run_path("s.py")
    printed = capsys.readouterr().out
    assert result["verdict"] in printed
    assert repr(result["auc"]) in printed
    assert f"{result['ranking'][0]['score']:.4f}"[:-1] in printed
    assert result["panel"]["variables"][0] in VARIABLES[:4]

    report = (tmp_path / "r.html").read_text()
    assert result["verdict"] in html.unescape(report)
    assert "<b>x</b>" not in report
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in report

    with zipfile.ZipFile("t.xlsx") as workbook:
        assert not any(
            b"<f" in workbook.read(name) for name in workbook.namelist() if "worksheets/" in name
        )
    ranking = pd.read_excel("t.xlsx", "variables", engine="calamine", dtype=str)
    assert set(ranking["variable"]) == set(VARIABLES)

    table = pd.read_csv(awkward_file)
    table.iloc[::-1, ::-1].drop(columns="*group*").assign(extra=1.5).to_csv("new.csv", index=False)
    predictions = pd.DataFrame(
        json.loads(run(capsys, "predict", "m.rpcore", "new.csv", "--json")[1])
    )
    assert predictions["sample"].tolist() == table["name"].tolist()[::-1]
    assert (predictions["predicted"] == table["*group*"].tolist()[::-1]).mean() > 0.9
    as_csv = pd.read_csv(io.StringIO(run(capsys, "predict", "m.rpcore", "new.csv")[1]))
    assert set(as_csv["predicted"]) == {"> 50K", "<b>x</b>", "'=2+3"}

    table.drop(columns="$x$").to_csv("short.csv", index=False)
    code, out, err = run(capsys, "predict", "m.rpcore", "short.csv")
    assert (code, len(out.splitlines())) == (0, 37)
    assert "$x$" in err
    assert f"Held-out error: {result['error']:.1%}" in err

    table.assign(**{name: table[name] * 1000 for name in VARIABLES}).to_csv("mg.csv", index=False)
    for row in json.loads(run(capsys, "predict", "m.rpcore", "mg.csv", "--json")[1]):
        assert row["predicted"] is None
        assert "units" in row["reason"]

    table.assign(**{"1": table["1"] + 0.01}).rename(columns={"*group*": "dx"}).to_csv("two.csv")
    second = json.loads(
        run(capsys, "validate", "m.rpcore", "two.csv", "--label", "dx", "--json")[1]
    )
    assert second["error"] < 0.15
    assert (second["carries_over"], second["cross_validated"]["error"]) == (True, result["error"])
    assert (
        "does not carry" not in run(capsys, "validate", "m.rpcore", "two.csv", "--label", "dx")[1]
    )


def test_a_legacy_code_page_loses_nothing(awkward_file, tmp_path):
    pd.read_csv(awkward_file).replace(CLASSES[0], "Δko").to_csv(awkward_file, index=False)
    command = [sys.executable, "-m", "rpcore", "analyse", awkward_file, "--no-ranking", *QUICK]
    done = subprocess.run(
        [*command, "--save", tmp_path / "m"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"\u0394ko" in done.stdout
    assert (tmp_path / "m").exists()


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signal")
@pytest.mark.parametrize("moment", ["numpy", "sklearn.base", "plotly.graph_objs._heatmap"])
def test_ctrl_c_gives_one_line_and_overwrites_nothing(moment, awkward_file, tmp_path):
    """It is pressed during an import: of the start-up or, last, of the report's figures."""
    code = (
        "import signal, sys; from rpcore.cli import console\n"
        f"sys.addaudithook(lambda event, args: event == 'exec' and {moment.replace('.', '/')!r} in "
        "getattr(args[0], 'co_filename', '') and signal.raise_signal(signal.SIGINT))\n"
        "console()"
    )
    for name in "m", "r":
        (tmp_path / name).write_text("old")
    arguments = (
        "analyse",
        awkward_file,
        *QUICK,
        "--save",
        tmp_path / "m",
        "--report",
        tmp_path / "r",
    )
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "rpcore: stopped.\n")
    assert {path.read_text() for path in tmp_path.iterdir() if path != awkward_file} == {"old"}


def test_an_output_that_fails_late_costs_no_other(awkward_file, capsys, tmp_path, monkeypatch):
    def fill_the_disk_once(_):
        monkeypatch.undo()
        raise OSError(28, "The disk is full")

    monkeypatch.setattr("os.fsync", fill_the_disk_once)
    outputs = "--save", tmp_path / "m", "--tables", tmp_path / "t.zip", "--no-ranking"
    code, out, err = run(capsys, "analyse", awkward_file, *QUICK, *outputs)
    assert (code, err) == (1, f"rpcore: Cannot write {tmp_path / 'm'}: The disk is full.\n")
    assert "Better than guessing" in out
    assert zipfile.is_zipfile(tmp_path / "t.zip")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_workbook_and_finds_text(awkward_file, capsys, tmp_path):
    run(capsys, "analyse", awkward_file, *QUICK, "--tables", tmp_path / "t.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "ods", "t.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    sheets = pd.read_excel(tmp_path / "t.ods", None, engine="calamine", dtype=str)
    assert set(sheets["variables"]["variable"]) == set(VARIABLES)
    assert set(sheets["confusion"]["true"]) == set(CLASSES)


def test_auto_is_the_default(awkward_file, capsys):
    pd.read_csv(awkward_file).head(12).to_csv(awkward_file, index=False)
    code, out, _ = run(capsys, "analyse", awkward_file)
    assert code == 0
    assert "too few subjects for Auto to choose" in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("analyse absent.csv", "absent.csv"),
        ("analyse awkward.csv --label nothing", "nothing"),
        ("analyse awkward.csv --d 0", "n_components"),
        ("analyse awkward.csv --base auto --d 3", "Auto chooses"),
        ("analyse awkward.csv --seed -1", "--seed"),
        ("analyse awkward.csv --report awkward.csv", "overwritten"),
        ("analyse awkward.csv --save no/such/folder", "folder that exists"),
        ("analyse awkward.csv --positive nothing", "no class 'nothing'"),
        ("analyse awkward.csv --adjust-for nothing", "no column 'nothing'"),
        ("analyse awkward.csv --sensitivity 0.9", "which is the positive"),
        ("analyse awkward.csv --sensitivity 90", "from 0 to 1"),
        ("analyse awkward.csv --balance --threshold 0.3", "only one"),
        ("analyse awkward.csv --by-batch", "no batch column"),
        ("dashboard awkward.csv", "not an rpcore project"),
        ("validate awkward.csv awkward.csv", "not an rpcore model"),
        ("predict awkward.csv awkward.csv", "not an rpcore model"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, awkward_file, capsys, monkeypatch):
    monkeypatch.chdir(awkward_file.parent)
    code, out, err = run(capsys, *arguments.split())
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err


def test_a_named_subject_column_overrules_no_group(cages, tmp_path, capsys):
    cages.to_csv(path := tmp_path / "cages.csv", index=False)
    options = "--label Group --b1 16 --b2 2 --no-ranking --json --no-group"
    for more, subjects in ([], 48), (["--group", "Rack"], 12):
        assert main(["analyse", str(path), *options.split(), *more]) == 0
        assert json.loads(capsys.readouterr().out)["subjects"] == subjects
