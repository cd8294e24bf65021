"""A data set, the choices made about it, and the results that follow."""

from rpcore.analysis.analysis import Analysis
from rpcore.analysis.arrays import compare
from rpcore.analysis.choices import Choices
from rpcore.analysis.results import Results

__all__ = ["Analysis", "Choices", "Results", "compare"]
