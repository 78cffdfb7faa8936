import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")


def stable_order(rows, *keys):
    """The order of Python's own stable sort. A key is a list of values, descending and nulls."""
    order = list(range(rows))
    for values, descending, nulls in reversed(keys):
        missing = [row for row in order if values[row] is None]
        present = sorted(
            (r for r in order if values[r] is not None), key=values.__getitem__, reverse=descending
        )
        order = missing + present if nulls == "first" else present + missing
    return order


def random_key(seed, type, rows=700):
    random = np.random.default_rng(seed)
    return pa.array(random.integers(0, 9, rows), mask=random.random(rows) < 0.2).cast(type)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("nulls", ["first", "last"])
@pytest.mark.parametrize("type", ["bool", "int8", "uint64", "float32", "timestamp[ms]", "string"])
def test_one_column(type, descending, nulls):
    keys = random_key(1, type)[3:]
    order = stable_order(len(keys), (keys.to_pylist(), descending, nulls))
    assert cw.argsort(keys, descending, nulls).to_pylist() == order
    result = cw.sort(keys, descending, nulls)
    assert pa.array(result).equals(keys.take(order))
    cw.check_sorted(result, descending, nulls)

    matrix = np.arange(3 * len(keys)).reshape(-1, 3)
    sorted_keys, rows = cw.sort_pairs(keys, matrix, descending, nulls)
    assert pa.array(sorted_keys).equals(keys.take(order))
    np.testing.assert_array_equal(rows, matrix[order])


@pytest.mark.parametrize(
    ("descending", "nulls"),
    [([False, True, False], ["first", "last", "last"]), ([True, False, True], ["last", "first", "first"])],
)
def test_each_key_has_its_own_order(descending, nulls):
    table = pa.table(
        {"c": random_key(1, "float64"), "a": random_key(2, "string"), "b": random_key(3, "bool")}
    )
    table = table.append_column("row", [range(len(table))])
    options = {"by": ["a", "b", "c"], "descending": descending, "nulls": nulls}
    keys = zip((table[name].to_pylist() for name in "abc"), descending, nulls, strict=True)
    order = stable_order(len(table), *keys)
    assert cw.argsort(table, **options).to_pylist() == order
    result = cw.sort(table, **options)
    assert pa.table(result).equals(table.take(order))
    cw.check_sorted(result, **options)


def test_every_column_is_a_key_by_default():
    assert cw.argsort({"a": [1, 0, 1], "b": [5, 9, 2]}).to_pylist() == [1, 2, 0]
    assert cw.argsort({"a": [1, 0, 1], "b": [5, 9, 2]}, by="a").to_pylist() == [1, 0, 2]


def test_a_repeated_key_keeps_its_first_order():
    assert cw.argsort({"a": [2, 1]}, [False, True], by=["a", "a"]).to_pylist() == [1, 0]


def test_nan_is_the_largest_value_unless_it_is_null():
    values = [math.nan, None, math.inf, 0.0, -0.0]
    assert cw.argsort(values, nulls="first").to_pylist() == [1, 3, 4, 2, 0]
    for x in (values, {"x": values}):
        assert cw.argsort(x, nulls="first", nan_as_null=True).to_pylist() == [0, 1, 3, 4, 2]


def test_no_rows():
    assert cw.sort([]).to_pylist() == []
    empty = pa.schema({"a": pa.string(), "b": pa.int8()}).empty_table()
    assert pa.table(cw.sort(empty)).equals(empty)
    cw.check_sorted(empty)


def test_results_are_written_in_place():
    values, flags, order = np.zeros(3), np.zeros(3, bool), np.zeros(6, np.int64)
    cw.sort([3.0, 1, 2], out=values)
    assert values.tolist() == [1, 2, 3]
    cw.sort_pairs([6.0, 4, 5], [True, False, True], out=(values, flags))
    assert (values.tolist(), flags.tolist()) == ([4, 5, 6], [False, True, True])
    cw.argsort({"name": ["c", "a", "b"]}, out=order[::2])
    assert order.tolist() == [1, 0, 2, 0, 0, 0]


def test_the_first_row_out_of_order_is_named():
    values = pc.multiply(pa.array([0, 1, 2, 3, 2, 9, 1]), 2)
    for x in (values, values.cast(pa.string()), {"same": [7] * 7, "x": values}):
        with pytest.raises(ValueError, match=r"check_sorted: .*row 4\b"):
            cw.check_sorted(x)


@pytest.mark.parametrize(
    ("x", "options", "error", "words"),
    [
        ({"a": [1]}, {"descending": "a"}, TypeError, "descending is 'a'.*by="),
        ({"a": [1]}, {"descending": [True, False]}, ValueError, r"descending .* each key \(1\)"),
        ({"a": [1]}, {"nulls": ["middle"]}, ValueError, "middle"),
        ({"a": [1]}, {"by": "b"}, ValueError, r"no column 'b', only \['a'\]"),
        ({"a": [1]}, {"by": []}, ValueError, "by is empty"),
        ({"a": [1]}, {"by": [("a", "descending")]}, TypeError, "by takes names"),
        ({"a": [1]}, {"out": np.zeros(1)}, TypeError, "result is a table"),
        ({"a": np.eye(2)}, {}, TypeError, r"x\['a'\] is float64\[2\], which has no order"),
        ({f"key {i}": [1] for i in range(65)}, {}, ValueError, "limit is 64"),
        ([1], {"by": "a"}, TypeError, "one column"),
        (np.eye(2), {}, TypeError, "no order"),
    ],
)
def test_bad_arguments_are_named(x, options, error, words):
    with pytest.raises(error, match=f"sort: .*{words}"):
        cw.sort(x, **options)
