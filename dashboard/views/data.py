"""What was read, what was left out, and whether the classes can be predicted at all."""

import results
import streamlit as st
from reading_controls import labels_file_control, layout_controls, role_controls
from rpcore.evaluation.findings import measures, measures_note
from upload import draft_in_view

import session
from parts import answer, bullets, chart, how_to_read, literal, note
from rpcore.ensemble.members import FALLBACK
from rpcore.evaluation.result import with_shuffle_test
from rpcore.figures.performance import confusion_figure, roc_figure
from rpcore.study.rules import rules_of_thumb
from waiting import result_of

N_SHUFFLES = 39

state = session.state()
verdict_slot = st.container()
draft = draft_in_view()
is_accepted = draft is not None and state.accepted is not None and state.accepted[0] == draft
if draft:
    st.markdown(f"#### How {literal(draft.file.name)} was read")
    layout_controls(draft, state.table)
    labels_file_control(draft)
    if state.table:
        role_controls(
            draft, state.table, state.problem.dataset if state.problem and is_accepted else None
        )

problem, settings = results.current()
dataset, counts = problem.dataset, problem.class_counts
n, p = dataset.X.shape
if not is_accepted:
    st.markdown(f"#### {literal(dataset.name)}")
    if draft:  # the verdict must not seem to be about the file above
        verdict_slot = st.container()
    st.dataframe(dataset.X.iloc[:5, :7].assign(**{dataset.label: dataset.y[:5]}))
left, right = st.columns([1, 2], gap="medium")
left.dataframe(counts.rename(str).rename_axis("class").to_frame("samples"))
with right:
    facts = [f"{n:,} samples and {p:,} variables are in use.", *dataset.notes]
    if dataset.bayes_risk is not None:
        facts.append(
            f"No classifier can get below {dataset.bayes_risk:.1%} error (the Bayes risk)."
        )
    bullets(facts)
    if rules := rules_of_thumb(n, p, counts):
        with st.expander("Weihs and Kassner's rules of thumb for such data"):
            bullets(rules)

with verdict_slot:
    outcome = results.required(results.outcome(problem, settings))
    evaluation = outcome.evaluation
    answer(evaluation.verdict)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for name, value in measures(evaluation).items():
            st.metric(name, value, width="content")
    note(measures_note(evaluation))
    if set(outcome.recipes) == {FALLBACK} and not settings.recipe:
        note("There are too few subjects for Auto to choose, so this is one plain LDA ensemble.")
    if settings.recipe and not problem.origin.is_simulated:
        note("This is one ensemble's result. Auto, in the sidebar, finds the settings for you.")

st.markdown("#### Where the mistakes are")
left, right = st.columns(2, gap="medium")
with left:
    chart(confusion_figure(evaluation.confusion), "confusion", evaluation.confusion)
with right:
    chart(roc_figure(evaluation), "roc", evaluation.roc)
if evaluation.repeats > 1:
    note("The counts are means over the repeats of cross-validation.")
with st.expander("Each sample's held-out vote"):
    st.dataframe(evaluation.votes.round(3))

holdout = problem.holdout
shuffled = result_of(
    results.SHUFFLING,
    (problem, settings),
    lambda progress: with_shuffle_test(
        evaluation, settings.estimator(), N_SHUFFLES, results.ALL_CORES, progress
    ),
    core_seconds=N_SHUFFLES * settings.seconds(holdout.first_round()),
    button="Check against shuffled labels",
    on_request=True,
)
if shuffled:
    st.info(literal(shuffled.shuffle_verdict))
if settings.recipe is None and (model := results.final_model(problem, settings)):
    st.markdown("#### What Auto chose")
    st.markdown(model.describe())
    st.dataframe(
        model.choices(),
        hide_index=True,
        column_config={"weight": st.column_config.ProgressColumn(format="percent", step=0.01)},
    )
how_to_read(
    "Each sample is classified by a model that never saw it, nor any other row of its subject. "
    "The **interval** says how far the error could move with other subjects. **Balanced error** "
    "counts each class equally. **Sensitivity** is the share of the named class that is found, and "
    "**specificity** the share of the rest that is not mistaken for it. **AUC** is the chance that "
    "a sample of that class gets more of its votes than one of the rest: 0.5 is guessing. If you "
    "try many settings and report the best, the error flatters it; Auto does not have that flaw."
)
