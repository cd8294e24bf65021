"""Files of samples to predict or to validate on."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import read_samples, read_table

ABC = ["a", "b", "c"]


@pytest.mark.parametrize("rows", [1, 12])
@pytest.mark.parametrize("turned", [False, True])
def test_new_samples(rows, turned, clean, upload):
    frame = clean.set_index("id")[["c", "status", "a", "b"]][:rows]
    X = read_samples(upload((frame.T if turned else frame).to_csv()), ["a", "B", "c"])
    assert (list(X.index), list(X)) == (list(frame.index), ["a", "B", "c"])
    np.testing.assert_array_equal(X, frame[["a", "b", "c"]])


def test_one_sample_under_a_header_of_numbers(upload):
    X = read_samples(upload("404,400,402\n0.1,,<LOD\n"), ["400", "402", "404"])
    np.testing.assert_array_equal(X, [[np.nan, np.nan, 0.1]])


def test_unusable_new_samples(clean, upload):
    with pytest.raises(DataError, match=r'lacks 1 variable .*"z"'):
        read_samples(upload(clean), ["a", "z"])
    with pytest.raises(DataError, match='"status" holds text'):
        read_samples(upload(clean), ["a", "status"])


@pytest.mark.parametrize("turned", [False, True])
def test_indicators_are_rebuilt(turned, study, upload):
    file = upload(study.assign(sex=["f", "m", "F ", "NA"] * 10))
    X = read_table(file, text_as_indicators=True).X
    pd.testing.assert_frame_equal(read_samples(file, X.columns), X)
    new = "id,x1,x2\nsex,M,other\na,1,2\nb,3,4" if turned else "id,sex,a,b\nx1,M,1,3\nx2,other,2,4"
    samples = read_samples(upload(new), X.columns)
    assert samples.to_numpy().tolist() == [[1, 3, 0, 1], [2, 4, 0, 0]]
    assert '"other"' in samples.attrs["notes"][-1]


def test_new_sample_with_annotations_or_resaved_headings(upload):
    X = read_samples(upload("gene,Length,n1\na,900,1.5\nb,700,2\n"), ["a", "b"])
    assert X.to_dict("index") == {"n1": {"a": 1.5, "b": 2}}
    assert read_samples(upload("400,402\n1,2\n"), ["402.0", "400.0"]).to_numpy().tolist() == [
        [2, 1]
    ]


@pytest.mark.parametrize(
    ("left", "right", "options", "chosen"),
    [
        ("Comment", "Code", {}, "Code"),
        ("Lab ID", "Patient ID", {"preferred_names": "patient id"}, "Patient ID"),
        (
            "Lab ID",
            "Patient ID",
            {"preferred_names": "Patient ID", "names_from": "Lab ID"},
            "Lab ID",
        ),
        ("Lab ID", "Barcode", {"preferred_names": "Patient ID"}, "Lab ID"),
    ],
)
def test_the_right_column_names_the_samples(left, right, options, chosen, clean):
    frame = clean[ABC].assign(**{right: clean["id"]})
    frame.insert(0, left, "L" + clean["id"])
    X = read_samples(frame, ABC, **options)
    assert (list(X.index), X.attrs["names_from"]) == (list(frame[chosen]), chosen)
    assert set(X.attrs["name_candidates"]) == {left, right}
    others = {left, right} - {chosen, "Comment"}
    assert X.attrs["identifiers"] == {name: list(frame[name]) for name in others}


@pytest.mark.parametrize(("name", "place"), [("Tube", 0), ("Barcode", 3), ("Pot", 0), ("No", 3)])
def test_numbers_as_names(name, place, clean, upload):
    frame = clean[ABC][:4].copy()
    frame.insert(place, name, [3, 1, 4, 2])
    assert list(read_samples(upload(frame), ABC).index) == list("3142")


def test_every_sample_has_a_row(upload):
    text = "id,a,b,c\nAnn,1,5,3\nBo,,,\nCy,4,2,6\nMax,{}\nMeasured on Monday,,,\n"
    assert list(read_samples(upload(text.format("2,9,1")), ABC).index) == ["Ann", "Bo", "Cy", "Max"]
    assert list(read_samples(upload(text.format("4,5,6")), ABC).index) == ["Ann", "Bo", "Cy"]
    assert list(read_samples(upload("id,u,v\na,1,\nb,2,\nc,3,\n"), ABC).index) == ["u", "v"]
    assert len(read_samples(pd.DataFrame([[np.nan] * 3, [1, 2, 3]], columns=ABC), ABC)) == 2


def test_absent_variables_may_be_gaps(clean):
    X = read_samples(clean, ["z", "a", "b"], allow_missing=True)
    assert (X.attrs["missing"], list(X.isna().all())) == (["z"], [True, False, False])
    with pytest.raises(DataError, match='"y", "z"'):
        read_samples(clean, ["y", "z", "a"], allow_missing=True)


def test_the_sheet_of_new_samples_is_found(clean, workbook):
    file = workbook(training=clean, new=clean.drop(columns="status")[:3], notes=[["n", 1], [2, 3]])
    assert len(read_samples(file, ABC)) == 3
    assert len(read_samples(file, ABC, label="status")) == 12
    assert len(read_samples(file, ABC, sheet="training")) == 12


def test_the_training_file_settles_an_open_decimal_mark(clean, upload):
    mark = read_table(upload(clean.to_csv(sep="\t", decimal=",", index=False))).X.attrs["decimal"]
    doubtful, plain = upload("id\ta\nu\t1,234\n"), upload("id\ta\nu\t1,234\nv\t2.5\n")
    assert read_samples(doubtful, ["a"], preferred_decimal=mark).iloc[0, 0] == 1.234
    assert read_samples(plain, ["a"], preferred_decimal=mark).iloc[0, 0] == 1234
    with pytest.raises(DataError, match="decimal mark"):
        read_samples(doubtful, ["a"])


def test_a_labelled_cohort_keeps_all_its_variables(clean):
    frame = clean.assign(a=1.0, b=[0, 1] * 6, patient=np.arange(12) // 2 + 70)
    sheet = frame[["id", "status"]][1:]
    X = read_samples(frame.drop(columns="status"), ABC, label="status", labels_from=sheet)
    np.testing.assert_array_equal(X, frame[ABC])
    assert X.attrs["labels"] == [None, *frame["status"][1:]]
    assert X.attrs["groups"] == ["(row 1)", *frame["patient"][1:].astype(str)]
