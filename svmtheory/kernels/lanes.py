"""Short vectors that compiled code keeps in the processor's registers.

numba vectorises a simple loop by itself, but writes each pass's results back to memory. With
`Lanes`, a kernel value goes from its coordinates to its sum without leaving the registers. LLVM
splits them to suit any processor. They take + − ×, `min` and `max`, with each other or a number.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from svmtheory.kernels.plain import LANE_BYTES


class Lanes(types.Type):
    """64 numbers in single precision, or 32 in double."""

    def __init__(self, dtype: Any) -> None:
        self.dtype, self.count = dtype, 8 * LANE_BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _InRegisters(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))


def _address(context: Any, builder: Any, array: Any, arguments: Any) -> Any:
    assert array.layout == "C"
    data = context.make_array(array)(context, builder, arguments[0]).data
    vector = context.get_value_type(Lanes(array.dtype))
    return builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())


def _zero_lanes(_: Any, array: Any) -> Any:
    """Return lanes of zeros, in the precision of an array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.get_constant_null(signature.return_type)

    return Lanes(array.dtype)(array), emit


def _load(_: Any, array: Any, place: Any) -> Any:
    """Return the lanes of a contiguous array from ``array.flat[place]`` on."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments), align=4)

    return Lanes(array.dtype)(array, types.intp), emit


def _store(_: Any, array: Any, place: Any, end: Any, lanes: Any) -> Any:
    """Write lanes to a contiguous array from ``array.flat[place]`` on, but stop short of `end`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments)
        room = builder.sub(arguments[2], arguments[1])
        is_short = builder.icmp_signed("<", room, room.type(lanes.count))
        with builder.if_else(is_short) as (some, whole):
            with whole:
                builder.store(arguments[3], address, align=4)
            with some:
                copy = cgutils.alloca_once_value(builder, arguments[3])
                cgutils.raw_memcpy(builder, address, copy, room, LANE_BYTES // lanes.count)

    return types.void(array, types.intp, types.intp, Lanes(array.dtype)), emit


def _as_exponent(_: Any, value: Any) -> Any:
    """Return the number, or the lanes, whose exponent is the last bits of this value."""
    size = getattr(value, "dtype", value).bitwidth

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = ir.IntType(size)
        whole = ir.VectorType(whole, value.count) if isinstance(value, Lanes) else whole
        shifted = builder.shl(builder.bitcast(arguments[0], whole), whole({32: 23, 64: 52}[size]))
        return builder.bitcast(shifted, arguments[0].type)

    return value(value), emit


zero_lanes: Any = intrinsic(_zero_lanes)
load: Any = intrinsic(_load)
store: Any = intrinsic(_store)
as_exponent: Any = intrinsic(_as_exponent)


def _define(function: Any, instruction: Any) -> None:
    """Let a function of two numbers take lanes, and then either lanes or a number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (lanes, kind), (a, b) = signature.args, arguments
        if kind != lanes:
            b = context.cast(builder, b, kind, lanes.dtype)
            b = builder.insert_element(a.type(None), b, cgutils.int32_t(0))
            b = builder.shuffle_vector(b, b, ir.VectorType(cgutils.int32_t, lanes.count)(None))
        return instruction(builder, a, b)

    def result(a: Any, b: Any) -> Any:
        return a if isinstance(a, Lanes) and (b == a or isinstance(b, types.Number)) else None

    type_callable(function)(lambda _: result)
    for second in (Lanes, types.Number):
        lower_builtin(function, Lanes, second)(emit)


_define(operator.add, lambda build, a, b: build.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda build, a, b: build.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda build, a, b: build.fmul(a, b, flags=["contract"]))
_define(min, lambda build, a, b: build.select(build.fcmp_ordered(">", a, b), b, a))
_define(max, lambda build, a, b: build.select(build.fcmp_ordered("<", a, b), b, a))
