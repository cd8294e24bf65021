"""The controls of Weihs and Kassner's model, which the sidebar and their page both have."""

import streamlit as st

from parts import IN_URL
from rpcore.data.weihs_kassner import CASES
from rpcore.study.design import BLOCKS


def block_model_controls(prefix: str) -> tuple[str, str, float, float, float]:
    """The case, block rule, κ, π1 and Bayes risk."""
    case = st.selectbox("Case", CASES, key=f"{prefix}case", **IN_URL)
    st.caption(f"{CASES[case]}.")
    blocks = st.selectbox("Block size (b)", BLOCKS, 2, BLOCKS.__getitem__, f"{prefix}b", **IN_URL)
    correlation = st.slider(
        "Correlation (κ)",
        0.0,
        0.9,
        0.3,
        0.1,
        "%.1f",
        f"{prefix}kappa",
        disabled=blocks == "1",
        **IN_URL,
    )
    prior = st.slider(
        "Share of class 1 (π1)", 0.1, 0.5, 0.5, 0.1, "%.1f", f"{prefix}prior", **IN_URL
    )
    name = "Bayes risk of one block" if case == "A" else "Bayes risk"
    risks = [risk for risk in (0.02, 0.05, 0.15, 0.25, 0.35, 0.45) if risk < prior]
    error = st.select_slider(name, risks, min(0.15, risks[-1]), key=f"{prefix}risk", **IN_URL)
    return case, blocks, round(correlation, 1), round(prior, 1), error
