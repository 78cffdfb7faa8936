"""Lead and lag, which follow the rows of each group in their order."""

from collections.abc import Callable

from . import _native
from ._aggregations import Keys, named_columns
from ._arguments import int64
from ._call import Call, ColumnLike
from ._column import Column


def lag(
    x: ColumnLike,
    rows: int = 1,
    *,
    by: Keys | None = None,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the row so many before each, within its group. Past the group's edge it is null."""
    return _shift("lag", _native.lag, x, rows, by, out, backend)


def lead(
    x: ColumnLike,
    rows: int = 1,
    *,
    by: Keys | None = None,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the row so many after each, within its group. Past the group's edge it is null."""
    return _shift("lead", _native.lead, x, rows, by, out, backend)


def _shift(
    operation: str,
    shift: Callable[..., _native.Column],
    x: ColumnLike,
    rows: int,
    by: Keys | None,
    out: ColumnLike | None,
    backend: str | None,
) -> Column:
    keys = named_columns(operation, "by", by)
    call = Call(operation, backend, {"x": x, **keys}, {"out": out})
    values, groups = call.read("x"), _native.Table([call.read(name) for name in keys])
    return call.run(lambda out: shift(call.context, values, int64(operation, "rows", rows), groups, out), "x")
