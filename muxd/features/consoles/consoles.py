"""The published devices: the control console, and panes."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import TypedDict

import trio

from muxd.base import log
from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.consoles.device import Device
from muxd.features.consoles.link import DeviceLink
from muxd.features.consoles.pane_visit import PaneVisit
from muxd.features.consoles.places import claim_first
from muxd.features.consoles.prompt import PromptState
from muxd.features.consoles.prompts import Prompts
from muxd.model.registry import Registry
from muxd.model.server_events import HandingOver
from muxd.pane.pane import Pane
from muxd.recovery.store import StateStore
from muxproto.text import printable
from muxproto.wire.errors import AlreadyExists, LimitExceeded, MuxError, NotFound

# By entry: the state of the visit, if there is one, and the output that the device had not taken.
InFlight = dict[str, tuple[int | PromptState | None, bytes]]


class ConsoleRecord(TypedDict):
    """The entry `console/…`, which also holds the master and the link's lock."""

    path: bytes
    device: str


@dataclass
class Published:
    """A device, and the link by which visitors find it. A pane's device has a `visit`."""

    device: Device
    link: DeviceLink
    visit: PaneVisit | None = None
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)


class Consoles(Service):
    """Publishes devices and runs them. They are kept by pane, the control console at None."""

    def __init__(
        self,
        registry: Registry,
        info: ServerInfo,
        store: StateStore,
        tasks: Tasks,
        prompts: Prompts,
    ) -> None:
        self._registry = registry
        self._info = info
        self._tasks = tasks
        self._prompts = prompts
        self._published: dict[Pane | None, Published] = {}
        self._entries = store.entries("console", ConsoleRecord)
        self._handed_over = store.in_flight("consoles", InFlight, self._in_flight, {})
        registry.events.subscribe(HandingOver, self._end_exclusive_use)

    def _in_flight(self) -> InFlight:
        devices = {f"console/{_name(pane)}": each.device for pane, each in self._published.items()}
        return {
            key: (device.visit.state() if device.visit else None, device.unsent())
            for key, device in devices.items()
        }

    def _end_exclusive_use(self, _: HandingOver) -> None:
        for each in self._published.values():
            each.device.end_exclusive_use()

    def start(self) -> None:
        """The keeper held each master and lock, so visitors notice nothing."""
        self._entries.restore(partial(self._take_up, self._handed_over()))
        if self._info.console_option is not None and None not in self._published:
            try:
                self._create(None, partial(claim_first, self._info.console_option, "console"))
            except MuxError as error:
                log.log(f"console: none; running on without one: {error}")

    def _take_up(
        self, in_flight: InFlight, name: str, saved: ConsoleRecord, fds: list[int]
    ) -> None:
        master, lock = fds
        with ExitStack() as undo:
            undo.callback(os.close, master)
            link = DeviceLink(os.fsdecode(saved["path"]), saved["device"], lock)
            undo.callback(link.withdraw)
            pane = None if name == _name(None) else self._registry.panes[f"%{name}"]
            published = Published(Device(master), link)
            undo.pop_all()
        self._serve(pane, published)
        state, unsent = in_flight.get(f"console/{name}", (None, b""))
        published.device.send(unsent)
        if published.device.visit and state is not None:
            published.device.visit.go_on(state)

    def publish(self, pane: Pane, given: str | None) -> None:
        if (known := self._published.get(pane)) and given in (None, known.link.path):
            return
        if known:
            shown = printable(known.link.path)
            raise AlreadyExists(f"{pane.id} is published at {shown}: unpublish it")
        by_default = partial(claim_first, None, f"pane-{pane.number}")
        self._create(pane, partial(DeviceLink.claim, given) if given else by_default)

    def unpublish(self, pane: Pane) -> None:
        if pane not in self._published:
            raise NotFound(f"{pane.id} is not published: 'panes' shows those that are")
        self._published[pane].scope.cancel()
        self._withdraw(pane)

    def stop(self) -> None:
        for pane in list(self._published):
            self._withdraw(pane)

    def _create(self, pane: Pane | None, claim: Callable[[str], DeviceLink]) -> None:
        try:
            device = Device.create()
        except OSError as error:
            raise LimitExceeded(f"cannot make a PTY: {error.strerror}; close some") from None
        try:
            link = claim(device.name)
        except MuxError:
            device.close()
            raise
        self._serve(pane, Published(device, link))

    def _serve(self, pane: Pane | None, published: Published) -> None:
        device, link = published.device, published.link
        self._published[pane] = published
        record = ConsoleRecord(path=os.fsencode(link.path), device=link.device)
        self._entries.save(_name(pane), record, [device.master, link.lock])
        if pane:
            pane.uses["published"] = printable(link.path)
            published.visit = PaneVisit(pane, device)
            device.open(published.visit.begin)
        else:
            self._info.console = printable(link.path)
            device.open(partial(self._prompts.visit, device))
        self._tasks.start(link.path, partial(self._run, pane, published))

    async def _run(self, pane: Pane | None, published: Published) -> None:
        device, visit = published.device, published.visit
        try:
            with published.scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(device.serve)
                    if pane and visit:
                        nursery.start_soon(visit.relay)
                        await pane.end_of_output()
                        self._withdraw(pane)
                        await device.linger(visit.catch_up)
                        nursery.cancel_scope.cancel()
        finally:
            if self._published.get(pane) is published:
                self._withdraw(pane)
            device.close()

    def _withdraw(self, pane: Pane | None) -> None:
        if published := self._published.pop(pane, None):
            published.link.withdraw()
            self._entries.drop(_name(pane))
            if pane:
                del pane.uses["published"]
            else:
                self._info.console = None


def _name(pane: Pane | None) -> str:
    return str(pane.number) if pane else "control"
