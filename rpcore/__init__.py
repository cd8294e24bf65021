"""Random-projection ensemble classification (Cannings and Samworth, 2017)."""

from importlib import import_module
from typing import Any

_HOMES = {
    "AutoRPClassifier": "ensemble.auto",
    "DataError": "data.dataset",
    "Dataset": "data.dataset",
    "Normaliser": "preparation.normalising",
    "Preprocessor": "preparation.scaling",
    "RPEnsembleClassifier": "ensemble.classifier",
    "VariableSelector": "variables.selector",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.result",
    "load_example": "data.examples",
    "load_model": "storage.model_file",
    "make_weihs_kassner": "data.weihs_kassner",
    "rank_variables": "variables.ranking",
    "read_table": "data.reading",
    "save_model": "storage.model_file",
    "simulate": "data.simulation",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'rpcore' has no attribute {name!r}")
    return getattr(import_module(f"rpcore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
