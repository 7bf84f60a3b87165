"""What a server needs to know about this process to act for it."""

from __future__ import annotations

import os
import sys

from muxproto.commands.callers import calling_pane_in, facts_for, needs_process_facts
from muxproto.launcher import process_facts, terminal_facts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxproto.commands.arguments import Command

_TERMINAL_VARIABLES = (b"TERM", b"COLORTERM", b"TERM_PROGRAM", b"LC_TERMINAL", b"STY")


def describe(socket: str, instance: str, command: Command) -> dict[str, Any]:
    """The fields of a `Caller`, for the server that gave this `instance`."""
    caller: dict[str, Any] = {"host": os.uname().nodename}
    if needs_process_facts(command):
        caller = facts_for(command, process_facts(os.environb))
    if command.name == "upgrade":
        caller |= {"python": os.fsencode(sys.executable), "pid": os.getpid()}
    return caller | calling_pane_in(os.environb, os.fsencode(socket), instance)


def from_afar(command: Command) -> dict[str, Any]:
    """All that another host is told: what the terminal is. The relay there supplies the rest."""
    if not (command.spawns or command.name == "resize"):
        return {}
    env = {name: os.environb[name] for name in _TERMINAL_VARIABLES if name in os.environb}
    return terminal_facts() | {"env": env}
