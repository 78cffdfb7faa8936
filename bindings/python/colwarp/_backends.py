"""Which backends there are, and the one context that the package keeps for each device."""

import functools
import os
from typing import NamedTuple, TypeAlias

from . import _native

Device: TypeAlias = tuple[int, int]
"""DLPack's device type and number."""

HOST: Device = (1, 0)
CUDA = 2
ROCM = 10

_BACKEND_OF_DEVICE = {CUDA: "cuda", ROCM: "hip"}

# PyTorch and CuPy work on the default stream unless told otherwise. Sharing it orders their writes after our
# reads, and our reuse of memory after their reads, which DLPack's one-way handshake does not.
DEFAULT_STREAM = 0

_opened: list[_native.Context] = []


class BackendStatus(NamedTuple):
    """Whether a backend can run here, and the reason if it cannot."""

    name: str
    usable: bool
    reason: str


class MemoryUsage(NamedTuple):
    """The bytes of results and scratch that are allocated now, and the most that have been."""

    bytes: int
    peak_bytes: int


def backend_statuses() -> list[BackendStatus]:
    """Return every backend, best first."""
    return [BackendStatus(name, usable, reason) for name, usable, reason, _ in _native.backend_statuses()]


def backends() -> list[str]:
    """Return the names of the backends that are usable here, best first."""
    return [status.name for status in backend_statuses() if status.usable]


def default_backend() -> str:
    """Return the backend that a call on host data takes when it names none."""
    return _native.environment()[0] or backends()[0]


def device_count(backend: str) -> int:
    """Return how many devices a backend has here, without opening a context on any."""
    return next((count for name, _, _, count in _native.backend_statuses() if name == backend), 0)


def release_memory(*, backend: str | None = None) -> None:
    """Wait for a backend's work, and give back the memory that is only kept for later calls.

    With no backend it does so on every device. On a GPU most of that memory also goes back by itself, about a
    second after the last use.
    """
    chosen = None if backend is None else context_for(backend)
    for context in list(_opened):
        if chosen is None or (context.backend, context.device) == (chosen.backend, chosen.device):
            context.release_memory()


def memory_usage(*, backend: str | None = None) -> MemoryUsage:
    """Return what colwarp holds on a backend. Memory that it shares with an input does not count."""
    return MemoryUsage(*context_for(backend).memory())


def reset_peak_memory(*, backend: str | None = None) -> None:
    """Start the peak of `memory_usage` again, from what is allocated now."""
    context_for(backend).reset_peak_memory()


def device_name(device: Device) -> str:
    """Return a name such as "host" or "cuda:0"."""
    return "host" if device == HOST else f"{'cuda' if device[0] == CUDA else 'rocm'}:{device[1]}"


def backend_name(context: _native.Context) -> str:
    """Return the `backend=` that selects a context, such as "cpu" or "cuda:1"."""
    backend = context.backend
    return f"{backend}:{context.device[1]}" if backend in _BACKEND_OF_DEVICE.values() else backend


def dlpack_stream(stream: int, device: Device) -> int:
    """Return DLPack's number for a stream, which is 1 for CUDA's default one."""
    return 1 if stream == DEFAULT_STREAM and device[0] == CUDA else stream


def context_for(backend: str | None, device: Device = HOST) -> _native.Context:
    """Return the context of `backend`. With none, that of `device`, COLWARP_BACKEND or the best backend."""
    if not (backend is None or isinstance(backend, str)):
        raise TypeError(f"backend is {backend!r}, but must be one of {backends()}")
    return _chosen_context(backend, device, *_native.environment())


@functools.cache
def _chosen_context(
    backend: str | None, device: Device, chosen: str | None, verify: str | None
) -> _native.Context:
    if backend is None:
        # On its NVIDIA platform, hip works on CUDA's memory.
        stays_on_hip = chosen == "hip" and device[0] == CUDA and _hip_drives(device)
        backend = "hip" if stays_on_hip else _BACKEND_OF_DEVICE.get(device[0]) or default_backend()
    name, _, number = backend.partition(":")
    if number and not (name in _BACKEND_OF_DEVICE.values() and number.isdecimal()):
        raise ValueError(f'backend is {backend!r}, but only a GPU has a number, as in "cuda:1"')
    return _open(name, int(number) if number else device[1], verify)


def _hip_drives(device: Device) -> bool:
    """Ask on the card with that number, since a context on another would take memory there."""
    try:
        return "hip" in backends() and context_for("hip", device).device == device
    except ValueError:  # hip has fewer cards, so they are others
        return False


@functools.cache
def _open(backend: str, number: int, _verify: str | None) -> _native.Context:
    """Return a context. It reads COLWARP_VERIFY as it opens, so there is one for each value of that."""
    is_gpu = backend in _BACKEND_OF_DEVICE.values()
    context = _native.Context.open(backend, number if is_gpu else 0, is_gpu)
    _opened.append(context)
    return context


# A child chooses anew, since a GPU that its parent has used is closed to it.
os.register_at_fork(after_in_child=_chosen_context.cache_clear)
os.register_at_fork(after_in_child=_open.cache_clear)
os.register_at_fork(after_in_child=_opened.clear)
