"""Building expressions in Python, and what they take and give."""

import copy
import datetime as dt
import functools
import operator
import pickle
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw
from colwarp import col, lit, when

pytestmark = pytest.mark.usefixtures("fast_backend")

BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "eq", "ne", "lt", "le", "gt", "ge"]
OSLO = ZoneInfo("Europe/Oslo")


def values(table, expression):
    return cw.evaluate(table, expression).to_pylist()


class Tensor:
    """It has DLPack and nothing else."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("name", BINARY)
def test_operators_on_either_side(name):
    apply, rows, others = getattr(operator, name), [4, 1, 2], [2, 1, 8]
    column = cw.column(rows)
    for ours, read in ((col("x"), functools.partial(values, {"x": rows})), (column, cw.Column.to_pylist)):
        for number in (2, 2.0, np.int8(2), np.float64(2), np.float32(2), np.array(2)):
            assert read(apply(ours, number)) == pytest.approx([apply(x, 2) for x in rows])
            assert read(apply(number, ours)) == pytest.approx([apply(2, x) for x in rows])
        for other in (others, np.array(others), Tensor(np.array(others)), cw.column(others)):
            assert read(apply(ours, other)) == pytest.approx(list(map(apply, rows, others)))
            assert read(apply(other, ours)) == pytest.approx(list(map(apply, others, rows)))


def test_logic_with_numpy_booleans():
    flags = cw.column([True, False, None])
    assert (np.array([True, True, False]) & flags).to_pylist() == [True, False, False]
    assert (np.True_ | flags).to_pylist() == [True, True, True]
    assert (False | ~flags).to_pylist() == [False, True, None]
    assert values({"p": np.array([True, False])}, ~col("p")) == [False, True]


def test_numpy_functions_still_read_a_column():
    column = cw.column([1.0, 4.0])
    assert np.sqrt(column).tolist() == [1, 2]
    assert (np.sum(column), np.round(column).tolist()) == (5, [1, 4])
    total = alias = np.ones(2)
    total += column
    assert total is alias
    assert total.tolist() == [2, 5]
    assert (np.ones((2, 2)) + column).tolist() == [[2, 5], [2, 5]]
    assert (column + np.ma.array([1, 1], mask=[0, 1])).to_pylist() == [2, None]


@pytest.mark.parametrize(
    ("rows", "method", "arguments", "expected"),
    [
        ([-2, 3], "abs", (), [2, 3]),
        ([4, 9], "sqrt", (), [2, 3]),
        ([0.0], "exp", (), [1]),
        ([1.0], "log", (), [0]),
        ([-1.5, 1.5], "floor", (), [-2, 1]),
        ([-1.5, 1.5], "ceil", (), [-1, 2]),
        ([-2.5, 0.5], "round", (), [-3, 1]),
        ([0.125, 2.675], "round", (2,), [0.13, 2.67]),
        ([1.0], "cast", (np.int8,), [1]),
        ([1.005], "cast", (pa.decimal128(5, 1),), [Decimal("1.0")]),
        ([1.0, np.nan], "is_nan", (), [False, True]),
        ([1, 2], "is_in", ({2, 3},), [False, True]),
        ([1, 2, 3], "between", (1, 2), [True, True, False]),
        (["ab", "b"], "like", ("_b",), [True, False]),
        (["ab", "ba"], "starts_with", ("a",), [True, False]),
        (["ab", "ba"], "ends_with", ("a",), [False, True]),
        (["5%", "5"], "contains", ("%",), [True, False]),
        ([b"\xff\0", b"\0"], "starts_with", (b"\xff",), [True, False]),
        (["Tromsø"], "substring", (-2,), ["sø"]),
        (["Tromsø"], "substring", (1, 3), ["rom"]),
        (["Tromsø"], "length", (), [6]),
        *(
            ([dt.datetime(2024, 3, 10, 4, 5, 6)], field, (), [number])
            for field, number in dict(
                year=2024, month=3, day=10, weekday=7, hour=4, minute=5, second=6
            ).items()
        ),
        ([dt.datetime(2024, 5, 10, 4)], "truncate", ("1q",), [dt.datetime(2024, 4, 1)]),
        ([dt.datetime(2024, 5, 10, 4)], "truncate", (dt.timedelta(hours=3),), [dt.datetime(2024, 5, 10, 3)]),
    ],
)
def test_methods(rows, method, arguments, expected):
    call = operator.methodcaller(method, *arguments)
    formula = pickle.loads(pickle.dumps(call(col("x"))))
    assert values({"x": [*rows, None]}, formula) == [*expected, None]
    assert call(cw.column([*rows, None])).to_pylist() == [*expected, None]


def test_nulls_and_signs():
    x = cw.column([-1, None])
    assert (x.is_null().to_pylist(), x.fill_null(0).to_pylist()) == ([False, True], [-1, 0])
    assert (-x).to_pylist() == abs(x).to_pylist() == round(x / -1.5).to_pylist() == [1, None]
    for nothing in (pa.nulls(2), cw.table({"x": pa.nulls(2)})["x"]):
        assert values({"x": nothing}, col("x").fill_null("a")) == ["a", "a"]


@pytest.mark.parametrize(
    ("value", "kind", "expected"),
    [
        (True, pa.bool_(), True),
        (-(2**63), pa.int64(), -(2**63)),
        (2**64 - 1, pa.uint64(), 2**64 - 1),
        (-(10**30), pa.decimal128(31, 0), Decimal(-(10**30))),
        (np.float32(0.5), pa.float32(), 0.5),
        (np.float16(0.5), pa.float16(), 0.5),
        (Decimal("-7.250"), pa.decimal128(4, 3), Decimal("-7.25")),
        (Decimal("1E+3"), pa.decimal128(4, 0), Decimal(1000)),
        ("a\0ø", pa.string(), "a\0ø"),
        (np.str_("a"), pa.string(), "a"),
        (b"\xff", pa.binary(), b"\xff"),
        (dt.date(1969, 12, 31), pa.date32(), dt.date(1969, 12, 31)),
        (np.datetime64("2020-02"), pa.date32(), dt.date(2020, 2, 1)),
        (dt.datetime(2020, 1, 1, 5), pa.timestamp("us"), dt.datetime(2020, 1, 1, 5)),
        (np.datetime64("2020-01-01T05"), pa.timestamp("s"), dt.datetime(2020, 1, 1, 5)),
        (
            dt.datetime(2020, 1, 1, tzinfo=OSLO),
            pa.timestamp("us", "Europe/Oslo"),
            dt.datetime(2019, 12, 31, 23, tzinfo=dt.timezone.utc),
        ),
        (dt.time(1, 2, 3, 4), pa.time64("us"), dt.time(1, 2, 3, 4)),
        (dt.timedelta(days=-1), pa.duration("us"), dt.timedelta(days=-1)),
        (np.timedelta64(2, "h"), pa.duration("s"), dt.timedelta(hours=2)),
        (pa.scalar(3, pa.int8()), pa.int8(), 3),
        (pa.scalar(None, pa.int8()), pa.int8(), None),
        (pa.scalar(Decimal("0.5"), pa.decimal128(9, 2)), pa.decimal128(9, 2), Decimal("0.5")),
        (pa.scalar(1, pa.timestamp("s")), pa.timestamp("s"), dt.datetime(1970, 1, 1, 0, 0, 1)),
        (pa.array(["a"]).dictionary_encode()[0], pa.string(), "a"),
    ],
    ids=repr,
)
def test_literals(value, kind, expected):
    result = cw.evaluate({"x": [1, 2]}, pickle.loads(pickle.dumps(lit(value))))
    assert (result.type, result.to_pylist()) == (kind, [expected] * 2)


def test_missing_values_are_null_literals():
    pd = pytest.importorskip("pandas")
    for missing in (None, pd.NA, pd.NaT, np.datetime64("NaT", "s"), np.ma.masked, pa.scalar(None)):
        assert values({"s": ["a", "b"]}, when(col("s") == "a").then(missing).otherwise(col("s"))) == [
            None,
            "b",
        ]


def test_pandas_scalars_and_series():
    pd = pytest.importorskip("pandas")
    table = {"at": pa.array([1, 2], pa.timestamp("ns")), "n": [1, 2]}
    assert values(table, pd.Timestamp(2) == col("at")) == [False, True]
    assert values(table, col("at") + pd.Timedelta(1) == pd.Timestamp(2)) == [True, False]
    months = pd.Series(pd.period_range("2020-01", periods=2, freq="M"))
    assert (cw.column(months) == months[1]).to_pylist() == [False, True]
    assert cw.column(["a"]).is_in(pd.Series([], dtype=object)).to_pylist() == [False]
    assert values(table, pd.Series([10, None], dtype="Int64") - col("n")) == [9, None]


def test_a_literal_adapts_unless_it_has_a_type():
    narrow = cw.column(np.float32([0.1]))
    assert (narrow == 0.1).to_pylist() == narrow.is_in([0.1]).to_pylist() == [True]
    assert values(None, narrow == lit(0.1, "float64")) == [False]
    assert cw.column([Decimal("0.05")]).is_in([0.05]).to_pylist() == [True]
    seconds = cw.column(pa.array([0], pa.timestamp("s")))
    assert (seconds + dt.timedelta(hours=1)).type == pa.timestamp("s")
    assert (seconds + dt.timedelta(milliseconds=1)).to_pylist() == [dt.datetime(1970, 1, 1, 0, 0, 0, 1000)]
    assert (cw.column([dt.date(2020, 3, 1)]) - dt.timedelta(days=1)).to_pylist() == [dt.date(2020, 2, 29)]


@pytest.mark.parametrize(
    ("build", "error", "words"),
    [
        (lambda: bool(col("x") > 0), TypeError, r"\(a > 0\) & \(b < 1\)"),
        (lambda: 0 < cw.column([1]) < 2, TypeError, "between"),
        (lambda: col("x") in [1, 2], TypeError, "is_in"),
        (lambda: col(0), TypeError, "name is 0"),
        (lambda: col("x") + object(), TypeError, "of type object"),
        (lambda: col("x") + np.complex64(1), TypeError, "of type complex64"),
        (lambda: col("x") + when(True), TypeError, r"add \.then"),
        (lambda: col("x").is_in("abc"), TypeError, "must be a list"),
        (lambda: col("x").is_in([col("y")]), TypeError, "not a plain value"),
        (lambda: col("x").like(col("y")), TypeError, "must be a string"),
        (lambda: col("x").round(0.5), TypeError, "must be an integer"),
        (lambda: col("x").round(2**40), OverflowError, "digits"),
        (lambda: col("x").cast(3), TypeError, "cast: type"),
        (lambda: col("x").truncate(5), TypeError, "every is 5"),
        (lambda: lit([1]), TypeError, "must be a number"),
        (lambda: lit(10**38), OverflowError, "38 digits"),
        (lambda: lit(Decimal("1e999999")), OverflowError, "38 digits"),
        (lambda: lit(Decimal("NaN")), ValueError, "NaN"),
        (lambda: lit(dt.time(tzinfo=OSLO)), TypeError, "zone"),
        (lambda: lit(300, "int8"), ValueError, "int8"),
        (lambda: cw.evaluate({"x": [1]}, "x + 1"), TypeError, "col, lit and when"),
        (lambda: cw.evaluate({"x": [1]}, {0: col("x")}), TypeError, "name of a column"),
        (lambda: cw.evaluate({"x": [1]}, [col("x")]), TypeError, "dict of names"),
        (lambda: cw.reduce(col("x"), "sum"), TypeError, "compute it with evaluate"),
        (lambda: cw.evaluate([1], col("x")), TypeError, "must be a table"),
        (lambda: cw.evaluate({"tax": [1], "price": [1]}, col("prise")), ValueError, "nearest name is .price"),
        (
            lambda: cw.filter({"tax": [1], "price": [1]}, col("prise") > 0),
            ValueError,
            "nearest name is .price",
        ),
        (lambda: cw.evaluate({"x": [1], "s": ["a"]}, col("x") + col("s") > 0), TypeError, "int64.*string"),
        (lambda: cw.evaluate({"x": [1], "y": [1, 2]}, col("x") + col("y")), ValueError, "2 rows"),
        (lambda: cw.column([1]) + np.arange(2), ValueError, "rows"),
        (lambda: cw.filter({"x": [1]}, col("x") + 1), TypeError, "int64"),
        (lambda: (cw.column([1, 2**62]) * 2).wait(), OverflowError, "row 1"),
    ],
)
def test_refusals(build, error, words):
    with pytest.raises(error, match=words):
        build()


def test_prints_as_written():
    for written in (
        'col("price") * (1 - col("discount"))',
        '(col("a") > 0) & ~col("s").like("x%") | col("b").is_null()',
        'when(col("a") // 2 == 1).then("one").when(col("b").between(0.5, 2)).then(None).otherwise(col("s"))',
    ):
        assert repr(eval(written)) == written
    assert "int64" in repr(col("a") + np.arange(3))


def test_long_chains():
    chain = functools.reduce(operator.or_, (col("x") == 2 * i for i in range(4000)))
    for same in (chain, pickle.loads(pickle.dumps(chain)), copy.deepcopy(chain)):
        assert values({"x": [7998, 7999]}, same) == [True, False]
    held = functools.reduce(operator.add, range(4000), col("x") + np.arange(2))
    assert values({"x": [0, 0]}, held) == [7_998_000, 7_998_001]
    with pytest.raises(ValueError, match=r"65,?536"):
        cw.evaluate({"x": [1]}, functools.reduce(operator.add, range(33_000), col("x")))


def test_a_pickled_branch_goes_on():
    first = pickle.loads(pickle.dumps(when(col("x") < np.array([0, 5, 0])).then(1)))
    assert values({"x": [1, 2, 3]}, first.when(col("x") == 3).then(2)) == [None, 1, 2]


def test_is_in_takes_any_collection():
    x = cw.column([1, 5000, None])
    for among in (range(2, 9000), [None, 5000], np.array([5000.0]), pa.array([5000]), iter([5000]), x[1:]):
        assert x.is_in(among).to_pylist() == [False, True, None]
    assert x.is_in([10**30, *range(2, 5001, 2)]).to_pylist() == [False, True, None]
    assert cw.column(["a"]).is_in([]).to_pylist() == [False]


def test_only_named_columns_are_read():
    assert values({"x": [1], "unreadable": object()}, col("x") + 1) == [2]
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"unreadable": [object()], "x": [1]}, index=pd.Index([5], name="key"))
    assert values(frame, col("x") + col("key")) == [6]


def test_several_results_and_out():
    table, out = pa.table({"x": [1.0, 2.0]}), np.zeros(2)
    twice = col("x") * 2
    result = cw.evaluate(table, {"twice": twice, "more": twice + 1, "kind": cw.lit("a"), "x": col("x")})
    assert result.to_pydict() == {"twice": [2, 4], "more": [3, 5], "kind": ["a", "a"], "x": [1, 2]}
    cw.evaluate(table, twice, out=out)
    flags = np.zeros(2, bool)
    cw.evaluate(table, twice > 2, out=flags)
    assert (out.tolist(), flags.tolist()) == ([2, 4], [False, True])


def test_an_expression_of_arrays_needs_no_table():
    x = cw.column([-1, 2])
    assert values(None, when(x > 0).then(x).otherwise(np.zeros(2, int))) == [0, 2]
    assert cw.filter(np.array([7, 8]), lit(0) < x).to_pylist() == [8]
    assert values({"y": [10, 20]}, x.fill_null(col("y")) + col("y")) == [9, 22]


def test_a_column_computes_on_its_own_backend():
    assert (cw.column([1], backend="reference") + np.ones(1)).backend == "reference"


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    x = torch.tensor([1.0, -2.0])
    assert torch.equal(torch.from_dlpack(x * cw.column(x) - x.max()).cpu(), x * x - 1)
    assert torch.equal(torch.from_dlpack(cw.evaluate({"x": x}, x.abs() > col("x"))).cpu(), x < 0)


def test_cupy_arrays(cuda):
    cupy = pytest.importorskip("cupy")
    x = cupy.array([1.0, -2.0])
    column = cw.column(x, backend=cuda)
    assert cupy.from_dlpack(x * column - x.max()).tolist() == [0, 3]
    assert cupy.from_dlpack(cw.evaluate({"x": x}, abs(x) > col("x"))).tolist() == [False, True]


@pytest.mark.parametrize("narrow", [pa.decimal128(5, 2), pa.float32()])
def test_a_choice_of_literals_adapts_in_a_comparison(narrow):
    rows = {"x": pa.array(["0.10", "0.30", "1.00"]).cast(narrow), "size": [1, 2, 3]}
    limit = when(col("size") == 1).then(0.1).when(col("size") == 2).then(0.3)
    assert values(rows, col("x") == limit) == [True, True, None]
    assert values(rows, limit.otherwise(1) < col("x")) == [False] * 3
    assert values(rows, col("x").between(limit, limit.otherwise(1))) == [True, True, None]
    assert values(rows, -col("x") == -lit(0.1)) == [True, False, False]


@pytest.mark.parametrize("pair", [(0.1, Decimal("1.5")), (1, 2**63)])
def test_the_order_of_literal_branches_does_not_decide_the_type(pair):
    first, second = (
        cw.evaluate({"t": [True]}, when(col("t")).then(x).otherwise(y)) for x, y in (pair, pair[::-1])
    )
    assert first.type == second.type
    assert first.to_pylist() == [Decimal(str(pair[0]))]


def test_different_extension_types_do_not_mix_in_arithmetic():
    pandas = pytest.importorskip("pandas")
    rows = {unit: pandas.Series(pandas.period_range("2020-01", periods=1, freq=unit)) for unit in "MD"}
    assert values(rows, col("M") - col("M")) == [0]
    with pytest.raises(TypeError, match="different extension types do not mix"):
        values(rows, col("M") - col("D"))


@pytest.mark.parametrize("make", [np.int32, np.uint64, dt.date.fromordinal, b"%d".__mod__, np.str_])
def test_a_long_list_of_exact_values_is_one_column(make):
    wanted = col("x").is_in([None, *map(make, range(2, 2000))])
    assert "column>" in repr(wanted)
    assert values({"x": [make(1), make(2), None]}, wanted) == [False, True, None]
