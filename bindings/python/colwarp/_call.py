"""What every operation does around its call into the extension."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, TypeVar

import pyarrow as pa

from . import _bools, _lists, _native, _sources, _types
from ._backends import DEFAULT_STREAM, HOST, context_for, device_name
from ._column import Column
from ._native import DataType

ColumnLike: TypeAlias = Any
"""Anything with the Arrow PyCapsule protocol or DLPack, or a list."""

_Result = TypeVar("_Result")

# The errors of other libraries, and what each is raised as once it names the argument.
_BLAMED = {
    OverflowError: OverflowError,
    IndexError: IndexError,
    TypeError: TypeError,
    NotImplementedError: TypeError,
    ValueError: ValueError,
    BufferError: ValueError,
}


def int64(operation: str, name: str, value: Any) -> int:
    """Return an argument as an integer that the extension can take."""
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{operation}: {name} is {value!r}, but must be an integer") from None
    if not -(2**63) <= number < 2**63:
        raise OverflowError(f"{operation}: {name} is {number}, which does not fit in int64")
    return number


def text(operation: str, name: str, value: object) -> str:
    """Return an argument that must be a string."""
    if not isinstance(value, str):
        raise TypeError(f"{operation}: {name} is {value!r}, but must be a string")
    return value


def choice(operation: str, name: str, value: str, options: Mapping[str, _Result]) -> _Result:
    """Return what `value` selects among `options`."""
    if text(operation, name, value) not in options:
        raise ValueError(
            f"{operation}: {name} is {value!r}, but must be one of {', '.join(map(repr, options))}"
        )
    return options[value]


class Call:
    """One call's arguments, and the context that their devices and `backend` select."""

    def __init__(
        self,
        operation: str,
        backend: str | _native.Context | None,
        inputs: Mapping[str, ColumnLike],
        outputs: Mapping[str, ColumnLike] | None = None,
    ) -> None:
        self._operation = operation
        self._sources = {
            name: self._blame(name, _sources.for_reading, value) for name, value in inputs.items()
        }
        self._host_output = False
        for name, value in (outputs or {}).items():
            if value is not None:
                self._sources[name] = source = self._blame(name, _sources.for_writing, value)
                self._host_output |= source.device == HOST

        on_device = {
            name: source
            for name, source in self._sources.items()
            if not isinstance(source, list) and source.device != HOST
        }
        self._on_host = not on_device
        self._side_streams = {source.stream for source in on_device.values()} - {DEFAULT_STREAM}
        device = next((source.device for source in on_device.values()), HOST)
        self.context = backend if isinstance(backend, _native.Context) else context_for(backend, device)
        for name, source in on_device.items():
            if source.device != self.context.device:
                raise ValueError(
                    f"{operation}: {name} is on {device_name(source.device)}, but the call runs on "
                    f"{device_name(self.context.device)} (backend {self.context.backend})"
                )

    def read(
        self, name: str, like: DataType | None = None, untyped: DataType = _types.FLOAT64
    ) -> _native.Column:
        """Return an input. A list takes the type `like`, else its own, else (with no value) `untyped`."""
        source = self._sources[name]
        if isinstance(source, list):
            return self._blame(name, self._read_list, source, like, untyped)
        return _bools.to_bits(self.context, self._blame(name, source.load, self.context))

    def read_alike(self, first: str, second: str) -> tuple[_native.Column, _native.Column]:
        """Return two inputs that need the same type. A list takes that of the other input."""
        one, other = self._sources[first], self._sources[second]
        if not isinstance(one, list):
            column = self.read(first)
            return column, self.read(second, column.type)
        if not isinstance(other, list):
            column = self.read(second)
            return self.read(first, column.type), column
        both = self._blame(f"{first} and {second}", self._read_list, one + other, None, _types.FLOAT64)
        return both.slice(0, len(one)), both.slice(len(one), len(other))

    def destination(self, name: str) -> _native.Column | None:
        """Return an output, if it was given."""
        source = self._sources.get(name)
        return self._blame(name, source.load, self.context) if isinstance(source, _sources.Source) else None

    def run(self, compute: Callable[[_native.Column | None], _native.Column]) -> Column:
        """Return the result of `compute`, which is given the memory of the output named "out"."""
        out = self.destination("out")
        return self.finish(self.deliver(compute(direct(out)), out))

    def deliver(self, result: _native.Column, out: _native.Column | None) -> _native.Column:
        """Return `result`, in `out` if the operation could not write there directly."""
        if out is direct(out):
            return result
        return _native.copy(self.context, _bools.to_bytes(self.context, result), out)

    def finish(self, result: _native.Column) -> Column:
        """Return a result, with the caller's next use of the arguments ordered after it."""
        if self._on_host or self._host_output:
            result.wait()
        else:
            for stream in self._side_streams:
                result.order_before(stream)
        return Column(self.context, result)

    def finish_without_result(self) -> None:
        """Order the caller's next use of the arguments after work that has no column to stand for it."""
        if self._side_streams:
            self.context.wait()

    def _read_list(self, values: list[Any], like: DataType | None, untyped: DataType) -> _native.Column:
        array = _lists.infer(values)
        if like is not None or pa.types.is_null(array.type):
            array = _lists.convert(array, like or untyped)
        return _native.import_array(self.context, *array.__arrow_c_array__())

    def _blame(self, name: str, step: Callable[..., _Result], *arguments: object) -> _Result:
        try:
            return step(*arguments)
        except Exception as error:
            for caught, raised in _BLAMED.items():
                if isinstance(error, caught):
                    reason = str(error).removeprefix("import_arrow: ")
                    raise raised(f"{self._operation}: {name}: {reason}") from error
            raise


def direct(out: _native.Column | None) -> _native.Column | None:
    """Return `out` if an operation can write to it: not byte booleans, since operations write bits."""
    return None if out is not None and out.type == _types.BYTE_BOOL else out
