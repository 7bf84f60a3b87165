"""Says in plain words what a binding does, whether it is in muxd's language or in tmux's."""

import re
import shlex
from collections.abc import Hashable
from functools import cache, lru_cache
from typing import Any

from muxd.formats.inert import plain
from muxd.settings import TMUX, Binding
from muxproto.commands.descriptions import DESCRIPTIONS, Description
from muxproto.commands.parsing import parse
from muxproto.wire.errors import MuxError

# These say how a command does its work, and make no difference to what it is called.
_DETAILS = ("cwd", "env", "size", "at")
_TMUX_DETAILS = re.compile(r""" -c (?:"[^"]*"|'[^']*'|\S+)|(?<=paste-buffer) -p""")
_TMUX_ASKS_FIRST = re.compile(r"""(?:confirm-before|command-prompt) .*?(?:\{ (.*) \}|([\w-]+))$""")


@lru_cache(maxsize=1024)
def describe(binding: Binding) -> Description:
    """The user's own note comes first. A line that the table lacks is in the group `YOURS`."""
    is_tmux = binding.fills == TMUX
    parts = [_of_line(plain(line), is_tmux) for line in binding.commands]
    # A key that stays in its table chooses that again, which is no part of what it does.
    parts = [each for each in parts if not each.line.startswith("table ")] or parts
    conditions = " and ".join(filter(None, (binding.condition, binding.shell_condition)))
    if len(parts) == 1 and not conditions:
        found = parts[0]
    else:
        text = "; ".join(each.text or each.summary for each in parts)
        if otherwise := [_of_line(plain(line), is_tmux) for line in binding.otherwise]:
            text += f", or else {'; '.join(each.text or each.summary for each in otherwise)}"
        found = Description(f"{text} (if {plain(conditions)})" if conditions else text, "")
    if binding.note:
        return found._replace(text=plain(binding.note), summary=found.summary * is_tmux)
    return found


def _of_line(line: str, is_tmux: bool) -> Description:
    try:
        meaning = _tmux_meaning(line) if is_tmux else _meaning(line)
        known = _by_meaning(is_tmux)
        found = known.get(meaning) or known.get(_without_numbers(meaning))
        return found or Description(line if is_tmux else _from_summary(line), line)
    except (MuxError, ValueError, IndexError):  # copy mode's actions and `suspend` are no commands
        return next((each for each in DESCRIPTIONS if each.line == line), Description(line, line))


@cache
def _by_meaning(is_tmux: bool) -> dict[Hashable, Description]:
    if is_tmux:
        exact = {_tmux_meaning(each.tmux): each for each in DESCRIPTIONS if each.tmux}
    else:
        exact = {_meaning(each.line): each for each in DESCRIPTIONS if each.line != "suspend"}
    # Of lines that differ only in a number, the first stands for any other.
    return {_without_numbers(key): each for key, each in reversed(exact.items())} | exact


def _without_numbers(meaning: Hashable) -> str:
    return re.sub(r"[0-9]+", "0", repr(meaning))


def _parsed(line: str) -> tuple[Any, dict[str, Any]]:
    """A line that asks first counts as the command that it then runs."""
    command, args = parse(shlex.split(line), lambda _, word: word)
    if command.name in ("confirm", "prompt") and args.get("words"):
        answer = ["…"] * (command.name == "prompt")
        command, args = parse([*args["words"], *answer], lambda _, word: word)
    return command, args


def _meaning(line: str) -> Hashable:
    """What two spellings of one command have in common."""
    command, args = _parsed(line)
    if command.name == "split" and not args.get("right"):
        args["down"] = True
    given = ((name, str(value)) for name, value in args.items() if name not in _DETAILS)
    return command.name, *sorted(given)


def _tmux_meaning(line: str) -> Hashable:
    """For a line as `list-keys` prints it, with each command's whole name."""
    if asks := _TMUX_ASKS_FIRST.fullmatch(line):
        line = asks[1] or asks[2]
    name, *words = shlex.split(_TMUX_DETAILS.sub("", line))
    flags = {letter for word in words if re.fullmatch(r"-[A-Za-z]+", word) for letter in word[1:]}
    flags -= {"v"} if name == "split-window" else {"Z"} if name.startswith("choose") else set()
    return name, "".join(sorted(flags)), *(word for word in words if not word.startswith("-"))


def _from_summary(line: str) -> str:
    """For a line that starts a program, that program. Otherwise its command's first clause."""
    command, args = _parsed(line)
    if program := args.get("argv") or (command.spawns and args.get("line") and [args["line"]]):
        first = program[0].rpartition("/")[2] if args.get("argv") else program[0]
        return " ".join(["Run", first, *program[1:]])
    if command.name == "table":
        return f"Keys for {args['name']}"
    if command.name == "float" and args.get("name"):
        return f"Show or hide {args['name']}"
    clause, details = re.split(r"[,;]", command.summary)[0], line.partition(" ")[2]
    return f"{clause}: {details}" if details else clause
