"""Aggregates with their inputs and options, and the keys that group them."""

import numbers
from collections.abc import Mapping, Sized
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._arguments import choice, int64, text
from ._call import Call, ColumnLike
from ._table_call import opened

Interpolation: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]

Aggregations: TypeAlias = Mapping[str, tuple[ColumnLike, str] | tuple[ColumnLike, str, Mapping[str, Any]]]
"""For each result's name, `(x, agg)` or `(x, agg, options)`, with any of other, ddof, q and interpolation."""

Keys: TypeAlias = Any
"""A column, a list of columns, or a table."""

PICKS = ("min", "max", "first", "last")

_INTERPOLATIONS = _native.Interpolation.__members__
_PROTOCOLS = ("__arrow_c_array__", "__arrow_c_device_array__", "__arrow_c_stream__", "__dlpack__")


class Aggregation(NamedTuple):
    """One aggregate as the caller gave it. `label` names its column in errors."""

    label: str
    x: ColumnLike
    agg: str
    other: ColumnLike | None = None
    ddof: int = 1
    q: float = 0.5
    interpolation: Interpolation = "linear"

    def inputs(self) -> dict[str, ColumnLike]:
        """Return its columns by name, for a Call."""
        return {self.label: self.x} | ({} if self.other is None else {self._other_label(): self.other})

    def native(self, call: Call, values: _native.Column | None = None) -> _native.Aggregation:
        """Return it as the extension takes it, with `values` if those have been read already."""
        return _native.Aggregation(
            call.read(self.label) if values is None else values,
            text(call.operation, "agg", self.agg),
            None if self.other is None else call.read(self._other_label()),
            *self.parameters(call.operation),
        )

    def parameters(self, operation: str) -> tuple[int, float, _native.Interpolation]:
        """Return ddof, q and the interpolation as the extension takes them."""
        return (
            int64(operation, "ddof", self.ddof),
            real(operation, "q", self.q),
            choice(operation, "interpolation", self.interpolation, _INTERPOLATIONS),
        )

    def origins(self) -> list[str]:
        """Return its input's name if its result is one of that input's rows."""
        return origins_of(self.agg, self.label)

    def _other_label(self) -> str:
        return "other" if self.label == "x" else f"other of {self.label}"


def parse_aggregations(operation: str, wanted: Aggregations) -> dict[str, Aggregation]:
    """Return each result's aggregate by name."""
    if not isinstance(wanted, Mapping):
        raise TypeError(f'{operation}: aggregates must be a dict such as {{"total": (x, "sum")}}')
    parsed = {}
    for name, spec in wanted.items():
        label = f"aggregates[{text(operation, 'the name of an aggregate', name)!r}]"
        options = spec[2] if isinstance(spec, tuple | list) and len(spec) == 3 else {}
        if not (isinstance(spec, tuple | list) and len(spec) in (2, 3) and isinstance(options, Mapping)):
            raise TypeError(f"{operation}: {label} must be (x, agg) or (x, agg, a dict of options)")
        text(operation, f"agg of {label}", spec[1])
        if unknown := options.keys() - Aggregation._field_defaults:
            raise TypeError(
                f"{operation}: {label} has the option {unknown.pop()!r}, "
                f"which is not one of {', '.join(Aggregation._field_defaults)}"
            )
        parsed[name] = Aggregation(label, spec[0], spec[1], **options)
    return parsed


def origins_of(agg: str, argument: str = "x") -> list[str]:
    """Return the input's name if the aggregate's result is one of that input's rows."""
    return [argument] if agg in PICKS else []


def named_columns(operation: str, argument: str, value: Keys | None) -> dict[str, ColumnLike]:
    """Return a column, a list of columns or a table as columns, by their names in errors."""
    if value is None:
        return {}
    if isinstance(value, str):
        raise TypeError(f"{operation}: {argument} is {value!r}, but must be the column itself, not its name")
    if isinstance(value, list | tuple) and value and all(map(is_column, value)):
        return {f"{argument}[{i}]": each for i, each in enumerate(value)}
    value = opened(operation, argument, value, with_index=False)
    return (
        {f"{argument}[{name!r}]": each for name, each in value.items()}
        if isinstance(value, dict)
        else {argument: value}
    )


def is_column(value: object) -> bool:
    """Return whether an argument has rows, rather than being one value."""
    if isinstance(value, int | str | bytes) or getattr(value, "ndim", None) == 0:
        return False
    return isinstance(value, Sized) or any(hasattr(value, protocol) for protocol in _PROTOCOLS)


def real(operation: str, name: str, value: object) -> float:
    """Return an argument that must be a number."""
    if not isinstance(value, (float, numbers.Real)):
        raise TypeError(f"{operation}: {name} is {value!r}, but must be a number")
    return float(value)
