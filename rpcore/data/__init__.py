"""Data sets: read from files, simulated, or shipped as examples."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["reading", "weihs_kassner"])
