"""The server's room for visitors' large things: uploads, and big generated graphs.

A tab that is gone keeps its upload until the room is needed, since a closed lid looks the same.
"""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from gnnlab.errors import InputError

KEPT_SECONDS = 2 * 3600
FULL = (
    "This server has no room for so large a graph just now. Try again when others have finished, "
    "or use a smaller one."
)


@dataclass
class Held:
    size: int
    value: Any
    sessions: set[str] = field(default_factory=set)
    seen_at: float = field(default_factory=time.monotonic)


class Room:
    def __init__(self, total: int, is_present: Callable[[str], bool]) -> None:
        self.total, self._is_present = total, is_present
        self._held: dict[Hashable, Held] = {}
        self._lock = threading.RLock()

    def hold(self, key: Hashable, size: int, session: str, value: Any = None) -> None:
        """Take room for `key`, or change its size. Raises InputError if there is none."""
        with self._lock:
            others = {name: held for name, held in self._held.items() if name != key}
            gone = [
                n for n, held in others.items() if not any(map(self._is_present, held.sessions))
            ]
            excess = size + sum(held.size for held in others.values()) - self.total
            if excess > sum(others[name].size for name in gone):
                raise InputError(FULL)
            for name in sorted(gone, key=lambda name: others[name].seen_at):
                excess -= self._held.pop(name).size if excess > 0 else 0
            held = self._held.setdefault(key, Held(size, value))
            held.size, held.value = size, value
            held.sessions.add(session)

    def size_of(self, key: Hashable) -> int:
        return held.size if (held := self._held.get(key)) else 0

    def get(self, key: Hashable, session: str) -> Any:
        with self._lock:
            if (held := self._held.get(key)) is not None:
                held.sessions.add(session)
            return held and held.value

    def inherit(self, key: str, own_key: str, session: str) -> str:
        """The key for a new session whose browser remembers `key`. A duplicated tab gets a copy."""
        with self._lock:
            if (held := self._held.get(key)) is None:
                return own_key
            if any(map(self._is_present, held.sessions - {session})):
                with suppress(InputError):  # sharing is better than losing it
                    self.hold(own_key, held.size, session, copy(held.value))
                    return own_key
            return key

    def release(self, key: Hashable, session: str) -> None:
        with self._lock:
            if (held := self._held.get(key)) is not None:
                held.sessions.discard(session)
                if not any(map(self._is_present, held.sessions)):
                    del self._held[key]

    def tidy(self) -> set[str]:
        """Drop what has been left for long. Returns the sessions that have gone since last time."""
        left, now = set(), time.monotonic()
        with self._lock:
            for key, held in list(self._held.items()):
                left |= {session for session in held.sessions if not self._is_present(session)}
                held.sessions -= left
                if held.sessions:
                    held.seen_at = now
                elif held.value is None or now - held.seen_at > KEPT_SECONDS:
                    del self._held[key]
        return left
