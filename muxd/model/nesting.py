"""Refuses to show a session inside itself, which would feed its output back without end."""

import os
from functools import cache

from muxd.model.objects import Client, Session
from muxd.model.registry import Registry
from muxproto.launcher import terminal_id
from muxproto.text import quoted
from muxproto.wire.errors import Refused


def check_nesting(registry: Registry, terminal: str, shown: Session) -> None:
    """`terminal` is the id of the terminal that is to show the session."""
    if _is_inside(registry, terminal, shown):
        raise Refused(
            f"this terminal is inside session {quoted(shown.name)}, which cannot show itself: "
            "detach first, or move with 'muxctl switch NAME'"
        )


def nested_clients(registry: Registry) -> list[Client]:
    """The clients that now run inside the session that they show, as after a pane has moved."""
    return [
        each for each in registry.clients() if _is_inside(registry, each.terminal_id, each.session)
    ]


def _is_inside(registry: Registry, terminal: str, shown: Session) -> bool:
    terminals = [terminal]
    for outer in terminals:
        for host in sessions_around(registry, outer):
            if host is shown or host.is_grouped_with(shown):
                return True
            terminals += {client.terminal_id for client in host.clients} - set(terminals)
    return False


def sessions_around(registry: Registry, terminal: str, popups: bool = True) -> list[Session]:
    """The sessions that list the pane whose own terminal has this id, if there is such a pane."""
    for pane in registry.panes.values():
        if pane.program.master is not None and _id_of(pane.program.tty) == terminal:
            if window := registry.windows.get(pane):
                return [link.session for link in window.links]
            return [registry.session_of(pane)] if popups else []
    return []


def _id_of(tty: str) -> str | None:
    try:
        return _cached_id(tty)
    except OSError:
        return None


@cache
def _cached_id(tty: str) -> str:
    """A failure is raised and so not cached, since the name may be given to a new terminal."""
    return terminal_id(os.stat(tty))
