"""Every attachment: finds them, runs them, and passes on to each what the model announces."""

import os
from functools import partial

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.base.unfinished import Unfinished
from muxd.clients.attachment import Attachment
from muxd.clients.farewells import Farewells
from muxd.clients.histories import MessageLog, PromptHistory
from muxd.clients.ledger import IntakeState, Ledger, ledger_key, read_ledger
from muxd.clients.transport import Transport
from muxd.clients.viewer import Viewer
from muxd.model.events import (
    ClientEnded,
    ConfigChanged,
    Notice,
    PaneMoved,
    PaneReleased,
    SessionChanged,
    WindowCreated,
    WindowMoved,
)
from muxd.model.grants import without_guests
from muxd.model.objects import Client
from muxd.operations.binding_runner import BindingRunner
from muxd.operations.clipboard import Clipboard
from muxd.operations.viewing import detach_nested
from muxd.pane.events import ScreenSwitched
from muxd.process.jobs import Jobs
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxd.recovery.store import StateStore
from muxd.settings import PREFIX_TABLE
from muxd.view.display import Display
from muxd.view.expansion import Formats
from muxproto.wire.messages import Caller, Resumption

# How many forgotten clients keep their count of input. Each takes some 200 bytes.
_MOST_FORGOTTEN = 1024
# Ten times what it takes to read a binding, so rereading them takes a tenth of the time at most.
_SECONDS_A_BINDING = 20e-6


class Attachments(Service):
    """Holds an attachment for each client of the model, and for those that are still ending."""

    def __init__(
        self,
        jobs: Jobs,
        binding_runner: BindingRunner,
        clipboard: Clipboard,
        messages: MessageLog,
        prompt_history: PromptHistory,
        tasks: Tasks,
        farewells: Farewells,
        keeper: KeeperLink,
        inherited: InheritedState,
        store: StateStore,
        unfinished: Unfinished,
    ) -> None:
        self._formats = Formats(jobs.world, jobs)
        self._scenes = jobs.world.scenes
        self._registry = registry = jobs.world.registry
        self._new_viewer = partial(
            Viewer, jobs.world, messages, prompt_history, binding_runner, clipboard
        )
        self._tasks = tasks
        self._farewells = farewells
        self._keeper = keeper
        self._inherited = inherited
        self._keys_are_due = False
        unfinished.step_checks.append(self._is_mid_step)
        # How far the input was taken of each client that has lost its place and may yet come back.
        self._forgotten_entry = store.entry("forgotten", dict[str, IntakeState])
        self._forgotten = self._forgotten_entry.load({})
        self._by_client: dict[str, Attachment] = {}
        self._by_transport: dict[Transport, str] = {}
        registry.events.subscribe(ClientEnded, self._client_ended)
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(Notice, self._notice)
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(PaneReleased, self._pane_released)
        registry.events.subscribe(ScreenSwitched, self._screen_switched)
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
        """The displays of the clients that are attached and have a connection."""
        viewers = (self.of(client).viewer for client in self._registry.clients())
        return {viewer.client: viewer.display for viewer in viewers if viewer.display}

    def add(self, client: Client) -> Attachment:
        """For a new client, or one that an earlier server had. It has no transport yet."""
        viewer = self._new_viewer(client)
        attachment = Attachment(self._formats, viewer, Ledger(self._keeper, client.id))
        self._by_client[client.id] = attachment
        self._scenes[client.id] = viewer.scene
        viewer.choose_covers()
        if state := self._forgotten.pop(client.id, None):
            attachment.intake.inherit(state)
            self._forgotten_entry.save(self._forgotten)
        self._farewells.drop(client.id)  # a connection can attach again, under the same id
        self._tasks.start("a client", partial(self._run, attachment))
        return attachment

    def connect(self, attachment: Attachment, transport: Transport, caller: Caller) -> Display:
        self._by_transport[transport] = attachment.client.id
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

    def _is_mid_step(self) -> bool:
        return any(attachment.intake.is_mid_step for attachment in self._by_client.values())

    def start(self) -> None:
        """Wait for the last server's clients to come back."""
        inherited = self._inherited
        for client in self._registry.all_clients():
            attachment = self.add(client)
            with inherited.tolerating("a client's ledger"):
                if state := _from_ledger(inherited, client.id):
                    attachment.intake.inherit(state)
        wanted = set(map(ledger_key, self._by_client))
        for key in inherited.entries.keys() - wanted:
            if key.startswith(ledger_key("")):
                self._keeper.drop(key)

    async def _run(self, attachment: Attachment) -> None:
        await attachment.run()
        self._remove(attachment)

    def _remove(self, attachment: Attachment) -> None:
        if self._by_client.get(id := attachment.client.id) is attachment:
            del self._by_client[id], self._scenes[id]
            if attachment.farewell:
                self._farewells.keep(id, attachment.farewell)

    def _client_ended(self, event: ClientEnded) -> None:
        attachment = self.of(event.client)
        if event.farewell is None and (state := attachment.intake.state()).taken:
            self._forgotten[event.client.id] = state._replace(pasting_into=(), scene=None)
            if len(self._forgotten) > _MOST_FORGOTTEN:
                del self._forgotten[next(iter(self._forgotten))]
            self._forgotten_entry.save(self._forgotten)
        attachment.end(event.farewell)

    def _config_changed(self, event: ConfigChanged) -> None:
        """A burst of new bindings shares one reading of the tables, whose cost grows with them."""
        if event.changed is None or any(section.startswith("keys") for section, _ in event.changed):
            for attachment in self._by_client.values():
                attachment.forget_keys()
            if self._by_client and not self._keys_are_due:
                self._keys_are_due = True
                self._tasks.start("new bindings", self._update_keys_soon)

    async def _update_keys_soon(self) -> None:
        await trio.sleep(len(self._registry.config.table(PREFIX_TABLE)) * _SECONDS_A_BINDING)
        self._keys_are_due = False
        for client in self._registry.all_clients():
            self.of(client).update_keys()

    def _notice(self, event: Notice) -> None:
        for client in without_guests(event.session.all_clients):
            viewer = self.of(client).viewer
            if event.text:
                viewer.tell(event.text, event.milliseconds)
            if event.rings and viewer.display:
                viewer.display.effect(b"\a")

    def _session_changed(self, event: SessionChanged) -> None:
        for client in event.session.all_clients:
            self.of(client).viewer.choose_covers()
            self.of(client).update_keys(if_known=True)
            self.of(client).intake.look_again()

    def _screen_switched(self, event: ScreenSwitched) -> None:
        """A pane has no scrollbar on the alternate screen, so its width changes."""
        registry = self._registry
        window = registry.window_of(event.pane)
        if window and registry.option("pane_scrollbars", window) == "on":
            with registry.changing(window.session):
                pass

    def _pane_released(self, event: PaneReleased) -> None:
        for attachment in self._by_client.values():
            attachment.viewer.scene.forget(event.pane)


def _from_ledger(inherited: InheritedState, client: str) -> IntakeState | None:
    """This also takes out of the panes' journals whatever the ledger does not count as taken."""
    if (fd := inherited.fd(key := ledger_key(client))) is None:
        return inherited.record(key, IntakeState) if key in inherited.entries else None
    state, cut_back_to = read_ledger(fd)
    for pane, length in cut_back_to.items():
        if (journal := inherited.fd(f"input/{pane[1:]}")) is not None:
            os.ftruncate(journal, length)
    return state
