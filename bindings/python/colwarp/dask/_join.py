"""Joins: Dask brings the rows that may match together, and `colwarp.join` joins each partition."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.utils import UNKNOWN_CATEGORIES, clear_known_categories

from .._arguments import choice, flag, int64
from .._expression import Expression
from .._join import join as join_tables
from .._join import key_names
from .._join_call import FILTERING_KINDS, KINDS, JoinKind
from .._table_call import Names
from ._key_hash import hash_keys
from ._partitions import PlanNode, backend_here, require

_HASH = "__colwarp_key_hash__"


def join(
    left: dd.DataFrame,
    right: dd.DataFrame | pd.DataFrame,
    on: Names | None = None,
    how: JoinKind = "inner",
    right_on: Names | None = None,
    nulls_equal: bool = False,
    where: Expression | None = None,
    suffix: str = "_right",
    *,
    broadcast: bool | None = None,
    npartitions: int | None = None,
    backend: str | None = None,
) -> dd.DataFrame:
    """Return `colwarp.join` of two frames, of which the right one may be a pandas frame.

    With `broadcast`, all of `right` goes to each partition of `left`, and rows keep the order of one process.
    That is the default for a cross join, and where `right` has one partition, except in right and full joins.
    Otherwise both are shuffled into `npartitions`, by default as many as either has, and rows have no order.
    """
    choice("join", "how", how, KINDS)
    if isinstance(right, pd.DataFrame):
        with dask.config.set({"dataframe.convert-string": False}):  # which would spell out decimals and dates
            right = dd.from_pandas(right, npartitions=1, sort=False)
    require(dd.DataFrame, "join", "left", left)
    require(dd.DataFrame, "join", "right", right)
    left, right = _without_index(left), _without_index(right)
    keys, right_keys = key_names(list(left.columns), list(right.columns), on, how, right_on)
    options: dict[str, Any] = {"how": how, "nulls_equal": nulls_equal, "where": where, "suffix": suffix}
    if how != "cross":
        options |= {"on": keys, "right_on": right_keys}
    meta = _meta_of(left._meta, right._meta, options)
    if where is None and how in FILTERING_KINDS:
        right = right[list(dict.fromkeys(right_keys))]

    if _is_broadcast(how, broadcast, npartitions, right.npartitions):
        right = right.repartition(npartitions=1)
    else:
        count = npartitions or max(left.npartitions, right.npartitions)
        left, right = (
            _shuffled(left, keys, nulls_equal, count),
            _shuffled(right, right_keys, nulls_equal, count),
        )
    return new_collection(_Joined(left.expr, right.expr, options, meta, backend))


class _Joined(PlanNode):
    """The join of each left partition with the right one of its number, or with the only one.

    Dask would not know that two columns from `map_partitions` of two frames have the same rows. It would
    align them by their index, which repeats in each partition.
    """

    _parameters = ["left", "right", "options", "meta", "backend"]  # noqa: RUF012

    @property
    def _meta(self) -> pd.DataFrame:
        return self.operand("meta")

    def _divisions(self) -> tuple[None, ...]:
        return (None,) * int(self.left.npartitions + 1)

    def _layer(self) -> dict[tuple[str, int], object]:
        work = functools.partial(
            _join_partition, options=self.options, dtypes=self._meta.dtypes.to_dict(), backend=self.backend
        )
        return {
            (self._name, i): (work, (self.left._name, i), (self.right._name, i % self.right.npartitions))
            for i in range(self.left.npartitions)
        }


def _is_broadcast(how: str, broadcast: bool | None, npartitions: int | None, right_partitions: int) -> bool:
    needs_shuffle = how in ("right", "full")
    if npartitions is not None and int64("join", "npartitions", npartitions) < 1:
        raise ValueError(f"join: npartitions is {npartitions}, but must be 1 or more")
    if broadcast is None:
        broadcast = how == "cross" or (right_partitions == 1 and npartitions is None and not needs_shuffle)
    if not flag("join", "broadcast", broadcast):
        if how == "cross":
            raise ValueError("join: a cross join has no keys to shuffle by, so it must broadcast")
        return False
    if needs_shuffle:
        raise ValueError(
            f"join: a {how} join cannot broadcast, since no partition knows which right rows match"
        )
    if npartitions is not None:
        raise ValueError("join: npartitions is given, but a broadcast keeps the partitions of left")
    return True


def _without_index(frame: dd.DataFrame) -> dd.DataFrame:
    """Make a named index a column, as it is for `colwarp.join`."""
    names = [name for name in frame._meta.index.names if name is not None and name not in frame.columns]
    return frame.map_partitions(pd.DataFrame.reset_index, names, clear_divisions=True) if names else frame


def _shuffled(frame: dd.DataFrame, keys: Sequence[str], nulls_equal: bool, count: int) -> dd.DataFrame:
    meta = frame._meta.assign(**{_HASH: np.zeros(0, np.uint64)})
    hashed = frame.map_partitions(_with_hash, keys, nulls_equal, meta=meta)
    return hashed.shuffle(_HASH, npartitions=count, ignore_index=True)[list(frame.columns)]


def _with_hash(rows: pd.DataFrame, keys: Sequence[str], nulls_equal: bool) -> pd.DataFrame:
    return rows.assign(**{_HASH: hash_keys(rows, keys, nulls_equal)})


def _meta_of(left: pd.DataFrame, right: pd.DataFrame, options: Mapping[str, Any]) -> pd.DataFrame:
    """Return a frame with no rows, in dtypes that hold any partition's. Bad arguments are refused here."""
    meta = _joined(left, right, options, "cpu")
    keeps_left, keeps_right = (options["how"] in (side, "full") for side in ("left", "right"))
    partners = dict(zip(options.get("on", ()), options.get("right_on", ()), strict=True))
    for name in meta.columns:
        if name not in left.columns:
            may_be_null = keeps_left
        elif name not in partners:
            may_be_null = keeps_right
        else:
            dtypes = left[name].dtype, right[partners[name]].dtype
            if _is_unknown_category(dtypes[0]) or dtypes[0] == np.dtype(object):
                meta[name] = left[name].array
            may_be_null = keeps_right and not all(map(_holds_no_null, dtypes))
            if keeps_right and isinstance(meta[name].dtype, pd.CategoricalDtype) and dtypes[0] != dtypes[1]:
                meta[name] = clear_known_categories(meta[name])
        if may_be_null and _holds_no_null(meta[name].dtype):
            meta[name] = pd.array(meta[name].to_numpy())
    return meta


def _join_partition(
    left: pd.DataFrame,
    right: pd.DataFrame,
    options: Mapping[str, Any],
    dtypes: Mapping[str, Any],
    backend: str | None,
) -> pd.DataFrame:
    rows = _joined(left, right, options, backend_here(backend))
    # These change no value, even where the meta is only a guess.
    for name, wanted in dtypes.items():
        found = rows[name].dtype
        if isinstance(wanted, pd.CategoricalDtype):
            values = rows[name].astype("category")
            rows[name] = (
                values.cat.remove_categories(UNKNOWN_CATEGORIES) if _is_unknown_category(found) else values
            )
        elif _holds_no_null(found) and not _holds_no_null(wanted):
            rows[name] = pd.array(rows[name].to_numpy())
    return rows


def _joined(
    left: pd.DataFrame, right: pd.DataFrame, options: Mapping[str, Any], backend: str | None
) -> pd.DataFrame:
    sides = _as_input(left, options.get("on", ())), _as_input(right, options.get("right_on", ()))
    return join_tables(*sides, **options, backend=backend).to_pandas()


def _as_input(rows: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Drop the index. Keys with no rows and no known type become objects, which take the other side's."""
    untyped = {name: object for name in keys if rows.empty and _is_unknown_category(rows[name].dtype)}
    return (rows.astype(untyped) if untyped else rows).reset_index(drop=True)


def _is_unknown_category(dtype: Any) -> bool:
    return isinstance(dtype, pd.CategoricalDtype) and UNKNOWN_CATEGORIES in dtype.categories


def _holds_no_null(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iub"
