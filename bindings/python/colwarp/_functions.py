"""Functions given as C++ source text, and compiled for the backend on first use."""

import dataclasses
from collections.abc import Sequence
from typing import Any, Literal

import pyarrow as pa

from . import _native, _types
from ._arguments import blame, choice, text
from ._call import Call


@dataclasses.dataclass(frozen=True)
class WindowFunction:
    """A function of one whole window, for `rolling`. The source is a program, and runs with your rights.

    With the signature "views", the function `name` takes a `colwarp::window_view<T>` for each column and then
    the parameters, and returns a value that converts to the type `result`. A view has `size` rows, `count` of
    them non-null, `[i]` and `is_valid(i)`. With "cudf" it is
    `void name(Out* result, In* column, int start, int count)`, and refuses nulls.

    Parameters are numbers: a Python int is a `long`, a float a `double`, and NumPy scalars keep their type.
    Other values of the same types need no new compile. `unroll` compiles once for each length of fixed window
    up to 128 rows, which pays where one length is used often on a GPU.

    A parameter or a returned value that its new type cannot hold exactly is a TypeError.
    """

    source: str
    name: str
    result: object = "float64"
    parameters: Sequence[Any] = ()
    signature: Literal["views", "cudf"] = "views"
    unroll: bool = False


@dataclasses.dataclass(frozen=True)
class Aggregator:
    """An associative aggregator, for `rolling`, `scan` and `reduce`. It is a program, as a WindowFunction is.

    The struct `name` has `identity()`, `lift(value)`, `combine(earlier, later)` and `finish(state)` or
    `finish(state, count)`, all const. The parameters are its data members, in order. A row, a parameter or a
    result that its new type cannot hold exactly is a TypeError.
    """

    source: str
    name: str
    result: object = "float64"
    parameters: Sequence[Any] = ()


def native_function(call: Call, function: WindowFunction) -> _native.WindowFunction:
    """Return the function as the extension takes it."""
    is_cudf = choice(call.operation, "signature", function.signature, {"views": False, "cudf": True})
    return _native.WindowFunction(*_parts(call, function), is_cudf, bool(function.unroll))


def native_aggregator(call: Call, aggregator: Aggregator) -> _native.Aggregator:
    """Return the aggregator as the extension takes it."""
    return _native.Aggregator(*_parts(call, aggregator))


def _parts(
    call: Call, function: WindowFunction | Aggregator
) -> tuple[str, str, _native.DataType, list[_native.Column]]:
    if not isinstance(function.parameters, Sequence):
        raise TypeError(f"{call.operation}: parameters is {function.parameters!r}, but must be a list")

    def single_row(value: object) -> _native.Column:
        return _native.import_array(call.context, *pa.array([value]).__arrow_c_array__())

    return (
        text(call.operation, "source", function.source),
        text(call.operation, "name", function.name),
        blame(call.operation, "result", _types.parse, function.result),
        [
            blame(call.operation, f"parameters[{i}]", single_row, each)
            for i, each in enumerate(function.parameters)
        ],
    )
