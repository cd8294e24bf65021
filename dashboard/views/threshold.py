"""The paper's Fig. 3: where to cut the vote."""

import streamlit as st

from drawing.method_pages import headline, opening, verdict
from drawing.parts import GUIDES, answer, chart, how_to_read, literal
from rpcore.figures import confusion_figure, threshold_figure
from settings import controls
from state import address, current

MOST_CLASSES_BESIDE = 3  # a larger confusion matrix goes below the figure
HUNDREDTHS = [step / 100 for step in range(101)]

analysis = current.analysis()
with st.container(gap="xsmall"):
    verdict_slot, answer_slot = opening()
    classes, focus = analysis.plan.data.classes.tolist(), analysis.steps.point.positive
    left, right = st.columns([2, 1], gap="medium")
    if focus is None:
        with right:
            names = analysis.class_counts.index.tolist()
            focus = classes.index(controls.select("Class whose threshold moves", names, "class"))
    with answer_slot:
        curves, so_far = current.picture(
            "Counting the votes", lambda views, *more: views.threshold_curves(focus, *more), focus
        )
result = curves.evaluation
height = verdict(verdict_slot, None if so_far else result, 440)
has_long_names = any(len(str(name)) > 6 for name in classes)
with answer_slot:
    answer(curves.answer, so_far and "So far")
    headline(result, so_far)
with right, st.container(gap="xsmall"):
    tried = controls.steps(
        "Your threshold",
        sorted({*HUNDREDTHS, curves.chosen}),
        "alpha",
        curves.chosen,
        format_func=lambda cut: f"{cut:.2f}" if cut in HUNDREDTHS else f"{cut:.3f} (chosen)",
    )
    is_in_use = tried == curves.chosen
    error, counts = curves.outcome(tried)
    found = counts.loc[classes[focus], classes[focus]] / counts.loc[classes[focus]].sum()
    st.markdown(
        f"Held-out {result.judged_name} {'as chosen' if is_in_use else f'at {tried:.2f}'}: "
        f"**{error:.1%}**, with **{found:.1%}** of '{literal(classes[focus])}' found"
    )
    st.button(
        "Adopt this threshold",
        help="The verdict, the predictions, the saved model and the report will use it.",
        on_click=address.write,
        args=({"positive": classes[focus], "rule": "threshold", "cut": tried, "alpha": None},),
        disabled=is_in_use,
        width="stretch",
    )
    if len(classes) <= MOST_CLASSES_BESIDE:
        figure = confusion_figure(counts, 240).update_xaxes(tickangle=-30 * has_long_names)
        chart(figure, "confusion", counts)
if len(classes) > MOST_CLASSES_BESIDE:
    chart(confusion_figure(counts), "confusion", counts)
with left:
    chart(threshold_figure(curves, tried).update_layout(height=height), "threshold", curves.table)
how_to_read(GUIDES["threshold"])
