"""Random-projection ensemble classification (Cannings and Samworth, 2017)."""

from rpcore.data.dataset import DataError
from rpcore.data.simulation import simulate
from rpcore.ensemble.classifier import RPEnsembleClassifier

__all__ = ["DataError", "RPEnsembleClassifier", "simulate"]
