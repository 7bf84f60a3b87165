"""Refuses to show a session inside itself, which would feed its output back without end."""

import os

from muxd.session.model import Session
from muxd.session.registry import Registry
from muxproto.address import terminal_id
from muxproto.errors import Refused
from muxproto.text import quoted


def check_nesting(registry: Registry, terminal: str, shown: Session) -> None:
    """`terminal` is the id of the terminal that is to show the session."""
    hosts = sessions_by_terminal(registry)
    terminals = [terminal]
    for outer in terminals:
        host = hosts.get(outer)
        if host and (host is shown or host.is_grouped_with(shown)):
            raise Refused(
                f"this terminal is inside session {quoted(shown.name)}, which cannot show itself: "
                "detach first, or move with 'muxctl switch NAME'"
            )
        if host:
            terminals += {client.terminal_id for client in host.clients} - set(terminals)


def sessions_by_terminal(registry: Registry, popups: bool = True) -> dict[str, Session]:
    """The session of each pane, by the id of the pane's own terminal."""
    hosts = {}
    for pane in registry.panes.values():
        if pane.program.master is not None and (popups or pane in registry.windows):
            try:
                hosts[terminal_id(os.stat(pane.program.tty))] = registry.session_of(pane)
            except OSError:
                continue
    return hosts
