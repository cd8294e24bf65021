import io
import json
import runpy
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

    report = (tmp_path / "r.html").read_text()
    assert result["verdict"] in report
    assert "<b>x</b>" not in report
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in report

    with zipfile.ZipFile("t.xlsx") as workbook:
        assert not any(
            b"<f" in workbook.read(name) for name in workbook.namelist() if "worksheets/" in name
        )
    ranking = pd.read_excel("t.xlsx", "tested ranking", engine="calamine", dtype=str)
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
    code, _, err = run(capsys, "predict", "m.rpcore", "short.csv")
    assert code == 1
    assert "$x$" in err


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
        ("predict awkward.csv awkward.csv", "not an rpcore model"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, awkward_file, capsys, monkeypatch):
    monkeypatch.chdir(awkward_file.parent)
    code, out, err = run(capsys, *arguments.split())
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
