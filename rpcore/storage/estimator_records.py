"""How any fitted estimator or pipeline is stored. Its record names its `kind`."""

from itertools import pairwise
from typing import Annotated, Any, TypeAlias

from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from rpcore.panel.classifier import PanelClassifier
from rpcore.storage import transformer_records as transformers
from rpcore.storage.member_records import AutoRecord, FirstAutoRecord
from rpcore.storage.schema import Document, Known, Many, Record, Stored, require
from rpcore.storage.voter_records import ClassifierRecord, EnsembleRecord


def estimator_record(model: Any) -> Document:
    """A fitted estimator or pipeline, as dicts, lists, numbers, text and arrays."""
    for kind, record in KINDS.items():
        if type(model) is record.describes:
            check_is_fitted(model)
            return {"kind": kind} | record.write(model)
    names = [record.describes.__name__ for kind, record in KINDS.items() if kind != "pipeline"]
    raise ValueError(
        f"A model file cannot hold a {type(model).__name__}. It takes these, alone or in a "
        f"Pipeline: {', '.join(names)}."
    )


def estimator_from(document: Document) -> Any:
    """The fitted estimator or pipeline that `estimator_record` described."""
    record = FirstAutoRecord if "recipes" in document else KINDS[document["kind"]]
    return record.read(document, {})


Estimator: TypeAlias = Annotated[Any, Stored(lambda d, _: estimator_from(d), estimator_record)]


class PipelineRecord(Record):
    describes = Pipeline
    steps: Many[tuple[str, Estimator]]

    def build(self, known: Known) -> Pipeline:
        require(self.steps, "pipeline")
        for (_, earlier), (_, later) in pairwise(self.steps):
            require(hasattr(earlier, "transform"), "pipeline's step")
            require(len(earlier.get_feature_names_out()) == later.n_features_in_, "pipeline's step")
        return Pipeline(self.steps)


class PanelClassifierRecord(ClassifierRecord):
    describes, needs = PanelClassifier, ("curved", "measurement")
    learned_: transformers.Learned

    def check(self, model: PanelClassifier, known: Known) -> None:
        shares = model.predict_proba(transformers.trial_row(model))
        require(shares.shape == (1, known["k"]), "panel")


KINDS: dict[str, type[Record]] = {
    "pipeline": PipelineRecord,
    "normaliser": transformers.NormaliserRecord,
    "category encoder": transformers.EncoderRecord,
    "batch remover": transformers.BatchRemoverRecord,
    "preprocessor": transformers.PreprocessorRecord,
    "scaler": transformers.ScalerRecord,
    "panel": PanelClassifierRecord,
    "ensemble": EnsembleRecord,
    "auto": AutoRecord,
}
