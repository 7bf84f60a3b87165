"""Named channels, by which scripts wake each other or take turns."""

from collections import Counter
from typing import NamedTuple

import trio

from muxd.recovery.store import StateStore
from muxproto.wire.errors import LimitExceeded, Refused

MAX_CHANNELS = 1024
MAX_NAME = 256


class WaitChannel(NamedTuple):
    """`signals` counts all signals so far. `pending` is set by one that nobody waited for."""

    signals: int = 0
    pending: bool = False
    locked: bool = False


class Channels:
    """Every channel that is in use, or was lately."""

    def __init__(self, store: StateStore) -> None:
        self._entry = store.entry("channels", dict[str, WaitChannel])
        self.by_name = self._entry.load({})
        self._waiting: Counter[str] = Counter()
        self._changed = trio.lowlevel.ParkingLot()

    def get(self, name: str) -> WaitChannel:
        return self.by_name.get(name, WaitChannel())

    def signal(self, name: str) -> None:
        was = self.get(name)
        self._put(name, was._replace(signals=was.signals + 1, pending=not self._waiting[name]))

    async def wait(self, name: str, signals_seen: int) -> None:
        """The count lets a waiter that an upgrade cut off see what came while it was away."""
        self._waiting[name] += 1
        try:
            while not (now := self.get(name)).pending and now.signals == signals_seen:
                await self._changed.park()
        finally:
            self._waiting -= Counter([name])
        self._put(name, now._replace(pending=False))

    async def lock(self, name: str) -> None:
        while self.get(name).locked:
            await self._changed.park()
        self._put(name, self.get(name)._replace(locked=True))

    def unlock(self, name: str) -> None:
        if not self.get(name).locked:
            raise Refused(f"channel {name} not locked")
        self._put(name, self.get(name)._replace(locked=False))

    def _put(self, name: str, channel: WaitChannel) -> None:
        if len(name) > MAX_NAME:
            raise LimitExceeded(f"the channel's name is too long: at most {MAX_NAME} characters")
        if name not in self.by_name and len(self.by_name) >= MAX_CHANNELS:
            unlocked = [each for each, old in self.by_name.items() if not old.locked]
            spare = [each for each in unlocked if not self._waiting[each]]
            if not spare:
                raise LimitExceeded(f"{MAX_CHANNELS} channels are in use: unlock some")
            del self.by_name[min(spare, key=lambda each: self.by_name[each].pending)]
        self.by_name[name] = channel
        self._changed.unpark_all()
        self._entry.save(self.by_name)
