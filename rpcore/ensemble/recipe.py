"""One ensemble's settings: a row of the sidebar, or a member of Auto."""

from dataclasses import dataclass

from sklearn.pipeline import Pipeline

from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.preparation.scaling import PREPROCESSING, Preprocessor

BASE_NAMES = {
    "lda": "LDA",
    "qda": "QDA",
    "knn": "kNN",
    "random": "Random base",
    "best": "Best base",
}
PROJECTION_NAMES = {
    "gaussian": "Gaussian",
    "haar": "Haar",
    "axis": "Axis-aligned",
    "sparse": "Sparse",
    "whitened": "Whitened",
    "adaptive": "Adaptive axes",
}


@dataclass(frozen=True)
class Recipe:
    base: str = "lda"
    projection: str = "gaussian"
    d: int = 5
    n_candidates: int = 50
    preprocessing: str = "standardise"
    n_estimators: int = 500

    def classifier(self, seed: int, n_jobs: int | None = None) -> RPEnsembleClassifier:
        sizes = self.d, self.n_estimators, self.n_candidates
        return RPEnsembleClassifier(
            self.base, *sizes, self.projection, n_jobs=n_jobs, random_state=seed
        )

    def estimator(self, seed: int, n_jobs: int | None = None) -> Pipeline:
        prepare = Preprocessor(self.preprocessing)
        return Pipeline([("prepare", prepare), ("ensemble", self.classifier(seed, n_jobs))])

    def describe(self) -> str:
        return (
            f"{BASE_NAMES[self.base]}, {PROJECTION_NAMES[self.projection]}, d = {self.d}, "
            f"B1 = {self.n_estimators}, B2 = {self.n_candidates}, "
            f"preprocessing: {PREPROCESSING[self.preprocessing].lower()}"
        )

    def seconds(self, n: int, p: int, n_predicted: int = 0) -> float:
        """Roughly how long one core takes to fit n rows and predict some more."""
        d = min(self.d, p)
        is_dense = self.projection in ("gaussian", "haar", "whitened")
        projecting = d * (0.025 * min(n, p) if is_dense else 0.4)
        neighbours = 0.1 + 0.03 * d if self.base == "knn" else 0
        scored = min(n, 1000) if neighbours else n
        candidate = scored * (projecting + 2 + 0.25 * d * d + neighbours * scored)
        winner = (n + n_predicted) * (0.06 * d * p * is_dense + d * d)
        winner += 2 * neighbours * n * (min(n, 2000) + n_predicted)
        pilots = 96 * (self.projection == "adaptive")
        searching = (self.n_estimators + pilots) * self.n_candidates * candidate
        return (searching + self.n_estimators * (winner + 3e4) + 100 * n * p) * 1e-9
