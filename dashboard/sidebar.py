"""The data, the model and the seed. A page gets those that `navigation.PAGES` lists for it."""

from dataclasses import replace

import streamlit as st

import address
import controls
import current
import session
import sources
from navigation import DATA, MODEL, SEED
from rpcore.analysis.choices import Model
from rpcore.data.examples import EXAMPLES
from rpcore.ensemble.recipe import PROJECTION_NAMES, Recipe
from rpcore.preparation.scaling import PREPROCESSING
from sources import LECTURE

BASES = {
    "auto": "Auto",
    "lda": "LDA",
    "qda": "QDA",
    "knn": "kNN",
    "random": "Random",
    "best": "Best",
}
SAVED = "saved"
ENSEMBLE_SIZES = 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000
CANDIDATES = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000


def _model(default: Model, is_simulated: bool, p: int | None, show: bool) -> Model:
    usual = default if isinstance(default, Recipe) else LECTURE
    bases, base = BASES, usual.base if isinstance(default, Recipe) else "auto"
    if not isinstance(default, Recipe | str):
        bases, base = {SAVED: "As saved"} | BASES, SAVED
    base = controls.segments(
        "Base classifier",
        bases,
        "base",
        base,
        show=show,
        width="stretch",
        help="**Auto** tries several ensembles, and combines what works. **LDA** draws a straight "
        "boundary, **QDA** a curved one, and **kNN** follows the nearest rows. **Random** draws "
        "one of those three for each projection, and **Best** keeps the best pair.",
    )
    if base in ("auto", SAVED):
        if show and base == "auto":
            st.caption("Auto sets d, B1, B2 and the projections. Pick a base to set them.")
        return default if base == SAVED else "auto"
    d = controls.slider("Projected dimension (d)", 1, max(20, usual.d), "d", usual.d, show=show)
    if show and p and d > p:
        st.caption(f"d is cut to the number of variables, {p}.")
    sizes = sorted({*ENSEMBLE_SIZES, usual.n_estimators})
    B1 = controls.steps("Ensemble size (B1)", sizes, "B1", usual.n_estimators, show=show)
    sizes = sorted({*CANDIDATES, usual.n_candidates})
    B2 = controls.steps("Candidates per block (B2)", sizes, "B2", usual.n_candidates, show=show)
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        projection = controls.select(
            "Projection type", PROJECTION_NAMES, "projection", usual.projection, show=show
        )
        key = "scaling" if is_simulated else "preprocessing"
        scaling = controls.select(
            "Preprocessing", PREPROCESSING, key, usual.preprocessing, show=show
        )
    return Recipe(base, projection, d, B2, scaling, B1)


def _seed(default: int, show: bool) -> int:
    return controls.number("Seed", 0, 2**31 - 1, "seed", default, show=show)


def draw(shown: tuple[str, ...]) -> None:
    """Draw the controls, and set what `current` gives. Trouble is shown above the page."""
    tab = session.tab()
    tab.shown = None
    with st.sidebar:
        data_slot, model_slot, seed_slot = (st.container(gap="xsmall") for _ in range(3))
        session.remember_browser()
    with seed_slot:
        tab.seed = _seed(0, SEED in shown)
    if DATA not in shown:
        return
    with data_slot:
        name = controls.select("Data", sources.TITLES, "data", also=address.forget_the_data)
    if name in EXAMPLES:
        source, default = sources.example(name), LECTURE
    else:
        with data_slot:
            simulation = sources.simulation_controls(name, tab.seed)
        source, default = sources.simulated(*simulation), replace(LECTURE, preprocessing="none")
    with model_slot:
        p = source and source.data.X.shape[1]
        model = _model(default, sources.is_simulated(name), p, MODEL in shown)
    tab.shown = source and current.choose(source, model, tab.seed)
