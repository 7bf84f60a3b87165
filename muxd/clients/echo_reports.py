"""Tells a distant client what it needs to predict echo: the cursor's row, if keys will echo there.

A wrong yes could show a password, so a yes needs two things. The PTY must be set up as a line
editor sets it, or be read by a program that leaves its echo on. And there must be evidence since
the last surprise: a character that has echoed, or a prompt that is known to echo.
"""

import math
import re
import termios
import time

import trio

from muxd.base import system
from muxd.clients.echo_check import EchoCheck
from muxd.clients.receipts import Receipts
from muxd.clients.transport import Transport
from muxd.clients.viewer import Viewer
from muxd.pane.pane import Pane
from muxd.view.cursor_row import ShownRow, row_of_frame, row_of_screen
from muxd.view.display import Display
from muxproto.wire.messages import CursorRow

# A program has this long to echo a key, or the longer time while it is plainly still at work.
_ECHO_SECONDS = 0.05
_BUSY_SECONDS = 0.5
# Nothing says when a program comes to rest, so it is looked at this often.
_POLL_SECONDS = 0.01
# Behind ssh or sudo, the real PTY is out of sight, and one echo could be chance.
_ECHOES_THROUGH_A_RELAY = 2
_MOST_KNOWN_PROMPTS = 16
_EDITORS_WITH_NO_TERMINAL = ("nano", "pico", "vi", "joe", "mg", "mcedit")


class EchoReports:
    """For one connection of one client. It does nothing while the link is quick."""

    def __init__(
        self, viewer: Viewer, display: Display, transport: Transport, receipts: Receipts
    ) -> None:
        self._viewer = viewer
        self._display = display
        self._transport = transport
        self._receipts = receipts
        self._check: EchoCheck | None = None
        self._pane: Pane | None = None
        self._given_at: object = None
        self._shells_prompt: object = None
        # The prompts at which keys have echoed, each with its program and its PTY's settings.
        self._known_prompts: list[object] = []
        # The last row that was sent, and how much output had been by then.
        self._sent: tuple[CursorRow, int] = (CursorRow(), 0)
        self._poll_until = 0.0
        self._wakeup = trio.Event()

    def follow_round_trip(self) -> None:
        """Start or stop, by the latest round trips."""
        terminal = self._display.terminal
        least = self._viewer.option("predict_above") / 1000
        is_wanted = self._viewer.option("predict") and terminal.pacer.recent_round_trip > least
        if is_wanted == (self._check is not None):
            return
        self._check = EchoCheck(self._receipts.received, time.monotonic()) if is_wanted else None
        terminal.on_output = self._wake if is_wanted else None
        self._pane = None
        self._display.frames.needs_cells(is_wanted)
        self._display.refresh()
        self._send(CursorRow())
        self._wake()

    def typed(self, data: bytes, offset: int) -> None:
        """This input has just been taken. Some of it may wait behind a key's command."""
        if self._check and (pane := self._pane):
            receipts, before = self._receipts, self._given_at
            self._given_at = pane.input.given_at
            is_for_the_pane = self._given_at != before or receipts.routed < receipts.received
            self._check.typed(data, offset, time.monotonic(), is_for_the_pane)
            self._wake()

    def _wake(self) -> None:
        self._poll_until = time.monotonic() + _BUSY_SECONDS
        self._wakeup.set()

    async def run(self) -> None:
        while True:
            self._wakeup = trio.Event()
            must_poll = self._check is not None and self._look(self._check)
            with trio.move_on_after(_POLL_SECONDS if must_poll else math.inf):
                await self._wakeup.wait()

    def _look(self, check: EchoCheck) -> bool:
        """Returns whether time alone could change the answer."""
        now, pane = time.monotonic(), self._viewer.client.keyboard_pane
        if pane is not self._pane:
            self._pane = pane
            self._known_prompts.clear()
            self._check = check = EchoCheck(self._receipts.received, now)
            # Nobody knows what the keys so far on this line have led to.
            check.has_doubts = pane.input.mid_line
            self._shells_prompt = pane.log.shell.prompts[-1:]
        is_due = bool(check.pending) and check.pending[0].time <= now - _ECHO_SECONDS
        patience = _ECHO_SECONDS if is_due and self._is_at_rest(pane) else _BUSY_SECONDS
        shown, reflected = self._shown_row(pane), check.reflected
        if not check.compare(shown, now - patience):
            if shown is None or check.reflected != reflected:
                self._send(CursorRow())
            return bool(check.pending)
        assert shown and check.row
        needed = _echoes_needed(pane)
        if needed < math.inf and _may_be_a_terminals_echo(check, pane):
            needed = math.inf
        may_vouch = needed == 1 and (
            _is_inserting(check, pane)
            if pane.screen.alternate
            else self._is_at_known_prompt(check, pane)
        )
        if may_vouch and self._is_at_rest(pane):
            check.vouch()
            may_vouch = False
        will_echo = check.echoes >= needed
        self._send(check.row.as_message(check.reflected, shown.pen) if will_echo else CursorRow())
        return bool(check.pending) or (may_vouch and now < self._poll_until)

    def _shown_row(self, pane: Pane) -> ShownRow | None:
        """None unless keys go straight to the pane, and muxctl can draw on its row."""
        viewer, display = self._viewer, self._display
        is_covered = viewer.destination().is_covered or viewer.scene.prefix_pending
        if is_covered or not viewer.client.may_type or display.terminal.is_mid_sequence:
            return None
        if stream := display.stream:
            return row_of_screen(pane.screen) if stream.is_of(pane) and not stream.behind else None
        return display.frames.shown and row_of_frame(display.frames.shown, viewer.scene.colors)

    def _is_at_rest(self, pane: Pane) -> bool:
        """Whether the program has taken all its input, and the client has all that came of it."""
        display, receipts = self._display, self._receipts
        is_sent = not display.stream.behind if display.stream else not display.frames.stale
        if not is_sent or receipts.routed < receipts.received or pane.input.is_unread:
            return False
        is_waiting = pane.program.is_asleep() or not pane.program.reads_keys()
        return is_waiting and not pane.has_unread_output()

    def _is_at_known_prompt(self, check: EchoCheck, pane: Pane) -> bool:
        """Whether keys will echo though none has yet. This also learns at which prompts they do."""
        shell, program = pane.log.shell, pane.program
        if not program.reads_keys():
            return False
        if shell.is_at_own_prompt and self._shells_prompt != shell.prompts[-1:]:
            self._shells_prompt = shell.prompts[-1:]
            check.has_doubts = False
        prompt = _prompt_to_remember(check, pane)
        if check.echoes and prompt and prompt not in self._known_prompts:
            self._known_prompts = [prompt, *self._known_prompts][:_MOST_KNOWN_PROMPTS]
        if check.echoes or check.pending or check.has_doubts or check.was_misled:
            return False
        # readline hides the fact that `stty -echo` has told it to print nothing.
        if pane.log.commands and "stty" in pane.log.commands[-1].line:
            return False
        # A program that the prompt runs may be the one that is reading.
        is_reading = system.may_read_terminal(program.foreground_pid())
        is_own = shell.is_at_own_prompt and _is_shell_editing(pane)
        return is_reading and (is_own or prompt in self._known_prompts)

    def _send(self, row: CursorRow) -> None:
        """Any output makes the client forget its row, so then even the same one is sent again."""
        total = self._display.terminal.pacer.total
        if row != self._sent[0] or (row.runs and total != self._sent[1]):
            self._sent = row, total
            self._transport.send(row)


def _echoes_needed(pane: Pane) -> float:
    """How many characters must echo before the next is expected to."""
    program, screen = pane.program, pane.screen
    if screen.is_lent or not (settings := program.terminal_settings()):
        return math.inf
    _, output_flags, _, local_flags, *_ = settings
    if local_flags & termios.ECHO:
        # The kernel also echoes what is typed ahead of a password prompt.
        return 1 if not program.reads_keys() and program.is_reading() else math.inf
    if not program.edits_line():
        return math.inf
    if output_flags & termios.OPOST:
        return 1
    # Another kernel may be echoing, unless the program at the far end shows that it is an editor.
    is_editor = screen.modes.brackets_pastes or screen.alternate
    return _ECHOES_THROUGH_A_RELAY if is_editor else math.inf


def _is_inserting(check: EchoCheck, pane: Pane) -> bool:
    """Whether vim says that it is in insert mode. It asks for a secret only on its last row."""
    screen = pane.screen
    if check.echoes or check.pending or check.is_between_modes:
        return False
    last = screen.history + screen.rows - 1
    is_said = screen.lines(last, last + 1)[0].cells.startswith("-- INSERT --")
    return is_said and screen.cursor[1] < screen.rows - 1


def _is_shell_editing(pane: Pane) -> bool:
    """fish's `read` uses its editor for a password too, so fish's prompts have to be learnt."""
    is_shell = system.controls_jobs(pane.program.foreground_pid())
    return is_shell and pane.screen.modes.brackets_pastes and pane.program.name() != "fish"


def _may_be_a_terminals_echo(check: EchoCheck, pane: Pane) -> bool:
    """A full-screen program may be showing a terminal of its own, as tmux and vim can.

    What is typed ahead there is echoed with no prompt before it, as the text in an editor is.
    """
    screen = pane.screen
    if not screen.alternate or re.split("[│|]", check.prompt)[-1].strip():
        return False
    end = screen.history + screen.rows
    is_inserting = any("INSERT" in line.cells for line in screen.lines(max(end - 2, 0), end))
    return not is_inserting and pane.program.name() not in _EDITORS_WITH_NO_TERMINAL


def _prompt_to_remember(check: EchoCheck, pane: Pane) -> object:
    """Only for readline and its like, which leave Ctrl-C to the kernel and have no way to mask.

    fish does the same with Ctrl-C, but its `read` has one prompt for names and for passwords.
    """
    program, settings = pane.program, pane.program.terminal_settings()
    if not (check.prompt.strip() and settings and settings[3] & termios.ISIG):
        return None
    if not pane.log.shell.is_at_own_prompt and program.name() == "fish":
        return None
    return program.foreground_pid(), settings[:4], check.prompt
