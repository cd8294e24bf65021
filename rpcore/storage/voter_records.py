"""Voters to plain records and back. Compiled code checks no index, so loading checks them all."""

from numbers import Real

import numpy as np

from rpcore.ensemble.bases import BASES
from rpcore.ensemble.bases.tree import PARENTS
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.kernels.nearest import NEIGHBOUR_COUNTS
from rpcore.ensemble.projections.dense import RowSpan, WholeSpace
from rpcore.ensemble.projections.sampler import Space
from rpcore.ensemble.projections.sparse import Columns
from rpcore.ensemble.rows import Arrays
from rpcore.ensemble.voters import Voters
from rpcore.storage.record_fields import Record, count, field, floats, integers, option, require


def _stacked(groups: list[Arrays]) -> Arrays:
    return {name: np.stack([group[name] for group in groups]) for name in groups[0]}


def _unstacked(arrays: Arrays) -> list[Arrays]:
    return [dict(zip(arrays, parts, strict=True)) for parts in zip(*arrays.values(), strict=True)]


def voters_record(voters: Voters) -> Record:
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
        "leanings": voters.sampling_bias,
        "errors": voters.errors,
        "candidate_errors": voters.candidate_errors,
    }


def _projections(record: Record, groups: int, p: int, d: int) -> tuple[Space, Arrays]:
    stored = field(record, "winners", dict)
    if field(record, "basis", np.ndarray | None) is not None:
        basis = floats(record, "basis", p, None)
        return RowSpan(basis), {
            "weights": floats(stored, "weights", groups, basis.shape[1], d, LANES, single=True),
            "seed": integers(stored, "seed", groups),
            "mixing": floats(stored, "mixing", groups, d, d, LANES),
        }
    if "entries" in stored:
        entries = integers(stored, "entries", groups, d, None, LANES, below=2 * p)
        return Columns(p), {"entries": entries}
    return WholeSpace(), {"weights": floats(stored, "weights", groups, p, d, LANES, single=True)}


def _reference(stored: Record, space: Space, p: int) -> tuple[Arrays, int]:
    """kNN's training rows, and their number."""
    if isinstance(space, Columns):
        n = int(integers(stored, "n"))
        return {"columns": floats(stored, "columns", p, -(-n // LANES), LANES), "n": np.array(n)}, n
    inside = floats(
        stored, "inside", None, space.basis.shape[1] if isinstance(space, RowSpan) else p
    )
    return {"inside": inside}, len(inside)


def _states(stored: Record, base: str, groups: int, k: int, d: int, n: int) -> Arrays:
    is_mixed, states = base in ("random", "best"), {}
    if is_mixed:
        states["bases"] = integers(stored, "bases", groups, LANES, below=3)
    if is_mixed or base == "lda":
        states["slopes"] = floats(stored, "slopes", groups, k, d, LANES)
        states["intercepts"] = floats(stored, "intercepts", groups, k, LANES)
    if is_mixed or base == "qda":
        states["means"] = floats(stored, "means", groups, k, d, LANES)
        states["factors"] = floats(stored, "factors", groups, k, d, d, LANES)
        states["sizes"] = integers(stored, "sizes", groups, k)
        require(states["sizes"].all(), "sizes")
    if is_mixed or base == "knn":
        states["choices"] = integers(stored, "choices", groups, LANES, below=len(NEIGHBOUR_COUNTS))
        states["seed"] = integers(stored, "seed", groups)
        starts = states["starts"] = integers(stored, "starts", groups, k + 1)
        require((starts[:, [0, -1]] == [0, n]).all() and (np.diff(starts) > 0).all(), "starts")
    if base == "tree":
        for name in "axes", "cuts", "classes":
            states[name] = floats(stored, name, groups, len(PARENTS) + (name == "classes"), LANES)
        require(np.isin(states["classes"], range(k)).all(), "classes")
    return states


def voters_from(record: Record, n_variables: int, n_classes: int) -> Voters:
    base, p, d = BASES[option(record, "base", BASES)], n_variables, count(record, "d")
    errors = floats(record, "errors", None)
    groups = -(-len(errors) // LANES)
    space, winners = _projections(record, groups, p, d)
    stored = field(record, "reference", dict if base.needs_reference else type(None))
    reference, n = _reference(stored, space, p) if base.needs_reference else (None, 0)
    states = _states(field(record, "states", dict), base.name, groups, n_classes, d, n)
    bias = field(record, "leanings", dict)
    return Voters(
        base,
        space,
        floats(record, "centre", p),
        float(field(record, "scale", Real)),
        d,
        winners=_unstacked(winners),
        states=_unstacked(states),
        reference=reference,
        sampling_bias={name: floats(bias, name, p) for name in bias},
        errors=errors,
        candidate_errors=floats(record, "candidate_errors", len(errors), None),
    )
