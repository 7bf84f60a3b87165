"""What a pane announces on the server's event stream. Its output goes to followers instead.

A pane is named by its id, so that an event that is kept does not keep the pane.
"""

from typing import NamedTuple

from muxd.pane.reports import Report


class BellRang(NamedTuple):
    """The program rang the bell, once or more."""

    pane: str


class TitleChanged(NamedTuple):
    """The program set its title."""

    pane: str
    title: str


class PaneResized(NamedTuple):
    """The program has been given a new size."""

    pane: str
    cols: int
    rows: int


class ImagesChanged(NamedTuple):
    """Images have come or gone."""

    pane: str


class ImageRefused(NamedTuple):
    """A program has sent a bad image, and has not asked to be told so."""

    pane: str
    reason: str


class HistoryTrimmed(NamedTuple):
    """Old history was given up, because a reflow would have run out of memory."""

    pane: str
    message: str


class EffectSent(NamedTuple):
    """The program sent a sequence for the user's terminal itself, such as a clipboard write."""

    pane: str
    sequence: bytes


class Notified(NamedTuple):
    """The program asked for a desktop notification. Either text may be empty."""

    pane: str
    title: str
    body: str


class Reported(NamedTuple):
    """The program, or its shell, has said these things about its work, in this order."""

    pane: str
    reports: list[Report]


class StateChanged(NamedTuple):
    """The pane has a new state, message or outcome. None is left out, however brief."""

    pane: str
    program_state: str
    program_message: str
    program_progress: int | None
    previous: str


class EvidenceChanged(NamedTuple):
    """Something that is known of the pane's program has changed, and perhaps its status."""

    pane: str


class LookedAt(NamedTuple):
    """The pane has had input or output lately, so its job or its directory may be another now."""

    pane: str


class ScreenSwitched(NamedTuple):
    """The program has gone to the alternate screen, or come back from it."""

    pane: str


class NameAsked(NamedTuple):
    """The program wants its window to have this name, or with none to go by its program again."""

    pane: str
    name: str


class ClipboardAsked(NamedTuple):
    """The program asked for the clipboard, in a sequence that ended with this `terminator`."""

    pane: str
    terminator: bytes


class CommandStarted(NamedTuple):
    """A command has entered the pane's log. `command` is its line, unless that is not known."""

    pane: str
    command_id: int
    command: str | None
    cwd: str


class CommandEnded(NamedTuple):
    """It has ended. Only a shell that sends marks gives a `status`."""

    pane: str
    command_id: int
    command: str | None
    cwd: str
    status: int | None
    seconds: float


class LogChanged(NamedTuple):
    """The pane's log, or what that knows of the shell, has changed."""

    pane: str
