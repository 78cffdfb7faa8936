"""Tables as arguments: telling them from columns, and reading their columns by name."""

import functools
import reprlib
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import pyarrow as pa

from . import _native, _pandas, _types
from ._arguments import blame
from ._call import Call, ColumnLike
from ._labels import Label, Metadata
from ._sources import Chunks, DeviceArray, Source, exported, is_plain_tensor
from ._table import Table

TableLike: TypeAlias = Any
"""A dict of columns, a Table, or anything that streams Arrow record batches, such as a data frame."""

ColumnOrTable: TypeAlias = Any
"""As an argument, either of them. As a result, a Column for columns and a Table for tables."""

Names: TypeAlias = str | Iterable[str]


class Columns(dict[str, ColumnLike]):
    """A table's columns by name, as yet unread, and its schema's metadata."""

    def __init__(self, pairs: Iterable[tuple[Any, ColumnLike]], metadata: Metadata | None = None) -> None:
        self.metadata = metadata or {}
        for name, column in pairs:
            if not isinstance(name, str):
                raise TypeError(f"the name of a column is {name!r}, but must be a string")
            if name in self:
                raise ValueError(f"it has two columns named {name!r}")
            self[name] = column
        if not self:
            raise ValueError("it has no columns")


def opened(operation: str, name: str, value: ColumnOrTable, with_index: bool = True) -> Any:
    """Return a table as Columns, and anything else as a column. A stream is read, once.

    Calls in which every column is a key leave a pandas index out.
    """
    return value if is_plain_tensor(value) else blame(operation, name, _opened, value, with_index)


def opened_alike(operation: str, inputs: Mapping[str, ColumnOrTable]) -> tuple[bool, dict[str, Any]]:
    """Return whether the inputs are tables, which all or none must be, and each as `opened` does."""
    values = {name: opened(operation, name, value) for name, value in inputs.items()}
    tables = [name for name, value in values.items() if isinstance(value, Columns)]
    if tables and (other := next((name for name in values if name not in tables), None)):
        raise TypeError(f"{operation}: {tables[0]} is a table, but {other} is not")
    return bool(tables), values


def opened_table(operation: str, name: str, value: TableLike, with_index: bool = True) -> Columns:
    """Return the columns of an argument that must be a table."""
    columns = opened(operation, name, value, with_index)
    if not isinstance(columns, Columns):
        raise TypeError(
            f"{operation}: {name} is of type {type(value).__name__}, but must be a table or a dict of columns"
        )
    return columns


def each_of(operation: str, argument: str, values: Iterable[Any], wanted: str) -> dict[str, Any]:
    """Return the items of a list of tables or columns, by their names in errors."""
    is_one = any(hasattr(values, each) for each in ("keys", "__arrow_c_stream__", "__arrow_c_array__"))
    if is_one or not isinstance(values, Iterable):
        raise TypeError(
            f"{operation}: {argument} is of type {type(values).__name__}, but must be a list of {wanted}"
        )
    items = {f"{argument}[{i}]": each for i, each in enumerate(values)}
    if not items:
        raise ValueError(f"{operation}: {argument} is empty")
    return items


def names_in(operation: str, argument: str, value: Names) -> list[str]:
    """Return an argument that is the name of a column, or a list of them."""
    names = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if wrong := [name for name in names if not isinstance(name, str)]:
        raise TypeError(f"{operation}: {argument} takes names of columns, not {reprlib.repr(wrong[0])}")
    return [str(name) for name in names]


def result_names(operation: str, columns: Names | None) -> list[str]:
    """Return the argument `columns` as the extension takes it, to which none means all."""
    if columns is None:
        return []
    if not (names := names_in(operation, "columns", columns)):
        raise ValueError(f"{operation}: columns is empty")
    return names


class TableCall(Call):
    """A call on the columns `names` of some tables, which are matched by name."""

    def __init__(
        self,
        operation: str,
        backend: str | _native.Context | None,
        tables: Mapping[str, Mapping[str, ColumnLike]],
        names: Iterable[str],
        others: Mapping[str, ColumnLike] | None = None,
        out: ColumnLike | None = None,
    ) -> None:
        self._arguments: dict[str, list[str]] = {}
        inputs = dict(others or {})
        for name in names:
            arguments = self._arguments[name] = []
            for table, columns in tables.items():
                require_column(operation, table, columns, name)
                arguments.append(f"{table}[{name!r}]")
                inputs[arguments[-1]] = columns[name]
        super().__init__(operation, backend, inputs, {"out": out})
        self._columns = {name: self.read_alike(*each) for name, each in self._arguments.items()}
        self.tables = [self._table(i) for i in range(len(tables))]

    def key(self, name: str) -> list[_native.Column]:
        """Return each table's column of this name, which must have an order."""
        for argument, column in zip(self._arguments[name], self._columns[name], strict=True):
            require_order(self.operation, argument, column)
        return self._columns[name]

    def sort_keys(self, orders: Mapping[str, _native.Ordering]) -> list[_native.SortKey]:
        """Return keys by name as the extension takes them."""
        for name in orders:
            self.key(name)
        return [_native.SortKey(list(self._columns).index(name), order) for name, order in orders.items()]

    def _table(self, place: int) -> _native.Table:
        columns = [each[place] for each in self._columns.values()]
        arguments = [each[place] for each in self._arguments.values()]
        for argument, column in zip(arguments[1:], columns[1:], strict=True):
            if column.size != (rows := columns[0].size):
                raise ValueError(
                    f"{self.operation}: {argument} has {column.size} rows, but {arguments[0]} has {rows}"
                )
        return _native.Table(columns, list(self._columns))


def require_column(operation: str, table: str, columns: Collection[str], name: str) -> None:
    """Refuse a name that the table lacks."""
    if name not in columns:
        raise ValueError(f"{operation}: {table} has no column {name!r}, only {list(columns)}")


def require_order(operation: str, argument: str, column: _native.Column) -> None:
    """Refuse a key whose type has no order."""
    if not column.type.is_ordered:
        found = _types.name_of(column.type)
        raise TypeError(f"{operation}: {argument} is {found}, which has no order")


def needs_no_reading(value: ColumnOrTable) -> bool:
    """Return whether it is a Table that the extension can take as it is, with no work on each column."""
    return isinstance(value, Table) and not value._carried and "" not in value


def _opened(value: Any, with_index: bool) -> Any:
    if isinstance(value, Table):
        return Columns(dict(value).items(), value._table.metadata)
    if isinstance(value, Mapping):
        return Columns(value.items())
    if _pandas.is_frame(value):
        value = _pandas.from_frame(value, with_index)
    if not (isinstance(value, pa.Table) and value.is_cpu):
        value = exported(value)
        if isinstance(value, DeviceArray) and value.field.type.is_plain_struct:
            return _on_device(value)
        if not (isinstance(value, Chunks) and _is_plain_struct(value.field)):
            return value
        schema = pa.schema(value.field.type, value.field.metadata)
        value = pa.Table.from_arrays(value.values.flatten(), schema=schema)
    columns = _pandas.columns_of(value, with_index)
    return Columns(((field.name, Chunks(field, rows)) for field, rows in columns), value.schema.metadata)


def _is_plain_struct(field: pa.Field) -> bool:
    return pa.types.is_struct(field.type) and b"ARROW:extension:name" not in (field.metadata or {})


def _on_device(batch: DeviceArray) -> Columns:
    device = batch.device
    whole = functools.cache(lambda context: _native.import_table(context, *batch.capsules).columns)

    def source(place: int, field: _native.Field) -> Source:
        return Source(device, lambda on: whole(on)[place], label=Label(field.nullable, field.metadata))

    # The columns of pylibcudf's tables have no names.
    fields = enumerate(batch.field.type.fields)
    return Columns(((each.name or str(i), source(i, each)) for i, each in fields), batch.field.metadata)
