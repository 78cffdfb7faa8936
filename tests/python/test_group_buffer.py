import struct

import numpy as np
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")


def initialised(layout):
    buffer = np.asarray(cw.init_group_buffer(layout)).tobytes()
    assert len(buffer) == layout.size_bytes
    return buffer


def test_row_wise():
    layout = cw.GroupLayout.row_wise(entries=2, key_count=3, key_width=4, initial_values=[0, -5])
    assert (layout.key_offset(2), layout.slot_offset(1, entry=1), layout.row_bytes) == (8, 56, 32)
    assert initialised(layout) == 2 * struct.pack("<3i4x2q", *[2**31 - 1] * 3, 0, -5)


def test_keyless():
    layout = cw.GroupLayout.keyless(entries=3, lanes=32, initial_values=[1, 2])
    assert layout.slot_offset(0, entry=1, lane=2) == 544
    assert initialised(layout) == 96 * struct.pack("<2q", 1, 2)


@pytest.mark.parametrize(("padded", "slots"), [(True, "3i4x3b5x3q"), (False, "3i3b3q")])
def test_columnar(padded, slots):
    layout = cw.GroupLayout.columnar(3, [2, 2], [4, 0, 1, 8], [7, -1, 9], padded=padded)
    assert layout.slot_offset(1) is None
    assert initialised(layout) == struct.pack(
        f"<3h2x3h2x{slots}", *[2**15 - 1] * 6, 7, 7, 7, -1, -1, -1, 9, 9, 9
    )


def test_out_may_be_longer_but_not_shorter():
    layout = cw.GroupLayout.keyless(1, 1, [3])
    out = bytearray(b"x" * 10)
    cw.init_group_buffer(layout, out=memoryview(out)[1:])
    assert out == b"x" + struct.pack("<q", 3) + b"x"
    with pytest.raises(ValueError, match="out"):
        cw.init_group_buffer(layout, out=bytearray(7))


def test_bad_layouts_are_refused():
    with pytest.raises(ValueError, match="3"):
        cw.GroupLayout.row_wise(1, 1, 3, [])
    with pytest.raises(OverflowError):
        cw.GroupLayout.keyless(2**62, 32, [0])
