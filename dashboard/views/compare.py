"""Our ensembles beside their peers, on the same rows."""

import streamlit as st

from drawing.opening import bad_verdict
from drawing.parts import GUIDES, answer, bullets, chart, heading, how_to_read, note
from drawing.tables import draw_table
from rpcore.data.examples import published_for
from rpcore.figures import comparison_figure
from settings import controls
from state import current
from state.waiting import of_analysis

analysis = current.analysis()
data, is_simulated = analysis.data, analysis.test is not None
published, n = published_for(data), len(data.y)
result_slot, size = st.container(gap="xsmall"), n
if len(published) and not is_simulated:
    sizes = {size: f"{size} rows, as in the paper" for size in published["n"].tolist()}
    size = controls.select("Training rows", {n: "Cross-validation"} | sizes, "training", width=320)
training_size = None if size == n else size

with result_slot:
    comparison = of_analysis(
        "Comparing the methods",
        lambda job: analysis.compare(
            training_size=training_size, progress=job.progress, early=job.early
        ),
        training_size,
    )
    if comparison:
        bad_verdict(comparison.finished.get(comparison.reference))
        answer(comparison.answer)
        table = comparison.table
        chart(comparison_figure(comparison, data.bayes_risk), "comparison", table)
        draw_table(table.dropna(subset="error"), height="content")
        failed = table["note"][table["error"].isna()]
        bullets(f"{name} cannot run. {why}" for name, why in failed.items())
        for result in list(comparison.finished.values())[:1]:
            note(
                f"All methods are measured on {result.holdout.description}.",
                "With another training set, the order can change." * is_simulated,
                f"A difference is from {comparison.reference}, give or take its margin (95%).",
                current.model_note(),
            )

if len(paper := published[published["n"] == size]):
    heading(f"Cannings and Samworth's figures at n = {size}")
    columns = {"error_percent": "error (%)", "standard_error": "standard error"}
    figures = paper.set_index("method")[list(columns)].sort_values("error_percent")
    st.dataframe(figures.rename(columns=columns), height="content", width="content")
    note("Means of 100 training sets, with the peers' R packages. RP-QDA5 is QDA with d = 5.")
elif data.call and data.call.function == "simulate":
    note("The paper's own figures appear here at p = 100, equal classes, and n = 50, 200 or 1000.")
how_to_read(GUIDES["compare"])
