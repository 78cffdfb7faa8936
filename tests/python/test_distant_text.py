"""An expression's text comes from several buffers, which may lie anywhere in memory."""

import ctypes
import mmap

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw


def text_between_guards(region, offset, letter):
    """Return a page of the region as rows of 64 bytes. The pages around it cannot be read."""
    address = np.frombuffer(region, np.uint8).ctypes.data + offset
    access = mmap.PROT_READ | mmap.PROT_WRITE
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), mmap.PAGESIZE, access) == 0
    ctypes.memset(address, ord(letter), mmap.PAGESIZE)
    offsets = np.arange(0, mmap.PAGESIZE + 1, 64, dtype=np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.foreign_buffer(address, mmap.PAGESIZE, region)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


@pytest.mark.parametrize("names", ["ab", "ba"])
@pytest.mark.parametrize("gibibytes", [1, 3])
def test_text_is_read_within_its_own_buffer(backend, names, gibibytes):
    region = mmap.mmap(-1, 4 << 30, flags=mmap.MAP_PRIVATE, prot=0)
    table = {
        "a": text_between_guards(region, mmap.PAGESIZE, "a"),
        "b": text_between_guards(region, gibibytes << 30, "b"),
    }
    first, second = names
    for parity in (0, 1):
        table["takes_first"] = np.arange(len(table["a"])) % 2 == parity
        chosen = cw.when(cw.col("takes_first")).then(cw.col(first)).otherwise(cw.col(second))
        expected = [64 * (first if takes_first else second) for takes_first in table["takes_first"]]
        assert cw.evaluate(table, chosen).to_pylist() == expected
