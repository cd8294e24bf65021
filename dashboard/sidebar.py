"""The data and the method: the same controls on every page, and all in the URL."""

from typing import Any

import streamlit as st

import session
import upload
from block_model import block_model_controls
from parts import IN_URL, complain
from rpcore.data.examples import EXAMPLES
from rpcore.data.origin import Origin
from rpcore.data.simulation import MODELS
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.ensemble.warm_up import compile_kernels
from rpcore.evaluation.problem import Problem
from rpcore.evaluation.settings import Settings
from rpcore.preparation.scaling import PREPROCESSING
from rpcore.study.design import block_size
from upload import OWN
from waiting import job_for

BLOCKS = "blocks"
SOURCES = {
    **{f"model {number}": model.title for number, model in MODELS.items()},
    BLOCKS: "Weihs and Kassner's blocks",
    **{name: example.title for name, example in EXAMPLES.items()},
    OWN: "Your own file",
}
ENSEMBLE_SIZES = 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000
CANDIDATES = 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    compile_kernels()


def _choose(label: str, options: dict[str, str], key: str, default: str, **more: Any) -> str:
    index = list(options).index(default)
    return st.selectbox(label, options, index, options.__getitem__, key, **IN_URL, **more)


def _simulated(source: str, seed: int) -> Origin:
    left, right = st.columns(2)
    n = left.number_input("Rows (n)", 10, 100_000, 200, 50, key="n", **IN_URL)
    p = right.number_input("Variables (p)", 2, 20_000, 10, 10, key="p", **IN_URL)
    if source == BLOCKS:
        with st.expander("Blocks and correlation"):
            case, blocks, correlation, prior, error = block_model_controls("data_")
        model = {"case": case, "block_size": block_size(blocks, p), "correlation": correlation}
        return Origin.of(
            "make_weihs_kassner",
            **model,
            n=n,
            p=p,
            prior=prior,
            block_error=error,
            random_state=seed,
        )
    return Origin.of(
        "simulate",
        model=int(source[-1]),
        n=n,
        p=p,
        prior=session.control("prior") or 0.5,
        random_state=seed,
    )


def _built_in(source: str, seed: int) -> tuple[Problem | None, str | None]:
    try:
        origin = (
            Origin.of("load_example", name=source)
            if source in EXAMPLES
            else _simulated(source, seed)
        )
    except ValueError as error:
        return None, str(error)
    job = job_for(
        "Preparing the data", (origin, seed), lambda _: Problem.pose(origin, seed), patience=10
    )
    return (job.value, job.error) if job else (None, None)


def _recipe(is_real: bool) -> Recipe | None:
    bases = BASE_NAMES | {"auto": "Auto"}
    base = st.segmented_control(
        "Base classifier",
        bases,
        default="qda",
        required=True,
        format_func=bases.__getitem__,
        key="base",
        help="LDA draws a straight boundary, QDA a curved one, and kNN follows the nearest rows. "
        "Auto tries them all with several types of projection, and combines what works.",
        width="stretch",
        **IN_URL,
    )
    fixed: dict[str, Any] = {"disabled": base == "auto", **IN_URL}
    method: dict[str, Any] = {
        "base": base,
        "projection": _choose(
            "Projection type", PROJECTION_NAMES, "projection", "gaussian", disabled=base == "auto"
        ),
        "d": st.slider("Projected dimension (d)", 1, 20, 2, key="d", **fixed),
        "n_estimators": st.select_slider(
            "Ensemble size (B1)", ENSEMBLE_SIZES, 200, key="B1", **fixed
        ),
        "n_candidates": st.select_slider(
            "Candidates per block (B2)", CANDIDATES, 200, key="B2", **fixed
        ),
    }
    key, default = ("preprocessing", "standardise") if is_real else ("scaling", "none")
    preprocessing = _choose("Preprocessing", PREPROCESSING, key, default, disabled=base == "auto")
    return None if base == "auto" else Recipe(**method, preprocessing=preprocessing)


def _leave_upload() -> None:
    session.state().awaits_upload = False


def draw(is_data_page: bool) -> None:
    """Set the session's problem and settings. Trouble with the data is shown above the page."""
    state = session.state()
    with st.sidebar:
        source_slot, detail_slot, method_slot, file_slot = (
            st.container(gap="xsmall") for _ in range(4)
        )
        left, right = st.columns(2)
    seed = left.number_input("Seed", 0, 1_000_000, 0, key="seed", **IN_URL)
    # The upload comes first, since it may change the source before that control is drawn.
    with file_slot:
        own = upload.draw(seed, detail_slot)
    if state.awaits_upload and state.accepted and state.accepted[0] == state.draft:
        state.awaits_upload = False
        session.set_controls({"data": OWN})
    with source_slot:
        source = _choose("Data", SOURCES, "data", "model 1", on_change=_leave_upload)
    if source.startswith("model"):
        right.number_input("Share of class 1", 0.05, 0.95, 0.5, 0.05, key="prior", **IN_URL)
    with detail_slot:
        state.problem, trouble = (own, None) if source == OWN else _built_in(source, seed)
    with method_slot:
        recipe = _recipe(is_real=source == OWN or source in EXAMPLES)
        if recipe and state.problem and recipe.d > (p := len(state.problem.data.variables)):
            st.caption(f"d is cut to the number of variables, {p}.")
    state.settings = Settings(recipe, seed)
    with st.container():  # always there, so that the page's own elements keep their places
        upload.draw_trouble(offer_link=not is_data_page)
        if trouble:
            complain(trouble)
        if source == OWN and state.draft is None:
            st.info(
                "Upload a file in the sidebar, or choose other data. A link or a reload does not "
                "carry it."
            )
