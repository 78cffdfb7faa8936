"""Group-by on real data and on TPC-H, beside DuckDB."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import colwarp as cw

duckdb = pytest.importorskip("duckdb")

SQL = {"row_count": "count(*)", "var": "var_samp({})", "std": "stddev_samp({})", "mean": "avg({})"}


def assert_agrees(rows, keys, wanted):
    names = [f"{agg} of {column}" for column, agg in wanted]
    selected = [SQL.get(agg, agg + "({})").format(f'"{column}"') + "::DOUBLE" for column, agg in wanted]
    by = ", ".join(f'"{key}"' for key in keys)
    query = f"SELECT {by}, {', '.join(selected)} FROM rows GROUP BY {by} ORDER BY {by}"
    expected = pa.table(duckdb.from_arrow(rows).query("rows", query)).rename_columns([*keys, *names])

    aggregates = {name: (rows[column], agg) for name, (column, agg) in zip(names, wanted, strict=True)}
    result = cw.group_by(rows.select(keys), aggregates, order="sorted")
    for key in keys:
        assert result[key].to_pylist() == expected[key].to_pylist()
    for name in names:
        np.testing.assert_allclose(
            np.asarray(result[name]), expected[name], rtol=1e-9, atol=1e-12, err_msg=name
        )


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize(
    ("file", "keys", "column"),
    [
        ("weather.csv", ["origin", "month"], "wind_gust"),
        ("weather.csv", ["wind_dir"], "precip"),
        ("birdstrikes.csv", ["Origin State", "Wildlife Size"], "Speed IAS in knots"),
        ("birdstrikes.csv", ["Flight Date"], "Cost Total $"),
    ],
)
def test_real_data(shared_data, file, keys, column):
    aggregates = ["row_count", "count", "sum", "mean", "min", "max", "var", "std", "median"]
    assert_agrees(
        pyarrow.csv.read_csv(shared_data / "data" / file), keys, [(column, agg) for agg in aggregates]
    )


@pytest.fixture(scope="module")
def shipped_items(tmp_path_factory):
    generator = Path(sys.executable).with_name("tpchgen-cli")
    if not generator.exists():
        pytest.skip("tpchgen-cli is not installed")
    folder = tmp_path_factory.mktemp("tpch")
    subprocess.run(
        [generator, "parquet", "-s", "1", "--tables=lineitem", f"--output-dir={folder}"], check=True
    )
    items = duckdb.read_parquet(str(folder / "lineitem.parquet")).filter("l_shipdate <= DATE '1998-09-02'")
    columns = """l_returnflag, l_linestatus, l_quantity::DOUBLE AS quantity, l_extendedprice::DOUBLE AS price,
                 l_discount::DOUBLE AS discount, price * (1 - discount) AS discounted,
                 discounted * (1 + l_tax::DOUBLE) AS charge"""
    return pa.table(items.select(columns))


def test_tpch_query_1(backend, shipped_items):
    if backend not in ("cuda", "hip", "cpu"):
        pytest.skip("too slow at this size")
    assert len(shipped_items) == 5_916_591
    sums = [(column, "sum") for column in ("quantity", "price", "discounted", "charge")]
    means = [(column, "mean") for column in ("quantity", "price", "discount")]
    assert_agrees(shipped_items, ["l_returnflag", "l_linestatus"], [*sums, *means, ("price", "row_count")])
