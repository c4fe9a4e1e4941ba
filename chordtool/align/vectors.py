"""Explicit integer vectors for numba, which LLVM lowers to AVX-512, AVX2, SSE or NEON.

A vector is as wide as the target's registers and takes its element type from the array that it
is used with, so one kernel serves 8, 16, 32 and 64 bits. Nothing here checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, register_model

_FEATURES = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
VECTOR_BYTES = 64 if "+avx512bw" in _FEATURES else 32 if "+avx2" in _FEATURES else 16
TILE_BYTES = 16  # Every target shuffles quickly within this many bytes.


class Vector(types.Type):
    def __init__(self, element: types.Integer) -> None:
        self.bits = element.bitwidth
        self.lanes = VECTOR_BYTES * 8 // self.bits
        super().__init__(f"Vector({element})")

    def in_llvm(self) -> ir.VectorType:
        return ir.VectorType(ir.IntType(self.bits), self.lanes)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.in_llvm())


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, index: Any, to: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), to.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    )


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    vector = Vector(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            _pointer(context, builder, array, values[0], values[1], vector.in_llvm()), align=1
        )

    return vector(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(
            values[2], _pointer(context, builder, array, values[0], values[1], vector.in_llvm()), align=1
        )

    return types.void(array, types.intp, vector), emit


@intrinsic
def splat(typing: Any, like: Any, value: Any) -> Any:
    """`value` in every lane, with the element type of the array `like`."""
    vector = Vector(like.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one = builder.insert_element(ir.Constant(vector.in_llvm(), None), values[1], ir.IntType(32)(0))
        return _shuffle(builder, one, one, [0] * vector.lanes)

    return vector(like, like.dtype), emit


def _lanewise(llvm_name: str) -> Any:
    @intrinsic
    def operation(typing: Any, first: Any, second: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            shape = ir.FunctionType(first.in_llvm(), [first.in_llvm()] * 2)
            name = f"llvm.{llvm_name}.v{first.lanes}i{first.bits}"
            return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

        return first(first, first), emit

    return operation


maximum = _lanewise("smax")
plus = _lanewise("sadd.sat")
minus = _lanewise("ssub.sat")


@intrinsic
def gather_tile(
    typing: Any, out: Any, at: Any, stride: Any, table: Any, skip: Any, rows: Any, first: Any
) -> Any:
    """Looks up TILE_BYTES of consecutive entries for each lane, and stores them transposed:

        out[at + k * stride + lane] = table[rows[first + lane] + skip + k]

    Unlike a byte shuffle, this costs the same for any number of symbols, on every target.
    """
    vector = Vector(table.dtype)
    side = TILE_BYTES // (vector.bits // 8)
    piece = ir.VectorType(ir.IntType(vector.bits), side)

    def interleaving(half: int) -> list[int]:
        return [
            tile + half * side // 2 + k // 2 + k % 2 * vector.lanes
            for tile in range(0, vector.lanes, side)
            for k in range(side)
        ]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        out_value, at, stride, table_value, skip, rows_value, first = values

        def entries(lane: int) -> Any:
            index = builder.add(first, first.type(lane))
            row = builder.load(_pointer(context, builder, rows, rows_value, index, skip.type))
            return builder.load(
                _pointer(context, builder, table, table_value, builder.add(row, skip), piece), align=1
            )

        def joined(lanes: range) -> Any:
            if len(lanes) == 1:
                return entries(lanes[0])
            half = len(lanes) // 2
            return _shuffle(builder, joined(lanes[:half]), joined(lanes[half:]), [*range(len(lanes) * side)])

        vectors = [joined(range(lane, vector.lanes, side)) for lane in range(side)]
        for _ in range(side.bit_length() - 1):
            vectors = [
                _shuffle(builder, vectors[k // 2], vectors[k // 2 + side // 2], interleaving(k % 2))
                for k in range(side)
            ]
        for k, transposed in enumerate(vectors):
            index = builder.add(at, builder.mul(stride, stride.type(k)))
            builder.store(
                transposed, _pointer(context, builder, out, out_value, index, vector.in_llvm()), align=1
            )

    return types.void(out, types.intp, types.intp, table, types.intp, rows, types.intp), emit
