"""Fig. 3: where to cut the vote."""

import streamlit as st

import address
import controls
import current
from parts import answer, chart, how_to_read, note
from rpcore.figures import confusion_figure, threshold_figure
from waiting import of_analysis, required

HUNDREDTHS = [step / 100 for step in range(101)]

analysis = current.analysis()
with st.container(gap="xsmall"):
    result = required(current.evaluation())
    classes, focus = result.classes.tolist(), result.working_point.positive
    answer_slot = st.container(gap="xsmall")
    left, right = st.columns([5, 2], gap="medium")
    if focus is None:
        with right:
            names = analysis.class_counts.index.tolist()
            focus = classes.index(controls.select("Class whose threshold moves", names, "class"))
    curves = required(
        of_analysis(
            "Trying each threshold", lambda _: analysis.views.threshold_curves(focus), focus
        )
    )
with answer_slot:
    answer(curves.answer)
    current.headline(result)
with right, st.container(gap="xsmall"):
    tried = controls.steps(
        "Your threshold",
        sorted({*HUNDREDTHS, curves.chosen}),
        "alpha",
        curves.chosen,
        format_func=lambda cut: f"{cut:.2f}" if cut in HUNDREDTHS else f"{cut:.3f} (chosen)",
    )
    st.markdown(f"Held-out error at {tried:.2f}: **{curves.error_at(tried):.1%}**")
    counts = curves.confusion_at(tried)
    chart(confusion_figure(counts, 200 if len(classes) < 4 else None), "confusion", counts)
    adopted = {"positive": classes[focus], "rule": "threshold", "cut": tried, "alpha": None}
    st.button(
        "Adopt this threshold",
        help="The verdict, the predictions, the saved model and the report will use it.",
        on_click=address.write,
        args=(adopted,),
        disabled=result.working_point.rule == "threshold" and tried == curves.chosen,
        width="stretch",
    )
with left:
    chart(threshold_figure(curves, tried), "threshold", curves.table)
note(curves.remark)
how_to_read(
    "A class is predicted when its share of the votes reaches the threshold α. The method picks "
    "the α with the lowest **training error**; the **held-out error** shows what each α would "
    "really give. The bars below are the held-out samples' vote shares: a good threshold lies "
    "between the heaps, which need not be at ½. Move yours to trade one kind of mistake for the "
    "other. Picking it by the held-out curve makes that error optimistic. With more than two "
    "classes, the share is taken against the strongest rival class."
)
