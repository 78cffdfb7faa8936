"""Aggregates of a whole column, at once or batch by batch."""

from collections.abc import Callable

import pyarrow as pa

from . import _native, _types
from ._aggregations import Aggregation, Interpolation
from ._arguments import int64, text
from ._backends import context_for
from ._call import Call, ColumnLike
from ._functions import Aggregator, native_aggregator
from ._types import Scalar


def reduce(
    x: ColumnLike,
    agg: str | Aggregator,
    *,
    other: ColumnLike | None = None,
    ddof: int = 1,
    q: float = 0.5,
    interpolation: Interpolation = "linear",
    nan_as_null: bool = False,
    backend: str | None = None,
) -> Scalar:
    """Aggregate the non-null values of `x`. With none, every result but the counts is None.

    `agg` is count, sum, mean, min, max, first, last, argmin, argmax, var, std, any, all, count_distinct,
    median, the quantile `q`, or the cov or corr with `other`. Sums and means are exact and rounded once, so
    their bits depend on neither the backend nor the order of the rows. Var, std and cov divide by the count
    less `ddof`. NaN is a value, unless `nan_as_null` is set.
    """
    if not isinstance(agg, Aggregator) and (other is not None or agg in ("median", "quantile")):
        wanted = Aggregation("x", x, agg, other, ddof, q, interpolation)
        call = Call("reduce", backend, wanted.inputs())
        return _types.to_scalar(
            _native.reduce_aggregation(call.context, wanted.native(call), bool(nan_as_null))
        )
    if other is not None:
        raise TypeError("reduce: other is given, but an Aggregator takes one column")
    call = Call("reduce", backend, {"x": x})
    if isinstance(agg, Aggregator):
        return _types.to_scalar(
            _native.reduce_aggregator(
                call.context, call.read("x"), native_aggregator(call, agg), bool(nan_as_null)
            )
        )
    options = text("reduce", "agg", agg), int64("reduce", "ddof", ddof), bool(nan_as_null)
    return _types.to_scalar(_native.reduce(call.context, call.read("x"), *options))


class Accumulator:
    """An aggregate over batches that arrive one at a time. A call happens wholly or not at all.

    Threads may share it. It pickles as its state, and is loaded on the default backend of the process that
    reads it.
    """

    def __init__(
        self, agg: str, type: object, *, ddof: int = 1, nan_as_null: bool = False, backend: str | None = None
    ) -> None:
        """Start with no rows. `type` is a pyarrow or NumPy type or its name.

        The rest is as for `reduce`, but count_distinct, median, quantile, cov and corr have no state.
        """
        self._context = context_for(backend)
        name, ddof = text("Accumulator", "agg", agg), int64("Accumulator", "ddof", ddof)
        self._accumulator = _native.Accumulator.create(
            self._context, name, _types.parse(type), ddof, bool(nan_as_null)
        )

    @classmethod
    def from_state(
        cls, state: bytes | bytearray | memoryview, *, backend: str | None = None
    ) -> "Accumulator":
        """Return an accumulator that goes on from the `state()` of another, from any backend or machine."""
        loaded = cls.__new__(cls)
        loaded._context = context_for(backend)
        loaded._accumulator = _native.Accumulator.from_state(loaded._context, bytes(memoryview(state)))
        return loaded

    @property
    def agg(self) -> str:
        """The aggregate's name."""
        return self._accumulator.aggregate

    @property
    def type(self) -> pa.DataType:
        """The type of the batches."""
        return _types.to_arrow(self._accumulator.input_type)

    @property
    def backend(self) -> str:
        """The backend that it runs on."""
        return self._context.backend

    def update(self, batch: ColumnLike) -> None:
        """Add a batch. Its memory may be reused at once."""
        self._add("Accumulator.update", self._accumulator.update, batch)

    def retract(self, batch: ColumnLike) -> None:
        """Take a batch out of a count, sum or mean, exactly. It may come before the update that it undoes."""
        self._add("Accumulator.retract", self._accumulator.retract, batch)

    def merge(self, other: "Accumulator") -> None:
        """Add the rows of `other`, as coming after its own. `other` may be on any backend."""
        if not isinstance(other, Accumulator):
            raise TypeError(
                f"Accumulator.merge: other is a {type(other).__name__}, but must be an Accumulator"
            )
        self._accumulator.merge(other._accumulator)

    def result(self) -> Scalar:
        """Return the aggregate of the rows so far. A total that does not fit raises OverflowError here."""
        return _types.to_scalar(self._accumulator.result())

    def state(self) -> bytes:
        """Return versioned bytes for `from_state`."""
        return self._accumulator.state()

    def size_bytes(self) -> int:
        """Return the memory that it holds."""
        return self._accumulator.size_bytes()

    def __reduce__(self) -> tuple[object, ...]:
        return Accumulator.from_state, (self.state(),)

    def __repr__(self) -> str:
        input_type = _types.name_of(self._accumulator.input_type)
        return f"<colwarp.Accumulator {self.agg} of {input_type} on {self.backend}>"

    def _add(self, operation: str, add: Callable[[_native.Column], None], batch: ColumnLike) -> None:
        call = Call(operation, self._context, {"batch": batch})
        add(call.read_as("batch", self._accumulator.input_type))
        call.finish_without_result()
