"""The data and the method: the same controls on every page, and all in the URL."""

from typing import Any

import streamlit as st

import session
import upload
from block_model import block_model_controls
from parts import IN_URL, literal
from rpcore.analysis.problem import Problem
from rpcore.analysis.settings import Settings
from rpcore.data.examples import EXAMPLES
from rpcore.data.origin import Origin
from rpcore.data.simulation import MODELS
from rpcore.ensemble.preprocessing import PREPROCESSING
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.ensemble.warm_up import compile_kernels
from rpcore.study.design import block_size
from waiting import job_for

OWN, BLOCKS = "own", "blocks"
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
    p = right.number_input("Variables (p)", 2, 20_000, 20, 10, key="p", **IN_URL)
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


def _method() -> dict[str, Any] | None:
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
    method = {
        "base": base,
        "projection": _choose(
            "Projection type", PROJECTION_NAMES, "projection", "gaussian", disabled=base == "auto"
        ),
        "d": st.slider("Projected dimension (d)", 1, 20, 2, key="d", **fixed),
        "n_estimators": st.select_slider(
            "Ensemble size (B1)", ENSEMBLE_SIZES, 200, key="B1", **fixed
        ),
        "n_candidates": st.select_slider(
            "Candidates per block (B2)", CANDIDATES, 100, key="B2", **fixed
        ),
    }
    return None if base == "auto" else method


def draw() -> None:
    state = session.state()
    with st.sidebar:
        source_slot, method_slot, file_slot, more_slot = (
            st.container(gap="xsmall") for _ in range(4)
        )
        with more_slot:
            left, right = st.columns(2)
            seed = right.number_input("Seed", 0, 1_000_000, 0, key="seed", **IN_URL)
        # The upload comes first, since it may change the source before that control is drawn.
        with source_slot:
            choice_slot, detail_slot = st.container(), st.container()
        with file_slot:
            own = upload.draw(seed, detail_slot)
        if own and state.awaits_upload and not state.trouble:
            state.awaits_upload = False
            session.set_controls({"data": OWN})
        with choice_slot:
            source = _choose("Data", SOURCES, "data", "model 1")
        if source.startswith("model"):
            left.number_input("Share of class 1", 0.05, 0.95, 0.5, 0.05, key="prior", **IN_URL)
        with detail_slot:
            state.problem = own
            if source != OWN:
                state.problem, trouble = _built_in(source, seed)
                state.trouble = trouble or state.trouble
        with method_slot:
            method = _method()
            is_real = source == OWN or source in EXAMPLES
            key, default = ("preprocessing", "standardise") if is_real else ("scaling", "none")
            preprocessing = _choose(
                "Preprocessing", PREPROCESSING, key, default, disabled=method is None
            )
            if method and state.problem and method["d"] > len(state.problem.data.variables):
                st.caption(
                    literal(f"d is cut to the {len(state.problem.data.variables)} variables.")
                )
    state.settings = Settings(
        Recipe(**method, preprocessing=preprocessing) if method else None, seed
    )
