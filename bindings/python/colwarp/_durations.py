"""Spans of time as Python, NumPy and pandas spell them."""

import datetime
from typing import TypeAlias

import numpy as np

Duration: TypeAlias = "datetime.timedelta | np.timedelta64"


def nanoseconds(span: Duration) -> int:
    """Return the exact length of a span, which may not fit in 64 bits."""
    if isinstance(span, np.timedelta64):
        if np.isnat(span) or np.datetime_data(span.dtype)[0] == "generic":
            raise ValueError(f"it is {span!r}, which has no length")
        unit = np.ones((), span.dtype).astype("timedelta64[ns]", casting="safe")
        return int(span.astype(np.int64)) * int(unit.astype(np.int64))
    microseconds = (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds
    return microseconds * 1_000 + getattr(span, "nanoseconds", 0)  # pandas has those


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
