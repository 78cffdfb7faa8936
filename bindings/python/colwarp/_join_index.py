"""The right side of a join, hashed once for many batches of left rows."""

from typing import Literal, NoReturn, overload

from . import _native, _types
from ._arguments import choice, flag
from ._call import Call, ColumnLike
from ._column import Column
from ._join_call import KINDS, FilteringKind, JoinCall, keys_in
from ._table_call import ColumnOrTable

_PROBE_KINDS = {how: KINDS[how] for how in ("inner", "left", "semi", "anti")}


class JoinIndex:
    """Keys that stay hashed on their device. Any number of threads may probe it at once."""

    def __init__(
        self, right_keys: ColumnOrTable, nulls_equal: bool = False, *, backend: str | None = None
    ) -> None:
        """Hash a column, or the columns of a table. The caller may change or drop them afterwards."""
        nulls_equal = flag("JoinIndex", "nulls_equal", nulls_equal)
        inputs, names = keys_in("JoinIndex", "right_keys", right_keys)
        call = JoinCall("JoinIndex", backend, inputs)
        keys = call.table_of(inputs, {name: call.read_key(name) for name in inputs}, names)
        self._context, self._types = call.context, [each.type for each in keys.columns]
        self._index = _native.JoinIndex.create(call.context, keys, nulls_equal)
        call.finish_without_result()

    @overload
    def probe(
        self,
        left_keys: ColumnOrTable,
        how: Literal["inner", "left"] = "inner",
        *,
        marks: "JoinMarks | None" = None,
    ) -> tuple[Column, Column]: ...
    @overload
    def probe(
        self, left_keys: ColumnOrTable, how: FilteringKind, *, marks: "JoinMarks | None" = None
    ) -> Column: ...
    def probe(
        self, left_keys: ColumnOrTable, how: str = "inner", *, marks: "JoinMarks | None" = None
    ) -> tuple[Column, Column] | Column:
        """Return `join_indices` of one batch, whose rows count from 0.

        For a right or full join over batches, probe each as "inner" or "left" with the same `marks`, and then
        add the rows of `marks.unmatched()`.
        """
        operation = "JoinIndex.probe"
        if isinstance(how, str) and how in ("right", "full"):
            raise ValueError(
                f"{operation}: how is {how!r}, which one batch cannot answer; "
                'probe as "inner" or "left" with marks=index.marks(), and add marks.unmatched() at the end'
            )
        kind = choice(operation, "how", how, _PROBE_KINDS)
        if not (marks is None or isinstance(marks, JoinMarks)):
            raise TypeError(f"{operation}: marks is {marks!r}, but must come from index.marks()")
        inputs, names = keys_in(operation, "left_keys", left_keys)
        call = JoinCall(operation, self._context, inputs)
        # The extension refuses another number of keys.
        keys = {name: call.read_key(name, each) for name, each in zip(inputs, self._types, strict=False)}
        held = None if marks is None else marks._marks
        return call.finish_rows(
            self._index.probe(self._context, call.table_of(inputs, keys, names), kind, held), how
        )

    def marks(self) -> "JoinMarks":
        """Return a new record of which right rows have matched, with none so far."""
        return JoinMarks(self)

    def size_bytes(self) -> int:
        """Return the memory that it holds on its device."""
        return self._index.size_bytes()

    def __len__(self) -> int:
        """Return the number of right rows."""
        return self._index.rows()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a JoinIndex cannot be pickled; pickle its keys, and build it again")

    def __repr__(self) -> str:
        keys = ", ".join(map(_types.name_of, self._types))
        return f"<colwarp.JoinIndex, {len(self)} rows on {self._context.backend}: {keys}>"


class JoinMarks:
    """Which rows of a JoinIndex have matched so far. Threads may add to it at once."""

    def __init__(self, index: JoinIndex) -> None:
        """Start with no row marked, as `index.marks()` does."""
        if not isinstance(index, JoinIndex):
            raise TypeError(f"JoinMarks: index is a {type(index).__name__}, but must be a JoinIndex")
        self._context, self._marks = index._context, index._index.marks(index._context)

    def mark(self, right_rows: ColumnLike) -> None:
        """Mark rows by number, such as those of the pairs that pass a further test. Nulls are skipped."""
        call = Call("JoinMarks.mark", self._context, {"right_rows": right_rows})
        self._marks.mark(self._context, call.read_plain("right_rows"))
        call.finish_without_result()

    def unmatched(self) -> Column:
        """Return the int64 right rows that are not marked, in order."""
        return Column(self._context, self._marks.unmatched(self._context)).wait()
