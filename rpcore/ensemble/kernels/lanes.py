"""Sixteen numbers that compiled code treats as one.

Every kernel works on 16 projections at once, one to a lane, and the last axis of its arrays is
the lane. A kernel therefore reads like scalar code for one projection, and runs on whatever vector
unit the processor has. numba's own vectoriser cannot do this: it gives up on short loops and on
the minimum of floats.

numba's disk cache watches only a kernel's own file: delete the `__pycache__` folders after editing
this one, or any other with inlined functions.
"""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array
from numpy.typing import DTypeLike

from rpcore.compiling import inline

LANES = 16
CACHE_LINE = 64

Vector = Any
"""A value with one number to a lane. It exists only inside compiled code."""

intrinsic: Any = extending.intrinsic  # its stubs count the typing context as an argument


def lane_array(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """Allocate an array of `shape + (LANES,)`, whose vectors straddle no cache line.

    Compiled code can call this too, and then gets `_allocate`.
    """
    raw = np.empty(math.prod(shape) * LANES * np.dtype(dtype).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray((*shape, LANES), dtype, raw, -raw.ctypes.data % CACHE_LINE)


@type_callable(lane_array)
def _lane_array_type(context: Any) -> Any:
    return lambda shape, dtype: types.Array(dtype.dtype, len(shape) + 1, "C")


@lower_builtin(lane_array, types.UniTuple, types.DTypeSpec)
def _allocate(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
    kind, integer = signature.return_type, context.get_value_type(types.intp)
    shape = [*cgutils.unpack_tuple(builder, values[0]), integer(LANES)]
    strides = [integer(kind.dtype.bitwidth // 8)]
    for length in reversed(shape):
        strides.insert(0, builder.mul(strides[0], length))
    memory = context.nrt.meminfo_alloc_aligned(builder, strides[0], CACHE_LINE)
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(context.nrt.meminfo_data(builder, memory), array.data.type)
    populate_array(array, data, shape, strides[1:], strides[-1], memory)
    return array._getvalue()


class Lanes(types.Type):
    """The numba type of a vector."""

    def __init__(self, dtype: types.Type) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        is_mask = kind.dtype == types.boolean
        element = ir.IntType(1) if is_mask else manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, vector_of(element))


def vector_of(element: ir.Type) -> ir.VectorType:
    return ir.VectorType(element, LANES)


def lane_numbers(values: Any, bits: int = 32) -> ir.Constant:
    return ir.Constant(vector_of(ir.IntType(bits)), values)


def _as_lanes(context: Any, builder: Any, value: Any, kind: types.Type, wanted: Lanes) -> Any:
    """Pass a vector on, or repeat a number in every lane."""
    if isinstance(kind, Lanes):
        return value
    scalar = context.cast(builder, value, kind, wanted.dtype)
    empty = ir.Constant(vector_of(scalar.type), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, lane_numbers(0))


def _first_lanes(kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Lanes)), None)


def _define(function: Any, emit: Callable[..., ir.Value], is_mask: bool = False) -> None:
    """Let a function of two numbers take vectors. A scalar stands for all 16 lanes."""

    def result_type(left: types.Type, right: types.Type) -> Lanes | None:
        kind = _first_lanes((left, right))
        return Lanes(types.boolean) if kind and is_mask else kind

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        wanted = _first_lanes(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair, wanted) for pair in pairs))

    type_callable(function)(lambda context: result_type)
    for kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *kinds)(lower)


def _arithmetic(name: str, builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return getattr(builder, name)(a, b, flags=["contract"])


def _compare(sign: str, builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.fcmp_ordered(sign, a, b)


for _word, _name in ("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv"):
    _define(getattr(operator, _word), partial(_arithmetic, _name))
    _define(getattr(operator, f"i{_word}"), partial(_arithmetic, _name))
for _word, _sign in ("lt", "<"), ("le", "<="), ("gt", ">"), ("eq", "=="):
    _define(getattr(operator, _word), partial(_compare, _sign), is_mask=True)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(min, lambda builder, a, b: builder.select(_compare("<", builder, a, b), a, b))
_define(max, lambda builder, a, b: builder.select(_compare(">", builder, a, b), a, b))


def _pointer(context: Any, builder: Any, kind: Any, value: Any, index: list[Any]) -> ir.Value:
    """Locate one vector of an array. No index is checked against its bounds."""
    assert (kind.layout, kind.ndim) == ("C", len(index) + 1)
    array = context.make_array(kind)(context, builder, value)
    offset = context.get_constant(types.intp, 0)
    for length, position in zip(cgutils.unpack_tuple(builder, array.shape), index, strict=False):
        offset = builder.add(builder.mul(offset, length), position)
    start = builder.gep(array.data, [builder.mul(offset, offset.type(LANES))])
    return builder.bitcast(start, vector_of(context.get_data_type(kind.dtype)).as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read the vector `array[*index, :]`. Integers arrive as float32."""
    is_integer = isinstance(array.dtype, types.Integer)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        at = _pointer(context, builder, array, values[0], cgutils.unpack_tuple(builder, values[1]))
        vector = builder.load(at, align=1)
        return builder.sitofp(vector, vector_of(ir.FloatType())) if is_integer else vector

    result = Lanes(types.float32 if is_integer else array.dtype)
    return result(array, types.UniTuple(types.intp, len(index))), lower


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector, or a number for every lane, to `array[*index, :]`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        at = _pointer(context, builder, array, values[0], cgutils.unpack_tuple(builder, values[1]))
        value = _as_lanes(context, builder, values[2], vector, Lanes(array.dtype))
        if isinstance(array.dtype, types.Integer):
            value = builder.fptosi(value, vector_of(context.get_data_type(array.dtype)))
        builder.store(value, at, align=1)

    return types.void(array, types.UniTuple(types.intp, len(index)), vector), lower


@intrinsic
def splat(_: Any, number: Any, like: Any) -> Any:
    """Put `number` in every lane, with the precision of the array or vector `like`."""
    result = Lanes(like.dtype)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        return _as_lanes(context, builder, values[0], signature.args[0], result)

    return result(number, like), lower


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Choose between two values in each lane, as `numpy.where` does."""
    result = _first_lanes((yes, no))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        sides = [_as_lanes(context, builder, values[i], signature.args[i], result) for i in (1, 2)]
        return builder.select(values[0], *sides)

    return result(mask, yes, no), lower


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        name = f"llvm.sqrt.v{LANES}f{vector.dtype.bitwidth}"
        shape = ir.FunctionType(values[0].type, [values[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return vector(vector), lower


@intrinsic
def _split_exponent(_: Any, vector: Any) -> Any:
    """Find m and e with vector = m × 2^e and √½ ≤ m < √2."""
    bits = vector.dtype.bitwidth
    fraction_bits = int(np.finfo(f"f{bits // 8}").nmant)
    root_half = int(np.array(math.sqrt(0.5), f"f{bits // 8}").view(f"i{bits // 8}"))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> ir.Value:
        shift = lane_numbers(fraction_bits, bits)
        pattern = builder.bitcast(values[0], shift.type)
        exponent = builder.ashr(builder.sub(pattern, lane_numbers(root_half, bits)), shift)
        mantissa = builder.sub(pattern, builder.shl(exponent, shift))
        floats = values[0].type
        parts = builder.bitcast(mantissa, floats), builder.sitofp(exponent, floats)
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(vector, 2)(vector), lower


@inline
def log(vector: Vector) -> Vector:
    """Take the logarithm of positive numbers, by the series of artanh, to double precision."""
    mantissa, exponent = _split_exponent(vector)
    ratio = (mantissa - 1) / (mantissa + 1)
    series = splat(0, vector)
    for term in range(10):
        series = series * (ratio * ratio) + 2 / (19 - 2 * term)
    return series * ratio + exponent * math.log(2)


@intrinsic
def transpose(_: Any, squares: Any, index: Any) -> Any:
    """Transpose the 16 × 16 array `squares[*index]` in place, by four rounds of interleaving."""
    half = LANES // 2
    masks = [[start + i // 2 + i % 2 * LANES for i in range(LANES)] for start in (0, half)]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        square = cgutils.unpack_tuple(builder, values[1])
        indexes = [[*square, context.get_constant(types.intp, i)] for i in range(LANES)]
        pointers = [_pointer(context, builder, squares, values[0], row) for row in indexes]
        rows = [builder.load(pointer, align=1) for pointer in pointers]
        for _ in range(4):
            rows = [
                builder.shuffle_vector(rows[i], rows[i + half], lane_numbers(mask))
                for i in range(half)
                for mask in masks
            ]
        for pointer, row in zip(pointers, rows, strict=True):
            builder.store(row, pointer, align=1)

    return types.void(squares, types.UniTuple(types.intp, len(index))), lower
