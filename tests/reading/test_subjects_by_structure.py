"""Subjects under headings that say little."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.reading import read_table


def replicates(name, spell, subjects=16, rows=4, likeness=1.0, crossed=False):
    rng, subject = np.random.default_rng(0), np.repeat(np.arange(subjects), rows)
    X = likeness * rng.normal(size=(subjects, 30))[subject] + rng.normal(size=(len(subject), 30))
    second = np.arange(len(subject)) % 2 if crossed else subject >= subjects / 2
    columns = {name: list(map(spell, subject)), "status": np.where(second, "a", "b")}
    return pd.DataFrame(X).add_prefix("v").assign(**columns)


def text(i):
    return f"K{i + 11}"


def number(i):
    return i + 11


def word(i):
    return "abcdefghijklmnop"[i] * 3


@pytest.mark.parametrize("spell", [text, number])
@pytest.mark.parametrize("name", ["ptid", "patid", "SubjectKey", "Proband", "Child", "Fish"])
def test_named_subjects_need_no_likeness(name, spell):
    data = read_table(replicates(name, spell, likeness=0), "status")
    assert (data.subject, len(set(data.groups)), data.X.shape[1]) == (name, 16, 30)


@pytest.mark.parametrize("spell", [text, number, word])
@pytest.mark.parametrize("rows", [2, 4, 12])
def test_any_name_will_do_if_the_rows_are_alike(spell, rows):
    data = read_table(replicates("Tier", spell, rows=rows).sample(frac=1, random_state=0), "status")
    assert (data.subject, len(set(data.groups)), data.X.shape[1]) == ("Tier", 16, 30)
    assert read_table(replicates("Tier", spell, rows=rows, likeness=0), "status").groups is None


def test_a_column_of_the_sample_sheet():
    frame = replicates("Tier", text).rename(index="s{}".format)
    assert read_table(frame.iloc[:, :30], "status", frame.iloc[:, 30:]).subject == "Tier"


def test_animals_may_cross_the_classes_or_restart_in_each():
    assert len(set(read_table(replicates("Dog", number, crossed=True), "status").groups)) == 16
    assert len(set(read_table(replicates("Fish", lambda i: i % 8 + 1), "status").groups)) == 16


@pytest.mark.parametrize(
    "frame",
    [
        replicates("Subtype", text),
        replicates("cluster", number),
        replicates("Plate", text),
        replicates("Origin", word, subjects=8, rows=20),
        replicates("Origin", text, subjects=4),
    ],
)
def test_kinds_are_no_subjects(frame):
    assert read_table(frame, "status").groups is None


@pytest.mark.parametrize("name", ["score", "Fish", "PT"])
def test_a_score_that_the_other_variables_follow_stays(name):
    frame = replicates(name, number, likeness=0)
    frame.iloc[:, :30] += frame[[name]].to_numpy()
    frame["status"] = frame["status"] if name == "score" else ["a", "b"] * 32
    data = read_table(frame, "status")
    assert data.groups is None
    assert name in data.X


@pytest.mark.parametrize("gene", ["CAT", "TANK"])
def test_a_gene_with_a_tie_is_no_subject(gene, counts, design):
    counts.loc[gene] = [40, 40, 55, 90, 71, 83]
    assert gene in read_table(counts, "group", design).X
