"""Columns and tables that stay on a device for many calls."""

from . import _native, _types
from ._arguments import int64
from ._backends import context_for
from ._call import Call, ColumnLike
from ._column import Column
from ._rows_call import RowsCall
from ._table import Table
from ._table_call import TableLike, opened_table


def column(x: ColumnLike, *, backend: str | None = None) -> Column:
    """Return `x` on the backend's device, to upload it once for many calls. If it is there, it is shared."""
    call = Call("column", backend, {"x": x})
    return call.finish(call.context.upload(call.read("x")), "x")


def table(x: TableLike, *, backend: str | None = None) -> Table:
    """Return a table on the backend's device, to upload it once for many calls."""
    call = RowsCall("table", backend, {"x": opened_table("table", "x", x)})
    return call.finish_table(_native.Table([call.context.upload(each) for each in call.tables[0].columns]))


def empty(size: int, type: object, *, nullable: bool = False, backend: str | None = None) -> Column:
    """Return a writable column with unspecified content, to pass as `out`. It takes nulls if `nullable`."""
    context = context_for(backend)
    return Column(context, context.allocate(_types.parse(type), int64("empty", "size", size), bool(nullable)))
