"""Times colwarp's SQL functions beside DataFusion's own. Prints `row colwarp_ms peer_ms ratio` as TSV."""

import statistics
import time

import datafusion
import numpy as np
import pyarrow as pa

from colwarp.datafusion import register

FRAME = "OVER (ORDER BY id ROWS BETWEEN 100 PRECEDING AND CURRENT ROW)"
# The rows, our expression and the peer's.
QUERIES = {
    "sum": (2**24, "colwarp_sum(x)", "sum(x)"),
    "rolling-sum": (2**20, "colwarp_rolling_sum(x, 101) OVER (ORDER BY id)", f"sum(x) {FRAME}"),
    "rolling-median": (2**18, "colwarp_rolling_median(x, 101) OVER (ORDER BY id)", f"median(x) {FRAME}"),
}


def timed(session: datafusion.SessionContext, expression: str) -> tuple[float, pa.ChunkedArray]:
    """Return the median milliseconds of three runs after a warm-up, and the result."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        result = session.sql(f"SELECT {expression} AS y FROM t").to_arrow_table()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:]), result["y"]


def main() -> None:
    print("row\tcolwarp_ms\tpeer_ms\tratio")
    for name, (rows, ours, peers) in QUERIES.items():
        table = pa.table({"id": np.arange(rows), "x": np.random.default_rng(1).uniform(-100, 100, rows)})
        for batch_rows in (8192, 2**20):
            session = datafusion.SessionContext(datafusion.SessionConfig().with_batch_size(batch_rows))
            register(session)
            session.register_record_batches("t", [table.to_batches(batch_rows)])
            (our_ms, result), (peer_ms, expected) = timed(session, ours), timed(session, peers)
            np.testing.assert_allclose(np.sort(result), np.sort(expected), atol=1e-4)
            print(f"{name}-{batch_rows}\t{our_ms:.1f}\t{peer_ms:.1f}\t{peer_ms / our_ms:.2f}", flush=True)


if __name__ == "__main__":
    main()
