"""Tables as users hold them: their dtypes, their metadata, and what a Table itself does."""

import pickle
from decimal import Decimal

import numpy as np
import pandas
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

ROWS = {"city": ["Oslo", "Lima", None], "rain": [7, 0, 2], "heat": [3.5, 21.0, 9.0]}


@pytest.fixture
def frame():
    return pandas.DataFrame(
        {
            "key": [2, 0, 1],
            "id": pandas.array([2**60 + 1, None, 3], "Int64"),
            "whole": pandas.array([1, 2, 3], "UInt8"),
            "flag": pandas.array([True, None, False], "boolean"),
            "name": pandas.array(["b", None, "a"], "string"),
            "words": ["x", "y", "z"],
            "objects": pandas.Series(["x", None, "z"], dtype=object),
            "arrow": pandas.array([1, None, 3], "int32[pyarrow]"),
            "kind": pandas.Categorical(["u", None, "v"], ["v", "w", "u"]),
            "size": pandas.Categorical([1, 9, 5], [9, 5, 1], ordered=True),
            "month": pandas.period_range("2020-01", periods=3, freq="M"),
            "time": pandas.date_range("2020-01-01", periods=3, tz="Asia/Tokyo"),
            "price": [Decimal("1.50"), None, Decimal("-2.25")],
            "span": pandas.interval_range(0, 3),
        }
    )


def rows_of(frame, rows):
    return frame.iloc[rows].reset_index(drop=True)


@pytest.mark.parametrize(
    "hold", [lambda x: x, pa.table, cw.table, dict], ids=["frame", "arrow", "own", "dict"]
)
def test_a_pandas_frame_comes_back_with_its_dtypes(frame, hold):
    if hold is dict:
        frame = frame.drop(columns="objects")
    result = cw.sort(hold(frame), by="key")
    assert_frame_equal(result.to_pandas(), rows_of(frame, [1, 2, 0]))
    assert_frame_equal(pa.table(result).to_pandas(), rows_of(pa.table(frame).to_pandas(), [1, 2, 0]))


def test_dtypes_follow_their_columns(frame):
    frame["bin"] = pandas.cut(frame["key"], [-1, 0, 5])
    table = cw.table(frame)
    assert_frame_equal(pickle.loads(pickle.dumps(table)).to_pandas(), frame)
    assert_frame_equal(cw.concat([table[2:], frame[:1]]).to_pandas(), rows_of(frame, [2, 0]))
    assert_frame_equal(cw.filter({**table}, [True, False, True]).to_pandas(), rows_of(frame, [0, 2]))
    swapped = {"id": "key", "key": "id"}
    assert_frame_equal(table.rename(swapped).to_pandas(), frame.rename(columns=swapped))
    assert_series_equal(cw.lag(frame["whole"]).to_pandas(), frame["whole"].shift(), check_names=False)
    keys = frame.drop(columns="span")
    assert_frame_equal(cw.distinct(keys).to_pandas(), keys)
    groups = cw.group_by(
        frame[["whole", "month"]], {"most": (frame["arrow"], "max"), "n": (frame["id"], "count")}
    )
    assert groups.to_pandas().dtypes.tolist() == [*frame.dtypes[["whole", "month", "arrow"]], np.int64]


def test_a_dtype_is_dropped_with_the_type_that_it_described():
    small = pandas.DataFrame({"x": pandas.array([1], "Int8")})
    both = cw.concat([small, {"x": np.array([300])}])
    assert both.to_pandas()["x"].tolist() == pa.table(both).to_pandas()["x"].tolist() == [1, 300]


def test_nested_arrow_dtypes_come_back():
    frame = pandas.DataFrame({"x": pandas.array([[1], None], pandas.ArrowDtype(pa.list_(pa.int8())))})
    assert_frame_equal(cw.table(frame).to_pandas(), frame)
    assert pa.table(cw.table(frame)).to_pandas()["x"][0].tolist() == [1]


def test_pandas_never_gets_a_rounded_integer():
    assert cw.gather([2**60 + 1], [0, None]).to_pandas().tolist() == [2**60 + 1, pandas.NA]


@pytest.mark.parametrize("hold", [lambda x: x, pa.table, pa.record_batch])
@pytest.mark.parametrize(
    "index", [pandas.RangeIndex(70, 40, -10), pandas.Index([70, 60, 50])], ids=["range", "list"]
)
def test_no_index_relabels_rows_that_have_moved(hold, index):
    frame = pandas.DataFrame({"x": [3, 1, 2]}, index)
    for read in (cw.Table.to_pandas, lambda table: pa.table(table).to_pandas()):
        assert_frame_equal(read(cw.sort(hold(frame))), pandas.DataFrame({"x": [1, 2, 3]}))
        named = read(cw.sort(hold(frame.rename_axis("seat")), by="x"))
        assert_frame_equal(named, pandas.DataFrame({"x": [1, 2, 3], "seat": [60, 50, 70]}))


def test_a_polars_frame_comes_back_with_its_dtypes():
    polars = pytest.importorskip("polars")
    levels = polars.Enum(["low", "unused", "high"])
    frame = polars.DataFrame(
        {
            **ROWS,
            "level": polars.Series(["high", "low", None], dtype=levels),
            "kind": polars.Series(["u", "v", "u"], dtype=polars.Categorical),
            "price": [Decimal("1.5"), None, Decimal("2.5")],
            "tags": polars.Series([["low"], [], None], dtype=polars.List(levels)),
            "pair": polars.Series([[1, None], None, [2, 3]], dtype=polars.Array(polars.Int8, 2)),
            "nothing": [None] * 3,
        }
    )
    for result in (cw.sort(frame, by="rain").to_polars(), polars.DataFrame(cw.sort(frame, by="rain"))):
        assert result.schema == frame.schema
        assert result.to_dicts() == frame.sort("rain").to_dicts()
    ordered = cw.sort(frame["level"])
    assert ordered.to_polars().dtype == polars.Series(ordered).dtype == levels
    groups = cw.group_by(frame.select("level"), {"most": (frame["level"], "max")}).to_polars()
    assert groups.dtypes == [levels, levels]
    assert cw.reduce(frame["level"], "max") == "high"


def test_field_and_schema_metadata_are_kept():
    fields = [pa.field("a", pa.int8(), False, {"unit": "mm"}), pa.field("b", pa.string())]
    table = pa.table([[1, 2], ["x", "y"]], pa.schema(fields, {b"source": b"\xff"}))
    for result in (cw.sort(table), cw.merge(table, table), cw.distinct(table), cw.table(table).head(1)):
        assert pa.table(result).schema.equals(table.schema, check_metadata=True)
    assert cw.gather(table, [None]).schema.field("a").nullable


def test_columns_are_chosen_by_name():
    table = cw.table(ROWS)
    for chosen in (table[["heat", "city"]], table.select("heat", "city"), table.select(["heat", "city"])):
        assert list(chosen.to_pydict().items()) == [("heat", ROWS["heat"]), ("city", ROWS["city"])]
    assert table.drop("city", "heat").to_pydict() == {"rain": ROWS["rain"]}
    assert table.rename({"rain": "mm"}).column_names == ["city", "mm", "heat"]
    assert [len(table.head(count)) for count in (0, 2, 9, -1)] == [0, 2, 3, 2]
    for call in (table.select, table.drop, lambda name: table.rename({name: "x"})):
        with pytest.raises(ValueError, match='no column "town"'):
            call("town")
    with pytest.raises(ValueError, match="two columns"):
        table.rename({"rain": "heat"})
    with pytest.raises(ValueError, match="at least one column"):
        table.drop(ROWS)


def test_numpy_gets_every_value_unchanged():
    table = cw.table(ROWS)
    assert table.drop("city").to_numpy().dtype == np.float64
    assert table.to_numpy().tolist() == [list(row) for row in zip(*ROWS.values(), strict=True)]
    assert cw.table({"a": [2**53 + 1], "b": [0.5]}).to_numpy().tolist() == [[2**53 + 1, 0.5]]


def test_a_pickle_holds_only_the_rows_of_a_slice():
    table = cw.table({"a": np.arange(5_000), "b": np.arange(5_000).astype(str)})
    assert len(pickle.dumps(table[100:103])) < 2_000


def test_concat_matches_columns_by_name():
    both = cw.concat(iter([{"a": np.int8([1]), "b": ["x"]}, {"b": [None], "a": np.int32([2])}]))
    assert pa.table(both).equals(pa.table({"a": pa.array([1, 2], pa.int32()), "b": ["x", None]}))
    assert cw.concat([[1], [], [2.5]]).to_pylist() == [1, 2.5]


@pytest.mark.parametrize(
    ("parts", "error", "words"),
    [
        ([], ValueError, "empty"),
        (ROWS, TypeError, "must be a list"),
        ([ROWS, [1]], TypeError, r"parts\[0\] is a table, but parts\[1\] is not"),
        ([ROWS, {"city": ["Pune"]}], ValueError, r"parts\[1\] has no column 'rain'"),
        ([pa.array([1]), pa.array(["a"])], TypeError, "string"),
    ],
)
def test_what_cannot_be_joined_is_named(parts, error, words):
    with pytest.raises(error, match=f"concat: .*{words}"):
        cw.concat(parts)


def test_printing_shows_both_ends_and_escapes_text():
    table = cw.table({"<i>": [f"<b>{row}\x1b" for row in range(1_000)]})
    for printed in (repr(table), table._repr_html_()):
        assert "999" in printed
        assert "500" not in printed
        assert "\x1b" not in printed
    assert "<b>" not in table._repr_html_()
    assert "<i>" not in table._repr_html_()


def test_the_constructor_of_a_table_checks_its_columns():
    one, two = cw.column([1]), cw.column([1, 2])
    assert cw.Table({"a": two, "b": two}).to_pydict() == {"a": [1, 2], "b": [1, 2]}
    with pytest.raises(ValueError, match="'b' has 2 rows, but 'a' has 1"):
        cw.Table({"a": one, "b": two})
    for other in ({"a": [1]}, {"a": one, "b": [1]}, [one], pa.table({"a": [1]})):
        with pytest.raises(TypeError, match=r"colwarp\.table makes"):
            cw.Table(other)
    with pytest.raises(TypeError, match="must be a string"):
        cw.Table({0: one})
