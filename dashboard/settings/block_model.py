"""The controls of Weihs and Kassner's model, which the sidebar and their page both have."""

from typing import Any

import streamlit as st

from rpcore.data.weihs_kassner import CASES
from rpcore.study.design import BLOCKS
from settings import controls


def block_model_controls(prefix: str) -> tuple[str, str, float, float, float]:
    """The case, block rule, κ, π1 and Bayes risk."""
    case = controls.select("Case", list(CASES), f"{prefix}case")
    st.caption(f"{CASES[case]}.")
    blocks = controls.select("Block size (b)", BLOCKS, f"{prefix}b", list(BLOCKS)[2])
    tenths: dict[str, Any] = {"step": 0.1, "format": "%.1f"}
    correlation = controls.slider(
        "Correlation (κ)", 0.0, 0.9, f"{prefix}kappa", 0.3, show=blocks != "1", **tenths
    )
    prior = controls.slider("Share of class 1 (π1)", 0.1, 0.5, f"{prefix}prior", 0.5, **tenths)
    name = "Bayes risk of one block" if case == "A" else "Bayes risk"
    risks = [risk for risk in (0.02, 0.05, 0.15, 0.25, 0.35, 0.45) if risk < prior]
    error = controls.steps(name, risks, f"{prefix}risk", min(0.15, risks[-1]))
    return case, blocks, round(correlation, 1), round(prior, 1), error
