"""What is known of the samples: batches, controls and pairs."""

import json

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError, Question
from rpcore.data.reading import batch_columns, class_names, load_table, make_dataset, read_table


def test_what_describes_the_samples_is_kept(clean, upload):
    frame = clean.assign(Sex=["f", "M", "m", "NA"] * 3, Order=range(12, 0, -1), weight=clean["b"])
    sheet = pd.DataFrame({"id": clean["id"], "age": np.arange(12) * 2.5, "plate": [1, 2, 3] * 4})
    data = read_table(upload(frame), "status", sheet[::-1], leave_out=["weight", "Sex"])
    assert list(data.samples) == ["Sex", "Order", "weight", "age", "plate"]
    assert (data.samples.index.name, list(data.samples.index)) == ("id", list(data.X.index))
    assert list(data.samples["age"]) == list(sheet["age"])
    assert list(data.samples["Sex"].fillna("")[:4]) == ["f", "M", "M", ""]
    assert batch_columns(data.samples) == ["plate"]


@pytest.mark.parametrize("name", ["batch", "Plate ID", "study_site", "Flowcell", "Scan date"])
@pytest.mark.parametrize("levels", [[1, 2], ["x", "y"], ["P1", "P2", "P3", "P4"] * 2])
def test_batch_is_neither_variable_nor_subject(name, levels, study):
    frame = study.assign(**{name: np.repeat(levels, 40 // len(levels))})
    data = read_table(frame, "status", text_as_indicators=True)
    assert (list(data.X), batch_columns(data.samples), data.groups) == (["a", "b"], [name], None)


@pytest.mark.parametrize("name", ["run time", "plate thickness", "home run", "tumour site"])
def test_measurements_are_no_batches(name, study):
    frame = study.assign(**{name: [3, 5, 4, 5] * 10, "plate": [2.5, 3.1] * 20})
    assert list(read_table(frame, "status").X) == ["a", "b", name, "plate"]
    assert batch_columns(frame.assign(run=range(40))) == []


def test_the_call_gives_the_data_again(clean, tmp_path):
    clean.drop(columns="status").to_csv(path := tmp_path / "a.csv", index=False)
    clean[["id", "status"]].to_csv(sheet := tmp_path / "b.csv", index=False)
    table = load_table(path, labels_from=sheet, separator=",")
    data = make_dataset(table, group=False, leave_out=("A",), leave_out_samples=iter(["s3"]))
    keywords = json.loads(json.dumps(data.call.keywords))
    assert keywords == {
        "path": str(path),
        "labels_from": str(sheet),
        "separator": ",",
        "label": "status",
        "group": False,
        "leave_out": ["a"],
        "leave_out_samples": ["s3"],
    }
    pd.testing.assert_frame_equal(read_table(**keywords).X, data.X)
    assert (len(data.X), read_table(clean).call) == (11, None)
    with pytest.raises(DataError, match='no sample "s33"'):
        make_dataset(table, leave_out_samples=["s33"])


def test_changing_a_dataset_leaves_its_table_alone(clean):
    table = load_table(clean)
    X = make_dataset(table).X
    X.iloc[0, 0] = 99
    assert make_dataset(table).X.iloc[0, 0] == clean["a"][0]


@pytest.mark.parametrize("column", ["status", "Sample type", "sample"])
@pytest.mark.parametrize("pool", ["Q.C.", "sQC", "Pooled QC", "pool"])
def test_controls_are_no_classes(column, pool, study):
    frame = study.assign(sample=[f"s{i}" for i in range(40)], **{"Sample type": "Sample"})
    frame.loc[:5, "status"] = "" if column == "sample" else "other"
    frame.loc[:3, ["a", "b"]] /= 50
    frame.loc[:5, column] = [f"{pool}_{i}" for i in range(4)] + ["Blank", "ProcBlank2"]
    data = read_table(frame, "status")
    assert (len(data.X), set(data.y)) == (34, {"ill", "well"})
    np.testing.assert_array_equal(data.quality_controls, frame[["a", "b"]][:4])
    assert "2 blanks" in " ".join(data.notes)


def test_blank_is_a_class_if_it_measures_as_the_others_do(study):
    frame = study.assign(status=["face", "house", "blank", "blank"] * 10)
    assert len(read_table(frame).y) == 40
    frame.loc[frame["status"] == "blank", ["a", "b"]] -= 5
    assert set(read_table(frame).y) == {"face", "house"}


def test_a_rated_site_is_no_batch():
    answers = np.random.default_rng(0).integers(1, 6, (60, 5))
    frame = pd.DataFrame(answers, columns=["food", "staff", "price", "site", "batch"])
    frame = frame.assign(centre=np.arange(60) // 12 + 1, happy=["yes", "no"] * 30)
    assert batch_columns(read_table(frame).samples) == ["batch", "centre"]


def test_what_only_sounds_like_a_control(study):
    frame = study.assign(status=["ON", "BC", "QC", "QC"] * 10)
    assert read_table(frame, classes=["QC", "ON"]).quality_controls is None
    answers = frame.assign(a=[1, 2, 3, 4, 5] * 8, b=[2, 5, 5, 1, 3] * 8)
    places = study.assign(status=["hall", "pool", "attic", "pool"] * 10)
    sites = study.assign(sample=[f"{site}-{i:03}" for i, site in enumerate(["QC", "ON"] * 20)])
    two = study.assign(status=["QC", "sample"] * 20)
    for table in answers, places, sites, two:
        assert len(read_table(table, "status").y) == 40


@pytest.mark.parametrize(
    ("classes", "shared", "group", "subjects"),
    [
        (["case", "control"], False, None, 20),
        (["case", "control"], True, None, 10),
        (["prediabetes", "control"], False, None, 20),
        (["case", "control"], False, "patient", 10),
        (["case", "control"], True, ["patient", "status"], 20),
    ],
)
def test_numbers_that_may_restart_in_each_class(classes, shared, group, subjects):
    rng = np.random.default_rng(3)
    patient, second = np.arange(40) % 20 // 2, np.arange(40) // 20
    people = rng.normal(size=(20, 30))[patient if shared else patient + 10 * second]
    frame = pd.DataFrame(people + rng.normal(size=(40, 30)) + 3 * second[:, None]).add_prefix("v")
    frame = frame.assign(patient=patient + 1, status=np.repeat(classes, 20))
    data = read_table(frame, group=group)
    assert len(set(data.groups)) == subjects
    assert any("restart" in each.text for each in data.roles.questions) == (
        not shared and not group
    )
    assert "patient" in data.samples


@pytest.mark.parametrize("name", ["prediabetes", "after", "case"])
def test_pairing_is_asked_about_whatever_the_noise_and_the_spelling(name):
    for seed in range(10):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 30))).add_prefix("v")
        frame = frame.assign(patient=np.arange(40) % 20 + 1, status=np.repeat([name, "no"], 20))
        with pytest.raises(Question, match="--group patient --group status") as asked:
            read_table(frame, "status")
    pairs, restarted = (read_table(frame, "status", **way) for way in asked.value.answers.values())
    assert (len(set(pairs.groups)), restarted.groups) == (20, None)


def test_a_column_that_pairs_the_classes_is_offered(counts):
    sheet = {"sample": counts.columns, "dex": list("aaabbb"), "celltype": list("xyzzyx")}
    table = load_table(
        counts, labels_from=pd.DataFrame(sheet | {"replicate": [1, 2, 3] * 2}), label="dex"
    )
    data = make_dataset(table)
    assert (table.subject_candidates, data.groups) == (("celltype",), None)
    assert 'the same "celltype"' in " ".join(data.notes)
    assert "".join(make_dataset(table, group="celltype").groups) == "xyzzyx"


def test_numbered_classes_are_offered_in_order(study):
    table = load_table(study.assign(status=["10", "NA", "2", "-1"] * 10))
    assert class_names(table, "status") == ["-1", "2", "10", "NA"]


@pytest.mark.parametrize("levels", [[1, 2], ["B7", "B9"]])
@pytest.mark.parametrize(
    "name",
    [
        *("Batch_RNA", "batch1", "Batch (LC-MS)", "Batch_2023", "seqbatch", "Olink plate"),
        *("DNA_plate", "Luminex plate", "MiSeq run", "Flowcell_Lane", "Enrollment site"),
        *("Hospital", "Lab no"),
    ],
)
def test_batches_under_longer_names(name, levels, study):
    data = read_table(study.assign(**{name: levels * 20}))
    assert (data.label, list(data.X), batch_columns(data.samples)) == ("status", ["a", "b"], [name])


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("run time", [1, 2]),
        ("plate thickness", [1, 2]),
        ("Body site", [1, 2]),
        ("batch size", [16, 32]),
        ("hot plate", [8, 9]),
        ("home run", [0, 1]),
        ("hospital", [0, 1]),
        ("dinner plate", ["small", "large"]),
    ],
)
def test_longer_names_that_are_no_batches(name, levels, study):
    assert not read_table(
        study.assign(**{name: levels * 20}), "status", text_as_indicators=True
    ).left_out


@pytest.fixture
def assay():
    """Forty samples of two classes, and six more that are yet to be named."""
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(8, 0.5, (46, 30))).add_prefix("m")
    return frame.assign(status=["ill", "well"] * 23).rename(index="s{}".format)


@pytest.mark.parametrize(
    "kind", ["QC_pooled", "QC low", "QC-H", "LQC", "Pooled plasma", "Field blank", "Kit blank"]
)
def test_controls_among_other_words(kind, assay):
    assay.iloc[40:, :30] = assay.iloc[40:, :30] / 50 + (0 if "blank" in kind else 3000)
    assay.iloc[40:, 30] = kind
    data = read_table(assay)
    assert (len(data.y), data.quality_controls is None) == (40, "blank" in kind)


@pytest.mark.parametrize("kind", ["Blank liposome", "Swimming pool", "failed QC"])
def test_classes_that_mention_a_control(kind, assay):
    assay.iloc[34:, 30] = kind
    assert len(read_table(assay).y) == 46


def test_surnames_are_no_controls(assay):
    names = {"s0": "Anna Blank", "s1": "Tom Pool", "s3": "Eva Pool", "s5": "Blank_1"}
    assay.iloc[5, :30] /= 50
    for count in 2, 3:
        assert len(read_table(assay.rename(dict(list(names.items())[:count]))).y) == 46
    assert set(names.values()) - set(read_table(assay.rename(names)).X.index) == {"Blank_1"}
