"""Locks clients, on demand or when their session has been idle."""

import math
import os
import time

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.formats.shell import shell_line
from muxd.model.events import ConfigChanged, SessionChanged
from muxd.model.objects import Client, Session
from muxd.model.registry import Registry
from muxproto.wire.errors import Refused


class Locks(Service):
    """Each muxctl runs the lock command itself, so a lock outlasts the server."""

    def __init__(self, registry: Registry, attachments: Attachments, tasks: Tasks) -> None:
        self._registry = registry
        self._attachments = attachments
        self._tasks = tasks
        self._sleep = trio.CancelScope()
        for kind in (ConfigChanged, SessionChanged):
            registry.events.subscribe(kind, lambda _: self._sleep.cancel())

    def start(self) -> None:
        self._tasks.start_vital("the watch for idle sessions", self._run)

    def lock(self, clients: list[Client]) -> None:
        """Locks those that can be, and then raises Refused if any could not."""
        problem = ""
        for client in clients:
            line = self._registry.option("lock_command", client.session)
            attachment = self._attachments.of(client)
            if client.is_control:
                continue
            if not line:
                problem = "there is no command to lock with: set lock_command"
            elif attachment.transport and not attachment.runs_commands:
                problem = f"cannot lock {client.name}: it is on another machine, or an older muxctl"
            else:
                attachment.lock(os.fsencode(shell_line(line)))
        if problem:
            raise Refused(problem)

    async def _run(self) -> None:
        while True:
            sessions = {each.session for each in self._registry.clients() if not each.suspended}
            seconds = min(map(self._lock_if_idle, sessions), default=math.inf)
            with trio.CancelScope() as self._sleep:
                await trio.sleep(seconds)

    def _lock_if_idle(self, session: Session) -> float:
        """Returns the seconds until it may be idle."""
        idle_seconds: float = self._registry.option("lock_after_time", session) or math.inf
        if (left := session.used_at + idle_seconds - time.time()) > 0:
            return left
        try:
            self.lock(session.clients)
        except Refused as error:
            self._registry.tell(session, f"not locked: {error}")
        return idle_seconds
