"""Each takeaway against its own figure, and against the page that its button opens.

The defaults and the awkward settings run here. For every setting at three seeds, set
RPCORE_LESSON_SEEDS=3.
"""

import os
import re
from itertools import product

import numpy as np
import pytest
from scipy import stats

from rpcore.figures import lesson_figure, projections_figure
from rpcore.inspection.measure import training_estimate
from rpcore.lessons import LESSONS
from rpcore.lessons.probabilities import beta_calibration

TIE = 0.015
AWKWARD = [
    (2, 0, (100, 10)),
    (2, 0, (20, 10)),
    (3, 0, (3, "lda")),
    (3, 1, (1, "lda")),
    (4, 0, (1,)),
    (5, 0, (0.8,)),
    (5, 1, (0.35,)),
    (6, 0, (2, "qda")),
    (7, 2, (200, 1)),
    (8, 1, ("Heavy tails",)),
    (8, 2, ("Two signals among many",)),
    (9, 1, (200, 20)),
    (10, 1, (100, 0.0)),
    (11, 1, (0.1, "lda")),
    (12, 1, (4, 1)),
    (13, 1, (2,)),
]


def cases():
    if seeds := int(os.environ.get("RPCORE_LESSON_SEEDS", 0)):
        return [
            (number, seed, values)
            for number, lesson in LESSONS.items()
            for values in product(*(control.options for control in lesson.controls))
            for seed in range(seeds)
        ]
    usual = [(k, 0, tuple(c.default for c in lesson.controls)) for k, lesson in LESSONS.items()]
    return usual + AWKWARD


def percents(text):
    return [float(number) / 100 for number in re.findall(r"([\d.]+)%", text)]


def assert_states(text, *values):
    """These are the text's percentages, in order, as far as it rounds them."""
    stated = re.findall(r"(\d+(?:\.(\d))?)%", text)
    assert len(stated) == len(values), text
    for (number, decimal), value in zip(stated, values, strict=True):
        assert float(number) == pytest.approx(100 * value, abs=0.0501 if decimal else 0.501), text


def assert_words(text, change, lower, same, higher):
    expected = lower if change <= -TIE else higher if change >= TIE else same
    assert expected in text or abs(abs(change) - TIE) < 1e-9, (text, change)


def bars(exhibit):
    errors = exhibit.table["held-out error"]
    assert exhibit.figure.data[0].y.tolist() == errors.tolist()
    return errors


def panel(exhibit, title):
    return exhibit.table.loc[title].dropna(axis=1, how="all")


def assert_draws(exhibit, blocks, classes):
    expected = projections_figure(blocks, classes)
    assert exhibit.figure.to_json() == expected.to_json()


def distances(text, exhibit, opened):
    worst = exhibit.table["worst pair"]
    bound, small = percents(text)
    assert worst[200] <= bound < worst[200] + 0.01
    assert small == pytest.approx(worst[5], abs=0.005)
    assert text.startswith(opened.views.distortion().answer)


def selection(text, exhibit, opened):
    helped = text.partition("does little")[0]
    number = int(exhibit.table.index[0][0].split()[-1])
    galleries = {
        name: opened.views.gallery(range(number - 1, number), name.lower())
        for name in ("LDA", "QDA", "kNN")
    }
    blocks = [gallery.blocks[0] for gallery in galleries.values()]
    assert_draws(exhibit, blocks, galleries["QDA"].classes)
    for block, (name, gallery) in zip(blocks, galleries.items(), strict=True):
        assert f"{name} ({gallery.random_error:.0%} to {gallery.winner_error:.0%})" in text
        assert (f"{name} (" in helped) == (gallery.random_error - gallery.winner_error >= 0.03)
        assert f"{name} (" not in helped or block.winner.held_out_error < block.first.held_out_error
    if "far behind" in text:
        assert galleries["LDA"].winner_error > galleries["QDA"].winner_error + 0.09


def select_then_vote(text, exhibit, opened):
    _, vote, single, both = bars(exhibit)
    assert_states(text, both, vote, single)
    assert both == opened.evaluate().error
    if "guessing" in text:
        assert bars(exhibit).min() > 0.43
        return
    for step, without in ("selecting", vote), ("voting", single):
        assert_words(text, both - without, *(f"{step} {v}" for v in ("helps", "makes", "hurts")))


def how_many(text, exhibit, opened):
    mean = panel(exhibit, "Held-out error").iloc[:, 0]
    assert_states(text, *mean[[1, 10, 200]])
    if settled := re.search(r"Beyond B1 = (\d+)", text):
        assert (mean.loc[int(settled[1]) :] - mean[200]).abs().max() <= 0.01
    assert ("may not have settled" in opened.views.size_curves().answer) == (not settled)
    assert mean.tolist() == opened.views.size_curves().table["mean error"].tolist()


def majority(text, exhibit, opened):
    curves, drawn = opened.views.threshold_curves(), panel(exhibit, "n = 1,000")["Held-out error"]
    ours, plain = opened.evaluate().error, drawn[0.5]
    assert_states(text, ours, plain)
    assert f"is {curves.chosen:.2f} " in text
    *_, upright = exhibit.figure.select_traces({"name": "Chosen threshold"})
    assert set(upright.x) == {curves.chosen}
    if "always guessing" in text:
        assert min(ours, plain) > opened.evaluate().majority_error - TIE
    else:
        assert_words(text, ours - plain, "lean towards", "about as well", "mislead")
    if leaning := re.search(r"towards class (\d)", text):
        result, favoured = opened.evaluate(), int(leaning[1])
        assert np.mean(result.shares[:, favoured] > 0.5) > np.mean(result.truth == favoured)


def choosing(text, exhibit, opened):
    grid, result = exhibit.table, opened.evaluate()
    d, B2 = re.search(r"favour (d = \d+) and B2 = (\d+)", text).groups()
    assert grid.loc[(d, int(B2)), "Held-out error"] == grid["Held-out error"].min()
    own = opened.steps.estimator()[-1].estimated_error_
    assert_states(text, grid["Held-out error"].min(), own, result.error)
    assert grid.loc[(d, 100)].tolist() == [result.error, training_estimate(result)]
    assert_words(text, own - result.error, "hopeful", "about right", "gloomy")


def shuffled_labels(text, exhibit, opened):
    gallery = opened.views.gallery()
    assert_states(text, gallery.winner_estimate, gallery.winner_error, opened.evaluate().error)
    assert 0.46 < opened.evaluate().error < 0.54
    assert ("Believe only" in text) == (gallery.winner_error - gallery.winner_estimate >= 0.05)
    assert_draws(exhibit, gallery.blocks, gallery.classes)


def failures(text, exhibit, opened):
    *mild, failed, cured = bars(exhibit)
    assert_states(text, failed, *mild, cured)
    assert failed == opened.evaluate().error
    assert_words(text, cured - failed, "down to", "changes little", "raises")


def theorems(text, exhibit, opened):
    panels = (panel(exhibit, title) for title in exhibit.table.index.unique("panel"))
    (excess, bound), (miss,), (overfit, _) = (table.to_numpy().T for table in panels)
    assert_states(text, opened.evaluate().error, miss[0], miss[-1])
    assert excess[-1] == pytest.approx(opened.evaluate().error - opened.data.bayes_risk)
    assert f"is {100 * excess[-1]:z.1f} points over" in text
    assert f"allows {100 * bound[-1]:.0f}," in text
    assert (excess <= bound).all()
    assert 100 * bound[-1] <= float(re.search(r"about (\d+)", text)[1]) + 0.5
    for subject, values in ("projection", miss), ("overfitting", overfit):
        verbs = (f"{subject} {verb}" for verb in ("falls", "barely moves", "rises"))
        assert_words(text, values[-1] - values[0], *verbs)


def correlation(text, exhibit, opened):
    high, none, _ = percents(text)
    gaussian, axis = bars(exhibit)[["Gaussian vote", "Axis-aligned vote"]]
    assert gaussian == opened.evaluate().error
    is_correlated = opened.data.call.keywords["correlation"] > 0
    assert_states(text, *((gaussian, none) if is_correlated else (high, gaussian)), axis)
    if abs(abs(high - none) - TIE) > 0.001:
        assert_words(text, high - none, "even helps", "costs it little", " points")
    assert_words(text, axis - gaussian, "do better", "about as well", "do worse")
    assert (bars(exhibit) - exhibit.table["published"]).abs().max() < 0.07


def skewness(text, exhibit, opened):
    single, raw, logged = bars(exhibit)
    assert_states(text, opened.data.bayes_risk, single, raw, logged)
    assert logged == opened.evaluate().error
    assert ("down to" in text) == (raw - logged >= 0.05)
    assert min(single, raw) > opened.data.bayes_risk + 0.15  # which makes "yet" true


def probabilities(text, exhibit, opened):
    shares, calibrated = (panel(exhibit, f"{w} calibration").index for w in ("Before", "After"))
    text, _, meaning = text.partition(" After it, 70%")
    assert calibrated[shares <= 0.7].max() <= percents(meaning)[0] + 0.005
    assert not (calibrated[shares >= 0.7] < percents(meaning)[0] - 0.005).any()
    assert_states(text, opened.evaluate().error)
    before, after = map(float, re.search(r"by (\d+) points.* (\d+)\.$", text).groups())
    for stated, title in (before, "Before calibration"), (after, "After calibration"):
        table = panel(exhibit, title)
        drawn = np.abs(table["A fresh point"] - table.index).mean()
        assert stated == pytest.approx(100 * drawn, abs=2.5)  # the figure draws a sample
    assert {
        "down to": after < before,
        "little": abs(after - before) <= 2,
        "raises": after > before,
    }[re.search("down to|little|raises", text)[0]]


def bases(text, exhibit, opened):
    three, (tree, random, best) = bars(exhibit).iloc[:3], bars(exhibit).iloc[3:]
    assert_states(text, three.min(), three.max(), random, best, tree)
    assert best == opened.evaluate().error
    assert text.startswith(three.idxmin() if np.ptp(three) >= TIE else "The three")
    for subject, error in ("random", random), ("pair", best), ("try,", tree):
        verbs = (f"{subject} {verb}" for verb in ("beats", "about matches", "trails"))
        assert_words(text, error - three.min(), *verbs)
    assert exhibit.table["published"].drop("Tree").notna().all()


def revealing(text, exhibit, opened):
    table = exhibit.table
    without, selected = map(int, re.findall(r"(\d+) of 10", text))
    assert table.iloc[[0, -1], 0].tolist() == [without / 10, selected / 10]
    assert f"best of {opened.choices.model.n_candidates}." in text


def adding(text, exhibit, opened):
    differs, adds = opened.variables()["selected"], opened.importance()["adds"]
    for name, words in re.findall(r"(X\d) ([^,.]*)", text):
        assert words.startswith(("both", "differs")) == differs[name]
        assert words.startswith(("both", "adds")) == adds[name]


@pytest.mark.parametrize(("number", "seed", "values"), cases(), ids=str)
def test_the_takeaway_is_true_and_the_button_opens_its_numbers(number, seed, values):
    run = LESSONS[number].run
    finding = run(seed, *values)
    check = globals()[run.__module__.rpartition(".")[2]]
    check(finding.takeaway, finding.exhibit, finding.setting.analysis())
    assert finding.setting.seed == seed
    layout = lesson_figure(finding.exhibit).layout
    assert layout.yaxis.title.text or layout.xaxis.title.text


def test_beta_calibration_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    shares = rng.random(20_000)
    y = rng.random(len(shares)) < stats.beta.cdf(shares, 3, 5)
    assert beta_calibration(shares, y) == pytest.approx((3, 5), rel=0.1)
