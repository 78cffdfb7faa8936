"""The FAA's wildlife strikes: many ties, text keys and missing speeds, against pyarrow and pandas."""

import datetime

import numpy as np
import pandas
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

DATE, SPEED, COST, STATE = "Flight Date", "Speed IAS in knots", "Cost Total $", "Origin State"


@pytest.fixture
def strikes(shared_data):
    small_chunks = pyarrow.csv.ReadOptions(block_size=2**18)
    return pyarrow.csv.read_csv(shared_data / "data/birdstrikes.csv", small_chunks)


def options_for(keys):
    return {"by": list(keys), "descending": [direction == "descending" for direction in keys.values()]}


@pytest.mark.parametrize(
    "keys",
    [
        {SPEED: "descending"},
        {"Wildlife Species": "ascending"},
        {STATE: "descending", SPEED: "ascending", COST: "descending", DATE: "descending"},
    ],
    ids=", ".join,
)
def test_sorts_agree_with_pyarrow(strikes, keys):
    assert pa.table(cw.sort(strikes, **options_for(keys))).equals(strikes.sort_by(list(keys.items())))


def test_nulls_come_first_when_asked(strikes):
    marked = strikes.append_column("known", strikes[SPEED].is_valid())
    expected = pc.sort_indices(marked, [(STATE, "ascending"), ("known", "ascending"), (SPEED, "descending")])
    order = cw.argsort(strikes, [False, True], "first", by=[STATE, SPEED])
    assert order.to_pylist() == expected.to_pylist()


def test_sorted_parts_merge_into_the_sorted_whole(strikes):
    keys = {"Airport Name": "ascending", SPEED: "descending"}
    parts = [
        cw.sort(strikes[start : start + 3_001], **options_for(keys)) for start in range(0, 10_000, 3_001)
    ]
    assert pa.table(cw.merge_tables(parts, **options_for(keys))).equals(strikes.sort_by(list(keys.items())))


def test_filter_agrees_with_pyarrow(strikes):
    is_fast = pc.greater(strikes[SPEED], 150)
    assert pa.table(cw.filter(strikes, is_fast)).equals(strikes.filter(is_fast))


def test_costs_by_state_agree_with_pandas(strikes):
    table, groups = cw.sort(strikes, by=STATE), strikes.to_pandas().groupby(STATE)[COST]
    offsets = [*cw.lower_bound(table[STATE], groups.sum().index), len(table)]
    assert cw.reduce_segments(table[COST], offsets, "sum").to_pylist() == groups.sum().tolist()
    running = groups.cumsum().to_numpy()[np.asarray(cw.argsort(strikes[STATE]))]
    np.testing.assert_array_equal(cw.scan(table[COST], "sum", offsets=offsets), running)


def test_the_file_is_sorted_by_date_alone(strikes):
    cw.check_sorted(strikes, by=DATE)
    rows = list(zip(strikes[DATE].to_pylist(), strikes[STATE].to_pylist(), strict=True))
    first = next(row for row in range(1, len(rows)) if rows[row] < rows[row - 1])
    with pytest.raises(ValueError, match=rf"row {first}\b"):
        cw.check_sorted(strikes, by=[DATE, STATE])


@pytest.mark.parametrize("direction", ["backward", "forward", "nearest"])
@pytest.mark.parametrize("by", [None, STATE, ["Airport Name", "Time of day"]], ids=str)
def test_asof_joins_agree_with_pandas(strikes, direction, by):
    frame = strikes.to_pandas(date_as_object=False)
    is_small = frame["Wildlife Size"] == "Small"
    left, right = frame[is_small], frame[~is_small].assign(row=range((~is_small).sum()))
    for tolerance in (None, datetime.timedelta(days=3, hours=5)):
        for exact in (True, False):
            options = {"on": DATE, "by": by, "direction": direction, "tolerance": tolerance}
            expected = pandas.merge_asof(left, right, allow_exact_matches=exact, **options)["row"]
            np.testing.assert_array_equal(
                cw.asof_join(left, right, allow_exact_matches=exact, **options), expected
            )
