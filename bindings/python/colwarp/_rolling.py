"""Rolling windows."""

from collections.abc import Sized

from . import _native, _types
from ._call import Call, ColumnLike, int64, text
from ._column import Column

_PROTOCOLS = ("__arrow_c_array__", "__arrow_c_device_array__", "__arrow_c_stream__", "__dlpack__")


def rolling(
    x: ColumnLike,
    agg: str,
    preceding: int | ColumnLike,
    following: int | ColumnLike = 0,
    min_periods: int = 1,
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the count, sum, mean, min or max of each row's window.

    Row `i` sees the rows `(i - preceding, i + following]`, clamped to the column, so `preceding` counts the
    row itself. Each bound is one integer or a column with one for each row, and may be negative. A window
    with fewer than `min_periods` non-null values gives null. A result depends only on its window's values.
    """
    bounds = {"preceding": preceding, "following": following}
    per_row = {name: bound for name, bound in bounds.items() if _is_column(bound)}
    call = Call("rolling", backend, {"x": x, **per_row}, {"out": out})
    values = call.read("x")
    before, after = (
        call.read(name, untyped=_types.INT64) if name in per_row else int64("rolling", name, bound)
        for name, bound in bounds.items()
    )
    name, least = text("rolling", "agg", agg), int64("rolling", "min_periods", min_periods)
    return call.run(
        lambda out: _native.rolling(call.context, values, name, before, after, least, bool(nan_as_null), out)
    )


def _is_column(bound: object) -> bool:
    if isinstance(bound, int | str) or getattr(bound, "ndim", None) == 0:
        return False
    return isinstance(bound, Sized) or any(hasattr(bound, protocol) for protocol in _PROTOCOLS)
