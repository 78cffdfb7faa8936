"""Operations on sorted columns: merge and search.

Values ascend as -inf < finite < +inf < NaN. `descending` reverses the values only, and `nulls` is "last" or
"first" in either direction. A list takes the type of the other input, if that changes none of its values.
"""

from collections.abc import Callable
from typing import Literal, TypeAlias

from . import _native
from ._call import Call, ColumnLike, choice, direct
from ._column import Column

Nulls: TypeAlias = Literal["first", "last"]


def merge(
    left: ColumnLike,
    right: ColumnLike,
    descending: bool = False,
    nulls: Nulls = "last",
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Merge two sorted columns. Of equal keys, those of `left` come first."""
    order = _ordering("merge", descending, nulls, nan_as_null)
    return _run("merge", _native.merge, {"left": left, "right": right}, order, out, backend)


def merge_indices(
    left: ColumnLike,
    right: ColumnLike,
    descending: bool = False,
    nulls: Nulls = "last",
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the int64 row that each merged row comes from, counted through `left` and then `right`."""
    order = _ordering("merge_indices", descending, nulls, nan_as_null)
    return _run("merge_indices", _native.merge_indices, {"left": left, "right": right}, order, out, backend)


def merge_pairs(
    left: ColumnLike,
    left_values: ColumnLike,
    right: ColumnLike,
    right_values: ColumnLike,
    descending: bool = False,
    nulls: Nulls = "last",
    *,
    nan_as_null: bool = False,
    out: tuple[ColumnLike | None, ColumnLike | None] | None = None,
    backend: str | None = None,
) -> tuple[Column, Column]:
    """Merge sorted keys, move a row of any type along with each, and return the keys and the values.

    `out` is a pair, for the keys and the values, of which either may be None.
    """
    order = _ordering("merge_pairs", descending, nulls, nan_as_null)
    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError("merge_pairs: out must be a pair, for the keys and the values")
    inputs = {"left": left, "left_values": left_values, "right": right, "right_values": right_values}
    call = Call("merge_pairs", backend, inputs, {"out[0]": out[0], "out[1]": out[1]} if out else None)
    left_keys, right_keys = call.read_alike("left", "right")
    left_rows, right_rows = call.read_alike("left_values", "right_values")
    out_keys, out_values = call.destination("out[0]"), call.destination("out[1]")
    keys, values = _native.merge_pairs(
        call.context,
        left_keys,
        left_rows,
        right_keys,
        right_rows,
        order,
        direct(out_keys),
        direct(out_values),
    )
    return call.finish(call.deliver(keys, out_keys)), call.finish(call.deliver(values, out_values))


def lower_bound(
    sorted: ColumnLike,
    queries: ColumnLike,
    descending: bool = False,
    nulls: Nulls = "last",
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the first int64 position at which each query could be inserted. A null finds the nulls."""
    order = _ordering("lower_bound", descending, nulls, nan_as_null)
    return _run(
        "lower_bound", _native.lower_bound, {"sorted": sorted, "queries": queries}, order, out, backend
    )


def upper_bound(
    sorted: ColumnLike,
    queries: ColumnLike,
    descending: bool = False,
    nulls: Nulls = "last",
    *,
    nan_as_null: bool = False,
    out: ColumnLike | None = None,
    backend: str | None = None,
) -> Column:
    """Return the last int64 position at which each query could be inserted. A null finds the nulls."""
    order = _ordering("upper_bound", descending, nulls, nan_as_null)
    return _run(
        "upper_bound", _native.upper_bound, {"sorted": sorted, "queries": queries}, order, out, backend
    )


def _ordering(operation: str, descending: bool, nulls: Nulls, nan_as_null: bool) -> _native.Ordering:
    nulls_first = choice(operation, "nulls", nulls, {"first": True, "last": False})
    return _native.Ordering(bool(descending), nulls_first, bool(nan_as_null))


def _run(
    operation: str,
    compute: Callable[..., _native.Column],
    inputs: dict[str, ColumnLike],
    order: _native.Ordering,
    out: ColumnLike | None,
    backend: str | None,
) -> Column:
    call = Call(operation, backend, inputs, {"out": out})
    first, second = call.read_alike(*inputs)
    return call.run(lambda out: compute(call.context, first, second, order, out))
