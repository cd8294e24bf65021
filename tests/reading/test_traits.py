"""Age and the like are variables, except beside counts or intensities."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.reading import read_table

TRAITS = ["Age", "age_at_diagnosis", "Sex (1=M, 2=F)", "BMI (kg/m2)", "BMI_2019", "bodyweight"]
TRAITS += ["HeightCm", "Smoking status", "RIN", "PMI_h", "Storage time (years)", "maternal age"]
MOLECULES = ["BMI1", "Bmi-1", "RIN2", "AGER", "age-1", "Smok2a", "DBP", "SEX", "RIN", "AGE"]
MOLECULES += ["Sex hormone-binding globulin", "High molecular weight kininogen", "Peak height A"]


def table(kind, names, typical):
    rng = np.random.default_rng(0)
    logs = rng.normal(9, 2, 100) + rng.normal(0, 0.4, (40, 100)) + rng.normal(0, 0.4, (40, 1))
    values = {"intensities": 2**logs, "counts": rng.poisson(2**logs), "other": logs - 9}[kind]
    added = {name: typical * rng.uniform(0.5, 1, 40) for name in names}
    return pd.DataFrame(values).add_prefix("m").assign(**added, status=["ill", "well"] * 20)


@pytest.mark.parametrize("kind", ["counts", "intensities"])
def test_traits_describe_the_samples(kind):
    frame = table(kind, TRAITS, 9)
    data = read_table(frame)
    assert (list(data.samples), data.X.shape[1]) == (TRAITS, 100)
    assert "a trait beside counts or intensities" in " ".join(data.notes)
    assert list(read_table(frame, keep=["Age"]).X)[100:] == ["Age"]


def test_traits_are_variables_in_other_tables():
    assert not read_table(table("other", TRAITS, 9)).left_out
    assert not read_table(table("intensities", TRAITS, 9).iloc[:, 92:]).left_out


def test_molecules_with_such_names_stay():
    assert not read_table(table("intensities", MOLECULES, 5000)).left_out
    assert not read_table(table("counts", MOLECULES[:7], 9)).left_out
