"""Spans of time as Python, NumPy and pandas spell them."""

import datetime
from typing import TypeAlias

import numpy as np

Duration: TypeAlias = "datetime.timedelta | np.timedelta64"


def nanoseconds(span: Duration) -> int:
    """Return the exact length of a span, which may not fit in 64 bits."""
    if isinstance(span, np.timedelta64):
        if np.isnat(span):
            raise ValueError("it is NaT")
        unit = np.ones((), span.dtype).astype("timedelta64[ns]", casting="safe")
        return int(span.astype(np.int64)) * int(unit.astype(np.int64))
    microseconds = (span.days * 86_400 + span.seconds) * 10**6 + span.microseconds
    return microseconds * 1_000 + getattr(span, "nanoseconds", 0)  # pandas has those
