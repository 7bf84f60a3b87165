"""Runs the user's commands for each event that has a hook.

An event only queues its hook, so no hook can hold up whatever caused it. Hooks start in the order
of their events, and each is given a moment to finish before the next starts.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.base.unfinished import Unfinished, Work
from muxd.features.hooks.targets import hook_client, hook_target
from muxd.model.public_events import PublicEvent
from muxd.model.registry import Registry
from muxd.operations.binding_runner import BindingRunner
from muxd.operations.call import Call
from muxd.process import hook_depth
from muxd.settings import Binding
from muxproto.wire.errors import MuxError

# Queued runs of one hook. Each takes a few kilobytes, and a program can ring a bell without end.
MAX_WAITING = 10_000
MAX_OF_ONE_AT_ONCE = 16
# A hook has this long to finish before the next one starts.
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
# Runs a hook's commands. Its argument is a callback that lets the next hook start early.
Act = Callable[[Callable[[], None]], Awaitable[None]]


class _Due(NamedTuple):
    """A queued hook. `depth` counts it and the hooks that led to it."""

    name: str
    session: str
    act: Act
    depth: int
    work: Work


class Hooks(Service):
    """Subscribes to every public event. tmux's dialect adds its own hooks to the same queue."""

    def __init__(
        self,
        registry: Registry,
        binding_runner: BindingRunner,
        tasks: Tasks,
        unfinished: Unfinished,
    ) -> None:
        self._unfinished = unfinished
        self._registry = registry
        self._binding_runner = binding_runner
        self._tasks = tasks
        self._queue, self._waiting = trio.open_memory_channel[_Due](math.inf)
        # By name: how many are queued or running, how many have a task, and what limits those.
        self._due: Counter[str] = Counter()
        self._started: Counter[str] = Counter()
        self._slots = defaultdict[str, trio.Semaphore](partial(trio.Semaphore, MAX_OF_ONE_AT_ONCE))
        # The hooks whose queue is full. That is reported once, and not for each skipped run.
        self._overflowing: set[str] = set()
        registry.events.subscribe(PublicEvent, self._event_published)

    def add(self, name: str, session: str, act: Act) -> None:
        """Queue a hook. If it fails, that is shown in the session with this name."""
        if (depth := hook_depth.current() + 1) > hook_depth.MAX_DEPTH:
            problem = f"stopped, since hooks have set each other off {depth - 1} deep"
            self._failed(name, session, problem)
        elif self._due[name] < MAX_WAITING:
            self._due[name] += 1
            work = self._unfinished.begin(f"the hook {name}")
            self._queue.send_nowait(_Due(name, session, act, depth, work))
        elif name not in self._overflowing:
            self._overflowing.add(name)
            self._failed(name, session, f"skipped, since it is due {MAX_WAITING} times already")

    def _event_published(self, event: PublicEvent) -> None:
        if binding := self._registry.config.hooks.get(event.name):
            session = event.fields.get("session", "")
            self.add(event.name, session, partial(self._act, event, binding))

    async def _act(
        self, event: PublicEvent, binding: Binding, under_way: Callable[[], None]
    ) -> None:
        await self._binding_runner.perform(binding, self._call(event, under_way), lambda *_: None)

    def start(self) -> None:
        self._tasks.start_vital("the hooks", self._run)

    async def _run(self) -> None:
        async for due in self._waiting:
            already = self._started[due.name]
            finished = trio.Event()
            self._started[due.name] += 1
            self._tasks.start(f"the hook {due.name}", partial(self._perform, due, finished))
            # A hook that is still running from an earlier event is slow, so nothing waits for it.
            with trio.move_on_after(0 if already else _TURN_SECONDS):
                await finished.wait()
            await trio.lowlevel.checkpoint()  # so that the tasks queue for a slot in this order

    async def _perform(self, due: _Due, finished: trio.Event) -> None:
        name = due.name
        unfinished = self._unfinished

        def under_way() -> None:
            finished.set()
            unfinished.end(due.work)

        hook_depth.set_to(due.depth)
        try:
            with unfinished.doing(due.work):
                async with self._slots[name]:
                    await due.act(under_way)
        except MuxError as error:
            self._failed(name, due.session, str(error))
        finally:
            finished.set()
            self._started[name] -= 1
            self._due[name] -= 1
            if not self._due[name]:
                self._overflowing.discard(name)

    def _call(self, event: PublicEvent, under_way: Callable[[], None]) -> Call:
        registry = self._registry
        fields = event.fields
        client = hook_client(registry, fields.get("client", ""))
        session = registry.sessions.get(fields.get("session", ""))
        window = fields.get("window_id") or event.context
        target = hook_target(registry, session, window, fields.get("pane", ""), client)
        texts = {name: _as_text(value) for name, value in fields.items()}
        variables = {f"hook_{name}": text for name, text in texts.items()} | {"hook": event.name}
        variables |= {name: texts[field] for name, field in _AS_THEY_WERE.items() if field in texts}
        variables |= {"window_id": event.context} if event.context.startswith("@") else {}
        variables |= {"pane_title": texts["title"]} if event.name == "title" else {}
        at = target.pane.id if target else _NOWHERE
        return Call(registry, client=client, at=at, variables=variables, under_way=under_way)

    def _failed(self, name: str, session_name: str, problem: str) -> None:
        registry = self._registry
        text = f"hook {name}: {problem}"
        log(text)
        session = registry.sessions.get(session_name)
        for each in [session] if session and session.clients else registry.sessions.values():
            registry.tell(each, text)


def _as_text(field: object) -> str:
    """As a format has it, where true and false are 1 and 0."""
    return "" if field is None else str(int(field) if isinstance(field, bool) else field)
