"""The one stream by which a part of the server hears what another part did.

An event is a small typed record: those of panes are in muxd/pane/events.py, and those of sessions
and clients in muxd/model/events.py. Whoever announces one does not know who listens.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from muxd.base.log import surviving

E = TypeVar("E")


class EventStream:
    """Delivers each event to the subscribers of its type, in the order of announcement.

    A subscriber is a plain function, so it cannot wait: for slow work it starts or wakes a task.
    If it raises, that is logged and the others still hear. If it causes another event, that one is
    delivered after the present one has reached everybody.
    """

    def __init__(self) -> None:
        self._subscribers: dict[type, list[Callable[[Any], None]]] = {}
        self._queue: deque[object] = deque()
        self._deferrals = 0

    def subscribe(self, kind: type[E], subscriber: Callable[[E], None]) -> None:
        """For the rest of the server's life."""
        self._subscribers.setdefault(kind, []).append(subscriber)

    @contextmanager
    def subscribed(self, kind: type[E], subscriber: Callable[[E], None]) -> Iterator[None]:
        """For the length of a `with` block."""
        self.subscribe(kind, subscriber)
        try:
            yield
        finally:
            self._subscribers[kind].remove(subscriber)

    def announce(self, event: object) -> None:
        with self.deferred():
            self._queue.append(event)

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """Keeps events back until the block ends, so that nobody sees a change half made."""
        self._deferrals += 1
        try:
            yield
        finally:
            while self._deferrals == 1 and self._queue:
                self._deliver(self._queue.popleft())
            self._deferrals -= 1

    def _deliver(self, event: object) -> None:
        for subscriber in self._subscribers.get(type(event), []).copy():
            with surviving(f"a subscriber to {type(event).__name__}"):
                subscriber(event)
