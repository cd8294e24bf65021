"""One table in each layout, under random headings, and the files that keep their types."""

import anndata
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from rpcore.data.reading import Question, Upload, load_table, read_samples, read_table

quick = settings(max_examples=15, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 10_000)


def made(seed):
    """Intensities (samples, variables), their classes, and headings that mean nothing."""
    rng = np.random.default_rng(seed)
    n, p = 2 * rng.integers(3, 7), rng.integers(13, 30)
    words = ["".join(rng.choice(list("bdgjkmqvwz"), 7)) for _ in range(n + p + 8)]
    values = np.exp(rng.normal(9, 2, p) + rng.normal(0, 0.3, (n, p))).round(2)
    return pd.DataFrame(values, words[:n], words[n : n + p]), ["u", "v"] * (n // 2), words[-8:]


def as_file(rows, **options):
    return Upload("t.csv", pd.DataFrame(rows).to_csv(index=False, **options).encode())


def check(data, X, y):
    np.testing.assert_array_equal(data.X.loc[X.index, X.columns], X)
    assert (data.X.shape, data.groups) == (X.shape, None)
    assert list(pd.Series(data.y, data.X.index)[X.index]) == y


def long_table(X, y, words):
    table = X.stack().rename_axis(words[:2]).reset_index(name=words[2])
    table[words[3]] = np.repeat(y, X.shape[1])
    return table.assign(**{words[4]: np.tile(np.arange(X.shape[1]) / 7, len(X))})


@quick
@given(seeds)
def test_long(seed):
    X, y, words = made(seed)
    table = long_table(X, y, words).sample(frac=1, random_state=seed)
    file = as_file(table.sample(frac=1, axis=1, random_state=seed))
    check(data := read_table(file, words[3]), X, y)
    assert list(data.variables) == [words[4]]
    np.testing.assert_array_equal(
        read_samples(file, X.columns, names_from=words[0]).loc[X.index], X
    )


@quick
@given(seeds, st.booleans())
def test_framed(seed, turned):
    X, y, words = made(seed)
    about = pd.DataFrame({words[0]: X.index, words[1]: range(5, 5 + 3 * len(X), 3), words[2]: y})
    notes = pd.DataFrame({words[3]: X.columns, words[4]: np.arange(X.shape[1]) / 7, words[5]: "k"})
    side, top, values = (notes, about, X.T) if turned else (about, notes, X)
    rows = [["", "", "", key, *cells] for key, cells in top.items()]
    rows += [[*side, ""]] + [[*a, "", *b] for a, b in zip(side.values, values.values, strict=True)]
    check(read_table(as_file(rows, header=False), words[2]), X, y)


@quick
@given(seeds, st.sampled_from(["{} {}", "{1}: {0}", "{}.raw.PG.{}"]))
def test_blocks(seed, pattern):
    X, y, words = made(seed)
    parts = {words[0]: X.round() % 9, "Quantity": X, words[1]: X * 0 + 0.5}
    table = pd.concat(
        [v.T.rename(columns=lambda s, k=k: pattern.format(s, k)) for k, v in parts.items()], axis=1
    )
    file = as_file(table.sample(frac=1, axis=1, random_state=seed).reset_index(names=words[2]))
    check(read_table(file, words[3], pd.DataFrame({words[4]: X.index, words[3]: y})), X, y)


def test_blocks_under_unknown_words_are_asked_about():
    X, y, _words = made(0)
    table = X.T.add_suffix("_foo").join((X.T.round() % 9).add_suffix("_bar"))
    sheet = pd.DataFrame({"sample": X.index, "class": y})
    with pytest.raises(Question, match="--block foo") as asked:
        read_table(table, "class", sheet)
    check(read_table(table, "class", sheet, **asked.value.answers["foo"]), X, y)


def test_a_sample_with_another_ending_stays():
    X, y, _words = made(1)
    table = X.T.add_suffix(" Intensity").join((X.T.round() % 9).add_suffix(" Spectral Count"))
    table = table.rename(columns={table.columns[2]: X.index[2]}).drop(
        columns=table.columns[-len(X) + 2]
    )
    check(read_table(table, "class", pd.DataFrame({"sample": X.index, "class": y})), X, y)


def test_the_mean_of_a_group_is_no_sample():
    X, y, _ = made(1)
    parts = {"RT mean": X * 0 + 3.5, "Normalized Area": X}
    columns = [v.T.add_suffix(f" {k}").add_prefix("LFQ_") for k, v in parts.items()]
    means = X.groupby(np.asarray(y)).mean().T.add_suffix(" Normalized Area")
    file = as_file(pd.concat([*columns, means], axis=1).reset_index(names="Peptide"))
    assert list(load_table(file).index) == [f"LFQ_{name}" for name in X.index]


def test_tmt_channels_are_no_subjects_and_the_plex_is_a_batch():
    names = [f"{channel} plex{plex}" for plex in (1, 2, 3) for channel in range(1, 7)]
    values = np.random.default_rng(0).lognormal(9, 1, (30, 18))
    table = pd.DataFrame(values, columns=names).add_prefix("Reporter intensity corrected ")
    table.insert(0, "Protein IDs", [f"P{i}" for i in range(30)])
    data = read_table(table, "class", pd.DataFrame({"sample": names, "class": ["a", "b"] * 9}))
    assert (data.X.shape, data.groups, data.roles["plex"]) == ((18, 30), None, "batch")


def test_a_proteins_amount_on_each_of_its_precursors_rows():
    X, y, _ = made(2)
    table = long_table(X, y, ["Run", "Protein.Group", "PG.MaxLFQ", "class", "x"])
    both = [table.assign(**{"Precursor.Id": table["Protein.Group"] + z}) for z in "23"]
    table = pd.concat(both).assign(**{"Precursor.Quantity": lambda t: np.arange(len(t)) / 3})
    check(read_table(as_file(table), "class"), X, y)


def test_a_label_on_a_subjects_first_row_holds_for_the_others():
    rows = [[i, "", 30 + i, "ab"[i % 2], ""] for i in range(1, 9)]
    rows += [[i, "labs", "", "", i + visit / 4] for i in range(1, 9) for visit in range(i % 3 + 1)]
    table = pd.DataFrame(rows, columns=["record_id", "form", "age", "state", "crp"])
    data = read_table(as_file(table.sort_values("record_id", kind="stable")), "state")
    assert (len(set(data.groups)), list(data.X), data.X.isna().any(axis=None)) == (
        8,
        ["age", "crp"],
        False,
    )


def test_a_surveys_header_rows(clean, same):
    extra = pd.DataFrame(
        [[f"{word} {name}" for name in clean] for word in ("Say", "Code")], columns=clean.columns
    )
    same(read_table(as_file(pd.concat([extra, clean]))))


@pytest.mark.parametrize("kind", ["genes", "adducts"])
def test_a_reading_that_makes_no_sense_is_asked_about(kind):
    X = made(3)[0].T.reset_index(drop=True)
    if kind == "genes":
        X = X.assign(
            name=[f"HMDB{10000 + i}" for i in range(len(X))], flag=np.resize(["a", "b"], len(X))
        )
    else:
        X = X.assign(ion=np.resize(["[M+H]+", "[M+Na]+"], len(X)))
    with pytest.raises(Question, match="--samples-in columns") as asked:
        read_table(as_file(X))
    assert asked.value.corner.iloc[0, 0] == X.columns[0]


def test_a_characteristic_that_repeats_gives_two_columns(counts):
    lines = [
        ["!Sample_characteristics_ch1", *(f"dose: {v}" for v in row)]
        for row in ("aaabbb", "xyxyxy")
    ]
    text = "".join("\t".join(line) + "\n" for line in lines) + "!series_matrix_table_begin\n"
    text += counts.to_csv(sep="\t", index_label="ID_REF") + "!series_matrix_table_end\n"
    data = read_table(Upload("geo.txt", text.encode()), "dose")
    assert ("".join(data.y), "".join(data.samples["dose (2)"])) == ("aaabbb", "xyxyxy")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_files_of_statistics_packages(kind, tmp_path):
    table = pd.DataFrame(
        {"ill": [1, 2] * 12, "pain": [1, 2, 3] * 8, "age": [*range(40, 86, 2), 77]}
    )
    labels = {"ill": {1: "yes", 2: "no"}, "pain": {1: "slight", 2: "bearable", 3: "awful"}}
    options = {"variable_value_labels": labels} if kind != "xport" else {}
    if kind == "sav":
        options |= {"missing_ranges": {"age": [77]}, "variable_measure": {"pain": "ordinal"}}
    getattr(pyreadstat, f"write_{kind}")(table, path := tmp_path / "data", **options)
    data = read_table(path, "ill")
    assert list(data.y[:2]) == (["1", "2"] if kind == "xport" else ["yes", "no"])
    assert data.X["age"].isna().sum() == (kind == "sav")
    if kind != "xport":
        assert list(data.X["pain"].cat.categories) == list(labels["pain"].values())
        assert data.X["pain"].cat.ordered == (kind == "sav")
    with pytest.raises(ValueError, match="damaged"):
        read_table(Upload("cut", path.read_bytes()[:150]))


def test_an_annotated_matrix(tmp_path):
    X, y, _ = made(4)
    samples = pd.DataFrame({"state": y, "depth": np.arange(len(X)) * 1.5}, X.index)
    genes = pd.DataFrame({"symbol": X.columns.str.upper()}, X.columns)
    matrix = anndata.AnnData(sparse.csr_matrix(X.to_numpy()), samples, genes)
    matrix.write_h5ad(tmp_path / "a.h5ad")
    for source in matrix, Upload("a", (tmp_path / "a.h5ad").read_bytes()):
        check(data := read_table(source, "state"), X, y)
        assert (list(data.samples), list(data.variables["full name"])) == (
            ["depth"],
            list(genes["symbol"]),
        )


def test_a_few_variables_for_each_run_are_pivoted_without_their_decoys():
    X, y, _ = made(2)
    table = long_table(X.iloc[:, :4], y, ["filename", "transition", "Intensity", "class", "rt"])
    table["decoy"] = (table["transition"] == X.columns[3]).astype(int)
    check(read_table(as_file(table), "class"), X.iloc[:, :3], y)


def test_numbers_beside_taxa_describe_the_samples():
    X, y, _ = made(2)
    X = X.add_prefix("k__Bacteria;p__")
    data = read_table(X.assign(nitrogen=np.arange(len(X)) ** 1.5, state=y), "state")
    check(data, X, y)
    assert list(data.samples) == ["nitrogen"]


def test_blocks_whose_unknown_titles_have_several_words_are_asked_about():
    X, y, _ = made(0)
    X.index = [f"run{i}" for i in range(len(X))]
    table = X.T.add_suffix(" total ion").join((X.T / 900).add_suffix(" drift time"))
    with pytest.raises(Question, match="total ion"):
        read_table(table, "class", pd.DataFrame({"sample": X.index, "class": y}))


def test_several_peaks_for_each_file_and_peptide_are_asked_about():
    X, y, _ = made(2)
    table = long_table(X, y, ["File Name", "Peptide", "Intensity", "class", "rt"])
    with pytest.raises(Question, match='each "Peptide" in each "File Name"'):
        read_table(as_file(pd.concat([table, table.assign(Intensity=7.5)])), "class")
