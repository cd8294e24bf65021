"""One setting of the study, as a table that sharpens while its repeats finish, and its answer."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.words import listed
from rpcore.parallel import run_tasks
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.design import KEPT, N_INFLUENTIAL, Cell, Design
from rpcore.study.selection import SELECTORS
from rpcore.study.summaries import TOLERANCE
from rpcore.study.trial import Trial

REPEATS = 20
AS_GOOD = 0.01  # errors that are closer than this to the lowest


def _stream(cells: list[Cell], repeats: int, n_jobs: int | None) -> Iterator[pd.DataFrame]:
    outcomes: dict[Trial, list[np.ndarray]] = {Trial(cell): [] for cell in cells}
    for repeat in range(repeats):
        # One round at a time, so that nothing runs on once the reader has left.
        latest = run_tasks(partial(Trial.run, repeat=repeat), list(outcomes), n_jobs, local=True)
        for runs, outcome in zip(outcomes.values(), latest, strict=True):
            runs.append(outcome)
        yield pd.DataFrame([row for t, runs in outcomes.items() for row in t.summarise(runs)])


def stream_error_curves(
    case: str = "A",
    blocks: str = "cbrt",
    correlation: float = 0.3,
    prior: float = 0.5,
    block_error: float = 0.15,
    n: int = 12,
    *,
    n_jobs: int | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """After each repeat, yield the table so far, with the rows that `run_study` would give.

    The `options` are `Design`'s dimensions, classifiers, selectors, repeats and seed.
    """
    defaults: dict[str, Any] = {"classifiers": tuple(CLASSIFIERS), "selectors": ()}
    design = Design(n=n, **defaults | options)
    correlation = 0.0 if blocks == "1" else correlation
    cells = design.cells_at(case, blocks, correlation, prior, block_error)
    return _stream(cells, design.repeats, n_jobs)


stream_noise_experiment = partial(
    stream_error_curves, dimensions=(N_INFLUENTIAL,), selectors=tuple(SELECTORS)
)
"""The same for 12 variables, alone and among 108 of noise."""


def error_curves_answer(curves: pd.DataFrame) -> str:
    """Say which classifiers do best at the largest p of a table from `stream_error_curves`."""
    last = curves[curves["p"] == curves["p"].max()]
    p, n, prior, bayes_error = last[["p", "n", "prior", "bayes_error"]].iloc[0]
    opening = f"With {p:,.0f} variables and {n:.0f} training rows"
    errors = last[last["classifier"] != "largest"].set_index("classifier")["error"].dropna()
    if errors.empty:
        return f"{opening}, none of these classifiers can be fitted."
    limits = f"Guessing gets {prior:.0%} wrong, and the lowest possible is {bayes_error:.1%}."
    if errors.min() > prior - TOLERANCE:
        return f"{opening}, no classifier clearly beats guessing. {limits}"
    best = [CLASSIFIERS[name].title for name in errors.index[errors < errors.min() + AS_GOOD]]
    verb = "does" if len(best) == 1 else "do"
    return f"{opening}, {listed(best)} {verb} best, down to {errors.min():.1%} error. {limits}"


def noise_answer(noise: pd.DataFrame) -> str:
    """Say how many influential variables each selector finds in `stream_noise_experiment`."""
    setting = noise[noise["n_noise"] > 0].iloc[0]
    kept, p = KEPT[0], setting["p"]
    width = p + setting["n_noise"]
    rows = noise[noise["selector"].isin(SELECTORS) & (noise["kept"] == kept)]
    found = rows.groupby("selector", sort=False)["found"].first()
    clauses = [
        f"{SELECTORS[name].title} {'is not applicable' if pd.isna(n) else f'finds {n:.1f}'}"
        for name, n in found.items()
    ]
    return (
        f"Keeping {kept} of {width} variables, chance finds {kept * p / width:.1f} of the {p} "
        f"influential ones on average{'; ' if clauses else ''}{' and '.join(clauses)}."
    )
