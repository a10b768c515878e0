"""Hands idle workers from one test to the next: starting them takes most of a small job's time.

Commands that the tests run as processes still start and stop their own.
"""

import os
from collections import defaultdict

from searchlite.worker import Worker

_UNREAD_BY_WORKERS = {"PYTEST_CURRENT_TEST", "SEARCHLITE_LIBRARY"}


def recycling():
    """A stand-in for the `Worker` class, with spares of its own."""
    spares = defaultdict(list)

    class Recycled(Worker):
        def __init__(self, quiet=False):
            self.settings = frozenset(
                pair for pair in os.environ.items() if pair[0] not in _UNREAD_BY_WORKERS
            )
            try:
                self._child, self.is_idle = spares[self.settings].pop(), True
            except IndexError:
                super().__init__(quiet)

        def close(self):
            if self.is_idle and self._child.poll() is None and len(spares[self.settings]) < 3:
                spares[self.settings].append(self._child)
            else:
                super().close()

    return Recycled
