"""Keeps BLAS to one thread while models run. The engine already fills the cores, and BLAS's idle threads spin."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# The limit holds for the whole process, so only the last thread to leave may lift it.
_lock, _limit, _inside = Lock(), ExitStack(), 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    global _inside
    with _lock:
        if not _inside:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _inside += 1
    try:
        yield
    finally:
        with _lock:
            _inside -= 1
            if not _inside:
                _limit.close()
