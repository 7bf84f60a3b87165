"""Ends sessions that nobody is attached to, and the server itself, where the options say so."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import trio

from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.model.events import ClientEnded, ClientSwitched, SessionClosed
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import closing
from muxd.operations.programs import Programs
from muxd.process.keeper_link import KeeperLink

# Clients that are being shown a program's last output get this long before the server stops.
_FAREWELL_SECONDS = 2.0


class ExitPolicy:
    """Acts on `destroy_unattached`, `exit_empty` and `exit_unattached`.

    A lost connection ends nothing, since its client is still in the model and may come back.
    """

    def __init__(
        self,
        registry: Registry,
        tasks: Tasks,
        programs: Programs,
        attachments: Attachments,
        keeper: KeeperLink,
    ) -> None:
        self._registry = registry
        self._tasks = tasks
        self._programs = programs
        self._attachments = attachments
        self._keeper = keeper
        self._postponed_by = 0
        self._is_due = False
        self.is_stopping = False
        registry.events.subscribe(SessionClosed, lambda _: self._check_soon())
        registry.events.subscribe(ClientEnded, self._ended)
        registry.events.subscribe(ClientSwitched, self._switched)

    @contextmanager
    def postponed(self, by: int = 1) -> Iterator[None]:
        """Keep the server running during the block. With -1, lift an outer postponement instead."""
        self._postponed_by += by
        try:
            yield
        finally:
            self._postponed_by -= by
            if self._is_due:
                self._check_soon()

    async def stop_if_done(self, connections: list[int]) -> None:
        """Stop if the options say so. The `connections` close once the server has stopped."""
        with trio.move_on_after(_FAREWELL_SECONDS):
            while self._is_done() and not self._postponed_by and self._is_busy():
                await trio.sleep(0.005)
        self._is_due = self._is_done()
        if self._is_due and not self._postponed_by:
            self.stop(connections)

    def stop(self, connections: list[int]) -> None:
        if connections or not self.is_stopping:
            self.is_stopping = True
            self._keeper.shut_down(connections)

    def _is_busy(self) -> bool:
        return self._programs.creating.locked() or self._attachments.is_showing_anything()

    def _is_done(self) -> bool:
        registry = self._registry
        if not registry.sessions:
            return bool(registry.option("exit_empty"))
        return registry.option("exit_unattached") and not _any_user(registry.all_clients())

    def _check_soon(self) -> None:
        if self._is_done() and not self.is_stopping:
            self._tasks.start("stopping", partial(self.stop_if_done, []))

    def _ended(self, event: ClientEnded) -> None:
        if not event.client.only_watches:
            self._left(event.client.session.id)

    def _switched(self, event: ClientSwitched) -> None:
        if client := self._registry.client_by_id(event.client):
            self._left(client.last_session)

    def _left(self, session_id: str) -> None:
        registry = self._registry
        session = registry.session_by_id(session_id)
        if session and not _any_user(session.all_clients):
            members = len(registry.group_of(session))
            spared = {
                "off": True,
                "on": False,
                "keep-last": members <= 1,
                "keep-group": members == 1,
            }
            if not spared[registry.option("destroy_unattached", session)]:
                closing.kill(registry, session)
        self._check_soon()


def _any_user(clients: list[Client]) -> bool:
    return not all(client.only_watches for client in clients)
