from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rpcore.study import runner
from rpcore.study.design import DIMENSIONS, Design, block_size
from rpcore.study.runner import run_study
from rpcore.study.trial import Trial, run_cell

SMALL = Design(("A",), (12, 120), ("2",), (0.5,), (0.1, 0.5), (0.05,), repeats=3)


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return run_study(SMALL, tmp_path_factory.mktemp("study") / "whole")


def test_the_default_design_is_the_papers():
    cases = [cell.model.case for cell in Design(selectors=()).cells()]
    assert [cases.count(case) for case in ("A", "B1", "B2")] == [1200, 1575, 1200]
    assert [block_size("cbrt", p) for p in DIMENSIONS] == [4, 10, 16, 20, 22]
    assert [block_size("sqrt", p) for p in DIMENSIONS] == [6, 20, 40, 60, 90]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"classifiers": ("forest",)}, "Unknown classifier"),
        ({"selectors": ("lasso",)}, "Unknown selector"),
        ({"blocks": ("7",)}, "Unknown block rule"),
        ({"dimensions": (13,)}, "even p"),
        ({"dimensions": (12, 12)}, "twice"),
        ({"block_errors": (0.5,)}, "no cell"),
        ({"repeats": 0}, "repeats"),
        ({"n": 3}, "at least 4"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_design_is_refused_before_anything_is_written(change, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        run_study(replace(SMALL, **change), tmp_path / "store")
    assert not any(tmp_path.iterdir())


def test_only_what_cannot_be_fitted_is_missing(whole):
    expected = (whole["prior"] == 0.1) & whole["classifier"].isin(["nb", "svm"])
    assert whole["error"].isna().equals(expected)


def test_the_largest_class_rule_errs_by_the_prior(whole):
    rows = whole[whole["classifier"] == "largest"]
    assert rows["error"].equals(rows["prior"])
    assert (rows["error_sd"] == 0).all()


def test_an_easy_problem_is_solved_also_after_selection(tmp_path):
    easy = replace(SMALL, dimensions=(12,), priors=(0.5,), block_errors=(1e-12,))
    table = run_study(easy, tmp_path / "store")
    table = table[(table["kept"] <= 12) & (table["classifier"] != "largest")]
    assert (table["found"] == 12).all()
    assert table["error"].max() < 0.02


def test_a_row_holds_the_mean_and_deviation_of_its_repeats():
    cell = SMALL.cells()[-1]
    errors = np.stack([Trial(cell).run(repeat)[:, 1:].ravel() for repeat in range(3)])
    table = pd.DataFrame(run_cell(cell, 3))
    assert table["error"].to_numpy() == pytest.approx(errors.mean(axis=0))
    assert table["error_sd"].to_numpy() == pytest.approx(errors.std(axis=0, ddof=1))


def test_the_number_of_workers_changes_nothing(whole, tmp_path):
    assert_frame_equal(run_study(SMALL, tmp_path / "store", n_jobs=2), whole, check_exact=True)


def test_a_part_of_the_grid_gives_the_numbers_of_the_whole(whole, tmp_path):
    part = replace(SMALL, dimensions=(120,), priors=(0.5,), classifiers=("tree",), selectors=())
    expected = whole.query("p == 120 and prior == 0.5 and classifier == 'tree'")["error"].item()
    assert run_study(part, tmp_path / "same")["error"].item() == expected
    assert run_study(replace(part, seed=1), tmp_path / "other")["error"].item() != expected


def test_a_resumed_study_runs_each_cell_once(whole, tmp_path, monkeypatch):
    ran = []

    def recorded(cell, repeats):
        ran.append(cell)
        return run_cell(cell, repeats)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(runner, "run_cell", recorded)
    with pytest.raises(KeyboardInterrupt):
        run_study(SMALL, tmp_path / "store", progress=interrupt)
    for _ in range(2):
        assert_frame_equal(run_study(SMALL, tmp_path / "store"), whole, check_exact=True)
    assert ran == SMALL.cells()


def test_another_design_is_refused_and_the_store_survives(tmp_path):
    design = replace(SMALL, classifiers=("ir",))
    first = run_study(design, tmp_path / "store")
    with pytest.raises(ValueError, match=r"different design \(repeats 3, now 4\)"):
        run_study(replace(design, repeats=4), tmp_path / "store")
    assert_frame_equal(run_study(design, tmp_path / "store"), first)


def test_a_foreign_file_is_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a study")
    with pytest.raises(OSError, match="Cannot keep the study"):
        run_study(SMALL, path)
    assert path.read_text() == "not a study"
