"""Our ensembles beside their peers, on the same rows."""

import results
import streamlit as st
from rpcore.evaluation.settings import Settings

from parts import IN_URL, answer, bullets, chart, how_to_read, note, percent_columns
from rpcore.evaluation.comparison import Comparison, peer_seconds, stream_comparison
from rpcore.figures.comparison import comparison_figure
from waiting import result_of

problem, settings = results.current()
holdout, published, n = problem.holdout, problem.published(), len(problem.data.y)
result_slot = st.container()
if len(published) and not problem.origin.is_simulated:
    sizes = {n: "Cross-validation"} | {
        size: f"{size} rows, as in the paper" for size in published["n"]
    }
    size = st.selectbox(
        "Training rows", sizes, 0, sizes.__getitem__, "training", width=320, **IN_URL
    )
    holdout, n = (holdout, n) if size == n else (holdout.with_training_size(size), size)


def show(comparison: Comparison) -> None:
    answer(comparison.answer)
    table = comparison.table
    chart(comparison_figure(comparison, problem.dataset.bayes_risk), "comparison", table)
    names = {
        "difference": f"error less {comparison.reference}'s",
        "margin": "± (95%)",
        "seconds": "seconds a fit",
    }
    shown = table.dropna(subset="error").round(3).round({"seconds": 2}).rename(columns=names)
    st.dataframe(
        shown, height="content", placeholder="", column_config=percent_columns(*shown.columns[:5])
    )
    bullets(
        [f"{name} cannot run. {why}" for name, why in table["note"][table["error"].isna()].items()]
    )
    single = " With another training set, the order can change." * holdout.is_fresh
    note(f"All methods are measured on {holdout.description}.{single}")


current = settings.estimator() if settings.recipe else None
scaling = "none" if problem.origin.is_simulated else "standardise"
if settings.recipe:
    scaling = settings.recipe.preprocessing
with result_slot:
    found = result_of(
        "Comparing the methods",
        (problem, settings, n),
        lambda progress: stream_comparison(
            current, holdout, preprocessing=scaling, n_jobs=results.ALL_CORES, progress=progress
        ),
        core_seconds=Settings(None).seconds(holdout)
        + peer_seconds(holdout)
        + settings.seconds(holdout) * bool(current),
        button="Compare with Auto and twelve other methods",
        show=show,
    )

if len(paper := published[published["n"] == n]):
    st.markdown(f"#### Cannings and Samworth's figures at n = {n}")
    columns = {"error_percent": "error (%)", "standard_error": "standard error"}
    table = paper.set_index("method")[list(columns)].sort_values("error_percent")
    st.dataframe(table.rename(columns=columns), height="content", width="content")
    note(
        "Their means over 100 training sets, for methods that we do not run too. RP-QDA5 is QDA "
        "with d = 5."
    )
elif problem.origin.function == "simulate":
    note("The paper's own figures appear here at p = 100, equal classes, and n = 50, 200 or 1000.")
how_to_read(
    "Every method trains and is tested on the same rows. Peers get the sidebar's preprocessing, "
    "and tune themselves inside the training rows. Intervals that overlap do not settle a "
    "comparison, because methods tend to miss the same samples: the paired difference in the "
    "table does. With a dozen methods, one may look clearly better or worse by luck alone."
)
