"""Calls that compute expressions."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import overload

from . import _native, _pandas, _sources
from ._backends import backend_name
from ._call import Call, ColumnLike
from ._carried import Carried
from ._column import Column
from ._expression import Expression, Formulas, applied
from ._operators import Operand
from ._rows_call import RowsCall
from ._table import Table
from ._table_call import Columns, TableCall, TableLike, opened_table

_NO_COLUMNS = _native.Table([])


@overload
def evaluate(
    table: TableLike | None,
    expression: Expression,
    *,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column: ...
@overload
def evaluate(
    table: TableLike | None, expression: Mapping[str, Operand], *, backend: str | None = None
) -> Table: ...
def evaluate(
    table: TableLike | None,
    expression: Expression | Mapping[str, Operand],
    *,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column | Table:
    """Return an expression's value in each row, or for a dict of names and expressions a table of them.

    It makes one pass, over only the columns that are named, and computes a repeated part once. `table` may be
    None if the expression holds its own columns.
    """
    if isinstance(expression, str | list | tuple):
        raise TypeError(
            f"evaluate: expression is {reprlib.repr(expression)}, but must be built of col, lit and when, "
            "or be a dict of names and such expressions"
        )
    if not isinstance(expression, Mapping):
        formulas = Formulas("evaluate", [expression])
        call, rows = _call_on_named(backend, table, formulas, out)
        (formula,), (origins,) = formulas.native(call), formulas.origins("table")
        return call.run(lambda out: _native.evaluate(call.context, rows, formula, out), *origins)
    if out is not None:
        raise TypeError("evaluate: out takes one column, but the result is a table")
    names, formulas = _result_names("evaluate", expression), Formulas("evaluate", expression.values())
    call, rows = _call_on_named(backend, table, formulas, None)
    results = _native.evaluate_many(call.context, rows, list(zip(names, formulas.native(call), strict=True)))
    each = zip(names, results.columns, formulas.origins("table"), strict=True)
    return Table({name: call.finish(column, *origins) for name, column, origins in each})


def apply_now(
    context: _native.Context, step: str, operands: Sequence[Operand], parameters: tuple[object, ...]
) -> Column | Expression:
    """Return the result of a Column's operator, which is an expression if an operand is one."""
    formula = applied(step, operands, parameters)
    if any(isinstance(each, Expression) for each in operands):
        return formula
    formulas = Formulas(step, [formula])
    call = Call(step, backend_name(context), formulas.operands)
    return call.finish(_native.evaluate(call.context, _NO_COLUMNS, formulas.native(call)[0], None))


def filter_where(
    table: Table | Columns,
    predicate: Expression,
    kept_names: list[str],
    out: ColumnLike | None,
    backend: str | None,
) -> Table:
    """Return the rows of a table for which an expression is true, with these columns or else all."""
    formulas = Formulas("filter", [predicate])
    if isinstance(table, Table) and out is None:
        call = call_on_table("filter", backend, table, formulas)
        kept = _native.filter_where(call.context, table._table, formulas.native(call)[0], kept_names)
        return finish_like(call, table, kept)
    columns = table if isinstance(table, Columns) else opened_table("filter", "x", table)
    rows = RowsCall("filter", backend, {"x": columns}, formulas.operands, out)
    _require_readable("filter", formulas, {name: each.carried for name, each in rows._carried.items()})
    kept = _native.filter_where(rows.context, rows.tables[0], formulas.native(rows)[0], kept_names)
    return rows.finish_table(kept, kept_names)


def with_columns(table: Table, columns: Mapping[str, Operand]) -> Table:
    """Return a table with the results of some expressions."""
    names = _result_names("with_columns", columns)
    formulas = Formulas("with_columns", columns.values())
    call = call_on_table("with_columns", table._backend_name(), table, formulas)
    wanted = list(zip(names, formulas.native(call), strict=True))
    result = table._like(_native.with_columns(call.context, table._table, wanted), context=call.context)
    added = zip(names, result._table.select(names).columns, formulas.origins(), strict=True)
    arrays = {}  # these pass through as they are, and must yet be uploaded and given their metadata
    for name, column, origins in added:
        result._carried.pop(name, None)
        if origins:
            arrays[name] = call.finish(call.context.upload(column), *origins)
        else:
            call.finish(column)
    return Table(result._columns() | arrays, table._table.metadata) if arrays else result


def _call_on_named(
    backend: str | None, table: TableLike | None, formulas: Formulas, out: ColumnLike | None
) -> tuple[Call, _native.Table]:
    """Return a call of `evaluate`, and a table with at least the columns that it reads."""
    if isinstance(table, Table) and not any(formulas.origins("table")):
        return call_on_table("evaluate", backend, table, formulas, out), table._table
    if not (columns := _columns_named(table, formulas.names)):
        return Call("evaluate", backend, formulas.operands, {"out": out}), _NO_COLUMNS
    call = TableCall("evaluate", backend, {"table": columns}, columns, formulas.operands, out)
    return call, call.tables[0]


def _columns_named(table: TableLike | None, names: list[str]) -> dict[str, ColumnLike]:
    """Return these columns, or with no names the first, for its length."""
    if table is None:
        table = {}
    elif not isinstance(table, Table | Mapping):
        table = opened_table("evaluate", "table", _pandas.narrowed(table, names))
    present = table.keys()
    for name in names:
        if name not in present:
            _native.refuse_column_name("evaluate", name, list(map(str, present)))
    return {str(name): _sources.keeping_null_type(table[name]) for name in names or list(present)[:1]}


def call_on_table(
    operation: str, backend: str | None, table: Table, formulas: Formulas, out: ColumnLike | None = None
) -> Call:
    """Return a call on a Table, whose columns need no reading. One of them stands for where it lies."""
    _require_readable(operation, formulas, table._carried)
    first = table._table.first
    place = _sources.Source(first.device, lambda _: first)
    return Call(operation, backend, {"the table": place, **formulas.operands}, {"out": out})


def finish_like(call: Call, table: Table, rows: _native.Table) -> Table:
    """Return the result of `call_on_table` that moves rows. The last column is written last."""
    call.finish(rows.last)
    return table._like(rows, context=call.context)


def _require_readable(operation: str, formulas: Formulas, carried: Mapping[str, Carried | None]) -> None:
    for name in formulas.names:
        if payload := carried.get(name):
            raise TypeError(f"{operation}: {name!r} is {payload.values.type}, which no expression can read")


def _result_names(operation: str, wanted: Mapping[str, Operand]) -> list[str]:
    if not isinstance(wanted, Mapping):
        raise TypeError(f'{operation}: pass a dict of names and expressions, such as {{"b": col("a") + 1}}')
    if wrong := [name for name in wanted if not isinstance(name, str)]:
        raise TypeError(f"{operation}: the name of a column is {wrong[0]!r}, but must be a string")
    if "" in wanted:
        raise ValueError(f"{operation}: the name of a result is empty")
    for name, value in wanted.items():
        if isinstance(value, str):  # group_by reads it as a name, and an operator as text
            shown = reprlib.repr(value)
            raise TypeError(
                f"{operation}: {name!r} is the string {shown}; write col({shown}) for a column, "
                f"or lit({shown}) for text"
            )
    return list(wanted)
