"""Which role a dropped file gets, and which choices outlive it."""

from functools import reduce
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from rpcore.analysis.results import Results
from rpcore.data.example_study import example_study
from rpcore.data.reading import Upload
from uploading.files import Draft
from uploading.placing import place, with_sheet_of
from uploading.reading import read

STUDY = example_study()


def dropped(*files, held=None):
    results = Results()
    return reduce(lambda draft, file: place(draft, [file], results).draft, files, held or Draft())


def as_file(table, name, **options):
    return Upload(name, table.to_csv(index=False, **options).encode())


@pytest.mark.parametrize("files", list(permutations(STUDY[:3])))
def test_the_order_of_the_files_does_not_matter(files):
    assert place(Draft(), files, Results()).draft == Draft(*STUDY[:3])
    if STUDY.table in files[:2]:
        assert dropped(*files) == Draft(*STUDY[:3])


def test_a_sheet_with_measurements_of_its_own_is_still_a_sheet():
    rng, names = np.random.default_rng(0), [f"S{i:02}" for i in range(1, 73)]
    facts = {name: rng.normal(size=72).round(2) for name in ("RIN", "yield", "pH")}
    sheet = as_file(pd.DataFrame({"Sample": names, "group": ["a", "b"] * 36} | facts), "sheet.csv")
    assert dropped(sheet, STUDY.table) == dropped(STUDY.table, sheet) == Draft(STUDY.table, sheet)


def test_a_corrected_matrix_keeps_its_sheet_whatever_its_name():
    held = Draft(*STUDY[:3]).choosing(label="Sex", decimal=".")
    mended = Upload("mended.csv", STUDY.table.data.replace(b"M001", b"M000"))
    found = place(held, [mended], Results())
    assert found == (Draft(mended, *STUDY[1:3], held.layout, held.roles), (), False)
    assert dropped(Upload("junk.csv", b""), mended, held=held) == found.draft


def test_another_table_with_the_same_samples_is_no_sheet():
    found = place(Draft(STUDY.cohort), [Upload("b.csv", STUDY.cohort.data)], Results())
    assert list(found.draft.uploads) == ["table"]


def test_other_data_start_afresh_and_say_what_was_dropped(cages):
    held = Draft(*STUDY[:2]).choosing(label="Sex", separator=",")
    other = as_file(cages, "cages.csv", sep=";")
    found = place(held, [other], Results())
    assert (found.draft, found.is_other_data) == (Draft(other), True)
    assert all(word in " ".join(found.messages) for word in ("separator", "Sex"))


def test_a_wrong_separator_does_not_clear_the_choices(cages):
    draft = Draft(as_file(cages, "cages.csv")).choosing(leave_out=["v1"])
    wrong = draft.choosing(separator=";")
    assert read(wrong, Results()).trouble
    assert "v1" not in read(wrong.choosing(separator=None), Results()).data.X


@pytest.mark.parametrize(("first", "is_lent"), [(12, True), (0, False), (6, False)])
def test_a_cohort_gets_only_the_spare_rows_of_the_studys_sheet(first, is_lent):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 4)), columns=list("abcd"))
    X.insert(0, "sample", [f"s{i}" for i in range(24)])
    sheet = as_file(X[["sample"]].assign(state=["new", "worn"] * 12), "sheet.csv")
    study, results = Draft(as_file(X[:12], "first.csv"), sheet), Results()
    cohort = place(Draft(), [as_file(X[first : first + 12], "second.csv")], results)
    assert with_sheet_of(study, cohort, results).draft.labels == (sheet if is_lent else None)


@pytest.mark.parametrize(
    ("units", "words"),
    [
        (np.arange(24) // 3, "too good"),
        (np.arange(24) % 12, "within each"),
        (np.arange(24) % 2, None),
        (np.r_[[0] * 12, 1 + np.arange(12) // 3], None),  # like a stage, which controls all lack
    ],
)
def test_nested_and_pairing_columns_are_asked_about_and_crossed_ones_are_not(units, words):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 4)), columns=list("abcd"))
    X = X.assign(shelf=[f"shelf {chr(65 + u)}" for u in units], state=["new"] * 12 + ["worn"] * 12)
    draft = Draft(as_file(X, "table.csv")).choosing(label="state")
    asked = read(draft, Results()).data.roles.questions
    assert words in asked[0].text if words else not asked
