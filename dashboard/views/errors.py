"""Where the mistakes fall, how they are weighed, and how far the error can be trusted."""

import streamlit as st

from drawing import applying, explaining, measures
from drawing.parts import GUIDES, answer, chart, heading, how_to_read, literal, note, say
from drawing.tables import draw_table
from rpcore import figures
from rpcore.evaluation.verdict import measures_note, shown
from rpcore.export.findings import batch_remark
from rpcore.figures.performance import FEW_CLASSES
from rpcore.figures.style import with_height
from settings import controls
from settings.navigation import link, next_step
from state import current
from state.waiting import failure, is_finished, of_analysis, required

N_SHUFFLES = 39  # the fewest that can give p = 0.025
BY_BATCH = "Holding whole batches out"
HEIGHT = 320

analysis = current.analysis()
with st.container(gap="xsmall"):
    result = required(current.evaluation(early=True))
    is_complete = is_finished(current.EVALUATING)
    answer(result.verdict if result.warning else result.details, "" if is_complete else "So far")
    measures.draw_measures(result)
    is_large = len(result.classes) > FEW_CLASSES  # then each figure needs the page's whole width
    left, right = (st.container(), st.container()) if is_large else st.columns(2, gap="medium")
    with left:
        figure = figures.confusion_figure(result.confusion, 400 if is_large else HEIGHT)
        chart(figure, "confusion", result.confusion)
    with right:
        figure = with_height(figures.roc_figure(result), 400 if is_large else HEIGHT)
        chart(figure, "roc", result.roc)
    note(measures_note(result), current.model_note())

left, right = st.columns(2, gap="medium")
with left:
    heading("Is a vote share a probability?")
    chart(figures.calibration_figure(result), "calibration", result.calibration)
with right:
    heading("How often is a call right?")
    if result.positive is None:
        say("Choose a class to detect, to see its predictive values.")
    else:
        whose = literal(f"'{result.positive}'")
        counts = analysis.class_counts
        here = min(max(round(100 * float(counts[result.positive] / counts.sum()), 1), 0.1), 99.9)
        label = f"Prevalence of {whose} where the model will be used (%)"
        prevalence = controls.number(
            label, 0.001, 99.999, "prevalence", here, step=1.0, format="%g"
        )
        positive, negative = result.predictive_values(prevalence / 100)
        with st.container(horizontal=True):
            st.metric("Positive predictive value", shown("share", positive))
            st.metric("Negative predictive value", shown("share", negative))
        note(
            f"The first is how often a call of '{result.positive}' is right, and the second how "
            "often any other call rightly rules it out. They are as uncertain as the sensitivity "
            "and the specificity."
        )
    link("threshold", ":violet[Trade one kind of mistake for the other :material/arrow_forward:]")

heading("The samples that are misclassified most often")
missed = result.misclassified
if result.warning:
    say("The model has shown no skill, so its mistakes say nothing about any sample.")
elif len(missed):
    explaining.draw_held_out(missed)
    note(
        "Each sample is held out several times. 'misclassified' is how often it was wrong, and "
        "'predicted' what it was called most often, which can be its own class."
        * (result.repeats > 1),
        "A sample that is always wrong, by a wide vote, may have the wrong label.",
    )
else:
    say("No held-out sample was misclassified.")

if is_complete:
    heading("Further checks")
    if analysis.plan.folds.covariates.batch_names:
        by_batch = of_analysis(
            BY_BATCH,
            lambda job: analysis.evaluate(by_batch=True, progress=job.progress),
            patience=0.3,
            quiet=True,
        )
        say(batch_remark(by_batch) if by_batch else failure(BY_BATCH))
    shuffled = of_analysis(
        "Shuffling labels",
        lambda job: analysis.evaluate(n_shuffles=N_SHUFFLES, progress=job.progress),
        button="Check against shuffled labels",
    )
    say(shuffled.shuffle_verdict if shuffled else None)
    if analysis.choices.model == "auto":
        heading("What Auto chose")
        if using := applying.fitted(with_list=False):
            say(using.model.describe())
            draw_table(using.model.choices(), hide_index=True)
how_to_read(GUIDES["measures"], GUIDES["errors"])
next_step("classify new samples")
