"""Keeps NumPy to one thread during a search.

Its threads spin after each small product, on the cores that the model needs next. A variable can
stop that, but only before NumPy is imported, and a program may have imported it first.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# The setting is the whole process's, so the last search to end puts it back.
_limit, _lock, _searches = ExitStack(), threading.Lock(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    global _searches
    with _lock:
        if not _searches:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _searches += 1
    try:
        yield
    finally:
        with _lock:
            _searches -= 1
            if not _searches:
                _limit.close()
