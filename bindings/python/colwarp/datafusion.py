"""colwarp's aggregates and rolling windows as SQL functions of DataFusion."""

import functools

import pyarrow as pa
import pyarrow.compute as pc

from ._backends import context_for
from ._extras import importing
from ._reduce import Accumulator
from ._rolling import rolling

with importing("datafusion"):
    import datafusion
    from datafusion.user_defined import Accumulator as SqlAccumulator
    from datafusion.user_defined import WindowEvaluator

__all__ = ["register"]

# A function from Python has one signature, and DataFusion casts other numbers to it.
_AGGREGATES = {
    **{agg: (agg, pa.float64()) for agg in ("sum", "mean", "min", "max", "var", "std")},
    "sum_int": ("sum", pa.int64()),
}
_ROLLING = ("sum", "mean", "min", "max", "var", "std", "median")


def register(context: datafusion.SessionContext, *, backend: str | None = None) -> None:
    """Add `colwarp_sum(x)`, `colwarp_rolling_median(x, rows)` and their kin to a session.

    The aggregates are sum, mean, min, max, var and std of float64, and sum_int of int64. Sums and means are
    exact, so they do not depend on the partitions. A rolling function sees the last `rows` rows of its
    PARTITION BY in the order of its ORDER BY, and ignores any frame.
    """
    context_for(backend)  # a wrong backend fails here, not inside a query
    for name, (agg, row_type) in _AGGREGATES.items():
        start = functools.partial(_Aggregate, agg, row_type, backend)
        context.register_udaf(
            datafusion.udaf(start, [row_type], row_type, [pa.binary()], "immutable", f"colwarp_{name}")
        )
    for agg in _ROLLING:
        roll = functools.partial(_Rolling, agg, backend)
        inputs = [pa.float64(), pa.int64()]
        context.register_udwf(
            datafusion.udwf(roll, inputs, pa.float64(), "immutable", f"colwarp_rolling_{agg}")
        )


class _Aggregate(SqlAccumulator):
    def __init__(self, agg: str, row_type: pa.DataType, backend: str | None) -> None:
        self._total = Accumulator(agg, row_type, backend=backend)
        self._backend = backend

    def update(self, *values: pa.Array) -> None:
        self._total.update(values[0])

    def supports_retract_batch(self) -> bool:
        return self._total.agg in ("sum", "mean")

    def retract_batch(self, *values: pa.Array) -> None:
        self._total.retract(values[0])

    def state(self) -> list[pa.Scalar]:
        return [pa.scalar(self._total.state(), pa.binary())]

    def merge(self, states: list[pa.Array]) -> None:
        for state in states[0].drop_null().to_pylist():
            self._total.merge(Accumulator.from_state(state, backend=self._backend))

    def evaluate(self) -> pa.Scalar:
        return pa.scalar(self._total.result(), self._total.type)


class _Rolling(WindowEvaluator):
    def __init__(self, agg: str, backend: str | None) -> None:
        self._agg, self._backend = agg, backend

    def evaluate_all(self, values: list[pa.Array], num_rows: int) -> pa.Array:
        rows = values[1]
        # A constant comes as a column, and one length for all rows is much faster.
        least, most = pc.min_max(rows).as_py().values()
        is_constant = least is not None and least == most and rows.null_count == 0
        return pa.array(rolling(values[0], self._agg, least if is_constant else rows, backend=self._backend))
