"""Which commands a launcher may leave to the server, and what each is told about its caller."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from muxproto.commands.arguments import Command

TERMINAL_FACTS = ("cols", "rows", "terminal", "terminal_id")
_FOLDER_VARIABLES = (b"HOME", b"XDG_CONFIG_HOME", b"XDG_STATE_HOME")


def is_short(command: Command, args: dict[str, Any]) -> bool:
    """Whether it is one request, with no use for the caller's terminal, input or other hosts."""
    match command.name:
        case "new" | "up":
            return "detached" in args
        case "list":
            return not ("all" in args or "timeout" in args)
        case "log" | "panes" | "search" | "wait":
            return "all" not in args
        case "buffer":
            return "load" not in args
        case "send":
            return "text" in args
        case "events" | "help" | "shell" | "shutdown" | "tail" | "upgrade" | "web-address":
            return False
    return not command.needs


def needs_process_facts(command: Command) -> bool:
    return command.spawns or command.takes_paths or command.name in ("reload", "resize")


def facts_for(command: Command, facts: dict[str, Any]) -> dict[str, Any]:
    """Those of a process's facts that the command has a use for."""
    if command.spawns:
        return facts
    names = ["host", "cwd"] if command.takes_paths else ["host"]
    if command.name == "resize":
        names += TERMINAL_FACTS
    kept = {name: facts[name] for name in names if name in facts}
    if command.name == "reload":
        kept["env"] = {
            name: facts["env"][name] for name in _FOLDER_VARIABLES if name in facts["env"]
        }
    return kept


def calling_pane_in(env: Mapping[bytes, bytes], socket: bytes, instance: str) -> dict[str, Any]:
    """The caller's `pane` and `hook_depth`, if it runs inside the server with this `instance`.

    $MUXD_SOCKET can be changed to reach another server, so it is believed only in panes whose
    programs have run since before there were instances.
    """
    issuer = env.get(b"MUXD_INSTANCE")
    if issuer != instance.encode() if issuer else env.get(b"MUXD_SOCKET") != socket:
        return {}
    depth = env.get(b"MUXD_HOOK_DEPTH", b"")
    pane = env.get(b"MUXD_PANE", b"").decode(errors="replace")
    return {"pane": pane, "hook_depth": int(depth[:9]) if depth.isdigit() else 0}


def wants_ascii(env: Mapping[bytes, bytes]) -> bool:
    """tmux's own rule for whether its client can show UTF-8."""
    locale = next(filter(None, map(env.get, (b"LC_ALL", b"LC_CTYPE", b"LANG"))), b"").upper()
    return not (b"TMUX" in env or b"UTF-8" in locale or b"UTF8" in locale)
