"""The flags that come before tmux's command, and the socket that they lead to."""

import os
import stat

from muxproto.default_socket import tmux_directory
from muxproto.wire import address
from muxproto.wire.errors import MuxError

USAGE = (
    "usage: tmux [-2CDhlNuVv] [-c shell-command] [-f file] [-L socket-name]\n"
    "            [-S socket-path] [-T features] [command [flags]]"
)
_SWITCHES = "2CDhlNquUvV"
_WITH_A_VALUE = "cfLST"
# The commands that start a server, each with the shortest start of its name that counts as it.
_STARTING = {
    "attach-session": "a",
    "list-commands": "list-co",
    "list-keys": "list-k",
    "new-session": "new-s",
    "start-server": "st",
}
_STARTING_ALIASES = ("new", "lscm", "lsk")
Flags = dict[str, list[str]]


def take_flags(words: list[str]) -> tuple[Flags, list[str]]:
    """Each flag with a value for each time that it was given, and the words after them."""
    flags: Flags = {}
    rest = words[::-1]
    while rest and len(word := rest[-1]) > 1 and word[0] == "-" and rest.pop() != "--":
        for at, letter in enumerate(word[1:], 2):
            if letter in _SWITCHES:
                flags.setdefault(letter, []).append("")
                continue
            if letter not in _WITH_A_VALUE or not (word[at:] or rest):
                problem = (
                    "option requires an argument" if letter in _WITH_A_VALUE else "unknown option"
                )
                raise MuxError(f"tmux: {problem} -- {letter}\n{USAGE}")
            flags.setdefault(letter, []).append(word[at:] or rest.pop())
            break
    return flags, rest[::-1]


def socket_for(flags: Flags) -> str:
    """With no flag it is muxctl's. `$TMUX` counts only if it names a socket of muxd's."""
    given = flags["S"][-1] if "S" in flags else None
    if not given and "L" not in flags:
        inside = os.environ.get("TMUX", "").partition(",")[0]
        given = os.environ.get("MUXD_SOCKET") or (inside if inside and _is_muxds(inside) else None)
    if not given:
        given = os.path.join(tmux_directory(), flags.get("L", ["default"])[-1])
    path = address.socket_path(given)
    if not _is_muxds(path) and os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode):
        address.ring_doorbell(path)
        if not _is_muxds(path):
            raise MuxError(f"{path} is not a socket of muxd's: it may be a real tmux's")
    return path


def _is_muxds(path: str) -> bool:
    return os.path.exists(f"{path}.lock")


def starts_a_server(words: list[str]) -> bool:
    """Whether a command among these needs no server to be running already."""
    pairs = zip(words, [";", *words], strict=False)
    commands = [word.rstrip(";") for word, before in pairs if before.endswith(";")]
    return not words or any(
        word in _STARTING_ALIASES or (word.startswith(shortest) and name.startswith(word))
        for word in commands
        for name, shortest in _STARTING.items()
    )
