"""What the Python API's methods take and give, and the forms that those have on the wire."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import re
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeAlias

    Word: TypeAlias = str | bytes | os.PathLike[str]
    Sink: TypeAlias = Callable[[bytes], object]

MAX_PART = 1 << 20


class Completed:
    """What a `run` or a `shell` gave."""

    def __init__(self, status: int, output: str) -> None:
        self.status = status
        self.output = output

    def __repr__(self) -> str:
        return f"Completed(status={self.status}, output={self.output!r})"


class Found:
    """What a `wait` matched, and the pattern's groups."""

    def __init__(self, text: str, groups: list[str | None]) -> None:
        self.text = text
        self.groups = groups

    def __repr__(self) -> str:
        return f"Found(text={self.text!r}, groups={self.groups!r})"


class KeptRun:
    """How far a kept run has got. `status` is None while it goes on.

    `end` counts the bytes of its output so far, and is the `after` from which to read on.
    """

    def __init__(self, id: str, status: int | None, end: int, output: str) -> None:
        self.id = id
        self.status = status
        self.end = end
        self.output = output

    def __repr__(self) -> str:
        return f"KeptRun(id={self.id!r}, status={self.status}, output={self.output!r})"


class ProgramState:
    """What the program in a pane is doing. `since` is a Unix time, and `progress` a percentage."""

    def __init__(self, found: Mapping[str, Any]) -> None:
        self.pane: str = found["pane"]
        self.state: str = found["program_state"]
        self.message: str = found["program_message"]
        self.progress: int | None = found["program_progress"]
        self.since: float = found["program_since"]

    def __repr__(self) -> str:
        return f"ProgramState(pane={self.pane!r}, state={self.state!r}, message={self.message!r})"


def kept_run(result: Mapping[str, Any], output: bytearray) -> KeptRun:
    return KeptRun(result["id"], result["status"], result["end"], output.decode(errors="replace"))


def as_bytes(text: str | bytes) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def command_args(command: str | Sequence[Word] | None) -> dict[str, Any]:
    """For a shell line, or a list of words."""
    if isinstance(command, str):
        return {"line": os.fsencode(command)}
    return {"argv": list(map(os.fsencode, command or ())) or None}


def program_args(
    argv: Sequence[Word] | None, cwd: Word | None, env: Mapping[str, str] | None
) -> dict[str, Any]:
    if isinstance(argv, str):
        raise TypeError("argv is a list of words, not a shell line: use ['sh', '-c', line]")
    return {
        "argv": list(map(os.fsencode, argv or ())) or None,
        "cwd": None if cwd is None else os.fsencode(cwd),
        "env": [os.fsencode(f"{name}={value}") for name, value in (env or {}).items()],
    }


def placement_args(right: bool, before: bool, full: bool, size: int | str | None) -> dict[str, Any]:
    extent = None if size is None else str(size)
    return {"right": right, "before": before, "full": full, "size": extent}


def pattern_text(pattern: str | re.Pattern[str]) -> str:
    """A compiled pattern as text, which is all that the server takes."""
    if isinstance(pattern, str):
        return pattern
    import re

    flags = {"a": re.ASCII, "i": re.IGNORECASE, "s": re.DOTALL, "x": re.VERBOSE}
    letters = "".join(letter for letter, flag in flags.items() if pattern.flags & flag)
    return (f"(?{letters})" if letters else "") + os.fsdecode(pattern.pattern)
