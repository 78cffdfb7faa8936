"""What an argument is and where it lies, which is known before a context is chosen to read it."""

import array
import dataclasses
import mmap
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any

import numpy as np
import pyarrow as pa

from . import _capsules, _lists, _native, _pandas, _strided, _types
from ._backends import DEFAULT_STREAM, HOST, Device
from ._column import Column
from ._labels import PLAIN, Label, label_of
from ._operators import Operators

_BUFFERS = (bytes, bytearray, memoryview, array.array, mmap.mmap)


@dataclasses.dataclass(slots=True)
class Source:
    """An argument that has a type of its own."""

    device: Device
    load: Callable[[_native.Context], _native.Column]
    stream: int = DEFAULT_STREAM  # where its library will queue the next use of it
    label: Label = PLAIN


@dataclasses.dataclass(slots=True)
class Chunks:
    """A column on the host, with the field that pyarrow's arrays lack."""

    field: pa.Field
    values: pa.ChunkedArray


@dataclasses.dataclass(slots=True)
class DeviceArray:
    """An exported array that the extension reads where it lies, once."""

    field: _native.Field
    capsules: tuple[object, object]

    @property
    def device(self) -> Device:
        """Where it lies."""
        return _native.device_of_array(self.capsules[1])


def is_plain_tensor(value: object) -> bool:
    """Return whether it is exactly a tensor of CuPy or PyTorch, which has no other protocol to ask for."""
    return (type(value).__module__, type(value).__name__) in (("cupy", "ndarray"), ("torch", "Tensor"))


def for_reading(value: Any) -> Source | list[Any]:
    """Return how to read `value`, or its values if they have no type yet."""
    if is_plain_tensor(value):
        return _from_tensor(value, writing=False)
    if isinstance(value, Source):
        return value
    if isinstance(value, Column) and not _is_read_by_pyarrow(value):
        return _held(value._column, value._label)
    if isinstance(value, _BUFFERS):
        value = np.asarray(memoryview(value))
    if isinstance(value, np.ndarray):
        return list(value.tolist()) if value.dtype.kind in "OUT" else _held(_strided.read_numpy(value))
    if hasattr(value, "column_names") or hasattr(type(value), "columns"):
        raise TypeError("it is a table, but must be one column")
    value = exported(value)
    if isinstance(value, Chunks):
        return _from_chunks(value)
    if isinstance(value, DeviceArray):
        label = Label(value.field.nullable, value.field.metadata)
        return Source(value.device, lambda on: _native.import_array(on, *value.capsules), label=label)
    if hasattr(value, "__dlpack__") and not isinstance(value, np.generic):
        return _from_tensor(value, writing=False)
    if isinstance(value, Operators):
        raise TypeError("it is an expression, but must be a column; compute it with evaluate or with_columns")
    if isinstance(value, str):
        raise TypeError("it is of type str, but must be a column; a Table's methods and col take names")
    if isinstance(value, Mapping | Set) or not isinstance(value, Iterable):
        raise TypeError(
            f"it is of type {type(value).__name__}, but must be an Arrow array, a tensor or a list"
        )
    # pandas' indexes and arrays have no capsule protocol.
    if hasattr(value, "dtype"):
        return _from_chunks(_chunks(_lists.reread_objects(value, pa.array(value)), _pandas.dtype_of(value)))
    return list(value)


def for_writing(value: Any) -> Source:
    """Return how to write into the memory of `value`."""
    if isinstance(value, Column):
        if value._label.carried is not None or value._column.type.has_children:
            raise _strided.not_in_place(f"it holds {value._type_name()}")
        return _held(value._column)
    if isinstance(value, _BUFFERS):
        value = np.asarray(memoryview(value))
    if isinstance(value, np.ndarray):
        return _held(_strided.write_numpy(value))
    # Some Arrow arrays offer DLPack, but their owners count on them never to change.
    is_arrow = hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")
    if is_arrow or not hasattr(value, "__dlpack__"):
        raise TypeError(
            f"a {type(value).__name__} cannot be written in place; pass a NumPy array, tensor or Column"
        )
    return _from_tensor(value, writing=True)


def exported(value: Any) -> Any:
    """Return Arrow data of any library as Chunks or a DeviceArray, and anything else as it is."""
    if isinstance(value, Column):
        return (
            _chunks(value.__arrow_array__(), value._label.metadata) if _is_read_by_pyarrow(value) else value
        )
    if isinstance(value, pa.Array | pa.ChunkedArray) and value.is_cpu:
        return _chunks(value)
    if hasattr(value, "__arrow_c_device_array__"):
        return _from_device_array(value)
    # The stream comes first, since nanoarrow offers both and refuses to export several chunks as one array.
    if hasattr(value, "__arrow_c_stream__"):
        stream = value.__arrow_c_stream__()
        field = pa.field(_capsules.Schema(_native.schema_of_stream(stream)))
        values = _lists.reread_objects(value, pa.chunked_array(_capsules.Stream(stream)))
        return _chunks(values, (field.metadata or {}) | _pandas.dtype_of(value))
    if hasattr(value, "__arrow_c_array__"):
        schema, rows = value.__arrow_c_array__()
        field = pa.field(_capsules.Schema(schema))
        return _chunks(pa.array(_capsules.Array((field.__arrow_c_schema__(), rows))), field.metadata)
    return value


def of_null_type(column: Chunks) -> Source:
    """Return how to read a column of Arrow's null type as that, and not as a list that has no type yet."""
    nulls = pa.nulls(len(column.values))
    return Source(
        HOST,
        lambda context: _native.import_array(context, *nulls.__arrow_c_array__()).as_type(_types.NULL),
        label=label_of(column.field),
    )


def keeping_null_type(value: Any) -> Any:
    """Return an argument so that a column of Arrow's null type is read as that."""
    if is_plain_tensor(value):
        return value
    is_series = hasattr(value, "__arrow_c_stream__") and hasattr(value, "dtype")
    if not is_series and _lists.holds_objects(value) and value.isna().all():
        value = pa.nulls(len(value))  # an index, or a series of pandas 2, has no capsule protocol
    if is_series or isinstance(value, Column | pa.Array | pa.ChunkedArray):
        value = exported(value)
    return of_null_type(value) if isinstance(value, Chunks) and pa.types.is_null(value.field.type) else value


def _is_read_by_pyarrow(column: Column) -> bool:
    return column._label.carried is not None or column._column.type == _types.NULL


def _chunks(values: pa.Array | pa.ChunkedArray, metadata: Mapping[bytes, bytes] | None = None) -> Chunks:
    field = pa.field("", values.type, metadata=dict(metadata) if metadata else None)
    return Chunks(field, values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))


def _held(column: _native.Column, label: Label = PLAIN) -> Source:
    return Source(column.device, lambda _: column, label=label)


def _from_tensor(tensor: Any, writing: bool) -> Source:
    device_type, number = tensor.__dlpack_device__()
    device = _native.device_of(int(device_type), number)
    stream = DEFAULT_STREAM if device == HOST else _strided.current_stream(tensor, device)
    return Source(device, lambda context: _strided.from_dlpack(tensor, device, context, writing), stream)


def _from_device_array(producer: Any) -> Chunks | DeviceArray:
    """Leave to pyarrow what is on the host and may be a table, or have a payload that must be carried."""
    schema, rows = producer.__arrow_c_device_array__()
    if _native.device_of_array(rows) != HOST or not _native.format_of(schema).startswith(("+", "n")):
        return DeviceArray(_native.import_field(schema), (schema, rows))
    return _chunks(pa.array(producer), pa.field(_capsules.Schema(schema)).metadata)


def _from_chunks(column: Chunks) -> Source | list[Any]:
    field, values = column.field, column.values
    if pa.types.is_null(field.type):
        return [None] * len(values)
    _types.remember_extension(field.type)

    def load(context: _native.Context) -> _native.Column:
        if values.num_chunks == 1:
            rows = values.chunk(0).__arrow_c_array__()[1]
            return _native.import_array(context, field.__arrow_c_schema__(), rows)
        return _native.import_stream(context, field.__arrow_c_schema__(), values.__arrow_c_stream__())

    return Source(HOST, load, label=label_of(field))
