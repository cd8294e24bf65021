"""One setting of the study, as a table that sharpens while its repeats finish."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rpcore.data.weihs_kassner import BlockModel, require_count
from rpcore.parallel import stream_tasks
from rpcore.study.classifiers import CLASSIFIERS
from rpcore.study.design import DIMENSIONS, N_INFLUENTIAL, N_NOISE, Cell, block_size
from rpcore.study.selection import SELECTORS
from rpcore.study.trial import Trial

REPEATS = 20


def _stream(cells: list[Cell], repeats: int, n_jobs: int | None) -> Iterator[pd.DataFrame]:
    require_count("The number of repeats", repeats, 1)
    outcomes: dict[Trial, list[np.ndarray]] = {Trial(cell): [] for cell in cells}

    def run_next(trial: Trial) -> np.ndarray:
        return trial.run(len(outcomes[trial]))

    for _ in range(repeats):
        # One round at a time, so that nothing runs on once the reader has left.
        latest = list(stream_tasks(run_next, list(outcomes), n_jobs, local=True))
        for runs, outcome in zip(outcomes.values(), latest, strict=True):
            runs.append(outcome)
        yield pd.DataFrame([row for t, runs in outcomes.items() for row in t.summarise(runs)])


def _model(
    case: str, blocks: str, correlation: float, prior: float, error: float, p: int, n_noise: int
) -> BlockModel:
    correlation = 0.0 if blocks == "1" else correlation
    return BlockModel(case, p, block_size(blocks, p), correlation, prior, error, n_noise)


def stream_error_curves(
    case: str = "A",
    blocks: str = "cbrt",
    correlation: float = 0.3,
    prior: float = 0.5,
    block_error: float = 0.15,
    n: int = 12,
    *,
    dimensions: Sequence[int] = DIMENSIONS,
    classifiers: Sequence[str] = tuple(CLASSIFIERS),
    repeats: int = REPEATS,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Iterator[pd.DataFrame]:
    """After each repeat, the table so far: a row for each p and classifier, as in `run_study`."""
    models = [_model(case, blocks, correlation, prior, block_error, p, 0) for p in dimensions]
    cells = [Cell(model, blocks, n, tuple(classifiers), (), seed) for model in models]
    return _stream(cells, repeats, n_jobs)


def stream_noise_experiment(
    case: str = "A",
    blocks: str = "cbrt",
    correlation: float = 0.3,
    prior: float = 0.5,
    block_error: float = 0.15,
    n: int = 12,
    *,
    selectors: Sequence[str] = tuple(SELECTORS),
    classifiers: Sequence[str] = tuple(CLASSIFIERS),
    repeats: int = REPEATS,
    seed: int = 0,
    n_jobs: int | None = None,
) -> Iterator[pd.DataFrame]:
    """After each repeat, the table so far for 12 variables alone and among 108 of noise."""
    clean, noisy = (
        _model(case, blocks, correlation, prior, block_error, N_INFLUENTIAL, n_noise)
        for n_noise in (0, N_NOISE)
    )
    cells = [
        Cell(clean, blocks, n, tuple(classifiers), (), seed),
        Cell(noisy, blocks, n, tuple(classifiers), tuple(selectors), seed),
    ]
    return _stream(cells, repeats, n_jobs)
