"""What could come next in a command, for the `:` prompt and for shells."""

from __future__ import annotations

from muxproto.commands.arguments import CHOICES, NAME, PATH, Arg
from muxproto.commands.catalogue import COMMANDS
from muxproto.commands.event_names import EVENT_NAMES
from muxproto.commands.options import OPTIONS, known_option
from muxproto.commands.parsing import find
from muxproto.wire.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

_TARGETS = ("TARGET", "SOURCE", "OTHER", "NAME", "DESTINATION", "SESSION")
_SETTINGS: dict[str, Iterable[str]] = {
    "OPTION": OPTIONS,
    "EVENT": EVENT_NAMES,
    "TABLE": ("prefix", "root", "copy"),
}


def candidates(before: Sequence[str], word: str, targets: Callable[[], list[str]]) -> list[str]:
    """The words that start with `word` and may follow those `before` it."""
    return sorted({found for found in _possible(before, word, targets) if found.startswith(word)})


def wants_file(before: Sequence[str], word: str) -> bool:
    """Whether `word` is a path, or belongs to a program's own command line."""
    return any(arg.kind is PATH or arg.trailing for arg in _expected(before, word))


def _possible(before: Sequence[str], word: str, targets: Callable[[], list[str]]) -> Iterable[str]:
    if not before or list(before) == ["help"]:
        yield from COMMANDS
    is_option = _is_option(before, word)
    if is_option and "=" not in word:
        yield from (flag for arg in _args(before) for flag in arg.flags if flag.startswith("--"))
    joined = word[: word.find("=") + 1] if is_option else ""
    for arg in _expected(before, word):
        yield from (joined + choice for choice in CHOICES.get(arg.kind, ()))
        yield from _settings(arg, before)
        if arg.metavar in _TARGETS and arg.kind is not NAME:
            yield from (name for name in targets() if not _is_option(before, name))


def _settings(arg: Arg, before: Sequence[str]) -> Iterable[str]:
    if arg.metavar == "VALUE" and (option := known_option(before[-1])):
        return option.choices
    return _SETTINGS.get(arg.metavar, ())


def _expected(before: Sequence[str], word: str) -> list[Arg]:
    """The arguments that `word` could be the value of."""
    args = _args(before)
    valued = {flag: arg for arg in args if arg.metavar for flag in arg.flags}
    if "--" in before and (trailing := [arg for arg in args if arg.trailing]):
        return trailing
    if before and before[-1] in valued:
        return [valued[before[-1]]]
    if _is_option(before, word):
        flag, joined, _ = word.partition("=")
        return [valued[flag]] if joined and flag in valued else []
    filled = sum(
        before[at - 1] not in valued and not _is_option(before[:at], before[at])
        for at in range(1, len(before))
    )
    slots = [arg for arg in args if arg.positional][filled:]
    return slots[:1] if slots and slots[0].required else slots  # an optional one may be left out


def _args(before: Sequence[str]) -> Sequence[Arg]:
    try:
        return find(before[0]).args if before else ()
    except UsageError:
        return ()


def _is_option(before: Sequence[str], word: str) -> bool:
    return word.startswith("-") and "--" not in before
