"""Write a linear panel as a score that can be worked out by hand."""

import numpy as np
from sklearn.base import BaseEstimator

from rpcore.data.labelled import Labelled
from rpcore.data.words import listed
from rpcore.ensemble.threshold import Threshold
from rpcore.evaluation.fitting import as_last_step_sees, last_step
from rpcore.panel.classifier import formula_terms
from rpcore.preparation.encoding import classifier_columns


def _number(value: float) -> str:
    return np.format_float_positional(value, 4, fractional=False, trim="-").replace("-", "−")


def score_formula(
    model: BaseEstimator, data: Labelled, threshold: Threshold, positive: int | None
) -> str:
    """Write out the scores and the rule that give the model's calls, a sentence to a line.

    `data` has the model's variables.
    """
    learned, names = last_step(model).learned_, classifier_columns(model, data).index
    slopes = learned["slopes"] / learned["moments"][1][:, None]
    weights = np.array([threshold, 1 - threshold]) if np.ndim(threshold) == 0 else threshold
    offsets = learned["offsets"] - learned["moments"][0] @ slopes + np.log(np.fmax(weights, 1e-9))
    if "reference" in learned:
        slopes = slopes - np.outer(learned["reference"], (learned["reference"] > 0) @ slopes)
    values = np.asarray(as_last_step_sees(model, data.table(data.rows)))
    means = formula_terms(values, learned).mean(axis=0)
    is_indicator = ~names.isin(data.variables)
    plain = [name if str(name).isidentifier() else f"'{name}'" for name in names]
    terms = np.where(learned["is_logged"], [f"log2({name})" for name in plain], plain)
    terms = np.where(is_indicator, [f"[{name}]" for name in names], terms)

    def written(contrast: np.ndarray) -> str:
        """Write out the score of one contrast between the classes."""
        rounded = np.array([float(f"{slope:.4g}") for slope in slopes @ contrast])
        # The constant makes up for the rounding, which large values would magnify.
        constant = offsets @ contrast + means @ (slopes @ contrast - rounded)
        parts = zip(rounded, terms, strict=True)
        sums = [f"{'+−'[int(w < 0)]} {_number(abs(w))} × {term}" for w, term in parts]
        return " ".join([f"{constant:.3f}".replace("-", "−"), *sums])

    classes, units = data.classes, np.eye(len(data.classes))
    if len(classes) == 2:
        r = positive or 0
        rule = f"Call '{classes[r]}' if the score is above 0, and otherwise '{classes[1 - r]}'."
        sentences = [f"Score = {written(units[r] - units[1 - r])}.", rule]
    else:
        sentences = [f"Score of '{c}' = {written(u)}." for c, u in zip(classes, units, strict=True)]
        sentences.append("Call the class with the highest score.")
    if is_indicator.any():
        sentences.append("A term in square brackets is 1 if it holds, and otherwise 0.")
    for name, dtype in data.categories.items():
        if name in names:  # an ordered category enters by its place in the order
            codes = (f"'{level}' as {code}" for code, level in enumerate(dtype.categories))
            sentences.append(f"For {name}, count {listed(codes)}.")
    if (can_lack := ~(values > learned["undetected"]).all(axis=0)).any():
        fills = (f"{names[j]} as {_number(learned['fill'][j])}" for j in np.flatnonzero(can_lack))
        what = "zero or missing" if np.isfinite(learned["undetected"]).any() else "missing"
        sentences.append(f"Where it is {what}, take {listed(fills)}.")
    return "\n".join(sentences)
