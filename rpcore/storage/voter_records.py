"""How an ensemble and its voters are stored."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from pydantic import Field

from rpcore.ensemble.bases import BASES
from rpcore.ensemble.bases.tree import PARENTS
from rpcore.ensemble.classifier import RPEnsembleClassifier
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.kernels.nearest import NEIGHBOUR_COUNTS
from rpcore.ensemble.projections.dense import RowSpan, WholeSpace
from rpcore.ensemble.projections.sampler import Space
from rpcore.ensemble.projections.sparse import Columns
from rpcore.ensemble.rows import Arrays
from rpcore.ensemble.threshold import Threshold
from rpcore.ensemble.voters import Voters
from rpcore.storage.schema import (
    ANY_FLOAT,
    Array,
    Document,
    Known,
    Record,
    Stored,
    as_record,
    checked_arrays,
    floats,
    integers,
    one_of,
    require,
    size,
)
from rpcore.storage.transformer_records import EstimatorRecord

# Voter b stands at b ÷ 16 on the first axis, "groups", and at b mod 16 on the last.
_DENSE = {"weights": floats("groups width d 16", ANY_FLOAT)}
_IN_A_SPAN = _DENSE | {"seed": integers("groups"), "mixing": floats("groups d d 16")}
_SPARSE = {"entries": integers("groups d terms 16", below="2p")}
_STATES = {
    "lda": {"slopes": floats("groups k d 16"), "intercepts": floats("groups k 16")},
    "qda": {
        "means": floats("groups k d 16"),
        "factors": floats("groups k d d 16"),
        "sizes": integers("groups k"),
    },
    "knn": {
        "choices": integers("groups 16", below=len(NEIGHBOUR_COUNTS)),
        "seed": integers("groups"),
        "starts": integers("groups k+1"),
    },
    "tree": {
        "axes": floats(f"groups {len(PARENTS)} 16"),
        "cuts": floats(f"groups {len(PARENTS)} 16"),
        "classes": floats(f"groups {len(PARENTS) + 1} 16"),
    },
}
_MIXED = {"bases": integers("groups 16", 3)} | _STATES["lda"] | _STATES["qda"] | _STATES["knn"]


def _stacked(groups: list[Arrays]) -> Arrays:
    return {name: np.stack([group[name] for group in groups]) for name in groups[0]}


def _unstacked(arrays: Arrays) -> list[Arrays]:
    return [dict(zip(arrays, parts, strict=True)) for parts in zip(*arrays.values(), strict=True)]


class VotersRecord(Record):
    """Voters see a row x as (x − `centre`) × `scale`, project it, and classify the projection.

    `winners` holds the projections:
        weights: dense ones. With a `basis` Q, a voter projects x to
            xQ × weights + (x − xQQᵀ) × N × mixing, where N holds p × d normal numbers.
        entries: sparse ones, in which j adds variable j, and p + j subtracts it.

    N is drawn again from the group's `seed`. For t = 0, 1, … and the voter's lane l:
        1. In unsigned 64-bit arithmetic, z = seed + (16t + l + 1) × 0x9E3779B97F4A7C15. Then, as in
           SplitMix64, z = (z xor z ≫ 30) × 0xBF58476D1CE4E5B9, z = (z xor z ≫ 27) ×
           0x94D049BB133111EB, and z = z xor z ≫ 31.
        2. Round u = z ≫ 33 and v = (z mod 2³²) ≫ 1 to float32. Round u + ½ likewise.
        3. With r = √(−2 ln((u + ½) / 2³¹)) and θ = 2π(v / 2³¹ − ½), numbers 2t and 2t + 1 are
           r cos θ and r sin θ. They fill N row by row, and are computed to within 10⁻⁵.

    `states` holds the base classifiers:
        LDA: the scores are the projection times `slopes`, plus `intercepts`.
        QDA: `factors` are Cholesky factors, with the reciprocals of their diagonals.
        kNN: `choices` is (k − 1) / 2. `reference` holds the training rows.
        Tree: splits 0 to 6 part the leaves 0, 0, 1, 0, 1, 2 and 3.
        Mixed: `bases` is 0 for LDA, 1 for QDA and 2 for kNN.
    """

    base: Annotated[str, one_of(BASES)]
    basis: Annotated[Array, floats("p width")] | None
    centre: Annotated[Array, floats("p")]
    scale: float
    d: Annotated[int, size("d")]
    winners: Arrays
    states: Arrays
    reference: Arrays | None
    sampling_bias: dict[str, Annotated[Array, floats("p")]] = Field(alias="leanings")
    errors: Annotated[Array, floats("B1")]
    candidate_errors: Annotated[Array, floats("B1 B2")]

    def build(self, known: Known) -> Voters:
        p, k, base = known["p"], known["k"], BASES[self.base]
        known |= {"groups": -(-known["B1"] // LANES), "2p": 2 * p, "k+1": k + 1}
        known.setdefault("width", p)
        space: Space
        if self.basis is not None:
            space, shapes = RowSpan(self.basis), _IN_A_SPAN
        else:
            space, shapes = (
                (Columns(p), _SPARSE) if "entries" in self.winners else (WholeSpace(), _DENSE)
            )
        winners = checked_arrays(self.winners, shapes, known)
        states = checked_arrays(self.states, _STATES.get(self.base, _MIXED), known)
        require(np.all(states.get("sizes", 1)), "size of a class")
        require(np.isin(states.get("classes", 0), range(k)).all(), "class of a leaf")
        reference = self._training_rows(space, known) if base.needs_reference else None
        fields = {name: value for name, value in self if name != "basis"}
        fields |= {"winners": _unstacked(winners), "states": _unstacked(states)}
        fields |= {"base": base, "space": space, "reference": reference}
        return Voters(**fields)

    def _training_rows(self, space: Space, known: Known) -> Arrays:
        """Those that kNN keeps, sorted by class. `starts` says where each class begins."""
        shapes = {"inside": floats("n width")}
        if isinstance(space, Columns):
            shapes = {"columns": floats("p tiles 16"), "n": integers("")}
        rows, starts = checked_arrays(self.reference, shapes, known), self.states["starts"]
        n = int(rows["n"]) if "n" in rows else known["n"]
        require("tiles" not in known or known["tiles"] == -(-n // LANES), "number of rows")
        require((starts[:, [0, -1]] == [0, n]).all() and (np.diff(starts) > 0).all(), "row's class")
        return rows

    @classmethod
    def derive(cls, voters: Voters) -> Document:
        if voters.base.name not in BASES:
            raise ValueError(
                "An ensemble of scikit-learn classifiers cannot be saved without pickle. "
                f"Use one of the bases {', '.join(BASES)}."
            )
        return {
            "base": voters.base.name,
            "basis": getattr(voters.space, "basis", None),
            "winners": _stacked(voters.winners),
            "states": _stacked(voters.states),
        }


def _read_classes(stored: Any, known: Known) -> Array:
    classes = np.array(stored, object) if isinstance(stored, list) else stored
    require(isinstance(classes, np.ndarray) and classes.ndim == 1, "list of classes")
    require(all(isinstance(c, str | int | float | np.generic) for c in classes), "class")
    require(len(np.unique(classes)) == len(classes) > 1, "list of classes")
    known["k"] = len(classes)
    return classes


def _read_threshold(stored: Any, known: Known) -> Threshold:
    """One number for two classes, and otherwise a weight for each."""
    return float(stored) if known["k"] == 2 else floats("k").read(stored, known)


StoredThreshold: TypeAlias = Annotated[Threshold, Stored(_read_threshold)]


class ClassifierRecord(EstimatorRecord):
    classes_: Annotated[Array, Stored(_read_classes, lambda c: list(c) if c.dtype == object else c)]


class EnsembleRecord(ClassifierRecord):
    describes = RPEnsembleClassifier
    n_components_: int
    threshold_: StoredThreshold
    estimated_error_: float
    spreads_: Annotated[Array, floats("p")]
    voters_: Annotated[Voters, as_record(VotersRecord)]

    def check(self, model: RPEnsembleClassifier, known: Known) -> None:
        require(self.n_components_ == self.voters_.d, "dimension")
        one_of(("equal", "error")).read(self.parameters["vote_weights"], known)
