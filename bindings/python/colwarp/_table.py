"""The result of an operation on tables, and the ways to read it."""

from collections.abc import KeysView, Mapping
from typing import Any, overload

import pyarrow as pa

from ._column import Column, preview


class Table:
    """Named columns of one length, which stay on their device until they are read.

    `pyarrow.table`, `polars.DataFrame` and `to_pydict` read it on the host: they wait for it, and raise any
    error that was found in the data. `{**table, "name": column}` is a table with one more column.
    """

    __slots__ = ("_columns",)

    # Without this, Python would iterate by asking for columns 0, 1 and so on.
    __iter__ = None

    def __init__(self, columns: Mapping[str, Column]) -> None:
        """Wrap the results of one call. `colwarp.table` makes a Table of other data."""
        self._columns = dict(columns)

    @property
    def column_names(self) -> list[str]:
        """The names of the columns, in order."""
        return list(self._columns)

    @property
    def schema(self) -> pa.Schema:
        """The names and the pyarrow types of the columns."""
        return pa.schema([(name, column.type) for name, column in self._columns.items()])

    @property
    def backend(self) -> str:
        """The backend that made it."""
        return self._first().backend

    def keys(self) -> KeysView[str]:
        """Return the names of the columns, as `dict` and `**` ask for them."""
        return self._columns.keys()

    def wait(self) -> "Table":
        """Wait until it is computed, raise any error that was found in the data, and return it."""
        for column in self._columns.values():
            column.wait()
        return self

    def to_pydict(self) -> dict[str, list[Any]]:
        """Return each column as a list of Python values, with None for null."""
        return {name: column.to_pylist() for name, column in self._columns.items()}

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self._first())

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    @overload
    def __getitem__(self, part: str) -> Column: ...
    @overload
    def __getitem__(self, part: slice) -> "Table": ...
    def __getitem__(self, part: str | slice) -> "Column | Table":
        """Return the column of a name, or the table of a slice of the rows."""
        if isinstance(part, slice):
            return Table({name: column[part] for name, column in self._columns.items()})
        if not isinstance(part, str):
            raise TypeError(f"a Table takes the name of a column or a slice of rows, not {part!r}")
        if part not in self._columns:
            raise KeyError(f"there is no column {part!r}, only {self.column_names}")
        return self._columns[part]

    def __repr__(self) -> str:
        lines = [f"  {name}: {column.type} {preview(column)}" for name, column in self._columns.items()]
        return "\n".join([f"<colwarp.Table, {len(self)} rows on {self.backend}:", *lines]) + ">"

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Export the table in host memory."""
        arrays = {name: column.__arrow_array__() for name, column in self._columns.items()}
        return pa.table(arrays).__arrow_c_stream__(requested_schema)

    def _first(self) -> Column:
        return next(iter(self._columns.values()))
