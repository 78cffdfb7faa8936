"""Each station's time windows on the real weather table, beside DuckDB."""

import numpy as np
import pyarrow.csv
import pytest

import colwarp as cw

duckdb = pytest.importorskip("duckdb")

DAY = "PARTITION BY origin ORDER BY time_hour RANGE BETWEEN INTERVAL 24 HOURS PRECEDING AND CURRENT ROW"
WANTED = {
    "rain": ("precip", "sum", "sum"),
    "wettest": ("precip", "max", "max"),
    "gusts": ("wind_gust", "count", "count"),
    "pressure": ("pressure", "mean", "avg"),
    "wind": ("wind_speed", "median", "median"),
    "spread": ("temp", "var", "var_samp"),
}


@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("order", ["origin", "time_hour"], ids=["contiguous", "interleaved"])
def test_a_day_at_each_station(shared_data, order):
    weather = pyarrow.csv.read_csv(shared_data / "data" / "weather.csv").sort_by(order)
    weather = weather.append_column("row", [np.arange(len(weather))])
    columns = ", ".join(f"{sql}({column}) OVER day AS {name}" for name, (column, _, sql) in WANTED.items())
    expected = duckdb.sql(f"SELECT {columns} FROM weather WINDOW day AS ({DAY}) ORDER BY row").df()

    aggregates = {name: (weather[column], agg) for name, (column, agg, _) in WANTED.items()}
    result = cw.rolling_many(aggregates, "24h", on=weather["time_hour"], by=weather["origin"], closed="both")
    for name in WANTED:
        actual = np.nan_to_num(result[name]) if name == "gusts" else np.asarray(result[name])
        np.testing.assert_allclose(actual, expected[name], rtol=1e-9, atol=1e-13, err_msg=name)

    is_dry = expected["wettest"].to_numpy() == 0
    assert is_dry.sum() > 17_000
    assert (np.asarray(result["rain"])[is_dry] == 0).all()
