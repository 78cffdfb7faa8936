"""PyTorch on the host and on a GPU, and CuPy."""

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw

MATRIX = np.arange(60, dtype=np.float32).reshape(10, 6)
SPIN_CYCLES = 100_000_000  # some 50 ms, in which work on another stream would overtake


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def gpu(torch, cuda):
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    return cuda


@pytest.fixture(params=["cpu", "cuda"])
def device(request, monkeypatch):
    """Where the tensors lie. The default backend is `cpu`, which GPU tensors must override."""
    monkeypatch.setenv("COLWARP_BACKEND", "cpu")
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture
def cupy(cuda):
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "int64", "bool"])
def test_rows_of_tensors(torch, device, dtype):
    matrix = torch.tensor(MATRIX % 7, device=device).to(getattr(torch, dtype))
    indices = torch.tensor([5, 0, 3], device=device)
    for source in (matrix, matrix[2:, 1:4], matrix.T, matrix[:, 2]):
        rows = cw.gather(source, indices)
        assert rows.backend == device
        assert torch.equal(torch.from_dlpack(rows), source[indices])
        out = torch.zeros(source[indices].shape, dtype=matrix.dtype, device=device)
        cw.gather(source, [5, 0, 3], out=out)
        assert torch.equal(out, source[indices])

    expected = torch.cat([matrix[:2], matrix[:8]])
    cw.copy_rows(matrix, matrix, 0, 2, 8)
    assert torch.equal(matrix, expected)
    assert cw.select_row(matrix, 4).to_pylist() == expected[4].tolist()


def test_aggregates_of_tensors(torch, device):
    values = torch.arange(100.0, device=device, requires_grad=True)
    assert cw.reduce(values, "sum") == 4950
    assert cw.reduce(values[::2].bfloat16(), "max") == 98
    assert cw.reduce(values > 89, "sum") == 10
    assert cw.reduce(values[:0], "count") == 0
    assert cw.lower_bound(values, [7, 7.5]).to_pylist() == [7, 8]
    assert pa.array(cw.rolling(values[:3], "sum", torch.tensor(2), min_periods=2)).to_pylist() == [None, 1, 3]


def test_ordered_operations_on_tensors(torch, device):
    values = (torch.arange(1_000, device=device) * 7919 % 101).float()
    expected, order = torch.sort(values, stable=True, descending=True)
    assert torch.equal(torch.from_dlpack(cw.argsort(values, descending=True)), order)
    assert torch.equal(torch.from_dlpack(cw.filter(values, values > 50)), values[values > 50])
    assert torch.equal(torch.from_dlpack(cw.scan(values.long(), "sum")), values.long().cumsum(0))
    restored = torch.zeros_like(values)
    cw.scatter(expected, order, restored)
    assert torch.equal(restored, values)

    table = cw.sort({"value": values, "name": [str(row) for row in range(1_000)]}, True, by="value")
    assert table.backend == device
    assert torch.equal(torch.from_dlpack(table["value"]), expected)
    assert table["name"].to_pylist() == [str(row) for row in order.tolist()]


def test_tensors_are_shared_both_ways(torch, device):
    values = torch.arange(10, device=device)
    column = cw.merge(values, values)
    shared = torch.from_dlpack(column)
    shared[0] = -1
    assert column[0] == -1
    viewed = cw.column(values)
    values[3] = -3
    assert viewed[3] == -3
    del column
    assert shared[-1].item() == 9


def test_a_transposed_destination_is_refused(torch, device):
    with pytest.raises(ValueError, match="in place"):
        cw.gather(MATRIX, [0, 1], out=torch.zeros(6, 2, device=device).T)


def test_what_a_tensor_hides_is_respected(torch, device):
    indices = torch.tensor([1, 0], device=device)
    negated = torch.tensor([1j, 2j], device=device).conj().imag
    assert cw.gather(negated, indices).to_pylist() == [-2, -1]
    assert cw.reduce(negated, "sum") == -3
    with pytest.raises(ValueError, match="negated view"):
        cw.gather(indices.float(), indices, out=negated)
    with pytest.raises(ValueError, match="gradient"):
        cw.gather(indices.float(), indices, out=torch.zeros(2, device=device, requires_grad=True))


def test_a_result_keeps_its_out(torch, device):
    matrix = torch.tensor(MATRIX, device=device)
    row = cw.select_row(matrix, 3, out=torch.empty(6, device=device))
    junk = [torch.zeros(6, device=device) for _ in range(100)]
    assert row.to_pylist() == MATRIX[3].tolist()
    assert not any(each.any() for each in junk)
    with pytest.raises(IndexError, match="is 10"):
        cw.gather(matrix, torch.tensor([10], device=device)).wait()


def test_a_gather_does_not_wait(torch, gpu):
    matrix, indices = torch.tensor(MATRIX, device=gpu), torch.tensor([7], device=gpu)
    cw.gather(matrix, indices).wait()
    torch.cuda._sleep(10 * SPIN_CYCLES)
    rows = cw.gather(matrix, indices)
    assert not torch.cuda.current_stream().query()
    assert torch.equal(torch.from_dlpack(rows), matrix[indices])


def test_a_bad_index_on_the_gpu_is_raised_by_reading(torch, gpu):
    values = torch.arange(4, device=gpu)
    rows = cw.gather(values, torch.tensor([4], device=gpu))
    for read in (rows.wait, rows.to_pylist, lambda: np.asarray(rows), lambda: cw.reduce(rows, "sum")):
        with pytest.raises(IndexError):
            read()
    assert "IndexError" in repr(rows)
    assert cw.gather(values, [3]).to_pylist() == [3]


def test_host_and_gpu_memory_mix(torch, gpu):
    values = torch.arange(4, device=gpu)
    out = np.zeros(2, np.int64)
    cw.gather(values, [3, 1], out=out)
    assert out.tolist() == [3, 1]
    assert cw.reduce(torch.arange(4).pin_memory(), "sum", backend="cpu") == 6
    with pytest.raises(ValueError, match="x is on cuda:0"):
        cw.reduce(values, "sum", backend="cpu")


@pytest.mark.parametrize("side_stream", [False, True])
def test_work_is_ordered_with_the_current_stream(torch, gpu, side_stream):
    values, out = torch.zeros(2, 2**22, dtype=torch.int64, device=gpu)
    indices = torch.arange(2**22, device=gpu)
    total = cw.Accumulator("sum", pa.int64(), backend="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream() if side_stream else torch.cuda.default_stream()):
        torch.cuda._sleep(SPIN_CYCLES)
        values.fill_(1)
        rows = cw.gather(values, indices)
        cw.gather(values, indices, out=out)
        sums = torch.stack([out.sum(), torch.from_dlpack(rows).sum()])
        total.update(values)
        values.fill_(2)
        assert sums.tolist() == [2**22, 2**22]
    assert total.result() == 2**22


def test_cupy_arrays(cupy):
    matrix = cupy.asarray(MATRIX)
    layouts = [lambda m: m, lambda m: m[::-1], lambda m: m.T, lambda m: m[:, 3]]
    for layout in layouts:
        rows = cw.gather(layout(matrix), cupy.asarray([4, 1]))
        assert rows.device == "cuda:0"
        np.testing.assert_array_equal(cupy.from_dlpack(rows).get(), layout(MATRIX)[[4, 1]])
    assert cw.reduce(matrix[:, 0], "sum") == MATRIX[:, 0].sum()


def test_cupy_on_a_side_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.ones(2**22)
        out = cupy.empty_like(values)
        cw.rolling(values, "sum", 3, out=out)
        np.testing.assert_array_equal(out.get(), np.minimum(np.arange(1, 2**22 + 1), 3))
