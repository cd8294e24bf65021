"""Each lesson: its controls, its figure, its takeaway, and the setting that it opens."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from parts import IN_URL, chart
from rpcore.data.simulation import MODELS
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.figures import lessons as figures
from rpcore.figures.ensemble_size import ensemble_size_figure
from rpcore.figures.projections import projections_figure, projections_table
from rpcore.figures.threshold import threshold_grid
from rpcore.lessons import experiments as lessons
from waiting import result_of

Setting = tuple[str, dict[str, Any]]
"""A page, and values for the sidebar's controls."""


def _setting(page: str, model: int, n: int, p: int, **controls: Any) -> Setting:
    plain = lessons.PLAIN
    method = {
        "base": plain.base,
        "projection": plain.projection,
        "d": plain.d,
        "B1": plain.n_estimators,
        "B2": plain.n_candidates,
    }
    return page, {
        "data": f"model {model}",
        "n": n,
        "p": p,
        "prior": 0.5,
        "scaling": "none",
    } | method | controls


def _run(experiment: Callable[..., Any], *arguments: Any) -> Any:
    key = experiment.__name__, arguments
    result = result_of("Running the experiment", key, lambda _: experiment(*arguments), patience=4)
    if result is None:
        st.stop()
    return result


def _slide(slot: Any, label: str, options: Sequence[Any], default: Any, key: str) -> Any:
    return slot.select_slider(label, options, default, key=f"lesson_{key}", **IN_URL)


def _model(slot: Any, default: int, key: str) -> int:
    return slot.selectbox(
        "Data", MODELS, default - 1, lambda m: MODELS[m].title, f"lesson_{key}", **IN_URL
    )


def _model_and_base(lesson: int) -> tuple[int, str]:
    left, right = st.columns(2)
    base = right.selectbox(
        "Base classifier", BASE_NAMES, 1, BASE_NAMES.__getitem__, f"lesson_base{lesson}", **IN_URL
    )
    return _model(left, 1, f"model{lesson}"), base


def _takeaway(text: str) -> None:
    st.markdown(f"##### {text}", anchors=False)


def distances(seed: int) -> Setting:
    left, right = st.columns(2, gap="large")
    n = _slide(left, "Points (n)", [10, 30, 100, 300], 100, "points")
    p = _slide(right, "Variables (p)", [1000, 3000, 10_000], 1000, "variables")
    table = _run(lessons.distortion, n, p, seed)
    _takeaway(
        f"In 200 random dimensions, no squared distance among these {n} points changes by more "
        f"than {table['worst pair'][200]:.0%}. That hardly depends on p, but at d = 5 the worst "
        f"change is {table['worst pair'][5]:.0%}, so a small projection must be chosen, not just "
        "drawn."
    )
    chart(figures.distortion_figure(table), "distortion", table)
    return _setting("projections", 2, n, p, d=5)


def useless(seed: int) -> Setting:
    left, right = st.columns(2, gap="large")
    p = _slide(left, "Variables (p)", [5, 10, 20, 50, 100], 10, "width")
    candidates = _slide(right, "Candidates per block (B2)", [2, 10, 100, 1000], 100, "candidates")
    galleries = _run(lessons.three_galleries, p, candidates, seed)
    _takeaway(
        f"{galleries['qda'].answer(16)} That is with QDA; LDA gains little from selection, "
        "because no straight line separates a cross."
    )
    views, classes = (
        [gallery.view(0) for gallery in galleries.values()],
        galleries["qda"].holdout.data.classes,
    )
    chart(projections_figure(views, classes), "projections", projections_table(views, classes))
    st.markdown("#### From the random plane to the one that QDA selected")
    chart(figures.turn_figure(views[1], classes), "turn", projections_table(views[1:2], classes))
    return _setting("projections", 1, 200, p, projection="haar", B2=candidates, bases=True)


def select_then_vote(seed: int) -> Setting:
    model, base = _model_and_base(3)
    errors, problem = _run(lessons.select_then_vote, model, base, seed)
    _takeaway(
        f"Selecting and then voting gives {errors.iloc[3]:.1%} error here, against "
        f"{errors.iloc[1]:.1%} for voting alone and {errors.iloc[2]:.1%} for selecting alone. "
        "Selection matters where few directions hold the signal, and voting where it is spread "
        "out or the best candidate was merely lucky."
    )
    chart(
        figures.error_bars_figure(
            errors, problem.holdout.majority_error, problem.dataset.bayes_risk
        ),
        "select then vote",
        errors.to_frame(),
    )
    return _setting("projections", model, 100, 20, base=base)


def how_many(seed: int) -> Setting:
    model = _model(st, 2, "model4")
    curves, excess, problem = _run(lessons.how_many, model, seed)
    _takeaway(
        f"With QDA, one voter's error is {100 * abs(excess['QDA'][1]):.1f} points from that of an "
        f"infinite vote, and with 25 voters the gap is {100 * abs(excess['QDA'][25]):.1f}. "
        "Theorem 1 bounds it by a constant over B1, so a few hundred voters are as good as any "
        "number."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        figure = ensemble_size_figure(
            curves, problem.holdout.majority_error, problem.dataset.bayes_risk
        )
        chart(
            figure,
            "ensemble size",
            pd.concat({name: c.table for name, c in curves.items()}, names=["base"]),
        )
    with right:
        chart(figures.excess_figure(excess), "excess error", excess)
    return _setting("ensemble_size", model, 50, 20, B2=20)


def majority(seed: int) -> Setting:
    prior = _slide(st, "Share of class 1 in the lower row", [0.2, 0.35, 0.65, 0.8], 0.65, "share")
    panels = _run(lessons.six_thresholds, prior, seed)
    largest = list(panels.values())[-1]
    _takeaway(
        f"In the last panel the chosen threshold is {largest.chosen:.2f} and gives "
        f"{largest.evaluation.error:.1%} error, where a plain majority gives "
        f"{largest.error_at(0.5):.1%}. Weak voters lean towards the same class, so the best cut "
        "can lie far from ½, and the training rows find it better as n grows."
    )
    chart(
        threshold_grid(panels, 3),
        "thresholds",
        pd.concat({name: c.table for name, c in panels.items()}, names=["panel"]),
    )
    return _setting("threshold", 3, 1000, 100, prior=prior, B1=200)


def choosing(seed: int) -> Setting:
    model, base = _model_and_base(6)
    grid = _run(lessons.choosing, model, base, seed)
    (d, candidates), gaps = (
        grid["held-out error"].idxmin(),
        (grid["held-out error"] - grid["own estimate"]).groupby("B2").mean(),
    )
    _takeaway(
        f"New rows favour d = {d} and B2 = {candidates}; the ensemble's own estimate is off by "
        f"{100 * abs(gaps[1]):.0f} points at B2 = 1 and by {100 * abs(gaps[100]):.0f} at B2 = "
        "100. Each winner is the luckiest of its block, so judge B2 and d on rows that played no "
        "part in the choice."
    )
    chart(figures.grid_figure(grid), "grid", grid)
    return _setting("threshold", model, 100, 50, base=base, d=int(d), B2=int(candidates))


def fooling(seed: int) -> Setting:
    left, right = st.columns(2, gap="large")
    n = _slide(left, "Training rows (n)", [20, 30, 50, 100, 200], 30, "rows")
    candidates = _slide(right, "Candidates per block (B2)", [1, 10, 100, 1000], 1000, "search")
    gallery, errors = _run(lessons.fooling, n, candidates, seed)
    _takeaway(
        "These labels are shuffled, yet the ensemble estimates its own error at "
        f"{errors['own estimate']:.0%}; on new rows it is {errors['held-out error']:.0%}. The "
        "wider the search and the fewer the rows, the better the filled training points seem to "
        "part, so believe only the hollow ones."
    )
    views, classes = [gallery.view(block) for block in range(3)], gallery.holdout.data.classes
    chart(projections_figure(views, classes), "projections", projections_table(views, classes))
    return _setting("data", 2, n, 100, base="lda", d=5, B2=candidates)


FAILURES = {
    "A rescaled variable": (
        lessons.rescaled_variable,
        "A random projection adds variables up, so the one with the largest units drowns the rest.",
        _setting("projections", 2, 100, 50, base="knn", d=5, scaling="standardise"),
    ),
    "Heavy tails": (
        lessons.heavy_tails,
        "A few far-out rows decide the means and covariances that LDA and QDA rest on.",
        _setting("projections", 4, 200, 100, base="knn", d=5, projection="axis"),
    ),
    "Two signals among thousands": (
        lessons.needles,
        "Among thousands of variables, no random direction carries enough of the two that matter.",
        _setting("variables", 1, 100, 2000, projection="adaptive"),
    ),
}


def failing(seed: int) -> Setting:
    choice = st.segmented_control(
        "What goes wrong",
        FAILURES,
        default=next(iter(FAILURES)),
        required=True,
        key="lesson_failure",
        **IN_URL,
    )
    experiment, reason, setting = FAILURES[choice]
    errors, problem = _run(experiment, seed)
    _takeaway(
        f"{reason} The remedy on the right brings the error from {errors.iloc[:-1].max():.1%} to "
        f"{errors.iloc[-1]:.1%}."
    )
    chart(
        figures.error_bars_figure(
            errors, problem.holdout.majority_error, problem.dataset.bayes_risk
        ),
        "failure",
        errors.to_frame(),
    )
    return setting


LESSONS: list[tuple[str, Callable[[int], Setting]]] = [
    ("Do distances survive a random projection?", distances),
    ("Is a random projection any use?", useless),
    ("Why both select and vote?", select_then_vote),
    ("How many voters are enough?", how_many),
    ("Why not a majority vote?", majority),
    ("How should B2 and d be chosen?", choosing),
    ("Can the picture fool you?", fooling),
    ("Where does it fail, and what helps?", failing),
]
