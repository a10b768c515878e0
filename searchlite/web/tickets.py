"""Holds things in memory for the page to come back for."""

import secrets
import threading
from collections import OrderedDict
from typing import Generic, TypeVar

from searchlite.errors import SearchliteError

Held = TypeVar("Held")


class Tickets(Generic[Held]):
    """Those that have gone unused longest make room."""

    def __init__(self, most: int, when_gone: str) -> None:
        self._held: OrderedDict[str, Held] = OrderedDict()
        self._most = most
        self._when_gone = when_gone
        self._lock = threading.Lock()

    def issue(self, thing: Held) -> str:
        with self._lock:
            self._held[ticket := secrets.token_hex(8)] = thing
            if len(self._held) > self._most:
                self._held.popitem(last=False)
        return ticket

    def redeem(self, ticket: str) -> Held:
        with self._lock:
            if ticket not in self._held:
                raise SearchliteError(self._when_gone, code="expired")
            self._held.move_to_end(ticket)
            return self._held[ticket]
