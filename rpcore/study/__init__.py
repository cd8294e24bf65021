"""Weihs and Kassner's (2018) study of classifiers with far more variables than rows."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["design", "live", "runner"])
