import contextlib
import csv
import io
import re
from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from rpcore.data.dataset import DataError
from rpcore.data.reading import (
    Upload,
    load_table,
    make_dataset,
    preview,
    read_samples,
    read_table,
)
from rpcore.reading import delimited
from rpcore.reading.names import distinct

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)
CELLS = ["", " ", "a", "b", "id", "class", "1", "2", "2.5", "1,234", "NA", "<LOD", '"', "Total"]


@quick
@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(4, 12), st.integers(2, 10)),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", ",,", "|.", " ."]),
    turned=st.booleans(),
    title=st.sampled_from(["", "My study\n", "Run 3, day 2\n\n"]),
)
def test_numbers_survive_any_layout(seed, shape, marks, turned, title):
    values = np.random.default_rng(seed).normal(size=shape)
    names = [f"s{i}" for i in range(shape[0])]
    frame = pd.DataFrame(values, names).add_prefix("v").map(lambda v: str(v).replace(".", marks[1]))
    frame.insert(seed % shape[1], "kind", np.resize(["x", "y"], shape[0]))
    text = title + (frame.T if turned else frame).to_csv(sep=marks[0], index_label="id")
    data = read_table(Upload("t", text.encode()), "kind")
    np.testing.assert_array_equal(data.X, values)
    assert (list(data.X.index), list(data.y)) == (names, list(frame["kind"]))


@quick
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=4), max_size=7),
    samples_in=st.sampled_from([None, "rows", "columns"]),
    header_row=st.sampled_from([None, 0, 2]),
    with_sheet=st.booleans(),
)
def test_any_text_gives_data_or_a_data_error(rows, samples_in, header_row, with_sheet):
    file = Upload("t", "\n".join(map(";".join, rows)).encode())
    options = {"samples_in": samples_in, "header_row": header_row}
    with contextlib.suppress(DataError):
        table = load_table(file, labels_from=file if with_sheet else None, **options)
        preview(table)
        data = make_dataset(table, text_as_indicators=True)
        assert data.X.columns.is_unique
        assert data.X.index.is_unique
        assert len(data.X) == len(data.y)
    with contextlib.suppress(DataError):
        read_samples(file, ["a", "class = b"], **options)


@quick
@given(st.lists(st.sampled_from(["a", "a (2)", "a (3)", "b"])))
def test_names_become_distinct_and_first_ones_stay(names):
    result = distinct(names)
    assert len(set(result)) == len(names)
    assert all(result[names.index(name)] == name for name in names)


NUMBERS = st.one_of(
    st.from_regex(r"-?[0-9]{1,18}(\.[0-9]{0,6})?", fullmatch=True).filter(
        lambda n: len(n) < 16 or "." not in n
    ),
    st.floats(-1e9, 1e9).map(repr),
    st.floats(-1e40, 1e40).map("{:.5E}".format),
)
WORDS = st.sampled_from(
    ["", "é", "x,y", 'a "b"', "two\nlines", "1e", "1.5e", "-", "1.2.3", "12e34"]
)


@quick
@given(
    rows=st.lists(st.lists(NUMBERS | WORDS, min_size=3, max_size=5), min_size=1, max_size=9),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([1, 40, 1000]),
)
def test_fast_splitting_agrees_with_the_csv_module(rows, quoting, block):
    rows = [list("abcde"), *rows]
    csv.writer(text := io.StringIO(), quoting=quoting, lineterminator="\n").writerows(rows)
    with patch.object(delimited, "_BLOCK", re.compile(rf"(?s).{{1,{block}}}[^\n]*\n?")):
        words, widths = delimited.split(text.getvalue(), ",")
    grid = delimited.delimited_grid(words, np.r_[widths])
    assert list(widths) == [len(row) for row in rows]
    for i, row in enumerate(rows):
        written = grid.row(i)
        assert not any(written[len(row) :])
        for j, cell in enumerate(row):
            try:
                value = float(cell)
            except ValueError:
                value = np.nan
            np.testing.assert_equal(grid.numbers[i, j], value)
            assert written[j] == " ".join(cell.split())
