"""Base classifiers. A new one is a subclass of `Base` and a line in `BASES`."""

from rpcore.ensemble.bases.base import Base
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.bases.lda import LDA
from rpcore.ensemble.bases.mixed import BestBase, RandomBase
from rpcore.ensemble.bases.qda import QDA
from rpcore.ensemble.bases.tree import Tree

BASES: dict[str, Base] = {
    "lda": LDA(),
    "qda": QDA(),
    "knn": KNN(),
    "tree": Tree(),
    "random": RandomBase(),
    "best": BestBase(),
}
