"""Names the question at which a pane waits, so that a late answer cannot go to another."""

import zlib

from muxd.pane.pane import Pane
from muxproto.commands.table.common import NEEDS_THE_USER, WAITS_FOR_A_PASSWORD

_MOST_OF_A_PROMPT = 500


def question_id(pane: Pane) -> str | None:
    """None unless the pane needs the user. It changes with any input, and with the next prompt.

    Two prompts in a row may have one state and one message, so the job and the cursor count too.
    A program that hides the cursor may move it at any time.
    """
    status, screen, program = pane.status, pane.screen, pane.program
    if status.state not in NEEDS_THE_USER or pane.has_ended or screen.is_lent:
        return None
    if status.message == WAITS_FOR_A_PASSWORD and not program.reads_unechoed_line():
        return None  # the status has yet to catch up
    is_placed = not (screen.alternate or screen.cursor_hidden)
    line = screen.scrolled + screen.cursor[1] if is_placed else None
    facts = (status.since, status.message, program.foreground_pid(), pane.input.given_at, line)
    return f"{zlib.crc32(ascii(facts).encode()):08x}"


def prompt_of(pane: Pane) -> str | None:
    """The line before the cursor, which is the question where muxd has not found that it is one.

    A shell's own prompt asks nothing, and may have a clock in it.
    """
    screen = pane.screen
    if screen.is_lent or screen.alternate or screen.cursor_hidden:
        return None
    if pane.log.shell.is_at_own_prompt:
        return ""
    return screen.line_before_cursor()[1:][-_MOST_OF_A_PROMPT:].rstrip()
