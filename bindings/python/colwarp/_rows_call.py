"""Calls that move whole rows of tables."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from . import _carried, _native, _sources
from ._arguments import blame
from ._call import ColumnLike
from ._column import Column
from ._labels import Label, label_of
from ._sources import Chunks
from ._table import Table
from ._table_call import Columns, TableCall


class RowsCall(TableCall):
    """A call on every column of some tables, whose result is a table with the same columns."""

    def __init__(
        self,
        operation: str,
        backend: str | None,
        tables: Mapping[str, Columns],
        others: Mapping[str, ColumnLike] | None = None,
        out: ColumnLike | None = None,
    ) -> None:
        if out is not None:
            raise TypeError(f"{operation}: out takes one column, but the result is a table")
        self._metadata = next(iter(tables.values())).metadata
        moved = {
            table: {
                name: blame(operation, f"{table}[{name!r}]", _sources.exported, column)
                for name, column in columns.items()
            }
            for table, columns in tables.items()
        }
        names = dict.fromkeys(name for columns in tables.values() for name in columns)
        self._carried: dict[str, Label] = {}
        for name in names:
            parts: list[ColumnLike] = [columns.get(name) for columns in moved.values()]
            if not all(isinstance(part, Chunks) and part.field.type == parts[0].field.type for part in parts):
                continue
            if pa.types.is_null(parts[0].field.type):
                parts = [_sources.of_null_type(part) for part in parts]
            elif _carried.must_be_carried(parts[0].field.type):
                label, values = label_of(parts[0].field), [part.values for part in parts]
                parts, carried = blame(operation, f"column {name!r}", _carried.carry, values)
                self._carried[name] = label._replace(carried=carried)
            for columns, part in zip(moved.values(), parts, strict=True):
                columns[name] = part
        super().__init__(operation, backend, moved, names, others)

    def key(self, name: str) -> list[_native.Column]:
        """Return each table's column of this name, which must not stand for carried values."""
        if name in self._carried and (carried := self._carried[name].carried):
            argument = self._arguments[name][0]
            raise TypeError(f"{self.operation}: {argument} is {carried.values.type}, which has no order")
        return super().key(name)

    def finish_table(self, result: _native.Table, names: Sequence[str] = ()) -> Table:
        """Return the result, with the names and metadata of the inputs, or of just those of `names`."""
        columns = {
            name: self.finish(column, *self._arguments[name])
            for name, column in zip(names or self._arguments, result.columns, strict=True)
        }
        for name in self._carried.keys() & columns.keys():
            columns[name] = Column(self.context, columns[name]._column, self._carried[name])
        return Table(columns, self._metadata)
