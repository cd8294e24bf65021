"""Samples in columns, and labels in a second file."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import load_table, read_table


def across(frame, **options):
    return frame.set_index("id").T.to_csv(**options)


@pytest.mark.parametrize("label", [None, "status"])
@pytest.mark.parametrize("order", [["status", "a", "b", "c"], ["a", "b", "c", "status"]])
def test_label_in_a_row(label, order, clean, upload, same):
    same(read_table(upload(across(clean[["id", *order]])), label))


def test_label_row_above_the_names(clean, upload, same):
    same(read_table(upload(clean[["status", "id", "a", "b", "c"]].T.to_csv(header=False))))


@pytest.mark.parametrize("classes", [["ill", "well"], ["0", "1"]])
@pytest.mark.parametrize("label", [None, "status"])
def test_classes_in_place_of_names(classes, label, clean, upload):
    frame = clean.assign(status=classes * 6)[["status", "a", "b", "c"]]
    data = read_table(upload(frame.T.to_csv(header=False)), label)
    assert (list(data.y), list(data.X)) == (classes * 6, ["a", "b", "c"])


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("header", [False, True])
def test_sheet_is_joined_by_name(turned, header, clean, upload, same):
    table = clean.drop(columns="status")
    sheet = clean[["id", "status"]][::-1].to_csv(index=False, header=header) + "s99,ill\n"
    same(read_table(upload(across(table) if turned else table), labels_from=upload(sheet)))


def test_row_numbers_are_no_names(clean, upload, same):
    table, sheet = clean.drop(columns="status"), clean[["id", "status"]][::-1]
    sheet = sheet.assign(age=range(30, 54, 2)).set_axis(range(1, 13))
    r_style = upload(sheet.to_csv(index_label=False))
    data = read_table(upload(table.to_csv()), "status", r_style)
    same(data)
    assert data.left_out["age"] == "comes from the sample sheet"
    with pytest.raises(DataError, match="same names"):
        read_table(upload(table.drop(columns="id").to_csv()), "status", r_style)


def test_numbered_samples_with_annotation_columns(upload):
    table = "About,Probe,3,call,1,call,2,call\nx,g1,30,A,10,P,20,A\nx,g2,5,P,7,A,6,P\n"
    data = read_table(upload(table), "kind", upload("patient,kind\n1,u\n2,u\n3,v\n4,v\n"))
    assert data.X["g1"].to_dict() == {"3": 30, "1": 10, "2": 20}
    assert list(data.y) == ["v", "u", "u"]


def test_names_changed_by_r(clean, upload):
    table = clean.drop(columns="status").assign(id=[f"X{i}.t{i}q" for i in range(12)])
    sheet = clean[["id", "status"]].assign(id=[f"{i}-T{i}Q" for i in range(12)])[:0:-1]
    data = read_table(upload(across(table)), labels_from=upload(sheet))
    assert list(data.y) == list(clean["status"][1:])
    assert 'lacks 1 sample: "X0.t0q"' in " ".join(data.notes)


def test_conflicting_sheet(clean, upload):
    sheet = upload(clean[["id", "status"]].to_csv(index=False) + "s0,well\n")
    with pytest.raises(DataError, match='"s0"'):
        load_table(upload(clean.drop(columns="status")), labels_from=sheet)


@pytest.mark.parametrize("codes", ["0 1 ", "ill well ", "7 3 "])
def test_gct_with_cls(codes, clean, upload, same):
    body = clean.drop(columns="status").set_index("id").T
    body.insert(0, "Description", [5, 6, 7])
    gct = "#1.2\n3\t12\n" + body.to_csv(sep="\t", index_label="NAME")
    cls = upload(f"12 2 1\n# ill well\n{codes * 6}\n")
    same(read_table(upload(gct), labels_from=cls))
    with pytest.raises(DataError, match="announces 4 rows"):
        read_table(upload(gct.replace("3\t12", "4\t12")), labels_from=cls)
    with pytest.raises(DataError, match="2 labels for 12"):
        read_table(upload(gct), labels_from=upload("2 2 1\n# ill well\n0 1"))


def test_names_in_the_last_column(clean, upload, same):
    frame = clean[["id", "status", "a", "b", "c"]].T
    same(read_table(upload(frame.assign(names=frame.index).to_csv(header=False, index=False))))


@pytest.mark.parametrize("head", ["My sheet\nid,status\n", "status\n"])
def test_short_first_line_of_a_sheet(head, clean, upload, same):
    sheet = upload(head + clean[["id", "status"]].to_csv(index=False, header=False))
    same(read_table(upload(clean.drop(columns="status")), "status", sheet))


@pytest.mark.parametrize("spelling", ["{}.0", "{}.sorted.bam"])
def test_names_changed_by_a_program(spelling, clean, upload):
    sheet = clean[["status"]].assign(id=range(100, 136, 3))
    table = clean.drop(columns="status").assign(id=sheet["id"].map(spelling.format))
    data = read_table(upload(table), labels_from=upload(sheet[::-1]))
    assert list(data.y) == list(clean["status"])


def test_label_row_outweighs_annotations(upload):
    rows = "".join(f"g{i},{'xy'[i % 2]},{i}.5,2.5,{i},1\n" for i in range(8))
    data = read_table(upload("gene,gene_type,s1,s2,s3,s4\ngroup,,u,u,v,v\n" + rows))
    assert (list(data.y), data.X.shape) == (list("uuvv"), (4, 8))


@pytest.mark.parametrize("annotations", [{}, {"biotype": ["coding", "other"] * 50}])
def test_matrix_without_a_label_asks_for_a_sheet(annotations, upload):
    values = np.random.default_rng(0).poisson(3, (100, 4))
    frame = pd.DataFrame(values, columns=list("uvwx")).rename("G{}x".format).assign(**annotations)
    with pytest.raises(DataError, match="Add a sample sheet"):
        read_table(upload(frame.to_csv()))


@pytest.mark.parametrize("corner", ["Probe", "Compound", "Symbol"])
def test_rows_with_classes_are_samples_whatever_their_heading(corner, clean, upload, same):
    same(read_table(upload(clean.rename(columns={"id": corner, "status": "Gruppe"}))))


@pytest.mark.parametrize(
    "columns", [["ppm", "a", "ok"], ["length", "mass", "position"], ["ok", "a", "b", "Compound"]]
)
def test_measurements_that_sound_like_annotations(columns, study, upload):
    frame = study.assign(ppm=study["b"], length=study["a"], mass=study["b"], ok=[0, 1] * 20)
    frame = frame.assign(position=study["status"], Compound=[f"c{i}" for i in range(40)])
    assert read_table(upload(frame[columns])).X.shape == (40, 2)


def test_labels_merged_across(clean, workbook):
    def merge(sheet):
        sheet.merge_range("B1:G1", "ill")
        sheet.merge_range("H1:M1", "well")

    rows = [[name, *clean[name]] for name in ["status", "id", "a", "b", "c"]]
    assert list(read_table(workbook(merge, data=rows)).y) == ["ill"] * 6 + ["well"] * 6
