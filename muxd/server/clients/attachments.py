"""Every attachment: finds them, runs them, and passes on to each what the model announces."""

from functools import partial

from muxd.server.clients.attachment import Attachment
from muxd.server.clients.farewells import Farewells
from muxd.server.clients.intake import IntakeState
from muxd.server.clients.viewer import ClientServices
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.inherited import InheritedState
from muxd.server.tasks import Tasks
from muxd.server.transport import Transport
from muxd.session.events import (
    ClientEnded,
    Notice,
    PaneMoved,
    PaneReleased,
    SessionChanged,
    WindowCreated,
    WindowMoved,
)
from muxd.session.model import Client
from muxd.session.nesting import detach_nested
from muxd.view.display import Display
from muxproto.messages import RELAYED, Caller, Resumption

_RELAYED_INPUT = "relayed_input"


class Attachments:
    """Holds an attachment for each client of the model, and for those that are still ending."""

    def __init__(
        self, services: ClientServices, tasks: Tasks, farewells: Farewells, keeper: KeeperLink
    ) -> None:
        self._services, self._scenes = services, services.formats.world.scenes
        self._registry = registry = services.formats.world.registry
        self._tasks, self._farewells, self._keeper = tasks, farewells, keeper
        # How far the input of each client on another host has been taken. The keeper has a copy:
        # on a dead link the client hears of none of it, and after a crash would send it again.
        self._relayed: dict[str, IntakeState] = {}
        self._by_client: dict[str, Attachment] = {}
        self._by_transport: dict[Transport, str] = {}
        registry.events.subscribe(ClientEnded, self._client_ended)
        registry.events.subscribe(Notice, self._notice)
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(PaneReleased, self._pane_released)
        for kind in (PaneMoved, WindowCreated, WindowMoved):
            registry.events.subscribe(kind, lambda _: detach_nested(registry))

    def of(self, client: Client) -> Attachment:
        return self._by_client[client.id]

    def on(self, transport: Transport) -> Attachment | None:
        """The attachment that this transport serves, if any."""
        attachment = self._by_client.get(self._by_transport.get(transport, ""))
        return attachment if attachment and attachment.transport is transport else None

    def known(self, client_id: str) -> Attachment | None:
        """The attachment that a returning client can take up again."""
        if (attachment := self._by_client.get(client_id)) and attachment.is_over:
            self._remove(attachment)
            return None
        return attachment

    def displays(self) -> dict[Client, Display]:
        """Of the clients that are attached and have a connection."""
        viewers = (self.of(client).viewer for client in self._registry.clients())
        return {viewer.client: viewer.display for viewer in viewers if viewer.display}

    def add(self, client: Client) -> Attachment:
        """For a new client, or one that an earlier server had. It has no transport yet."""
        attachment = Attachment(self._services, client)
        self._by_client[client.id], self._scenes[client.id] = attachment, attachment.viewer.scene
        if state := self._relayed.get(client.id):
            attachment.intake.inherit(state)
        self._farewells.drop(client.id)  # a connection can attach again, under the same id
        self._tasks.start("a client", partial(self._run, attachment))
        return attachment

    def connect(self, attachment: Attachment, transport: Transport, caller: Caller) -> Display:
        self._by_transport[transport] = attachment.client.id
        if RELAYED in transport.features:
            attachment.intake.receipts.acknowledging = partial(
                self._save_input, attachment.client.id
            )
        return attachment.connect(transport, caller)

    def send_farewell(self, transport: Transport, was: Resumption, rows: int) -> bool:
        """Tell a returning client that it has been ended. Returns whether it has."""
        if self.known(was.client) or not self._farewells.send(transport, was, rows):
            return False
        self._by_transport[transport] = was.client  # so that its `detach` can confirm this
        return True

    def said_goodbye(self, transport: Transport) -> None:
        """A `detach` has come, so whoever is at the other end needs no farewell kept."""
        if (id := self._by_transport.get(transport)) and self.known(id) is None:
            self._farewells.drop(id)

    def transport_closed(self, transport: Transport) -> None:
        if attachment := self.on(transport):
            attachment.disconnect()
        self._by_transport.pop(transport, None)

    def is_showing_anything(self) -> bool:
        return any(attachment.transport for attachment in self._by_client.values())

    def is_mid_step(self) -> bool:
        return any(attachment.intake.is_mid_step for attachment in self._by_client.values())

    def state(self) -> dict[str, IntakeState]:
        return {id: attachment.intake.state() for id, attachment in self._by_client.items()}

    def inherit(self, states: dict[str, IntakeState | None]) -> None:
        for id, state in states.items():
            if state and id in self._by_client:
                self._by_client[id].intake.inherit(state)

    def inherit_relayed(self, inherited: InheritedState) -> None:
        with inherited.tolerating("the input of clients on other hosts"):
            if inherited.data(_RELAYED_INPUT):
                saved = inherited.record(_RELAYED_INPUT, dict[str, IntakeState])
                ids = (client.id for client in self._registry.all_clients())
                self._relayed = {id: saved[id] for id in ids if id in saved}

    def _save_input(self, id: str) -> None:
        if attachment := self._by_client.get(id):
            self._relayed[id] = attachment.intake.state()
            self._keeper.put(_RELAYED_INPUT, self._relayed)

    async def _run(self, attachment: Attachment) -> None:
        await attachment.run()
        self._remove(attachment)

    def _remove(self, attachment: Attachment) -> None:
        if self._by_client.get(id := attachment.client.id) is attachment:
            del self._by_client[id], self._scenes[id]
            if self._relayed.pop(id, None):
                self._keeper.put(_RELAYED_INPUT, self._relayed)
            if attachment.farewell:
                self._farewells.keep(id, attachment.farewell)

    def _client_ended(self, event: ClientEnded) -> None:
        self.of(event.client).end(event.farewell)

    def _notice(self, event: Notice) -> None:
        for client in event.session.all_clients:
            self.of(client).viewer.tell(event.text)

    def _session_changed(self, event: SessionChanged) -> None:
        for client in event.session.all_clients:
            self.of(client).update_keys()

    def _pane_released(self, event: PaneReleased) -> None:
        for attachment in self._by_client.values():
            attachment.viewer.scene.forget(event.pane)
