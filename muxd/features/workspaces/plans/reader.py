"""Makes plans of a workspace file, or of a save. A mistake is found before anything is built."""

import os
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from muxd.features.workspaces.plans import keys
from muxd.features.workspaces.plans.commands import shown
from muxd.features.workspaces.plans.keys import SPLITS
from muxd.features.workspaces.plans.plan import PanePlan, SessionPlan, WindowPlan
from muxd.model import layout
from muxd.model.floating import Floating
from muxd.model.layout import Node, Size, Split
from muxd.model.presets import preset
from muxd.model.rules import DEFAULT_SIZE
from muxd.settings import DEFAULTS, Environment
from muxproto.commands.table.floating import SCRATCH
from muxproto.files.reading import MAX_WORKSPACE, within
from muxproto.files.saves import Table
from muxproto.files.toml_text import parse
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import LimitExceeded, MuxError

MAX_DEPTH = 16
MAX_PANES = 500


def read_text(content: bytes, path: bytes, size: Size) -> list[SessionPlan]:
    """`size` is for the windows that give none."""
    if len(content) > MAX_WORKSPACE:
        raise LimitExceeded(f"the file is too large: at most {MAX_WORKSPACE >> 10} KiB")
    return _Reader(size, is_save=False).file(parse(content), os.path.dirname(path))


def read_saved(session: Table) -> SessionPlan:
    return _Reader(DEFAULT_SIZE, is_save=True).saved_session(session)


class _Place(NamedTuple):
    """The directory and the variables that a part of the file inherits from those around it."""

    directory: bytes
    environment: Environment

    def inside(self, given: Table) -> "_Place":
        directory = os.path.join(self.directory, os.path.expanduser(given.get("directory", b"")))
        return _Place(os.path.normpath(directory), self.environment | given.get("environment", {}))


@dataclass
class _Found:
    """One window's panes so far, and those that are marked with `focus` or `zoom`."""

    panes: dict[int, PanePlan] = field(default_factory=dict)
    marked: dict[str, int] = field(default_factory=dict)


class _Reader:
    """Reads one file. Its panes are numbered in order, unless it is a save, which has their ids."""

    def __init__(self, size: Size, is_save: bool) -> None:
        self._size = size
        self._is_save = is_save
        self._panes = 0

    def file(self, document: Table, folder: bytes) -> list[SessionPlan]:
        given = self._read("file", document)
        if "sessions" not in given:
            return [self._session(given, _Place(folder, {}))]
        if stray := given.keys() & {"name", "windows", "options"}:
            raise MuxError(
                f"{quoted(min(stray))} belongs to one session: put it under [[sessions]]"
            )
        sessions = []
        place = _Place(folder, {}).inside(given)
        for number, table in enumerate(given["sessions"], 1):
            with within(f"session {number}"):
                sessions.append(self._session(self._read("session", table), place))
        _check_unique("sessions", "name", [each.name for each in sessions])
        return sessions

    def saved_session(self, table: Table) -> SessionPlan:
        given = self._read("session", table)
        return replace(
            self._session(given, _Place(b"/", {})),
            **{key: given[key] for key in ("group", "id", "saved_at", "was_named") if key in given},
            was_stopped=given.get("stopped", False),
        )

    def _session(self, given: Table, outer: _Place) -> SessionPlan:
        if "name" not in given:
            raise MuxError('the session has no name: add name = "…" above its windows')
        directory, environment = outer.inside(given)
        windows = []
        for number, table in enumerate(given.get("windows", [{}]), 1):
            with within(f"window {number}"):
                windows.append(self._window(self._read("window", table), _Place(directory, {})))
        _check_unique("windows", "index", [each.index for each in windows])
        _check_unique("windows", "focus", ["true" for each in windows if each.is_current])
        plan = SessionPlan(
            given["name"],
            directory,
            tuple(windows),
            environment,
            given.get("options", {}),
            kept=keys.kept_in("session", given),
        )
        _check_order(list(plan.panes.values()))
        return plan

    def _window(self, given: Table, outer: _Place) -> WindowPlan:
        size = tuple(given.get("size", self._size))
        place = outer.inside(given)
        found = _Found()
        _check_at_most_one(given, "panes", *SPLITS)
        _check_at_most_one(given, "layout", *SPLITS)
        if given.keys() & SPLITS:
            tree, name = self._split(given, place, size, found, depth=1), None
        else:
            for number, table in enumerate(given.get("panes", [""]), 1):
                with within(f"pane {number}"):
                    if misplaced := (pane := self._read_pane(table)).keys() & {"size", *SPLITS}:
                        problem = f"{quoted(min(misplaced))} does not go with a named layout"
                        raise MuxError(f"{problem}: write columns or rows in place of panes")
                    self._pane(pane, place, found)
            name = given.get("layout", "tiled" if len(found.panes) > 1 else None)
            unmirrored = (name or "tiled").removesuffix("-mirrored")
            tree = preset(unmirrored, list(found.panes), size, DEFAULTS.option)
        floats = {}
        for number, table in enumerate(given.get("floating", ()), 1):
            with within(f"floating pane {number}"):
                pane = self._read_pane(table, "floating")
                floats[self._pane(pane, place, found)] = _floating(pane)
        zoomed = found.marked.get("zoom")
        return WindowPlan(
            size,
            tree,
            found.panes,
            focus=found.marked.get("focus", layout.leaves(tree)[0] if zoomed is None else zoomed),
            zoomed=zoomed,
            name=given.get("name"),
            index=given.get("index"),
            is_current=given.get("focus", False),
            is_pinned=given.get("pinned", False),
            layout=name,
            kept=keys.kept_in("window", given),
            options=given.get("options", {}),
            id=given["id"] if self._is_save else "",
            floats=floats,
        )

    def _split(self, given: Table, place: _Place, size: Size, found: _Found, depth: int) -> Node:
        if depth > MAX_DEPTH and not self._is_save:
            raise LimitExceeded(f"the splits are nested too deeply: at most {MAX_DEPTH} levels")
        _check_at_most_one(given, *SPLITS)
        across = "columns" in given
        noun, tables = ("column", given["columns"]) if across else ("row", given["rows"])
        parts, children = [], list[Node]()
        self._check_count(len(tables))
        for number, table in enumerate(tables, 1):
            with within(f"{noun} {number}"):
                parts.append(self._read_pane(table))
        spans = _spans([part.get("size") for part in parts], size[0 if across else 1])
        for number, (part, span) in enumerate(zip(parts, spans, strict=True), 1):
            with within(f"{noun} {number}"):
                if not part.keys() & SPLITS:
                    children.append(self._pane(part, place, found))
                    continue
                if misplaced := part.keys() - {"size", "directory", "environment", *SPLITS}:
                    raise MuxError(f"{quoted(min(misplaced))} is for a pane, and this is a split")
                cells = max(round(span) - 1, 1)
                inner = (cells, size[1]) if across else (size[0], cells)
                children.append(self._split(part, place.inside(part), inner, found, depth + 1))
        return Split(across, tuple(children), spans) if len(children) > 1 else children[0]

    def _pane(self, given: Table, outer: _Place, found: _Found) -> int:
        self._check_count(1)
        self._panes += 1
        key: int = given["id"] if self._is_save else self._panes
        place = outer.inside(given)
        command = given.get("command", "")
        if "after" in given and not command:
            raise MuxError("'after' needs a command to start")
        found.panes[key] = PanePlan(
            place.directory,
            command,
            given.get("shell", ()),
            given.get("name", "" if self._is_save else shown(command)),
            given.get("after"),
            place.environment,
            given.get("options", {}),
            given.get("history", "") if self._is_save else "",
            given.get("title", ""),
            keys.kept_in("pane", given),
            # A line in a save that does not say otherwise was worked out from processes.
            not given.get("exact", not (self._is_save and command and isinstance(command, str))),
        )
        for mark in ("focus", "zoom"):
            if given.get(mark) and found.marked.setdefault(mark, key) != key:
                raise MuxError(f"an earlier pane of this window has {mark} = true: keep one")
        return key

    def _read_pane(self, table: object, level: str = "pane") -> Table:
        """A command alone will do for a pane."""
        return self._read(level, table if isinstance(table, dict) else {"command": table})

    def _read(self, level: str, table: Any) -> Table:
        if not self._is_save:
            return keys.read_keys(table, keys.WRITTEN[level])
        known = keys.SAVED[level]  # a later release may have added others
        return {key: known[key](value) for key, value in table.items() if key in known}

    def _check_count(self, more: int) -> None:
        if self._panes + more > MAX_PANES and not self._is_save:
            raise LimitExceeded(f"too many panes: at most {MAX_PANES} in a file")


def _floating(given: Table) -> Floating:
    if given.get("hidden") and (given.get("focus") or given.get("zoom")):
        raise MuxError("a hidden pane cannot have the focus: leave out one of them")
    floating = Floating(
        given.get("size", Floating().size),
        is_hidden=given.get("hidden", False),
        follows=given.get("follow", given.get("name") == SCRATCH),
    )
    return floating.moved(*given["at"]) if "at" in given else floating


def _spans(sizes: list[str | None], cells: int) -> tuple[float, ...]:
    """The weight of each part of a split. Those without a size share what is left."""
    if sum(int(size[:-1]) for size in sizes if size and size.endswith("%")) > 100:
        raise MuxError("the sizes add up to over 100%")

    def span(size: str) -> float:
        return (cells + 1) * int(size[:-1]) / 100 if size.endswith("%") else int(size) + 1.0

    left = cells + 1 - sum(span(size) for size in sizes if size)
    return tuple(span(size) if size else max(left / sizes.count(None), 2.0) for size in sizes)


def _check_at_most_one(given: Table, *names: str) -> None:
    if len(present := [name for name in names if name in given]) > 1:
        raise MuxError(
            f"{quoted(present[0])} and {quoted(present[1])} do not go together: keep one"
        )


def _check_unique(things: str, key: str, values: list[Any]) -> None:
    for at, value in enumerate(values):
        if value is not None and value in values[:at]:
            raise MuxError(f"two {things} have the {key} {quoted(str(value))}: change one")


def _check_order(panes: list[PanePlan]) -> None:
    """Each pane that waits must wait for one other, and in the end for one that does not."""
    names = [pane.name for pane in panes if pane.name]
    waits_for = {pane.name: pane.after.pane for pane in panes if pane.after}
    for awaited in (pane.after.pane for pane in panes if pane.after):
        if awaited not in names:
            advice = did_you_mean(awaited, names) + "a pane goes by its name, or else its command"
            raise MuxError(f"after: this session has no pane {quoted(awaited)}: {advice}")
        if names.count(awaited) > 1:
            raise MuxError(f"after: several panes go by {quoted(awaited)}: give each a name")
        earlier = awaited
        for _ in waits_for:
            if (earlier := waits_for.get(earlier, "")) == awaited:
                raise MuxError(f"after: {quoted(awaited)} would wait for itself: break the circle")
