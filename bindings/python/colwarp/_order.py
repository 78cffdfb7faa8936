"""The order that sorts, merges and searches go by, and the steps that those operations share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._arguments import choice, flag
from ._call import Call, ColumnLike
from ._column import Column
from ._evaluate import call_on_table, finish_like
from ._expression import Formulas
from ._rows_call import RowsCall
from ._table import Table
from ._table_call import (
    ColumnOrTable,
    Names,
    TableCall,
    names_in,
    opened_alike,
    require_column,
    require_order,
)

Descending: TypeAlias = bool | Sequence[bool]
Nulls: TypeAlias = Literal["first", "last"]
NullsOfKeys: TypeAlias = Nulls | Sequence[Nulls]


class Order(NamedTuple):
    """An operation's arguments about order, as the caller gave them."""

    operation: str
    descending: Descending
    nulls: NullsOfKeys
    nan_as_null: bool
    by: Names | None = None
    assume_sorted: bool = False

    def of_column(self) -> _native.Ordering:
        """Return the order of a single column."""
        if self.by is not None:
            raise TypeError(f"{self.operation}: by names the keys of a table, but the input is one column")
        if isinstance(self.descending, int) and isinstance(self.nulls, str):
            return self._ordering(self.descending, self.nulls)
        return self._orderings(1)[0]

    def of_tables(self, tables: Mapping[str, Mapping[str, ColumnLike]]) -> dict[str, _native.Ordering]:
        """Return the order of each key, the most significant first."""
        table, columns = next(iter(tables.items()))
        names = list(columns) if self.by is None else names_in(self.operation, "by", self.by)
        if not names:
            raise ValueError(f"{self.operation}: by is empty")
        orders: dict[str, _native.Ordering] = {}
        for name, ordering in zip(names, self._orderings(len(names)), strict=True):
            require_column(self.operation, table, columns, name)
            orders.setdefault(name, ordering)  # a repeated key breaks no tie
        return orders

    def _orderings(self, keys: int) -> list[_native.Ordering]:
        given = self.descending if isinstance(self.descending, list | tuple) else [self.descending]
        if any(isinstance(each, str) for each in given):
            raise TypeError(
                f"{self.operation}: descending is {self.descending!r}, not True or False; keys go in by="
            )
        directions = self._for_each_key("descending", self.descending, keys)
        placements = self._for_each_key("nulls", self.nulls, keys)
        return [self._ordering(*each) for each in zip(directions, placements, strict=True)]

    def _ordering(self, descending: bool, nulls: str) -> _native.Ordering:
        return _native.Ordering(
            flag(self.operation, "descending", descending),
            choice(self.operation, "nulls", nulls, {"first": True, "last": False}),
            bool(self.nan_as_null),
            flag(self.operation, "assume_sorted", self.assume_sorted),
        )

    def _for_each_key(self, name: str, value: object, keys: int) -> Sequence[Any]:
        if not isinstance(value, list | tuple):
            return [value] * keys
        if len(value) != keys:
            raise ValueError(
                f"{self.operation}: {name} is {value!r}, but needs one entry for each key ({keys})"
            )
        return value


def find_rows(
    of_columns: Callable[..., _native.Column],
    of_tables: Callable[..., _native.Column],
    inputs: Mapping[str, ColumnOrTable],
    order: Order,
    out: ColumnLike | None,
    backend: str | None,
) -> Column:
    """Run an operation that returns row numbers. Of tables it reads only the keys."""
    are_tables, inputs = opened_alike(order.operation, inputs)
    if not are_tables:
        ordering, call = order.of_column(), Call(order.operation, backend, inputs, {"out": out})
        columns = call.read_alike(*inputs)
        return call.run(lambda out: of_columns(call.context, *columns, ordering, out))
    orders = order.of_tables(inputs)
    keys = TableCall(order.operation, backend, inputs, orders, out=out)
    return keys.run(lambda out: of_tables(keys.context, *keys.tables, keys.sort_keys(orders), out))


def arrange_table(
    arrange: Callable[[_native.Context, _native.Table, list[_native.SortKey]], _native.Table],
    table: Table,
    order: Order,
    backend: str | None,
) -> Table:
    """Run an operation that returns rows of a Table which `needs_no_reading`."""
    names, columns = table.column_names, table._table.columns
    keys = []
    for name, ordering in order.of_tables({"x": dict.fromkeys(names)}).items():
        require_order(order.operation, f"x[{name!r}]", columns[names.index(name)])
        keys.append(_native.SortKey(names.index(name), ordering))
    call = call_on_table(order.operation, backend, table, Formulas(order.operation, []))
    return finish_like(call, table, arrange(call.context, table._table, keys))


def arrange_rows(
    of_columns: Callable[..., _native.Column],
    of_tables: Callable[..., _native.Table],
    inputs: Mapping[str, ColumnOrTable],
    order: Order,
    out: ColumnLike | None,
    backend: str | None,
) -> ColumnOrTable:
    """Run an operation that returns the rows of its inputs."""
    are_tables, inputs = opened_alike(order.operation, inputs)
    if not are_tables:
        ordering, call = order.of_column(), Call(order.operation, backend, inputs, {"out": out})
        columns = call.read_alike(*inputs)
        return call.run(lambda out: of_columns(call.context, *columns, ordering, out), *inputs)
    orders = order.of_tables(inputs)
    rows = RowsCall(order.operation, backend, inputs, out=out)
    keys = rows.sort_keys(orders)
    return rows.finish_table(of_tables(rows.context, *rows.tables, keys))
