"""The as-of join."""

import datetime
import decimal
import numbers
from typing import Literal, TypeAlias

import numpy as np
import pyarrow as pa

from . import _native, _types
from ._arguments import blame, choice, flag, text
from ._call import Call, ColumnLike
from ._column import Column
from ._durations import Duration, nanoseconds, require_known_unit, stored_units
from ._table_call import ColumnOrTable, Names, TableCall, names_in, opened_alike

Tolerance: TypeAlias = "int | float | decimal.Decimal | str | datetime.timedelta | np.timedelta64 | None"

_DIRECTIONS = dict(_native.AsofDirection.__members__)
_NANOSECONDS_IN_MINUTE = 60 * 10**9


def asof_join(
    left: ColumnOrTable,
    right: ColumnOrTable,
    *,
    on: str | None = None,
    by: Names | None = None,
    direction: Literal["backward", "forward", "nearest"] = "backward",
    tolerance: Tolerance = None,
    allow_exact_matches: bool = True,
    assume_sorted: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return, for each row of `left`, the int64 row of `right` that matches it, or null, for `gather`.

    Both are columns of numbers or times, or tables in which `on` names such a column. With tables, rows match
    only where the columns named in `by` are equal. `left` may be in any order. `right` ascends within each
    group, with null and NaN last; those match nothing. That is checked, unless `assume_sorted`.

    "backward" finds the last row at or before the left one, "forward" the first at or after it, and "nearest"
    the closer of the two, or at equal distance the backward one. `tolerance` is the greatest distance that
    matches: a number, or for times a timedelta or text such as "1s". For dates, an integer counts days.
    """
    heading = choice("asof_join", "direction", direction, _DIRECTIONS)
    allow_exact = flag("asof_join", "allow_exact_matches", allow_exact_matches)
    trusts_order = flag("asof_join", "assume_sorted", assume_sorted)
    are_tables, inputs = opened_alike("asof_join", {"left": left, "right": right})
    if are_tables:
        if on is None:
            raise TypeError("asof_join: left and right are tables, so on must name the column to match")
        on, names = text("asof_join", "on", on), [] if by is None else names_in("asof_join", "by", by)
        tables = TableCall("asof_join", backend, inputs, [on, *names], out=out)
        call: Call = tables
        (left_times, right_times), groups = tables.key(on), [tables.key(name) for name in names]
    elif on is None and by is None:
        call, groups = Call("asof_join", backend, inputs, {"out": out}), []
        left_times, right_times = call.read_alike("left", "right")
    else:
        raise TypeError(
            "asof_join: on and by name columns of tables, but left and right are columns; "
            'pass dicts such as {"time": times, "station": stations}'
        )
    require_known_unit("asof_join", "tolerance", tolerance, inputs["left"][on] if are_tables else left)
    limit = _distance(tolerance, *(each.type.value_type for each in (left_times, right_times)))
    left_by, right_by = (_native.Table([pair[side] for pair in groups]) for side in (0, 1))
    return call.run(
        lambda out: _native.asof_join(
            call.context,
            left_times,
            right_times,
            heading,
            limit,
            allow_exact,
            left_by,
            right_by,
            trusts_order,
            out,
        )
    )


def _distance(
    tolerance: Tolerance, left: _native.DataType, right: _native.DataType
) -> int | float | str | tuple[int, int] | None:
    """Return it as the extension takes it: a decimal as text, and a time as minutes and nanoseconds."""
    if isinstance(tolerance, pa.Scalar):
        tolerance = tolerance.as_py()
    if tolerance is None:
        return None
    if isinstance(tolerance, str | datetime.timedelta | np.timedelta64):
        minutes, rest = divmod(
            blame("asof_join", "tolerance", _nanoseconds, tolerance), _NANOSECONDS_IN_MINUTE
        )
        if not left.is_temporal:
            raise TypeError(f"asof_join: tolerance is a timedelta, but left is {_types.name_of(left)}")
        return (minutes, rest) if minutes < 2**63 else None  # no times lie that far apart
    if isinstance(tolerance, decimal.Decimal):
        return format(tolerance, "f")
    if not isinstance(tolerance, numbers.Real):
        raise TypeError(f"asof_join: tolerance is {tolerance!r}, but must be a number, a timedelta or text")
    if not isinstance(tolerance, numbers.Integral):
        return float(tolerance)
    units, _ = (stored_units("asof_join", "tolerance", int(tolerance), each) for each in (left, right))
    if units < 0:
        raise ValueError(f"asof_join: tolerance is {tolerance}, but must not be negative")
    if units < 2**64:
        return units
    if left.is_float or right.is_float:
        return float(units)
    return (
        str(units)
        if left.is_decimal or right.is_decimal or (left != right and not left.is_temporal)
        else None
    )


def _nanoseconds(span: "str | Duration") -> int:
    total = _native.parse_nanoseconds(span) if isinstance(span, str) else nanoseconds(span)
    if total < 0:
        raise ValueError(f"it is {span}, but must be zero or more")
    return total
