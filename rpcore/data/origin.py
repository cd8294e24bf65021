"""Where a Dataset comes from: a call that can be made again, or written into a script."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from rpcore.data.dataset import DataError, Dataset
from rpcore.data.examples import load_example
from rpcore.data.reading import read_table
from rpcore.data.simulation import simulate
from rpcore.data.weihs_kassner import make_weihs_kassner

FRESH_POINTS = 5000
MOST_FRESH_CELLS = 10_000_000
MOST_SIMULATED_CELLS = 30_000_000

_FUNCTIONS: dict[str, Callable[..., Dataset]] = {
    function.__name__: function  # type: ignore[misc]
    for function in (simulate, make_weihs_kassner, load_example, read_table)
}


@dataclass(frozen=True)
class Origin:
    function: str
    keywords: tuple[tuple[str, Any], ...]

    @classmethod
    def of(cls, function: str, **keywords: Any) -> Self:
        """None means the default, and is left out."""
        return cls(function, tuple(item for item in keywords.items() if item[1] is not None))

    @property
    def is_simulated(self) -> bool:
        return self.function in ("simulate", "make_weihs_kassner")

    def load(self) -> Dataset:
        keywords = dict(self.keywords)
        if self.is_simulated and keywords["n"] * keywords["p"] > MOST_SIMULATED_CELLS:
            raise DataError(f"n × p may be at most {MOST_SIMULATED_CELLS:,}. Lower n or p.")
        return _FUNCTIONS[self.function](**keywords)

    def fresh(self) -> "Origin":
        """More rows of a simulated model, independent of these."""
        keywords = dict(self.keywords)
        n = min(FRESH_POINTS, max(500, MOST_FRESH_CELLS // keywords["p"]))
        return self.of(
            self.function, **keywords | {"n": n, "random_state": (keywords["random_state"], 1)}
        )

    def code(self) -> str:
        return f"rpcore.{self.function}({', '.join(f'{k}={v!r}' for k, v in self.keywords)})"
