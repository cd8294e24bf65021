"""Fig. 2: how many winners the vote needs."""

from collections.abc import Iterator

import results

from parts import answer, chart, how_to_read, note
from rpcore.figures.ensemble_size import ensemble_size_figure
from rpcore.inspection.ensemble_size import N_ENSEMBLES, SizeCurves, size_curves
from rpcore.parallel import Progress
from waiting import result_of

problem, settings = results.current()
recipes, holdout = results.split_recipes(problem, settings), problem.holdout.first_round()
(train, test), p = holdout.splits[0], len(problem.data.variables)


def work(progress: Progress) -> Iterator[SizeCurves]:
    for curves in size_curves(recipes, holdout, settings.seed, results.ALL_CORES):
        progress(len(curves.errors), N_ENSEMBLES)
        yield curves


def show(curves: SizeCurves) -> None:
    curves = curves.up_to(recipes[0].n_estimators)
    answer(curves.answer)
    name = f"Mean of {len(curves.errors)} ensembles"
    figure = ensemble_size_figure(
        {name: curves}, holdout.majority_error, problem.dataset.bayes_risk
    )
    chart(figure, "ensemble size", curves.table)
    remarks = [f"Measured on {holdout.description}."]
    if settings.recipe is None:
        remarks.append("For Auto, these are the ensembles of its leading member in each split.")
    note(" ".join(remarks))


result_of(
    "Fitting independent ensembles",
    (problem, settings.of_any_size()),
    work,
    core_seconds=N_ENSEMBLES * len(holdout.splits) * recipes[0].seconds(len(train), p, len(test)),
    button=f"Fit {N_ENSEMBLES} independent ensembles",
    size=settings.n_estimators,
    patience=0.7,
    show=show,
)
how_to_read(
    "Each ensemble sees the same training rows but draws its own projections, so the band shows "
    "only the luck of the draw. More winners cannot overfit: once the line is flat and the band "
    "thin, a larger B1 merely costs time. To get lower, change the base classifier, d or B2."
)
