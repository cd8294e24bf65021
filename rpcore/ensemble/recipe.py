"""One ensemble's settings: a row of the sidebar, or a member of Auto."""

from dataclasses import dataclass

from sklearn.pipeline import Pipeline

from rpcore.ensemble.bases import BASE_NAMES
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.projections import PROJECTION_NAMES
from rpcore.preparation.scaling import PREPROCESSING, Preprocessor


@dataclass(frozen=True)
class Recipe:
    """The base classifier, the projections, d, B2, the scaling and B1."""

    base: str = "lda"
    projection: str = "gaussian"
    d: int = 5
    n_candidates: int = 50
    preprocessing: str = "standardise"
    n_estimators: int = 500

    def classifier(self, seed: int, n_jobs: int | None = None) -> RPEnsembleClassifier:
        sizes = self.d, self.n_estimators, self.n_candidates
        return RPEnsembleClassifier(self.base, *sizes, self.projection, "auto", n_jobs, seed)

    def estimator(self, seed: int, n_jobs: int | None = None) -> Pipeline:
        prepare = Preprocessor(self.preprocessing)
        return Pipeline([("prepare", prepare), ("ensemble", self.classifier(seed, n_jobs))])

    def describe(self) -> str:
        return (
            f"{BASE_NAMES[self.base]}, {PROJECTION_NAMES[self.projection]}, d = {self.d}, "
            f"B1 = {self.n_estimators}, B2 = {self.n_candidates}, "
            f"preprocessing: {PREPROCESSING[self.preprocessing].lower()}"
        )
