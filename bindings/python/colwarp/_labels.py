"""What a schema says of a column besides its type, which follows the column through operations."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from ._carried import Carried

Metadata: TypeAlias = Mapping[bytes, bytes]

# pandas describes its dtypes in the schema, by name. Kept with the field, each follows its column anywhere.
PANDAS_DTYPE = b"colwarp:pandas_dtype"

# These belong to the column's type.
_EXTENSION_KEYS = (b"ARROW:extension:name", b"ARROW:extension:metadata")


class Label(NamedTuple):
    """A field, less its name and its type."""

    nullable: bool = True
    metadata: Metadata = MappingProxyType({})
    carried: Carried | None = None  # with this, the column holds row numbers

    def without_dtype(self) -> "Label":
        """Return it for other libraries, or for a column whose type has changed."""
        return self._replace(metadata=without(self.metadata, PANDAS_DTYPE))


PLAIN = Label()


def label_of(field: pa.Field) -> Label:
    """Return the label of a pyarrow field."""
    return Label(field.nullable, without(field.metadata or {}, *_EXTENSION_KEYS))


def without(metadata: Metadata, *keys: bytes) -> dict[bytes, bytes]:
    """Return metadata less some keys."""
    return {key: value for key, value in metadata.items() if key not in keys}


def joined(labels: Sequence[Label]) -> Label:
    """Return the label of rows from several columns: that of the first which has metadata."""
    if len(labels) == 1:
        return labels[0]
    first = next((label for label in labels if label.metadata), labels[0])
    return first._replace(nullable=any(label.nullable for label in labels))
