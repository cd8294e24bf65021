"""A table of samples, in which a click shows why that sample got its vote share."""

from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from drawing.parts import chart, heading, note, say
from drawing.tables import clicked_row, draw_table
from rpcore.analysis.explanations import of_held_out_sample, of_new_samples
from rpcore.figures import explanation_figure
from rpcore.importance.sentences import explanation_answer
from rpcore.importance.shapley import Explanation
from rpcore.prediction.new_samples import Samples
from state import current, session
from state.jobs import Job
from state.waiting import of_analysis


def _draw(
    table: pd.DataFrame,
    explain: Callable[[int, Job], Explanation | None],
    key: Hashable,
    remark: str,
) -> None:
    widget = f"samples {hash((current.key(), key))}"
    row = clicked_row(draw_table(table, on_click="rerun", key=widget, height=290))
    if row is None:
        note("Click a sample to see why it got its vote.")
        return
    heading(f"Why sample {table.index[row]} got its vote")
    done = of_analysis("Explaining", lambda job: [explain(row, job)], key, table.index[row], row)
    if done and (found := done[0]):
        say(explanation_answer(found))
        chart(explanation_figure(found), "explanation", found.pushes.to_frame("push"))
        note(
            "A push is a Shapley value. It says what the model does, not what causes the class.",
            remark,
        )
    elif done:
        say("This sample is withheld, so there is no vote to explain.")


def draw_new(table: pd.DataFrame, new: Samples, key: Hashable, **options: Any) -> None:
    """`table` is that of `predict_samples(model, new, **options)`, and `key` stands for both."""
    if session.store().files.model is not None:
        draw_table(table, height=290)
        note("To see why a sample got its vote, open the project in place of the model file.")
        return
    analysis = current.analysis()

    def explain(row: int, job: Job) -> Explanation | None:
        model = analysis.fitted_model(with_list=False, progress=job.progress)
        return of_new_samples(analysis.steps, model, new, slice(row, row + 1), **options)[1][0]

    _draw(table, explain, key, "")


def draw_held_out(table: pd.DataFrame) -> None:
    """`table` has some rows of the evaluation's `votes`."""
    steps = current.analysis().steps
    remark = "The model was refitted without this sample, so its vote can differ from the table's."
    _draw(table, lambda row, _: of_held_out_sample(steps, table.index[row]), "held out", remark)
