import numpy as np
import pandas as pd
import pytest

CLASSES = ["> 50K", "<b>x</b>", "=2+3"]
VARIABLES = ["![a](b)", "$x$", "=2+3", "1", "<b>v</b>", "a -> :smile:", "{=1+1}"]


@pytest.fixture
def awkward_file(tmp_path):
    """A learnable table whose every name tempts Markdown, HTML, Plotly or a spreadsheet."""
    y = np.arange(36) % 3
    X = np.random.default_rng(0).normal(size=(36, len(VARIABLES)))
    X[:, :4] += np.outer(y, [4, 3, 2.5, 2])
    table = pd.DataFrame(X.round(3), columns=VARIABLES)
    table.iloc[5, 4] = np.nan
    table.insert(0, "*group*", np.array(CLASSES)[y])
    table.insert(0, "name", [f"@s{i}" for i in range(36)])
    table.to_csv(tmp_path / "awkward.csv", index=False)
    return tmp_path / "awkward.csv"


@pytest.fixture
def cages():
    """Noise, in which the mice of a cage are alike and share their class."""
    rng, cage = np.random.default_rng(3), np.repeat(np.arange(12), 4)
    X = rng.normal(size=(12, 6))[cage] + 0.1 * rng.normal(size=(48, 6))
    table = pd.DataFrame(X.round(3), columns=[f"v{j}" for j in range(6)])
    table.insert(0, "Group", np.where(cage % 2, "ill", "well"))
    table.insert(0, "Rack", [f"rack {'ABCDEFGHIJKL'[c]}" for c in cage])
    return table


@pytest.fixture(scope="module")
def sensors():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    X = rng.normal(size=(30, 5)) * [1, 1, 10, 0.1, 3] + np.outer(y, [2.5, 1.5, 0, 0, 0])
    table = pd.DataFrame(X.round(3), columns=["heat", "hum", "rpm", "tilt", "load"])
    return table.assign(state=np.where(y, "worn", "new"))
