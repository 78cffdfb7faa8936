"""No error in the data is lost where memory is handed to another library, and idle memory goes back."""

import gc
import threading
import time
import weakref
from unittest.mock import Mock

import numpy as np
import pyarrow as pa
import pytest

import colwarp as cw

SPIN_CYCLES = 1_000_000_000  # half a second, which a call that waits would sit through


@pytest.fixture
def torch(cuda):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("this PyTorch cannot use the GPU")
    return torch


@pytest.fixture
def kernel_backend(backend):
    if backend == "reference":
        pytest.skip("the reference raises at the call")
    return backend


def hand_overs(place, share):
    """Calls that meet bad data, with the error of each. `place` puts values on the device."""
    x = place([5, 6, 7, 8])
    return [
        (IndexError, lambda: cw.gather(x, [1, 9], out=place([0, 0]))),
        (IndexError, lambda: cw.gather(x, place([1, 9]), out=place([0, 0]))),
        (IndexError, lambda: share(cw.gather(x, place([1, 9])))),
        (IndexError, lambda: cw.gather(x, place([1, 9])).__arrow_c_device_array__()),
        (IndexError, lambda: cw.scatter(place([1]), place([4]), x)),
        (IndexError, lambda: cw.copy_rows(cw.gather(x, place([9])), x, 0, 0, 1)),
        (IndexError, lambda: cw.sort_pairs(cw.gather(x, place([9])), x[:1], out=(place([0]), place([0])))),
        (OverflowError, lambda: share(cw.scan(place([2**62] * 3), "sum"))),
        (ValueError, lambda: share(cw.rolling(x, "max", 2, on=place([1, 3, 2, 4])))),
    ]


def check_hand_overs(place, share):
    for error, call in hand_overs(place, share):
        with pytest.raises(error):
            call()
        reached = []

        def deferred(call=call, reached=reached):
            with cw.deferred_errors():
                reached.append(call())

        with pytest.raises(error):
            deferred()
        assert reached
        reached.clear()
        assert cw.reduce(place([1, 2]), "sum") == 3


def test_hand_overs_of_host_arrays(kernel_backend):
    check_hand_overs(np.array, lambda column: column.__dlpack__())


def test_hand_overs_of_gpu_tensors(torch):
    check_hand_overs(lambda values: torch.tensor(values, device="cuda"), torch.from_dlpack)


def test_a_block_raises_its_first_error_and_a_clean_one_none(kernel_backend):
    out = np.zeros(1, np.int64)

    def gather_each(indices):
        with cw.deferred_errors():
            for index in indices:
                cw.gather([5, 6], [index], out=out)

    with pytest.raises(IndexError, match="is 7"):
        gather_each([0, 7, 8, 1])
    gather_each([1, 0])
    assert out.tolist() == [5]


def test_an_error_that_was_read_in_the_block_is_not_raised_again(kernel_backend):
    with cw.deferred_errors():
        rows = cw.gather([5, 6], [7])
        with pytest.raises(IndexError):
            rows.to_pylist()
        with pytest.raises(IndexError):
            rows.__dlpack__()


def test_a_block_defers_only_its_own_thread(kernel_backend):
    raised = []

    def other():
        with pytest.raises(IndexError):
            cw.gather([5, 6], [7])
        raised.append(True)

    with cw.deferred_errors():
        thread = threading.Thread(target=other)
        thread.start()
        thread.join()
    assert raised


def test_a_device_array_from_a_block_is_right(backend):
    with cw.deferred_errors():
        rows = cw.gather([5, None, 7], [2, 1])

        class Producer:
            def __arrow_c_device_array__(self, requested_schema=None, **options):
                return rows.__arrow_c_device_array__()

        again = cw.column(Producer())
    assert pa.array(again).to_pylist() == [7, None]


def test_a_hand_over_waits_only_where_an_error_can_be(torch):
    x, indices = torch.arange(100.0, device="cuda"), torch.tensor([3], device="cuda")
    out, flags = torch.empty(1, device="cuda"), x > 50

    def without_errors():
        torch.from_dlpack(cw.sort(x))
        torch.from_dlpack(cw.sort(flags))
        cw.rolling(x, "max", 3, out=torch.empty_like(x))
        with pytest.raises(ZeroDivisionError), cw.deferred_errors():
            1 / 0  # noqa: B018

    def with_errors():
        cw.gather(x, indices, out=out)
        torch.from_dlpack(cw.gather(x, indices))
        cw.gather(x, indices).__arrow_c_device_array__()

    for _ in range(2):  # a kernel's first use may wait
        without_errors()
        with_errors()
    torch.cuda._sleep(SPIN_CYCLES)
    without_errors()
    with cw.deferred_errors():
        with_errors()
        assert not torch.cuda.current_stream().query()


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def test_idle_memory_and_inputs_go_back_with_no_further_call(torch):
    def taken_by_others():
        torch.cuda.empty_cache()
        free, total = torch.cuda.mem_get_info()
        return total - free

    cw.argsort(torch.rand(1 << 22, device="cuda", dtype=torch.float64)).wait()
    cw.release_memory()
    before = taken_by_others()
    for release in (lambda: None, cw.release_memory):
        x = torch.rand(1 << 27, device="cuda", dtype=torch.float64)
        alive = weakref.ref(x)
        order = cw.argsort(x)
        assert taken_by_others() - before > 3 << 30
        del x, order
        gc.collect()
        release()
        if release is cw.release_memory:
            assert taken_by_others() - before < 64 << 20
        assert wait_until(lambda alive=alive: alive() is None and taken_by_others() - before < 512 << 20)


def test_release_memory_leaves_results_whole(backend):
    rows = cw.sort(np.arange(5)[::-1])
    cw.release_memory()
    assert cw.sort(rows, descending=True).to_pylist() == [4, 3, 2, 1, 0]


def test_release_memory_takes_one_backend_or_all(monkeypatch):
    opened = [Mock(backend=name, device=cw._backends.HOST) for name in ("cpu", "reference")]
    cw.memory_usage(backend="cpu")  # opens it, before the list of open contexts is replaced
    monkeypatch.setattr(cw._backends, "_opened", opened)
    cw.release_memory(backend="cpu")
    cw.release_memory()
    assert [each.release_memory.call_count for each in opened] == [2, 1]
    with pytest.raises(ValueError, match="abacus"):
        cw.release_memory(backend="abacus")
