"""What the Python API's methods take and give, and the forms that those have on the wire."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, TypeAlias

    Word: TypeAlias = str | bytes | os.PathLike[str]
    Sink: TypeAlias = Callable[[bytes], object]

MAX_PART = 1 << 20


class Completed:
    """What a `run` or a `shell` gave."""

    def __init__(self, status: int, output: str) -> None:
        self.status, self.output = status, output

    def __repr__(self) -> str:
        return f"Completed(status={self.status}, output={self.output!r})"


class Found:
    """What a `wait` matched, and the pattern's groups."""

    def __init__(self, text: str, groups: list[str | None]) -> None:
        self.text, self.groups = text, groups

    def __repr__(self) -> str:
        return f"Found(text={self.text!r}, groups={self.groups!r})"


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
        "argv": list(map(os.fsencode, argv or ())),
        "cwd": None if cwd is None else os.fsencode(cwd),
        "env": [os.fsencode(f"{name}={value}") for name, value in (env or {}).items()],
    }
