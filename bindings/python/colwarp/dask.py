"""Lazy reductions, group-bys and rolling windows over Dask's partitions.

Sums and means are exact, so any partitioning gives the bits of one process. Tasks are pure, so Dask may
repeat those of a worker that it has lost.
"""

import datetime
import functools
import itertools
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from . import _rolling
from ._backends import context_for
from ._extras import importing
from ._grouped_accumulator import GroupedAccumulator
from ._reduce import Accumulator

with importing("dask"):
    import dask.dataframe as dd
    import distributed
    import pandas as pd
    from dask.delayed import Delayed, delayed

__all__ = ["group_by", "reduce", "rolling"]

_STATES_IN_A_MERGE = 16

_task = functools.partial(delayed, pure=True)


def reduce(
    series: dd.Series, agg: str, *, ddof: int = 1, nan_as_null: bool = False, backend: str | None = None
) -> Delayed:
    """Return `colwarp.reduce` of a series, to `compute()`."""
    _require(dd.Series, "reduce", "series", series)
    empty = Accumulator(agg, _type_of(series), ddof=ddof, nan_as_null=nan_as_null, backend="cpu").state()
    states = [_task(_reduce_partition)(empty, part, backend) for part in series.to_delayed()]
    return _task(_reduced)(_merged(Accumulator, states, backend))


def group_by(
    frame: dd.DataFrame,
    keys: str | Sequence[str],
    aggregates: Mapping[str, tuple[Any, ...]],
    *,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> dd.DataFrame:
    """Return a frame of one partition with a row for each group, in the order of their first appearance.

    `aggregates` is such as `{"rain": ("precip", "sum"), "hours": (None, "row_count")}`, with those of
    `GroupedAccumulator`. The groups must fit in one worker.
    """
    _require(dd.DataFrame, "group_by", "frame", frame)
    names = [keys] if isinstance(keys, str) else list(keys)
    sources = {name: spec[0] for name, spec in aggregates.items() if spec[0] is not None}
    used = list(dict.fromkeys([*names, *sources.values()]))
    if missing := [name for name in used if name not in frame.columns]:
        raise ValueError(f"group_by: frame has no column {missing[0]!r}, only {list(frame.columns)}")
    types = {name: _type_of(frame[name]) for name in used}
    empty = GroupedAccumulator(
        {name: types[name] for name in names},
        {name: (types.get(spec[0]), *spec[1:]) for name, spec in aggregates.items()},
        nan_as_null=nan_as_null,
        backend="cpu",
    ).state()
    states = [
        _task(_group_partition)(empty, part, types, sources, backend) for part in frame[used].to_delayed()
    ]
    groups = _task(_grouped)(_merged(GroupedAccumulator, states, backend), backend)
    return dd.from_delayed([groups], meta=_grouped(empty, "cpu"))


def rolling(
    series: dd.Series,
    agg: Any,
    preceding: int | str | datetime.timedelta,
    following: int | str | datetime.timedelta = 0,
    min_periods: int = 1,
    *,
    backend: str | None = None,
    **options: Any,
) -> dd.Series:
    """Return `colwarp.rolling` of a series, with its partitions and index.

    Bounds count rows, or are durations over an index of ascending times. A window may span any number of
    partitions. `options` are closed, center, ddof, q, interpolation and nan_as_null.
    """
    _require(dd.Series, "rolling", "series", series)
    if unknown := options.keys() - {"closed", "center", "ddof", "q", "interpolation", "nan_as_null"}:
        raise TypeError(f"rolling: there is no option {unknown.pop()!r} over partitions")
    if any(bound == "unbounded" for bound in (preceding, following) if isinstance(bound, str)):
        raise ValueError("rolling: an unbounded window would bring every row to one worker")
    arguments = {"agg": agg, "preceding": preceding, "following": following, "min_periods": min_periods}
    window = _Window(_type_of(series), arguments | options)
    nothing = _Edge(0, series._meta)
    meta = window.roll(nothing, series._meta, nothing, "cpu")

    parts = series.to_delayed()
    tails, heads = [_task(window.tail)(part) for part in parts], [_task(window.head)(part) for part in parts]
    before = itertools.accumulate(tails[:-1], _task(window.join_tails), initial=_task(nothing))
    after = [*itertools.accumulate(heads[:0:-1], _task(window.join_heads), initial=_task(nothing))][::-1]
    rolled = [_task(window.roll)(*each, backend) for each in zip(before, parts, after, strict=True)]
    return dd.from_delayed(rolled, meta=meta, divisions=series.divisions if series.known_divisions else None)


class _Edge(NamedTuple):
    """The rows at one end of a run of partitions, which windows outside it may reach."""

    rows_in_run: int
    rows: pd.Series


class _Window:
    def __init__(self, row_type: pa.DataType, arguments: Mapping[str, Any]) -> None:
        self._type, self._arguments = row_type, arguments
        bounds = [arguments["preceding"], arguments["following"]]
        self._is_timed = not all(hasattr(bound, "__index__") for bound in bounds)
        if self._is_timed and any(hasattr(bound, "__index__") and bound != 0 for bound in bounds):
            raise TypeError("rolling: one bound is a duration and the other a number")
        back, ahead = (
            max(each, each * 0) for each in (map(pd.Timedelta, bounds) if self._is_timed else bounds)
        )
        self._back, self._ahead = back, back if arguments.get("center") else ahead

    def __dask_tokenize__(self) -> object:
        return str(self._type), self._arguments

    def tail(self, rows: pd.Series) -> _Edge:
        if not self._is_timed or rows.empty:
            return _Edge(len(rows), rows.tail(0 if self._is_timed else self._back))
        return _Edge(len(rows), rows[rows.index[-1] - rows.index <= self._back])

    def head(self, rows: pd.Series) -> _Edge:
        if not self._is_timed or rows.empty:
            return _Edge(len(rows), rows.head(0 if self._is_timed else self._ahead))
        return _Edge(len(rows), rows[rows.index - rows.index[0] <= self._ahead])

    def join_tails(self, earlier: _Edge, later: _Edge) -> _Edge:
        return _Edge(
            earlier.rows_in_run + later.rows_in_run, self.tail(_joined(earlier.rows, later.rows)).rows
        )

    def join_heads(self, later: _Edge, earlier: _Edge) -> _Edge:
        return _Edge(
            earlier.rows_in_run + later.rows_in_run, self.head(_joined(earlier.rows, later.rows)).rows
        )

    def roll(self, before: _Edge, own: pd.Series, after: _Edge, backend: str | None) -> pd.Series:
        rows = _joined(before.rows, own, after.rows)
        times = pa.array(rows.index) if self._is_timed else None
        values = pa.array(rows, self._type)
        result = _rolling.rolling(values, on=times, backend=_backend_here(backend), **self._arguments)
        kept = pa.array(result[len(before.rows) : len(before.rows) + len(own)])
        if self._arguments["agg"] in ("argmin", "argmax"):
            kept = pc.add(kept, before.rows_in_run - len(before.rows))
        return pd.Series(pd.arrays.ArrowExtensionArray(kept), own.index, name=own.name)


def _joined(*pieces: pd.Series) -> pd.Series:
    return pd.concat([piece for piece in pieces if len(piece)] or pieces[:1])


def _require(kind: type, operation: str, name: str, value: object) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"{operation}: {name} is a {type(value).__name__}, not a Dask {kind.__name__}")


def _type_of(series: dd.Series) -> pa.DataType:
    """Return the type of the rows. An empty column of objects tells nothing, and is taken for text."""
    found = pa.array(series._meta).type
    found = found.value_type if pa.types.is_dictionary(found) else found
    return pa.string() if pa.types.is_null(found) else found


def _backend_here(backend: str | None) -> str | None:
    """Deal a machine's GPUs out to its workers by the number in their names, unless dask-cuda has."""
    context = context_for(backend)
    if context.device_count == 1 or ":" in (backend or "") or "dask_cuda" in sys.modules:
        return backend
    try:
        numbers = re.findall(r"\d+", str(distributed.get_worker().name))
    except ValueError:  # a scheduler without workers
        return backend
    return f"{context.backend}:{int(numbers[-1]) % context.device_count if numbers else 0}"


def _reduce_partition(empty: bytes, rows: pd.Series, backend: str | None) -> bytes:
    total = Accumulator.from_state(empty, backend=_backend_here(backend))
    total.update(pa.array(rows).cast(total.type))
    return total.state()


def _group_partition(
    empty: bytes,
    rows: pd.DataFrame,
    types: Mapping[str, pa.DataType],
    sources: Mapping[str, str],
    backend: str | None,
) -> bytes:
    columns = {name: pa.array(rows[name]).cast(row_type) for name, row_type in types.items()}
    groups = GroupedAccumulator.from_state(empty, backend=_backend_here(backend))
    groups.update(columns, {name: columns[source] for name, source in sources.items()})
    return groups.state()


def _merged(kind: Callable[..., Any], states: list[Delayed], backend: str | None) -> Delayed:
    """Merge neighbours only, since first, last and the order of groups follow the order of the rows."""
    while len(states) > 1:
        starts = range(0, len(states), _STATES_IN_A_MERGE)
        states = [_task(_merge)(kind, states[at : at + _STATES_IN_A_MERGE], backend) for at in starts]
    return states[0]


def _merge(kind: Any, states: Sequence[bytes], backend: str | None) -> bytes:
    whole = kind.from_state(states[0], backend=_backend_here(backend))
    for state in states[1:]:
        whole.merge(kind.from_state(state, backend=_backend_here(backend)))
    merged: bytes = whole.state()
    return merged


def _reduced(state: bytes) -> Any:
    return Accumulator.from_state(state, backend="cpu").result()


def _grouped(state: bytes, backend: str | None) -> pd.DataFrame:
    groups = GroupedAccumulator.from_state(state, backend=_backend_here(backend)).result()
    return pa.table(groups).to_pandas(types_mapper=pd.ArrowDtype)
