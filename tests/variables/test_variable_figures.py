from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rpcore import Dataset, figures, rank_variables
from rpcore.figures.style import class_colour
from rpcore.figures.variables import drawn_values

NAME = "<b>$x$</b>"


@pytest.fixture(scope="module")
def study():
    rng, y = np.random.default_rng(0), np.array(["a", "<i>b"] * 10)
    X = np.exp(rng.normal(rng.normal(6, 1.5, 60), 0.3, (20, 60)) + rng.normal(0, 0.5, (20, 1)))
    X = pd.DataFrame(X, columns=[NAME, *map(str, range(59))])
    X.loc[y == "a", "0"] *= 8
    X.loc[(y == "a") & (X.index > 2), NAME] = 0
    dataset = Dataset(X, y, samples=pd.DataFrame({"plate": ["p", "q"] * 2 + ["q", "p"] * 8}))
    table = rank_variables(X, y, random_state=0)
    table["full_name"] = pd.Series({"0": "<u>zero"})
    return dataset, table


def test_a_point_of_the_volcano_names_its_variable(study):
    _, table = study
    traces = figures.volcano_figure(table).data
    points = {
        c[0]: (x, y, c[1]) for t in traces for x, y, c in zip(t.x, t.y, t.customdata, strict=True)
    }
    assert set(points) == set(table.index)
    expected = table["effect"]["0"], -np.log10(table["raw_p_value"]["0"])
    assert points["0"][:2] == pytest.approx(expected)
    assert points["0"][2] == "0 &lt;u&gt;zero"
    assert "<" not in points[NAME][2]


def test_non_detects_are_drawn_under_a_log_axis(study):
    figure = figures.distribution_figure(study[0], NAME, study[1])
    points = [trace for trace in figure.data if trace.type == "scatter"]
    assert figure.layout.yaxis.type == "log"
    assert sum(len(t.x) for t in points if t.yaxis == "y2") == 8
    assert sum(len(t.x) for t in points) == 20
    assert sum(len(t.x) for t in figures.pair_figure(study[0], NAME, "0", study[1]).data) == 12


def test_the_heat_map_sorts_samples_under_their_strips(study):
    dataset, table = study
    heat, *strips = figures.heat_map_figure(dataset, table, "plate").data
    assert np.shape(heat.z) == (table["selected"].sum(), 20)
    assert [strip.name for strip in strips][:2] == ["&lt;i&gt;b", "Class a"]
    assert sum(len(strip.x) for strip in strips) == 40
    row = next(z for z, text in zip(heat.z, heat.text, strict=True) if text[0].startswith("0 "))
    assert np.flatnonzero(row > 0).tolist() == strips[1].x.tolist()


def test_a_covariate_among_the_columns_plays_no_part_in_a_drawn_spectrum():
    rng, y = np.random.default_rng(0), np.arange(12) % 2
    spectra = pd.DataFrame(rng.normal(size=(12, 30))).add_prefix("w")
    age = pd.DataFrame({"age": rng.uniform(20, 80, 12)})
    table = rank_variables(spectra, y, random_state=0, covariates=age, normalise="spectra")
    drawn = drawn_values(Dataset(age.join(spectra), y), ["w5"], table)
    np.testing.assert_allclose(drawn[:, 0], stats.zscore(spectra.to_numpy(), axis=1)[:, 5])


def test_a_column_of_zeros_and_ones_is_drawn_as_shares():
    X, y = pd.DataFrame({"smoker": [0.0] * 8 + [1.0] * 4}), np.repeat([*"abab"], [6, 2, 1, 3])
    figure = figures.distribution_figure(Dataset(X, y), "smoker", rank_variables(X, y, None, 1, 0))
    assert [bars.x for bars in figure.data] == [(0.75, 0.25), (0.25, 0.75)]


def test_a_class_keeps_its_colour_where_a_rare_one_is_not_drawn(study, monkeypatch):
    monkeypatch.setattr("rpcore.figures.heat_map.MOST_COLUMNS_DRAWN", 2)
    dataset = replace(study[0], y=np.repeat([*"abc"], [3, 1, 16]))
    _, *strips = figures.heat_map_figure(dataset, study[1]).data
    assert {strip.name: strip.marker.color for strip in strips}["Class c"] == class_colour(2)
