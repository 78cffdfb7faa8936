"""The first rows of an order, and each row's rank in it."""

from typing import Literal, TypeAlias

from . import _native
from ._aggregations import Keys, named_columns
from ._arguments import choice, flag, int64
from ._call import Call, ColumnLike
from ._column import Column
from ._order import Descending, NullsOfKeys, Order, arrange_table
from ._rows_call import RowsCall
from ._table_call import ColumnOrTable, Columns, Names, TableCall, needs_no_reading, opened, require_column

RankMethod: TypeAlias = Literal["min", "max", "dense", "ordinal", "average"]
RankNulls: TypeAlias = Literal["keep", "first", "last"]


def top_k(
    x: ColumnOrTable,
    k: int,
    descending: Descending = True,
    nulls: NullsOfKeys = "last",
    by: Names | None = None,
    groups: Keys | Names | None = None,
    *,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> ColumnOrTable:
    """Return the first `k` rows of `sort`, largest first by default, without sorting the rest.

    `by` names a table's keys, as in `sort`. With `groups` there are `k` rows for each group, and the groups
    come as they first appear. Those are key columns, or the names of a table's. Of a matrix it returns the
    first `k` elements of each row. NaN is the largest number, unless `nan_as_null`.
    """
    nan_as_null = flag("top_k", "nan_as_null", nan_as_null)
    order, k = Order("top_k", descending, nulls, nan_as_null, by), int64("top_k", "k", k)
    if groups is None and needs_no_reading(x):
        return arrange_table(
            lambda on, rows, keys: _native.top_k_table(on, rows, k, keys, _native.Table([])),
            x,
            order,
            backend,
        )
    x = opened("top_k", "x", x)
    names, keys = _names_or_columns("top_k", x, groups)
    if not isinstance(x, Columns):
        call = Call("top_k", backend, {"x": x, **keys})
        values = call.read("x")
        return call.finish(_native.top_k(call.context, values, k, order.of_column(), _read(call, keys)), "x")
    orders = order.of_tables({"x": x})
    rows = RowsCall("top_k", backend, {"x": x}, keys)
    sort_keys, group_keys = rows.sort_keys(orders), _groups_of_table(rows, names, keys)
    return rows.finish_table(_native.top_k_table(rows.context, rows.tables[0], k, sort_keys, group_keys))


def top_k_indices(
    x: ColumnOrTable,
    k: int,
    descending: Descending = True,
    nulls: NullsOfKeys = "last",
    by: Names | None = None,
    groups: Keys | Names | None = None,
    *,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> Column:
    """Return the int64 row that each row of `top_k` comes from. For a matrix, the places within each row."""
    name = "top_k_indices"
    nan_as_null = flag(name, "nan_as_null", nan_as_null)
    order, k = Order(name, descending, nulls, nan_as_null, by), int64(name, "k", k)
    x = opened(name, "x", x)
    names, keys = _names_or_columns(name, x, groups)
    if not isinstance(x, Columns):
        call = Call(name, backend, {"x": x, **keys})
        values = call.read("x")
        return call.finish(
            _native.top_k_indices(call.context, values, k, order.of_column(), _read(call, keys))
        )
    orders = order.of_tables({"x": x})
    rows = TableCall(name, backend, {"x": x}, [*orders, *names], keys)
    sort_keys, group_keys = rows.sort_keys(orders), _groups_of_table(rows, names, keys)
    return rows.finish(_native.top_k_indices_table(rows.context, rows.tables[0], k, sort_keys, group_keys))


def rank(
    x: ColumnLike,
    method: RankMethod = "min",
    descending: bool = False,
    nulls: RankNulls = "keep",
    by: Keys | None = None,
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return each row's place in the order of `sort`, counted from 1, within its group.

    For 10, 20, 20, 30 the methods give: "min" 1, 2, 2, 4; "max" 1, 3, 3, 4; "dense" 1, 2, 2, 3; "ordinal"
    1, 2, 3, 4; and "average" 1, 2.5, 2.5, 4. That one is float64, and the others int64. With `nulls="keep"` a
    null's rank is null. Otherwise nulls tie with each other, "first" or "last" in either direction.
    """
    rules = (
        choice("rank", "method", method, _native.RankMethod.__members__),
        flag("rank", "descending", descending),
        choice("rank", "nulls", nulls, _native.RankNulls.__members__),
        flag("rank", "nan_as_null", nan_as_null),
    )
    keys = named_columns("rank", "by", by)
    call = Call("rank", backend, {"x": x, **keys}, {"out": out})
    values, groups = call.read("x"), _read(call, keys)
    return call.run(lambda out: _native.rank(call.context, values, *rules, groups, out))


def _names_or_columns(
    operation: str, x: ColumnOrTable, groups: Keys | Names | None
) -> tuple[list[str], dict[str, ColumnLike]]:
    """Return the keys of the groups: as names if `x` is a table and they are strings, or else as columns."""
    names = [groups] if isinstance(groups, str) else groups
    if isinstance(x, Columns) and isinstance(names, list | tuple) and all(isinstance(n, str) for n in names):
        for name in names:
            require_column(operation, "x", x, name)
        return list(names), {}
    return [], named_columns(operation, "groups", groups)


def _groups_of_table(call: TableCall, names: list[str], keys: dict[str, ColumnLike]) -> _native.Table:
    return _native.Table([call.key(name)[0] for name in names]) if names else _read(call, keys)


def _read(call: Call, keys: dict[str, ColumnLike]) -> _native.Table:
    return _native.Table([call.read(name) for name in keys])
