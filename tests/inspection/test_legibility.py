"""Figures keep what matters where classes are many, names are long or numbers are small."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rpcore import Analysis, Recipe, figures
from rpcore.figures.names import told_apart
from rpcore.figures.style import LEGEND_ROW, name_axis, with_height
from studies import study


def test_a_mistake_in_one_repeat_shows_among_many_classes():
    counts = pd.DataFrame(8 * np.eye(13))
    counts.iloc[0, :2] = 7.8, 0.2
    assert figures.confusion_figure(counts).data[0].text[0][:3] == ["98%", "2%", ""]


def test_only_whole_samples_are_counted():
    means, counts = pd.DataFrame([[33.7, 1.3], [0, 10]]), pd.DataFrame([[30.0, 10], [0, 10]])
    assert figures.confusion_figure(means).data[0].text[0] == ["96.3%", "3.7%"]
    assert figures.confusion_figure(counts).data[0].text[0] == ["75%<br>(30)", "25%<br>(10)"]


@pytest.mark.parametrize("ending", ["", " and a long description that all of them share"])
def test_names_that_begin_alike_are_cut_to_different_ticks(ending):
    names = [f"unclassified.Fusobacterium.from.the.gut.{n}{ending}" for n in (1481, 1482, 2000)]
    ticks = name_axis(names, 28)["ticktext"]
    assert [len(tick) for tick in ticks] == [28] * 3
    assert all(str(n) in tick for n, tick in zip((1481, 1482, 2000), ticks, strict=True))
    assert told_apart([names[0], names[0], "short"], 28) == [names[0], names[0], "short"]


def test_a_legend_at_the_side_has_room_for_every_class():
    data = replace(study(60, 4), y=np.repeat([f"Tissue {n}" for n in range(20)], 3))
    figure = figures.components_figure(Analysis(data).check())
    assert with_height(figure, 290).layout.height > 20 * LEGEND_ROW


def test_each_class_has_one_entry_in_the_legend_even_if_their_names_begin_alike():
    names = [f"{'a very long name ' * 3}{ending}" for ending in "xy"]
    data = replace(study(40, 4), y=np.repeat(names, 20))
    analysis = Analysis(data, Recipe(d=2, n_estimators=3, n_candidates=2))
    gallery, curves = analysis.views.gallery(), analysis.views.threshold_curves()
    for figure in (
        figures.projections_figure(gallery.blocks, gallery.classes),
        figures.threshold_figure(curves, 0.5),
        figures.heat_map_figure(data, analysis.variables()),
    ):
        listed = [trace.name for trace in figure.data if trace.showlegend]
        assert sum(name.startswith("a very long") for name in listed) == 2
