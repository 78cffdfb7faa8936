"""A group-by over batches that arrive one at a time."""

import contextlib
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _native, _text, _types
from ._backends import context_for
from ._call import Call, ColumnLike, blame, int64, text
from ._column import Column
from ._group_by import require_different_names
from ._lock import Lock
from ._table import Table
from ._table_call import TableLike, opened_table, require_column

# See docs/accumulator-state.md.
_HEADER = struct.Struct("<4sII")
_MAGIC, _VERSION = b"CWGP", 1
_NOT_OURS = "from_state: state is not one that this library writes"


class GroupedAccumulator:
    """Aggregates by key over batches. It holds only its groups, and its sums are exact.

    A failed call leaves it as it was. It pickles as its state, and threads may share it.
    """

    def __init__(
        self,
        keys: Mapping[str, object],
        aggregates: Mapping[str, tuple[Any, ...]],
        *,
        nan_as_null: bool = False,
        backend: str | None = None,
    ) -> None:
        """Start with no groups.

        `keys` gives each key's type, and is empty where the caller numbers the groups. `aggregates` gives
        `(type, agg)` or `(type, agg, {"ddof": 0})` for each name, with the aggregates of `reduce`.
        `(None, "row_count")` counts rows, and needs no column of values.
        """
        operation = "GroupedAccumulator"
        if not (isinstance(keys, Mapping) and isinstance(aggregates, Mapping)):
            raise TypeError(f"{operation}: keys and aggregates must be dicts, such as {{'city': 'string'}}")
        require_different_names(operation, list(keys), list(aggregates))
        if not keys and not aggregates:
            raise ValueError(f"{operation}: there are no keys and no aggregates")
        specs = [blame(operation, f"aggregates[{name!r}]", _spec, spec) for name, spec in aggregates.items()]
        self._context, self._names, self._lock = context_for(backend), list(aggregates), Lock(operation)
        self._keys = {
            name: _Key(blame(operation, f"keys[{name!r}]", _arrow_type, each)) for name, each in keys.items()
        }
        stored = [key.stored_type for key in self._keys.values()]
        self._accumulator = _native.GroupedAccumulator(self._context, stored, specs, bool(nan_as_null))

    @classmethod
    def from_state(
        cls, state: bytes | bytearray | memoryview, *, backend: str | None = None
    ) -> "GroupedAccumulator":
        """Return an accumulator that goes on from the `state()` of another, from any backend or machine."""
        state = bytes(memoryview(state))
        if len(state) < _HEADER.size or not state.startswith(_MAGIC):
            raise ValueError("from_state: state is not that of a GroupedAccumulator")
        (_, version, checksum), body = _HEADER.unpack_from(state), state[_HEADER.size :]
        if version != _VERSION:
            raise ValueError(
                f"from_state: state has format version {version}, but this library reads {_VERSION}"
            )
        if checksum != zlib.crc32(body):
            raise ValueError("from_state: state is cut short or damaged: its checksum does not match")
        loaded = cls.__new__(cls)
        loaded._context, loaded._lock = context_for(backend), Lock("GroupedAccumulator")
        try:
            groups, loaded._names, loaded._keys = _parts_of(body)
        except (pa.ArrowException, OSError, TypeError, ValueError) as error:
            raise ValueError(f"{_NOT_OURS}: {error}") from error
        loaded._accumulator = _native.GroupedAccumulator.from_state(loaded._context, groups)
        loaded._check_parts_agree()
        return loaded

    def update(self, keys: TableLike, values: TableLike) -> None:
        """Add a batch. `keys` has a column for each key's name, and `values` one for each aggregate's."""
        operation = "GroupedAccumulator.update"
        labelled, inputs = (
            _columns(operation, "keys", keys, list(self._keys)),
            self._inputs(operation, values),
        )
        call = Call(operation, self._context, labelled | inputs)
        with self._changing():
            stored = [key.read(call, label) for key, label in zip(self._keys.values(), labelled, strict=True)]
            self._accumulator.update(stored, self._read_values(call, stored[0]) if stored else [])
        call.finish_without_result()

    def update_by_id(
        self, ids: ColumnLike, groups: int, values: TableLike, filter: ColumnLike | None = None
    ) -> None:
        """Add a batch whose rows have ids below `groups`. A row counts only where `filter` is true."""
        operation = "GroupedAccumulator.update_by_id"
        inputs = self._inputs(operation, values)
        call = Call(
            operation, self._context, {"ids": ids, **inputs} | ({} if filter is None else {"filter": filter})
        )
        mask = None if filter is None else call.read("filter", untyped=_types.BOOL)
        rows, groups = call.read("ids", untyped=_types.INT64), int64(operation, "groups", groups)
        with self._changing():
            self._accumulator.update_by_id(rows, groups, self._read_values(call, rows), mask)
        call.finish_without_result()

    def merge(self, other: "GroupedAccumulator") -> None:
        """Add the rows of `other`, as coming after its own. `other` may be on any backend."""
        if not isinstance(other, GroupedAccumulator):
            raise TypeError(f"GroupedAccumulator.merge: other is a {type(other).__name__}")
        if (theirs := other._shape()) != self._shape():
            raise ValueError(f"GroupedAccumulator.merge: other has {theirs}, not {self._shape()}")
        first, second = sorted((self, other), key=id)
        with first._changing(), second._changing():
            columns = zip(self._keys.values(), other._keys.values(), other._accumulator.keys(), strict=True)
            keys = [
                ours.recode(self._context, column.to_host(), list(key.codes)) for ours, key, column in columns
            ]
            self._accumulator.merge(other._accumulator, keys)

    def result(self) -> Table:
        """Return the keys and aggregates so far, in the order of first appearance or of the ids.

        A total that does not fit raises OverflowError here.
        """
        with self._lock:
            keys, results = self._accumulator.result()
            columns = {
                name: key.finish(self._context, column)
                for (name, key), column in zip(self._keys.items(), keys, strict=True)
            }
        columns |= {
            name: Column(self._context, each) for name, each in zip(self._names, results, strict=True)
        }
        return Table(columns).wait()

    def state(self) -> bytes:
        """Return versioned bytes for `from_state`."""
        with self._lock:
            labels = [
                pa.LargeListArray.from_arrays([0, len(key.codes)], key.labels())
                for key in self._keys.values()
            ]
            groups = pa.array([self._accumulator.state()], pa.large_binary())
        fixed = [groups, pa.array([self._names], pa.list_(pa.string()))]
        row = pa.RecordBatch.from_arrays(fixed + labels, ["groups", "aggregates", *self._keys])
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), row.schema) as writer:
            writer.write_batch(row)
        body: bytes = sink.getvalue().to_pybytes()
        return _HEADER.pack(_MAGIC, _VERSION, zlib.crc32(body)) + body

    def size_bytes(self) -> int:
        """Return the memory that it holds on its device."""
        with self._lock:
            return self._accumulator.size_bytes()

    def __len__(self) -> int:
        """Return the number of groups."""
        with self._lock:
            return self._accumulator.groups()

    def __reduce__(self) -> tuple[object, ...]:
        return GroupedAccumulator.from_state, (self.state(),)

    def __repr__(self) -> str:
        return f"<colwarp.GroupedAccumulator, {len(self)} groups on {self._context.backend}: {self._shape()}>"

    def _check_parts_agree(self) -> None:
        columns, specs = self._accumulator.keys(), self._accumulator.aggregates()
        if [each.type for each in columns] != [key.stored_type for key in self._keys.values()]:
            raise ValueError(f"{_NOT_OURS}: its groups lack the types of the keys {list(self._keys)}")
        if len(specs) != len(self._names):
            raise ValueError(f"{_NOT_OURS}: it has {len(self._names)} names for {len(specs)} aggregates")
        for (name, key), column in zip(self._keys.items(), columns, strict=True):
            try:
                if key.is_text:
                    _look_up(self._context, pa.nulls(len(key.codes), pa.int8()), column).wait()
            except IndexError as error:
                raise ValueError(f"{_NOT_OURS}: key {name!r} has a code without its text") from error

    def _shape(self) -> str:
        types = {name: str(key.type) for name, key in self._keys.items()}
        return f"keys {types} and aggregates {self._names}"

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        """Hold the lock, and forget any new text if the change fails."""
        with self._lock:
            known = [len(key.codes) for key in self._keys.values()]
            try:
                yield
            except BaseException:
                for key, count in zip(self._keys.values(), known, strict=True):
                    while len(key.codes) > count:
                        key.codes.popitem()
                raise

    def _specs(self) -> Iterator[tuple[str, _native.AggregateSpec]]:
        return zip(self._names, self._accumulator.aggregates(), strict=True)

    def _inputs(self, operation: str, values: TableLike) -> dict[str, ColumnLike]:
        return _columns(
            operation, "values", values, [name for name, spec in self._specs() if not spec.counts_rows]
        )

    def _read_values(self, call: Call, any_column: _native.Column) -> list[_native.Column]:
        return [
            any_column if spec.counts_rows else call.read(f"values[{name!r}]", spec.input)
            for name, spec in self._specs()
        ]


class _Key:
    """One key. Text is stored as codes that number its values as they came."""

    def __init__(self, arrow_type: pa.DataType, labels: Sequence[str | bytes] = ()) -> None:
        self.type = arrow_type.value_type if pa.types.is_dictionary(arrow_type) else arrow_type
        self.is_text = _text.is_text(self.type)
        self.stored_type = _text.CODE if self.is_text else _types.from_arrow(self.type)
        self.codes = {label: code for code, label in enumerate(labels)}

    def labels(self) -> pa.Array:
        """Return the text that each code stands for."""
        return pa.array(list(self.codes), self.type) if self.is_text else pa.nulls(0, self.type)

    def read(self, call: Call, label: str) -> _native.Column:
        """Return a batch's column as it is stored."""
        if not self.is_text:
            return call.read(label, self.stored_type)
        column, meaning = call.read_text(label, self.type)
        return self.recode(call.context, column, meaning.labels.to_pylist())

    def recode(
        self, context: _native.Context, column: _native.Column, labels: Sequence[str | bytes]
    ) -> _native.Column:
        """Return a column whose codes stand for `labels` in this key's own codes."""
        if not self.is_text:
            return column
        return _look_up(
            context,
            pa.array([self.codes.setdefault(each, len(self.codes)) for each in labels], pa.int32()),
            column,
        )

    def finish(self, context: _native.Context, column: _native.Column) -> Column:
        """Return stored keys as a result."""
        if not self.is_text:
            return Column(context, column)
        ordered, meaning = _text.encode(self.labels())
        return Column(context, _look_up(context, ordered, column), meaning)


def _parts_of(body: bytes) -> tuple[bytes, list[str], dict[str, _Key]]:
    """Return the C++ state, the aggregates' names and the keys that a stored Arrow stream holds."""
    table = pa.ipc.open_stream(body).read_all()
    table.validate(full=True)
    types = table.schema.types
    if (
        table.num_rows != 1
        or types[:2] != [pa.large_binary(), pa.list_(pa.string())]
        or not all(map(pa.types.is_large_list, types[2:]))
        or any(each.null_count for each in table.columns)
    ):
        raise ValueError(f"its table has {table.num_rows} rows of the types {[str(each) for each in types]}")
    groups, names, *lists = (each[0] for each in table.columns)
    keys = {}
    for name, each in zip(table.schema.names[2:], lists, strict=True):
        if len(each) and not _text.is_text(each.type.value_type):
            raise ValueError(f"key {name!r} has text, but is {each.type.value_type}")
        keys[name] = _Key(each.type.value_type, each.as_py())
        if len(keys[name].codes) != len(each) or None in keys[name].codes:
            raise ValueError(f"the text of key {name!r} has a null or a repeat")
    aggregates: list[str] = names.as_py()
    if None in aggregates or len({*aggregates, *keys}) != len(aggregates) + len(lists):
        raise ValueError("the names of its keys and aggregates have a null or a repeat")
    return groups.as_py(), aggregates, keys


def _look_up(context: _native.Context, codes: pa.Array, rows: _native.Column) -> _native.Column:
    source = _native.import_array(context, *codes.__arrow_c_array__())
    return _native.gather(context, source, rows, _native.OutOfRange.error, None)


def _arrow_type(spelling: object) -> pa.DataType:
    if isinstance(spelling, pa.DataType):
        return spelling
    if spelling is str or spelling is bytes:
        return pa.string() if spelling is str else pa.binary()
    if isinstance(spelling, str) and spelling != "bfloat16":
        return pa.type_for_alias(spelling)
    return _types.to_arrow(_types.parse(spelling))


def _spec(spec: tuple[Any, ...]) -> _native.AggregateSpec:
    if not (isinstance(spec, tuple | list) and len(spec) in (2, 3)) or (options := dict(*spec[2:])).keys() - {
        "ddof"
    }:
        raise TypeError('it must be (type, agg) or (type, agg, {"ddof": n})')
    input_type = _types.BOOL if spec[0] is None and spec[1] == "row_count" else _types.parse(spec[0])
    return _native.AggregateSpec(
        text("aggregate", "agg", spec[1]), input_type, int64("aggregate", "ddof", options.get("ddof", 1))
    )


def _columns(operation: str, argument: str, table: TableLike, names: Sequence[str]) -> dict[str, ColumnLike]:
    columns = opened_table(operation, argument, table) if names else {}
    for name in names:
        require_column(operation, argument, columns, name)
    return {f"{argument}[{name!r}]": columns[name] for name in names}
