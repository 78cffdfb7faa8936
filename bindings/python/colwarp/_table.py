"""The result of an operation on tables, and the ways to read it."""

import html
from collections.abc import Callable, Iterable, KeysView, Mapping
from typing import Any, overload

import numpy as np
import pyarrow as pa

from . import _capsules, _native, _pandas
from ._arguments import text
from ._column import Column, or_its_error
from ._labels import Label, Metadata
from ._operators import Operators
from ._queries import Queries
from ._strided import Array


class Table(Queries):
    """Named columns of one length, which stay on their device until they are read.

    `pyarrow.table`, `to_pandas`, `to_polars` and `to_pydict` read it on the host: they wait for it, and raise
    any error that was found in the data. `filter`, `with_columns`, `join`, `group_by` and `sort` chain.
    """

    __slots__ = ("_carried", "_table")

    # Without this, Python would iterate by asking for columns 0, 1 and so on.
    __iter__ = None

    def __init__(self, columns: Mapping[str, Column], metadata: Metadata | None = None) -> None:
        """Wrap the results of one call. `colwarp.table` makes a Table of other data."""
        _require_columns(columns)
        self._context = next(iter(columns.values()))._context
        self._carried = {name: each._label.carried for name, each in columns.items() if each._label.carried}
        self._table = _native.Table([])
        self._table.metadata = dict(metadata or {})
        for name, each in columns.items():
            self._table.append(each._column, name, each._label.nullable, dict(each._label.metadata))

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, in order."""
        return self._table.names

    @property
    def schema(self) -> pa.Schema:
        """The names, pyarrow types and metadata of the columns."""
        return _pandas.exported(self._labelled_schema())

    @property
    def backend(self) -> str:
        """The backend that made it."""
        return self._context.backend

    def keys(self) -> KeysView[str]:
        """Return the names of the columns, as `dict` and `**` ask for them."""
        return dict.fromkeys(self.column_names).keys()

    def wait(self) -> "Table":
        """Wait until it is computed, raise any error that was found in the data, and return it."""
        for column in self._table.columns:
            column.wait()
        return self

    def select(self, *names: str | Iterable[str]) -> "Table":
        """Return the columns of these names, or of a list of them, in that order. It shares their memory."""
        return self._like(self._table.select(self._known("select", names)))

    def drop(self, *names: str | Iterable[str]) -> "Table":
        """Return the other columns than those of these names, or of a list of them."""
        return self._like(self._table.drop(list(dict.fromkeys(self._known("drop", names)))))

    def rename(self, names: Mapping[str, str]) -> "Table":
        """Return it with new names for some columns, such as `{"precip": "rain"}`."""
        if not (isinstance(names, Mapping) and all(isinstance(new, str) for new in names.values())):
            raise TypeError(f"rename takes a dict of old names and new ones, not {names!r}")
        self._known("rename", [names])
        # To the extension an empty name is no name, which clashes with none.
        if [names.get(name, name) for name in self.column_names].count("") > 1:
            raise ValueError('rename: two columns would be named ""')
        return self._like(self._table.rename(list(names.items())), names)

    def head(self, count: int = 5) -> "Table":
        """Return the first rows, or with a negative count all but the last."""
        return self[:count]

    def to_pydict(self) -> dict[str, list[Any]]:
        """Return each column as a list of Python values, with None for null."""
        return {name: column.to_pylist() for name, column in self._columns().items()}

    def to_pandas(self) -> Any:
        """Return a pandas frame, whose columns are as `Column.to_pandas` gives them."""
        columns = {name: column.to_pandas() for name, column in self._columns().items()}
        return _pandas.to_frame(columns, self._table.metadata)

    def to_polars(self) -> Any:
        """Return a Polars frame."""
        import polars

        return polars.DataFrame(_capsules.Stream(self.__arrow_c_stream__()))

    def to_numpy(self) -> Array:
        """Return the columns side by side, as objects unless one NumPy type holds all their values."""
        columns = list(self._columns().values())
        arrays = [column.to_numpy() for column in columns]
        if len({each.dtype for each in arrays}) > 1 and not all(map(_fits_float64, arrays)):
            arrays = [np.asarray(column, object) for column in columns]
        return np.column_stack(arrays)

    def __len__(self) -> int:
        """Return the number of rows."""
        return self._table.rows

    def __contains__(self, name: object) -> bool:
        return name in self.column_names

    @overload
    def __getitem__(self, part: str) -> Column: ...
    @overload
    def __getitem__(self, part: slice | list[str]) -> "Table": ...
    def __getitem__(self, part: str | slice | list[str]) -> "Column | Table":
        """Return the column of a name, or the table of a list of names or of a slice of the rows."""
        if isinstance(part, slice):
            return Table({name: each[part] for name, each in self._columns().items()}, self._table.metadata)
        if isinstance(part, list):
            return self.select(part)
        if not isinstance(part, str):
            raise TypeError(
                f"a Table takes the name of a column, a list of names or a slice of rows, not {part!r}"
            )
        if (found := self._table.find(part)) is None:
            raise KeyError(f"there is no column {part!r}, only {self.column_names}")
        field, column = found
        return Column(self._context, column, Label(field.nullable, field.metadata, self._carried.get(part)))

    def __reduce__(self) -> tuple[object, ...]:
        from ._constructors import table

        arrays = [column._to_pickle() for column in self._columns().values()]
        return table, (pa.RecordBatch.from_arrays(arrays, schema=self._labelled_schema()),)

    def __repr__(self) -> str:
        heading = f"<colwarp.Table on {self.backend}>"
        return "\n".join([heading, *self._printed(_native.Table.to_text, str)])

    def _repr_html_(self) -> str:
        return "\n".join(self._printed(_native.Table.to_html, lambda line: f"<p>{html.escape(line)}</p>"))

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Export the table in host memory."""
        return self._to_arrow().__arrow_c_stream__(requested_schema)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        """Export it as one record batch where it lies, or on the host if a column is converted there."""
        _capsules.refuse_options(options)
        if any(column._is_converted() for column in self._columns().values()):
            schema, array = self._to_arrow().__arrow_c_device_array__()
            return schema, array
        return self.__arrow_c_schema__(), _native.export_device_table(self._context, self._table)[1]

    def _columns(self) -> dict[str, Column]:
        return {name: self[name] for name in self.column_names}

    def _labelled_schema(self) -> pa.Schema:
        fields = [column._field(name, column._label) for name, column in self._columns().items()]
        return pa.schema(fields, self._table.metadata or None)

    def _to_arrow(self) -> pa.RecordBatch:
        arrays = [column.__arrow_array__() for column in self._columns().values()]
        return pa.RecordBatch.from_arrays(arrays, schema=self.schema)

    def _known(self, operation: str, given: Iterable[str | Iterable[str]]) -> list[str]:
        names = [name for each in given for name in ([each] if isinstance(each, str | Operators) else each)]
        if any(isinstance(name, Operators) for name in names):
            raise TypeError("a column is picked by its name; to compute one, use with_columns or evaluate")
        present = self.keys()
        for name in names:
            if text(operation, "the name of a column", name) not in present:
                _native.refuse_column_name(operation, name, self.column_names)
        return names

    def _like(
        self,
        table: _native.Table,
        renamed: Mapping[str, str] | None = None,
        context: _native.Context | None = None,
    ) -> "Table":
        if not (names := table.names):
            raise ValueError("a Table needs at least one column")
        result = Table.__new__(Table)
        result._context, result._table = context or self._context, table
        carried = {(renamed or {}).get(name, name): each for name, each in self._carried.items()}
        result._carried = {name: each for name, each in carried.items() if name in names}
        return result

    def _printed(self, show: Callable[[_native.Table], str], quote: Callable[[str], str]) -> list[str]:
        """Return the rows, and a line for each column whose values the extension does not hold."""
        rows = or_its_error(lambda: show(self._table.drop(list(self._carried))), quote)
        notes = (f"and {name!r}: {str(each.values.type)!r}" for name, each in self._carried.items())
        return [rows, *map(quote, notes)]


def _require_columns(columns: Mapping[str, Column]) -> None:
    advice = "colwarp.table makes a Table of other data"
    if not isinstance(columns, Mapping):
        raise TypeError(f"Table: columns is a {type(columns).__name__}, not a dict of Columns; {advice}")
    if not columns:
        raise ValueError("a Table needs at least one column")
    first, model = next(iter(columns.items()))
    for name, each in columns.items():
        text("Table", "the name of a column", name)
        if not isinstance(each, Column):
            raise TypeError(f"Table: {name!r} is a {type(each).__name__}, not a Column; {advice}")
        if len(each) != len(model):
            raise ValueError(f"Table: {name!r} has {len(each)} rows, but {first!r} has {len(model)}")


def _fits_float64(values: Array) -> bool:
    """Return whether the values are numbers that NumPy's promotion cannot round."""
    if values.dtype.kind in "iu" and values.size:
        return max(-int(values.min()), int(values.max())) <= 2**53
    return values.dtype.kind in "biuf"
