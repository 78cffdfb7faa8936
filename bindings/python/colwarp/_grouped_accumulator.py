"""A group-by over batches that arrive one at a time."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from . import _native, _stored_states, _strided, _types
from ._arguments import blame, int64, text
from ._backends import context_for
from ._call import Call, ColumnLike
from ._column import Column
from ._group_by import require_different_names
from ._table import Table
from ._table_call import TableLike, opened_table, require_column

_Form: TypeAlias = tuple[str, _native.DataType, pa.DataType]
"""The name of a column of a batch, and its type twice."""


class GroupedAccumulator:
    """Aggregates by key over batches. It holds only its groups, and its sums are exact.

    A call that fails or is interrupted has happened wholly or not at all. It pickles as its state, and
    threads may share it.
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
        `(type, agg)` or `(type, agg, {"ddof": 0})` for each name, with the aggregates of `Accumulator`.
        `(None, "row_count")` counts rows, and needs no column of values.
        """
        operation = "GroupedAccumulator"
        if not (isinstance(keys, Mapping) and isinstance(aggregates, Mapping)):
            raise TypeError(f"{operation}: keys and aggregates must be dicts, such as {{'city': 'string'}}")
        require_different_names(operation, list(keys), list(aggregates))
        if not keys and not aggregates:
            raise ValueError(f"{operation}: there are no keys and no aggregates")
        names = [text(operation, "the name of a key", name) for name in keys]
        types = [blame(operation, f"keys[{name!r}]", _types.parse, each) for name, each in keys.items()]
        specs = [
            blame(operation, f"aggregates[{name!r}]", _spec, name, each) for name, each in aggregates.items()
        ]
        context = context_for(backend)
        self._wrap(context, _native.GroupedAccumulator(context, types, names, specs, bool(nan_as_null)))

    @classmethod
    def from_state(
        cls, state: bytes | bytearray | memoryview, *, backend: str | None = None
    ) -> "GroupedAccumulator":
        """Return an accumulator that goes on from the `state()` of another, from any backend or machine."""
        loaded, context = cls.__new__(cls), context_for(backend)
        loaded._wrap(context, _stored_states.load(context, bytes(memoryview(state))))
        return loaded

    def update(self, keys: TableLike, values: TableLike) -> None:
        """Add a batch. `keys` has a column for each key's name, and `values` one for each aggregate's."""
        ready_keys = self._ready(keys, self._key_forms)
        if ready_keys and (ready_values := self._ready(values, self._value_forms)):
            self._accumulator.update(
                _native.Table(ready_keys, self._key_names), _native.Table(ready_values, self._value_names)
            )
            return
        operation = "GroupedAccumulator.update"
        labelled = _columns(operation, "keys", keys, list(self._keys))
        call = Call(operation, self._context, labelled | self._inputs(operation, values))
        columns = [call.read_as(f"keys[{name!r}]", each) for name, each in self._keys.items()]
        rows = self._read_values(call, columns[0]) if columns else _native.Table([])
        self._accumulator.update(_native.Table(columns, list(self._keys)), rows)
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
        mask = None if filter is None else call.read_plain("filter", _types.BOOL)
        rows, groups = call.read_plain("ids"), int64(operation, "groups", groups)
        self._accumulator.update_by_id(rows, groups, self._read_values(call, rows), mask)
        call.finish_without_result()

    def merge(self, other: "GroupedAccumulator") -> None:
        """Add the rows of `other`, as coming after its own. `other` may be on any backend."""
        if not isinstance(other, GroupedAccumulator):
            raise TypeError(
                f"GroupedAccumulator.merge: other is a {type(other).__name__}, not a GroupedAccumulator"
            )
        self._accumulator.merge(other._accumulator)

    def result(self) -> Table:
        """Return the keys and aggregates so far, in the order of first appearance or of the ids.

        A total that does not fit raises OverflowError here.
        """
        keys, results = self._accumulator.result()
        columns = zip([*self._keys, *self._specs], keys.columns + results.columns, strict=True)
        return Table({name: Column(self._context, column) for name, column in columns}).wait()

    def state(self) -> bytes:
        """Return versioned bytes for `from_state`."""
        return self._accumulator.state()

    def size_bytes(self) -> int:
        """Return the memory that it holds on its device, and for small batches that are still staged."""
        return self._accumulator.size_bytes()

    def __len__(self) -> int:
        """Return the number of groups."""
        return self._accumulator.groups()

    def __reduce__(self) -> tuple[object, ...]:
        return GroupedAccumulator.from_state, (self.state(),)

    def __repr__(self) -> str:
        types = {name: _types.name_of(each) for name, each in self._keys.items()}
        shape = f"keys {types} and aggregates {list(self._specs)}"
        return f"<colwarp.GroupedAccumulator, {len(self)} groups on {self._context.backend}: {shape}>"

    def _wrap(self, context: _native.Context, accumulator: _native.GroupedAccumulator) -> None:
        self._context, self._accumulator = context, accumulator
        specs = accumulator.aggregates
        names = accumulator.key_names + [spec.name for spec in specs]
        if len(set(names)) < len(names):  # a state from C or C++ may have none
            names = [name or str(place) for place, name in enumerate(names)]
        count = len(names) - len(specs)
        self._keys = dict(zip(names[:count], accumulator.key_types, strict=True))
        self._specs = dict(zip(names[count:], specs, strict=True))
        read = {name: spec.input for name, spec in self._specs.items() if spec.agg != "row_count"}
        # Without the accumulator's own names, columns go by position, and row_count needs one too.
        goes_by_name = names[count:] == [spec.name for spec in specs] and all(names)
        self._key_names, self._value_names = list(self._keys), list(read)
        self._key_forms, self._value_forms = _forms(self._keys), _forms(read if goes_by_name else {})

    def _ready(self, table: TableLike, forms: Sequence[_Form]) -> list[_native.Column] | None:
        """Return a batch's columns if all can be taken as they are.

        A Call would cost a small batch several times what its rows do.
        """
        is_dict = type(table) is dict
        if not (is_dict or type(table) is pa.RecordBatch):
            return None
        columns = []
        for name, own_type, arrow_type in forms:
            value = table.get(name) if is_dict else _only_column(table, name)
            column = _strided.view_numbers(value) or self._ready_column(value, arrow_type)
            if column is None or column.type != own_type:
                return None
            columns.append(column)
        return columns

    def _ready_column(self, value: object, arrow_type: pa.DataType) -> _native.Column | None:
        if type(value) is Column:
            return value._column if value._context is self._context and not value._label.carried else None
        if isinstance(value, pa.Array) and value.is_cpu and value.type == arrow_type:
            with contextlib.suppress(ValueError, IndexError):  # a Call says which argument is at fault
                return _native.import_array(self._context, *value.__arrow_c_array__())
        return None

    def _inputs(self, operation: str, values: TableLike) -> dict[str, ColumnLike]:
        names = [name for name, spec in self._specs.items() if spec.agg != "row_count"]
        return _columns(operation, "values", values, names)

    def _read_values(self, call: Call, any_column: _native.Column) -> _native.Table:
        columns = [
            any_column if spec.agg == "row_count" else call.read_as(f"values[{name!r}]", spec.input)
            for name, spec in self._specs.items()
        ]
        return _native.Table(columns, list(self._specs))


def _forms(types: Mapping[str, _native.DataType]) -> list[_Form]:
    return [(name, each, _types.to_arrow(each)) for name, each in types.items()]


def _only_column(batch: pa.RecordBatch, name: str) -> pa.Array | None:
    place = batch.schema.get_field_index(name)
    return batch.column(place) if place >= 0 else None


def _spec(name: str, spec: tuple[Any, ...]) -> _native.AggregateSpec:
    if not (isinstance(spec, tuple | list) and len(spec) in (2, 3)) or (options := dict(*spec[2:])).keys() - {
        "ddof"
    }:
        raise TypeError('it must be (type, agg) or (type, agg, {"ddof": n})')
    input_type = _types.BOOL if spec[0] is None and spec[1] == "row_count" else _types.parse(spec[0])
    return _native.AggregateSpec(
        text("aggregate", "agg", spec[1]),
        input_type,
        int64("aggregate", "ddof", options.get("ddof", 1)),
        text("aggregate", "name", name),
    )


def _columns(operation: str, argument: str, table: TableLike, names: Sequence[str]) -> dict[str, ColumnLike]:
    columns = opened_table(operation, argument, table) if names else {}
    for name in names:
        require_column(operation, argument, columns, name)
    return {f"{argument}[{name!r}]": columns[name] for name in names}
