"""The verdict, the samples before any model, and how the file was read."""

import streamlit as st

from drawing import measures
from drawing.downloads import download
from drawing.parts import GUIDES, answer, bullets, chart, heading, how_to_read, literal, note, say
from rpcore import Analysis, figures
from rpcore.data.example_study import example_study
from rpcore.evaluation.verdict import measures_note
from rpcore.figures.style import with_height
from rpcore.inspection.samples import SampleCheck
from rpcore.variables.sentences import ranking_answer
from settings import choices
from settings.navigation import link, next_step
from state import address, current, session
from state.waiting import is_finished, of_analysis
from uploading import project, reading_controls, roles_table, uploads

HEIGHT = 290  # of the figures, so that they share a small screen with the verdict

found, shown = session.tab().reading, session.tab().shown
is_project = bool(shown and shown.source.project)
slot = uploads.TRIMMING if is_project else "study" if address.is_own() else "example"


def draw_verdict() -> None:
    verdict_slot, list_slot = st.container(gap="xsmall"), st.container()
    with list_slot:
        ranking = current.variables(patience=0)
    with verdict_slot:
        if result := current.evaluation(early=True):
            with st.container(gap=None):
                answer(result.headline)
                say("So far:" * (not is_finished(current.EVALUATING)), result.details)
            measures.draw_measures(result)
            note(measures_note(result), current.model_note())
    if ranking is not None:
        with list_slot.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.markdown(f"**{literal(ranking_answer(ranking))}**")
            link("variables", ":violet[See the list :material/arrow_forward:]")


def leave_out(names: list[str]) -> None:
    earlier = uploads.draft_in(slot).keywords.get("leave_out_samples", ())
    uploads.choose(slot, {"leave_out_samples": [*earlier, *names]})


def draw_samples(analysis: Analysis, check: SampleCheck) -> None:
    drawn = [("samples by class", figures.components_figure(check))]
    colour_by = "batch" if "batch" in check.table else "class"
    if colour_by == "batch":
        drawn.append(("samples by batch", figures.components_figure(check, "batch")))
    if "mean log2 as read" in check.table:
        sizes = figures.size_factors_figure(check, colour_by)  # the figure before it has the legend
        drawn.append(("size factors", sizes.update_layout(showlegend=False, margin_t=25)))
    places = [*st.columns(2, gap="medium"), *st.columns(2, gap="medium")]
    for i, (name, figure) in enumerate(drawn):
        with places[i]:
            chart(with_height(figure, HEIGHT + 40 * (i > 1)), name, check.table)
    with places[len(drawn)] if len(drawn) % 2 else st.container():
        n, p = analysis.plan.data.X.shape
        counts = ", ".join(f"{k:,} of '{name}'" for name, k in analysis.class_counts.items())
        heading("The samples, before any model")
        in_use = f"{n:,} samples and {p:,} variables are in use: {counts}."
        bullets([in_use, check.answer, *check.remarks])
        if check.outliers and (found or is_project):
            label = "Leave out " + ("that sample" if len(check.outliers) == 1 else "those samples")
            st.button(label, on_click=leave_out, args=(list(map(str, check.outliers)),))


def draw_reading() -> None:
    assert found
    file = uploads.draft_in(slot).table
    heading(f"How {file.name if file else 'the file'} was read")
    table, data = found.table, found.data
    if slot == "study":
        uploads.draw_jobs()
    if data and data.roles:
        roles_table.draw(slot, found, data.roles)
    elif table:
        reading_controls.draw_corner(table)
    if table:
        roles_table.draw_picker(slot, table, data and data.roles)
        reading_controls.row_controls(slot, found)
        asked = [q.text for q in data.roles.questions if q.answers] if data and data.roles else []
        bullets(each for each in (data or table).notes if not each.startswith(("Left out", *asked)))
        reading_controls.draw_unmatched(table)
    with st.expander("The file's layout", expanded=not data):
        reading_controls.layout_controls(slot, found)
        if table and data:
            reading_controls.draw_corner(table)
    if slot == "example":
        note("rpcore simulated these data. The files show what yours may look like.")
        with st.container(horizontal=True):
            for each in example_study():
                download(literal(each.name), each.name, each.data, type="tertiary")


def draw_facts(analysis: Analysis) -> None:
    data = analysis.data
    heading(data.name)
    bullets(data.notes)
    if data.bayes_risk is not None:
        say(f"No classifier can get below {data.bayes_risk:.1%} error (the Bayes risk).")
    st.dataframe(data.X.iloc[:5, :7].assign(**{data.label: data.y[:5]}))
    if data.roles:
        roles_table.draw(slot, None, data.roles)
    if is_project:
        project.draw_controls()


with st.container(gap="xsmall"):
    if shown:
        analysis = shown.analysis
        reading_controls.ask_a_question()
        draw_verdict()
        check = of_analysis("Looking at the samples", lambda _: analysis.check(), patience=0.5)
        with st.container():
            if check:
                draw_samples(analysis, check)
        with st.container(horizontal=True):
            if (source := current.source()).test is None and choices.adjustable(source):
                choices.adjusting(source, tuple(check.going_with_class if check else ()), show=True)
            if source.test is None:
                choices.normalising(source, show=True)

if found:
    draw_reading()
elif shown:
    draw_facts(analysis)
if shown:
    how_to_read(
        f"{GUIDES['measures']} If you try many settings and report the best, the error flatters "
        "it; Auto does not have that flaw. The **principal components** are the two directions in "
        "which the samples differ most, whatever their classes."
    )
    next_step("which variables matter?")
