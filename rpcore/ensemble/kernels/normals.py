"""Normal numbers, 16 at a time: SplitMix64 and the Box–Muller transform.

NumPy's generator would take longer than all the rest of a fit. A saved model of wide data redraws
numbers from its seeds, so this stream is part of the model file's format and must not change.
"""

import math

import numpy as np

from rpcore.compiling import inline, kernel
from rpcore.ensemble.kernels.lanes import LANES, lane_array, load, log, splat, sqrt, store

STEP = np.uint64(0x9E3779B97F4A7C15)
MIXERS = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
PAIRS_AT_A_TIME = 8  # of vectors, whose integers stay in the fastest cache


@inline
def _splitmix(state: np.uint64, halves: np.ndarray) -> None:
    """Fill two rows with 31 bits from each half of the outputs that follow `state`."""
    for i in range(halves.shape[1]):
        state += STEP
        bits = (state ^ state >> 30) * MIXERS[0]
        bits = (bits ^ bits >> 27) * MIXERS[1]
        bits ^= bits >> 31
        halves[0, i], halves[1, i] = bits >> 33, np.uint32(bits) >> 1


@kernel
def _fill(seeds: np.ndarray, spread: float, out: np.ndarray) -> None:
    length, integers = out.shape[1], lane_array((2, PAIRS_AT_A_TIME), np.int32)
    for g in range(len(seeds)):
        for pair in range((length + 1) // 2):
            place = pair % PAIRS_AT_A_TIME
            if not place:
                _splitmix(seeds[g] + np.uint64(pair * LANES) * STEP, integers.reshape(2, -1))
            first, second = load(integers, (0, place)), load(integers, (1, place))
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
    """Draw independent N(0, spread²) float32 numbers of shape (seeds, length, d, LANES)."""
    out = lane_array((len(seeds), length, d), np.float32)
    _fill(np.array(seeds, np.uint64), spread, out.reshape(len(seeds), -1, LANES))
    return out
