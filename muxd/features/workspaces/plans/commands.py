"""Turns a running job's words into a command that is safe to show and to type, and back."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence

from muxd.features.workspaces.plans.plan import Command
from muxd.process.shells import shell_running
from muxd.settings import Options
from muxproto.text import printable

# A terminal in line mode takes 4,096 bytes, and dash leaves it in that mode.
MAX_LINE = 4000
_PLAIN = re.compile(r"[\w@+:,./-][\w@%+=:,./-]*")
# Inside quotes, fish acts on a backslash and tcsh on an exclamation mark.
_ESCAPED_OR_QUOTED = re.compile(r"(['\\!])|[^'\\!]+")
# Words, which may be quoted or have variables and wildcards, but no operator and no substitution.
# fish lets a backslash hide a closing quote, so none may stand inside quotes.
_ONE_PROGRAM = re.compile(r"""(?!.*\$[{['])(?:[^'"\\;&|<>()`\n!]|\\.|'[^'\\]*'|"[^"\\`(\n]*")*""")
_OTHER_SHELLS = (b"csh", b"elvish", b"ksh", b"mksh", b"nu", b"tcsh", b"xonsh")


def is_shell(argv: Sequence[bytes]) -> bool:
    """Whether these words start a shell at its prompt, and run nothing else."""
    if any(word.startswith((b"-C", b"--init-command")) for word in argv[1:]):
        return False
    is_other = argv and os.path.basename(argv[0]).lstrip(b"-") in _OTHER_SHELLS
    return {*argv[1:]} <= {b"-l", b"-i"} if is_other else shell_running(argv) is not None


def can_be_typed(line: str) -> bool:
    """A control character would be a key to the shell's line editor, and not text."""
    return printable(line) == line and len(line.encode()) <= MAX_LINE


def of_job(pipeline: Iterable[Sequence[bytes]]) -> Command:
    """What the system knows of a job: the words of each process, without its redirections."""
    stages = [tuple(argv) for argv in map(_without_title, pipeline)]
    line = " | ".join(map(shown, stages))
    return line if can_be_typed(line) else stages[0] if len(stages) == 1 else ""


def _without_title(argv: Sequence[bytes]) -> Sequence[bytes]:
    """npm and others overwrite their argv with a title: one word, with spaces. This splits it."""
    is_title = not any(argv[1:]) and b" " in argv[0] and b"/" not in argv[0].partition(b" ")[0]
    return argv[0].split() or argv if is_title else argv


def shown(command: Command) -> str:
    return command if isinstance(command, str) else " ".join(map(_quoted, command))


def _text(word: bytes) -> str:
    """Panes are in UTF-8, whatever the server's locale is."""
    return word.decode(errors="surrogateescape")


def _quoted(word: bytes) -> str:
    if _PLAIN.fullmatch(text := _text(word)):
        return text
    return (
        _ESCAPED_OR_QUOTED.sub(lambda run: f"\\{run[0]}" if run[1] else f"'{run[0]}'", text) or "''"
    )


def words_of(command: Command) -> list[str]:
    """The words of the program that it runs. Empty if a shell would do more than run one."""
    if isinstance(command, tuple):
        words = list(map(_text, command))
        is_wrapped = len(words) == 3 and words[1] == "-c" and is_shell(command[:1])
        return words_of(words[2]) if is_wrapped else words
    try:
        words = shlex.split(command)
    except ValueError:
        return []
    again = shown(tuple(word.encode(errors="surrogateescape") for word in words))
    is_plain = _ONE_PROGRAM.fullmatch(command) and "=" not in "".join(words[:1])
    return words if is_plain or again == command.strip() else []


def is_listed(command: Command, entries: Iterable[str]) -> bool:
    """Whether it starts with the words of an entry. A program may be listed without its folder."""
    if not (words := words_of(command)):
        return False
    spellings = (words, [os.path.basename(words[0]), *words[1:]])
    starts = filter(None, map(str.split, entries))
    return any(spelling[: len(start)] == start for start in starts for spelling in spellings)


def without_commands(options: Options) -> Options:
    """Without the options that would make a new pane run something other than a shell."""
    shell = options.get("shell")
    is_harmless = isinstance(shell, tuple) and is_shell([word.encode() for word in shell])
    risky = ("default_command",) if is_harmless else ("default_command", "shell")
    return {name: value for name, value in options.items() if name not in risky}
