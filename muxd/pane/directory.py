"""The directory that a pane's user is in, spelled as they see it."""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote_to_bytes

from muxd.base import system
from muxd.pane.program import Program
from muxd.screen.screen import Screen

# OSC 7 as a URL or in kitty's unescaped form, and OSC 9;9 as a path that may be in quotes.
_REPORT = re.compile(rb'(?:(file|kitty-shell-cwd)://([^/]*))?"?(/.*?)"?')
_PATH_IN_TITLE = re.compile(r"[~/].*")
_CD_COMMAND = re.compile(r"""\bcd +(?:'([^'\n]+)'|"([^"\n]+)"|([^\s;&|)]+))""")


class Directory:
    """Finds where one pane's user is.

    It goes by the shell and not the foreground job, which may have gone anywhere.
    """

    def __init__(self, program: Program, screen: Screen) -> None:
        self._program = program
        self._screen = screen
        self._actual_when_reported: bytes | None = None
        # What the kernel said when `current` last ran, and how that was spelled.
        self._last = (b"", b"")

    def reported(self) -> None:
        """A program has sent OSC 7 or 9;9. That is trusted until the shell's directory changes."""
        self._last = (b"", b"")
        self._actual_when_reported = system.process_directory(self._program.shell_pid())

    def current(self) -> bytes:
        """A directory that exists, or b"" if none is known."""
        if self._program.status is not None:
            return b""
        shell = self._program.shell_pid()
        actual = system.process_directory(shell)
        self._last = actual, self._spelled(shell, actual)
        return self._last[1]

    def for_a_list(self) -> bytes:
        """Ten times as quick as `current`, but it may keep an earlier spelling of the directory."""
        actual, spelled = self._last
        is_same = actual and actual == system.process_directory(self._program.shell_pid())
        return spelled if is_same else self.current()

    def _spelled(self, shell: int, actual: bytes) -> bytes:
        reported = _local_path(self._screen.reported_directory)
        if self._actual_when_reported in (None, actual) and _can_enter(reported):
            return reported
        for spelling in dict.fromkeys((reported, *self._spellings(shell))):
            if spelling != actual and (spelled := _through(spelling, actual)):
                return spelled
        return nearest(actual)  # it may have been removed

    def _spellings(self, shell: int) -> Iterator[bytes]:
        """Paths that may keep the symlinks, which the kernel resolves. $PWD cannot be read."""
        if in_title := _PATH_IN_TITLE.search(self._screen.title):
            yield os.fsencode(os.path.expanduser(in_title[0]))
        for pid in dict.fromkeys((self._program.foreground_member(), shell)):
            started_with = system.process_environment(pid)
            yield from (started_with.get(name, b"") for name in (b"PWD", b"OLDPWD"))
        yield self._after_commands_on_screen(started_with.get(b"PWD", b"/"))

    def _after_commands_on_screen(self, place: bytes) -> bytes:
        """Where the `cd` commands that still show would lead from the shell's first directory."""
        for spellings in _CD_COMMAND.findall(self._screen.text(join=True)):
            argument = os.fsencode(os.path.expanduser("".join(spellings)))
            if _can_enter(moved := os.path.normpath(os.path.join(place, argument))):
                place = moved
        return place


def nearest(path: bytes) -> bytes:
    """The directory, or the closest above it that can be entered."""
    while path.strip(b"/") and not _can_enter(path):
        path = os.path.dirname(path)
    return path


def _local_path(report: bytes) -> bytes:
    found = _REPORT.fullmatch(report)
    if found is None:
        return b""
    scheme, host, path = found.groups(b"")
    own = os.fsencode(os.uname().nodename).lower()
    if host.lower() not in (b"", b"localhost", own, own.partition(b".")[0]):
        return b""
    return unquote_to_bytes(path) if scheme == b"file" else path


def _through(spelling: bytes, actual: bytes) -> bytes:
    """`actual` by way of the links in `spelling`, if it has any and leads there or above."""
    if not (spelling.startswith(b"/") and _can_enter(spelling) and _can_enter(actual)):
        return b""
    spelling, resolved = os.path.normpath(spelling), os.path.realpath(spelling)
    if spelling == resolved or os.path.commonpath([resolved, actual]) != resolved:
        return b""
    return os.path.normpath(os.path.join(spelling, os.path.relpath(actual, resolved)))


def _can_enter(path: bytes) -> bool:
    return os.path.isdir(path) and os.access(path, os.X_OK)
