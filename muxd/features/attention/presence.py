"""Tells whether the user is at the desk, by when they last pressed a key."""

import math
import time

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.events import ConfigChanged, UserLeft
from muxd.model.registry import Registry
from muxd.model.server_events import ModelRebuilt


class Presence(Service):
    """Announces `UserLeft` when the user stops typing here, and again when they stop everywhere."""

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        # The last key on another host, as far as that client has said.
        self._key_elsewhere_at = -math.inf
        self._wakeup = trio.Event()
        registry.events.subscribe(ModelRebuilt, self._model_rebuilt)
        registry.events.subscribe(ConfigChanged, lambda _: self._wakeup.set())
        registry.keys.on_first = lambda: self._wakeup.set()

    def start(self) -> None:
        self._tasks.start("the watch for the user's leaving", self._run)

    @property
    def is_here(self) -> bool:
        """Whether a client of this server has had a key lately."""
        return self._seconds_left(self._registry.keys.last_at) > 0

    @property
    def is_away(self) -> bool:
        return not self.is_here and self._seconds_left(self._key_elsewhere_at) <= 0

    def saw_key_elsewhere(self, seconds_ago: float) -> None:
        self._key_elsewhere_at = max(self._key_elsewhere_at, time.time() - seconds_ago)
        self._wakeup.set()

    def _seconds_left(self, last_key_at: float) -> float:
        after = self._registry.option("away_after")
        return float(last_key_at + after - time.time()) if after else math.inf

    def _model_rebuilt(self, _: ModelRebuilt) -> None:
        used = (each.session.used_at for each in self._registry.all_clients() if each.may_type)
        self._registry.keys.last_at = max(used, default=-math.inf)
        self._wakeup.set()

    async def _run(self) -> None:
        keys = self._registry.keys
        was_here, was_away = False, True
        while True:
            self._wakeup = trio.Event()
            is_here, is_away = self.is_here, self.is_away
            keys.is_awaited = not is_here
            if (was_here and not is_here) or (is_away and not was_away):
                self._registry.events.announce(UserLeft())
            was_here, was_away = is_here, is_away
            left = map(self._seconds_left, (keys.last_at, self._key_elsewhere_at))
            with trio.move_on_after(min((each for each in left if each > 0), default=math.inf)):
                await self._wakeup.wait()
