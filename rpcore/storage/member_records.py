"""Auto's members to plain records and back."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from rpcore.auto.boosting import BoostedTrees, Boosting
from rpcore.auto.emphasis import EMPHASES
from rpcore.auto.members import Design, Member
from rpcore.auto.ridge import LINEAR_KINDS, RIDGE_NAMES, FittedRidge, Ridge
from rpcore.auto.views import View
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.recipe import BASE_NAMES, PROJECTION_NAMES, Recipe
from rpcore.preparation.scaling import PREPROCESSING, Preprocessor
from rpcore.storage.record_fields import Record, count, field, floats, integers, option, require
from rpcore.storage.voter_records import voters_from, voters_record

Writer = Callable[[Any], Record]
Reader = Callable[[Record], Any]
"""These handle the estimators inside a member."""
TREE_FIELDS = "fill", "splits", "cuts", "steps", "gains"


def recipe_record(recipe: Recipe) -> Record:
    return {
        "base": recipe.base,
        "projection": recipe.projection,
        "d": recipe.d,
        "n_candidates": recipe.n_candidates,
        "preprocessing": recipe.preprocessing,
        "n_estimators": recipe.n_estimators,
    }


def recipe_from(record: Record) -> Recipe:
    return Recipe(
        option(record, "base", BASE_NAMES),
        option(record, "projection", PROJECTION_NAMES),
        count(record, "d"),
        count(record, "n_candidates"),
        option(record, "preprocessing", PREPROCESSING),
        count(record, "n_estimators"),
    )


def _view_record(view: View, write: Writer) -> Record:
    return {
        "columns": view.columns,
        "preprocessor": write(view.preprocessor),
        "centre": view.centre,
        "weights": view.weights,
        "spreads": view.spreads,
        "basis": view.basis,
    }


def _view_from(record: Record, n_variables: int, read: Reader) -> View:
    columns = integers(record, "columns", None, below=n_variables)
    p, preprocessor = len(columns), read(field(record, "preprocessor", dict))
    require(isinstance(preprocessor, Preprocessor), "preprocessor")
    require(preprocessor.n_features_in_ == p, "preprocessor")
    is_rotated = field(record, "basis", np.ndarray | None) is not None
    basis = floats(record, "basis", p, None, single=True) if is_rotated else None
    centre, weights, spreads = (
        floats(record, name, p) for name in ("centre", "weights", "spreads")
    )
    return View(columns, preprocessor, centre, weights, spreads, basis)


def _classifier_record(member: Member) -> Record:
    settings, fitted = member.design.settings, member.classifier
    if isinstance(fitted, BoostedTrees):
        return {"trees": {name: getattr(fitted, name) for name in TREE_FIELDS}}
    if isinstance(settings, Recipe):
        assert not isinstance(fitted, FittedRidge)
        return {"recipe": recipe_record(settings), "voters": voters_record(fitted)}
    assert isinstance(fitted, FittedRidge) and isinstance(settings, Ridge)  # noqa: PT018
    record = {"limit": settings.kind, "coefficients": fitted.coefficients}
    if settings.kind in LINEAR_KINDS:
        return record
    kernel = {"anchors": fitted.anchors, "mapping": fitted.mapping, "intercepts": fitted.intercepts}
    return record | kernel


def _ridge_from(record: Record, view: View, n_classes: int) -> tuple[Ridge, FittedRidge]:
    kind, method, width = option(record, "limit", RIDGE_NAMES), view.preprocessor.method, view.width
    if kind in LINEAR_KINDS:
        coefficients = floats(record, "coefficients", width, n_classes)
        return Ridge(kind, method), FittedRidge(kind, coefficients)
    is_whitened = field(record, "mapping", np.ndarray).ndim == 2
    anchors = floats(record, "anchors", None, width, single=True)
    return Ridge(kind, method, is_whitened), FittedRidge(
        kind,
        floats(record, "coefficients", len(anchors), n_classes),
        anchors,
        floats(record, "mapping", *[width] * (1 + is_whitened)),
        floats(record, "intercepts", n_classes),
    )


def _trees_from(record: Record, p: int, n_classes: int) -> BoostedTrees:
    splits = integers(record, "splits", None, None, 2)
    n_blocks, n_splits, _ = splits.shape
    require(splits[..., 1].max() < p and n_splits < 256, "splits")
    cuts = floats(record, "cuts", n_blocks, n_splits)
    steps = floats(record, "steps", n_blocks, n_classes, n_splits + 1, single=True)
    return BoostedTrees(floats(record, "fill", p), splits, cuts, steps, floats(record, "gains", p))


def _member_from(record: Record, views: list[View], n_variables: int, n_classes: int) -> Member:
    if "trees" in record:
        trees = _trees_from(field(record, "trees", dict), n_variables, n_classes)
        return Member(Design(Boosting()), None, trees)
    require(field(record, "view", int) in range(len(views)), "view")
    view, emphasis = views[record["view"]], option(record, "emphasis", EMPHASES)
    if "limit" in record:
        settings, fitted = _ridge_from(record, view, n_classes)
        return Member(Design(settings, emphasis), view, fitted)
    voters = voters_from(field(record, "voters", dict), view.width, n_classes)
    return Member(Design(recipe_from(field(record, "recipe", dict)), emphasis), view, voters)


def members_record(members: list[Member], write: Writer) -> Record:
    """A view that several members share is stored once."""
    views = list(dict.fromkeys(member.view for member in members if member.view))
    return {
        "views": [_view_record(view, write) for view in views],
        "members": [
            {"view": member.view and views.index(member.view), "emphasis": member.design.emphasis}
            | _classifier_record(member)
            for member in members
        ],
    }


def members_from(record: Record, n_variables: int, n_classes: int, read: Reader) -> list[Member]:
    views = [_view_from(view, n_variables, read) for view in field(record, "views", list)]
    require(field(record, "members", list), "members")
    return [_member_from(member, views, n_variables, n_classes) for member in record["members"]]


def members_from_pipelines(
    record: Record, n_variables: int, n_classes: int, read: Reader
) -> list[Member]:
    """In format 1, each member is a pipeline of its own."""
    members, p = [], n_variables
    require(field(record, "members", list), "members")
    for recipe, stored in zip(field(record, "recipes", list), record["members"], strict=True):
        pipeline = read(stored)
        require(isinstance(pipeline, Pipeline), "members")
        require(
            [type(step) for step in pipeline] == [Preprocessor, RPEnsembleClassifier], "members"
        )
        preprocessor, ensemble = pipeline
        require((ensemble.n_features_in_, len(ensemble.classes_)) == (p, n_classes), "members")
        view = View(np.arange(p), preprocessor, np.zeros(p), np.ones(p), ensemble.spreads_)
        members.append(Member(Design(recipe_from(recipe)), view, ensemble.voters_))
    return members
