"""NumPy arrays and DLPack tensors as columns: one dimension, or two for a matrix."""

import ctypes
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native, _types
from ._backends import DEFAULT_STREAM, HOST, Device, dlpack_stream
from ._native import DataType

Array: TypeAlias = NDArray[Any]

_ARROW_TIME_UNITS = {"s", "ms", "us", "ns"}
_DAYS = np.dtype("datetime64[D]")
_DATE32 = _types.parse("date32")
_NUMBERS = {np.dtype(code): _types.from_numpy(np.dtype(code)) for code in "bBhHiIlLefd"}


def not_in_place(reason: str) -> ValueError:
    """Return the error for a destination that could only be written through a copy."""
    return ValueError(f"it cannot be written in place, since {reason}")


class Memory:
    """Host memory that NumPy can view, with the object that keeps it alive."""

    def __init__(
        self,
        owner: object,
        address: int,
        shape: Sequence[int],
        strides: Sequence[int],
        size: int,
        writable: bool,
    ) -> None:
        self._owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, not writable),
            "shape": tuple(shape),
            "strides": tuple(strides),
            "typestr": f"|V{size}",
        }

    def view(self) -> Array:
        """Return the memory as an array of raw elements."""
        fields: dict[str, Any] = self.__array_interface__
        # NumPy refuses the null address that an empty buffer may have.
        return np.empty(fields["shape"], fields["typestr"]) if 0 in fields["shape"] else np.asarray(self)


def view_numbers(value: object) -> _native.Column | None:
    """Return a view of `value` if it is a plain NumPy vector of numbers, which needs no other check."""
    if type(value) is np.ndarray and value.ndim == 1 and (element := _NUMBERS.get(value.dtype)):
        return _native.Column.view_vector(element, value)
    return None


def read_numpy(array: Array) -> _native.Column:
    """Return a view of the array, or of a copy in a column's layout. Masked values and NaT are null."""
    if (numbers := view_numbers(array)) is not None:
        return numbers
    _require_dimensions(array.shape)
    missing = np.ma.getmask(array)
    values = np.asarray(array, array.dtype.newbyteorder("=") if not array.dtype.isnative else None)
    element = None
    if values.dtype.kind in "mM":
        if missing.any():  # what lies under a mask need not fit the new unit
            values = np.where(missing, np.array("NaT", values.dtype), values)
        missing = np.isnat(values)
        values = in_arrow_unit(values)
        if values.dtype == _DAYS:
            values, element = values.view(np.int64).astype(np.int32), _DATE32
    if not _has_packed_rows(values.shape, values.strides, values.itemsize):
        values = np.ascontiguousarray(values)
    validity = np.packbits(~_missing_rows(missing), bitorder="little") if missing.any() else None
    return _view(
        element or _types.from_numpy(values.dtype),
        values.shape,
        values.strides,
        values.ctypes.data,
        owner=(values, validity),
        validity=0 if validity is None else validity.ctypes.data,
    )


def write_numpy(array: Array) -> _native.Column:
    """Return a writable view of the array."""
    _require_dimensions(array.shape)
    if isinstance(array, np.ma.MaskedArray):
        raise not_in_place("it is a masked array")
    if not array.dtype.isnative:
        raise not_in_place("its byte order is not this machine's")
    if array.dtype.hasobject or (array.dtype.kind in "mM" and not _has_arrow_unit(array)):
        raise not_in_place(f"{array.dtype} must be converted to be a column")
    _require_writable(array.flags.writeable, array.shape, array.strides, array.itemsize)
    element = _types.from_numpy(array.dtype)
    return _view(element, array.shape, array.strides, array.ctypes.data, owner=array, writable=True)


def from_dlpack(producer: Any, device: Device, context: _native.Context, writing: bool) -> _native.Column:
    """Return a view of a tensor, after the work that its library has queued for it."""
    if not writing and getattr(producer, "requires_grad", False):
        producer = producer.detach()
    # PyTorch may note that a view is negated, and export the memory without the sign.
    if getattr(producer, "is_neg", bool)():
        if writing:
            raise not_in_place("it is a negated view")
        producer = producer.resolve_neg()

    options = {} if device == HOST else {"stream": dlpack_stream(context.stream, device)}
    try:
        capsule = producer.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # a producer from before DLPack 1.0
        capsule = producer.__dlpack__(**options)
    tensor = _native.Tensor(capsule)
    if not writing and (numbers := tensor.view_numbers(device)) is not None:
        return numbers
    element = _types.from_dlpack(tensor.code, tensor.bits, tensor.lanes)
    shape, size, steps = tensor.shape, element.element_bytes, tensor.strides
    if len(shape) == 2 and not writing and steps in (None, [shape[1], 1]):
        return _view(element, shape, (shape[1] * size, size), tensor.address, owner=tensor, device=device)
    _require_dimensions(shape)
    # Bytes wrap as addresses do, since CuPy divides a negative stride as if it were unsigned.
    strides = [ctypes.c_int64(stride * size).value for stride in steps or [*shape[1:], 1]]
    if writing:
        _require_writable(tensor.writable, shape, strides, size)
    elif not _has_packed_rows(shape, strides, size):
        if device != HOST:
            return from_dlpack(_packed_by_its_library(producer), device, context, writing)
        packed = np.ascontiguousarray(Memory(tensor, tensor.address, shape, strides, size, False).view())
        return _view(element, shape, packed.strides, packed.ctypes.data, owner=packed)
    return _view(element, shape, strides, tensor.address, owner=tensor, device=device, writable=writing)


def current_stream(producer: Any, device: Device) -> int:
    """Return the stream on which the library of a GPU tensor queues its work now."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and isinstance(producer, torch.Tensor):
        return int(torch.cuda.current_stream(device[1]).cuda_stream)
    if cupy is not None and isinstance(producer, cupy.ndarray):
        return int(cupy.cuda.get_current_stream(device[1]).ptr)
    return DEFAULT_STREAM


def _view(
    element: DataType,
    shape: Sequence[int],
    strides: Sequence[int],
    address: int,
    *,
    owner: object,
    validity: int = 0,
    device: Device = HOST,
    writable: bool = False,
) -> _native.Column:
    row_type = element.matrix_row(shape[1]) if len(shape) == 2 else element
    row_bytes = row_type.columns * element.element_bytes
    # A stride that is never taken may hold anything.
    stride = strides[0] if shape[0] > 1 and row_bytes > 0 else row_bytes
    return _native.Column.view(row_type, shape[0], address, stride, validity, device, writable, owner)


def _require_dimensions(shape: Sequence[int]) -> None:
    if len(shape) not in (1, 2):
        raise ValueError(f"its shape is {tuple(shape)}, but a column has one dimension and a matrix two")


def _has_packed_rows(shape: Sequence[int], strides: Sequence[int], size: int) -> bool:
    return len(shape) == 1 or shape[0] == 0 or shape[1] <= 1 or strides[1] == size


def _require_writable(writable: bool, shape: Sequence[int], strides: Sequence[int], size: int) -> None:
    if not writable:
        raise not_in_place("it is read-only")
    if not _has_packed_rows(shape, strides, size):
        raise not_in_place("the elements of a row are not next to each other")
    if shape[0] > 1 and abs(strides[0]) < size * (shape[1] if len(shape) == 2 else 1):
        raise not_in_place("its rows overlap")


def _packed_by_its_library(producer: Any) -> Any:
    if hasattr(producer, "contiguous"):  # PyTorch
        return producer.contiguous()
    if hasattr(producer, "flags"):  # CuPy
        return producer.copy(order="C")
    raise ValueError("the elements of a row are not next to each other; pass a copy in C order")


def _missing_rows(missing: Any) -> Array:
    rows: Array = missing if missing.ndim == 1 else missing.all(axis=1)
    if missing.ndim == 2 and (partly := np.flatnonzero(missing.any(axis=1) & ~rows)).size:
        raise ValueError(f"part of row {partly[0]} is missing, but only whole rows of a matrix can be")
    return rows


def _has_arrow_unit(times: Array) -> bool:
    unit, step = np.datetime_data(times.dtype)
    return unit in _ARROW_TIME_UNITS and step == 1


def in_unit(times: Array, dtype: np.dtype[Any]) -> Array:
    """Return times in a unit that is at least as fine, where NumPy's own cast would wrap."""
    if times.dtype == dtype:
        return times
    if np.datetime_data(times.dtype)[0] == "generic" and not np.isnat(times).all():
        raise TypeError(f"{times.dtype} has no unit")
    converted = times.astype(dtype, casting="safe")
    changed = converted.astype(times.dtype).view(np.int64) != times.view(np.int64)
    if changed.any():
        raise OverflowError(f"{times.view(np.int64)[changed][0]} of {times.dtype} does not fit in {dtype}")
    return converted


def in_arrow_unit(times: Array) -> Array:
    """Return the times in a unit that Arrow has. Dates count days, which must fit in 32 bits."""
    unit, kind = np.datetime_data(times.dtype)[0], times.dtype.kind
    if kind == "M" and unit in ("Y", "M", "W", "D"):
        days = in_unit(times, _DAYS)
        counts = days.view(np.int64)[~np.isnat(days)]
        if (counts != counts.astype(np.int32)).any():
            raise OverflowError("a date is more than 2^31 days from 1970")
        return days
    return in_unit(times, np.dtype(f"{kind}8[{unit if unit in _ARROW_TIME_UNITS else 's'}]"))
