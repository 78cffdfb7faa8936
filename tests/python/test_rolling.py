import math

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

ROWS = 150
RANDOM = np.random.default_rng(2)
VALUES = [None if RANDOM.random() < 0.2 else int(RANDOM.integers(-99, 99)) for _ in range(ROWS)]
ORACLES = {"count": len, "sum": sum, "mean": lambda rows: sum(rows) / len(rows), "min": min, "max": max}


def by_loop(agg, preceding, following, min_periods):
    results = []
    for row in range(ROWS):
        first, end = max(row - preceding[row] + 1, 0), max(row + following[row] + 1, 0)
        window = [value for value in VALUES[first:end] if value is not None]
        results.append(ORACLES[agg](window) if len(window) >= min_periods else None)
    return [pytest.approx(result, rel=1e-14) if isinstance(result, float) else result for result in results]


@pytest.mark.parametrize("agg", ORACLES)
@pytest.mark.parametrize(
    ("preceding", "following", "min_periods"), [(4, 0, 3), (40, -3, 1), (2**63 - 1, 2, 1)]
)
def test_fixed_windows(agg, preceding, following, min_periods):
    result = cw.rolling(VALUES, agg, preceding=preceding, following=following, min_periods=min_periods)
    assert result.to_pylist() == by_loop(agg, [preceding] * ROWS, [following] * ROWS, min_periods)
    assert result.null_count == result.to_pylist().count(None)


@pytest.mark.parametrize("agg", ORACLES)
def test_per_row_windows(agg):
    preceding, following = RANDOM.integers(-3, 40, ROWS, np.int16), RANDOM.integers(-3, 5, ROWS).tolist()
    result = cw.rolling(VALUES, agg, preceding=preceding, following=following)
    assert result.to_pylist() == by_loop(agg, preceding.tolist(), following, 1)


def test_a_value_that_has_left_leaves_no_trace():
    assert cw.rolling([1e300, math.nan, 1.0, 2.0], "sum", np.int32(2))[-1] == 3.0
    assert cw.rolling([1.0, math.nan, math.nan], "sum", 2, nan_as_null=True).to_pylist() == [1.0, 1.0, None]


def test_nothing_gives_nothing():
    assert cw.rolling([], "mean", []).to_pylist() == []
    assert cw.rolling([None, None], "sum", 2, min_periods=0).to_pylist() == [0, 0]


def test_out_takes_nulls_only_with_a_bitmap():
    out = np.zeros(3)
    cw.rolling([1.0, 2.0, 4.0], "sum", 2, out=out)
    assert out.tolist() == [1.0, 3.0, 6.0]
    with pytest.raises(ValueError, match="null"):
        cw.rolling([1.0, 2.0, 4.0], "sum", 2, min_periods=2, out=out)
    nullable = cw.empty(3, pa.float64(), nullable=True)
    cw.rolling([1.0, 2.0, 4.0], "sum", 2, min_periods=2, out=nullable)
    assert nullable.to_pylist() == [None, 3.0, 6.0]


@pytest.mark.parametrize(
    ("error", "words", "options"),
    [
        (TypeError, "preceding", {}),
        (TypeError, "preceding", {"preceding": 2.5}),
        (TypeError, "preceding", {"preceding": "2h"}),
        (OverflowError, "following", {"preceding": 1, "following": 2**63}),
        (ValueError, "preceding", {"preceding": [1, 2]}),
        (ValueError, "preceding", {"preceding": [1, None, 2]}),
        (ValueError, "min_periods", {"preceding": 1, "min_periods": -1}),
    ],
)
def test_bad_windows_are_named(error, words, options):
    with pytest.raises(error, match=words):
        cw.rolling([1, 2, 3], "sum", **options)
