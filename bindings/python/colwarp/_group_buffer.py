"""The tables that a query engine's generated code aggregates into."""

from . import _native
from ._call import Call, ColumnLike
from ._column import Column
from ._native import GroupLayout


def init_group_buffer(
    layout: GroupLayout, *, out: ColumnLike | None = None, backend: str | None = None
) -> Column:
    """Return an empty group buffer, as a uint8 column of `layout.size_bytes` rows.

    A key starts as the signed maximum of its width, a slot as its initial value, and padding as zero.
    `out` is uint8 memory that is at least as long; bytes past the layout are left alone.
    """
    if not isinstance(layout, GroupLayout):
        raise TypeError(f"init_group_buffer: layout is a {type(layout).__name__}, but must be a GroupLayout")
    call = Call("init_group_buffer", backend, {}, {"out": out})
    return call.run(lambda out: _native.init_group_buffer(call.context, layout, out))
