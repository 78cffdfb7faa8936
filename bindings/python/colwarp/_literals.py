"""Single values of Python, NumPy, pandas and pyarrow as the leaves of expressions."""

import datetime
import decimal
import sys
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from . import _lists, _types
from ._native import DataType

_MOST_DIGITS = 38
_DATE, _FIRST_DAY = _types.from_arrow(pa.date32()), datetime.date(1970, 1, 1)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, np.timedelta64)


class Literal(NamedTuple):
    """A function of `_native.Expression` and its arguments."""

    step: str
    parameters: tuple[object, ...] = ()
    type: DataType | None = None  # without one, it adapts to what is beside it


_NULL = Literal("of_none")


def literal_of(value: Any) -> Literal | None:
    """Return how to make a literal of `value`, if it is one value."""
    if isinstance(value, float):
        return Literal("of_float", (float(value),))
    if isinstance(value, bool | np.bool_):
        return Literal("of_bool", (bool(value),))
    if isinstance(value, _TIMES):  # before the integers, among which NumPy counts a timedelta64
        return _NULL if value != value else _time(value)
    if isinstance(value, int | np.integer):
        return _integer(int(value))
    if isinstance(value, str):
        return Literal("of_text", (value.encode(),))
    if isinstance(value, bytes):
        return Literal("of_bytes", (bytes(value),))
    if isinstance(value, decimal.Decimal):
        return _decimal(value)
    if isinstance(value, pa.Scalar):
        return _arrow_scalar(value)
    pandas = sys.modules.get("pandas")
    if value is None or value is np.ma.masked or (pandas and value is pandas.NA):
        return _NULL
    if pandas and isinstance(value, pandas.Period):
        return _arrow_scalar(pa.array(pandas.array([value]))[0])
    if isinstance(value, np.generic):
        return _narrow_float(value)
    if getattr(value, "ndim", None) == 0:  # such as the mean of a tensor
        return literal_of(value[()] if isinstance(value, np.ndarray) else value.item())
    return None


def _integer(number: int) -> Literal:
    if -(2**63) <= number < 2**64:
        return Literal("of_int64" if number < 2**63 else "of_uint64", (number,))
    if abs(number) >= 10**_MOST_DIGITS:
        raise OverflowError(f"the integer has more than {_MOST_DIGITS} digits; write it as a float")
    return Literal("of_decimal", (str(number),))


def _decimal(number: decimal.Decimal) -> Literal:
    exponent = number.as_tuple().exponent
    if isinstance(exponent, str):
        raise ValueError(f"no decimal column can hold {number!r}")
    if max(number.adjusted() + 1, 0) + max(-exponent, 0) > _MOST_DIGITS:
        raise OverflowError(f"{number:.6} has more than {_MOST_DIGITS} digits")
    return Literal("of_decimal", (f"{number:f}",))


def _narrow_float(number: Any) -> Literal | None:
    """It keeps its type, or float32's 0.1 would be 0.10000000149 beside a decimal."""
    if number.dtype.name not in ("float32", "float16", "bfloat16"):
        return None
    return Literal("of_float", (float(number),), _types.from_numpy(number.dtype))


def _time(value: Any) -> Literal:
    if isinstance(value, datetime.time) and value.tzinfo is not None:
        raise TypeError(f"{value!r} has a zone, but a time of day cannot have one; remove its tzinfo")
    if type(value) is datetime.date:  # common in queries, and several times faster than through pyarrow
        return Literal("of_time", (_DATE, (value - _FIRST_DAY).days))
    scalar = _lists.infer([value])[0]
    return Literal("of_time", (_types.from_arrow(scalar.type), scalar.value))


def _arrow_scalar(scalar: pa.Scalar) -> Literal | None:
    if pa.types.is_null(scalar.type):
        return _NULL
    if pa.types.is_dictionary(scalar.type):
        return _arrow_scalar(scalar.value) if scalar.is_valid else _NULL
    own = _types.from_arrow(scalar.type)
    if not scalar.is_valid:
        return _NULL._replace(type=own)
    if own.has_extension:
        found = _arrow_scalar(scalar.value)
    else:
        found = Literal("of_time", (own, scalar.value)) if own.is_temporal else literal_of(scalar.as_py())
    return found and found._replace(type=own)
