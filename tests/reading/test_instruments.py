"""What instruments write around their measurements, and codes that look like measurements."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.reading import Question, read_table


def test_stacked_tables_of_the_same_samples_get_a_question(clean, upload):
    text = clean.to_csv(index=False) + "\nBead count\n" + clean.assign(a=7).to_csv(index=False)
    with pytest.raises(Question, match="Line 16 heads a second table") as raised:
        read_table(upload(text), "status")
    [answer] = raised.value.answers.values()
    assert len(read_table(upload(text), "status", **answer).X) == 24


def test_a_header_that_repeats_above_other_samples_is_set_aside(clean, same, upload):
    text = clean[:6].to_csv(index=False) + clean[6:].to_csv(index=False)
    same(read_table(upload(text), "status"))


def test_repeated_headings_take_their_titles_and_peak_widths_get_a_question(upload):
    values = (np.random.default_rng(0).random((12, 9)) * np.tile([9, 5e4, 0.1], 3)).round(3)
    body = pd.DataFrame(values, [f"s{i}" for i in range(12)]).assign(status=["ill", "well"] * 6)
    top = ",Alanine,,,Serine,,,Valine,,,\nName," + "RT,Area,FWHM," * 3 + "status\n"
    file = upload(top + body.to_csv(header=False))
    [question] = read_table(file, "status").roles.questions
    data = read_table(file, "status", **question.answers['Keep those like "Alanine Area"'])
    assert list(data.X) == ["Alanine Area", "Serine Area", "Valine Area"]
    np.testing.assert_array_equal(data.X, values[:, 1::3])
    kept = read_table(file, "status", **question.answers["Keep all"])
    assert (kept.X.shape[1], kept.roles.questions, data.roles.questions) == (9, (), ())


@pytest.mark.parametrize("targets", [["ACTB", "IL6"], ["ACTB", "IL6", "TNF", "MYC"]])
def test_repeated_wells_get_a_question_whose_answer_pivots_them(targets, upload):
    keys = [[f"m{i}" for i in range(8)], targets, range(3)]
    wells = pd.MultiIndex.from_product(keys, names=["Sample", "Target", None]).droplevel(2)
    cq = np.random.default_rng(0).normal(25, 2, len(wells)).round(3)
    table = pd.DataFrame({"Cq": cq, "diet": np.repeat(["fat", "lean"], len(wells) // 2)}, wells)
    file = upload(table.reset_index())
    with pytest.raises(Question, match='measurements of each "Target"'):
        read_table(file, "diet")
    data = read_table(file, "diet", samples_in="long")
    assert (list(data.X), len(data.X), len(set(data.groups))) == (targets, 24, 8)
    np.testing.assert_array_equal(data.X["IL6"], table.xs("IL6", level="Target")["Cq"])


def test_the_guessed_label_has_two_classes_besides_controls(clean):
    table = clean.rename(columns={"status": "Sex"}).assign(SampleType="Sample")
    table.insert(1, "Subarray", [1, 2, 3] * 4)
    table.loc[11, "SampleType"] = "Calibrator"
    assert read_table(table).label == "Sex"


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("schoolid", "category"),
        ("firm_no", "category"),
        ("store number", "category"),
        ("zip", "category"),
        ("copy number", "number"),
        ("lipid", "number"),
    ],
)
def test_numbers_that_repeat_under_the_heading_of_a_code(heading, role, study):
    codes = np.random.default_rng(0).choice([104, 230, 517, 862], len(study))
    assert read_table(study.assign(**{heading: codes}), "status").roles[heading] == role


def test_a_programs_own_counts_and_timings_are_no_variables(clean, same, upload):
    own = {"ExecutionTime_01Images": clean["a"] / 7, "Total Events": (clean["c"] * 100).round()}
    same(read_table(upload(clean.assign(**own)), "status"))
