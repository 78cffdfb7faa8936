"""A hash of keys that depends on their values alone, so that equal keys meet in one partition.

Dask's own hash reads a key's bits, or rounds it in ways that depend on its dtype. Here a number is hashed as
the nearest float64, a time as its nanoseconds, text as its bytes, and a category as its value.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from .. import _pandas, _types
from .._constructors import column
from ._partitions import is_text

Words: TypeAlias = NDArray[np.uint64]

_NANOSECONDS_IN = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_NANOSECONDS_IN_DAY = 86_400 * 10**9


def hash_keys(rows: pd.DataFrame, names: Sequence[str], nulls_equal: bool) -> Words:
    """Return a hash for each row. Rows that can match nothing get different ones, to spread them out."""
    table = _pandas.from_frame(rows[list(dict.fromkeys(names))], with_index=False)
    keys = [_plain(table[name].combine_chunks()) for name in names]
    hashes = _combined(keys, len(rows))
    for key in () if nulls_equal else keys:
        nulls = np.flatnonzero(key.is_null().to_numpy(zero_copy_only=False))
        hashes[nulls] = nulls
    return hashes


def hash_columns(keys: Sequence[pa.Array]) -> Words:
    """Return the same for keys that have been read already, whose nulls are equal."""
    return _combined([_plain(each) for each in keys], len(keys[0]))


def _plain(values: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(values.type):
        return _plain(values.dictionary_decode())
    if values.type == _types.bfloat16():
        floats = column(values, backend="cpu").to_numpy()
        return pa.array(floats, mask=values.is_null().to_numpy(zero_copy_only=False))
    return _plain(values.storage) if isinstance(values.type, pa.BaseExtensionType) else values


def _combined(keys: Sequence[pa.Array], count: int) -> Words:
    hashes = np.zeros(count, np.uint64)
    for key in keys:
        words = np.zeros(count, np.uint64)  # for null, whatever its type
        if key.null_count < count:
            words[key.is_valid().to_numpy(zero_copy_only=False)] = _words(key.drop_null())
        hashes = pd.util.hash_array(hashes ^ words)
    return hashes


def _words(values: pa.Array) -> Words:
    """Return words that are the same for equal values. A type that is no key may give any."""
    kind = values.type
    if pa.types.is_struct(kind):  # such as the intervals of pandas.cut
        return _combined([_plain(each) for each in values.flatten()], len(values))
    if pa.types.is_temporal(kind) and not pa.types.is_interval(kind):
        return _nanoseconds(values)
    if pa.types.is_decimal(kind):
        # The direct cast rounds twice, in a way that depends on the scale.
        return _words(values.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        numbers = values.to_numpy(zero_copy_only=False).astype(np.float64)
        return np.where(np.isnan(numbers), np.nan, np.where(numbers == 0, 0.0, numbers)).view(np.uint64)
    if pa.types.is_fixed_size_binary(kind) or is_text(kind):
        as_bytes = values.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
        hashes: Words = pd.util.hash_array(as_bytes, categorize=False)
        return hashes
    return np.zeros(len(values), np.uint64)


def _nanoseconds(times: pa.Array) -> Words:
    """Return them modulo 2^64."""
    kind = times.type
    if pa.types.is_date(kind):
        unit = _NANOSECONDS_IN_DAY if pa.types.is_date32(kind) else _NANOSECONDS_IN["ms"]
    else:
        unit = _NANOSECONDS_IN[kind.unit]
    counts: NDArray[np.int64] = times.view(pa.int32() if kind.bit_width == 32 else pa.int64()).to_numpy()
    return counts.astype(np.uint64) * np.uint64(unit)
