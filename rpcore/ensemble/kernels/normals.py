"""Normal numbers, 16 at a time: SplitMix64 and the Box–Muller transform.

NumPy's generator would take longer than all the rest of a fit. A saved model of wide data redraws
numbers from its seeds, so this stream is part of the model file's format and must not change.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from rpcore.compiling import kernel
from rpcore.ensemble.kernels.lanes import (
    LANES,
    Lanes,
    broadcast,
    intrinsic,
    lane_array,
    lane_numbers,
    log,
    splat,
    sqrt,
    store,
    vector_of,
)

_STEP = 0x9E3779B97F4A7C15
_MIXERS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)


@intrinsic
def _random_integers(_: Any, seed: Any, counter: Any) -> Any:
    """Two vectors of 31-bit integers: the halves of SplitMix64's outputs 16 × counter + lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        start = builder.add(
            values[0], builder.mul(values[1], values[1].type(_STEP * LANES % 2**64))
        )
        steps = lane_numbers([_STEP * (lane + 1) % 2**64 for lane in range(LANES)], 64)
        state = builder.add(broadcast(builder, start), steps)
        for shift, factor in _MIXERS:
            state = builder.xor(state, builder.lshr(state, lane_numbers(shift, 64)))
            state = builder.mul(state, lane_numbers(factor, 64))
        halves = []
        for half in builder.lshr(state, lane_numbers(32, 64)), state:
            bits = builder.lshr(builder.trunc(half, vector_of(ir.IntType(32))), lane_numbers(1))
            halves.append(builder.sitofp(bits, vector_of(ir.FloatType())))
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(Lanes(types.float32), 2)(types.int64, types.int64), lower


@kernel
def _fill(seeds: np.ndarray, spread: float, out: np.ndarray) -> None:
    length = out.shape[1]
    for g in range(len(seeds)):
        for pair in range((length + 1) // 2):
            first, second = _random_integers(seeds[g], pair)
            radius = sqrt(max(log((first + 0.5) * 2.0**-31) * -2, 0)) * spread
            # Taylor's series suffice for half the angle, which lies within ±π/2.
            angle = (second * 2.0**-31 - 0.5) * math.pi
            sine = cosine = splat(1, out)
            for term in range(6):
                order = 12 - 2 * term
                sine = 1 - sine * (angle * angle * (1 / (order * (order + 1))))
                cosine = 1 - cosine * (angle * angle * (1 / (order * (order - 1))))
            sine *= angle
            store(out, (g, 2 * pair), radius * (cosine * cosine - sine * sine))
            if 2 * pair + 1 < length:
                store(out, (g, 2 * pair + 1), radius * 2 * sine * cosine)


def normals(seeds: np.ndarray, length: int, d: int, spread: float = 1.0) -> np.ndarray:
    """Independent N(0, spread²) float32 numbers of shape (seeds, length, d, LANES)."""
    out = lane_array(len(seeds), length, d, dtype=np.float32)
    _fill(np.array(seeds, np.int64), spread, out.reshape(len(seeds), -1, LANES))
    return out
