"""A pane behind a device. A visitor starts from the present, and skips what it is too slow for."""

import trio

from muxd.base.pump import Parcel
from muxd.features.consoles.device import Device
from muxd.pane.pane import Follower, Pane

_BATCH = 16 << 10


class PaneVisit(Follower):
    """Joins a pane to a device. It serves every visit, and follows the pane only during one."""

    def __init__(self, pane: Pane, device: Device) -> None:
        self._pane = pane
        self._device = device
        self._offset = pane.ring.end
        self._more = trio.Event()
        self._unwritten: Parcel | None = None

    def begin(self) -> "PaneVisit":
        self._offset = self._pane.ring.end
        self._pane.follow(self)
        return self

    def state(self) -> int:
        return self._offset

    def go_on(self, state: int) -> None:
        self._offset = state
        self._more.set()

    def typed(self, data: bytes) -> None:
        self._unwritten = self._pane.input.relay(data)

    async def ready(self) -> None:
        await self._pane.input.pump.until(lambda: not (self._unwritten and self._unwritten.rest))

    def left(self) -> None:
        self._pane.unfollow(self)

    def output_shown(self, pane: Pane) -> None:
        self._more.set()

    async def relay(self) -> None:
        while True:
            await self._more.wait()
            self._more = trio.Event()
            await self.catch_up()

    async def catch_up(self) -> None:
        pane = self._pane
        while self._offset < pane.ring.end:
            start = self._offset if self._offset >= pane.ring.start else pane.ring.end
            self._offset = pane.output.cut_after(start, _BATCH).offset
            self._device.send(pane.ring.read(start, self._offset))
            await self._device.drain()
