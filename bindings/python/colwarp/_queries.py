"""The methods of a Table that chain into a query. Each runs at once, on the table's own backend.

The functions that they call make tables, and so are imported only then.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from . import _native
from ._arguments import flag
from ._backends import backend_name
from ._operators import Operand

if TYPE_CHECKING:
    from ._aggregations import Aggregations, Interpolation
    from ._column import Column
    from ._expression import Expression
    from ._functions import Aggregator
    from ._group_by import GroupOrder
    from ._join_call import JoinKind
    from ._order import NullsOfKeys
    from ._table import Table
    from ._table_call import TableLike
    from ._types import Scalar


class Queries:
    """A base of Table."""

    __slots__ = ("_context",)
    _context: _native.Context

    def filter(self, predicate: Operand, *, columns: str | Iterable[str] | None = None) -> "Table":
        """Return the rows where an expression, or a column of booleans or its name, is true.

        Only `columns` are copied, if they are given, while the expression may read the others too.
        """
        from ._expression import col
        from ._rows import filter

        mask = col(predicate) if isinstance(predicate, str) else predicate
        return cast("Table", filter(self, mask, columns=columns, backend=self._backend_name()))

    def with_columns(self, columns: Mapping[str, Operand]) -> "Table":
        """Return it with more columns, such as `{"net": col("price") * 0.8}`, computed in one pass.

        Each is an expression, a column or one value, and sees the table as it is before the call. One whose
        name the table has takes that column's place. In place of a string, write `col("a")` or `lit("a")`.
        """
        from ._evaluate import with_columns

        return with_columns(cast("Table", self), columns)

    def join(
        self,
        right: "TableLike",
        on: str | Iterable[str] | None = None,
        how: "JoinKind" = "inner",
        right_on: str | Iterable[str] | None = None,
        nulls_equal: bool = False,
        where: "Expression | None" = None,
        suffix: str = "_right",
        *,
        columns: str | Iterable[str] | None = None,
    ) -> "Table":
        """Return it joined with another table of any library, as `colwarp.join` does."""
        from ._join import join

        options = on, how, right_on, nulls_equal, where, suffix
        return join(self, right, *options, columns=columns, backend=self._backend_name())

    def group_by(
        self,
        keys: str | Iterable[str] | Mapping[str, Operand],
        aggregates: "Aggregations",
        order: "GroupOrder" = "first",
        *,
        where: Operand = None,
        exact: bool = True,
        nan_as_null: bool = False,
    ) -> "Table":
        """Return a row for each group, as `colwarp.group_by` does.

        `keys` are names, or a dict such as `{"city": "city", "year": col("day").year()}`. `aggregates` is
        such as `{"revenue": (col("price") * col("count"), "sum"), "lines": (None, "row_count")}`. A key, a
        value, `other` and `where` may each be a name, an expression or a column. One pass computes all the
        expressions, and none fails in a row that `where` drops.
        """
        from ._group_query import group_table

        return group_table(cast("Table", self), keys, aggregates, order, where, exact, nan_as_null)

    def reduce(
        self,
        values: "str | Expression",
        agg: "str | Aggregator",
        *,
        other: "str | Expression | None" = None,
        ddof: int = 1,
        q: float = 0.5,
        interpolation: "Interpolation" = "linear",
        nan_as_null: bool = False,
    ) -> "Scalar":
        """Return an aggregate of all rows, as `colwarp.reduce` does.

        `values` and `other` are each a name or an expression.
        """
        from ._evaluate import evaluate
        from ._reduce import reduce

        table, on = cast("Table", self), self._backend_name()

        def column_of(source: "str | Expression") -> "Column":
            if not isinstance(source, str):
                return evaluate(table, source, backend=on)
            if source not in table:
                _native.refuse_column_name("reduce", source, table.column_names)
            return table[source]

        return reduce(
            column_of(values),
            agg,
            other=None if other is None else column_of(other),
            ddof=ddof,
            q=q,
            interpolation=interpolation,
            nan_as_null=flag("reduce", "nan_as_null", nan_as_null),
            backend=on,
        )

    def sort(
        self,
        by: str | Iterable[str] | None = None,
        descending: bool | Sequence[bool] = False,
        nulls: "NullsOfKeys" = "last",
        *,
        nan_as_null: bool = False,
    ) -> "Table":
        """Return the rows in stable order of the columns `by`, or of all, as `colwarp.sort` does."""
        from ._sort import sort

        nan_as_null = flag("sort", "nan_as_null", nan_as_null)
        rows = sort(self, descending, nulls, by=by, nan_as_null=nan_as_null, backend=self._backend_name())
        return cast("Table", rows)

    def top_k(
        self,
        k: int,
        by: str | Iterable[str] | None = None,
        *,
        descending: bool | Sequence[bool] = True,
        nulls: "NullsOfKeys" = "last",
        groups: str | Sequence[str] | None = None,
        nan_as_null: bool = False,
    ) -> "Table":
        """Return the `k` rows that are largest in the columns `by`, as `colwarp.top_k` does."""
        from ._ranking import top_k

        on = self._backend_name()
        return cast(
            "Table", top_k(self, k, descending, nulls, by, groups, nan_as_null=nan_as_null, backend=on)
        )

    def _backend_name(self) -> str:
        return backend_name(self._context)
