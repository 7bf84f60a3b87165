"""Finds what `SESSION[:WINDOW[.PANE]]`, `$1`, `@2`, `%3` or `{marked}` means."""

import re
from typing import Literal, NamedTuple

from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import NotFound, Refused

is_pane_id = re.compile(r"%[0-9]+").fullmatch
_MARKED = ("{marked}", "~")
_WINDOW_ID = re.compile(r"@[0-9]+")
_WINDOW_AND_PANE = re.compile(r"(.*?)(?:\.([0-9]{1,9}))?", re.DOTALL)


class Target(NamedTuple):
    """The session, window and pane that a command acts on.

    `named` is the narrowest part that was written; the others are the current ones.
    """

    session: Session
    window: WindowLink
    pane: Pane
    named: Literal["session", "window", "pane", "nothing"]


def find_session(registry: Registry, name: str) -> Session:
    if session := registry.sessions.get(name) or registry.session_by_id(name):
        return session
    cure = "create one with 'new'"
    if registry.sessions:
        window = f"did you mean the window {quoted(f':{name}')}? " if name.isdecimal() else ""
        cure = f"{did_you_mean(name, registry.sessions) or window}'list' shows them all"
    raise NotFound(f"no session {quoted(name)}: {cure}")


def resolve(registry: Registry, text: str | None, client: Client | None, calling: str) -> Target:
    """What is left out comes from the calling pane, else the client, else the only session."""
    if text in _MARKED and text not in registry.sessions:
        text = registry.marked
        if not text:
            raise NotFound("no pane is marked: 'mark' marks one")
    if text == "":  # most likely a script's unset variable, which must not hit anything
        raise NotFound("the target is empty: name a session, a window or a pane")
    if text and is_pane_id(text):
        if text in registry.closed.by_id and text not in registry.panes:
            raise NotFound(f"no pane {quoted(text)} any more: 'capture' shows its last screen")
        if text not in registry.panes:
            raise NotFound(f"no pane {quoted(text)}: 'panes' lists them")
        if registry.panes[text] in registry.popups:
            raise Refused(f"{text} is a popup, and is in no window: name another pane")
        return _of_pane(registry, registry.panes[text], client)

    def focus(window: WindowLink) -> Pane:
        return client.focus_in(window) if client else window.focus

    if text and _WINDOW_ID.fullmatch(text) and text not in registry.sessions:
        if window := registry.window_by_id(text):
            window = registry.window_seen_from(client.session if client else None, window.focus)
            return Target(window.session, window, focus(window), "window")
        raise NotFound(f"no window {quoted(text)}: 'panes --json' lists them")

    name, colon, rest = (text or "").partition(":")
    own = registry.panes.get(calling) or (client.pane if client else None)
    if own in registry.popups:  # what runs in a popup means the pane beneath it
        own = registry.popups[own].pane
    if name or own is None or own not in registry.windows:
        only = next(iter(registry.sessions)) if len(registry.sessions) == 1 else "main"
        session = find_session(registry, name or only)
        target = Target(session, session.current, focus(session.current), "session")
    else:
        target = _of_pane(registry, own, client)
    if not colon:
        return target if name else target._replace(named="nothing")

    parts = _WINDOW_AND_PANE.fullmatch(rest)
    assert parts
    whole_name = any(window.name == rest for window in target.session.windows)
    written, index = (rest, None) if whole_name else parts.groups()
    window = _find_window(target.session, written) if written else target.window
    if index is None:
        return Target(target.session, window, focus(window), "window")
    place = int(index) - registry.option("pane_base_index", window)
    if not 0 <= place < len(window.panes):
        raise NotFound(f"no pane {quoted(text or '')}: 'panes' lists them")
    return Target(target.session, window, window.panes[place], "pane")


def _of_pane(registry: Registry, pane: Pane, client: Client | None) -> Target:
    window = registry.window_seen_from(client.session if client else None, pane)
    return Target(window.session, window, pane, "pane")


def _find_window(session: Session, text: str) -> WindowLink:
    found = [window for window in session.windows if text == str(window.index)]
    found = found or [window for window in session.windows if text == window.label]
    if len(found) != 1:
        problem = "several windows named" if found else "no window"
        raise NotFound(f"{problem} {quoted(text)} in {quoted(session.name)}: 'panes' lists them")
    return found[0]
