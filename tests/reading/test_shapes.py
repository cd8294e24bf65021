"""What an unknown instrument writes is read rightly or asked about, under any headings."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer

from rpcore.data.dataset import DataError
from rpcore.data.reading import Question, Upload, read_table

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
seeds = st.integers(0, 10_000)


def made(seed, fewest, most):
    """Amounts of some analytes in twelve samples, and ten headings that mean nothing."""
    rng = np.random.default_rng(seed)
    p = rng.integers(fewest, most + 1)
    words = ["".join(rng.choice(list("bdgjkmqvwz"), 7)) for _ in range(22 + p)]
    values = np.exp(rng.normal(7, 1, p) + rng.normal(0, 0.3, (12, p))).round(2)
    return pd.DataFrame(values, words[:12], words[12:-10]), words[-10:], rng


def as_text(table):
    return table.assign(state=["u", "v"] * 6).to_csv(index_label="name")


def read(text, **options):
    return read_table(Upload("t.csv", text.encode()), "state", **options)


def answers(text):
    """The answers to the only question about the table's shape."""
    asked = [q.answers for q in read(text).roles.questions]
    [found] = [each for each in asked if "Keep all" in each or "Each row is a sample" in each]
    return found


@quick
@given(seeds, st.sampled_from(["{} {}", "{1}: {0}", "{}.{}", "{0}_{1} (x {1})"]), st.booleans())
def test_each_analyte_has_several_columns(seed, pattern, is_bare):
    X, words, rng = made(seed, 4, 12)
    columns, wanted = {words[3]: rng.normal(300, 5, 12).round(1)}, []
    for name in X:
        wanted.append(name if is_bare else pattern.format(name, words[0]))
        columns[wanted[-1]] = X[name]
        columns[pattern.format(name, words[1])] = X[name] * rng.uniform(0.01, 0.05, 12)
        columns[pattern.format(name, words[2])] = rng.integers(30, 60, 12)
    ways = answers(text := as_text(pd.DataFrame(columns)))
    assert len(ways) == 4
    data = read(text, **ways[f'Keep those like "{wanted[0]}"'])
    assert list(data.X) == wanted
    np.testing.assert_array_equal(data.X, X)
    kept = read(text, **ways["Keep all"])
    assert list(kept.X) == list(columns)
    assert not any("measurement?" in q.text for each in (data, kept) for q in each.roles.questions)


@quick
@given(seeds)
def test_each_sample_has_several_columns_under_titles_of_several_words(seed):
    X, words, _ = made(seed, 10, 20)
    titles = f"{words[0]} {words[1]}", f"{words[2]} {words[3]} 2"
    table = X.T.add_suffix(f" {titles[0]}").join((X.T / 90).add_suffix(f" {titles[1]}"))
    sheet = pd.DataFrame({"sample": X.index, "state": ["u", "v"] * 6})
    with pytest.raises(Question) as asked:
        read_table(table, "state", sheet)
    data = read_table(table, "state", sheet, **asked.value.answers[titles[0]])
    np.testing.assert_array_equal(data.X.loc[X.index], X)


def test_features_by_statistic_and_columns_that_are_alike_get_no_question():
    assert read_table(load_breast_cancer(as_frame=True).frame, "target").roles.questions == ()
    X, _, rng = made(0, 8, 8)
    sides = {f"{n} {side}": X[n] * rng.normal(1, 0.1, 12) for n in X for side in ("left", "right")}
    assert read(as_text(pd.DataFrame(sides))).roles.questions == ()


@quick
@given(seeds, st.sampled_from(["{1}_{0}", "{0} {1}", "{1}{2}", "{0}"]))
def test_a_few_numbers_beside_many_like_columns(seed, pattern):
    X, words, rng = made(seed, 14, 30)
    X.columns = [pattern.format(name, words[0], j) for j, name in enumerate(X)]
    table = X.assign(**{words[1]: rng.integers(0, 500, 12)})
    table.insert(0, words[2], rng.integers(0, 5, 12))
    ways = answers(text := as_text(table))
    assert len(ways) == 2
    assert list(read(text, **ways[f'Keep those like "{X.columns[0]}"']).X) == list(X)
    assert not any("measurement?" in q.text for q in read(as_text(X)).roles.questions)


@quick
@given(seeds)
def test_a_table_with_an_instruments_settings_is_asked_about_once(seed):
    X, words, _ = made(seed, 2, 6)
    text = as_text(X.assign(**{words[0]: 30, words[1]: words[2], words[3]: ""}))
    assert list(answers(text)) == ["Keep all"]
    for options in {"block": "all"}, {"leave_out": X.columns[0]}:
        assert not any("measurement?" in q.text for q in read(text, **options).roles.questions)


def test_a_form_with_unused_fields_and_peoples_ages_is_no_instruments_export():
    X, words, rng = made(0, 2, 6)
    X = X.assign(**{words[0]: 30, words[1]: words[2], words[3]: ""}, age=rng.integers(20, 70, 12))
    assert read(as_text(X)).roles.questions == ()


@quick
@given(seeds)
def test_rows_that_repeat_in_step_with_a_few_words(seed):
    X, words, rng = made(seed, 2, 7)
    table = X.stack().rename_axis(words[:2]).reset_index(name=words[2])
    table[words[3]] = rng.random(len(table))
    table["state"] = np.repeat(["u", "v"] * 6, X.shape[1])
    ways = answers(text := table.to_csv(index=False))
    assert list(ways) == [*sorted(words[2:4], key=list(table).index), "Each row is a sample"]
    np.testing.assert_array_equal(read(text, **ways[words[2]]).X.loc[X.index, X.columns], X)
    assert len(read(text, **ways["Each row is a sample"]).X) == len(table)


@quick
@given(seeds, st.sampled_from(["\n", "Second part\n"]), st.booleans())
def test_a_second_table_below_the_first(seed, between, is_alike):
    X, words, _ = made(seed, 3, 6)
    X = X.reset_index(drop=True)
    other = X if is_alike else X.set_axis(words[: X.shape[1]], axis=1)
    with pytest.raises(Question, match="Line 15 heads a second table"):
        read(as_text(X) + between + as_text(other / 7))


@pytest.mark.parametrize("p", [3, 5000])
def test_a_block_that_the_table_lacks_is_refused(p):
    wide = pd.DataFrame(np.random.default_rng(0).random((8, p))).add_prefix("v")
    with pytest.raises(DataError, match='no block of columns "Area"'):
        read_table(wide.assign(status=["ill", "well"] * 4), "status", block="Area")


def test_uneven_repeats_are_not_taken_for_further_samples():
    X, _, rng = made(0, 4, 4)
    table = X.stack().rename_axis(["Sample", "Protein"]).reset_index(name="Area")
    table = table.assign(state=np.repeat(["u", "v"] * 6, 4)).loc[[*table.index, *[0, 4, 8] * 9]]
    text = table.assign(Area=rng.random(len(table))).to_csv(index=False)
    with pytest.raises(Question) as asked:
        read(text)
    with pytest.raises(DataError, match='several rows for a "Protein"'):
        read(text, **asked.value.answers["Area"])


def test_many_dates_make_no_instruments_export():
    X, words, _ = made(0, 3, 3)
    dates = {word: pd.date_range("2020-01-01", periods=12) for word in words[:4]}
    assert read(as_text(X.assign(**dates))).roles.questions == ()
