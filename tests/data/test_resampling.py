import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rpcore.data.resampling import (
    case_control_sample,
    folds,
    independent_units,
    shuffle_labels,
    subsample,
)

rows = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12)), min_size=4, max_size=40)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def unpack(pairs):
    classes, subjects = np.array(pairs).T
    return np.unique(classes, return_inverse=True)[1], subjects


@quick
@given(rows)
def test_folds_hold_each_row_out_once_and_part_no_subject(pairs):
    y, subjects = unpack(pairs)
    splits = folds(y, subjects, 3, seed=0)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert len(train) + len(test) == len(y)
        assert not set(subjects[train]) & set(subjects[test])


@quick
@given(rows)
def test_subsamples_take_whole_subjects_and_every_class(pairs):
    y, subjects = unpack(pairs)
    taken = subsample(y, subjects, 0.4, np.random.default_rng(0))
    assert set(y[taken]) == set(y)
    assert np.isin(subjects, subjects[taken]).sum() == len(taken)


@quick
@given(rows)
def test_shuffles_keep_the_number_of_classes_in_each_kind_of_subject(pairs):
    y, subjects = unpack(pairs)
    shuffled = shuffle_labels(y, subjects, np.random.default_rng(0))

    def class_sets(labels):
        return sorted(sorted(set(labels[subjects == s])) for s in set(subjects))

    assert class_sets(shuffled) == class_sets(y)


def test_folds_are_stratified():
    y = np.repeat([0, 1, 2], [30, 11, 5])
    counts = np.array([np.bincount(y[test]) for _, test in folds(y, np.arange(46), 5, 1)])
    assert (np.ptp(counts, axis=0) <= 1).all()


def test_identical_rows_join_their_subjects():
    X = np.array([[0.0, np.nan], [1, 1], [-0.0, -np.nan], [2, 2], [3, 3]])
    assert independent_units(X, ["a", "a", "b", "b", None]).tolist() == [0, 0, 0, 0, 1]
    assert independent_units(X, None).tolist() == [0, 1, 0, 2, 3]


@pytest.mark.parametrize("rows_each", [1, 3])
def test_a_case_control_sample_keeps_the_rare_classes_and_weighs_the_rest_back(rows_each):
    rng = np.random.default_rng(rows_each)
    subjects = rng.permutation(3000).repeat(rows_each)
    y = np.searchsorted([30, 1000], subjects, "right")
    rows, weights = case_control_sample(y, subjects, 600 * rows_each, rng)
    np.testing.assert_allclose(np.bincount(y[rows]) / rows_each, [30, 285, 285], atol=1)
    np.testing.assert_allclose(np.bincount(y[rows], weights) / len(rows), np.bincount(y) / len(y))
    assert np.isin(subjects, subjects[rows]).sum() == len(rows)


def test_a_case_control_sample_keeps_each_subject_with_a_row_of_the_rare_class():
    subjects, y = np.arange(2000) // 4, 1 * (np.arange(2000) % 97 == 0)
    rows, weights = case_control_sample(y, subjects, 400, np.random.default_rng(0))
    assert y[rows].sum() == y.sum()
    assert np.average(y[rows], weights=weights) == pytest.approx(y.mean())
