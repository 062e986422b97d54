"""A pair of numbers, left and right, that compiled code holds in one register.

A recursive filter cannot be vectorised along time, and numba leaves the two ears unpaired.
LLVM turns these pairs into whatever the processor has: SSE2, AVX, NEON or plain arithmetic.

numba's cache watches only loop.py, so delete this folder's __pycache__ after editing this file.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_VECTOR = ir.VectorType(ir.DoubleType(), 2)


class _Pair(types.Type):  # type: ignore[misc]
    pass


_PAIR = _Pair("Pair")
_ROW = types.Array(types.float64, 1, "C")
register_model(_Pair)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(context: Any, builder: Any, row: Any) -> Any:
    data = context.make_array(_ROW)(context, builder, row).data
    return builder.bitcast(data, _VECTOR.as_pointer())


def _load(_: Any, row: Any) -> Any:
    """The pair in an array of two doubles."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, arguments[0]), align=8)

    return _PAIR(_ROW), build


def _store(_: Any, row: Any, pair: Any) -> Any:
    """Put a pair in an array of two doubles."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        builder.store(arguments[1], _address(context, builder, arguments[0]), align=8)

    return types.void(_ROW, _PAIR), build


def _both(_: Any, number: Any) -> Any:
    """The same number for both ears."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        left = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
        return builder.insert_element(left, arguments[0], ir.IntType(32)(1))

    return _PAIR(types.float64), build


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _PAIR if a == b == _PAIR else None)
    lower_builtin(operation, _PAIR, _PAIR)(
        lambda _, builder, __, pairs: getattr(builder, instruction)(*pairs, flags=["contract"])
    )


load, store, both = intrinsic(_load), intrinsic(_store), intrinsic(_both)
_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
