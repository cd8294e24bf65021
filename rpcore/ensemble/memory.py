"""Refuse a fit that cannot be held in memory, before it starts."""

import psutil

from rpcore.ensemble.kernels.lanes import LANES

GIGABYTE = 2**30


def require_memory(
    n: int, p: int, n_classes: int, d: int, n_blocks: int, n_candidates: int, projection: str
) -> None:
    """Raise MemoryError, naming the setting that would save most."""
    stored_length = 8 if projection in ("axis", "sparse", "adaptive") else min(p, 1.25 * n + d)
    per_winner = 8 * d * (stored_length + n_classes * d)
    working = 4 * LANES * (8 * d * n + per_winner)
    needs = {
        "use fewer rows or variables": 4 * 8 * n * p,
        "lower the ensemble size (B1, n_estimators)": n_blocks * (3 * n + per_winner),
        "lower the candidates per block (B2, n_candidates)": 24 * n_blocks * n_candidates,
        "lower the projected dimension (d, n_components)": working,
    }
    needed, free = sum(needs.values()), psutil.virtual_memory().available
    if needed > free:
        raise MemoryError(
            f"This fit needs about {needed / GIGABYTE:,.1f} GB of memory, and "
            f"{free / GIGABYTE:,.1f} GB is free. To make it fit, "
            f"{max(needs, key=needs.__getitem__)}."
        )
