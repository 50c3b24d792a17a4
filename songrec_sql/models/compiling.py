"""How the kernel becomes machine code."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


class _MachineCode(FunctionCache):
    """Numba's cache, which starts afresh if one of its files is damaged."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # A damaged pickle can raise anything.
            self.flush()  # type: ignore[no-untyped-call]
            return None


def stage(function: Function) -> Function:
    """For one that makes no array. To count references takes a third of a short list's time."""
    return compiled(function, _nrt=False)


def compiled(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # There is no folder to keep the machine code in.
        dispatcher._cache = _MachineCode(function)  # type: ignore[no-untyped-call]
    return cast(Function, dispatcher)


@cast(Callable[[Any], Callable[[Any, int], None]], intrinsic)
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Asks the processor to start reading `array[index]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        flags = [ir.IntType(32)(flag) for flag in (0, 3, 1)]  # To read, to keep, of data.
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in (address, *flags)])
        builder.call(
            builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, *flags]
        )

    return numba.void(array, index), generate
