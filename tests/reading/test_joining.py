"""Sample sheets whose names differ from the table's, and files that come together."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import load_table, looks_like_sample_sheet, read_table, sort_files

SPELLINGS = ["runs/{}.bam", "C:\\a b\\{0}\\{0}.d", "{}/hits.bam", "lab_{}_R1.fastq.gz", "Area: {}"]


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("longer", ["table", "sheet"])
def test_shared_prefix_suffix_or_folder(spelling, longer, counts):
    counts.columns = ["S1", "S11", "S2", "S12", "S21", "S112"]
    sheet = pd.DataFrame({"file": counts.columns, "group": list("abbaab")})[::-1]
    if longer == "table":
        counts = counts.rename(columns=spelling.format)
    else:
        sheet["file"] = sheet["file"].map(spelling.format)
    data = read_table(counts, labels_from=sheet)
    assert "".join(data.y) == "abbaab"
    np.testing.assert_array_equal(data.X, counts.T)


@pytest.mark.parametrize("spelling", ["{}_S{}_L001", "[{1}] {0}.raw.PG.Quantity"])
def test_affix_that_numbers_the_files(spelling, counts):
    names = ["WT1", "WT2", "WT11", "KO1", "KO2", "KO11"]
    counts.columns = [spelling.format(name, i + 1) for i, name in enumerate(names)]
    sheet = pd.DataFrame({"sample": names, "group": list("abbaab")})[::-1]
    assert "".join(read_table(counts, labels_from=sheet).y) == "abbaab"


@pytest.mark.parametrize("spelling", ["S_{}", "s0{}", "S {}"])
def test_names_as_typed(spelling, counts):
    sheet = pd.DataFrame({"sample": map(spelling.format, range(1, 7)), "group": list("abbaab")})
    assert "".join(read_table(counts, labels_from=sheet[::-1]).y) == "abbaab"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([f"S{7 - i}_S{i}_L001" for i in range(1, 7)], [f"S{i}" for i in range(1, 7)]),
        (["ctrl_1", "ctrl_2", "ctrl_3", "ko_1", "ko_2", "ko_3"], range(1, 7)),
    ],
)
def test_names_that_fit_in_two_ways_are_refused(ours, theirs, counts):
    sheet = pd.DataFrame({"id": theirs, "group": list("abbaab")})
    with pytest.raises(DataError, match="same names"):
        read_table(counts.set_axis(ours, axis=1), labels_from=sheet, samples_in="columns")


def test_both_sides_have_their_own_ending(counts):
    sheet = pd.DataFrame({"fastq": "raw/" + counts.columns + "_R1.fq", "group": list("abbaab")})
    data = read_table(counts.add_suffix(".Aligned.out"), labels_from=sheet[::-1])
    assert "".join(data.y) == "abbaab"


def test_blocks_of_an_unknown_program(counts, design, upload):
    both = (counts / 8).add_suffix("_TPM").join(counts.add_suffix("_counts"))
    file = upload(both.to_csv(index_label="gene"))
    layout = load_table(file, labels_from=design).layout
    assert (layout.blocks, layout.block) == (("counts", "TPM"), "counts")
    data = read_table(file, labels_from=design, block="TPM")
    assert list(data.X.index) == list(counts)
    np.testing.assert_array_equal(data.X, counts.T / 8)


def test_repeats_share_their_row_of_the_sheet(counts, design):
    data = read_table(counts.add_suffix("_a").join((counts + 1).add_suffix("_b")), None, design)
    assert "".join(data.y) == "aaabbb" * 2
    assert list(data.groups) == list(counts) * 2


def test_every_unmatched_name_can_be_seen(counts):
    others = [f"T{i}" for i in range(8)]
    sheet = pd.DataFrame({"sample": [*counts.columns[1:], *others], "group": list("ab" * 6 + "a")})
    table = load_table(counts, labels_from=sheet)
    assert (table.not_in_sheet, table.not_in_table) == (("S1",), tuple(others))


@pytest.mark.parametrize("numbers", ["run order", "Unnamed: 0"])
def test_serial_numbers_do_not_match_inside_names(numbers, counts):
    sheet = pd.DataFrame({numbers: range(1, 7), "sample": list("uvwxyz"), "group": list("aaabbb")})
    with pytest.raises(DataError, match="same names"):
        read_table(counts, labels_from=sheet, samples_in="columns")


def test_label_that_is_called_sample(counts):
    sheet = pd.DataFrame({"filename": counts.columns, "Sample": list("aaabbb")})
    assert "".join(read_table(counts, "Sample", sheet).y) == "aaabbb"


def test_files_are_sorted_in_any_order(counts, design, clean, upload):
    matrix, cls = upload(counts.to_csv(), "m.csv"), upload("6 2 1\n# u v\n0 0 0 1 1 1\n", "m.cls")
    genes = pd.DataFrame({"gene": counts.index, "symbol": "X", "start": range(10), "end": 99})
    genes = upload(genes, "genes.csv")
    table, units = upload(clean), upload("code,meaning\na,urea\nb,citrate\nc,lactate\n", "u.csv")
    cases = [(matrix, design, None), (matrix, cls, None), (matrix, design, genes)]
    for expected in [*cases, (matrix, None, genes), (table, None, units), (table, None, None)]:
        for files in permutations(filter(None, expected)):
            assert sort_files(files) == expected
    assert [looks_like_sample_sheet(f) for f in (design, cls, matrix, table)] == [1, 1, 0, 0]
    with pytest.raises(DataError, match="one table"):
        sort_files([matrix] * 4)


def numbered(counts, key, wrong, right):
    table = counts.T.reset_index(drop=True)
    table.insert(0, key, range(1, 7))
    return table, pd.DataFrame(
        {wrong: range(1, 7), right: [4, 1, 5, 2, 6, 3], "group": [*"ba" * 3]}
    )


@pytest.mark.parametrize(
    "headings",
    [
        ("ID", "Injection order", "Sample ID"),
        ("ID", "Run order", "Tube"),
        ("ID", "No", "Animal"),
        ("ID", "Patient", "Sample"),
        ("Mouse", "Sample", "mouse_id"),
    ],
)
def test_numbered_samples_are_joined_by_the_best_heading(headings, counts):
    table, sheet = numbered(counts, *headings)
    across = table.set_index(headings[0]).T.rename_axis("gene")
    for frame in [table] if headings[0] == "Mouse" else [table, across]:
        assert "".join(read_table(frame, "group", sheet).y) == "aaabbb"


def test_equally_good_columns_must_agree(counts):
    table, sheet = numbered(counts, "ID", "Tube", "Vial")
    with pytest.raises(DataError, match=r"two ways.*Tube.*Vial"):
        read_table(table, "group", sheet)
    assert "".join(read_table(table, "group", sheet.assign(Tube=sheet["Vial"])).y) == "aaabbb"


def test_an_order_names_samples_only_in_both_files(counts):
    table, sheet = numbered(counts, "ID", "Tube", "Run order")
    sheet = sheet.drop(columns="Tube")
    with pytest.raises(DataError, match="an order"):
        read_table(table, "group", sheet)
    table = table.rename(columns={"ID": "Run order"})
    assert "".join(read_table(table, "group", sheet).y) == "aaabbb"
