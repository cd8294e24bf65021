"""Which variables matter: at once from the ensemble, and tested on request."""

import pandas as pd
import plotly.graph_objects as go
import results
import streamlit as st
from rpcore.variables.explanation import Tested, examine_variables, ranking_seconds

from parts import IN_URL, answer, chart, how_to_read, note, percent_columns
from rpcore.ensemble.importance import MEASURES
from rpcore.figures import variables as figures
from rpcore.variables.panel import COUNTS, kept_curve
from waiting import result_of

problem, settings = results.current()
dataset, data, holdout = problem.dataset, problem.data, problem.holdout
relevant = dataset.relevant or ()


def draw_with_distribution(figure: go.Figure, name: str, table: pd.DataFrame) -> None:
    """The ranking on the left; on the right, the variable that was clicked, or else the first."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        event = chart(figure, name, table, on_select="rerun", selection_mode="points")
    places = [int(point["y"]) for point in event["selection"]["points"]]
    variable = table.index[min(places[0], len(table) - 1) if places else 0]
    with right:
        values = dataset.X[[variable]].copy()
        values.insert(0, dataset.label, dataset.y, allow_duplicates=True)
        chart(figures.distribution_figure(dataset, variable, table), f"{name} by class", values)
        note("Click a bar to see that variable.")


def draw_pairs(tested: Tested) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.markdown("#### Pairs that work together")
        if pairs := [tuple(pair) for pair in tested.pairs.iloc[:10, :2].to_numpy()]:
            pair = st.selectbox(
                "Pair", pairs, format_func=" and ".join, label_visibility="collapsed"
            )
            chart(
                figures.pair_figure(dataset, pair[0], pair[1], tested.ranking),
                "pair",
                dataset.X[list(pair)],
            )
        else:
            st.markdown("No two variables both pass the test and say clearly more together.")
    with right:
        st.markdown("#### Near copies")
        if len(tested.copies):
            st.markdown("Either of these could stand for the other.")
            st.dataframe(tested.copies.round(2), hide_index=True)
        else:
            st.markdown("No two of the leading variables are near copies.")


def draw_fewest() -> None:
    st.markdown("#### How few do I need?")
    recipes = results.split_recipes(problem, settings)
    (train, test), p = holdout.splits[0], len(data.variables)
    fits = sum(
        recipes[0].seconds(len(train), count, len(test)) for count in (*COUNTS, p) if count <= p
    )
    curve = result_of(
        results.KEEPING,
        (problem, settings),
        lambda progress: kept_curve(recipes, holdout, settings.seed, results.ALL_CORES, progress),
        core_seconds=len(recipes) * (fits + ranking_seconds(len(train), p) / 220),
        button="Try shorter lists",
        patience=0.5,
    )
    if curve:
        st.markdown(curve.answer)
        chart(figures.kept_figure(curve, dataset.bayes_risk), "variables kept", curve.table)
        method = (
            "" if settings.recipe else " The classifier is Auto's leading member in each split."
        )
        note(
            f"Measured on {holdout.description}, with the variables ranked anew from each "
            f"training set.{method}"
        )


def draw_untested(is_the_answer: bool) -> None:
    recipe = settings.recipe or results.required(results.final_model(problem, settings)).leader_
    if twins := results.twins(problem, settings, recipe):
        measure = st.selectbox(
            "Measure", MEASURES, 0, MEASURES.__getitem__, "measure", width=320, **IN_URL
        )
        found = twins.importances(measure)
        if is_the_answer:
            with answer_slot:
                answer(found.answer)
                st.markdown(
                    "This list is **untested**: in pure noise, something passes the dashed line "
                    "one time in four."
                )
        draw_with_distribution(
            figures.importance_figure(found, relevant),
            "untested importance",
            found.values.to_frame(),
        )
        if settings.recipe is None:
            note(f"From Auto's leading member: {recipe.describe()}.")


answer_slot = st.container()
tested = result_of(
    results.TESTING,
    problem,
    lambda progress: examine_variables(
        dataset.X, dataset.y, dataset.groups, results.ALL_CORES, settings.seed, progress
    ),
    core_seconds=ranking_seconds(*data.X.shape),
    button="Test which variables matter",
    on_request=True,
)
body = st.container()
how_to_read(
    "The **test** scores each variable alone and together with others, then repeats everything "
    "on shuffled labels. The **adjusted p-value** is how often the best of *all* variables "
    "scored as high by luck, and a variable passes at 0.05. **Stability** is how often it stays "
    "near the top when a third of the subjects is left out. A variable that fails may still "
    "matter, with too few subjects to show it. One that passes helps to predict the class, "
    "perhaps only with others, but need not cause it."
)
with body:
    if tested:
        with answer_slot:
            answer(tested.answer)
        draw_with_distribution(
            figures.ranking_figure(tested.ranking, relevant), "tested ranking", tested.ranking
        )
        names = {"p_value": "adjusted p-value", "selected": "passes the test"}
        st.dataframe(
            tested.ranking.round(3).rename(columns=names),
            height=250,
            column_config=percent_columns("stability"),
        )
        draw_pairs(tested)
        draw_fewest()
        st.markdown("#### What this ensemble leans on (untested)")
    draw_untested(is_the_answer=not tested)
