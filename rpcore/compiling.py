"""The one way to compile a function."""

from collections.abc import Callable
from typing import Any

from numba import njit

inline = njit(forceinline=True, error_model="numpy")


def kernel(function: Callable[..., Any]) -> Any:
    """Serial compiled code that releases the GIL. It is cached on disk, where that is possible."""
    try:
        return njit(nogil=True, cache=True, error_model="numpy")(function)
    except RuntimeError:  # neither the package's folder nor the user's home can be written to
        return njit(nogil=True, error_model="numpy")(function)
