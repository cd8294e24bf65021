"""Types of projection. A new one is a subclass of `Sampler`, entered in `PROJECTIONS`."""

from rpcore.ensemble.projections.dense import Gaussian, Haar, Whitened
from rpcore.ensemble.projections.sparse import Adaptive, Axis, Sparse

PROJECTIONS = {
    kind.__name__.lower(): kind for kind in (Gaussian, Haar, Axis, Sparse, Whitened, Adaptive)
}
PROJECTION_NAMES = {name: kind.title for name, kind in PROJECTIONS.items()}
