"""Reading the two sides of a join, whose keys may differ in name and type."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

from . import _carried, _native, _sources, _types
from ._backends import HOST
from ._call import Call, ColumnLike
from ._column import Column
from ._labels import label_of
from ._sources import Chunks
from ._table_call import ColumnOrTable, Columns, opened

PairingKind: TypeAlias = Literal["inner", "left", "right", "full", "cross"]
FilteringKind: TypeAlias = Literal["semi", "anti"]
JoinKind: TypeAlias = PairingKind | FilteringKind

KINDS: dict[str, _native.JoinKind] = dict(_native.JoinKind.__members__)
FILTERING_KINDS = ("semi", "anti")


class JoinCall(Call):
    """A call that compares keys by exact value, so that a list need not fit the other side's type."""

    def read_keys(self, pairs: Iterable[tuple[str, str]]) -> dict[str, _native.Column]:
        """Return pairs of inputs that are compared, each once. A list is read beside its partner."""
        keys: dict[str, _native.Column] = {}
        for pair in pairs:
            beside = None
            for name in sorted(pair, key=self._lack_of_type):
                if name not in keys:
                    keys[name] = self.read_key(name, beside)
                beside = keys[name].type
        return keys

    def read_key(self, name: str, beside: _native.DataType | None = None) -> _native.Column:
        """Return a key. A list takes the type `beside` if that holds its values, and else its own."""
        source = self._sources[name]
        if not isinstance(source, list):
            self.refuse_carried(name, "which cannot be a key")
            return self.read(name)
        if beside is None or beside == _types.NULL:
            return self.read(name) if _has_values(source) else self.read(name).as_type(_types.NULL)
        try:
            return self.read(name, beside)
        except TypeError:
            # float64's 0.1 equals neither float32's nor the decimal, and would miss them in silence.
            has_fractions = beside.value_type.is_float or beside.value_type.is_decimal
            if has_fractions and any(isinstance(value, float) for value in source):
                raise
            return self.read(name)

    def refuse_carried(self, name: str, reason: str) -> None:
        """Refuse an input whose values stay with pyarrow."""
        source = self._sources[name]
        if not isinstance(source, list) and (carried := source.label.carried):
            raise TypeError(f"{self.operation}: {name} is {carried.values.type}, {reason}")

    def table_of(
        self, arguments: Iterable[str], read: Mapping[str, _native.Column], names: Iterable[str] = ()
    ) -> _native.Table:
        """Return inputs of one length as a table. Those in `read` have been read already."""
        columns = {each: read[each] if each in read else self.read(each) for each in arguments}
        first, model = next(iter(columns.items()))
        for argument, column in columns.items():
            if column.size != model.size:
                raise ValueError(
                    f"{self.operation}: {argument} has {column.size} rows, but {first} has {model.size}"
                )
        return _native.Table(list(columns.values()), list(names))

    def finish_rows(
        self, rows: tuple[_native.Column, _native.Column], how: str
    ) -> tuple[Column, Column] | Column:
        """Return the left and right row numbers, or for a join that only filters the left ones."""
        left, right = rows
        return self.finish(left) if how in FILTERING_KINDS else (self.finish(left), self.finish(right))

    def _lack_of_type(self, name: str) -> int:
        source = self._sources[name]
        if not isinstance(source, list):
            return 0
        if not _has_values(source):
            return 3
        return 2 if any(isinstance(value, float) for value in source) else 1


def keys_in(operation: str, argument: str, keys: ColumnOrTable) -> tuple[dict[str, ColumnLike], list[str]]:
    """Return a column, or those of a table, by their names in errors; and a table's own names."""
    found = opened(operation, argument, keys, with_index=False)
    if not isinstance(found, Columns):
        return {argument: found}, []
    return {f"{argument}[{name!r}]": column for name, column in found.items()}, list(found)


def movable(column: ColumnLike) -> ColumnLike:
    """Return a column in a form whose rows the extension can move."""
    column = _sources.keeping_null_type(_sources.exported(column))
    if not (isinstance(column, Chunks) and _carried.must_be_carried(column.field.type)):
        return column
    [numbers], carried = _carried.carry([column.values])
    return _sources.Source(
        HOST,
        lambda context: _native.import_array(context, *numbers.__arrow_c_array__()),
        label=label_of(column.field)._replace(carried=carried),
    )


def _has_values(rows: Iterable[object]) -> bool:
    return any(value is not None for value in rows)
