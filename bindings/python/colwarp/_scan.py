"""Running aggregates."""

from . import _native
from ._aggregations import Keys, named_columns, origins_of
from ._arguments import flag, text
from ._call import Call, ColumnLike
from ._column import Column
from ._functions import Aggregator, native_aggregator


def scan(
    x: ColumnLike,
    agg: str | Aggregator,
    *,
    exclusive: bool = False,
    offsets: ColumnLike | None = None,
    by: Keys | None = None,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the running count, sum, mean, min, max or Aggregator. Null rows are skipped, and stay null.

    `exclusive` leaves out the row itself; with no value before it, a count or sum is 0 and the rest are null.
    `offsets` ascend from 0 to the number of rows, and the scan starts again at each. With `by` instead, each
    group is scanned by itself, and results come in the order of the input.
    """
    exclusive = flag("scan", "exclusive", exclusive)
    keys = named_columns("scan", "by", by)
    edges = {} if offsets is None else {"offsets": offsets}
    call = Call("scan", backend, {"x": x, **edges, **keys}, {"out": out})
    values = call.read("x")
    starts = None if offsets is None else call.read_plain("offsets")
    rules = exclusive, starts, bool(nan_as_null), _native.Table([call.read(name) for name in keys])
    if isinstance(agg, Aggregator):
        return call.run(
            lambda out: _native.scan_aggregator(
                call.context, values, native_aggregator(call, agg), *rules, out
            )
        )
    name = text("scan", "agg", agg)
    return call.run(lambda out: _native.scan(call.context, values, name, *rules, out), *origins_of(name))
