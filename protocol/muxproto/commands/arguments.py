"""How a command is declared, and how its arguments are read from words or checked off the wire."""

from __future__ import annotations

import os

from muxproto.commands.rights import INSPECT, LOOK, OWN, WATCH
from muxproto.text import nearest, quoted
from muxproto.wire.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Reader = Callable[["Arg", str], Any]

MAX_SIZE = 1000
MAX_NAME = 128


def looks_like_size(word: str) -> bool:
    cols, _, rows = word.lower().partition("x")
    return _is_number(cols) and _is_number(rows)


def _is_number(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) <= MAX_NAME


def _size_from(word: str) -> list[int]:
    if not looks_like_size(word):
        raise ValueError
    return [int(part) for part in word.lower().split("x")]


def _is_size(value: Any) -> bool:
    return (
        type(value) is list
        and len(value) == 2
        and all(type(side) is int and 1 <= side <= MAX_SIZE for side in value)
    )


def _is_extent(value: Any) -> bool:
    if type(value) is not str or not _is_number(digits := value.removesuffix("%")):
        return False
    return 1 <= int(digits) <= (MAX_SIZE if digits == value else 100)


def cells_of(extent: str, whole: int) -> int:
    """The cells that an EXTENT such as `20` or `30%` stands for."""
    return whole * int(extent[:-1]) // 100 if extent.endswith("%") else int(extent)


def _is_name(value: Any) -> bool:
    return (
        type(value) is str
        and 0 < len(value) <= MAX_NAME
        and ":" not in value
        and not any(c < " " or "\x7f" <= c < "\xa0" or "\ud800" <= c < "\ue000" for c in value)
        and not looks_like_size(value)
        and not (value[0] == "%" and value[1:].isdigit())
    )


def _is_c_string(value: Any) -> bool:
    return type(value) is bytes and b"\0" not in value


class Kind:
    """A type of argument: how to read it from a word, and what a good value is."""

    def __init__(self, read: Callable[[str], Any], good: Callable[[Any], bool], rule: str) -> None:
        self.read = read
        self.good = good
        self.rule = rule


FLAG = Kind(bool, lambda value: type(value) is bool, "true or false")
TEXT = Kind(str, lambda value: type(value) is str, "text")
DATA = Kind(os.fsencode, lambda value: type(value) is bytes, "bytes")
WORD = Kind(os.fsencode, _is_c_string, "bytes without NUL")
PATH = Kind(os.fsencode, lambda value: _is_c_string(value) and value != b"", "a path")
SETTING = Kind(os.fsencode, lambda value: _is_c_string(value) and value.find(b"=") > 0, "K=V")
NUMBER = Kind(int, lambda value: type(value) is int and abs(value) < 1 << 63, "a whole number")
SECONDS = Kind(
    float,
    lambda value: type(value) in (int, float) and 0 <= value < 1e9,
    "a number of seconds, such as 2.5",
)
SIZE = Kind(_size_from, _is_size, f"COLSxROWS, from 1x1 to {MAX_SIZE}x{MAX_SIZE}, such as 120x40")
NAME = Kind(
    str,
    _is_name,
    f"1 to {MAX_NAME} characters without ':' or control characters, and not a size or a pane id",
)
EXTENT = Kind(str, _is_extent, f"1 to {MAX_SIZE} cells, or a percentage such as 30%")
AREA = Kind(
    str.lower,
    lambda value: type(value) is str and list(map(_is_extent, value.split("x"))) == [True, True],
    "WIDTHxHEIGHT, each in cells or as a percentage, such as 80%x20",
)
COUNT = Kind(int, lambda value: type(value) is int and 0 <= value < MAX_SIZE, "0 to 999")
CELL = Kind(
    lambda word: list(map(int, word.split(","))),
    lambda value: type(value) is list and len(value) == 2 and all(map(COUNT.good, value)),
    "COLUMN,ROW, counted from 0,0 at the top left",
)
# In a binding or a hook, formats in the words are expanded before the command runs. These three
# kinds take text as TEXT and WORD do, but are treated differently there.
# A format or a command line, which is left for the command itself to expand:
CODE = Kind(str, TEXT.good, "text")
# Text that may be read as code later, so that what a program supplied must stay inert in it:
KEPT = Kind(str, TEXT.good, "text")
# A line for a shell, in which what a program supplied is quoted:
SHELL_LINE = Kind(os.fsencode, _is_c_string, WORD.rule)


CHOICES: dict[Kind, tuple[str, ...]] = {}


def one_of(*choices: str) -> Kind:
    kind = Kind(str.lower, lambda value: value in choices, f"one of {', '.join(choices)}")
    CHOICES[kind] = choices
    return kind


class Arg:
    """One argument. `spelling` is as in the usage line: `NAME`, `-d --detached`, `--cwd DIR`.

    A spelling that starts with `-- ` takes the words after a lone `--`. An empty one has no
    words, and exists on the wire alone. With `--console [PATH]`, a value left out is empty.
    `noun` is what an error calls it, where its name on the wire would mislead. To give it, a
    caller needs its `right` as well as the command's.
    """

    def __init__(
        self,
        name: str,
        spelling: str,
        kind: Kind,
        help: str,
        *,
        required: bool = False,
        many: bool = False,
        noun: str = "",
        right: str = "",
    ) -> None:
        words = spelling.split()
        self.name = name
        self.kind = kind
        self.help = help
        self.required = required
        self.many = many
        self._noun = noun or name
        self.right = right
        self.trailing = words[:1] == ["--"]
        self.flags = [word for word in words if word[0] == "-" and word != "--"]
        self.metavar = next((word for word in words if word[0] != "-"), "")
        self.positional = bool(self.metavar) and not self.flags and not self.trailing

    def read(self, word: str) -> Any:
        try:
            value = self.kind.read(word)
        except ValueError:
            value = None
        if not self.kind.good(value):
            raise UsageError(f"bad {self._noun} {quoted(word)}: use {self.kind.rule}")
        return value

    def check(self, value: Any) -> None:
        values = value if self.many else [value]
        if type(values) is not list or not all(map(self.kind.good, values)):
            raise UsageError(f"bad {self._noun}: use {'a list of ' * self.many}{self.kind.rule}")


class InTmux:
    """A command's spelling in tmux's language: a usage line, as `list-commands` prints it.

    Each keyword is a flag's letter, with the name of the argument that it gives, or "" for none.
    The words after the flags are the command's other positional arguments.
    """

    def __init__(self, usage: str, **flags: str) -> None:
        self.name = usage.split()[0]
        self.usage = usage
        self.flags = flags


class Command:
    """One entry of the command table.

    `right`: what a caller must have been granted. See rights.py.
    `needs`: "terminal" if it attaches the caller, "muxctl" if the server never sees it.
    `spawns`: the caller's environment goes with it.
    `resumes`: it may be sent again, with its last mark, when the connection is lost.
    `prints`: the key in its result of the one value that is printed.
    `either`: exactly one of these arguments must be given. `exclusive`: at most one may be.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        *args: Arg,
        examples: Sequence[str] = (),
        alias: str = "",
        right: str = OWN,
        needs: str = "",
        spawns: bool = False,
        resumes: bool = False,
        either: Sequence[str] = (),
        exclusive: Sequence[str] = (),
        prints: str = "",
        tmux: InTmux | None = None,
    ) -> None:
        self.name = name
        self.summary = summary
        self.args = args
        self.examples = examples
        self.alias = alias
        self.right = right
        self.needs = needs
        self.changes = right not in (WATCH, LOOK, INSPECT)
        # The name of its module in the table.
        self.group = ""
        self.names = (name, alias) if alias else (name,)
        self.spawns = spawns
        self.resumes = resumes
        self.either = either
        self.prints = prints
        self.tmux = tmux
        self.exclusive = exclusive or either
        self.takes_lines = any(arg.kind is CODE and arg.many for arg in args)
        self.takes_paths = any(arg.kind is PATH for arg in args)

    def parse(self, words: Sequence[str], read: Reader = Arg.read) -> dict[str, Any]:
        """The arguments that these words give. `read` makes each word's value."""
        given: dict[str, Any] = {}
        plain: list[str] = []
        pending = list(reversed(words))
        while pending:
            word = pending.pop()
            if word == "--":
                trailing = next((arg for arg in self.args if arg.trailing), None)
                if trailing and pending:
                    given[trailing.name] = [read(trailing, word) for word in reversed(pending)]
                else:
                    plain += reversed(pending)
                break
            if word.startswith("-") and len(word) > 1:
                self._take_option(word, pending, given, read)
            else:
                plain.append(word)
        self._take_positionals(plain, given, read)
        self._complete(given)
        return given

    def check(self, given: dict[str, Any]) -> dict[str, Any]:
        """Every declared argument, checked; those left out are False or None."""
        for arg in self.args:
            if given.get(arg.name) is not None:
                arg.check(given[arg.name])
        return self._complete(given)

    def rights_for(self, values: dict[str, Any]) -> list[str]:
        """All that it takes to run the command with these checked arguments."""
        given = (arg for arg in self.args if values[arg.name] not in (None, False))
        return [self.right, *(arg.right for arg in given if arg.right)]

    def _complete(self, given: dict[str, Any]) -> dict[str, Any]:
        """Fills in what was left out, and checks that the arguments go together."""
        values = {}
        for arg in self.args:
            value = given.get(arg.name)
            if value is None and arg.required:
                raise self._misuse(f"needs {arg.metavar}")
            values[arg.name] = bool(value) if arg.kind is FLAG else value
        chosen = [n for n in self.exclusive if values[n] is not None and values[n] is not False]
        if len(chosen) > 1 or (self.either and not chosen):
            options = [arg for arg in self.args if arg.name in self.exclusive]
            names = ", ".join((arg.flags or [arg.metavar])[-1] for arg in options)
            raise self._misuse(f"{'needs exactly' if self.either else 'takes only'} one of {names}")
        return values

    def _take_option(
        self, word: str, pending: list[str], given: dict[str, Any], read: Reader
    ) -> None:
        long = word.startswith("--")
        flag, joined, rest = word.partition("=") if long else (word[:2], word[2:], word[2:])
        options = {spelling: arg for arg in self.args for spelling in arg.flags}
        arg = options.get(flag)
        if arg is None:
            raise self._misuse(f"has no option {quoted(flag)}{self._guess(flag, options)}")
        if arg.kind is FLAG:
            if joined and long:
                raise self._misuse(f"takes no value after {flag}")
            if joined:
                pending.append(f"-{rest}")
            given[arg.name] = True
            return
        if not joined and arg.metavar[0] == "[" and (not pending or pending[-1][:1] == "-"):
            pending.append("")
        if not joined and not pending:
            raise self._misuse(f"needs {arg.metavar} after {flag}")
        value = read(arg, rest if joined else pending.pop())
        given[arg.name] = [*given.get(arg.name, []), value] if arg.many else value

    def _guess(self, flag: str, options: dict[str, Arg]) -> str:
        """What an unknown option may stand for. A long one is a typo, a short one tmux's."""
        from muxproto.commands.tmux_names import LONG_FLAGS, NAMING_OPTIONS, TMUX_FLAGS

        if advice := TMUX_FLAGS.get(f"{self.name} {flag}"):
            return f" ({advice})"
        if flag in ("-H", "--host"):
            return " (put it before the command, as in 'muxctl -H HOST list')"
        first = next((arg.metavar for arg in self.args if arg.positional), "")
        if flag in NAMING_OPTIONS and first:
            return f" (leave it out, as in '{self.name} {first}')"
        typo = flag.startswith("--") and options
        meant = nearest(flag, options) if typo else LONG_FLAGS.get(flag)
        if meant in options:
            return f" (did you mean {meant}?)"
        return " (put a command and its options in one pair of quotes)" if self.takes_lines else ""

    def _take_positionals(self, words: list[str], given: dict[str, Any], read: Reader) -> None:
        slots = [arg for arg in self.args if arg.positional]
        for index, arg in enumerate(slots):
            later = slots[index + 1 :]
            # An optional first word gives way to a later argument that needs it, or that it fits.
            gives_way = not arg.required and len(words) <= len(later)
            if not words or (gives_way and any(_claims(other, words[0]) for other in later)):
                continue
            if arg.many:
                given[arg.name], words = [read(arg, word) for word in words], []
            else:
                given[arg.name] = read(arg, words.pop(0))
        if words:
            hint = " (a program goes after --)" if any(a.trailing for a in self.args) else ""
            raise self._misuse(f"does not expect {quoted(words[0])}{hint}")

    def _misuse(self, problem: str) -> UsageError:
        return UsageError(f"{self.name} {problem}: see '{self.name} --help'")


def _claims(arg: Arg, word: str) -> bool:
    fits = looks_like_size(word) if arg.kind is SIZE else word in CHOICES.get(arg.kind, ())
    return arg.required or fits
