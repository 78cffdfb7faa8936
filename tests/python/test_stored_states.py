"""States of format version 1, which every release must go on reading. The samples never change."""

import base64
import os
import random
import struct
import zlib

import pyarrow as pa
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

# Of the float64 values 1e100, 1.5, null, -1e100 and 4.
SUM = """
eNpzDnd0ZmRgYGBkAJEgwMPMAWX9hwIQmxUqxsIwmIAYw3ABcxysrlUt/W0NAI+sDZE=
"""
ARGMAX = """
eNpzDnd0ZmRgYOBgAJEgwMPMAWX9hwIQmxUqxsIwCkgBtYenqK713BRCSN2TNWzin3tbewE6pxF1
"""
# Of 1, 3 and null.
VAR = """
eNpzDnd0ZmRgYOBkAJEgwMPMAWX9hwIQmxkqxsQwCigHH+xRaQYHo+ID/Rn8ga0AtugPHQ==
"""
# Of the first values in three groups, and for var of 1, 2, 9, 3 and 5. It holds a state of the C++ class.
GROUPED = """
eNrNVL9Lw0AUfuclNUqgUasW7CCig+Dgf2DFoQqCDoKOBi2hYKwk9dcgOLm5+Qc4iYsgTo4FF2dxcPQ/cHEQB+u75F29nLFWQfCD
5O679933Xl6Sm1kuLTIAyA71ZxuIPSQOCHSDDRkwwcIZghnIAZmFd4Pu8VXAPZc4rsg19MEN/Tmc52lN5BC+HK/1YB+e3xqNiViX
cRQd0FiplX0xL6BmSfErKH45mq9VavtCO4u6w1hrtvLcQs15rLOFx7DimY+eHMD1vKDsubVyCHCK2oc2fG9R42BVFvatM+qWQ71k
fY5Su0AGLy+obm+FYs2I1kX/H1j8XAI2DNAbsCM34EaUe1KaYKV5jBj0jibo3TH4QA98DUcbz3g8XvOkTnKLeF2LS14g/kh8kPiL
ppdc5rWMZFxym3jeSOYf1vSSS79JLa5zgU6tT5DCM9/EO76JfwXZ55nl0nS0x6QAV4xFcs5l5Q2CnsZs7klKTCZVNrdSBHc4HrO4
pTytxlX4N2A/WG0HvHVrBIrUFtmag5uTsYu5q/t2S43dnqaaX/Tfp6RfoN48YH6fkv8sZVGm7JKB9O82LaWynODJFCPF1iXkPsWz
TUHq/5FWCtPG8cPR3tfTI+0s4DS36bzpU865cNv3K5tu4Pnu3oYb1nbcIKjuhqnnhaGcZ/MV310IN6r6Q8hq3wEgUcRc
"""


def unpacked(sample):
    return zlib.decompress(base64.b64decode(sample))


@pytest.mark.parametrize(
    ("sample", "more", "before", "after"),
    [(SUM, 0.25, 5.5, 5.75), (ARGMAX, 1e101, 0, 5), (VAR, 5.0, 2, 4)],
    ids=["sum", "argmax", "var"],
)
def test_an_accumulator(sample, more, before, after):
    loaded = cw.Accumulator.from_state(unpacked(sample))
    assert loaded.result() == before
    loaded.update([more])
    assert loaded.result() == after


def test_a_grouped_accumulator():
    loaded = cw.GroupedAccumulator.from_state(unpacked(GROUPED))
    loaded.update(
        {"city": ["Lima"], "dry": [False]}, {name: [7] for name in ("sum", "min", "argmax", "last", "var")}
    )
    assert loaded.result().to_pydict() == {
        "city": ["Oslo", None, "Lima"],
        "dry": [True, None, False],
        "sum": [1.5, None, 11.0],
        "min": [-1e100, None, 4.0],
        "argmax": [0, None, 5],
        "last": [-1e100, None, 7.0],
        "var": [1.0, None, 2.0],
        "rows": [3, 1, 2],
    }


def sealed(body, version=1):
    return struct.pack("<4sII", b"CWGP", version, zlib.crc32(body)) + body


def test_a_cut_damaged_or_newer_grouped_state_is_refused():
    state = unpacked(GROUPED)
    for at in range(len(state)):
        reason = "not that of" if at < 4 else "format version" if at < 8 else "damaged"
        with pytest.raises(ValueError, match=reason):
            cw.GroupedAccumulator.from_state(state[:at] + bytes([state[at] ^ 1]) + state[at + 1 :])
        with pytest.raises(ValueError, match="not that of" if at < 12 else "cut short"):
            cw.GroupedAccumulator.from_state(state[:at])
    with pytest.raises(ValueError, match="version 2"):
        cw.GroupedAccumulator.from_state(sealed(state[12:], version=2))


@pytest.mark.parametrize(
    ("place", "name", "value", "reason"),
    [
        (0, "groups", None, "its table has"),
        (1, "aggregates", ["sum"], "1 names for 6 aggregates"),
        (1, "aggregates", ["sum"] * 6, "a repeat"),
        (2, "city", ["Oslo"], "a code without its text"),
        (2, "city", ["Oslo", "Oslo", "Lima"], "a repeat"),
        (2, "city", ["Oslo", None], "a null"),
        (2, "sum", ["Oslo", "Lima"], "a repeat"),
        (3, "dry", [True], "has text"),
    ],
)
def test_a_grouped_state_whose_parts_disagree_is_refused(place, name, value, reason):
    table = pa.ipc.open_stream(unpacked(GROUPED)[12:]).read_all()
    table = table.set_column(place, name, pa.array([value], table.schema.types[place]))
    with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table)
    with pytest.raises(ValueError, match=f"from_state: state .*{reason}"):
        cw.GroupedAccumulator.from_state(sealed(sink.getvalue().to_pybytes()))


def test_a_mutated_grouped_state_with_a_right_checksum_is_refused_or_works():
    seed = os.environ.get("COLWARP_TEST_SEED") or str(random.getrandbits(32))
    print(f"COLWARP_TEST_SEED={seed}")
    draw, refusals = random.Random(seed), []
    for _ in range(150):
        body = bytearray(unpacked(GROUPED)[12:])
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(body))
            body[at] = draw.choice([0, 1, 255, body[at] ^ 1 << draw.randrange(8), draw.randrange(256)])
        if draw.random() < 0.1:
            del body[draw.randrange(len(body)) :]
        try:
            loaded = cw.GroupedAccumulator.from_state(sealed(bytes(body)))
        except ValueError as error:
            refusals.append(str(error))
            continue
        loaded.merge(cw.GroupedAccumulator.from_state(loaded.state()))
        assert pa.table(loaded.result()).num_rows == 3
    assert refusals
    assert [each for each in refusals if not each.startswith("from_state: state ")] == []
