"""The built-in data: the simulated models with their controls, and the examples."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from rpcore.analysis import Analysis, Choices
from rpcore.data.bystander import make_bystander
from rpcore.data.dataset import Dataset
from rpcore.data.discussion import make_hennig_viroli, make_kent
from rpcore.data.examples import EXAMPLES, load_example
from rpcore.data.fresh import fresh_points
from rpcore.data.simulation import MODELS, simulate
from rpcore.data.weihs_kassner import make_weihs_kassner
from rpcore.ensemble.recipe import Recipe
from rpcore.study.design import block_size
from settings import controls
from settings.block_model import block_model_controls
from state import classroom, memory
from state.address import OWN, STUDY
from state.memory import Store
from state.waiting import shared

BLOCKS, KENT, SKEWED, BYSTANDER = "blocks", "kent", "skewed", "bystander"
TITLES = {
    OWN: "Your own file",
    STUDY: "A whole study (simulated)",
    **{f"model {number}": model.title for number, model in MODELS.items()},
    BLOCKS: "Weihs and Kassner's blocks",
    KENT: "Kent's correlated normals",
    SKEWED: "Hennig and Viroli's skewed data",
    BYSTANDER: "A bystander and a suppressor",
    **{name: example.title for name, example in EXAMPLES.items()},
}
if classroom.IS_OPEN:
    del TITLES[OWN], TITLES[STUDY]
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


def simulation_controls(name: str, seed: int) -> tuple[Callable[..., Dataset], dict[str, Any]]:
    """The function that makes the data, and its keywords."""
    left, right = st.columns(2, gap="xsmall")
    with left:
        n = controls.number("Rows (n)", 10, MOST_ROWS, "n", 200, step=50)
    with right:
        p = controls.number("Variables (p)", 2, MOST_VARIABLES, "p", 10, step=10)
    keywords: dict[str, Any] = {"n": n, "p": p, "random_state": seed}
    if name == BLOCKS:
        with st.expander("Blocks and correlation"):
            case, blocks, correlation, prior, error = block_model_controls("data_")
        keywords |= {"case": case, "block_size": block_size(blocks, p), "correlation": correlation}
        return make_weihs_kassner, keywords | {"prior": prior, "block_error": error}
    if name == KENT:
        correlation = controls.slider("Correlation", 0.0, 0.99, "correlation", 0.99)
        return make_kent, keywords | {"correlation": correlation}
    if name == BYSTANDER:
        label = "Correlation of X1 and X2"
        correlation = controls.slider(label, 0.0, 0.9, "correlation", 0.8, step=0.1)
        return make_bystander, keywords | {"correlation": correlation}
    if name == SKEWED:
        share = controls.slider(
            "Share of variables shifted", 0.1, 1.0, "signal_share", 1.0, step=0.1
        )
        return make_hennig_viroli, keywords | {"signal_share": share}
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
    return simulate, keywords | {"first_scale": scale, "shuffle_labels": is_shuffled}


def simulated(make: Callable[..., Dataset], keywords: dict[str, Any]) -> Source | None:
    key = make.__name__, *keywords.items()

    def work(_: object) -> tuple[Dataset, Dataset | None]:
        if keywords["n"] * keywords["p"] > MOST_CELLS:
            raise ValueError(f"n × p may be at most {MOST_CELLS:,}. Lower one of them.")
        return (data := make(**keywords)), fresh_points(data)

    if found := shared("Drawing the data", work, key, patience=10):
        return Source(
            key, found[0], memory.SHARED, Choices(normalise="none", balance=False), found[1]
        )
    return None


def example(name: str) -> Source | None:
    data = shared("Loading the example", lambda _: load_example(name), name, patience=10)
    return Source(name, data, memory.SHARED) if data else None
