"""Refuses to show a session inside itself, which would feed its output back without end."""

import os
from contextlib import suppress

from muxd.model.objects import Client, Session
from muxd.model.registry import Registry
from muxproto.launcher import terminal_id
from muxproto.text import quoted
from muxproto.wire.errors import Refused


def check_nesting(registry: Registry, terminal: str, shown: Session) -> None:
    """`terminal` is the id of the terminal that is to show the session."""
    if _is_inside(terminal, shown, sessions_by_terminal(registry)):
        raise Refused(
            f"this terminal is inside session {quoted(shown.name)}, which cannot show itself: "
            "detach first, or move with 'muxctl switch NAME'"
        )


def nested_clients(registry: Registry) -> list[Client]:
    """For when a pane has come to another session, which a client in that pane may be showing."""
    hosts = sessions_by_terminal(registry) if registry.clients() else {}
    return [
        each for each in registry.clients() if _is_inside(each.terminal_id, each.session, hosts)
    ]


def _is_inside(terminal: str, shown: Session, hosts: dict[str, list[Session]]) -> bool:
    terminals = [terminal]
    for outer in terminals:
        for host in hosts.get(outer, ()):
            if host is shown or host.is_grouped_with(shown):
                return True
            terminals += {client.terminal_id for client in host.clients} - set(terminals)
    return False


def sessions_by_terminal(registry: Registry, popups: bool = True) -> dict[str, list[Session]]:
    """The sessions that list each pane, by the id of the pane's own terminal."""
    hosts = {}
    for pane in registry.panes.values():
        window = registry.windows.get(pane)
        if pane.program.master is not None and (popups or window):
            links = window.links if window else []
            sessions = [link.session for link in links] or [registry.session_of(pane)]
            with suppress(OSError):
                hosts[terminal_id(os.stat(pane.program.tty))] = sessions
    return hosts
