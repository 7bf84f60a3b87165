"""Expands formats against the model, and remembers what was read so as to know when to again."""

import math
import os
import time
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

from muxd.formats.evaluator import Evaluation
from muxd.formats.inert import inert
from muxd.settings import as_text
from muxd.view.variables import VARIABLES, Changes, Place, World
from muxproto.options import SPELLINGS

T = TypeVar("T")
# Asking the system about a process is too slow to do for every frame of a flood.
_PROCESS_SECONDS = 0.1
_KINDS = {"S": "session", "W": "window", "P": "pane", "L": "client"}


class Jobs(Protocol):
    """Where the output of `#(…)` comes from."""

    def output(self, source: str, command: str, place: Place | None) -> tuple[str, float]:
        """What is known now, and the monotonic time at which to ask again."""


class JobFinished(NamedTuple):
    """An event: a job has new output, or may be run again."""


class Formats(NamedTuple):
    """What a display needs to expand formats."""

    world: World
    jobs: Jobs


class Reading:
    """The expanding of some formats at one moment.

    `due` is the monotonic time at which `still_holds` should be asked, if nothing else happens.
    """

    def __init__(self, formats: Formats) -> None:
        self.world, self._jobs = formats
        self.evaluation = Evaluation()
        self.saw_other_sessions = False
        self._job_due = self._processes_due = math.inf
        self._processes_read_at = time.monotonic()
        # Whatever can change without a word from the model: how to read it again, and its value.
        self._quick: dict[Hashable, tuple[Callable[[], object], object]] = {}
        self._slow: dict[Hashable, tuple[Callable[[], object], object]] = {}
        self._outputs: dict[tuple[str, str, Place | None], str] = {}

    @property
    def due(self) -> float:
        clock = time.monotonic() + self.evaluation.expires - time.time()
        return min(clock, self._job_due, self._processes_due)

    @property
    def watches_processes(self) -> bool:
        return bool(self._slow)

    def anew(self) -> "Reading":
        """Another with the same jobs, and with an allowance of steps to itself."""
        return Reading(Formats(self.world, self._jobs))

    def expand(
        self,
        text: str,
        place: Place | None,
        extra: Mapping[str, str] | None = None,
        with_time: bool = False,
    ) -> str:
        """What programs supplied is still inert in the result. `extra` are more variables."""
        return self.evaluation.expand(text, _Subject(self, place, extra or {}), with_time)

    def still_holds(self) -> bool:
        """Whether the results would be the same now, given that the model has not changed."""
        now, probes = time.monotonic(), list(self._quick.values())
        self._job_due = self._processes_due = math.inf
        if now >= self._processes_read_at + _PROCESS_SECONDS:
            self._processes_read_at = now
            probes += self._slow.values()
        elif self._slow:
            self._processes_due = self._processes_read_at + _PROCESS_SECONDS
        in_time = time.time() < self.evaluation.expires
        same = in_time and all(read() == value for read, value in probes)
        return same and all(output == self.job(*job) for job, output in self._outputs.items())

    def variable(self, name: str, place: Place | None) -> object:
        needs, changes, get = VARIABLES[name]
        if needs == "world":
            self.saw_other_sessions |= name == "server_sessions"
            return get(self.world)
        if place is None:
            return ""
        if needs == "client":
            return get(place.client) if place.client else ""
        if changes is Changes.WITH_THE_MODEL:
            return get(place)
        probes = self._quick if changes is Changes.AT_ANY_TIME else self._slow
        if (key := (name, place.pane, place.client)) not in probes:
            probes[key] = partial(get, place), get(place)
        return probes[key][1]

    def screen_text(self, place: Place) -> str:
        text = place.pane.screen.text()
        self._slow[place.pane] = place.pane.screen.text, text
        return text

    def job(self, source: str, command: str, place: Place | None) -> str:
        output, due = self._jobs.output(source, command, place)
        self._job_due = min(self._job_due, due)
        self._outputs[source, command, place] = output
        return output


class Kept(Generic[T]):
    """Something made from formats, which is made again only when it may have changed."""

    def __init__(self, formats: Formats) -> None:
        self._formats = formats
        self._made: tuple[Hashable, Reading, T] | None = None
        self.due, self.watches_processes, self.evaluations = math.inf, False, 0

    def get(self, key: Hashable, make: Callable[[Reading], T]) -> T:
        """`key` is all that `make` depends on, besides the model and what it reads."""
        key = key, self._formats.world.registry.revision
        if not (self._made and self._made[0] == key and self._made[1].still_holds()):
            reading = Reading(self._formats)
            self._made, self.evaluations = (key, reading, make(reading)), self.evaluations + 1
        _, reading, made = self._made
        self.due, self.watches_processes = reading.due, reading.watches_processes
        return made

    @property
    def shows_other_sessions(self) -> bool:
        return self._made is not None and self._made[1].saw_other_sessions

    def forget(self) -> None:
        """A reading holds the panes that it read, and must not outlive them."""
        self._made, self.due = None, math.inf


class _Subject:
    """A place as the evaluator sees it."""

    def __init__(self, reading: Reading, place: Place | None, extra: Mapping[str, str]) -> None:
        self._reading, self._place, self._extra = reading, place, extra

    def value(self, name: str) -> str:
        if name in self._extra:
            return inert(self._extra[name])
        if name in VARIABLES:
            value = self._reading.variable(name, self._place)
            if isinstance(value, int):
                return str(int(value))
            return inert(os.fsdecode(value) if isinstance(value, bytes) else str(value))
        config, place = self._reading.world.registry.config, self._place
        scopes = (place.pane.options, *place.window.scopes) if place else ()
        if name.startswith("@"):
            return str(next((s[name] for s in (*scopes, config.options) if name in s), ""))
        if option := SPELLINGS.get(name):
            value = config.option(option.name, *scopes)
            return str(int(value)) if isinstance(value, bool) else as_text(option, value)
        key, own = os.fsencode(name), place.session.environment if place else {}
        found = (config.environment | own).get(key, os.environb.get(key))
        return inert(os.fsdecode(found or b""))

    def members(self, kind: str, order: str) -> list[tuple["_Subject", bool]]:
        if self._place is None:
            return []
        members = _members(self._place, kind)
        self._reading.saw_other_sessions |= kind in ("S", "L")
        newest_first = "t" in order
        key = f"{_KINDS[kind]}_{'activity' if newest_first else 'name'}"
        if (newest_first or "n" in order) and key in VARIABLES:
            read = self._reading.variable
            members.sort(key=lambda each: str(read(key, each[0])), reverse=newest_first)
        members = members[::-1] if "r" in order else members
        return [
            (_Subject(self._reading, place, {"loop_last_flag": str(int(at == len(members)))}), now)
            for at, (place, now) in enumerate(members, 1)
        ]

    def screen_rows(self) -> list[str]:
        return self._reading.screen_text(self._place).split("\n") if self._place else []

    def job(self, source: str, command: str) -> str:
        return self._reading.job(source, command, self._place)


def _members(place: Place, kind: str) -> list[tuple[Place, bool]]:
    registry, window = place.world.registry, place.window
    if kind == "S":
        sessions = sorted(registry.sessions.values(), key=lambda session: session.number)
        viewed = [place.at(session.current).current_window for session in sessions]
        return [(place.at(each), each.session is place.session) for each in viewed]
    if kind == "W":
        return [(place.at(each), each is place.current_window) for each in place.session.windows]
    if kind == "P":
        return [(place.at(window, each), each is place.focus_in(window)) for each in window.panes]
    return [(Place(place.world, c.window, c.pane, c), False) for c in registry.clients()]
