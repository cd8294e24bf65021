"""One table, saved in many ways."""

import gzip
import io
import itertools
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import LIMITS, NO_HEADER, load_table, make_dataset, preview, read_table
from rpcore.parallel import cancellable


def insert(text, at, line):
    lines = text.splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]])


EDITS = {
    "semicolons": lambda t: t.replace(",", ";"),
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": lambda t: t.replace(",", "\t").replace(".", ","),
    "bars": lambda t: t.replace(",", "|"),
    "aligned with spaces": lambda t: t.replace(",", "   ").replace("\n", " \n  "),
    "space after commas": lambda t: t.replace(",", ", "),
    "old Mac": lambda t: t.replace("\n", "\r"),
    "UTF-8 mark": lambda t: t.encode("utf-8-sig"),
    "UTF-16": lambda t: t.encode("utf-16"),
    "gzip": lambda t: gzip.compress(t.encode()),
    "title": lambda t: "Study 7, spring\n\n" + t,
    "title with commas": lambda t: "By Ann, Bo, Cy, Di, Ed, Flo\n\n" + t,
    "NumPy header": lambda t: "# " + t.replace(",", " "),
    "dashes for units": lambda t: insert(t, 1, "-,-,-,-,-"),
    "export details": lambda t: "Exported,2024\nRun,7\n" + t,
    "group titles": lambda t: ",blood,blood,urine,\n" + t,
    "separator hint": lambda t: "sep=,\n" + t,
    "code fence": lambda t: f"```csv\n{t}```\n",
    "units": lambda t: insert(t, 1, ",mg,mg,kg,"),
    "named units": lambda t: insert(t, 1, "Unit,mg,mg,kg,-"),
    "header again": lambda t: insert(t, 6, t.splitlines()[0]),
    "empty rows": lambda t: insert(t, 4, ",,,,\n   \n"),
    "totals": lambda t: t + "Total,1,2,3,\nMeasured by Ann\n",
    "empty first column": lambda t: "," + t.replace("\n", "\n,"),
    "separator after data rows": lambda t: t.replace("\n", ",\n").replace(",\n", "\n", 1),
    "R write.csv": lambda t: t.replace("id,", '"",'),
    "R write.table": lambda t: t.replace("id,", ""),
    "omitted remarks": lambda t: t.replace("status", "status,remark"),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("label", [None, "status"])
def test_text_as_people_save_it(edit, label, clean, upload, same):
    same(read_table(upload(EDITS[edit](clean.to_csv(index=False))), label))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents(encoding, clean, upload):
    text = clean.to_csv(index=False).replace("ill", "fébrile").replace(",a,", ",µg,")
    data = read_table(upload(text.encode(encoding)))
    assert (data.y[0], data.X.columns[0]) == ("fébrile", "µg")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("others", ["well", "guéri"])
def test_accents_far_into_a_file(encoding, others, upload):
    text = "x,y\n" + f"1.5,{others}\n" * 9000 + "2.5,fébrile\n"
    assert set(load_table(upload(text.encode(encoding))).frame["y"]) == {others, "fébrile"}


@pytest.mark.parametrize("word", ["Δko", "≥ five", "°C", "±", "患者"])
def test_a_few_signs_in_a_small_file(word, upload):
    assert load_table(upload(f"{word},y\n1.5,a\n2.5,b\n")).columns[0] == word


def test_path_layout_and_preview(clean, tmp_path, same):
    path = tmp_path / "data.csv"
    path.write_text("Title\n" + clean.to_csv(index=False, sep=";", decimal=","))
    table = pickle.loads(pickle.dumps(load_table(str(path))))
    layout = table.layout
    assert (layout.separator, layout.decimal, layout.header_row) == (";", ",", 2)
    assert preview(table, 1, 2).to_dict("index") == {"s0": {"a": "0.64", "status": "ill"}}
    same(make_dataset(table))


def test_no_header(clean, upload):
    frame = clean[["a", "b", "c"]].assign(y=[1, 2, 3] * 4)
    table = load_table(upload(frame.to_csv(index=False, header=False)))
    assert table.layout.header_row == NO_HEADER
    data = make_dataset(table)
    assert (data.label, data.X.shape) == ("Column 4", (12, 3))
    assert read_table(upload(clean.to_csv(index=False, header=False))).X.shape == (12, 3)


@pytest.mark.parametrize("names", [[1100, 1102, 1104], [9.5, 2.25, 4.1], [0, 1, 2]])
def test_header_of_numbers(names, clean, upload):
    data = read_table(upload(clean.set_axis(["code", *names, "kind"], axis=1)))
    assert list(data.X) == [str(name) for name in names]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["1\u00a0234,5", "1,234"], [1234.5, 1.234]),
        (["1'234'567.5", "−2e-3"], [1234567.5, -0.002]),
        (["12 %", "$3.5"], [12, 3.5]),
        (["１２．５", "3"], [12.5, 3]),
        (["TRUE", "false"], [1, 0]),
        (["(1.5)", "0.25-"], [-1.5, -0.25]),
    ],
)
def test_spellings_of_numbers(cells, values, upload):
    table = load_table(upload(f"y\tx\na\t{cells[0]}\nb\t{cells[1]}\n"))
    assert list(table.frame["x"]) == values


@pytest.mark.parametrize(("separator", "cell"), [("\t", "1,234"), (";", "1.234")])
def test_doubtful_decimal_mark(separator, cell, upload):
    file = upload(f"y|x\na|{cell}\nb|12\n".replace("|", separator))
    with pytest.raises(DataError, match=r"Line 2 .*decimal mark"):
        load_table(file)
    assert {load_table(file, decimal=mark).frame["x"].iloc[0] for mark in ".,"} == {1.234, 1234}


@pytest.mark.parametrize("cell", ["<LOD", "n.d.", "inf", "1e999", "#DIV/0!", "about 3", "10²"])
def test_stray_cell_is_a_reported_gap(cell, clean, upload):
    frame = clean.astype(object)
    frame.loc[0, "b"] = cell
    data = read_table(upload(frame))
    assert np.argwhere(data.X.isna()).tolist() == [[0, 1]]
    assert f'"{cell}" in "b" for sample "s0"' in " ".join(data.notes)


@pytest.mark.parametrize("line", ["x,1,5,2,3,ill", "x,1,2", '"x,1,2,3,ill'])
def test_broken_line_is_named(line, clean, upload):
    with pytest.raises(DataError, match=r"[Ll]ine 4 "):
        read_table(upload(insert(clean.to_csv(index=False), 3, line)))


def test_repeated_names(clean, upload):
    data = read_table(upload(clean.set_axis(["id", "a", "a", "a (2)", "status"], axis=1)))
    assert list(data.X) == ["a", "a (3)", "a (2)"]


def test_workbook(clean, workbook, same):
    file = workbook(notes=[["About", "this"]] * 40, data=clean)
    same(read_table(file))
    assert load_table(file).layout.sheets == ("notes", "data")
    with pytest.raises(DataError, match='"data"'):
        load_table(file, sheet="dta")


def test_stored_numbers_ignore_typed_decimal_commas(workbook):
    table = load_table(workbook(data=[["y", "x"], ["a", 1.234], ["b", "2,5"]]))
    assert list(table.frame["x"]) == [1.234, 2.5]


def test_merged_label_cells(clean, workbook):
    def merge(sheet):
        sheet.merge_range("E2:E7", "ill")
        sheet.merge_range("E8:E13", "well")

    assert list(read_table(workbook(merge, data=clean)).y) == ["ill"] * 6 + ["well"] * 6


def test_parquet(clean, upload, same):
    frame = clean.astype({"status": "category"})
    same(read_table(upload(frame.to_parquet())))
    same(read_table(upload(frame.set_index("id").rename_axis(None).to_parquet())))


def test_hidden_sheet_is_read_only_by_name(clean, workbook, same):
    def hide(sheet):
        if sheet.name == "old":
            sheet.very_hidden()

    file = workbook(hide, data=clean, old=pd.concat([clean, clean]))
    same(read_table(file))
    assert len(load_table(file, sheet="old").frame) == 24


def test_data_frame(clean, same):
    same(read_table(clean))
    same(read_table(clean.set_index("id").T))
    frame = clean.assign(
        n=pd.array([1, None, 7] * 4),
        on=[True, True, False] * 4,
        when=pd.date_range("2024-03-01", periods=12),
    )
    data = read_table(frame.assign(low=[0.1, "<LOD", 2] * 4, barcode=2**60 + 3 * np.arange(12)))
    np.testing.assert_array_equal(data.X.iloc[1, 3:], [np.nan, 1, np.nan])
    assert list(data.samples["when"][:1]) == ["2024-03-01 00:00:00"]
    assert read_table(frame.assign(id=2**60 + np.arange(12))).X.index[1] == str(2**60 + 1)


@pytest.mark.parametrize("index", [[3, 1, 2, 0, 5, 4, 11, 9, 8, 10, 7, 6], [0, 1, 2, 3, 4, 5] * 2])
def test_index_of_pandas_is_no_variable(index, clean, upload):
    frame = clean.drop(columns="id").set_axis(index)
    for source in frame, upload(frame.to_parquet()), upload(frame.to_csv()):
        data = read_table(source)
        assert (list(data.X), data.groups) == (["a", "b", "c"], None)


def test_arff(clean, upload, same):
    head = "% it's a study\n@RELATION r\n@attribute id string\n@attribute 'a' real\n"
    head += '@attribute "b" numeric\n@attribute c real\n@attribute status{ill,well}\n@DATA\n% x\n'
    rows = clean.to_csv(index=False, header=False).replace("ill", "'ill'")
    same(read_table(upload(head + rows)))


@pytest.mark.parametrize(
    "content",
    [b"", b"\n,\n", b"a,b\n", b"PK\x03\x04..", b"PAR1\x15..", b"\x1f\x8b.", b"\xd0\xcf\x11\xe0."],
)
def test_unusable_files(content, upload):
    with pytest.raises(DataError):
        read_table(upload(content))


def test_a_large_file_can_be_cancelled(upload):
    def stop_soon():
        if next(calls) == 8:
            raise KeyboardInterrupt

    calls, file = itertools.count(), upload("x,y\n" + "0.5,a\n1.5,b\n" * 300_000)
    with pytest.raises(KeyboardInterrupt), cancellable(stop_soon):
        load_table(file)


def test_missing_file(tmp_path):
    with pytest.raises(DataError, match="Cannot open"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("limit", "value"), [("bytes", 30_000), ("rows", 100), ("columns", 1), ("cells", 200)]
)
def test_limits(limit, value, upload, workbook, monkeypatch):
    frame = pd.DataFrame({"y": ["a" * 200, "b" * 200] * 200, "x": 1.5})
    packed = gzip.compress(frame.to_csv(index=False).encode())
    files = [upload(frame), upload(packed), upload(frame.to_parquet()), workbook(data=frame)]
    monkeypatch.setattr(LIMITS, limit, value)
    for file in files:
        with pytest.raises(DataError, match="limit"):
            load_table(file)


def test_far_off_cell_is_refused_before_it_fills_memory(clean, workbook):
    with pytest.raises(DataError, match="limit"):
        load_table(workbook(lambda sheet: sheet.write("XFD900000", 1), data=clean))


@pytest.mark.parametrize("prefix", ["", "x:"])
def test_workbook_without_references_is_measured(prefix, upload):
    rows = "<{0}row>" + "<{0}c><{0}v>1</{0}v></{0}c>" * 16_000 + "</{0}row>"
    rows += "<{0}row><{0}c><{0}v>1</{0}v></{0}c></{0}row>" * 4000
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", ("<{0}worksheet>" + rows).format(prefix))
    with pytest.raises(DataError, match="limit of 50,000,000 cells"):
        load_table(upload(buffer.getvalue()))


def test_odd_first_rows_are_data(clean, upload):
    rows = clean[["a", "b", "c"]].assign(y=[1, 2] * 6).to_csv(index=False, header=False)
    assert len(read_table(upload("about " + rows)).y) == 12
    assert len(read_table(upload(insert(clean.to_csv(index=False), 1, ",,,,ill"))).y) == 13


@pytest.mark.parametrize("separator", [";", "\t"])
def test_long_lines_of_decimal_commas(separator, upload):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 300))).add_prefix("v")
    table = load_table(upload(frame.to_csv(sep=separator, decimal=",", index=False)))
    np.testing.assert_array_equal(table.frame, frame)


@pytest.mark.parametrize(
    ("separator", "first", "mark"), [(",", 1870, ","), ("\t", 870, ","), ("\t", 870, ".")]
)
def test_thousands_among_whole_numbers(separator, first, mark, upload):
    counts = [first, 1200, 34567, 2001, 9999, 15000]
    frame = pd.DataFrame(
        {"n": [f"{count:,}".replace(",", mark) for count in counts], "age": range(30, 36)}
    )
    assert list(load_table(upload(frame.to_csv(sep=separator, index=False))).frame["n"]) == counts
