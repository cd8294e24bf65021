"""What a page says before it shows a model's output."""

import streamlit as st

from drawing.parts import literal
from rpcore.evaluation.result import Evaluation
from rpcore.prediction.model import FittedModel


def bad_verdict(judged: Evaluation | FittedModel | None) -> None:
    """The verdict, if it does not find that the classes can be told apart."""
    place = st.container()  # always there, so that what follows keeps its place
    if judged is not None and judged.warning:
        place.warning(literal(judged.warning), icon=":material/warning:")
