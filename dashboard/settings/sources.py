"""The built-in data: the simulated models with their controls, and the examples."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rpcore.analysis import Analysis, Choices
from rpcore.data.dataset import Dataset
from rpcore.data.examples import EXAMPLES, load_example
from rpcore.data.fresh import SIMULATORS, fresh_points
from rpcore.data.simulation import MODELS
from rpcore.data.weihs_kassner import CASES
from rpcore.ensemble.recipe import Recipe
from rpcore.study.design import BLOCKS, block_size
from settings import controls
from state import classroom, memory
from state.address import OWN, STUDY
from state.memory import Store
from state.waiting import shared

TITLES = {
    OWN: "Your own file",
    STUDY: "A whole study (simulated)",
    **{f"model {number}": model.title for number, model in MODELS.items()},
    "blocks": "Weihs and Kassner's blocks",
    "kent": "Kent's correlated normals",
    "skewed": "Hennig and Viroli's skewed data",
    "bystander": "A noisy copy and a suppressor",
    **{name: example.title for name, example in EXAMPLES.items()},
}
if classroom.IS_OPEN:
    del TITLES[OWN], TITLES[STUDY]
SLIDERS = {  # each model's one control: its label, range, keyword and default
    "kent": ("Correlation", 0.0, 0.99, "correlation", 0.99),
    "skewed": ("Share of variables shifted", 0.1, 1.0, "signal_share", 1.0),
    "bystander": ("Correlation of X1 and X2", 0.0, 0.9, "correlation", 0.8),
}
LECTURE = Recipe("qda", "gaussian", 2, 200, "standardise", 200)
"""The ensemble that built-in data open on."""
MOST_ROWS, MOST_VARIABLES, MOST_CELLS = (
    classroom.LARGEST_TABLE if classroom.IS_OPEN else (100_000, 20_000, 50_000_000)
)


@dataclass(frozen=True, eq=False)
class Source:
    """Data that are ready, where their results are kept, and the choices that they open on."""

    key: Hashable
    data: Dataset
    store: Store
    defaults: Choices = field(default_factory=Choices)
    test: Dataset | None = None
    project: Analysis | None = None  # as it was saved


def is_simulated(name: str) -> bool:
    return name not in (OWN, STUDY, *EXAMPLES)


def block_model_controls(prefix: str) -> tuple[str, str, float, float, float]:
    """Draw the controls of Weihs and Kassner's model: case, block rule, κ, π1 and Bayes risk."""
    case = controls.select("Case", list(CASES), f"{prefix}case")
    st.caption(f"{CASES[case]}.")
    blocks = controls.select("Block size (b)", BLOCKS, f"{prefix}b", "cbrt")
    tenths: dict[str, Any] = {"step": 0.1, "format": "%.1f"}
    correlation = controls.slider(
        "Correlation (κ)", 0.0, 0.9, f"{prefix}kappa", 0.3, show=blocks != "1", **tenths
    )
    prior = controls.slider("Share of class 1 (π1)", 0.1, 0.5, f"{prefix}prior", 0.5, **tenths)
    name = "Bayes risk of one block" if case == "A" else "Bayes risk"
    risks = [risk for risk in (0.02, 0.05, 0.15, 0.25, 0.35, 0.45) if risk < prior]
    error = controls.steps(name, risks, f"{prefix}risk", min(0.15, risks[-1]))
    return case, blocks, round(correlation, 1), round(prior, 1), error


def _block_data(blocks: str, p: int, **keywords: Any) -> Dataset:
    """The block size is found as part of the work, so that a p which has none gets a message."""
    return SIMULATORS["blocks"](p=p, block_size=block_size(blocks, p), **keywords)


def simulation_controls(name: str, seed: int) -> tuple[Callable[..., Dataset], dict[str, Any]]:
    """Draw a simulated model's controls. Return the function that makes it, and its keywords."""
    left, right = st.columns(2, gap="xsmall")
    with left:
        n = controls.number("Rows (n)", 10, MOST_ROWS, "n", 200, step=50)
    with right:
        p = controls.number("Variables (p)", 2, MOST_VARIABLES, "p", 10, step=10)
    keywords: dict[str, Any] = {"n": n, "p": p, "random_state": seed}
    if name == "blocks":
        with st.expander("Blocks and correlation"):
            case, blocks, correlation, prior, error = block_model_controls("data_")
        keywords |= {"case": case, "blocks": blocks, "correlation": correlation}
        return _block_data, keywords | {"prior": prior, "block_error": error}
    if name in SLIDERS:
        label, low, high, key, default = SLIDERS[name]
        return SIMULATORS[name], keywords | {key: controls.slider(label, low, high, key, default)}
    changed = st.empty()
    with st.expander("Shares, labels and units"):
        prior = controls.slider("Share of class 1", 0.05, 0.95, "prior", 0.5, step=0.05)
        scale = controls.number("Multiply X1 by", 0.001, 1e6, "first_scale", 1.0, format="%g")
        is_shuffled = controls.toggle("Shuffle the labels", "shuffled")
    changes = {
        f"share of class 1: {prior:g}": prior != 0.5,
        f"X1 × {scale:g}": scale != 1,
        "labels shuffled": is_shuffled,
    }
    if any(changes.values()):
        changed.caption(f"With {', '.join(text for text, holds in changes.items() if holds)}.")
    keywords |= {"model": int(name[-1]), "prior": prior}
    return SIMULATORS["model"], keywords | {"first_scale": scale, "shuffle_labels": is_shuffled}


def simulated(make: Callable[..., Dataset], keywords: dict[str, Any]) -> Source | None:
    """Draw the data and their fresh points, once for all browsers."""
    key = make.__name__, *keywords.items()

    def work(_: object) -> tuple[Dataset, Dataset | None]:
        if keywords["n"] * keywords["p"] > MOST_CELLS:
            raise ValueError(f"n × p may be at most {MOST_CELLS:,}. Lower one of them.")
        return (data := make(**keywords)), fresh_points(data)

    found = shared("Drawing the data", work, key, patience=10)
    as_given = Choices(normalise="none", balance=False)
    return Source(key, found[0], memory.SHARED, as_given, found[1]) if found else None


def example(name: str) -> Source | None:
    data = shared("Loading the example", lambda _: load_example(name), name, patience=10)
    return Source(name, data, memory.SHARED) if data else None
