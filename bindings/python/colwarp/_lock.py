"""A lock that a forked child never waits for in vain."""

import os
import threading
import weakref


class Lock:
    """A reentrant lock. If another thread held it at a fork, the child gets an error in place of it."""

    def __init__(self, owner: str) -> None:
        self._owner, self._lock, self._is_lost = owner, threading.RLock(), False
        _LOCKS.add(self)

    def __enter__(self) -> None:
        if self._is_lost:
            raise RuntimeError(f"{self._owner}: another thread was using it when this process was forked")
        self._lock.acquire()

    def __exit__(self, *failure: object) -> None:
        self._lock.release()

    def after_fork(self) -> None:
        """Find out whether its holder stayed in the parent."""
        if self._lock.acquire(blocking=False):
            self._lock.release()
        else:
            self._is_lost = True


_LOCKS: "weakref.WeakSet[Lock]" = weakref.WeakSet()


def _after_fork() -> None:
    for lock in _LOCKS:
        lock.after_fork()


os.register_at_fork(after_in_child=_after_fork)
