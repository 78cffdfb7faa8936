"""What every operation does around its call into the extension."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from . import _bools, _labels, _lists, _native, _sources, _types
from ._arguments import blame
from ._backends import DEFAULT_STREAM, HOST, context_for, device_name
from ._column import Column
from ._native import DataType

ColumnLike: TypeAlias = Any
"""Anything with the Arrow PyCapsule protocol or DLPack, or a list."""

OutPair: TypeAlias = tuple[ColumnLike | None, ColumnLike | None]

_Result = TypeVar("_Result")


def pair_of_outputs(operation: str, out: OutPair | None) -> dict[str, ColumnLike]:
    """Return the outputs of an operation on keys and values, by name."""
    if out is None:
        return {}
    if not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError(f"{operation}: out must be a pair, for the keys and the values")
    return {"out[0]": out[0], "out[1]": out[1]}


class Call:
    """One call's arguments, and the context that their devices and `backend` select."""

    def __init__(
        self,
        operation: str,
        backend: str | _native.Context | None,
        inputs: Mapping[str, ColumnLike],
        outputs: Mapping[str, ColumnLike] | None = None,
    ) -> None:
        self.operation = operation
        self._sources: dict[str, _sources.Source | list[Any]] = {}
        by_identity: dict[int, _sources.Source | list[Any]] = {}  # an object that comes twice is read once
        for name, value in list(inputs.items()):  # which keeps each alive, and so its identity its own
            if id(value) not in by_identity:
                by_identity[id(value)] = blame(operation, name, _sources.for_reading, value)
            self._sources[name] = by_identity[id(value)]
        self._read: dict[int, _native.Column] = {}  # by the identity of the source
        self._loaded: dict[str, DataType] = {}
        self._has_output = False
        for name, value in (outputs or {}).items():
            if value is not None:
                self._sources[name] = self._blame(name, _sources.for_writing, value)
                self._has_output = True

        on_device: dict[str, _sources.Source] = {}
        self._side_streams: set[int] = set()
        device = HOST
        for name, source in self._sources.items():
            if not isinstance(source, list) and source.device != HOST:
                device = device if on_device else source.device
                on_device[name] = source
                if source.stream != DEFAULT_STREAM:
                    self._side_streams.add(source.stream)
        self._on_host = not on_device
        self.context = backend if isinstance(backend, _native.Context) else context_for(backend, device)
        for name, source in on_device.items():
            if source.device != self.context.device:
                raise ValueError(
                    f"{operation}: {name} is on {device_name(source.device)}, but the call runs on "
                    f"{device_name(self.context.device)} (backend {self.context.backend})"
                )

    def read(self, name: str, like: DataType | None = None) -> _native.Column:
        """Return an input. A list takes the type `like`, or else its own."""
        return _bools.to_bits(self.context, self._load(name, like))

    def read_as(self, name: str, expected: DataType) -> _native.Column:
        """Return an input whose type is set. For a plain type, a dictionary or an extension is unwrapped."""
        column = self.read(name, expected)
        if expected.has_extension and column.type == expected.without_extension:
            return column.as_type(expected)
        if expected.has_children or expected.has_extension:
            return column
        return _types.plain(self.context, column)

    def read_plain(self, name: str, untyped: DataType = _types.INT64) -> _native.Column:
        """Return indices, offsets or the like. A list with no values takes the type `untyped`."""
        return _bools.to_bits(self.context, self.read_with_byte_booleans(name, untyped))

    def read_with_byte_booleans(self, name: str, untyped: DataType) -> _native.Column:
        """Return an input as `read_plain` does, but leave booleans that are bytes as they are."""
        return _types.plain(self.context, self._load(name, None, untyped))

    def read_alike(self, *names: str) -> list[_native.Column]:
        """Return inputs that are compared or joined. A list takes the type of the first that has one."""
        if len(names) == 1 and not isinstance(self._sources[names[0]], list):
            return [self.read(names[0])]
        lists = {name: source for name in names if isinstance(source := self._sources[name], list)}
        columns = {name: self.read(name) for name in names if name not in lists}
        if not columns:
            texts = [name for name in names if _lists.holds_text(lists[name])]
            if not texts:
                return self._read_lists(lists)
            columns = {name: self.read(name) for name in texts}
        model = next(iter(columns.values()))
        return [columns[name] if name in columns else self._read_beside(name, model) for name in names]

    def destination(self, name: str, *origins: str) -> _native.Column | None:
        """Return an output, if it was given, for the rows of the inputs `origins`."""
        source = self._sources.get(name)
        if not isinstance(source, _sources.Source):
            return None
        for each in origins:
            if each in self._loaded and self._loaded[each].value_type.has_children:
                found = _types.name_of(self._loaded[each])
                raise TypeError(f"{self.operation}: {name} is given, but {found} cannot be written in place")
        return self._blame(name, source.load, self.context)

    def run(self, compute: Callable[[_native.Column | None], _native.Column], *origins: str) -> Column:
        """Return the result of `compute`, which is given the memory of the output named "out"."""
        out = self.destination("out", *origins)
        return self.finish(self._deliver(compute(_direct(out)), out), *origins)

    def run_pair(
        self,
        compute: Callable[..., tuple[_native.Column, _native.Column]],
        key_origins: Sequence[str],
        value_origins: Sequence[str],
    ) -> tuple[Column, Column]:
        """Return the keys and values of `compute`, which is given the memory of `pair_of_outputs`."""
        out_keys = self.destination("out[0]", *key_origins)
        out_values = self.destination("out[1]", *value_origins)
        keys, values = compute(_direct(out_keys), _direct(out_values))
        return (
            self.finish(self._deliver(keys, out_keys), *key_origins),
            self.finish(self._deliver(values, out_values), *value_origins),
        )

    def finish(self, result: _native.Column, *origins: str) -> Column:
        """Return a result, with the caller's next use of the arguments ordered after it.

        It has the metadata of `origins`, the inputs whose rows it holds.
        """
        for stream in self._side_streams:
            result.order_before(stream)
        if self._on_host or self._has_output:
            result.hand_over()
        if not origins:
            return Column(self.context, result)
        return Column(
            self.context, result, _labels.joined([self._label_of(name, result.type) for name in origins])
        )

    def finish_without_result(self) -> None:
        """Order the caller's next use of the arguments after work that has no column to stand for it."""
        if self._side_streams:
            self.context.wait()

    def _label_of(self, name: str, result: DataType) -> _labels.Label:
        source = self._sources[name]
        if isinstance(source, list):
            return _labels.PLAIN
        return source.label if self._loaded[name] == result else source.label.without_dtype()

    def _deliver(self, result: _native.Column, out: _native.Column | None) -> _native.Column:
        """Return `result`, in `out` if the operation could not write there directly."""
        if out is _direct(out):
            return result
        values = _bools.to_bytes(self.context, _types.plain(self.context, result))
        return _native.copy(self.context, values, out)

    def _load(
        self, name: str, like: DataType | None = None, untyped: DataType = _types.FLOAT64
    ) -> _native.Column:
        source = self._sources[name]
        if isinstance(source, list):
            column = self._blame(name, self._read_list, source, like, untyped)
        elif id(source) in self._read:
            column = self._read[id(source)]
        else:
            column = self._read[id(source)] = blame(self.operation, name, source.load, self.context)
        self._loaded[name] = column.type
        return column

    def _read_list(self, values: list[Any], like: DataType | None, untyped: DataType) -> _native.Column:
        array = _lists.infer(values)
        if like is None and not pa.types.is_null(array.type):
            return _native.import_array(self.context, *array.__arrow_c_array__())
        target = (like or untyped).value_type
        schema, rows = _lists.convert(array, target).__arrow_c_array__()
        if target.has_extension:
            schema = _native.export_field(target, {})
        return _native.import_array(self.context, schema, rows)

    def _read_beside(self, name: str, model: _native.Column) -> _native.Column:
        """Return a list in the type of `model`. Of an ordered dictionary, if it has only its categories."""
        column, entries = self.read(name, model.type), model.entries
        if entries is None or not model.type.is_ordered_dictionary:
            return column
        categories, values = (Column(self.context, each).__arrow_array__() for each in (entries, column))
        indices = _lists.positions_in(categories, values, _types.to_arrow(model.type).index_type)
        if indices is None:
            return column
        rows = _native.import_array(self.context, *indices.__arrow_c_array__())
        return _native.encode(self.context, rows, model)

    def _read_lists(self, lists: Mapping[str, list[Any]]) -> list[_native.Column]:
        joined = list(itertools.chain(*lists.values()))
        whole = self._blame(" and ".join(lists), self._read_list, joined, None, _types.FLOAT64)
        edges = itertools.accumulate(map(len, lists.values()), initial=0)
        return [whole.slice(start, end - start) for start, end in itertools.pairwise(edges)]

    def _blame(self, name: str, step: Callable[..., _Result], *arguments: object) -> _Result:
        return blame(self.operation, name, step, *arguments)


def _direct(out: _native.Column | None) -> _native.Column | None:
    """Return `out` if an operation can write to it: not byte booleans, since operations write bits."""
    return None if out is not None and out.type == _types.BYTE_BOOL else out
