"""Runs the user's commands for each event that has a hook.

An event only queues its hook, so no hook can hold up whatever caused it. Hooks start in the order
of their events, and each is given a moment to finish before the next starts.
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, NamedTuple

import trio

from muxd.log import log
from muxd.server import hook_depth
from muxd.server.call import Call
from muxd.server.event_log import PublicEvent
from muxd.server.performing import Performer
from muxd.server.tasks import Tasks
from muxd.session.model import Client
from muxd.session.registry import Registry
from muxd.settings import Binding
from muxproto.errors import MuxError
from muxproto.messages import Caller

MAX_WAITING, MAX_OF_ONE_AT_ONCE = 1024, 16
_TURN_SECONDS = 1.0
# No pane has this id, so a command that names no target fails, and does not hit some other session.
_NOWHERE = "%"
# The variables that keep the value that they had at the event, and the field that each is.
_AS_THEY_WERE = {
    "session_name": "session",
    "window_id": "window_id",
    "window_index": "window",
    "pane_id": "pane",
    "pane_dead_status": "status",
    **{name: name for name in ("program_state", "program_message", "program_progress")},
}
# Runs a hook's commands. It is given what to call once the next hook need not wait for it.
Act = Callable[[Callable[[], None]], Awaitable[None]]


class _Due(NamedTuple):
    """A hook that is to `act`. `depth` counts it and the hooks that led to it."""

    name: str
    session: str
    act: Act
    depth: int


class Hooks:
    """Hears every public event. Its task, `run`, starts the hooks."""

    def __init__(self, registry: Registry, performer: Performer, tasks: Tasks) -> None:
        self._registry, self._performer, self._tasks = registry, performer, tasks
        self._queue, self._waiting = trio.open_memory_channel[_Due](MAX_WAITING)
        self._running: Counter[str] = Counter()
        # The events whose hook is being skipped, which is said once and not for each.
        self._swamped: set[str] = set()
        registry.events.subscribe(PublicEvent, self._heard)

    def add(self, name: str, session: str, act: Act) -> None:
        """Queue a hook. If it fails, that is shown in the session with this name."""
        due = _Due(name, session, act, hook_depth.current() + 1)
        if due.depth > hook_depth.MAX_DEPTH:
            self._failed(due, f"stopped, since hooks have set each other off {due.depth - 1} deep")
            return
        try:
            self._queue.send_nowait(due)
        except trio.WouldBlock:
            self._skip(due, f"{MAX_WAITING} hooks are waiting")

    def _heard(self, event: PublicEvent) -> None:
        if binding := self._registry.config.hooks.get(event.name):
            self.add(
                event.name, event.fields.get("session", ""), partial(self._act, event, binding)
            )

    async def _act(
        self, event: PublicEvent, binding: Binding, under_way: Callable[[], None]
    ) -> None:
        call = self._call(event)
        call.under_way = under_way
        await self._performer.perform(binding, call, lambda *_: None)

    async def run(self) -> None:
        async for due in self._waiting:
            name, finished = due.name, trio.Event()
            if (already := self._running[name]) >= MAX_OF_ONE_AT_ONCE:
                self._skip(due, f"it is still running {already} times")
                continue
            self._running[name] += 1
            self._tasks.start(f"the hook {name}", partial(self._perform, due, finished))
            # One that is known to be slow does not make the others wait again.
            with trio.move_on_after(0 if already else _TURN_SECONDS):
                await finished.wait()

    async def _perform(self, due: _Due, finished: trio.Event) -> None:
        hook_depth.set_to(due.depth)
        try:
            await due.act(finished.set)
        except MuxError as error:
            self._failed(due, str(error))
        finally:
            finished.set()
            self._running[due.name] -= 1
            if not (self._running.total() or self._queue.statistics().current_buffer_used):
                self._swamped.clear()

    def _call(self, event: PublicEvent) -> Call:
        """It is about the narrowest of the event's pane, window and session that is still there."""
        registry, fields = self._registry, event.fields
        client = self._client(fields)
        window = registry.window_by_id(fields.get("window_id") or event.context)
        session = registry.sessions.get(fields.get("session", ""))
        window = window or (client.window if client else session.current if session else None)
        pane = registry.panes.get(fields.get("pane", ""))
        if window and not pane:
            pane = client.focus_in(window) if client else window.focus
        texts = {name: _as_text(value) for name, value in fields.items()}
        variables = {f"hook_{name}": text for name, text in texts.items()} | {"hook": event.name}
        variables |= {name: texts[field] for name, field in _AS_THEY_WERE.items() if field in texts}
        variables |= {"window_id": event.context} if event.context.startswith("@") else {}
        variables |= {"pane_title": texts["title"]} if event.name == "title" else {}
        return Call(
            registry, Caller(), client=client, at=pane.id if pane else _NOWHERE, variables=variables
        )

    def _client(self, fields: dict[str, Any]) -> Client | None:
        """A read-only one is left out, since the hook is the user's own and may change things."""
        clients = (each for each in self._registry.clients() if not each.read_only)
        return next((each for each in clients if each.id == fields.get("client")), None)

    def _skip(self, due: _Due, why: str) -> None:
        if due.name not in self._swamped:
            self._swamped.add(due.name)
            self._failed(due, f"skipped, since {why}")

    def _failed(self, due: _Due, problem: str) -> None:
        registry, text = self._registry, f"hook {due.name}: {problem}"
        log(text)
        session = registry.sessions.get(due.session)
        for each in [session] if session and session.clients else registry.sessions.values():
            registry.tell(each, text)


def _as_text(field: object) -> str:
    """As a format has it, where true and false are 1 and 0."""
    return "" if field is None else str(int(field) if isinstance(field, bool) else field)
