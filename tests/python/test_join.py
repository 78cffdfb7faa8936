import concurrent.futures
import datetime
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from test_tables import HOLDERS

import colwarp as cw

pytestmark = pytest.mark.usefixtures("backend")

VISITS = {"city": ["Oslo", "Lima", None, "Pune", "Lima"], "day": [1, 2, 3, 4, 5]}
SIGHTS = {"city": ["Lima", "Rome", "Oslo", None, "Lima"], "free": [True, False, False, True, False]}
ROWS_OF = {
    "inner": ([0, 1, 1, 4, 4], [2, 0, 4, 0, 4]),
    "left": ([0, 1, 1, 2, 3, 4, 4], [2, 0, 4, None, None, 0, 4]),
    "right": ([0, 1, 1, 4, 4, None, None], [2, 0, 4, 0, 4, 1, 3]),
    "full": ([0, 1, 1, 2, 3, 4, 4, None, None], [2, 0, 4, None, None, 0, 4, 1, 3]),
}
FULL = {
    "city": ["Oslo", "Lima", "Lima", None, "Pune", "Lima", "Lima", "Rome", None],
    "day": [1, 2, 2, 3, 4, 5, 5, None, None],
    "free": [False, True, False, None, None, True, False, False, True],
}


def lists(columns):
    return tuple(each.to_pylist() for each in columns)


def test_each_kind_has_its_rows_in_order():
    for how, rows in ROWS_OF.items():
        assert lists(cw.join_indices(VISITS["city"], SIGHTS["city"], how)) == rows
    assert cw.join_indices(VISITS["city"], SIGHTS["city"], "semi").to_pylist() == [0, 1, 4]
    assert cw.join_indices(VISITS["city"], SIGHTS["city"], "anti").to_pylist() == [2, 3]
    assert cw.join(VISITS, SIGHTS, how="anti").to_pydict() == {"city": [None, "Pune"], "day": [3, 4]}
    crossed = cw.join({"a": [1, 2]}, {"a": ["x", "y"]}, how="cross")
    assert crossed.to_pydict() == {"a": [1, 1, 2, 2], "a_right": ["x", "y", "x", "y"]}


@pytest.mark.parametrize(
    "holder", [name for name in HOLDERS if name not in ("sliced", "pandas with row labels")]
)
def test_every_holder_gives_the_same_rows(holder):
    hold = HOLDERS[holder]
    assert cw.join(hold(VISITS), SIGHTS, how="full").to_pydict() == FULL
    assert cw.join(VISITS, hold(SIGHTS), how="full").to_pydict() == FULL
    assert lists(cw.join_indices(hold({"a": VISITS["city"]}), SIGHTS["city"])) == ROWS_OF["inner"]


def test_names_of_the_result():
    left, right = {"x": [7], "id": [1]}, {"x": [8], "key": [1], "id": [9]}
    assert cw.join(left, right, "id", right_on="key", suffix="2").to_pydict() == {
        "x": [7],
        "id": [1],
        "x2": [8],
        "id2": [9],
    }
    twice = cw.join({"a": [1, 2], "b": [1, 3]}, {"c": [2, 1], "d": [5, 6]}, ["a", "b"], right_on=["c", "c"])
    assert twice.to_pydict() == {"a": [1], "b": [1], "d": [6]}


def test_null_keys_match_only_when_asked():
    left = {"n": [None, 0, None, 0], "s": [None, None, "", ""], "l": [1, 2, 3, 4]}
    right = {"n": [0, None, 0, None], "s": ["", "", None, None], "r": [5, 6, 7, 8]}
    assert cw.join(left, right).to_pydict() == {"n": [0], "s": [""], "l": [4], "r": [5]}
    assert cw.join(left, right, how="anti")["l"].to_pylist() == [1, 2, 3]
    assert cw.join(left, right, how="full")["r"].to_pylist() == [None, None, None, 5, 6, 7, 8]
    assert cw.join(left, right, nulls_equal=True)["r"].to_pylist() == [8, 7, 6, 5]


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_both_zeros_match_and_so_do_all_nans(dtype):
    odd_nan = np.uint64([0xFFF0_0000_00AB_CDEF]).view(np.float64)[0]
    left = {"x": np.array([odd_nan, -0.0, -np.inf, 0.0])}
    joined = cw.join(left, {"x": np.array([0.0, np.inf, -0.0, np.nan], dtype), "row": range(4)})
    assert joined["row"].to_pylist() == [3, 0, 2, 0, 2]
    assert list(map(repr, joined["x"])) == ["nan", "-0.0", "-0.0", "0.0", "0.0"]


def test_signed_and_unsigned_keys_match_by_value():
    signed = np.int64([-1, 2**62, 2**62 + 1, -(2**63), 2**63 - 1])
    unsigned = np.uint64([2**63, 2**63 - 1, 2**64 - 1, 2**62 + 1, 2**62 + 2])
    assert cw.join_indices(signed, unsigned, "left")[1].to_pylist() == [None, None, 3, None, 1]
    assert lists(cw.join_indices(np.int8([-1, 1, 2]), unsigned)) == ([], [])
    with pytest.raises(TypeError, match="uint64"):
        cw.join({"k": signed}, {"k": unsigned}, how="full")


def test_a_side_with_no_rows():
    left, right = pa.table({"k": [None, 3], "l": ["a", "b"]}), pa.table({"k": [3, 8], "r": [0.5, 1.5]})
    assert cw.join(left, right[:0], how="anti").to_pydict() == left.to_pydict()
    for how in ("left", "full"):
        assert cw.join(left, right[:0], how=how).to_pydict() == left.to_pydict() | {"r": [None, None]}
    for how in ("right", "full"):
        assert cw.join(left[:0], right, how=how).to_pydict() == right.to_pydict() | {"l": [None, None]}
    for sides in ((left, right[:0]), (left[:0], right), (left[:0], right[:0])):
        assert len(cw.join(*sides, how="semi")) == len(cw.join(*sides)) == 0
        assert cw.join(*sides).schema.types == [pa.int64(), pa.string(), pa.float64()]


def test_a_key_comes_from_the_side_that_has_the_row():
    left, right = {"k": np.int8([-100, 5])}, {"id": pa.array([None, 5, 250], pa.uint8()), "r": [1, 2, 3]}
    full = cw.join(left, right, "k", "full", "id")
    assert full["k"].type == pa.int16()
    assert full.to_pydict() == {"k": [-100, 5, None, 250], "r": [None, 2, 1, 3]}
    assert cw.join(left, right, "k", "right", "id").to_pydict() == {"k": [5, None, 250], "r": [2, 1, 3]}
    assert cw.join(left, right, "k", "left", "id")["k"].type == pa.int8()


def test_dictionaries_match_by_value():
    left = {"fish": pa.DictionaryArray.from_arrays(np.int8([3, 2, 1, 0]), ["cod", "eel", "ray", "cod"])}
    right = {"fish": pa.DictionaryArray.from_arrays([2, 3, 0], ["cod", "ray", "eel", "koi"]), "r": [1, 2, 3]}
    full = cw.join(left, right, how="full")
    assert pa.types.is_dictionary(full["fish"].type)
    assert full.to_pydict() == {"fish": ["cod", "ray", "eel", "cod", "koi"], "r": [3, None, 1, 3, 2]}


def test_pandas_gets_its_dtypes_back():
    left = pd.DataFrame(
        {"n": [2**60 + 1, 2], "size": pd.Categorical(["S", "L"], ["S", "M", "L"], ordered=True)}
    )
    left.index = pd.Index([7, 8], name="id")
    right = pd.DataFrame(
        {"id": [9, 7], "n": pd.array([1, 2], "Int8"), "at": pd.period_range("2024", periods=2, freq="M")}
    )
    joined = cw.join(left, right, on="id", how="full").to_pandas()
    assert joined.dtypes.to_dict() == {
        "n": pd.Int64Dtype(),
        "size": left["size"].dtype,
        "id": np.int64,
        "n_right": pd.Int8Dtype(),
        "at": right["at"].dtype,
    }
    assert joined["n"].tolist() == [2**60 + 1, 2, pd.NA]


def test_a_side_that_may_be_missing_is_nullable():
    def table(name):
        fields = [pa.field(each, pa.int64(), False, {"unit": each}) for each in ("k", name)]
        return pa.table([[1], [2]], schema=pa.schema(fields, {"source": name}))

    for how, nullable in {"inner": "", "left": "r", "right": "l", "full": "lr"}.items():
        schema = cw.join(table("l"), table("r"), how=how).schema
        assert "".join(field.name for field in schema if field.nullable) == nullable
        assert [field.metadata[b"unit"] for field in schema] == [b"k", b"l", b"r"]
        assert schema.metadata == {b"source": b"l"}


def test_payloads_of_any_type_follow_their_rows():
    payloads = {
        "list": pa.array([[1], None, [2, None]]),
        "struct": pa.array([{"a": "x"}, {"a": None}, None]),
        "matrix": pa.array([[1, 2], [3, 4], [5, 6]], pa.list_(pa.int8(), 2)),
        "nothing": pa.nulls(3),
        "union": pa.UnionArray.from_sparse(
            pa.array([0, 1, 0], pa.int8()), [pa.array([1, 2, 3]), pa.array(list("abc"))]
        ),
    }
    table = {"k": [1, 2, 3], **payloads}
    for joined in (
        cw.join({"k": [3, 1, 9]}, table, how="left"),
        cw.join(table, {"k": [3, 1, 9]}, how="right"),
    ):
        rows = [key - 1 if key < 9 else None for key in joined["k"]]
        for name, values in payloads.items():
            assert joined[name].type == values.type
            assert joined[name].to_pylist() == [None if row is None else values[row].as_py() for row in rows]
    for name in ("list", "union"):
        with pytest.raises(TypeError, match=name):
            cw.join(table, table, on=name)
        with pytest.raises(TypeError, match=name):
            cw.join(table, table, on="k", where=cw.col(f"{name}_right") > 0)


def test_a_condition_is_part_of_the_match():
    buyers = {"lot": [1, 2, 3, 1, 1], "price": [40, 40, 40, None, 90]}
    sellers = {"lot": [1] * 700 + [2, 3, 1], "price": [95] * 700 + [45, None, 35]}
    deal = cw.col("price_right") <= cw.col("price")
    assert cw.join(buyers, sellers, "lot", "semi", where=deal).to_pydict() == {
        "lot": [1, 1],
        "price": [40, 90],
    }
    assert cw.join(buyers, sellers, "lot", "anti", where=deal)["lot"].to_pylist() == [2, 3, 1]
    assert cw.join(buyers, sellers, "lot", "left", where=deal)["price_right"].to_pylist() == [
        35,
        None,
        None,
        None,
        35,
    ]
    assert len(cw.join(buyers, sellers, "lot", "full", where=deal)) == 5 + 702
    assert (
        len(cw.join(buyers, sellers, how="cross", where=deal & cw.col("lot_right").is_in(np.array([2])))) == 1
    )


def test_a_list_need_not_fit_the_other_type():
    assert cw.is_in(np.int8([44, 7]), [300, 7.0, 44.5]).to_pylist() == [False, True]
    assert cw.is_in([2**63, 1], [-1, 1]).to_pylist() == [False, True]
    assert cw.is_in(pa.array([Decimal("0.10")]), [Decimal("0.1"), Decimal("0.001")]).to_pylist() == [True]
    assert cw.is_in([datetime.date(2024, 1, 2)], [datetime.datetime(2024, 1, 2)]).to_pylist() == [True]
    for x in (np.float32([0.1]), pa.array([Decimal("0.1")])):
        with pytest.raises(TypeError, match="exactly"):
            cw.is_in(x, [0.1])


def test_keys_with_no_values_compare_with_any_type():
    nothing, words = pa.table({"k": pa.nulls(1)}), pa.table({"k": ["a", None]})
    assert cw.join(nothing, words, how="left").schema == nothing.schema
    assert cw.join(nothing, words, how="full").to_pydict() == {"k": [None, "a", None]}
    assert lists(cw.JoinIndex([]).probe(["a"], "left")) == ([0], [None])
    assert lists(cw.JoinIndex(nothing, nulls_equal=True).probe(words)) == ([1], [0])
    assert cw.is_in([], []).to_pylist() == []


def test_is_in():
    assert cw.is_in(["a", None, "b"], {"b", None}).to_pylist() == [False, None, True]
    assert cw.is_in(pa.array(["a", None]), []).to_pylist() == [False, None]
    assert cw.is_in(pa.nulls(2), ["a"]).to_pylist() == [None, None]
    assert cw.is_in(np.array([True, False]), [False]).to_pylist() == [False, True]
    out = np.ones(3, bool)
    cw.is_in(np.arange(6)[::2], pa.chunked_array([[2], [5]]), out=out)
    assert out.tolist() == [False, True, False]


def test_an_index_outlives_its_keys_and_takes_other_types():
    keys = np.int32([5, 6, 5])
    index = cw.JoinIndex(keys)
    keys[:] = 0
    assert (len(index), index.size_bytes() > 0) == (3, True)
    assert lists(index.probe([5, 2**40, 6])) == ([0, 0, 2], [0, 2, 1])
    assert lists(index.probe(np.array([5.5, 6.0]), "left")) == ([0, 1], [None, 1])
    assert index.probe([None, 6], "semi").to_pylist() == [1]
    assert index.probe([None, 6], "anti").to_pylist() == [0]
    assert lists(index.probe([])) == ([], [])
    assert lists(cw.JoinIndex({"a": [1, None], "b": ["x", "y"]}, True).probe({"c": [None], "d": ["y"]})) == (
        [0],
        [1],
    )


def test_threads_make_a_full_join_of_batches(random):
    left, right = random.integers(0, 300, 400), random.integers(0, 300, 200)
    index = cw.JoinIndex(right)
    marks = index.marks()
    with concurrent.futures.ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(lambda batch: index.probe(batch, "left", marks=marks), np.split(left, 4)))
    right_rows = cw.concat([*(rows for _, rows in batches), marks.unmatched()])
    assert right_rows.to_pylist() == cw.join_indices(left, right, "full", backend="reference")[1].to_pylist()
    assert len(index.marks().unmatched()) == len(right)


def test_rows_can_be_marked_by_number():
    marks = cw.JoinIndex(["a", "b", "c"]).marks()
    marks.mark([2, None, 2])
    assert marks.unmatched().to_pylist() == [0, 1]
    with pytest.raises(IndexError, match="3"):
        marks.mark([3])


def test_a_result_that_cannot_fit_says_how_many_rows_it_has():
    rows = {"x": np.zeros(2**22, np.int8)}
    with pytest.raises(MemoryError, match=str(2**44)):
        cw.join(rows, rows, how="cross")
    assert len(cw.join({"x": [1]}, {"x": [1]})) == 1


def test_bad_arguments_are_named():
    index = cw.JoinIndex([1])
    for error, words, call in [
        (ValueError, "how is 'outer', but must be one of", lambda: cw.join(VISITS, SIGHTS, how="outer")),
        (ValueError, "right has no column 'day'", lambda: cw.join(VISITS, SIGHTS, on="day")),
        (ValueError, "no name in common", lambda: cw.join(VISITS, {"a": [1]})),
        (ValueError, "on is empty", lambda: cw.join(VISITS, SIGHTS, on=[])),
        (ValueError, "on must name the left keys", lambda: cw.join(VISITS, SIGHTS, right_on="city")),
        (ValueError, "right_on has 1", lambda: cw.join(VISITS, SIGHTS, ["city", "day"], right_on="city")),
        (ValueError, "takes no keys", lambda: cw.join(VISITS, SIGHTS, "city", "cross")),
        (ValueError, "day", lambda: cw.join(VISITS, VISITS, "city", suffix="")),
        (ValueError, r"right\['b'\] has 2 rows", lambda: cw.join({"a": [1]}, {"a": [1], "b": [1, 2]})),
        (TypeError, "string.*int64|int64.*string", lambda: cw.join(VISITS, VISITS, "city", right_on="day")),
        (TypeError, "where is of type str", lambda: cw.join(VISITS, SIGHTS, where="day > 1")),
        (ValueError, "dya", lambda: cw.join(VISITS, SIGHTS, where=cw.col("dya") > 1)),
        (TypeError, "must be a table", lambda: cw.join([1], SIGHTS)),
        (TypeError, "True or False", lambda: cw.join_indices([1], [1], nulls_equal="no")),
        (ValueError, "2", lambda: cw.join_indices(VISITS, SIGHTS["city"])),
        (TypeError, "values is of type str", lambda: cw.is_in(["a"], "abc")),
        (ValueError, "marks=", lambda: index.probe([1], "full")),
        (ValueError, "marks", lambda: index.probe([1], marks=cw.JoinIndex([1]).marks())),
        (TypeError, "index.marks", lambda: index.probe([1], marks=True)),
        (ValueError, "2", lambda: index.probe({"a": [1], "b": [1]})),
        (TypeError, "build it again", lambda: pickle.dumps(index)),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_columns_with_the_empty_name_clash_as_others_do():
    left, right = {"": [7], "k": [1]}, {"": [8], "k": [1]}
    assert cw.join(left, right, on="k").to_pydict() == {"": [7], "k": [1], "_right": [8]}
    with pytest.raises(ValueError, match="two columns would be named ''"):
        cw.join(left, right, on="k", suffix="")
    with pytest.raises(ValueError, match='the column "" cannot be a key'):
        cw.join(left, right)


def test_a_list_of_floats_never_misses_a_list_of_decimals_in_silence():
    for sides in (([0.1], [Decimal("0.1")]), ([Decimal("0.1")], [0.1])):
        with pytest.raises(TypeError, match="cannot hold"):
            cw.join_indices(*sides)


def test_a_condition_on_a_right_key_is_sent_to_the_left_one():
    with pytest.raises(ValueError, match='reads "j", a right key, which the result lacks'):
        cw.join({"k": [1]}, {"j": [1]}, on="k", right_on="j", where=cw.col("j") > 0)


def test_the_same_key_names_in_another_order_are_refused():
    right, swapped = {"a": [1], "b": [2]}, {"b": [2], "a": [1]}
    for match in (cw.JoinIndex(right).probe, lambda left: cw.join_indices(left, right)):
        with pytest.raises(ValueError, match='key 0 is "b" in left_keys and "a" in right_keys'):
            match(swapped)
        assert match({"b": [1], "c": [2]})[0].to_pylist() == [0]
