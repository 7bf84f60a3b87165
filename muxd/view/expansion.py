"""Expands formats against the model, and remembers what was read so as to know when to again."""

import math
import os
import time
import weakref
from collections import ChainMap
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import NamedTuple, Protocol, TypeVar, cast

from muxd.formats.evaluator import Evaluation, NoSubject
from muxd.formats.inert import inert
from muxd.model.grants import OWNER
from muxd.pane.pane import Pane
from muxd.settings import HIDDEN, PRIVATE, Options, as_text
from muxd.view.format_context import HOLD_FORMATS, FormatContext, World
from muxd.view.variables import AS_IN_TMUX, VARIABLES, Changes
from muxproto.commands.option import AUTO, Option, Value
from muxproto.commands.options import SPELLINGS

T = TypeVar("T")
# Asking the system about a process is too slow to do for every frame of a flood.
_PROCESS_SECONDS = 0.1
# A process is most likely to change just after its pane has printed.
_SECONDS_AFTER_OUTPUT = 0.5
# In a pane that has been quiet, the process is asked about only this often.
_QUIET_SECONDS = 2.0
_KINDS = {"S": "session", "W": "window", "P": "pane", "L": "client"}


class JobOutputs(Protocol):
    """Where the output of `#(…)` comes from."""

    def output(self, source: str, command: str, place: FormatContext | None) -> tuple[str, float]:
        """What is known now, and the monotonic time at which to ask again."""


class JobFinished(NamedTuple):
    """An event: a job has new output, or may be run again."""


class Formats(NamedTuple):
    """What a display needs to expand formats."""

    world: World
    jobs: JobOutputs | None


class _Probe:
    """One thing that an expansion read: how to read it again, and what it was.

    For a fact about a process, `pane` is where that runs. `is_stale`: a read has been put off.
    """

    def __init__(self, read: Callable[[], object], changes: Changes, pane: Pane | None) -> None:
        self.read = read
        self.changes = changes
        self.pane = pane
        self.value = read()
        self.read_at = time.monotonic()
        self.is_stale = False


class FormatExpansion:
    """The expanding of some formats at one moment, and all that they read.

    `due` is the monotonic time at which `still_holds` should be asked, if nothing else happens.
    """

    def __init__(self, formats: Formats, in_tmux: bool = False) -> None:
        self.world, self._jobs = formats
        self.in_tmux = in_tmux or self.world.registry.option("tmux")
        self.due = math.inf
        self.watches_processes = False
        self.saw_other_sessions = False
        self._evaluation = Evaluation(forgiving=self.in_tmux)
        self._probes: dict[Hashable, _Probe] = {}
        self._holds = True

    def anew(self, in_tmux: bool = False) -> "FormatExpansion":
        """A new expansion with the same jobs, and its own limit on evaluation steps."""
        return FormatExpansion(Formats(self.world, self._jobs), in_tmux or self.in_tmux)

    def expand(
        self,
        text: str,
        place: FormatContext | None,
        extra: Mapping[str, str] | None = None,
        with_time: bool = False,
    ) -> str:
        """What programs supplied is still inert in the result. `extra` are more variables."""
        expanded = self._evaluation.expand(text, _Subject(self, place, extra or {}), with_time)
        self.due = min(self.due, self._next_tick())
        return expanded

    def expand_for_shell(
        self,
        text: str,
        place: FormatContext | None,
        extra: Mapping[str, str],
        with_time: bool = False,
    ) -> str:
        """Expand a shell command, into the form that `shell_line` takes."""
        return self._evaluation.expand_for_shell(text, _Subject(self, place, extra), with_time)

    def still_holds(self, model_changed: bool) -> bool:
        """Whether the results would be the same now, given the same settings."""
        now = time.monotonic()
        self.due = self._next_tick()
        self._holds &= now < self.due
        # In the order of reading, so a loop's members are known to be there before they are read.
        for probe in self._probes.values():
            if self._holds and self._is_worth_reading(probe, model_changed, now):
                probe.read_at = now
                probe.is_stale = False
                self._holds = probe.read() == probe.value
        return self._holds

    def variable(self, name: str, place: FormatContext | None) -> object:
        needs, changes, get = (self.in_tmux and AS_IN_TMUX.get(name)) or VARIABLES[name]
        about: object = self.world if needs == "world" else place
        if place and needs == "client":
            about = place.client
        self.saw_other_sessions |= name == "server_sessions"
        return self._read(name, place, partial(get, about), changes) if about else ""

    def members(self, kind: str, place: FormatContext) -> list[tuple[FormatContext, bool]]:
        self.saw_other_sessions |= kind in ("S", "L")
        return list(self._read(kind, place, partial(_members, place, kind), Changes.WITH_THE_MODEL))

    def color(self, option: str, place: FormatContext) -> str:
        return self._read(option, place, partial(place.color, option), Changes.WITH_THE_MODEL)

    def screen_text(self, place: FormatContext) -> str:
        return self._read("C", place, place.pane.screen.text, Changes.WITH_A_PROCESS)

    def job(self, source: str, command: str, place: FormatContext | None) -> str:
        # The probe refers to this expansion only weakly, or a cycle would keep the panes alive.
        ask = partial(FormatExpansion._job_output, weakref.proxy(self), source, command, place)
        return self._read((source, command), place, ask, Changes.AT_ANY_TIME)

    def _job_output(self, source: str, command: str, place: FormatContext | None) -> str:
        output, due = self._jobs.output(source, command, place) if self._jobs else ("", math.inf)
        self.due = min(self.due, due)
        return output

    def _read(
        self, what: Hashable, place: FormatContext | None, read: Callable[[], T], changes: Changes
    ) -> T:
        pane = place.pane if place else None
        key = (what, pane, place and place.window, place and place.client)
        if key not in self._probes:
            self._probes[key] = _Probe(read, changes, pane)
            self.watches_processes |= changes is Changes.WITH_A_PROCESS
        return cast(T, self._probes[key].value)

    def _is_worth_reading(self, probe: _Probe, model_changed: bool, now: float) -> bool:
        if probe.changes is not Changes.WITH_A_PROCESS or probe.pane is None:
            return model_changed or probe.changes is Changes.AT_ANY_TIME
        printed_at, age = probe.pane.output.printed_at, now - probe.read_at
        probe.is_stale |= model_changed or printed_at > probe.read_at
        if age < _PROCESS_SECONDS:
            if probe.is_stale:
                self.due = min(self.due, probe.read_at + _PROCESS_SECONDS)
            return False
        return (
            probe.is_stale
            or printed_at > probe.read_at - _SECONDS_AFTER_OUTPUT
            or age > _QUIET_SECONDS
        )

    def _next_tick(self) -> float:
        return time.monotonic() + self._evaluation.expires - time.time()


class _Subject:
    """Answers the evaluator's questions about one `FormatContext`."""

    def __init__(
        self, expansion: FormatExpansion, place: FormatContext | None, extra: Mapping[str, str]
    ) -> None:
        self._expansion = expansion
        self._place = place
        self._extra = extra

    def value(self, name: str) -> str:
        if name in self._extra:
            return inert(self._extra[name])
        if name == "window_name" and (automatic := self._automatic_name()) is not None:
            return automatic
        if name in VARIABLES:
            value = self._expansion.variable(name, self._place)
            if isinstance(value, int):
                return str(int(value))
            return inert(os.fsdecode(value) if isinstance(value, bytes) else str(value))
        config, place = self._expansion.world.registry.config, self._place
        if place and place.is_for_a_guest:
            return self._for_a_guest(name, place)
        scopes = (place.pane.options, *place.window.scopes) if place else ()
        if name.startswith("@"):
            return _users_option(name, scopes, config.options)
        values = ChainMap(*scopes, config.options)
        if option := SPELLINGS.get(name):
            if option.tmux_words and self._expansion.in_tmux:
                return option.tmux_word(values)
            if place and option.default == AUTO and option.kind == "color":
                return _option_text(option, self._expansion.color(option.name, place))
            return _option_text(option, values[option.name])
        if HIDDEN + name in values:
            return str(values[HIDDEN + name])
        key = os.fsencode(name)
        own = place.session.environment if place else {}
        found = (config.environment | own).get(key, os.environb.get(key))
        return inert(os.fsdecode(found or b""))

    def _for_a_guest(self, name: str, place: FormatContext) -> str:
        """Only the options that muxd's own formats read, and nothing of the environment."""
        if (option := SPELLINGS.get(name)) is None:
            return ""
        if option.kind == "color":
            return _option_text(option, self._expansion.color(option.name, place))
        is_known = option.name in HOLD_FORMATS or option.name == "pane_name"
        return _option_text(option, place.option(option.name)) if is_known else ""

    def _automatic_name(self) -> str | None:
        """Within the format itself, `#{window_name}` is the program's name."""
        place = self._place
        if place is None or place.window.name is not None:
            return None
        if not (format := place.option("automatic_rename_format")):
            return None
        own = {"window_name": str(self._expansion.variable("window_name", place))}
        return self._expansion.expand(format, place.at(place.window), own)

    def members(self, kind: str, order: str) -> list[tuple["_Subject", bool]]:
        if self._place is None and kind in "WP" and self._expansion.in_tmux:
            raise NoSubject
        if (place := self._place or (self._anywhere() if kind in "SL" else None)) is None:
            return []
        members = self._expansion.members(kind, place)
        if self._place is None:
            members = [(each, False) for each, _ in members]
        newest_first = "t" in order
        key = f"{_KINDS[kind]}_{'activity' if newest_first else 'name'}"
        if (newest_first or "n" in order) and key in VARIABLES:
            read = self._expansion.variable
            members.sort(key=lambda each: str(read(key, each[0])), reverse=newest_first)
        elif kind == "P" and self._expansion.in_tmux:
            members.sort(key=lambda each: each[0].pane.number)
        kinds = {f"{name}_format": str(int(each == kind)) for each, name in _KINDS.items()}
        members = members[::-1] if "r" in order else members
        subjects = []
        for at, (place, is_current) in enumerate(members, 1):
            extra = kinds | {"loop_last_flag": str(int(at == len(members)))}
            subjects.append((_Subject(self._expansion, place, extra), is_current))
        return subjects

    def _anywhere(self) -> FormatContext | None:
        world = self._expansion.world
        windows = (session.current for session in world.registry.running())
        return next((FormatContext(world, each, each.focus, None) for each in windows), None)

    def screen_rows(self) -> list[str]:
        return self._expansion.screen_text(self._place).split("\n") if self._place else []

    def job(self, source: str, command: str) -> str:
        return self._expansion.job(source, command, self._place)


def _users_option(name: str, scopes: tuple[Options, ...], server: Options) -> str:
    """tmux has two more tables for the whole server, which it looks in at these points."""
    found = (
        server.get(f"{PRIVATE}server {name}"),
        *(scope.get(name) for scope in scopes[:2]),
        server.get(f"{PRIVATE}window {name}"),
        *(scope.get(name) for scope in (*scopes[2:], server)),
    )
    return str(next((each for each in found if each is not None), ""))


def _option_text(option: Option, value: Value) -> str:
    if isinstance(value, tuple) and not option.help:
        return " ".join(item.partition("=")[2] for item in value)
    if isinstance(value, bool):
        return str(int(value))
    return value if isinstance(value, str) and option.kind != "key" else as_text(option, value)


def _members(place: FormatContext, kind: str) -> list[tuple[FormatContext, bool]]:
    registry, window = place.world.registry, place.window
    covers = (place.client.grant if place.client else OWNER).covers
    if kind == "S":
        in_scope = (each for each in registry.sessions.values() if covers(each.name))
        sessions = sorted(in_scope, key=lambda session: session.number)
        viewed = [place.at(session.current).current_window for session in sessions]
        return [(place.at(each), each.session is place.session) for each in viewed]
    if kind == "W":
        return [(place.at(each), each is place.current_window) for each in place.session.windows]
    if kind == "P":
        return [(place.at(window, each), each is place.focus_in(window)) for each in window.panes]
    clients = (each for each in registry.clients() if covers(each.session.name))
    return [(FormatContext(place.world, c.window, c.pane, c), False) for c in clients]
