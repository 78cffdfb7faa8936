"""Column types as pyarrow, NumPy and DLPack spell them."""

import contextlib
import datetime
import decimal
import functools
import importlib
import struct
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from . import _capsules, _native
from ._native import DataType

Scalar: TypeAlias = (
    bool
    | int
    | float
    | decimal.Decimal
    | str
    | bytes
    | datetime.date
    | datetime.time
    | datetime.timedelta
    | None
)


class _BFloat16Scalar(pa.ExtensionScalar):  # type: ignore[misc]
    def as_py(self, **_options: object) -> float | None:
        if self.value is None:
            return None
        return float(struct.unpack("<f", b"\0\0" + self.value.as_py())[0])


class _BFloat16Type(pa.ExtensionType):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(pa.binary(2), "colwarp.bfloat16")

    def __hash__(self) -> int:
        return hash(self.extension_name)

    def __arrow_ext_serialize__(self) -> bytes:
        return b""

    @classmethod
    def __arrow_ext_deserialize__(cls, _storage: pa.DataType, _serialized: bytes) -> "_BFloat16Type":
        return cls()

    def __arrow_ext_scalar_class__(self) -> type:
        return _BFloat16Scalar


_ARROW_BFLOAT16 = _BFloat16Type()
with contextlib.suppress(pa.ArrowKeyError):  # a reloaded package finds it registered
    pa.register_extension_type(_ARROW_BFLOAT16)


def bfloat16() -> pa.DataType:
    """Return the pyarrow extension type that stands for bfloat16, which Arrow lacks."""
    return _ARROW_BFLOAT16


def from_arrow(arrow_type: pa.DataType) -> DataType:
    """Return the column type of a pyarrow type."""
    return _native.import_type(arrow_type.__arrow_c_schema__())


BOOL = from_arrow(pa.bool_())
BFLOAT16 = from_arrow(_ARROW_BFLOAT16)
FLOAT64 = from_arrow(pa.float64())
INT64 = from_arrow(pa.int64())
NULL = DataType.null()
UINT8 = from_arrow(pa.uint8())
# A boolean of NumPy or DLPack. Row operations move it as it is, and Arrow sees it as int8 until it is cast.
BYTE_BOOL = DataType.opaque(1, "c")


# The classes of extension types that came in, since pyarrow finds only those that are registered with it.
_EXTENSIONS: dict[str, Any] = {}


def remember_extension(arrow_type: pa.DataType) -> None:
    """Have columns of an extension type that is written in Python come back as that."""
    if isinstance(arrow_type, pa.ExtensionType):
        _EXTENSIONS[arrow_type.extension_name] = type(arrow_type)


def to_arrow(column_type: DataType) -> pa.DataType:
    """Return the pyarrow type that a column of this type is read as."""
    if column_type.is_matrix and column_type.element == BYTE_BOOL:
        return pa.list_(pa.bool_(), column_type.columns)
    if not (column_type.has_children or column_type.has_extension or column_type.is_matrix):
        return _flat_type(column_type)
    field = _field_of(column_type)
    metadata = field.metadata or {}
    if known := _EXTENSIONS.get(metadata.get(b"ARROW:extension:name", b"").decode()):
        return known.__arrow_ext_deserialize__(field.type, metadata.get(b"ARROW:extension:metadata", b""))
    return field.type


def extension_metadata(column_type: DataType) -> dict[bytes, bytes]:
    """Return the field metadata that names an extension type for which pyarrow has no class."""
    if not column_type.has_extension or isinstance(to_arrow(column_type), pa.BaseExtensionType):
        return {}
    return dict(_field_of(column_type).metadata or {})


def _field_of(column_type: DataType) -> pa.Field:
    return pa.field(_capsules.Schema(_native.export_field(column_type, {})))


@functools.cache
def _flat_type(column_type: DataType) -> pa.DataType:
    return pa.bool_() if column_type == BYTE_BOOL else _field_of(column_type).type


def name_of(column_type: DataType) -> str:
    """Return a short name, such as "float32" or "bool[4]"."""
    element = column_type.element
    if not element.name.startswith("opaque"):
        return column_type.name
    name = str(to_arrow(element))
    return f"{name}[{column_type.columns}]" if column_type.is_matrix else name


def plain(context: _native.Context, column: _native.Column) -> _native.Column:
    """Return a dictionary's values and an extension type's storage, and any other column as it is."""
    if column.entries is not None:
        column = _native.decode(context, column)
    own = column.type
    return column.as_type(own.without_extension) if own.has_extension and not own.has_children else column


@functools.cache
def from_numpy(dtype: np.dtype[Any]) -> DataType:
    """Return the type of a NumPy element where it lies. One that has no Arrow type is opaque bytes."""
    if dtype.name == "bfloat16":
        return BFLOAT16
    if dtype.kind == "b":
        return BYTE_BOOL
    if dtype.kind in "iumM" or dtype.name in ("float16", "float32", "float64"):
        return from_arrow(pa.from_numpy_dtype(dtype))
    return DataType.opaque(dtype.itemsize, "")


@functools.cache
def to_numpy(element: DataType) -> np.dtype[Any] | None:
    """Return the NumPy type that means the same and has the same bytes, if there is one."""
    arrow_type = to_arrow(element)
    if element == BFLOAT16:
        with contextlib.suppress(ImportError):
            importlib.import_module("ml_dtypes")  # teaches NumPy the name
            return np.dtype("bfloat16")
    elif pa.types.is_timestamp(arrow_type):
        return np.dtype(f"datetime64[{arrow_type.unit}]")
    elif pa.types.is_duration(arrow_type):
        return np.dtype(f"timedelta64[{arrow_type.unit}]")
    elif pa.types.is_date64(arrow_type):
        return np.dtype("datetime64[ms]")
    elif pa.types.is_fixed_size_binary(arrow_type):
        return np.dtype(f"V{element.element_bytes}")
    elif element in DLPACK_CODES:
        return np.dtype(name_of(element))
    return None


def parse(spelling: object) -> DataType:
    """Return the column type for a pyarrow type, a NumPy type or a name such as "float32"."""
    if isinstance(spelling, pa.DataType):
        remember_extension(spelling)
        return from_arrow(spelling)
    if isinstance(spelling, str):
        return BFLOAT16 if spelling == "bfloat16" else from_arrow(pa.type_for_alias(spelling))
    if spelling is str or spelling is bytes:
        return from_arrow(pa.string() if spelling is str else pa.binary())
    if not isinstance(spelling, np.dtype | type):
        raise TypeError(f"type is {spelling!r}, but must be a pyarrow type, a NumPy type or the name of one")
    dtype = np.dtype(spelling)
    return BFLOAT16 if dtype.name == "bfloat16" else from_arrow(pa.from_numpy_dtype(dtype))


def to_scalar(result: _native.Scalar) -> Scalar:
    """Return a value of the extension as Python's own number, text, date or time."""
    value, value_type = result.value, result.type.value_type.without_extension
    if isinstance(value, str):
        return decimal.Decimal(value)
    if isinstance(value, bytes):
        return value.decode() if value_type.is_string else value
    scalar: Scalar = pa.scalar(value, to_arrow(value_type)).as_py() if value_type.is_temporal else value
    return scalar


DLPACK_CODES: dict[DataType, int] = {**_native.tensor_codes(), BYTE_BOOL: 6}
_DLPACK_TYPES = {(code, 8 * element.element_bytes, 1): element for element, code in DLPACK_CODES.items()}


def from_dlpack(code: int, bits: int, lanes: int) -> DataType:
    """Return the type of a DLPack element. Others, such as float8 and complex numbers, are opaque bytes."""
    if bits * lanes % 8 != 0:
        raise TypeError(f"its elements have {bits * lanes} bits, which is no whole number of bytes")
    return _DLPACK_TYPES.get((code, bits, lanes)) or DataType.opaque(bits * lanes // 8, "")
