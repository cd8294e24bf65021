import numpy as np
import pandas as pd
import pytest

from rpcore import Dataset, figures, rank_variables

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
