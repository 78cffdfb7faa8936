"""Aggregates of consecutive segments."""

from . import _native
from ._aggregations import origins_of
from ._arguments import int64, text
from ._call import Call, ColumnLike
from ._column import Column


def reduce_segments(
    x: ColumnLike,
    offsets: ColumnLike,
    agg: str,
    *,
    ddof: int = 1,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the aggregate of `x[offsets[i]:offsets[i + 1]]` for each `i`, as exactly as `reduce` does.

    `offsets` ascend, and need not cover every row. Argmin and argmax count through the whole column.
    """
    call = Call("reduce_segments", backend, {"x": x, "offsets": offsets}, {"out": out})
    values, edges = call.read("x"), call.read_plain("offsets")
    name, ddof = text("reduce_segments", "agg", agg), int64("reduce_segments", "ddof", ddof)
    return call.run(
        lambda out: _native.reduce_segments(call.context, values, edges, name, ddof, bool(nan_as_null), out),
        *origins_of(name),
    )
