"""Which class is the one to detect."""

import numpy as np
import pytest

from rpcore.data.classes import positive_class


def positive(common, rare):
    classes, y = np.unique([common, common, rare], return_inverse=True)
    return classes[positive_class(classes, y)]


@pytest.mark.parametrize(
    ("case", "control"),
    [
        ("Pre-eclampsia", "Control"),
        ("Non-Hodgkin lymphoma", "Healthy"),
        ("Nonalcoholic steatohepatitis", "Control"),
        ("Triple negative", "Normal"),
        ("Treatment-naive MS", "HC"),
        ("Normal tension glaucoma", "control"),
        ("Non-survivor", "Survivor"),
        ("Did not survive", "Survived"),
        ("Dead", "Alive"),
        ("Not healthy", "Healthy"),
        ("Cancer survivor", "No cancer"),
        ("Diabetes", "Non-diabetic"),
        ("Current smoker", "Nonsmoker"),
        ("Relapse", "Relapse-free"),
        ("ER positive", "ER negative"),
        ("Positive control", "Negative control"),
        ("COVID", "negative"),
        ("Pneumonia", "No finding"),
        ("post_op", "pre_op"),
        ("week 4", "Pretreatment"),
        ("Y", "N"),
        ("1.0", "0.0"),
    ],
)
def test_the_control_is_not_positive_whatever_its_size(case, control):
    assert positive(case, control) == positive(control, case) == case


@pytest.mark.parametrize(
    "names", [("Triple negative", "Luminal"), ("Pre-term", "Term"), ("Non-Hodgkin", "Reactive")]
)
def test_a_negation_of_something_else_leaves_the_rarer_positive(names):
    assert (positive(*names), positive(*names[::-1])) == names[::-1]
