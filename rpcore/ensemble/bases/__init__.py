"""Base classifiers. A new one is a subclass of `Base`, entered in `BASES` and `BASE_NAMES`."""

from rpcore.ensemble.bases.base import Base
from rpcore.ensemble.bases.knn import KNN
from rpcore.ensemble.bases.lda import LDA
from rpcore.ensemble.bases.mixed import BestBase, RandomBase
from rpcore.ensemble.bases.qda import QDA
from rpcore.ensemble.bases.tree import Tree

BASES: dict[str, Base] = {
    base.name: base for base in (LDA(), QDA(), KNN(), Tree(), RandomBase(), BestBase())
}
BASE_NAMES = {
    "lda": "LDA",
    "qda": "QDA",
    "knn": "kNN",
    "tree": "Tree",
    "random": "Random base",
    "best": "Best base",
}
