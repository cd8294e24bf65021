"""How transformers are stored, and what the records of all estimators share."""

from typing import Annotated, Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.preprocessing import StandardScaler

from rpcore.data.kinds import NORMALISE
from rpcore.evaluation.fitting import with_fitted_names
from rpcore.preparation.batches import BatchRemover
from rpcore.preparation.encoding import CategoryEncoder, Indicators
from rpcore.preparation.normalising import Normaliser
from rpcore.preparation.scaling import Preprocessor
from rpcore.storage.schema import (
    ANY_FLOAT,
    Array,
    Document,
    Known,
    Many,
    Record,
    Scalar,
    as_record,
    checked_arrays,
    floats,
    one_of,
    require,
    size,
)

Learned: TypeAlias = dict[str, Array]
Moment: TypeAlias = Annotated[Array, floats("p", ANY_FLOAT)] | None

_PREPROCESSOR_SHAPES = {
    "standardise": {"moments": floats("2 p")},
    "robust": {"moments": floats("2 p"), "bounds": floats("2 p")},
    "log": {"moments": floats("2 p"), "unit": floats("p")},
    "ranks": {"knots": floats("p knots")},
    "none": {},
}


class EstimatorRecord(Record):
    """A fitted scikit-learn estimator. Each field with a final underscore is set on it."""

    needs: ClassVar[tuple[str, ...]] = ()
    """The parameters that predictions depend on. Any other that a file lacks keeps its default."""
    parameters: dict[str, Array | Scalar | Many[Scalar] | None]
    n_features_in_: Annotated[int, size("p")] = Field(alias="n_variables")
    variables: Many[str]

    def build(self, known: Known) -> Any:
        n_jobs = self.parameters.get("n_jobs")
        require(n_jobs is None or (isinstance(n_jobs, int) and n_jobs), "number of threads")
        require(len(self.variables) in (0, self.n_features_in_), "number of names")
        require(self.parameters.keys() >= set(self.needs), "list of parameters")
        model = self.describes(**self.parameters)
        vars(model).update({name: value for name, value in self if name.endswith("_")})
        if self.variables:
            model.feature_names_in_ = np.array(self.variables, object)
        self.check(model, known)
        return model

    def check(self, model: Any, known: Known) -> None:
        """Raise an error unless the fields fit each other, beyond what their types say."""

    @classmethod
    def derive(cls, model: Any) -> Document:
        parameters = {
            name: list(value) if isinstance(value, range | tuple | pd.Series) else value
            for name, value in model.get_params(deep=False).items()
        }
        if not isinstance(parameters.get("random_state", 0), int | np.integer):
            parameters["random_state"] = None
        variables = list(getattr(model, "feature_names_in_", []))
        return {"parameters": parameters, "variables": variables}


def trial_row(model: Any) -> Array | pd.DataFrame:
    """For arrays whose shapes depend on the data, and which NumPy alone uses: a row tries them."""
    return with_fitted_names(model, np.ones((1, model.n_features_in_)))


class PreprocessorRecord(EstimatorRecord):
    describes, needs = Preprocessor, ("method",)
    learned_: Learned

    def check(self, model: Preprocessor, known: Known) -> None:
        shapes = {"fill": floats("p")} | _PREPROCESSOR_SHAPES[model.method]
        require(checked_arrays(self.learned_, shapes, known).keys() == self.learned_.keys(), "set")


class ScalerRecord(EstimatorRecord):
    describes, needs = StandardScaler, ("with_mean", "with_std")
    mean_: Moment
    scale_: Moment
    var_: Moment
    n_samples_seen_: Array | int | float

    def check(self, model: StandardScaler, known: Known) -> None:
        model.transform(trial_row(model))


class NormaliserRecord(EstimatorRecord):
    describes = Normaliser
    kind_: Annotated[str, one_of(NORMALISE.keys() - {"auto"})] = Field(alias="measurement")
    learned_: Learned

    def check(self, model: Normaliser, known: Known) -> None:
        model.transform(trial_row(model))


class BatchRemoverRecord(EstimatorRecord):
    """A row x becomes x − (x − centre) × readersᵀ × effects, with gaps counted as the centre."""

    describes = BatchRemover
    learned_: Learned

    def check(self, model: BatchRemover, known: Known) -> None:
        shapes = {"centre": floats("p"), "readers": floats("r p"), "effects": floats("r p")}
        checked_arrays(self.learned_, shapes, known)


class IndicatorsRecord(Record):
    """Each of a variable's `values` becomes one of the `rows`. Any other value becomes the last."""

    describes = Indicators
    variable: int = Field(ge=0)
    levels: Annotated[Array, floats("levels")]
    values: Annotated[Array, floats("values")]
    rows: Annotated[Array, floats("rows levels")]


class EncoderRecord(EstimatorRecord):
    describes, needs = CategoryEncoder, ("nominal",)
    indicators_: Many[Annotated[Indicators, as_record(IndicatorsRecord)]]

    def check(self, model: CategoryEncoder, known: Known) -> None:
        encoded = [each.variable for each in self.indicators_]
        require(set(model.nominal) <= set(encoded), "list of categories")
        require(all(len(each.rows) == len(each.values) + 1 for each in self.indicators_), "table")
        model.transform(trial_row(model))
