"""Operations that move whole rows, of a column, a row-major matrix, or a table."""

from typing import Literal

from . import _bools, _native, _types
from ._arguments import blame, choice, int64
from ._backends import context_for
from ._call import Call, ColumnLike
from ._column import Column
from ._evaluate import evaluate, filter_where
from ._expression import Expression
from ._rows_call import RowsCall
from ._table import Table
from ._table_call import ColumnOrTable, Columns, Names, opened, require_column, result_names

_POLICIES = dict(_native.OutOfRange.__members__)


def gather(
    x: ColumnOrTable,
    indices: ColumnLike,
    out_of_range: Literal["error", "null", "wrap"] = "error",
    out: ColumnLike | None = None,
    *,
    backend: str | None = None,
) -> ColumnOrTable:
    """Return the rows of `x` at `indices`, which are integers of any type. A null index gives a null row.

    An index that is negative or too large is an IndexError, or with "null" a null row. With "wrap", negative
    indices count from the end, as Python's do.
    """
    policy = choice("gather", "out_of_range", out_of_range, _POLICIES)
    if done := _native.gather_tensors(context_for, backend, x, indices, policy, out):
        return Column(*done)
    x = opened("gather", "x", x)

    if isinstance(x, Columns):
        whole = RowsCall("gather", backend, {"x": x}, {"indices": indices}, out)
        return whole.finish_table(
            _native.gather_table(whole.context, whole.tables[0], _indices(whole), policy)
        )
    call = Call("gather", backend, {"x": x, "indices": indices}, {"out": out})
    source = call.read("x")
    return call.run(lambda out: _native.gather(call.context, source, _indices(call), policy, out), "x")


def filter(
    x: ColumnOrTable,
    mask: ColumnLike | Expression,
    *,
    columns: Names | None = None,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> ColumnOrTable:
    """Return the rows of `x` where `mask` is true, in their order. A null in the mask drops its row.

    The mask is an expression over the table `x`, or holds booleans, int8 or uint8. `out` may be longer than
    the result, which is then its start. Of a table only `columns` are copied, if they are given, while an
    expression may read the others too.
    """
    names = result_names("filter", columns)
    if isinstance(mask, Expression):
        x = x if isinstance(x, Table) else opened("filter", "x", x)
        if isinstance(x, Table | Columns):
            return filter_where(x, mask, names, out, backend)
        mask = evaluate(None, mask, backend=backend)
    x = opened("filter", "x", x)
    if isinstance(x, Columns):
        for name in names:
            require_column("filter", "x", x, name)
        if names:
            x = blame("filter", "columns", Columns, [(name, x[name]) for name in names], x.metadata)
        whole = RowsCall("filter", backend, {"x": x}, {"mask": mask}, out)
        return whole.finish_table(_native.filter_table(whole.context, whole.tables[0], _mask(whole)))
    if names:
        raise TypeError("filter: columns names the columns of a table, but x is one column")
    call = Call("filter", backend, {"x": x, "mask": mask}, {"out": out})
    values, target = call.read("x"), call.destination("out", "x")
    if target is not None and target.type == _types.BYTE_BOOL:
        values = _bools.to_bytes(call.context, _types.plain(call.context, values))
    return call.finish(_native.filter(call.context, values, _mask(call), target), "x")


def scatter(
    source: ColumnLike,
    indices: ColumnLike,
    destination: ColumnLike,
    out_of_range: Literal["error", "null", "wrap"] = "error",
    *,
    backend: str | None = None,
) -> Column:
    """Write row `i` of `source` over row `indices[i]` of `destination`, and return a Column over that.

    Of equal indices the last wins, and a null index writes nothing. `out_of_range` is as for `gather`: with
    "null" a bad index writes nothing, and after an IndexError no row has been written.
    """
    policy = choice("scatter", "out_of_range", out_of_range, _POLICIES)
    call = Call("scatter", backend, {"source": source, "indices": indices}, {"destination": destination})
    rows, target = _source_and_destination(call)
    return call.finish(_native.scatter(call.context, rows, _indices(call), target, policy))


def select_row(
    matrix: ColumnLike, row: int, out: ColumnLike | None = None, *, backend: str | None = None
) -> Column:
    """Return a copy of one row. That of a matrix is the column of its elements."""
    row = int64("select_row", "row", row)
    if done := _native.select_tensor_row(context_for, backend, matrix, row, out):
        return Column(*done)
    call = Call("select_row", backend, {"matrix": matrix}, {"out": out})
    source = call.read("matrix")
    origins = [] if source.type.is_matrix else ["matrix"]
    return call.run(lambda out: _native.select_row(call.context, source, row, out), *origins)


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
    rows, target = _source_and_destination(call)
    span = {"source_start": source_start, "destination_start": destination_start, "count": count}
    numbers = (int64("copy_rows", name, value) for name, value in span.items())
    return call.finish(_native.copy_rows(call.context, rows, target, *numbers))


def _indices(call: Call) -> _native.Column:
    return call.read_plain("indices")


def _mask(call: Call) -> _native.Column:
    mask = call.read_with_byte_booleans("mask", _types.BOOL)
    return mask.as_type(_types.UINT8) if mask.type == _types.BYTE_BOOL else mask


def _source_and_destination(call: Call) -> tuple[_native.Column, _native.Column]:
    target = call.destination("destination")
    if target is None:
        raise TypeError(f"{call.operation}: destination is None")
    rows = call.read_as("source", target.type)
    return _bools.to_bytes(call.context, rows) if target.type == _types.BYTE_BOOL else rows, target
