"""Compilation by numba. Import this file, and those that use it, only when a loop is needed."""

from collections.abc import Callable
from functools import partial, wraps
from importlib import import_module
from typing import Any, TypeVar

from llvmlite.ir import FunctionType, VoidType
from numba import config, float32, njit, void
from numba.core import cgutils
from numba.extending import intrinsic, overload

Function = TypeVar("Function", bound=Callable)
OPTIONS: Any = {"nogil": True, "error_model": "numpy", "fastmath": {"contract"}}


def compiled(function: Function) -> Function:
    """Compile a function at its first call, and keep the machine code on disk if there is room.

    Under NUMBA_DISABLE_JIT=1, as in a debugger, a loop's twin in `plain.py` runs in its place.
    """
    if vars(config)["DISABLE_JIT"]:
        twins = import_module(function.__module__.replace(".compiled", ".plain"))
        return getattr(twins, function.__name__, function)
    decorate: Any = partial(njit, **OPTIONS)
    try:
        return decorate(cache=True)(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return decorate()(function)


def inlined(function: Function) -> Function:
    """Make a function part of each compiled one that calls it, so that lanes stay in registers."""
    decorate: Any = njit(forceinline=True, **OPTIONS)
    return decorate(function)


def by_precision(single: Function, double: Function) -> Function:
    """Return a function for compiled code: one of these two, to suit its first argument."""

    @wraps(double)
    def choose(first: Any, *_: Any) -> Function:
        return single if getattr(first, "dtype", first) == float32 else double

    overload(double, jit_options=OPTIONS | {"forceinline": True})(choose)
    return double


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    """In compiled code, ask for ``array.flat[place]`` to be brought into the processor's cache.

    It is a hint, which changes no result and is harmless past the end of the array.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(n) for n in (0, 3, 1)]  # To read; into every level; as data.
        kind = FunctionType(VoidType(), [address.type] + [cgutils.int32_t] * 3)
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *options])

    return void(array, place), emit


prefetch: Any = intrinsic(_prefetch)
