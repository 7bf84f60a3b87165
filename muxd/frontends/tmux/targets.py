"""Finds the session, window, pane or client that one of tmux's targets means."""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from typing import TypeVar

from muxd.formats.modifiers import MAX_GLOB
from muxd.model.grants import without_guests
from muxd.model.layout import Rect
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.model.targets import Target, in_session, in_window, of_pane
from muxd.operations.arranging import neighbour, shown_panes, step
from muxd.operations.ordering import window_at
from muxd.pane.pane import Pane
from muxproto.commands.option import PANE, SESSION, WINDOW
from muxproto.wire.errors import NotFound

T = TypeVar("T")
# The kind of target for a command that makes a window, whose index need not be in use.
INDEX = "index"
MAX_INDEX = (1 << 31) - 1
_OF_PANES = {"{last}": "!", "{next}": "+", "{previous}": "-"}
_TOKENS = _OF_PANES | {"{start}": "^", "{end}": "$"}
_BESIDE = {f"{{{way}-of}}": way for way in ("up", "down", "left", "right")}
_OFFSET = re.compile(r"([-+])([0-9]{0,9})")
_SPOT = re.compile(r"(?:(top|bottom)(?:-(?=[lr]))?)?(left|right)?")


def best_client(clients: Iterable[Client]) -> Client | None:
    return max(
        without_guests(clients), key=lambda each: (each.active_at, each.created), default=None
    )


def client_named(registry: Registry, text: str) -> Client | None:
    name = text.removesuffix(":")
    names = (name, f"/dev/{name}")
    return next((each for each in registry.clients() if each.name in names), None)


def last_pane(window: WindowLink) -> Pane | None:
    return window.focus_history.latest(lambda each: each in window and each is not window.focus)


def beside(window: WindowLink, pane: Pane, way: str) -> Pane:
    return neighbour(window, pane, way, window.focus_history)


class Finder:
    """Resolves targets relative to `current`. `name_of` gives a window's name as it is shown."""

    def __init__(
        self, registry: Registry, current: Target, name_of: Callable[[WindowLink], str]
    ) -> None:
        self._registry = registry
        self._current = current
        self._name_of = name_of
        self._any_index = False
        # The narrowest part of the target that has been found.
        self.reached: Target | None = None
        self.reached_kind = SESSION
        # The first of several windows that the target might mean.
        self.first_match: Target | None = None

    def find(self, text: str, kind: str) -> Target:
        """Raises NotFound."""
        self._any_index = kind == INDEX
        session, window, pane = _parts(text, WINDOW if kind == INDEX else kind)
        if pane and kind == INDEX:
            raise NotFound("can't specify pane here")
        # A lone word may turn out to name something wider than was asked for.
        may_widen = ":" not in text
        target = self._current._replace(index=None)
        if session.removeprefix("="):
            target = in_session(_needed(self._session(session), SESSION, session))
        self.reached = target if session or not (may_widen or window.startswith("@")) else None
        if window.removeprefix("="):
            window = _TOKENS.get(window, window)
            within = self._window(target.session, window, anywhere=not session)
            target = _needed(
                within or (self._as_session(window) if may_widen else None), WINDOW, window
            )
        if pane:
            self.reached = target if "." in text else None
            self.reached_kind = WINDOW
            target = _needed(
                self._pane(target, pane, session, window, "." not in text and may_widen), PANE, pane
            )
        return target

    def _session(self, text: str) -> Session | None:
        name = text.removeprefix("=")
        sessions = self._registry.running()
        if name.startswith("$"):
            return next((each for each in sessions if each.id == name), None)
        exact = next((each for each in sessions if each.name == name), None)
        if exact is None and (client := client_named(self._registry, name)):
            return client.session
        return exact or _only(_named(text, {each: each.name for each in sessions}))

    def _as_session(self, text: str) -> Target | None:
        session = None if text.startswith("@") else self._session(text.removeprefix("="))
        return in_session(session) if session else None

    def _window(self, session: Session, text: str, anywhere: bool) -> Target | None:
        word = text.removeprefix("=")
        windows = session.windows
        current = session.current
        if word.startswith("@"):
            window = self._registry.window_by_id(word)
            if window and anywhere:
                return of_pane(self._registry, window.focus)
            window = session.window_of(window.focus) if window else None
        elif (by := _offset(text)) is not None:
            if self._any_index:
                index = current.index + by
                return Target(current, current.focus, index) if 0 <= index <= MAX_INDEX else None
            window = step(windows, current, by)
        elif text in ("!", "^", "$"):
            window = {"!": session.last_window, "^": windows[0], "$": windows[-1]}[text]
        else:
            index = int(word) if re.fullmatch(r"[0-9]{1,10}", word) else -1
            window = window_at(session, index)
            if window is None and self._any_index and 0 <= index <= MAX_INDEX:
                return Target(current, current.focus, index)
            named = [] if window else _named(text, {each: self._name_of(each) for each in windows})
            self.first_match = in_window(named[0]) if len(named) > 1 else None
            window = window or _only(named)
        return in_window(window) if window else None

    def _pane(
        self, target: Target, text: str, session: str, window: str, widen: bool
    ) -> Target | None:
        if text.startswith("%"):
            pane = self._registry.panes.get(text)
            if not (session or window):
                return of_pane(self._registry, pane)
            home = target.window if window else target.session.window_of(pane)
            return Target(home, pane, home.index) if home and pane and pane in home else None
        word = _OF_PANES.get(text, text)
        if pane := self._pane_in(target.window, word):
            return Target(target.window, pane, target.window.index)
        if widen and not text.startswith("="):
            return self._window(target.session, word, anywhere=True) or self._as_session(word)
        return None

    def _pane_in(self, window: WindowLink, text: str) -> Pane | None:
        if text == "!":
            return last_pane(window)
        if text in _BESIDE:
            other = neighbour(window, window.focus, _BESIDE[text], window.focus_history, True)
            return None if other is window.focus else other
        if (by := _offset(text)) is not None:
            return step(shown_panes(window, window.focus), window.focus, by)
        if re.fullmatch(r"[0-9]{1,10}", text):
            at = int(text) - self._registry.option("pane_base_index", window)
            return window.panes[at] if 0 <= at < len(window.members) else None
        if (spot := _SPOT.fullmatch(text.lower().removeprefix("{").removesuffix("}"))) and spot[0]:
            _, top, cols, rows = window.below_title(Rect(0, 0, *window.size))
            x = {"left": 0, "right": cols - 1}.get(spot[2], cols // 2)
            y = {"top": top, "bottom": top + rows - 1}.get(spot[1], window.size[1] // 2)
            # A border counts as part of the pane before it.
            rects = {
                p: r._replace(cols=r.cols + 1, rows=r.rows + 1) for p, r in window.rects.items()
            }
            return window.zoomed or next((p for p in window.tiled if rects[p].holds(x, y)), None)
        return None


def is_relative(text: str) -> bool:
    """Whether a target gives its window as so many places from the current one."""
    window = _parts(text, WINDOW)[1]
    return _offset(_TOKENS.get(window, window)) is not None


def _offset(text: str) -> int | None:
    offset = _OFFSET.fullmatch(text)
    return int(offset[1] + (offset[2] or "1")) if offset else None


def _parts(text: str, kind: str) -> tuple[str, str, str]:
    session, colon, rest = text.partition(":")
    window, dot, pane = (rest if colon else text).partition(".")
    if colon or dot:
        return session if colon else "", window, pane
    kind = {"$": SESSION, "@": WINDOW, "%": PANE}.get(text[:1], kind)
    return (
        text if kind == SESSION else "",
        text if kind == WINDOW else "",
        text if kind == PANE else "",
    )


def _named(text: str, names: dict[T, str]) -> list[T]:
    """By their whole name, its start, or a glob. `=` allows only the first."""
    word = text.removeprefix("=")
    tests: list[Callable[[str], bool]] = [word.__eq__]
    if word == text:
        tests.append(lambda name: name.startswith(word))
        tests.append(lambda name: len(word) <= MAX_GLOB and fnmatchcase(name, word))
    found = ([each for each, name in names.items() if test(name)] for test in tests)
    return next(filter(None, found), [])


def _only(found: list[T]) -> T | None:
    return found[0] if len(found) == 1 else None


def _needed(found: T | None, kind: str, text: str) -> T:
    if found is None:
        shown = _OF_PANES.get(text, text if text in (*_BESIDE, *_TOKENS) else text.strip("{}"))
        raise NotFound(f"can't find {kind}: {shown if kind == PANE else text.removeprefix('=')}")
    return found
