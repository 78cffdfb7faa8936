"""Exponentially weighted statistics."""

import datetime
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from . import _native
from ._aggregations import Keys, named_columns, real
from ._arguments import blame, flag, int64
from ._call import Call, ColumnLike
from ._column import Column
from ._durations import nanoseconds, require_known_unit, stored_units

Halflife: TypeAlias = "float | str | datetime.timedelta | np.timedelta64"


def ewm_mean(
    x: ColumnLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: "Halflife | None" = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_periods: int = 1,
    on: ColumnLike | None = None,
    by: Keys | None = None,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the exponentially weighted mean, as pandas' `ewm(...).mean()` does.

    Exactly one of `alpha`, `span` and `halflife` gives the decay. A null row repeats the result before it.
    With `on`, which holds ascending integers or times, `halflife` is a length of time such as "6h", and a
    value's weight is 0.5 to the power of its age in half-lives.
    """
    weights = _Weights(alpha, span, halflife, adjust, ignore_na, min_periods, on, by, nan_as_null)
    return weights.apply("ewm_mean", _native.ewm_mean, x, out, backend)


def ewm_var(
    x: ColumnLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: "Halflife | None" = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_periods: int = 1,
    on: ColumnLike | None = None,
    by: Keys | None = None,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the variance under the weights of `ewm_mean`, with pandas' correction for bias.

    It is null until two values have a weight.
    """
    weights = _Weights(alpha, span, halflife, adjust, ignore_na, min_periods, on, by, nan_as_null)
    return weights.apply("ewm_var", _native.ewm_var, x, out, backend)


def ewm_std(
    x: ColumnLike,
    *,
    alpha: float | None = None,
    span: float | None = None,
    halflife: "Halflife | None" = None,
    adjust: bool = True,
    ignore_na: bool = False,
    min_periods: int = 1,
    on: ColumnLike | None = None,
    by: Keys | None = None,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the square root of `ewm_var`."""
    weights = _Weights(alpha, span, halflife, adjust, ignore_na, min_periods, on, by, nan_as_null)
    return weights.apply("ewm_std", _native.ewm_std, x, out, backend)


class _Weights(NamedTuple):
    alpha: float | None
    span: float | None
    halflife: "Halflife | None"
    adjust: bool
    ignore_na: bool
    min_periods: int
    on: ColumnLike | None
    by: Keys | None
    nan_as_null: bool

    def apply(
        self,
        operation: str,
        statistic: Callable[..., _native.Column],
        x: ColumnLike,
        out: ColumnLike | None,
        backend: str | None,
    ) -> Column:
        if isinstance(self.on, str):
            raise TypeError(f"{operation}: on is {self.on!r}, but must be the column itself, not its name")
        require_known_unit(operation, "halflife", self.halflife, self.on)
        keys = named_columns(operation, "by", self.by)
        times = {} if self.on is None else {"on": self.on}
        call = Call(operation, backend, {"x": x, **times, **keys}, {"out": out})
        values, on = call.read("x"), call.read_plain("on") if times else None
        halflife, halflife_nanoseconds = _halflife(operation, self.halflife, on)
        options = _native.EwmOptions(
            alpha=None if self.alpha is None else real(operation, "alpha", self.alpha),
            span=None if self.span is None else real(operation, "span", self.span),
            halflife=halflife,
            adjust=flag(operation, "adjust", self.adjust),
            ignore_na=flag(operation, "ignore_na", self.ignore_na),
            min_periods=int64(operation, "min_periods", self.min_periods),
            nan_as_null=flag(operation, "nan_as_null", self.nan_as_null),
            by=_native.Table([call.read(name) for name in keys]),
            on=on,
            halflife_nanoseconds=halflife_nanoseconds,
        )
        return call.run(lambda out: statistic(call.context, values, options, out))


def _halflife(operation: str, given: object, on: _native.Column | None) -> tuple[float | None, int | None]:
    """Return a half-life as a number of rows or stored units, or else as nanoseconds."""
    if isinstance(given, pa.Scalar):
        given = given.as_py()
    if given is None:
        return None, None
    if isinstance(given, str):
        return None, blame(operation, "halflife", _native.parse_nanoseconds, given)
    if isinstance(given, datetime.timedelta | np.timedelta64):
        length = blame(operation, "halflife", nanoseconds, given)
        return None, int64(operation, "halflife in nanoseconds", length)
    number = real(operation, "halflife", given)
    if on is None:
        return number, None
    return stored_units(operation, "halflife", int(number) if number.is_integer() else number, on.type), None
