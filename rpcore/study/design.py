"""Which settings a study runs. The defaults are the paper's grid (sections 4.5 and 6.1)."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from itertools import product
from typing import NamedTuple

from rpcore.data.weihs_kassner import CASES, BlockModel, require_count
from rpcore.study.classifiers import CLASSIFIERS, PAPER_CLASSIFIERS
from rpcore.study.selection import SELECTORS

DIMENSIONS = (12, 120, 480, 1020, 1980)
BLOCKS = {"1": "1", "2": "2", "cbrt": "about 2 × cube root of p", "sqrt": "about 2√p", "p": "p"}
"""How the block size follows p."""

N_INFLUENTIAL, N_NOISE = 12, 108
KEPT = (12, 18)
"""How many variables a selector keeps."""


def block_size(blocks: str, p: int) -> int:
    """Apply one of `BLOCKS`. The roots take the nearest even divisor of p, as in the paper."""
    _require_known("block rule", [blocks], BLOCKS)
    require_count("p", p, 1)
    if blocks in ("1", "p"):
        return 1 if blocks == "1" else p
    if p % 2:
        raise ValueError(f"Blocks of size {BLOCKS[blocks]} need an even p, not {p}.")
    target = 2 * p ** {"2": 0, "cbrt": 1 / 3, "sqrt": 1 / 2}[blocks]
    return min((b for b in range(2, p + 1, 2) if p % b == 0), key=lambda b: abs(b - target))


def _require_known(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"Unknown {kind} {name!r}; choose from {', '.join(known)}.")


class Cell(NamedTuple):
    """One population, the size of its training samples, and what is tried on them."""

    model: BlockModel
    blocks: str
    n: int
    classifiers: tuple[str, ...]
    selectors: tuple[str, ...]
    seed: int


@dataclass(frozen=True)
class Design:
    """A grid of cells. With any `selectors`, each setting also gets the 12 + 108 experiment."""

    cases: tuple[str, ...] = tuple(CASES)
    dimensions: tuple[int, ...] = DIMENSIONS
    blocks: tuple[str, ...] = tuple(BLOCKS)
    correlations: tuple[float, ...] = (0.1, 0.3, 0.5, 0.7, 0.9)
    priors: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4, 0.5)
    block_errors: tuple[float, ...] = (0.05, 0.15, 0.25, 0.35, 0.45)
    n: int = 12
    classifiers: tuple[str, ...] = (*PAPER_CLASSIFIERS, "largest")
    selectors: tuple[str, ...] = ("relief",)
    repeats: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        require_count("The number of repeats", self.repeats, 1)
        require_count("n", self.n, 4)
        require_count("The seed", self.seed, 0)
        _require_known("classifier", self.classifiers, CLASSIFIERS)
        _require_known("selector", self.selectors, SELECTORS)
        for name, values in asdict(self).items():
            if isinstance(values, tuple) and len(set(values)) < len(values):
                raise ValueError(f"A value is given twice in {name}: {values}.")

    def cells_at(
        self, case: str, blocks: str, correlation: float, prior: float, error: float
    ) -> list[Cell]:
        """List one setting's cells: each p, and then any experiment with noise."""
        sizes = [(p, 0) for p in self.dimensions]
        if self.selectors:
            sizes.append((N_INFLUENTIAL, N_NOISE))
        cells = []
        for p, n_noise in sizes:
            model = BlockModel(case, p, block_size(blocks, p), correlation, prior, error, n_noise)
            selectors = self.selectors if n_noise else ()
            cells.append(Cell(model, blocks, self.n, self.classifiers, selectors, self.seed))
        return cells

    def cells(self) -> list[Cell]:
        """Follow the paper: κ = 0 for b = 1, b = p in Case B1 only, and errors below the prior."""
        cells = [
            cell
            for case, blocks in product(self.cases, self.blocks)
            if blocks != "p" or case == "B1"
            for correlation in ((0.0,) if blocks == "1" else self.correlations)
            for prior, error in product(self.priors, self.block_errors)
            if not error >= prior  # NaN passes, to be refused by name
            for cell in self.cells_at(case, blocks, correlation, prior, error)
        ]
        if not cells:
            raise ValueError(
                "The design has no cell: a block error must be below a prior, and blocks of "
                "size p belong to Case B1."
            )
        return cells
