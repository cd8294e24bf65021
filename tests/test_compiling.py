import numba
import pytest

from rpcore.compiling import kernel


def test_a_kernel_runs_where_it_cannot_be_cached():
    """Code without a file has no place for a cache, like a read-only install without a home."""
    namespace = {}
    exec(compile("def double(x): return 2 * x", "/nowhere/module.py", "exec"), namespace)
    with pytest.raises(RuntimeError, match="cannot cache"):
        numba.njit(cache=True)(namespace["double"])
    assert kernel(namespace["double"])(21) == 42
