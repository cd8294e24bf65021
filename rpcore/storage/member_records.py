"""How Auto and its members are stored."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field, PositiveInt

from rpcore.auto.boosting import BoostedTrees, Boosting
from rpcore.auto.classifier import AutoRPClassifier
from rpcore.auto.emphasis import EMPHASES
from rpcore.auto.members import Member, MemberSpec
from rpcore.auto.ridge import LINEAR_KINDS, RIDGE_NAMES, FittedRidge, Ridge
from rpcore.auto.stacking import Stack
from rpcore.auto.views import View
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.ensemble.voters import Voters
from rpcore.preparation.scaling import PREPROCESSING, Preprocessor
from rpcore.storage.schema import (
    ANY_FLOAT,
    Array,
    Document,
    Known,
    Many,
    Record,
    Stored,
    as_record,
    floats,
    integers,
    one_of,
    require,
)
from rpcore.storage.transformer_records import PreprocessorRecord
from rpcore.storage.voter_records import ClassifierRecord, EnsembleRecord, VotersRecord


class RecipeRecord(Record):
    describes = Recipe
    base: Annotated[str, one_of(BASE_NAMES)]
    projection: Annotated[str, one_of(PROJECTION_NAMES)]
    d: PositiveInt
    n_candidates: PositiveInt
    preprocessing: Annotated[str, one_of(PREPROCESSING)]
    n_estimators: PositiveInt


StoredRecipe: TypeAlias = Annotated[Recipe, as_record(RecipeRecord)]


def _write_preprocessor(preprocessor: Preprocessor) -> Document:
    return {"kind": "preprocessor"} | PreprocessorRecord.write(preprocessor)


class ViewRecord(Record):
    """A member sees a row x as z = (`preprocessor`(x[`columns`]) − `centre`) × `weights`.

    With a `basis` Q, it sees zQ followed by √(‖z‖² − ‖zQ‖²).
    """

    describes = View
    columns: Annotated[Array, integers("columns", below="p")]
    preprocessor: Annotated[Preprocessor, Stored(PreprocessorRecord.read, _write_preprocessor)]
    centre: Annotated[Array, floats("columns")]
    weights: Annotated[Array, floats("columns")]
    spreads: Annotated[Array, floats("columns")]
    basis: Annotated[Array, floats("columns rank", ANY_FLOAT)] | None

    def build(self, known: Known) -> View:
        require(self.preprocessor.n_features_in_ == len(self.columns), "preprocessor")
        return super().build(known)


class TreesRecord(Record):
    """Boosted trees, which see a row's own values, with gaps as `fill`.

    In each tree the row starts in leaf 0. Split s names a leaf and a variable, and moves that
    leaf's rows to leaf s + 1 if their value is above its entry in `cuts`. With t the sum of the
    leaves' `steps`, the vote shares are (1 + t − the mean of t) / k.
    """

    describes = BoostedTrees
    fill: Annotated[Array, floats("p")]
    splits: Annotated[Array, integers("blocks splits 2")]
    cuts: Annotated[Array, floats("blocks splits")]
    steps: Annotated[Array, floats("blocks k leaves", ANY_FLOAT)]
    gains: Annotated[Array, floats("p")]

    def build(self, known: Known) -> BoostedTrees:
        require(known["splits"] + 1 == known["leaves"] <= 256, "number of leaves")
        require(self.splits[..., 1].max() < known["p"], "variable of a split")
        return super().build(known)


class LinearRecord(Record):
    """A ridge regression, whose scores are s = z × `coefficients`. Here p is the view's width.

    With t = (k − 1) tanh(s / (k − 1)), the vote shares are (1 + t − the mean of t) / k.
    """

    describes = FittedRidge
    kind: Annotated[str, one_of(RIDGE_NAMES)] = Field(alias="limit")
    coefficients: Annotated[Array, floats("p k")]


class KernelRecord(LinearRecord):
    """A kernel ridge regression. Let r be the distance from z × `mapping` to each of the `anchors`.

    The scores are exp(−2r²) (Gaussian) or exp(−r) (Laplace) times
    `coefficients`, plus `intercepts`.
    """

    anchors: Annotated[Array, floats("anchors p", ANY_FLOAT)]
    coefficients: Annotated[Array, floats("anchors k")]
    mapping: Annotated[Array, floats("p")] | Annotated[Array, floats("p p")]
    intercepts: Annotated[Array, floats("k")]


def _ridge_record(kind: str) -> type[Record]:
    return LinearRecord if kind in LINEAR_KINDS else KernelRecord


def _read_member(stored: Document, views: list[View], known: Known) -> Member:
    emphasis = one_of(EMPHASES).read(stored["emphasis"], known)
    if "trees" in stored:
        return Member(MemberSpec(Boosting()), None, TreesRecord.read(stored["trees"], known))
    require(isinstance(stored["view"], int) and stored["view"] in range(len(views)), "view")
    view = views[stored["view"]]
    known = known | {"p": view.width}
    if "limit" not in stored:
        spec = MemberSpec(RecipeRecord.read(stored["recipe"], known), emphasis)
        return Member(spec, view, VotersRecord.read(stored["voters"], known))
    fitted = _ridge_record(stored["limit"]).read(stored, known)
    settings = Ridge(fitted.kind, view.preprocessor.method, np.ndim(fitted.mapping) == 2)
    return Member(MemberSpec(settings, emphasis), view, fitted)


def _write_member(member: Member, views: list[View]) -> Document:
    fitted, spec = member.classifier, member.spec
    stored = {"view": member.view and views.index(member.view), "emphasis": spec.emphasis}
    if isinstance(fitted, BoostedTrees):
        return stored | {"trees": TreesRecord.write(fitted)}
    if isinstance(fitted, Voters):
        recipe = RecipeRecord.write(spec.settings)
        return stored | {"recipe": recipe, "voters": VotersRecord.write(fitted)}
    return stored | _ridge_record(fitted.kind).write(fitted)


class StackRecord(Record):
    """Auto's probabilities are the softmax of `intercepts` plus the members' shares × `slopes`."""

    describes = Stack
    slopes: Annotated[Array, floats("members")]
    intercepts: Annotated[Array, floats("k")]


class StackedRecord(ClassifierRecord):
    """What Auto's records of all formats share."""

    describes = AutoRPClassifier
    weights_: Annotated[Array, floats("members")]
    is_fallback_: bool
    stack_: Annotated[Stack, as_record(StackRecord)]
    members: Many[Document]


class AutoRecord(StackedRecord):
    """A view that several members share is stored once."""

    leader_: StoredRecipe
    views: Many[Annotated[View, as_record(ViewRecord)]]

    def check(self, model: AutoRPClassifier, known: Known) -> None:
        require(len(self.members) == known["members"], "number of members")
        model.members_ = [_read_member(each, self.views, known) for each in self.members]

    @classmethod
    def derive(cls, model: AutoRPClassifier) -> Document:
        views = list(dict.fromkeys(member.view for member in model.members_ if member.view))
        members = [_write_member(member, views) for member in model.members_]
        return super().derive(model) | {"views": views, "members": members}


class FirstAutoRecord(StackedRecord):
    """In format 1, each member is a pipeline of a preprocessor and an ensemble."""

    recipes: Many[StoredRecipe]

    def check(self, model: Any, known: Known) -> None:
        p, model.leader_, model.members_ = known["p"], self.recipes[0], []
        for recipe, pipeline, _ in zip(self.recipes, self.members, self.weights_, strict=True):
            (_, first), (_, second) = pipeline["steps"]
            preprocessor = PreprocessorRecord.read(first, {})
            ensemble = EnsembleRecord.read(second, {})
            require(preprocessor.n_features_in_ == ensemble.n_features_in_ == p, "member")
            require(len(ensemble.classes_) == known["k"], "member")
            view = View(np.arange(p), preprocessor, np.zeros(p), np.ones(p), ensemble.spreads_)
            model.members_.append(Member(MemberSpec(recipe), view, ensemble.voters_))
