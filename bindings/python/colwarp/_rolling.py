"""Rolling windows."""

import datetime
import functools
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from . import _native, _types
from ._aggregations import (
    Aggregation,
    Aggregations,
    Interpolation,
    Keys,
    is_column,
    named_columns,
    parse_aggregations,
)
from ._arguments import blame, choice, flag, int64
from ._call import Call, ColumnLike
from ._column import Column
from ._durations import nanoseconds, require_known_unit, require_row_distances, stored_units
from ._functions import Aggregator, WindowFunction, native_aggregator, native_function
from ._table import Table

Bound: TypeAlias = Any
"""An integer, a timedelta, text such as "24h" or "unbounded", or a column with a bound for each row.

Over timestamps or durations, an integer other than 0 is refused. Over dates it counts days.
"""

Closed: TypeAlias = Literal["right", "left", "both", "neither"]

_CLOSED = _native.Closed.__members__


def rolling(
    x: ColumnLike,
    agg: str | WindowFunction | Aggregator,
    preceding: Bound,
    following: Bound = 0,
    min_periods: int = 1,
    on: ColumnLike | None = None,
    by: Keys | None = None,
    closed: Closed = "right",
    ddof: int = 1,
    q: float = 0.5,
    *,
    center: bool = False,
    other: ColumnLike | None = None,
    interpolation: Interpolation = "linear",
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return an aggregate of each row's window. A result depends only on its window's values.

    `agg` is one of those of `reduce`, or median, quantile, or with `other` cov or corr. For a WindowFunction,
    `x` may be a table or a list of columns.

    Row `i` sees the rows `(i - preceding, i + following]`, so `preceding` counts the row itself. With `on`,
    which holds ascending integers or times, a row at `t` sees `(t - preceding, t + following]`, and `closed`
    says which ends belong. With `by`, windows stay inside the row's group. With `center`, `preceding` is the
    whole width. A window with fewer than `min_periods` non-null values gives null.
    """
    window = _Window(preceding, following, min_periods, on, by, closed, center, nan_as_null)
    if other is not None and isinstance(agg, WindowFunction | Aggregator):
        raise TypeError("rolling: other is for cov and corr; a WindowFunction takes a list of columns as x")
    if isinstance(agg, WindowFunction):
        columns = named_columns("rolling", "x", x)
        call, frame = window.open("rolling", backend, columns, out)
        inputs, function = _native.Table([call.read(name) for name in columns]), native_function(call, agg)
        return call.run(lambda out: _native.rolling_function(call.context, inputs, function, frame, out))
    if isinstance(agg, Aggregator):
        call, frame = window.open("rolling", backend, {"x": x}, out)
        values, aggregator = call.read("x"), native_aggregator(call, agg)
        return call.run(lambda out: _native.rolling_aggregator(call.context, values, aggregator, frame, out))
    wanted = Aggregation("x", x, agg, other, ddof, q, interpolation)
    call, frame = window.open("rolling", backend, wanted.inputs(), out)
    aggregation = wanted.native(call)
    return call.run(lambda out: _native.rolling(call.context, aggregation, frame, out), *wanted.origins())


def rolling_many(
    aggregates: Aggregations,
    preceding: Bound,
    following: Bound = 0,
    min_periods: int = 1,
    on: ColumnLike | None = None,
    by: Keys | None = None,
    closed: Closed = "right",
    *,
    center: bool = False,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> Table:
    """Return several aggregates of the same windows, which are found once. The window is as for `rolling`.

    `aggregates` is such as `{"rain": (precip, "sum"), "gust": (wind, "quantile", {"q": 0.9})}`.
    """
    wanted = parse_aggregations("rolling_many", aggregates)
    inputs = {name: column for each in wanted.values() for name, column in each.inputs().items()}
    window = _Window(preceding, following, min_periods, on, by, closed, center, nan_as_null)
    call, frame = window.open("rolling_many", backend, inputs, None)
    results = _native.rolling_many(call.context, [each.native(call) for each in wanted.values()], frame)
    return Table(
        {
            name: call.finish(result, *each.origins())
            for (name, each), result in zip(wanted.items(), results.columns, strict=True)
        }
    )


class _Window(NamedTuple):
    preceding: Bound
    following: Bound
    min_periods: int
    on: ColumnLike | None
    by: Keys | None
    closed: Closed
    center: bool
    nan_as_null: bool

    def open(
        self, operation: str, backend: str | None, inputs: Mapping[str, ColumnLike], out: ColumnLike | None
    ) -> tuple[Call, _native.Window]:
        """Return the call on `inputs` and this window's columns, and the window as the extension takes it."""
        if self.on is self.by is None and _PLAIN_TYPES.issuperset(map(type, self)):
            call = Call(operation, backend, inputs, {"out": out})
            return call, _window_of_rows(operation, *self)
        if isinstance(self.on, str):
            raise TypeError(f"{operation}: on is {self.on!r}, but must be the column itself, not its name")
        bounds = {"preceding": self.preceding, "following": self.following}
        per_row = {name: bound for name, bound in bounds.items() if is_column(bound)}
        for name, bound in bounds.items():
            require_known_unit(operation, name, bound, self.on)
        keys = named_columns(operation, "by", self.by)
        times = {} if self.on is None else {"on": self.on}
        call = Call(operation, backend, {**inputs, **per_row, **times, **keys}, {"out": out})
        on = call.read_plain("on") if times else None
        on_type = _types.INT64 if on is None else on.type  # row numbers are integers
        preceding, following = (
            _row_bounds(call, name, on_type)
            if name in per_row
            else _fixed_bound(operation, name, bound, on_type)
            for name, bound in bounds.items()
        )
        by = [call.read(name) for name in keys]
        return call, self.native(operation, preceding, following, on, by)

    def native(
        self,
        operation: str,
        preceding: _native.Bound,
        following: _native.Bound,
        on: _native.Column | None,
        by: list[_native.Column],
    ) -> _native.Window:
        """Return the window as the extension takes it, with its bounds and columns as they have been read."""
        return _native.Window(
            preceding,
            following,
            int64(operation, "min_periods", self.min_periods),
            bool(self.nan_as_null),
            on,
            choice(operation, "closed", self.closed, _CLOSED),
            _native.Table(by),
            flag(operation, "center", self.center),
        )


_PLAIN_TYPES = frozenset((int, bool, str, type(None)))


@functools.lru_cache(maxsize=256, typed=True)
def _window_of_rows(operation: str, *options: Any) -> _native.Window:
    """Return a window that has no columns. Its checks would take longer than a short column's kernel."""
    window = _Window(*options)
    preceding = _fixed_bound(operation, "preceding", window.preceding, _types.INT64)
    following = _fixed_bound(operation, "following", window.following, _types.INT64)
    return window.native(operation, preceding, following, None, [])


def _row_bounds(call: Call, name: str, on_type: _native.DataType) -> _native.Bound:
    bounds = call.read_plain(name)
    require_row_distances(call.operation, name, bounds, on_type)
    return _native.Bound(bounds)


def _fixed_bound(operation: str, name: str, bound: Bound, on_type: _native.DataType) -> _native.Bound:
    if isinstance(bound, pa.Scalar):
        bound = bound.as_py()
    if isinstance(bound, str):
        return (
            _native.Bound.unbounded()
            if bound == "unbounded"
            else blame(operation, name, _native.Bound.parse, bound)
        )
    if isinstance(bound, datetime.timedelta | np.timedelta64):
        length = blame(operation, name, nanoseconds, bound)
        return _native.Bound.nanoseconds(int64(operation, f"{name} in nanoseconds", length))
    if not hasattr(bound, "__index__"):
        raise TypeError(f"{operation}: {name} is {bound!r}, not an integer, a timedelta, text or a column")
    distance = stored_units(operation, name, int64(operation, name, bound), on_type)
    return _native.Bound(int64(operation, name, distance))
