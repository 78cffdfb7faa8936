"""Filling nulls from neighbouring rows."""

from collections.abc import Callable

from . import _native
from ._aggregations import Keys, named_columns
from ._arguments import flag, int64
from ._call import Call, ColumnLike
from ._column import Column


def fill_forward(
    x: ColumnLike,
    limit: int | None = None,
    by: Keys | None = None,
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Give each null the last value before it in its group. A value fills at most `limit` nulls."""
    return _fill("fill_forward", _native.fill_forward, x, limit, by, nan_as_null, out, backend)


def fill_backward(
    x: ColumnLike,
    limit: int | None = None,
    by: Keys | None = None,
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Give each null the first value after it in its group. A value fills at most `limit` nulls."""
    return _fill("fill_backward", _native.fill_backward, x, limit, by, nan_as_null, out, backend)


def _fill(
    operation: str,
    fill: Callable[..., _native.Column],
    x: ColumnLike,
    limit: int | None,
    by: Keys | None,
    nan_as_null: bool,
    out: ColumnLike | None,
    backend: str | None,
) -> Column:
    keys = named_columns(operation, "by", by)
    call = Call(operation, backend, {"x": x, **keys}, {"out": out})
    limit = None if limit is None else int64(operation, "limit", limit)
    values, groups = call.read("x"), _native.Table([call.read(name) for name in keys])
    options = _native.FillOptions(limit, groups, flag(operation, "nan_as_null", nan_as_null))
    return call.run(lambda out: fill(call.context, values, options, out), "x")
