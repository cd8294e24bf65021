"""Random-projection ensemble classification (Cannings and Samworth, 2017).

Start with `Analysis(read_table(...))`, or with the scikit-learn estimators `AutoRPClassifier` and
`RPEnsembleClassifier`. `rpcore.figures` draws the results.
"""

import lazy_loader

# The names are in __init__.pyi. Each is imported on first use, so that a command starts at once.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
__all__ = [
    name for name in _names if name not in ("cluster", "data", "figures", "lessons", "study")
]
