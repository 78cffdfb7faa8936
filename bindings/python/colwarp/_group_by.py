"""Aggregates by key, and the groups themselves."""

from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias

from . import _native
from ._aggregations import Aggregation, Aggregations, parse_aggregations
from ._call import Call, ColumnLike, choice, flag
from ._column import Column
from ._table import Table
from ._table_call import ColumnOrTable, TableLike, opened, opened_table, without_index
from ._text import Text

GroupOrder: TypeAlias = Literal["first", "sorted", "any"]

_RETURN_VALUES = ("min", "max", "first", "last")
_TAKE_TEXT = (*_RETURN_VALUES, "count", "row_count", "argmin", "argmax")


def group_by(
    keys: TableLike,
    aggregates: Aggregations,
    order: GroupOrder = "first",
    *,
    exact: bool = True,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> Table:
    """Return a table with a row for each group: its keys, and then its aggregates.

    `aggregates` is such as `{"rain": (precip, "sum"), "hours": (None, "row_count")}`, with any of those of
    `reduce`, median and quantile. A third item holds options, as in `(wind, "quantile", {"q": 0.9})`.

    Null is one key, all NaNs are one key, and -0.0 joins 0.0. Groups come as they "first" appear, "sorted",
    or in "any" order, which is fastest. Float sums and means are exact unless `exact` is False.
    """
    columns, wanted = (
        opened_table("group_by", "keys", without_index(keys)),
        parse_aggregations("group_by", aggregates),
    )
    require_different_names("group_by", list(columns), list(wanted))
    inputs = {name: x for each in wanted.values() if each.x is not None for name, x in each.inputs().items()}
    call = _KeyedCall("group_by", backend, columns, order, inputs)
    read = [call.read_aggregation(each) for each in wanted.values()]
    found, results = _native.group_by(
        call.context,
        call.keys,
        [each for each, _ in read],
        call.order,
        flag("group_by", "exact", exact),
        bool(nan_as_null),
    )
    finished = {
        name: call.finish(result, text) for name, result, (_, text) in zip(wanted, results, read, strict=True)
    }
    return Table(call.finish_keys(found) | finished)


def distinct(
    keys: ColumnOrTable, order: GroupOrder = "first", *, backend: str | None = None
) -> ColumnOrTable:
    """Return each different value of a column, or row of a table, once. They compare as keys do."""
    call = _KeyedCall("distinct", backend, opened("distinct", "keys", without_index(keys)), order, {})
    return call.finish_like_keys(_native.distinct(call.context, call.keys, call.order))


def group_ids(
    keys: ColumnOrTable, order: GroupOrder = "first", *, backend: str | None = None
) -> tuple[Column, ColumnOrTable]:
    """Return `(ids, groups)`, where `groups` is `distinct(keys)` and row `i` is in `groups[ids[i]]`."""
    call = _KeyedCall("group_ids", backend, opened("group_ids", "keys", without_index(keys)), order, {})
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
        self._names = list(keys) if isinstance(keys, dict) else []
        labelled = {f"keys[{name!r}]": keys[name] for name in self._names} or {"keys": keys}
        super().__init__(operation, backend, {**labelled, **others})
        self.order = choice(operation, "order", order, _native.GroupOrder.__members__)
        read = [self.read_rows(label) for label in labelled]
        self.keys, self._texts = [column for column, _ in read], [text for _, text in read]

    def read_aggregation(self, wanted: Aggregation) -> tuple[_native.Aggregation, Text | None]:
        """Return an aggregate as the extension takes it, and the meaning of its result."""
        if wanted.x is None:
            if wanted.agg != "row_count":
                raise TypeError(f"{self.operation}: {wanted.label} has no column, which only row_count may")
            return wanted.native(self, self.keys[0]), None
        values, text = self.read_rows(wanted.label) if wanted.agg in _TAKE_TEXT else (None, None)
        return wanted.native(self, values), text if wanted.agg in _RETURN_VALUES else None

    def finish_keys(self, found: Sequence[_native.Column]) -> dict[str, Column]:
        """Return the groups' keys by name."""
        return dict(zip(self._names, map(self.finish, found, self._texts), strict=True))

    def finish_like_keys(self, found: Sequence[_native.Column]) -> Column | Table:
        """Return the groups' keys as a table if they came as one."""
        return Table(self.finish_keys(found)) if self._names else self.finish(found[0], self._texts[0])
