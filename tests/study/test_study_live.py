import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from rpcore.figures.high_dimensions import (
    error_curves_figure,
    noise_error_figure,
    noise_selection_figure,
)
from rpcore.study import published
from rpcore.study.design import Design
from rpcore.study.live import (
    error_curves_answer,
    noise_answer,
    stream_error_curves,
    stream_noise_experiment,
)
from rpcore.study.runner import run_study

SETTING = ("A", "2", 0.5, 0.5, 0.05)


@pytest.fixture(scope="module")
def curves():
    return list(stream_error_curves(*SETTING, dimensions=(12, 120), repeats=2, n_jobs=2))


@pytest.fixture(scope="module")
def noise():
    *_, last = stream_noise_experiment(*SETTING, classifiers=("ir", "tree"), repeats=2)
    return last


def test_the_curves_sharpen_into_the_studys_numbers(curves, tmp_path):
    assert [table["repeats"].unique().tolist() for table in curves] == [[1], [2]]
    classifiers = tuple(curves[-1]["classifier"].unique())
    design = Design(("A",), (12, 120), ("2",), (0.5,), (0.5,), (0.05,), 12, classifiers, (), 2)
    assert_frame_equal(curves[-1], run_study(design, tmp_path / "store"), check_exact=True)


def test_the_ensemble_solves_an_easy_setting(curves):
    assert curves[-1].query("classifier == 'ensemble' and p == 120")["error"].item() < 0.02


def test_a_bad_setting_is_refused_at_the_call():
    with pytest.raises(ValueError, match="below the prior"):
        stream_error_curves(prior=0.1, block_error=0.15)


def test_both_selectors_beat_chance_on_a_strong_signal(noise):
    found = noise.query("n_noise > 0 and kept == 12").groupby("selector")["found"].first()
    assert found.index.tolist() == ["ranking", "relief"]
    assert found.min() > 3
    answer = noise_answer(noise)
    assert "chance finds 1.2" in answer
    assert f"RELIEF finds {found['relief']:.1f}" in answer


@pytest.mark.parametrize(
    ("errors", "phrase"),
    [
        ([0.1, 0.2], "LDA does best, down to 10.0% error"),
        ([0.102, 0.1], "LDA and Tree do best"),
        ([0.29, 0.4], "no classifier clearly beats guessing. Guessing gets 30%"),
        ([np.nan, np.nan], "none of these classifiers can be fitted"),
    ],
)
def test_the_answer_follows_the_errors(errors, phrase):
    setting = {"p": 1980, "n": 12, "prior": 0.3, "bayes_error": 0.05}
    table = pd.DataFrame(setting | {"classifier": ["lda", "tree"], "error": errors})
    assert phrase in error_curves_answer(table)


def test_the_curves_figure_shows_the_table_and_what_is_not_applicable():
    options = {"dimensions": (12, 120), "classifiers": ("ir", "svm", "largest"), "repeats": 1}
    (table,) = stream_error_curves("B1", "p", 0.5, 0.1, 0.05, **options)
    traces = {trace.name: list(trace.y) for trace in error_curves_figure(table).data}
    assert np.isnan(traces.pop("Linear SVM (not applicable)")).all()
    assert traces == {
        "Independence rule": table.query("classifier == 'ir'")["error"].tolist(),
        "Always the largest class (π1)": [0.1, 0.1],
        "Lowest possible (Bayes risk)": [0.05, 0.05],
    }


def test_the_noise_figures_show_the_table(noise):
    tree = next(trace for trace in noise_error_figure(noise).data if trace.name == "Tree")
    assert list(tree.y) == noise.query("classifier == 'tree'")["error"].tolist()
    assert len(set(tree.x)) == 6
    bars = {trace.name: list(trace.y) for trace in noise_selection_figure(noise).data}
    assert bars["Chance"] == pytest.approx([1.2, 1.8])
    relief = noise.query("selector == 'relief' and classifier == 'ir'")
    assert bars["RELIEF"] == relief["found"].tolist()


def test_the_rules_and_the_cluster_load_nothing_heavy():
    code = "import sys, rpcore.study.rules, rpcore.cluster; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"distributed", "plotly", "rpcore.study.classifiers"} & set(loaded)


def test_the_papers_figures_stand_beside_ours():
    table = published.beside_the_paper("B2", published.CURVE_MEASURES)
    table = table.set_index(["Measure", "Classifier"])
    assert table.loc[("Mean distance to the Bayes risk", "Tree"), "Published"] == "0.240"
    noise = published.beside_the_paper("A", published.NOISE_MEASURES)
    assert noise["Published"][noise["Measure"].str.contains("RELIEF")].tolist() == ["2.82", "3.65"]
    assert published.beside_the_paper("B1", published.NOISE_MEASURES)["Measure"].nunique() == 4
