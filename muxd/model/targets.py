"""The target of a command, and muxd's grammar for one: `SESSION[:WINDOW[.PANE]]`, or an id.

tmux's grammar is in muxd/frontends/tmux/targets.py.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from muxd.model.grants import Grant, NotAllowed
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import MuxError, NotFound, Refused

is_pane_id = re.compile(r"%[0-9]+").fullmatch
_MARKED = ("{marked}", "~")
_WINDOW_ID = re.compile(r"@[0-9]+")
_WINDOW_AND_PANE = re.compile(r"(.*?)(?:\.([0-9]{1,9}))?", re.DOTALL)


class Target(NamedTuple):
    """The pane that a command acts on, in its window as one session lists that.

    `named` is the narrowest part that was written, and the others are the current ones. `index` is
    the window's number that was asked for, which for a new window may be a free one.
    """

    window: WindowLink
    pane: Pane
    index: int | None = None  # type: ignore[assignment]  # hides tuple.index
    named: Literal["session", "window", "pane", "nothing"] = "pane"

    @property
    def session(self) -> Session:
        return self.window.session

    @property
    def is_there(self) -> bool:
        return self.window in self.session.windows and self.pane in self.window


def in_window(window: WindowLink) -> Target:
    return Target(window, window.focus, window.index)


def in_session(session: Session) -> Target:
    return Target(session.current, session.current.focus)


def latest(sessions: Iterable[Session], unattached_first: bool = False) -> Session | None:
    running = (each for each in sessions if each.exit_status is None)
    return max(
        running,
        key=lambda each: (unattached_first and not each.clients, each.used_at),
        default=None,
    )


def of_pane(registry: Registry, pane: Pane | None) -> Target | None:
    """The pane as a target, in the most recently used session that lists its window."""
    if pane is None or pane not in registry.windows:
        return None
    session = latest(link.session for link in registry.windows[pane].links)
    window = session.window_of(pane) if session else None
    return Target(window, pane, window.index) if window else None


def check_scope(grant: Grant, session_name: str | None, written: str) -> None:
    """The error is the same whether or not the thing exists, so that it reveals nothing."""
    if not grant.covers(session_name):
        names = ", ".join(map(quoted, grant.sessions or ()))
        noun = "session" if len(grant.sessions or ()) == 1 else "sessions"
        raise NotAllowed(f"{quoted(written)} is not in {names}, the only {noun} within reach")


def find_session(registry: Registry, name: str) -> Session:
    if session := registry.sessions.get(name) or registry.session_by_id(name):
        return session
    cure = "create one with 'new'"
    if registry.sessions:
        window = f"did you mean the window {quoted(f':{name}')}? " if name.isdecimal() else ""
        panes = (pane for pane in registry.windows if pane.name == name)
        if pane := next(panes, None):
            window = f"did you mean the pane {quoted(f'{registry.session_of(pane).name}:{name}')}? "
        cure = f"{did_you_mean(name, registry.sessions) or window}'list' shows them all"
    raise NotFound(f"no session {quoted(name)}: {cure}")


def resolve(
    registry: Registry, text: str | None, grant: Grant, client: Client | None, calling: str
) -> Target:
    """What is left out comes from the calling pane, else the client, else the only session."""
    if grant.sessions is None:
        return _resolve(registry, text, client, calling)
    written = ":" if text is None else text
    if written.startswith(":") and not client:
        written = "".join(grant.sessions[:1]) + (text or "")
    try:
        target = _resolve(registry, None if text is None and client else written, client, calling)
    except MuxError:
        # The error could name other sessions, or say whether a pane exists in one.
        closed = registry.closed.by_id.get(written)
        name = closed.session if closed else written.partition(":")[0]
        check_scope(grant, name or (client.session.name if client and written else None), written)
        if name not in registry.sessions and not closed:
            raise NotFound(f"the session {quoted(name)} does not exist yet") from None
        raise
    if target.named != "session" and ":" not in written:  # an id names no session, so any will do
        links = (each for each in target.window.links if grant.covers(each.session.name))
        if not grant.covers(target.session.name):
            target = target._replace(window=next(links, target.window))
    check_scope(grant, target.session.name, written)
    return target


def _resolve(registry: Registry, text: str | None, client: Client | None, calling: str) -> Target:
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
            return Target(window, focus(window), named="window")
        raise NotFound(f"no window {quoted(text)}: 'panes --json' lists them")

    name, colon, rest = (text or "").partition(":")
    own = registry.panes.get(calling) or (client.pane if client else None)
    if own in registry.popups:  # what runs in a popup means the pane beneath it
        own = registry.popups[own].pane
    if name or own is None or own not in registry.windows:
        only = next(iter(registry.sessions)) if len(registry.sessions) == 1 else "main"
        session = find_session(registry, name or only)
        target = Target(session.current, focus(session.current), named="session")
    else:
        target = _of_pane(registry, own, client)
    if not colon:
        return target if name else target._replace(named="nothing")

    parts = _WINDOW_AND_PANE.fullmatch(rest)
    assert parts
    whole_name = any(window.name == rest for window in target.session.windows)
    if not whole_name and (named := _pane_named(target, rest, parts[1])):
        return named
    written, index = (rest, None) if whole_name else parts.groups()
    window = _find_window(target.session, written) if written else target.window
    if index is None:
        return Target(window, focus(window), named="window")
    place = int(index) - registry.option("pane_base_index", window)
    if not 0 <= place < len(window.panes):
        raise NotFound(f"no pane {quoted(text or '')}: 'panes' lists them")
    return Target(window, window.panes[place])


def _pane_named(near: Target, text: str, window_text: str) -> Target | None:
    """For `NAME` or `WINDOW.NAME` after the colon. A window's number comes first."""
    windows = near.session.windows
    named = [
        (Target(window, pane), name)
        for window in windows
        for pane in window.panes
        if (name := pane.name) and text.endswith(name)
    ]
    found = [
        target
        for target, name in named
        if text in (name, f"{target.window.index}.{name}", f"{target.window.label}.{name}")
        or (text == f".{name}" and target.window is near.window)
    ]
    if not found or any(window_text == str(each.index) for each in windows):
        return None
    if len(found) > 1:
        raise NotFound(f"several panes are named {quoted(text)}: put a window and a dot before it")
    return found[0]


def _of_pane(registry: Registry, pane: Pane, client: Client | None) -> Target:
    window = registry.window_seen_from(client.session if client else None, pane)
    return Target(window, pane)


def _find_window(session: Session, text: str) -> WindowLink:
    found = [window for window in session.windows if text == str(window.index)]
    found = found or [window for window in session.windows if text == window.label]
    if len(found) != 1:
        problem = "several windows named" if found else "no window"
        raise NotFound(f"{problem} {quoted(text)} in {quoted(session.name)}: 'panes' lists them")
    return found[0]
