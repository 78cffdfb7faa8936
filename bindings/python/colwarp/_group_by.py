"""Aggregates by key, and the groups themselves."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from . import _native
from ._aggregations import Aggregation, Aggregations, parse_aggregations
from ._arguments import choice, flag
from ._call import Call, ColumnLike
from ._column import Column
from ._table import Table
from ._table_call import ColumnOrTable, Columns, TableLike, opened, opened_table

GroupOrder: TypeAlias = Literal["first", "sorted", "any"]

_ORDERS = _native.GroupOrder.__members__


def group_by(
    keys: TableLike,
    aggregates: Aggregations,
    order: GroupOrder = "first",
    *,
    where: ColumnLike | None = None,
    exact: bool = True,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> Table:
    """Return a table with a row for each group: its keys, and then its aggregates.

    `aggregates` is such as `{"rain": (precip, "sum"), "hours": (None, "row_count")}`, with any of those of
    `reduce`. A third item holds options, as in `(wind, "quantile", {"q": 0.9})`.

    Null is one key, all NaNs are one key, and -0.0 joins 0.0. Groups come as they "first" appear, "sorted",
    or in "any" order, which is fastest. Float sums and means are exact unless `exact` is False.
    With `where`, a column of booleans, only the rows where it is true count.
    """
    columns, wanted = (
        opened_table("group_by", "keys", keys, with_index=False),
        parse_aggregations("group_by", aggregates),
    )
    require_different_names("group_by", list(columns), list(wanted))
    inputs = {name: x for each in wanted.values() if each.x is not None for name, x in each.inputs().items()}
    if where is not None:
        inputs["where"] = where
    call = _KeyedCall("group_by", backend, columns, order, inputs)
    read = [call.read_aggregation(each) for each in wanted.values()]
    found, results = _native.group_by(
        call.context,
        call.keys,
        read,
        call.order,
        flag("group_by", "exact", exact),
        bool(nan_as_null),
        None if where is None else call.read("where"),
    )
    finished = {
        name: call.finish(result, *each.origins())
        for (name, each), result in zip(wanted.items(), results.columns, strict=True)
    }
    return Table(call.finish_keys(found) | finished, columns.metadata)


def distinct(
    keys: ColumnOrTable, order: GroupOrder = "first", *, backend: str | None = None
) -> ColumnOrTable:
    """Return each different value of a column, or row of a table, once. They compare as keys do."""
    call = _KeyedCall("distinct", backend, opened("distinct", "keys", keys, with_index=False), order, {})
    return call.finish_like_keys(_native.distinct(call.context, call.keys, call.order))


def group_ids(
    keys: ColumnOrTable, order: GroupOrder = "first", *, backend: str | None = None
) -> tuple[Column, ColumnOrTable]:
    """Return `(ids, groups)`, where `groups` is `distinct(keys)` and row `i` is in `groups[ids[i]]`."""
    call = _KeyedCall("group_ids", backend, opened("group_ids", "keys", keys, with_index=False), order, {})
    ids, groups = _native.group_ids(call.context, call.keys, call.order)
    return call.finish(ids), call.finish_like_keys(groups)


def require_different_names(operation: str, keys: Sequence[str], aggregates: Sequence[str]) -> None:
    """Refuse a result that would have two columns of one name."""
    if repeated := [name for name in aggregates if name in keys]:
        raise ValueError(f"{operation}: {repeated[0]!r} names both a key and an aggregate")


class _KeyedCall(Call):
    def __init__(
        self,
        operation: str,
        backend: str | None,
        keys: ColumnOrTable,
        order: GroupOrder,
        others: Mapping[str, ColumnLike],
    ) -> None:
        self._table = keys if isinstance(keys, Columns) else None
        self._arguments = {name: f"keys[{name!r}]" for name in self._table or ()} or {"keys": "keys"}
        columns = (self._table or {"keys": keys}).values()
        inputs = dict(zip(self._arguments.values(), columns, strict=True))
        super().__init__(operation, backend, {**inputs, **others})
        self.order = choice(operation, "order", order, _ORDERS)
        self.keys = _native.Table([self.read(each) for each in inputs], list(self._table or ()))

    def read_aggregation(self, wanted: Aggregation) -> _native.Aggregation:
        """Return an aggregate as the extension takes it."""
        if wanted.x is not None:
            return wanted.native(self)
        if wanted.agg != "row_count":
            raise TypeError(
                f"{self.operation}: {wanted.label} has None as its column, which only row_count takes"
            )
        return wanted.native(self, self.keys.columns[0])

    def finish_keys(self, found: _native.Table) -> dict[str, Column]:
        """Return the groups' keys by name."""
        pairs = zip(self._arguments.items(), found.columns, strict=True)
        return {name: self.finish(column, argument) for (name, argument), column in pairs}

    def finish_like_keys(self, found: _native.Table) -> Column | Table:
        """Return the groups' keys as a table if they came as one."""
        columns = self.finish_keys(found)
        return columns["keys"] if self._table is None else Table(columns, self._table.metadata)
