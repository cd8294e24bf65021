"""Voters to plain records and back."""

from typing import Any

import numpy as np

from rpcore.ensemble.bases import BASES
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.projections.dense import RowSpan, WholeSpace
from rpcore.ensemble.projections.sampler import Space
from rpcore.ensemble.projections.sparse import Columns
from rpcore.ensemble.rows import Arrays
from rpcore.ensemble.voters import Voters


def _stacked(groups: list[Arrays]) -> Arrays:
    return {name: np.stack([group[name] for group in groups]) for name in groups[0]}


def _unstacked(arrays: Arrays) -> list[Arrays]:
    return [dict(zip(arrays, parts, strict=True)) for parts in zip(*arrays.values(), strict=True)]


def voters_record(voters: Voters) -> dict[str, Any]:
    if voters.base.name not in BASES:
        raise ValueError(
            "An ensemble of scikit-learn classifiers cannot be saved without pickle. "
            f"Use one of the bases {', '.join(BASES)}."
        )
    return {
        "base": voters.base.name,
        "basis": voters.space.basis if isinstance(voters.space, RowSpan) else None,
        "centre": voters.centre,
        "scale": voters.scale,
        "d": voters.d,
        "winners": _stacked(voters.winners),
        "states": _stacked(voters.states),
        "reference": voters.reference,
        "leanings": voters.leanings,
        "errors": voters.errors,
        "candidate_errors": voters.candidate_errors,
    }


def _check_bounds(record: dict[str, Any], n_classes: int) -> None:
    """Compiled code checks no index, so whatever it will index by is checked here."""
    p, d, k = len(record["centre"]), record["d"], n_classes
    groups = -(-len(record["errors"]) // LANES)
    shapes = {
        "slopes": (k, d, LANES),
        "intercepts": (k, LANES),
        "means": (k, d, LANES),
        "factors": (k, d, d, LANES),
        "sizes": (k,),
        "starts": (k + 1,),
    }
    states, winners, reference = record["states"], record["winners"], record["reference"] or {}
    checks = [states[name].shape == (groups, *shapes[name]) for name in shapes.keys() & states]
    if "entries" in winners:
        entries = winners["entries"]
        checks += [entries.shape[1::2] == (d, LANES), 0 <= entries.min() <= entries.max() < 2 * p]
    else:
        checks.append(winners["weights"].shape[2:] == (d, LANES))
    if reference:
        n = int(reference["n"]) if "n" in reference else len(reference["inside"])
        starts = states["starts"]
        checks += [(starts[:, [0, -1]] == [0, n]).all(), (np.diff(starts) > 0).all()]
        if "columns" in reference:
            checks.append(reference["columns"].shape == (p, -(-n // LANES), LANES))
    if not all(checks):
        raise ValueError("inconsistent arrays")


def voters_from(record: dict[str, Any], n_classes: int) -> Voters:
    _check_bounds(record, n_classes)
    space: Space = WholeSpace() if record["basis"] is None else RowSpan(record["basis"])
    if "entries" in record["winners"]:
        space = Columns(len(record["centre"]))
    plain = {
        name: record[name]
        for name in ("centre", "scale", "d", "reference", "leanings", "errors", "candidate_errors")
    }
    groups: dict[str, Any] = {name: _unstacked(record[name]) for name in ("winners", "states")}
    return Voters(BASES[record["base"]], space, **plain, **groups)
