"""Spans of time as Python, NumPy and pandas spell them."""

import datetime
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from . import _native, _types

Duration: TypeAlias = "datetime.timedelta | np.timedelta64"

_Number = TypeVar("_Number", int, float)
_MILLISECONDS_IN_DAY = 86_400_000


def nanoseconds(span: Duration) -> int:
    """Return the exact length of a span, which may not fit in 64 bits."""
    if isinstance(span, np.timedelta64):
        if np.isnat(span) or np.datetime_data(span.dtype)[0] == "generic":
            raise ValueError(f"it is {span!r}, but must be a length of time with a unit")
        unit = np.ones((), span.dtype).astype("timedelta64[ns]", casting="safe")
        return int(span.astype(np.int64)) * int(unit.astype(np.int64))
    microseconds = (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds
    return microseconds * 1_000 + getattr(span, "nanoseconds", 0)  # pandas has those


def stored_units(operation: str, name: str, number: _Number, times: _native.DataType) -> _Number:
    """Return a bare number as a distance between stored values. Dates count days."""
    if not (stored := times.value_type.without_extension).is_temporal:
        return number
    arrow_type = _types.to_arrow(stored)
    if number != 0 and _has_arbitrary_unit(arrow_type):
        raise TypeError(
            f"{operation}: {name} is {number}, but a bare integer is ambiguous as a length of time in "
            f'{_types.name_of(times)}; pass a timedelta, or text such as "{number}s"'
        )
    return number * _MILLISECONDS_IN_DAY if pa.types.is_date64(arrow_type) else number


def require_row_distances(
    operation: str, name: str, distances: _native.Column, times: _native.DataType
) -> None:
    """Refuse a column of bare integers as distances between times, unless the times are stored as days."""
    if distances.size == 0 or not pa.types.is_integer(_types.to_arrow(distances.type)):
        return
    arrow_type = _types.to_arrow(times.value_type.without_extension)
    if pa.types.is_date64(arrow_type):
        raise TypeError(
            f"{operation}: {name} counts days, but on is date64, which is stored in milliseconds; "
            "cast on to date32, or pass a column of duration[ms]"
        )
    if _has_arbitrary_unit(arrow_type):
        raise TypeError(
            f"{operation}: {name} is a column of integers, but a bare integer is ambiguous as a length of "
            f"time in {_types.name_of(times)}; pass a column of duration[{arrow_type.unit}]"
        )


def _has_arbitrary_unit(arrow_type: pa.DataType) -> bool:
    """Return whether the type's unit is whichever one the data's producer happened to choose."""
    return bool(
        pa.types.is_timestamp(arrow_type) or pa.types.is_duration(arrow_type) or pa.types.is_time(arrow_type)
    )


def require_known_unit(operation: str, name: str, distance: object, times: object) -> None:
    """Refuse a bare number for NumPy times that are converted to another unit, such as hours to seconds."""
    if not (isinstance(times, np.ndarray) and times.dtype.kind in "mM"):
        return
    unit, step = np.datetime_data(times.dtype)
    keeps_unit = step == 1 and (unit in ("s", "ms", "us", "ns") or (unit, times.dtype.kind) == ("D", "M"))
    if not keeps_unit and (number := np.asarray(distance)).dtype.kind in "iuf" and number.any():
        raise TypeError(
            f"{operation}: {name} counts {times.dtype}, a unit that Arrow lacks; pass a timedelta"
        )
