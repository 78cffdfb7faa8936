"""Group-by. Each partition gives a piece to each partition of the result, by the hash of the keys.

A piece is a state, and a tree merges those. Where an aggregate has no state, it is the rows themselves.
Pieces always meet in the order of their partitions, so first and last are those of one process.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.dataframe.utils import has_known_categories
from dask.tokenize import tokenize

from .._aggregations import PICKS, Aggregation, parse_aggregations
from .._arguments import int64
from .._constructors import table
from .._group_by import require_different_names
from .._grouped_accumulator import GroupedAccumulator
from ._categories import POSITION, categories_at, has_categories, positions, reads_positions
from ._key_hash import hash_columns
from ._partitions import backend_here, is_text, read, require, task, type_in
from ._reduce import merged

_WITHOUT_STATE = ("count_distinct", "median", "quantile", "cov", "corr")


def group_by(
    frame: dd.DataFrame,
    keys: str | Sequence[str],
    aggregates: Mapping[str, tuple[Any, ...]],
    *,
    split_out: int | None = None,
    nan_as_null: bool = False,
    backend: str | None = None,
) -> dd.DataFrame:
    """Return a frame with a row for each group, in `split_out` partitions or else in one.

    `aggregates` is such as `{"rain": ("precip", "sum"), "hours": (None, "row_count")}`. A partition's groups
    come as they first appear, and must fit in one worker. With count_distinct, median, quantile, cov or corr
    their rows must too, so those need `split_out`. With more than one partition there is no argmin or argmax.
    """
    require(dd.DataFrame, "group_by", "frame", frame)
    names = [keys] if isinstance(keys, str) else list(keys)
    if not names:
        raise ValueError("group_by: there is no key; to aggregate all rows, call reduce")
    wanted = parse_aggregations("group_by", aggregates)
    require_different_names("group_by", names, list(wanted))
    values = [name for each in wanted.values() for name in (each.x, each.other) if name is not None]
    used = list(dict.fromkeys([*names, *values]))
    if missing := [name for name in used if name not in frame.columns]:
        raise ValueError(f"group_by: frame has no column {missing[0]!r}, only {list(frame.columns)}")
    count = _result_partitions(split_out, [each.agg for each in wanted.values()])

    grouping = _Grouping(frame._meta[used], names, wanted, nan_as_null)
    meta = grouping.meta()
    split = [task(grouping.pieces_of)(part, count, backend) for part in frame[used].to_delayed()]
    results = []
    for place in range(count):
        pieces = [each[place] for each in split]
        whole = task(_stacked)(pieces) if grouping.moves_rows else merged(GroupedAccumulator, pieces, backend)
        results.append(task(grouping.finish)(whole, backend))
    return dd.from_delayed(results, meta=meta)


def _result_partitions(split_out: int | None, aggs: Sequence[str]) -> int:
    if split_out is None:
        if whole := [agg for agg in aggs if agg in _WITHOUT_STATE]:
            raise ValueError(
                f"group_by: {whole[0]} needs all the rows of a group in one worker; pass split_out, the "
                "number of partitions to spread the rows over"
            )
        return 1
    if (count := int64("group_by", "split_out", split_out)) < 1:
        raise ValueError(f"group_by: split_out is {count}, but must be 1 or more")
    if count > 1 and (numbering := [agg for agg in aggs if agg in ("argmin", "argmax")]):
        raise ValueError(
            f"group_by: {numbering[0]} gives row numbers of the whole frame, so split_out must be 1"
        )
    return count


def _stacked(pieces: Sequence[pa.Table | None]) -> pa.Table | None:
    present = [each for each in pieces if each is not None]
    return pa.concat_tables(present) if present else None


class _Source(NamedTuple):
    """A column of the frame, as its values or as the positions of its categories."""

    column: str
    as_positions: bool

    @property
    def label(self) -> str:
        return f"{'positions' if self.as_positions else 'values'} of {self.column!r}"


class _Grouping:
    def __init__(
        self, meta: pd.DataFrame, keys: Sequence[str], wanted: Mapping[str, Aggregation], nan_as_null: bool
    ) -> None:
        self._meta, self._wanted, self._nan_as_null = meta, dict(wanted), nan_as_null
        self.moves_rows = any(
            each.agg in _WITHOUT_STATE or each.other is not None for each in wanted.values()
        )
        categorical = [name for name in meta if has_categories(meta[name])]
        self._unknown = [name for name in categorical if not has_known_categories(meta[name])]
        self._keys = {name: _Source(name, name in categorical and name not in self._unknown) for name in keys}
        self._values = {
            name: _Source(each.x, reads_positions("group_by", meta[each.x], each.agg))
            for name, each in wanted.items()
            if each.x is not None
        }
        self._others = {
            name: _Source(each.other, False) for name, each in wanted.items() if each.other is not None
        }
        self._types = {
            source: POSITION if source.as_positions else type_in(meta[source.column])
            for source in (*self._keys.values(), *self._values.values(), *self._others.values())
        }

    def __dask_tokenize__(self) -> object:
        return tokenize(self._meta), list(self._keys), str(self._types), str(self._wanted), self._nan_as_null

    def meta(self) -> pd.DataFrame:
        """Return a result with no rows. Bad arguments are refused here."""
        return self.finish(None, "cpu").astype(
            {name: self._meta[name].dtype for name in self._keys if name in self._unknown}
        )

    def pieces_of(self, rows: pd.DataFrame, count: int, backend: str | None) -> list[bytes | pa.Table | None]:
        """Return a piece for each partition of the result. None stands for no rows."""
        if len(rows) == 0:
            return [None] * count
        columns = {source.label: self._read(rows, source) for source in self._types}
        parts = [pa.table(columns)]
        if count > 1:
            hashes = hash_columns([columns[source.label] for source in self._keys.values()])
            places = (hashes % np.uint64(count)).astype(np.int64)
            ends = np.cumsum(np.bincount(places, minlength=count))
            parts = [parts[0].take(each) for each in np.split(np.argsort(places, kind="stable"), ends[:-1])]
        return [
            None
            if len(part) == 0
            else part
            if self.moves_rows
            else self._state_of(part, backend_here(backend))
            for part in parts
        ]

    def finish(self, whole: bytes | pa.Table | None, backend: str | None) -> pd.DataFrame:
        if whole is None:
            rows = pa.table({source.label: pa.nulls(0, each) for source, each in self._types.items()})
            whole = rows if self.moves_rows else self._state_of(rows, "cpu")
        if isinstance(whole, bytes):
            result = pa.table(GroupedAccumulator.from_state(whole, backend=backend_here(backend)).result())
        else:
            result = self._groups_of(whole, backend_here(backend))
        groups = result.to_pandas(types_mapper=pd.ArrowDtype)
        picks = {name: source for name, source in self._values.items() if self._wanted[name].agg in PICKS}
        for name, source in (self._keys | picks).items():
            if source.as_positions:
                groups[name] = categories_at(result[name], self._meta[source.column].dtype)
            elif name in self._keys and name in self._unknown:
                groups[name] = result[name].to_pandas(integer_object_nulls=True).astype("category")
        return groups

    def _read(self, rows: pd.DataFrame, source: _Source) -> pa.Array:
        values = rows[source.column]
        if source.as_positions:
            return positions(values, self._meta[source.column].dtype)
        # Only the rows tell the type of keys whose categories Dask does not know.
        is_untyped = source.column in self._unknown and source.column in self._keys
        return read(
            values, found if is_untyped and not is_text(found := type_in(values)) else self._types[source]
        )

    def _state_of(self, rows: pa.Table, backend: str | None) -> bytes:
        keys = {name: rows[source.label] for name, source in self._keys.items()}
        values = {name: rows[source.label] for name, source in self._values.items()}
        specs = {
            name: (values[name].type if name in values else None, each.agg, {"ddof": each.ddof})
            for name, each in self._wanted.items()
        }
        types = {name: each.type for name, each in keys.items()}
        groups = GroupedAccumulator(types, specs, nan_as_null=self._nan_as_null, backend=backend)
        groups.update(keys, values)
        return groups.state()

    def _groups_of(self, rows: pa.Table, backend: str | None) -> pa.Table:
        def spec_of(name: str, each: Aggregation) -> tuple[str | None, str, dict[str, Any]]:
            x, other = (side[name].label if name in side else None for side in (self._values, self._others))
            options = {"other": other, "ddof": each.ddof, "q": each.q, "interpolation": each.interpolation}
            return x, each.agg, options

        keys = {name: source.label for name, source in self._keys.items()}
        specs = {name: spec_of(name, each) for name, each in self._wanted.items()}
        return pa.table(table(rows, backend=backend).group_by(keys, specs, nan_as_null=self._nan_as_null))
