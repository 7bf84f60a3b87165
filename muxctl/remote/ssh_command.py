"""The command line of an ssh that runs something on another host, with the user's own settings."""

import os
import shlex
import subprocess
from enum import Enum
from functools import cache

from muxproto.files.hosts import Host
from muxproto.wire.errors import UsageError

# Where `install` puts muxd, in the user's home there.
INSTALLED_IN = ".local/share/muxd"
# A refused login must be told from a broken network, and only ssh's own words do that.
_AUDIBLE = "-oLogLevel=INFO"
_UNSHARED = "-oControlPath=none"
# The wire needs clean pipes, whatever ~/.ssh/config says. And as a master, this ssh would take
# the user's other connections with it when it is ended.
_OPTIONS = ("-T", "-oRemoteCommand=none", "-oControlMaster=no", _AUDIBLE)
# Any login shell, even tcsh, passes on one line in single quotes that has no `!` or backslash.
_FIND_MUXCTL = (
    f'for m in "$HOME/{INSTALLED_IN}/current/bin/muxctl" "$(command -v muxctl)" '
    '"$HOME/.local/bin/muxctl"; do test -x "$m" && exec "$m" "$@"; done; exit 127'
)
_FORWARDS = ("localforward", "remoteforward", "dynamicforward", "forwardagent", "forwardx11")
_SETTINGS_SECONDS = 2.0
# A config whose jump hosts lead in a circle.
_MOST_JUMPS = 8


class Purpose(Enum):
    """What a login is for. Its value is the options that hold back the user's forwards.

    A second ssh could not listen on a forwarded port. And a host that is only being watched has no
    use for the user's agent.
    """

    # Not tuples: before Python 3.11.3, an enum loses an empty one.
    ATTACH = ""
    COMMAND = "-oClearAllForwardings=yes"
    WATCH = "-oClearAllForwardings=yes -a -x"


def ssh_command(
    host: str, words: list[str], purpose: Purpose, *, may_prompt: bool, afresh: bool = False
) -> list[str]:
    """With `afresh`, it uses no ControlMaster's connection, which may be the one that has died."""
    program, options = _program(), [*_OPTIONS, *purpose.value.split()]
    batch = [] if may_prompt else ["-oBatchMode=yes"]
    if afresh:
        options.append(_UNSHARED)
        if proxy := _unshared_proxy(_settings(*program, host), batch, _MOST_JUMPS):
            program = _split_off(program, "-J")[0]
            options.append(f"-oProxyCommand={proxy}")
    return [*program, *options, *batch, host, *words]


def relay_words(host: Host) -> list[str]:
    """ssh joins these for the shell there. Through sh, a missing muxctl always has status 127."""
    arguments = [*(["-S", for_shell(host.socket)] if host.socket else []), "relay"]
    if not host.names_muxctl:
        return ["sh", "-c", shlex.quote(_FIND_MUXCTL), "sh", *arguments]
    return ["sh", "-c", shlex.quote('exec "$0" "$@"'), for_shell(host.muxctl), *arguments]


def for_shell(path: str) -> str:
    """Only a leading `~/` is left for it to expand. A leading `-` would make an option."""
    if path.startswith("~/"):
        return f"~/{shlex.quote(path[2:])}"
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


def has_forwards(host: str) -> bool:
    """Whether the user's settings forward a port, the agent or X11 to that host."""
    settings = _settings(*_program(), host)
    return any(settings.get(name, "no") != "no" for name in _FORWARDS)


def _program() -> list[str]:
    """Without `-q`, which no later option could overrule."""
    try:
        words = shlex.split(os.environ.get("MUXD_SSH", "")) or ["ssh"]
    except ValueError as error:
        raise UsageError(f"bad $MUXD_SSH ({str(error).lower()}): check its quotes") from None
    return [word for word in words if word != "-q"]


@cache
def _settings(*command: str) -> dict[str, str]:
    """Those that this ssh command would use for its last word. Empty if it cannot say."""
    try:
        said = subprocess.run(
            [*command[:-1], "-G", command[-1]],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SETTINGS_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return {}
    return dict(line.partition(" ")[::2] for line in os.fsdecode(said).splitlines())


def _unshared_proxy(settings: dict[str, str], batch: list[str], depth: int) -> str:
    """A ProxyCommand that goes by the same jump hosts. ssh passes none of our options to those."""
    own = [_UNSHARED, _AUDIBLE, *batch]
    name, _, rest = settings.get("proxycommand", "").partition(" ")
    if os.path.basename(name) == "ssh":
        return " ".join([name, *own, rest])
    if "proxyjump" not in settings or not depth:
        return ""
    earlier, _, last = settings["proxyjump"].rpartition(",")
    program, last = _program(), last if last.startswith("ssh://") else f"ssh://{last}"
    jump = [program[0], *_split_off(program, "-F")[1]]
    way = {"proxyjump": earlier} if earlier else _settings(*jump, last)
    proxy = _unshared_proxy(way, batch, depth - 1)
    line = shlex.join([*jump, *own, *([f"-oProxyCommand={proxy}"] if proxy else []), last])
    return f"{line.replace('%', '%%')} -W '[%h]:%p'"


def _split_off(words: list[str], flag: str) -> tuple[list[str], list[str]]:
    """The other words, and those of the option with this flag."""
    at = next((at for at, word in enumerate(words) if word.startswith(flag)), len(words))
    end = at + (2 if words[at : at + 1] == [flag] else 1)
    return words[:at] + words[end:], words[at:end]
