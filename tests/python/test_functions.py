import dataclasses

import numpy as np
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

WEIGHTED = cw.WindowFunction(
    """
    double weighted(colwarp::window_view<double> price, colwarp::window_view<long> volume, float fee) {
      double paid = 0, bought = 0;
      for (long i = 0; i < price.size; ++i) {
        if (!price.is_valid(i)) continue;
        paid += price[i] * volume[i];
        bought += volume[i];
      }
      return paid / bought + fee;
    }""",
    "weighted",
    parameters=[np.float32(0.5)],
)

DIGITS = cw.Aggregator(
    """
    struct digits {
      int base;
      struct state { long value, scale; };
      state identity() const { return {0, 1}; }
      state lift(long digit) const { return {digit, base}; }
      state combine(state a, state b) const { return {a.value * b.scale + b.value, a.scale * b.scale}; }
      long finish(state all) const { return all.value; }
    };""",
    "digits",
    result="int64",
    parameters=[10],
)


def test_a_window_function_of_two_columns():
    price, volume = [2.0, None, None, 8.0, 4.0], [1, 9, 9, 1, 3]
    assert cw.rolling([price, volume], WEIGHTED, 2).to_pylist() == [2.5, 2.5, None, 8.5, 5.5]
    free = dataclasses.replace(WEIGHTED, parameters=[np.float32(0)])
    assert cw.rolling({"price": price, "volume": volume}, free, 2).to_pylist() == [2, 2, None, 8, 5]


def test_an_aggregator_in_rolling_scan_and_reduce():
    digits = [1, 2, None, 3]
    assert cw.rolling(digits, DIGITS, 3).to_pylist() == [1, 12, 12, 23]
    assert cw.scan(digits, DIGITS).to_pylist() == [1, 12, None, 123]
    assert cw.reduce(digits, dataclasses.replace(DIGITS, parameters=[100])) == 10203


def test_errors():
    with pytest.raises(ValueError, match=r"(?s)<source>.2.*missing"):
        cw.rolling([1.0], cw.WindowFunction("\nint x = missing;", "f"), 2)
    with pytest.raises(TypeError, match=r"parameters\[0\]"):
        cw.reduce([1], dataclasses.replace(DIGITS, parameters=["ten"]))
    with pytest.raises(ValueError, match=r"(?s)columns are int64\b.*a parameter for each"):
        cw.reduce([1], dataclasses.replace(DIGITS, parameters=[]))
    with pytest.raises(ValueError, match="signature"):
        cw.rolling([1], cw.WindowFunction("", "f", signature="numba"), 2)
