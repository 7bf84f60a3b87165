"""Changes a shell's words and variables so that it reads muxd's integration as it starts.

A shell that is started in a way that is not understood here is left alone.
"""

import os
import re
import sys
from typing import NamedTuple

from muxd.pane.commands.unmarked import TOKEN_VARIABLE
from muxd.process.shells import FISH_SHELL, shell_running

Variables = dict[bytes, bytes]

_FOLDER = os.fsencode(os.path.dirname(__file__))
# The user's own value of the variable that leads the shell here, for the script to put back.
_WAS = b"MUXD_SHELL_WAS"
_PLAIN_WORDS = re.compile(rb"(?:exec +)?([\w/.+-]+(?: +-[\w-]+)*) *")
_ZSHENVS = ("/etc/zshenv", "/etc/zsh/zshenv")


class Start(NamedTuple):
    """How to start a program. A shell that will send muxd's marks has its token in `env`."""

    argv: list[bytes]
    env: Variables


def with_integration(argv: list[bytes], env: Variables) -> Start:
    words = _without_wrapper(argv)
    loader = _LOADERS.get(os.path.basename(words[0]))
    # An upgrade in progress may have removed the scripts, and then no file would be read at all.
    is_possible = loader and shell_running(words) and os.path.exists(_FOLDER + b"/path.sh")
    if not (loader and is_possible and (start := loader(words, env))):
        return Start(argv, env)
    if loader is _sh:
        return start
    return Start(start.argv, start.env | {TOKEN_VARIABLE: os.urandom(16).hex().encode()})


def _without_wrapper(argv: list[bytes]) -> list[bytes]:
    """tmux's `default-command` often has one shell do no more than start another by its path."""
    is_line = len(argv) == 3 and argv[1] == b"-c" and shell_running(argv[:1])
    plain = _PLAIN_WORDS.fullmatch(argv[2]) if is_line else None
    return plain[1].split() if plain else argv


def _replacing(env: Variables, name: bytes, value: bytes) -> Variables:
    return env | {name: value} | ({_WAS: env[name]} if name in env else {})


def _as_env_file(env: Variables, name: bytes) -> Variables:
    """A shell expands $ENV, so its special characters are escaped."""
    return _replacing(env, b"ENV", re.sub(rb'[$`\\"]', rb"\\\g<0>", _FOLDER + b"/" + name))


def _bash(argv: list[bytes], env: Variables) -> Start | None:
    # Apple's bash does not read $ENV in POSIX mode.
    if b"POSIXLY_CORRECT" in env or (sys.platform == "darwin" and argv[0] == b"/bin/bash"):
        return None
    rc = os.path.join(env.get(b"HOME") or os.path.expanduser(b"~"), b".bashrc")
    kept = []
    words = iter(argv[1:])
    for word in words:
        if word in (b"--rcfile", b"--init-file"):
            rc = os.path.join(b".", os.path.expanduser(next(words, b"")))
        elif re.fullmatch(rb"--login|--noediting|--noprofile|--norc|-[il]+", word):
            kept.append(word)
        else:
            return None
    is_login = any(re.fullmatch(rb"--login|-i*l[il]*", word) for word in kept)
    if not (is_login or b"--norc" in kept):
        script = [b"--rcfile", _FOLDER + b"/bash.bash"]
        return Start([argv[0], *script, *kept], env | {b"MUXD_SHELL_READS": rc})
    reads = b"profile" if is_login and b"--noprofile" not in kept else b""
    changed = _as_env_file(env, b"bash.bash") | {b"MUXD_SHELL_READS": reads}
    return Start([argv[0], b"--posix", *kept], changed)


def _zsh(argv: list[bytes], env: Variables) -> Start | None:
    is_understood = all(re.fullmatch(rb"--login|--interactive|-[dil]+", word) for word in argv[1:])
    if not is_understood or any(map(_chooses_zdotdir, _ZSHENVS)):
        return None
    return Start(argv, _replacing(env, b"ZDOTDIR", _FOLDER + b"/zsh"))


def _chooses_zdotdir(path: str) -> bool:
    """Such a file would either override ours, or take it for the user's choice."""
    try:
        with open(path, "rb") as file:
            return bool(re.search(rb"(?m)^[^#\n]*ZDOTDIR", file.read()))
    except OSError:
        return False


def _fish(argv: list[bytes], env: Variables) -> Start | None:
    return Start([*argv, b"-C", b"source " + FISH_SHELL.quote(_FOLDER + b"/fish.fish")], env)


def _sh(argv: list[bytes], env: Variables) -> Start | None:
    """Only a login shell reads a file that is likely to replace PATH."""
    return Start(argv, _as_env_file(env, b"sh.sh")) if b"-l" in argv or b"ENV" in env else None


_LOADERS = {b"bash": _bash, b"zsh": _zsh, b"fish": _fish, b"sh": _sh, b"dash": _sh, b"ash": _sh}
