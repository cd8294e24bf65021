"""Types of projection. A new one is a subclass of `Sampler` and a line in `PROJECTIONS`."""

from collections.abc import Callable

import numpy as np

from rpcore.ensemble.projections.dense import Gaussian, Haar, Whitened
from rpcore.ensemble.projections.sampler import Sampler
from rpcore.ensemble.projections.sparse import Adaptive, Axis, Sparse
from rpcore.ensemble.rows import Rows

PROJECTIONS: dict[str, Callable[[np.ndarray, Rows, int], Sampler]] = {
    "gaussian": Gaussian,
    "haar": Haar,
    "axis": Axis,
    "sparse": Sparse,
    "whitened": Whitened,
    "adaptive": Adaptive,
}
