"""The data, the model and the seed. A page gets those that `navigation.PAGES` lists for it."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from drawing.parts import GUIDES
from rpcore.analysis.choices import Model
from rpcore.data.examples import EXAMPLES
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.inspection.ensemble_size import STEPS
from rpcore.preparation.scaling import PREPROCESSING
from settings import controls, navigation, sources
from settings.navigation import DATA, MODEL, SEED
from settings.sources import LECTURE, Source
from state import address, current, session
from state.waiting import failure, stop
from uploading import uploads
from uploading.reading_controls import classes_control, doubt_the_label, label_control

BASES = {"auto": "Auto"} | {base: name.removesuffix(" base") for base, name in BASE_NAMES.items()}
SAVED = "saved"
ENSEMBLE_SIZES = 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000
_seed = partial(controls.number, "Seed", 0, 2**31 - 1, "seed")


def _model(default: Model, is_simulated: bool, p: int | None, show: bool) -> Model:
    """Draw the ensemble's controls, which open on the `default`."""
    usual = default if isinstance(default, Recipe) else LECTURE
    bases, base = BASES, usual.base if isinstance(default, Recipe) else "auto"
    if not isinstance(default, Recipe | str):
        bases, base = {SAVED: "As saved"} | BASES, SAVED
    label, guide = "Base classifier", GUIDES["bases"]
    base = controls.segments(label, bases, "base", base, show=show, apart=True, help=guide)
    if base in ("auto", SAVED):
        if show and base == "auto":
            st.caption("Auto sets d, B1, B2 and the projections. Pick a base to set them.")
        return default if base == SAVED else "auto"
    d = controls.slider("Projected dimension (d)", 1, max(20, usual.d), "d", usual.d, show=show)
    if show and p and d > p:
        st.caption(f"d is cut to the number of variables, {p}.")
    sizes = sorted({*ENSEMBLE_SIZES, usual.n_estimators})
    B1 = controls.steps("Ensemble size (B1)", sizes, "B1", usual.n_estimators, show=show)
    sizes = sorted({*STEPS, usual.n_candidates})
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


def _own_files(slot: str) -> None:
    """List the study's files, and offer its label."""
    found, has_project = session.tab().reading, session.store().files.project is not None
    if slot == "study":
        uploads.list_files("project" if has_project else slot)
    if found and found.table:
        label_control(slot, found.table, found.data and found.data.label)


def _classes_and_ways_out(slot: str, path: str, place: DeltaGenerator) -> None:
    """Offer the classes and any remedy. This comes last, once any failure is known."""
    if (found := session.tab().reading) is None:
        return
    has_failed = bool(found.trouble or failure(current.PREPARING))
    with place:
        if found.table:
            classes_control(slot, found, has_failed)
        if has_failed and path != "data":
            navigation.link("data", "Correct how the file is read")
    if has_failed and found.table and not found.is_sheet:
        doubt_the_label(found)


def draw(path: str) -> bool:
    """Draw the controls, and set what `current` gives. Return False if a file is needed first."""
    tab, shown = session.tab(), navigation.PAGES[path].controls
    tab.shown = tab.reading = None
    with st.sidebar:
        slots = [st.container(gap="xsmall") for _ in range(5)]
        file_slot, data_slot, model_slot, point_slot, seed_slot = slots
        if navigation.PAGES[path].section == navigation.ANALYSIS:  # the classes before the model
            model_slot, point_slot = point_slot, model_slot
        elif path != "threshold":  # a lecturer needs the seed sooner
            seed_slot, point_slot = point_slot, seed_slot
        session.remember_browser()
    if DATA in shown and not uploads.place_dropped():
        stop()
    files = session.store().files
    if files.model and path in navigation.USING_A_MODEL:
        with file_slot:
            uploads.list_files("model")
            st.caption("This page uses the saved model. Remove it to use your analysis.")
        return True
    if DATA not in shown:
        with seed_slot:
            tab.seed = _seed(0, show=SEED in shown)
        return True
    with data_slot:
        name = controls.select(
            "Data", sources.TITLES, "data", "model 1", also=address.forget_the_data
        )
    if name == address.OWN and not (files.project or files.study.table):
        return False
    if path == "data":
        with file_slot:
            more = "Your own file: add a sheet, or correct it" if name == address.OWN else None
            uploads.drop_zone(more or "Your own file", "study")

    source: Source | None = None
    default: Model = LECTURE
    slot = "study" if name == address.OWN else "example"
    if name in (address.OWN, address.STUDY):
        source = uploads.source(slot)
        with data_slot:
            _own_files(slot)
        if source is None:
            _classes_and_ways_out(slot, path, data_slot)
            return True
        default = source.defaults.model
    with seed_slot:
        tab.seed = _seed(source.defaults.random_state if source else 0, show=SEED in shown)
    if name in EXAMPLES:
        source = sources.example(name)
    elif sources.is_simulated(name):
        with data_slot:
            simulation = sources.simulation_controls(name, tab.seed)
        source, default = sources.simulated(*simulation), replace(LECTURE, preprocessing="none")
    with model_slot:
        p = source.data.X.shape[1] if source else None
        model = _model(default, sources.is_simulated(name), p, MODEL in shown)
    tab.shown = source and current.choose(source, model, tab.seed, shown, point_slot)
    _classes_and_ways_out(slot, path, data_slot)
    return True
