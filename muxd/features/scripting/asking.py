"""Tells whether a running command has stopped to wait for the keyboard, and for what."""

import time

from muxd.pane.pane import Pane
from muxd.pane.status import BLOCKED, one_line

# A program that takes keys while it works, as a test runner may, prints more often than this.
_SILENT_SECONDS = 0.5


def what_it_awaits(pane: Pane, counts_lines: bool) -> str:
    """In words that can follow "it waits for". Empty if it does not seem to wait.

    A plain read of a line may be a question, or only a way to pause, and so may not be wanted.
    """
    program, screen = pane.program, pane.screen
    if pane.has_ended or screen.is_lent or pane.input.is_unread or pane.has_unread_output():
        return ""
    if program.reads_unechoed_line():
        return "a password"
    if pane.status.state == BLOCKED and not pane.evidence.has_rung:
        return f"the user: {pane.status.message}".removesuffix(": ")
    name = one_line(program.name())
    if program.is_reading():
        return f"keys, in {name}" if program.reads_keys() else f"a line, in {name}" * counts_lines
    has_prompt = screen.alternate or bool(screen.cursor[0])
    is_silent = time.monotonic() - pane.output.printed_at > _SILENT_SECONDS
    return f"keys, in {name}" if has_prompt and is_silent and program.awaits_keys() else ""
