"""A simulated study, as the files that a laboratory would hand over.

It has what real studies have: three batches that lean towards a class, dilution, values below
detection, QC pools, an age that goes with the class, one spoiled sample, and names in a file of
their own. `CHANGED` are the only variables that differ between the classes.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rpcore.data.reading import Upload

N_VARIABLES, N_FACTORS = 300, 4
N_STUDY, N_POOLS, N_NEW, N_COHORT = 72, 9, 12, 48
SHIFTS = np.array([1.4, -1.3, 1.1, 0.8, -0.7, 0.65, -0.6, 0.6, 0.55, -0.5, 0.5])  # in log2
DETECTION_LIMIT = 9.0  # in log2
VARIABLES = pd.Index([f"M{number:03}" for number in range(1, N_VARIABLES + 1)], name="Metabolite")
_PLACES = np.arange(len(SHIFTS) + 1) * 23 + 6  # the last falls below detection in the disease
CHANGED = tuple(VARIABLES[_PLACES])


class StudyFiles(NamedTuple):
    """`table`, `labels` and `variables` suit `read_table`; the others, `predict` and `validate`."""

    table: Upload
    labels: Upload
    variables: Upload
    new_samples: Upload
    cohort: Upload


def _file(name: str, table: pd.DataFrame) -> Upload:
    text = table.to_csv(float_format="%.6g", lineterminator="\n")
    return Upload(f"simulated_{name}.csv", text.encode())


def _names(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number:02}" for number in range(1, count + 1)], name="Sample")


@cache
def example_study() -> StudyFiles:
    """The same five files every time."""
    rng = np.random.default_rng(2017)
    typical = rng.normal(14, 2, N_VARIABLES).clip(DETECTION_LIMIT + 0.6)
    typical[_PLACES] = *typical[_PLACES[:-1]].clip(12), DETECTION_LIMIT + 0.8
    loadings = rng.normal(0, 0.18, (N_FACTORS, N_VARIABLES))
    technical = rng.lognormal(np.log(0.16), 0.45, N_VARIABLES)
    effects = np.zeros(N_VARIABLES)
    effects[_PLACES] = *SHIFTS, -1.1

    def subjects(is_ill: np.ndarray) -> np.ndarray:
        n = len(is_ill)
        own = rng.normal(size=(n, N_FACTORS)) @ loadings + rng.normal(0, 0.55, (n, N_VARIABLES))
        return np.outer(is_ill, effects) + own + rng.normal(0, 0.35, (n, 1))

    def measured(logs: np.ndarray, names: pd.Index) -> pd.DataFrame:
        logs = typical + logs + technical * rng.normal(size=logs.shape)
        return pd.DataFrame(np.where(logs < DETECTION_LIMIT, np.nan, 2**logs), names, VARIABLES)

    batch = np.r_[np.arange(N_STUDY) * 3 // N_STUDY, np.arange(N_POOLS) % 3]
    is_ill = np.concatenate([rng.permutation(N_STUDY // 3) < count for count in (8, 12, 16)])
    logs = np.r_[subjects(is_ill), np.tile(effects / 2, (N_POOLS, 1))]
    logs += rng.normal(0, 0.27, (3, N_VARIABLES))[batch]
    logs[40] += rng.normal(0, 1.2, N_VARIABLES)
    names = _names("S", N_STUDY).append(_names("QC", N_POOLS))
    sheet = pd.DataFrame(
        {
            "Diagnosis": np.where(is_ill, "disease", "control"),
            "Age": rng.normal(52 + 9 * is_ill, 9).round(),
            "Sex": rng.choice(["f", "m"], N_STUDY),
        },
        names[:N_STUDY],
    ).reindex(names)
    sheet = sheet.fillna({"Diagnosis": "QC"}).assign(Batch=[f"B{b + 1}" for b in batch])
    full = [f"m/z {mass:.2f}" for mass in rng.uniform(80, 900, N_VARIABLES)]

    new = measured(subjects(np.arange(N_NEW) % 2), _names("N", N_NEW))
    new.iloc[4] = np.log2(new.iloc[4])  # exported on the wrong scale
    new.iloc[9, 30:] = np.nan  # a run that broke off
    in_cohort = rng.permutation(N_COHORT) % 2
    cohort = measured(subjects(in_cohort), _names("C", N_COHORT))
    diagnoses = pd.DataFrame({"Diagnosis": np.where(in_cohort, "disease", "control")}, cohort.index)
    return StudyFiles(
        _file("study", measured(logs, names).T),
        _file("sample_sheet", sheet),
        _file("annotations", pd.DataFrame({"Name": full}, VARIABLES.rename("ID"))),
        _file("new_samples", new),
        _file("second_cohort", diagnoses.join(cohort)),
    )
