"""limma, limma with sva, and edgeR, in one R process that stays open."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats


@cache
def _r() -> subprocess.Popen:
    command = ["Rscript", Path(__file__).with_suffix(".R")]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def log_normalised(X: np.ndarray) -> np.ndarray:
    """What an analyst gives limma: log2, less each sample's median ratio, with zeros as gaps."""
    logs = pd.DataFrame(np.log2(np.where(X > 0, X, np.nan)))
    return logs.sub((logs - logs.mean()).median(axis=1), axis=0).to_numpy()


def r_selected(method: str, X: np.ndarray, y: np.ndarray, **covariates: Any) -> np.ndarray:
    """The columns that "limma", "sva" or "edgeR" selects at a false discovery rate of 5%."""
    samples = pd.DataFrame({"class": [f"c{label}" for label in y], **covariates})
    with tempfile.TemporaryDirectory() as folder:
        samples.to_csv(f"{folder}/samples.csv", index=False)
        np.ascontiguousarray(X, float).tofile(f"{folder}/X")
        print(method, folder, file=_r().stdin, flush=True)
        if _r().stdout.readline() != "done\n":
            raise RuntimeError("R failed. It needs the packages limma, edgeR and sva.")
        p_values = np.fromfile(f"{folder}/p")
    tested = np.flatnonzero(p_values < 1)
    return tested[stats.false_discovery_control(p_values[tested]) <= 0.05]
