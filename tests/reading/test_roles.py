"""Labels, subjects and variables."""

import numpy as np
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import read_table


@pytest.mark.parametrize(
    "names", [["01", "1"], ["> 50K", "<=50K"], ["+", "-"], ["TRUE", "FALSE"], ["=2+3", "<b>"]]
)
def test_labels_stay_as_written(names, study, upload):
    assert list(read_table(upload(study.assign(status=names * 20))).y) == names * 20


def test_indicators_of_another_label_go_with_it(study, upload):
    grade = np.arange(40) // 10
    data = read_table(upload(study.assign(diagnosis=grade, g3=(grade == 3) * 1)), "status")
    assert data.left_out["g3"] == data.left_out["diagnosis"] == "looks like another label"


def test_spellings_of_a_class_are_merged(study, upload):
    study.loc[:2, "status"] = ["ILL", " ill ", "ill."]
    data = read_table(upload(study))
    assert set(data.y) == {"ill", "well"}
    assert 'one class, "ill"' in " ".join(data.notes)


def test_gap_labels_and_chosen_classes(study, upload):
    study.loc[:2, "status"] = ["None", "None", ""]
    file = upload(study)
    assert "lack of a label: 3 rows" in " ".join(read_table(file).notes)
    assert len(read_table(file, gap_labels_as_class=True).y) == 39
    assert set(read_table(file, classes=["None", "well"]).y) == {"None", "well"}
    with pytest.raises(DataError, match="two are needed"):
        read_table(file, classes=["ill"])


@pytest.mark.parametrize(("label", "message"), [("statsu", '"status"'), ("a", "limit is 50")])
def test_unusable_label(label, message, study, upload):
    with pytest.raises(DataError, match=message):
        read_table(upload(study), label)


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", range(1, 41), "row number"),
        ("SampleID", np.arange(40) * 7 + 100, "identifier"),
        ("batch", [1, 2] * 20, "batch, run order or date"),
        ("timestamp", 1_700_000_000 + 60 * np.arange(40), "batch, run order or date"),
        ("Time (s)", np.arange(40) / 2, "batch, run order or date"),
        ("k", 3, "constant"),
        ("k", "", "empty"),
        ("k", [0.5] * 20 + [2] * 20, "gives the label away"),
        ("k", [1, 3] * 10 + [2, 4] * 10, "gives the label away"),
        ("k", ["p", "q"] * 10 + ["r", "s"] * 10, "gives the label away"),
        ("class", [1, 2] * 10 + [3, 4] * 10, "looks like another label"),
    ],
)
def test_left_out_and_put_back(name, values, reason, study, upload):
    file = upload(study.assign(**{name: values}))
    data = read_table(file, "status", text_as_indicators=True)
    assert (list(data.X), data.left_out) == (["a", "b"], {name: reason})
    data = read_table(file, "status", keep=[name], leave_out=["a"])
    assert list(data.left_out) == ["a"]
    assert data.X.columns[1].startswith(name)


@pytest.mark.parametrize("values", [np.arange(40) ** 1.5, [1, 2] * 10 + [7, 9] * 10])
def test_perfect_variable_stays(values, study, upload):
    data = read_table(upload(study.assign(marker=values)))
    assert "marker" in data.X
    assert 'separated perfectly by "marker"' in data.notes[-1]


@pytest.mark.parametrize(
    ("column", "name", "subjects"),
    [
        ("MouseID", lambda i: f"{300 + i // 5}_{i % 5 + 1}", 8),
        ("sample", lambda i: f"P{i // 2}-V{i % 2}", 20),
        ("sample", lambda i: f"P{i // 2}{'ab'[i % 2]}", 20),
        ("sample", lambda i: f"P{i // 2}_{['pre', 'post'][i % 2]}", 20),
        ("sample", lambda i: f"{'ctrl' if i < 20 else 'case'}_{i % 20 // 2}_{i % 2}", 20),
        ("sample", lambda i: f"P{i // 4}_T{i % 4 // 2}_rep{i % 2}", 10),
        ("sample", lambda i: f"{['pre', 'post'][i % 2]}_P{i // 2}", 20),
        ("sample", lambda i: f"P{i // 2:02}V{i % 2}", 20),
        ("sample", lambda i: f"P{i // 2} ({i % 2})", 20),
        ("sample", lambda i: f"M{i // 4}_{i % 4 * 12}h", 10),
        ("sample", lambda i: f"P{i // 2}_rep{i % 2}.CEL", 20),
        ("sample", lambda i: f"{300 + i // 4}.{i % 4 + 1}", 10),
        ("sample", lambda i: f"Mouse{i // 10}_{i:03}", 4),
        ("USUBJID", lambda i: 100 + i // 2, 20),
        ("sample", lambda i: f"Plate{i % 4}_A{i // 4:02}", None),
        ("sample", lambda i: f"day{i % 4}_{i // 4}", None),
        ("sample", lambda i: f"{2018 + i % 5}-{i // 5:03}", None),
        ("sample", lambda i: f"{(i // 5 + 1) * 25}nM_{i % 5 + 1}", None),
        ("t", lambda i: f"10:{i // 6:02}:{i % 6}0", None),
        ("Respondent", lambda i: 1000 + i * 7, None),
        ("Unnamed: 0", lambda i: i % 20, None),
        ("Plate ID", lambda i: i % 5, None),
        ("batch", lambda i: f"B{i % 10}", None),
        ("No.", lambda i: 1000 + i * 7, None),
        ("Patient", lambda i: 300 + i % 10, 10),
        ("code", lambda i: f"K{i // 4}", 10),
        ("sample", lambda i: f"{'ctrl' if i < 20 else 'case'}_{i % 20 + 1}", None),
        ("sample", lambda i: f"sample_{i}", None),
        ("sample", lambda i: f"batch{i % 2}_{i}", None),
        ("sample", lambda i: f"2021-{i // 5 + 1:02}-{i % 5 + 1:02}", None),
        ("sample", lambda i: f"T-A0{i // 2}{'RS'[i % 2]}" if i < 8 else f"T-{i}00", None),
    ],
)
def test_subjects(column, name, subjects, study, upload):
    study.insert(0, column, [name(i) for i in range(40)])
    data = read_table(upload(study), "status")
    assert (None if data.groups is None else len(set(data.groups))) == subjects
    assert list(data.X) == ["a", "b"]
    assert data.X.index.is_unique
    assert read_table(upload(study), "status", group=False).groups is None


def test_chosen_subject_column(study, upload):
    data = read_table(upload(study.assign(cage=["", "", 1, 2] * 10)), "status", group="cage")
    assert (len(set(data.groups)), data.subject, list(data.X)) == (22, "cage", ["a", "b"])


def test_covariate_is_not_the_first_guess(study, upload):
    frame = study.drop(columns="status").assign(sex=["f", "m"] * 20, cancer=[0] * 20 + [1] * 20)
    assert read_table(upload(frame)).label == "cancer"


def test_classes_from_sample_names(study, upload):
    frame = study[["a", "b"]].set_axis([f"{kind}_{i}" for i, kind in enumerate(study["status"])])
    file = upload(frame.T.to_csv(index_label="gene"))
    data = read_table(file)
    assert list(data.y) == list(read_table(file, data.label).y) == list(study["status"])
    assert data.groups is None


def test_a_name_of_its_own_is_no_class(counts):
    names = [f"{kind}_{i}" for kind in ("wt", "ko") for i in range(4)] + ["reference"]
    frame = counts.iloc[:, np.arange(9) % 6].set_axis(names, axis=1).rename_axis("gene")
    assert list(read_table(frame).y) == ["wt"] * 4 + ["ko"] * 4


def test_stages_are_categories(study, upload):
    data = read_table(upload(study.assign(stage=["1", "2", "3", "3a", "3b"] * 8)))
    assert data.roles.column("stage")[::2] == ("ordered", ("1", "2", "3", "3a", "3b"))


def test_cages_of_one_class_each_are_the_subjects(cages):
    named = cages.rename(columns={"Rack": "Cage"})
    assert len(set(read_table(named, "Group").groups)) == 12
    mixed = named.assign(Group=["ill", "well"] * 24)
    assert read_table(mixed, "Group").subject == "Cage"  # its mice are still alike
    mixed.iloc[:, 2:] = np.random.default_rng(0).normal(size=(48, 6))
    assert read_table(mixed, "Group").groups is None
