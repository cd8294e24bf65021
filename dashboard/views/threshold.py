"""Fig. 3: where to cut the vote."""

import streamlit as st

import results
from parts import IN_URL, answer, chart, how_to_read, note
from rpcore.figures.performance import confusion_figure
from rpcore.figures.threshold import threshold_figure
from rpcore.inspection.threshold_curves import threshold_curves

problem, settings = results.current()
outcome = results.required(results.outcome(problem, settings))
evaluation, classes = outcome.evaluation, problem.data.classes
answer_slot = st.container()
results.headline(evaluation)
left, right = st.columns([5, 2], gap="medium")
focus = 1
if len(classes) > 2:
    label = "Class whose threshold moves"
    focus = right.selectbox(
        label, range(len(classes)), 0, lambda r: str(classes[r]), "class", **IN_URL
    )
tried = right.slider("Your threshold", 0.0, 1.0, 0.5, 0.01, key="alpha", **IN_URL)
curves = threshold_curves(outcome, focus)
with answer_slot:
    answer(
        curves.answer
        if settings.recipe
        else "Auto weighs its votes so that ½ is the threshold, which gives "
        f"{evaluation.error:.1%} error."
    )
with left:
    chart(threshold_figure(curves, tried), "threshold", curves.table)
with right:
    st.metric(f"Held-out error at {tried:.2f}", f"{curves.error_at(tried):.1%}")
    counts = curves.confusion_at(tried)
    chart(confusion_figure(counts, 270), "confusion", counts)
if not problem.holdout.is_fresh and settings.recipe:
    note("Each fold chooses its own threshold, and the line marks their mean. Yours holds for all.")
how_to_read(
    "A class is predicted when its share of the votes reaches the threshold α. The method picks "
    "the α with the lowest **training error**; the **held-out error** shows what each α would "
    "really give. The bars below are the held-out samples' vote shares: a good threshold lies "
    "between the heaps, which need not be at ½. Move yours to trade one kind of mistake for the "
    "other. Picking it by the held-out curve makes that error optimistic. With more than two "
    "classes, the share is taken against the strongest rival class."
)
