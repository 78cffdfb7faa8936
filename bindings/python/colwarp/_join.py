"""Equality joins and membership.

Keys of different types compare by exact value, NaN matches NaN, and -0.0 matches 0.0. A null key matches
nothing unless `nulls_equal`. Rows come in the same order on every run and backend.
"""

from collections.abc import Collection, Sequence, Set
from typing import overload

from . import _native
from ._arguments import blame, choice, flag, text
from ._call import ColumnLike
from ._column import Column
from ._evaluate import call_on_table, finish_like
from ._expression import Expression, Formulas
from ._join_call import (
    FILTERING_KINDS,
    KINDS,
    FilteringKind,
    JoinCall,
    JoinKind,
    PairingKind,
    keys_in,
    movable,
)
from ._table import Table
from ._table_call import (
    ColumnOrTable,
    Columns,
    Names,
    TableLike,
    names_in,
    needs_no_reading,
    opened_table,
    require_column,
    result_names,
)


def join(
    left: TableLike,
    right: TableLike,
    on: Names | None = None,
    how: JoinKind = "inner",
    right_on: Names | None = None,
    nulls_equal: bool = False,
    where: Expression | None = None,
    suffix: str = "_right",
    *,
    columns: Names | None = None,
    backend: str | None = None,
) -> Table:
    """Return the left columns of the rows that match, and then the right ones without their keys.

    `on` names the keys, by default those that both tables have, and `right_on` their names on the right.
    "inner" gives every matching pair, by left row and then by right row. "left" keeps an unmatched left row
    in its place, "right" adds the unmatched right rows at the end, and "full" does both. "semi" and "anti"
    give the left rows with a match or with none, and "cross" every pair. A right name that clashes takes
    `suffix`. `where` is part of the match, as in SQL's ON, and reads the names of an inner join's result.
    `columns` picks the result's columns by name, and the others are not copied.
    """
    kind, suffix = choice("join", "how", how, KINDS), text("join", "suffix", suffix)
    nulls_equal = flag("join", "nulls_equal", nulls_equal)
    names = result_names("join", columns)
    if not (where is None or isinstance(where, Expression)):
        raise TypeError(
            f"join: where is of type {type(where).__name__}, but must be built of col, lit and when"
        )
    formulas = Formulas("join", [] if where is None else [where])
    if _join_as_they_are(left, right, how):
        on, right_on = key_names(left.keys(), right.keys(), on, how, right_on)
        plain = call_on_table("join", backend, left, formulas)
        condition = None if where is None else formulas.native(plain)[0]
        options = on, kind, right_on, nulls_equal, suffix, condition, names
        return finish_like(plain, left, _native.join(plain.context, left._table, right._table, *options))

    left, right = opened_table("join", "left", left), opened_table("join", "right", right)
    on, right_on = key_names(left, right, on, how, right_on)
    if where is None and how in FILTERING_KINDS:
        right = Columns((name, right[name]) for name in dict.fromkeys(right_on))
    if "" in left and "" in right:
        right = _with_empty_name_suffixed(left, right, suffix)
    call = _TablesCall(backend, left, right, (on, right_on), formulas)
    condition = None if where is None else call.read_condition(suffix)
    result = _native.join(
        call.context, *call.tables, on, kind, right_on, nulls_equal, suffix, condition, names
    )
    metadata = left.metadata if how in FILTERING_KINDS else {**right.metadata, **left.metadata}
    return Table(call.finish_columns(result, how, suffix), metadata)


@overload
def join_indices(
    left_keys: ColumnOrTable,
    right_keys: ColumnOrTable,
    how: PairingKind = "inner",
    nulls_equal: bool = False,
    *,
    backend: str | None = None,
) -> tuple[Column, Column]: ...
@overload
def join_indices(
    left_keys: ColumnOrTable,
    right_keys: ColumnOrTable,
    how: FilteringKind,
    nulls_equal: bool = False,
    *,
    backend: str | None = None,
) -> Column: ...
def join_indices(
    left_keys: ColumnOrTable,
    right_keys: ColumnOrTable,
    how: JoinKind = "inner",
    nulls_equal: bool = False,
    *,
    backend: str | None = None,
) -> tuple[Column, Column] | Column:
    """Return the left and the right int64 rows of `join`, with null for no row, to pass to `gather`.

    For "semi" and "anti" it is the left rows alone. Keys are a column, or a table whose columns are matched
    by position. The same names in another order are a ValueError.
    """
    kind = choice("join_indices", "how", how, KINDS)
    nulls_equal = flag("join_indices", "nulls_equal", nulls_equal)
    left, left_names = keys_in("join_indices", "left_keys", left_keys)
    right, right_names = keys_in("join_indices", "right_keys", right_keys)
    call = JoinCall("join_indices", backend, left | right)
    keys = call.read_keys(zip(left, right, strict=False))  # the extension refuses different numbers of them
    tables = call.table_of(left, keys, left_names), call.table_of(right, keys, right_names)
    return call.finish_rows(_native.join_indices(call.context, *tables, kind, nulls_equal), how)


def is_in(
    x: ColumnLike, values: ColumnLike, *, out: ColumnLike | None = None, backend: str | None = None
) -> Column:
    """Return whether each row of `x` is among `values`, a column or a set, or null where the row is null.

    Nulls among `values` are ignored.
    """
    inputs = {"x": x, "values": list(values) if isinstance(values, Set) else values}
    call = JoinCall("is_in", backend, inputs, {"out": out})
    keys = call.read_keys([("x", "values")])
    return call.run(lambda out: _native.is_in(call.context, keys["x"], keys["values"], out))


def key_names(
    left: Collection[str], right: Collection[str], on: Names | None, how: str, right_on: Names | None
) -> tuple[list[str], list[str]]:
    """Return the keys on each side of a join of tables with these columns."""
    if how == "cross":
        if on is not None or right_on is not None:
            raise ValueError('join: how="cross" takes no keys, but on or right_on is given')
        return [], []
    if on is None and right_on is not None:
        raise ValueError("join: right_on is given, so on must name the left keys")
    names = [name for name in left if name in right] if on is None else names_in("join", "on", on)
    if not names:
        reason = "the tables have no name in common" if on is None else "on is empty"
        raise ValueError(f'join: {reason}; name the keys in on and right_on, or pass how="cross"')
    others = names if right_on is None else names_in("join", "right_on", right_on)
    if len(others) != len(names):
        raise ValueError(f"join: on has {len(names)} names, but right_on has {len(others)}")
    for side, columns, keys in (("left", left, names), ("right", right, others)):
        for name in keys:
            require_column("join", side, columns, name)
    if "" in names or "" in others:
        raise ValueError('join: the column "" cannot be a key; name the keys in on, or rename it')
    return names, others


def _join_as_they_are(left: TableLike, right: TableLike, how: str) -> bool:
    """Return whether the extension's tables say all about both sides, so that no column need be read.

    In right and full joins a key takes the pandas dtype of either side.
    """
    return (
        needs_no_reading(left)
        and needs_no_reading(right)
        and left._context is right._context
        and how not in ("right", "full")
    )


def _with_empty_name_suffixed(left: Columns, right: Columns, suffix: str) -> Columns:
    """To the extension an empty name is no name, which clashes with none."""
    if suffix in left or suffix in right:
        raise ValueError(f"join: two columns would be named {suffix!r}; pass another suffix, or rename one")
    return Columns(((name or suffix, column) for name, column in right.items()), right.metadata)


class _TablesCall(JoinCall):
    """A call on every column of a join's two tables."""

    def __init__(
        self,
        backend: str | None,
        left: Columns,
        right: Columns,
        keys: tuple[Sequence[str], Sequence[str]],
        condition: Formulas,
    ) -> None:
        self._left = {name: f"left[{name!r}]" for name in left}
        self._right = {name: f"right[{name!r}]" for name in right}
        self._keys = [(self._left[name], self._right[other]) for name, other in zip(*keys, strict=True)]
        self._right_payloads = {name: each for name, each in self._right.items() if name not in keys[1]}
        self._condition = condition
        inputs = {
            argument: blame("join", argument, movable, columns[name])
            for columns, arguments in ((left, self._left), (right, self._right))
            for name, argument in arguments.items()
        }
        super().__init__("join", backend, inputs | condition.operands)
        read = self.read_keys(self._keys)
        left_rows, right_rows = (
            self.table_of(side.values(), read, side) for side in (self._left, self._right)
        )
        self.tables = left_rows, right_rows

    def read_condition(self, suffix: str) -> _native.Expression:
        """Return `where`, which must not read the row numbers that stand for carried values."""
        for name, argument in (self._left | self._renamed_payloads(suffix)).items():
            if name in self._condition.names:
                self.refuse_carried(argument, "which no expression can read")
        return self._condition.native(self)[0]

    def finish_columns(self, result: _native.Table, how: str, suffix: str) -> dict[str, Column]:
        """Return the result's columns, each with the metadata of the inputs that fill it."""
        payloads, keeps_right = self._renamed_payloads(suffix), how in ("right", "full")

        def finish(name: str, column: _native.Column) -> Column:
            if name not in self._left:
                return self._finish_column(column, [payloads[name]], how in ("left", "full"))
            partners = [right for left, right in self._keys if left == self._left[name] and keeps_right]
            return self._finish_column(column, [self._left[name], *partners], keeps_right and not partners)

        return {name: finish(name, column) for name, column in zip(result.names, result.columns, strict=True)}

    def _renamed_payloads(self, suffix: str) -> dict[str, str]:
        return {name + suffix * (name in self._left): each for name, each in self._right_payloads.items()}

    def _finish_column(self, result: _native.Column, origins: Sequence[str], may_lack_a_row: bool) -> Column:
        label = self.finish(result, *origins)._label
        return Column(self.context, result, label._replace(nullable=label.nullable or may_lack_a_row))
