"""Group-by over the names of a Table's columns, and expressions of them."""

from collections.abc import Iterable, Mapping

from . import _native
from ._aggregations import Aggregations, parse_aggregations
from ._arguments import choice, flag, text
from ._evaluate import call_on_table
from ._expression import Expression, Formulas, col
from ._group_by import GroupOrder
from ._operators import Operand
from ._table import Table


def group_table(
    table: Table,
    keys: str | Iterable[str] | Mapping[str, Operand],
    aggregates: Aggregations,
    order: GroupOrder,
    where: Operand,
    exact: bool,
    nan_as_null: bool,
) -> Table:
    """Return `Table.group_by`."""
    named, wanted = _named_keys(keys), parse_aggregations("group_by", aggregates)
    if "" in named or "" in wanted:
        raise ValueError("group_by: the name of a key or an aggregate is empty")
    given = [*named.values(), where, *(source for each in wanted.values() for source in (each.x, each.other))]
    sources = {id(each): col(each) if isinstance(each, str) else each for each in given if each is not None}
    formulas = Formulas("group_by", sources.values())
    call = call_on_table("group_by", table._backend_name(), table, formulas)
    built = dict(zip(sources, formulas.native(call), strict=True))
    groups = _native.group_query(
        call.context,
        table._table,
        [(name, built[id(key)]) for name, key in named.items()],
        [
            _native.QueryAggregate(
                name, built.get(id(each.x)), each.agg, built.get(id(each.other)), *each.parameters("group_by")
            )
            for name, each in wanted.items()
        ],
        choice("group_by", "order", order, _native.GroupOrder.__members__),
        flag("group_by", "exact", exact),
        flag("group_by", "nan_as_null", nan_as_null),
        built.get(id(where)),
    )
    for column in groups.columns:
        call.finish(column)
    result = table._like(groups, context=call.context)
    result._carried.clear()  # a result may have the name of a payload, but is never one
    return result


def _named_keys(keys: str | Iterable[str] | Mapping[str, Operand]) -> dict[str, Operand]:
    if isinstance(keys, Mapping):
        if missing := [name for name, key in keys.items() if key is None]:
            raise TypeError(f"group_by: keys[{missing[0]!r}] is None, but must be a name or an expression")
        return {text("group_by", "the name of a key", name): key for name, key in keys.items()}
    names = [keys] if isinstance(keys, str | Expression) or not isinstance(keys, Iterable) else list(keys)
    if not all(isinstance(name, str) for name in names):
        raise TypeError('group_by: keys must be names, or a dict such as {"year": col("day").year()}')
    if len(set(names)) < len(names):
        raise ValueError(f"group_by: keys names a column twice: {names}")
    return {name: name for name in names}
