"""Chains of a Table's methods. test_benchmark_queries.py has whole queries."""

import gc
from decimal import Decimal
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw
from colwarp import col


def test_a_chain_stays_on_the_tables_backend():
    table = cw.table({"key": [2, 1, 3], "x": [1.5, None, 4.0]}, backend="reference")
    steps = [
        table := table.with_columns({"x": col("x") * 2, "old": col("x"), "one": 1, "own": np.arange(3)}),
        table := table.filter(col("key") < 3),
        table := table.filter(table["one"] == 1),
        table := table.join({"key": [1, 2], "name": ["a", "b"]}, on="key"),
        table := table.sort("key"),
        table.group_by("key", {}),
    ]
    assert {each.backend for each in steps} == {"reference"}
    assert list(table.to_pydict().items()) == [
        ("key", [1, 2]),
        ("x", [None, 3]),
        ("old", [None, 1.5]),
        ("one", [1, 1]),
        ("own", [1, 0]),
        ("name", ["a", "b"]),
    ]


@pytest.mark.usefixtures("fast_backend")
def test_a_frame_keeps_the_dtypes_of_columns_that_pass_through():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"n": pd.array([1, 2], "Int8"), "kind": pd.Categorical(["a", "b"])})
    for kept in (cw.filter(frame, col("kind") == "b"), cw.table(frame).filter(col("n") > 1)):
        pd.testing.assert_frame_equal(kept.to_pandas(), frame[1:].reset_index(drop=True))
    changed = cw.table(frame).with_columns({"n": col("n") * 300, "copy": col("n")}).to_pandas()
    assert (changed["n"].tolist(), changed["copy"].dtype) == ([300, 600], "Int8")
    assert cw.table(frame).with_columns({"own": frame["n"]}).to_pandas()["own"].dtype == "Int8"
    for table in (frame, cw.table(frame)):
        assert cw.evaluate(table, col("n")).to_pandas().dtype == "Int8"


@pytest.mark.usefixtures("fast_backend")
def test_a_payload_that_stays_on_the_host_moves_but_is_not_read():
    mixed = pa.UnionArray.from_sparse(pa.array([0, 1], pa.int8()), [pa.array([1, 2]), pa.array(["a", "b"])])
    rows = pa.table({"n": [1, 2], "mixed": mixed})
    for table in (rows, cw.table(rows)):
        assert cw.filter(table, col("n") == 2).to_pydict() == {"n": [2], "mixed": ["b"]}
        for call in (cw.filter, cw.evaluate):
            with pytest.raises(TypeError, match="mixed"):
                call(table, col("mixed") == 1)
    assert cw.table(rows).with_columns({"m": 0}).to_pydict()["mixed"] == [1, "b"]
    assert cw.table(rows).with_columns({"mixed": 0}).to_pydict()["mixed"] == [0, 0]
    assert cw.table(rows).group_by("n", {"mixed": ("n", "sum")}).to_pydict()["mixed"] == [1, 2]
    with pytest.raises(TypeError, match="mixed"):
        cw.table(rows).group_by("mixed", {})


@pytest.mark.usefixtures("fast_backend")
@pytest.mark.parametrize("where", [col("n") != 0, "counts", np.array([True, False, True, True])], ids=type)
def test_group_by_takes_names_expressions_and_columns(where):
    table = cw.table(
        {"k": list("abaa"), "x": [6, 1, 9, 30], "n": [2, 0, 3, 6], "counts": [True, None, True, True]}
    )
    wanted = {
        "each": (col("x") // col("n"), "sum"),
        "low": ("x", "quantile", {"q": 0.25}),
        "fit": ("n", "cov", {"other": 12 // col("n"), "ddof": 0}),
        "own": (np.arange(4), "last"),
        "rows": (None, "row_count"),
    }
    groups = table.group_by({"key": "k", "whole": col("x") % col("n") == 0}, wanted, where=where)
    assert list(groups.to_pydict().values()) == [
        ["a"],
        [True],
        [11],
        [7.5],
        [pytest.approx(-8 / 3)],
        [3],
        [3],
    ]
    assert groups.column_names == ["key", "whole", *wanted]
    with pytest.raises(ValueError, match=r"group_by: .*row 1"):
        table.group_by("k", wanted).wait()


@pytest.mark.usefixtures("fast_backend")
def test_group_by_keeps_dtypes_and_refuses_bad_arguments():
    pd = pytest.importorskip("pandas")
    kinds = pd.Categorical(["b", "a"], ["b", "a"], ordered=True)
    table = cw.table(pd.DataFrame({"n": pd.array([1, 1], "Int8"), "kind": kinds}))
    wanted = {"top": ("kind", "max"), "most": ("n", "max"), "mean": ("n", "mean")}
    groups = table.group_by("n", wanted, where=col("n") > 0).to_pandas()
    assert (list(groups.dtypes), groups["top"][0]) == (["Int8", kinds.dtype, "Int8", "float64"], "a")
    for error, words, keys, where in [
        (ValueError, "'?town", "town", None),
        (ValueError, "no key", [], None),
        (ValueError, "twice", ["n", "n"], None),
        (TypeError, "a dict such as", [col("n") + 1], None),
        (TypeError, "bool", "n", col("n")),
        (ValueError, "3 rows", "n", [True] * 3),
    ]:
        with pytest.raises(error, match=words):
            table.group_by(keys, {}, where=where)


@pytest.mark.usefixtures("fast_backend")
@pytest.mark.parametrize("form", [dict, pa.table, cw.table])
def test_filter_gives_only_its_columns(form):
    rows = form({"n": [1, 2, 3], "name": ["a", "b", "c"], "x": [0.5, 1.5, None]})
    for mask in (col("n") > 1, np.array([False, True, True])):
        kept = cw.filter(rows, mask, columns=["x", "name"])
        assert list(kept.to_pydict().items()) == [("x", [1.5, None]), ("name", ["b", "c"])]
        assert cw.table(rows).filter(mask, columns="name").column_names == ["name"]
        for columns, words in [([], "columns is empty"), ("nmae", "nmae"), (["x", "x"], "twice|two columns")]:
            with pytest.raises(ValueError, match=words):
                cw.filter(rows, mask, columns=columns)
    with pytest.raises(TypeError, match="x is one column"):
        cw.filter([1], [True], columns="n")


@pytest.mark.usefixtures("fast_backend")
@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_join_gives_only_its_columns_with_their_dtypes(how):
    pd = pytest.importorskip("pandas")
    left = pd.DataFrame({"id": pd.array([1, 2, 3], "Int8"), "n": [4, 5, 6], "x": pd.Categorical(list("aba"))})
    right = pd.DataFrame({"key": pd.array([2, 3, 7], "Int8"), "x": pd.array([1, 9, 9], "UInt16")})
    options = {"on": "id", "how": how, "right_on": "key", "where": col("n") > col("x_right")}
    whole = cw.join(left, right, **options)
    columns = [whole.column_names[-1], "id"]
    for sides in ((left, right), (cw.table(left), cw.table(right))):
        chosen = cw.join(*sides, **options, columns=columns)
        assert chosen.schema == whole.select(columns).schema
        pd.testing.assert_frame_equal(chosen.to_pandas(), whole.to_pandas()[columns])
        for wrong, words in [
            ("key", "right key|only left"),
            ("idd", 'nearest name is "id"'),
            (["n", "n"], "twice"),
        ]:
            with pytest.raises(ValueError, match=words):
                cw.join(*sides, **options, columns=wrong)


@pytest.mark.usefixtures("fast_backend")
def test_a_table_reduces_a_name_or_an_expression():
    table = cw.table({"price": [Decimal("1.50"), None, Decimal("0.25")], "count": [2, 1, 4]})
    assert table.reduce("count", "max") == 4
    assert table.reduce(col("price") * col("count"), "sum") == Decimal("4.00")


@pytest.mark.usefixtures("fast_backend")
def test_memory_usage_follows_results():
    gc.collect()
    cw.reset_peak_memory()
    before = cw.memory_usage()
    result = cw.sort(np.arange(10_000)).wait()
    assert before.peak_bytes == before.bytes <= cw.memory_usage().bytes - 80_000
    del result
    assert cw.memory_usage().bytes + 80_000 <= cw.memory_usage().peak_bytes


@pytest.mark.usefixtures("fast_backend")
def test_a_table_sorts_as_the_frame_that_it_was_made_of():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {"n": pd.array([2, None, 2], "Int8"), "kind": pd.Categorical(list("bca")), "none": None}
    )
    for call in (
        lambda rows: cw.sort(rows, [True, False], "first", by=["n", "kind"]),
        lambda rows: cw.top_k(rows, 2, by="kind"),
        lambda rows: cw.join(rows, rows, "kind", "left"),
    ):
        found, expected = call(cw.table(frame)), call(frame)
        assert found.schema.equals(expected.schema, check_metadata=True)
        pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas())
    with pytest.raises(TypeError, match=r"sort: x\['items'\] is list.*no order"):
        cw.table({"items": pa.array([[1], [2, 3]])}).sort("items")


@pytest.mark.usefixtures("fast_backend")
def test_the_many_small_buffers_of_chunked_text_become_one():
    texts = [[f"the text of chunk {number}", None, "short"] for number in range(300)]
    table = cw.table({"text": pa.chunked_array(texts, pa.string_view())})
    (rows,) = pa.table(table)["text"].chunks
    assert rows.to_pylist() == [each for chunk in texts for each in chunk]
    assert len(rows.buffers()) == 3


def test_select_says_where_an_expression_belongs():
    for given in (col("a") + 1, ["a", col("a")]):
        with pytest.raises(TypeError, match="use with_columns"):
            cw.table({"a": [1]}).select(given)


def test_a_result_needs_a_name():
    rows = cw.table({"": [1], "a": [2]})
    with pytest.raises(ValueError, match="the name of a result is empty"):
        rows.with_columns({"": col("a")})
    with pytest.raises(ValueError, match="the name of a key or an aggregate is empty"):
        rows.group_by({"": "a"}, {"": ("a", "sum")})
    with pytest.raises(ValueError, match='two columns would be named ""'):
        rows.rename({"a": ""})


def test_a_bare_string_is_not_a_result():
    table = cw.table({"v": [1]})
    for compute in (table.with_columns, lambda wanted: cw.evaluate(table, wanted)):
        with pytest.raises(TypeError, match=r"col\('v'\) for a column, or lit\('v'\)"):
            compute({"w": "v"})
        assert compute({"w": cw.lit("v")})["w"].to_pylist() == ["v"]


def test_filter_takes_the_name_of_a_boolean_column():
    table = cw.table({"x": [1, 2, 3], "keep": [True, None, False]})
    assert table.filter("keep", columns="x").to_pydict() == {"x": [1]}
    with pytest.raises(ValueError, match='no column "kept"'):
        table.filter("kept")


def test_reduce_takes_the_options_of_the_function():
    table = cw.table({"x": [1.0, 3.0], "y": [4.0, float("nan")]})
    assert table.reduce("x", "var", ddof=0) == 1
    assert table.reduce("x", "quantile", q=0.25) == 1.5
    assert table.reduce("x", "quantile", q=0.25, interpolation="higher") == 3
    assert table.reduce("y", "sum", nan_as_null=True) == 4
    assert [table.reduce("x", "cov", other=other) for other in ("x", col("x") * 2)] == [2, 4]
    for values, other in (("zz", "x"), ("x", "zz")):
        with pytest.raises(ValueError, match='reduce: there is no column "zz"'):
            table.reduce(values, "cov", other=other)


def test_top_k_takes_its_direction_by_keyword():
    table = cw.table({"x": [2, 1]})
    assert table.top_k(1, "x", descending=False).to_pydict() == {"x": [1]}
    with pytest.raises(TypeError, match="positional"):
        table.top_k(1, "x", False)


def test_text_is_not_taken_for_nan_as_null():
    table = cw.table({"x": [1.0]})
    x = table["x"]
    for call in (
        partial(cw.rank, x),
        partial(cw.top_k, x, 1),
        partial(cw.top_k_indices, x, 1),
        partial(cw.fill_forward, x),
        partial(cw.ewm_var, x, alpha=0.5),
        partial(table.group_by, "x", {}),
        partial(table.reduce, "x", "sum"),
        table.sort,
    ):
        with pytest.raises(TypeError, match="nan_as_null is 'no', but must be True or False"):
            call(nan_as_null="no")
