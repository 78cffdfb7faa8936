"""Operations that move whole rows, of a column or of a row-major matrix of any fixed-width type."""

from typing import Literal

from . import _bools, _native, _types
from ._backends import context_for
from ._call import Call, ColumnLike, choice, int64
from ._column import Column

_POLICIES = dict(_native.OutOfRange.__members__)


def column(x: ColumnLike, *, backend: str | None = None) -> Column:
    """Return `x` on the backend's device, to upload it once for many calls. If it is there, it is shared."""
    call = Call("column", backend, {"x": x})
    return call.finish(call.context.upload(call.read("x")))


def empty(size: int, type: object, *, nullable: bool = False, backend: str | None = None) -> Column:
    """Return a writable column with unspecified content, to pass as `out`. It takes nulls if `nullable`."""
    context = context_for(backend)
    return Column(context, context.allocate(_types.parse(type), int64("empty", "size", size), bool(nullable)))


def gather(
    x: ColumnLike,
    indices: ColumnLike,
    out_of_range: Literal["error", "null", "wrap"] = "error",
    out: ColumnLike | None = None,
    *,
    backend: str | None = None,
) -> Column:
    """Return the rows of `x` at `indices`, which are integers of any type. A null index gives a null row.

    An index that is negative or too large is an IndexError, or with "null" a null row. With "wrap", negative
    indices count from the end, as Python's do.
    """
    policy = choice("gather", "out_of_range", out_of_range, _POLICIES)
    call = Call("gather", backend, {"x": x, "indices": indices}, {"out": out})
    source, rows = call.read("x"), call.read("indices", untyped=_types.INT64)
    return call.run(lambda out: _native.gather(call.context, source, rows, policy, out))


def select_row(
    matrix: ColumnLike, row: int, out: ColumnLike | None = None, *, backend: str | None = None
) -> Column:
    """Return a copy of one row. That of a matrix is the column of its elements."""
    call = Call("select_row", backend, {"matrix": matrix}, {"out": out})
    source, row = call.read("matrix"), int64("select_row", "row", row)
    return call.run(lambda out: _native.select_row(call.context, source, row, out))


def copy_rows(
    source: ColumnLike,
    destination: ColumnLike,
    source_start: int,
    destination_start: int,
    count: int,
    *,
    backend: str | None = None,
) -> Column:
    """Copy `count` rows into `destination`, which may overlap them, and return a Column over it."""
    call = Call("copy_rows", backend, {"source": source}, {"destination": destination})
    target = call.destination("destination")
    if target is None:
        raise TypeError("copy_rows: destination is None")
    rows = call.read("source", target.type)
    if target.type == _types.BYTE_BOOL:
        rows = _bools.to_bytes(call.context, rows)
    span = {"source_start": source_start, "destination_start": destination_start, "count": count}
    numbers = (int64("copy_rows", name, value) for name, value in span.items())
    return call.finish(_native.copy_rows(call.context, rows, target, *numbers))
