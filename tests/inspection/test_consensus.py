"""The consensus map shows what is there, and nothing in noise."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from rpcore import Analysis, Dataset, Recipe, figures, fresh_points, load_example, simulate
from rpcore.inspection.consensus import consensus_plane


def noise(n, p, seed):
    X = np.random.default_rng(seed).normal(size=(n, p))
    return Dataset(pd.DataFrame(X).add_prefix("v"), np.arange(n) % 2)


@pytest.mark.parametrize("projection", ["gaussian", "haar"])
def test_the_eigenvalues_are_those_of_the_mean_projector(projection):
    data = simulate(1, 100, 12, random_state=0)
    ensemble = Recipe("qda", projection, 3, 20, "none", 40).classifier(0).fit(data.X, data.y)
    mean = np.mean([np.linalg.pinv(A) @ A for A in ensemble.projection_matrices()], axis=0)
    values, _ = consensus_plane(ensemble, data.X.to_numpy(), data.y)
    assert values == pytest.approx(np.linalg.eigvalsh(mean)[::-1][:10], abs=1e-6)


@pytest.mark.parametrize("seed", range(2))
def test_it_shows_model_1s_cross_among_100_variables(seed):
    data, recipe = (
        simulate(1, 200, 100, random_state=seed),
        Recipe("qda", "gaussian", 2, 200, "none", 200),
    )
    found = Analysis(data, recipe, test=fresh_points(data, 1000)).views.consensus()
    assert set(found.arrows.index[:2]) == {"X1", "X2"}
    assert found.evaluation.error < 0.18
    assert "plane separates" in found.answer
    assert found.points["sample"].min() > 200
    labels = [note.text for note in figures.consensus_figure(found).layout.annotations]
    assert {"X1", "X2"} <= set(labels)


@pytest.mark.parametrize("projection", ["gaussian", "adaptive", "whitened"])
def test_noise_looks_like_noise(projection):
    recipe, gaps, claims = Recipe("lda", projection, 3, 30, "standardise", 48), [], 0
    for seed in range(10):
        found = Analysis(noise(40, 300, seed), recipe, random_state=seed).views.consensus()
        means = found.points.groupby("class")[["x", "y"]].mean()
        gaps.append(((means.diff().iloc[1] / found.points[["x", "y"]].std()) ** 2).sum())
        claims += found.is_separated
    assert claims <= 1
    # Two axes, each with a variance of 1/20 + 1/20 between random halves. Training rows give 3.
    assert np.mean(gaps) < 2 * 0.2


@pytest.mark.parametrize(
    "model", ["auto", Recipe(projection="whitened", n_estimators=200)], ids=str
)
def test_the_folds_of_wide_real_data_line_up(model):
    found = Analysis(load_example("golub"), model).views.consensus()
    points = found.points
    assert sorted(points["sample"]) == list(range(1, 39))
    centres = points.groupby("class")[["x", "y"]].mean().to_numpy()
    nearest = np.linalg.norm(points[["x", "y"]].to_numpy()[:, None] - centres, axis=2).argmin(
        axis=1
    )
    assert np.mean(nearest == points["class"]) > 0.85
    assert found.is_separated


@pytest.mark.parametrize("projection", ["gaussian", "axis", "sparse", "whitened"])
@pytest.mark.parametrize(
    ("n", "p", "d", "size"), [(4, 2, 1, 1), (6, 50, 5, 2), (12, 1, 2, 5), (20, 3, 3, 5)]
)
def test_the_smallest_cases_can_be_drawn(projection, n, p, d, size):
    views = Analysis(noise(n, p, 0), Recipe("lda", projection, d, 2, "standardise", size)).views
    found = views.consensus()
    assert np.isfinite(found.points[["x", "y"]]).all(axis=None)
    assert len(found.points) == n
    assert figures.consensus_figure(found).data and figures.eigenvalues_figure(found).data  # noqa: PT018


@pytest.mark.parametrize(
    ("p", "changes", "cause"),
    [
        (100, {"n_candidates": 1}, "own spread: nothing was selected"),
        (10, {"d": 10}, "own spread: all the dimensions"),
        (10, {}, "own spread is enough"),
        (6, {"preprocessing": "standardise"}, "mostly through selection"),
        (
            30,
            {"projection": "adaptive", "preprocessing": "standardise", "n_candidates": 1},
            "drawn",
        ),
    ],
)
def test_the_answer_says_what_made_the_picture(p, changes, cause):
    data, recipe = (
        simulate(1, 200, p, random_state=0),
        Recipe("qda", "gaussian", 2, 50, "none", 100),
    )
    analysis = Analysis(data, replace(recipe, **changes), test=fresh_points(data, 1000))
    found = analysis.views.consensus()
    assert re.match(f"This plane separates new samples[^.]*{cause}", found.answer)
    if analysis.choices.model.preprocessing == "none":
        peer = make_pipeline(PCA(2, whiten=True), KNeighborsClassifier(7)).fit(data.X, data.y)
        error = 1 - peer.score(analysis.test.X, analysis.test.y)
        assert found.judged["principal components"].error == pytest.approx(error, abs=0.015)


def test_shuffled_labels_name_no_variable():
    data = simulate(1, 200, 10, random_state=0, shuffle_labels=True)
    recipe = Recipe("qda", "gaussian", 2, 20, "none", 50)
    found = Analysis(data, recipe, test=fresh_points(data, 1000)).views.consensus()
    assert not figures.consensus_figure(found).layout.annotations
    assert "X1" not in found.table.index.get_level_values("name")
