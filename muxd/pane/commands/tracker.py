"""Fills a pane's log from the marks of its shell.

muxd's own marks carry a token, and are believed. Any others may come from a shell on another host,
from a second integration in the same shell, or from a file that is being shown. So they are ignored
at a prompt that muxd's own have marked, they never end a command that they did not start, and they
start one inside another only after a prompt and an Enter.
"""

import time
from typing import Protocol

from muxd.pane.command_log import (
    MARKS,
    MAX_LINE,
    MAX_PROMPTS,
    PTY,
    RUN,
    SHELL,
    CommandLog,
    LoggedCommand,
    ShellState,
    command_ids,
)
from muxd.pane.commands import marks
from muxd.pane.commands.marks import Mark, read_mark
from muxd.pane.commands.output import check_of
from muxd.pane.directory import Directory
from muxd.pane.input import InputQueue
from muxd.pane.news import News
from muxd.pane.output import Output
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.reports import Prompted
from muxd.screen import excerpts
from muxd.screen.numbering import Position
from muxd.screen.steps import at_once

# What a line is found to hold in place of a byte that could not be sent, or is no UTF-8.
_NOT_AS_TYPED = ("\x7f", "\ufffd")
_MARKS = (PieceKind.OWN_MARK, PieceKind.COMMAND_MARK)


class RunListener(Protocol):
    """Hears of one `run`'s command, at just that point in the output."""

    def command_starting(self) -> None: ...
    def command_changed(self, command: LoggedCommand) -> None: ...


class Tracker:
    """Starts and ends the commands of one program's pane, and tells `news` of each.

    `entered_at` is the Unix time of an Enter that may be at a prompt, until its command is logged.
    """

    def __init__(
        self, log: CommandLog, output: Output, input: InputQueue, directory: Directory, news: News
    ) -> None:
        self.log = log
        self._output = output
        self._screen = screen = output.screen
        self._input = input
        input.on_command = self._command_keys
        self._directory = directory
        self._news = news
        self.entered_at: float | None = None
        self._listeners: dict[str, RunListener] = {}
        # The Enters since the innermost command started that no command has followed.
        self._enters = 0
        self._clears_at_prompt = screen.redraws.screens_kept

    @property
    def may_have_news(self) -> bool:
        """Whether a look at the PTY could find that a command has started or ended."""
        is_entered = bool(self.entered_at and self.log.shell.prompt_end)
        return is_entered or any(each.source == PTY for each in self.log.running)

    @property
    def is_line_unfinished(self) -> bool:
        """Whether the shell has had an Enter, and has marked neither a command nor a prompt."""
        return bool(self.entered_at and self.log.shell.is_at_own_prompt)

    def _command_keys(self, data: bytes) -> None:
        """This input has Enter, Ctrl-C or Ctrl-L in it."""
        # A clear that follows a command is no frame of an animation, so its lines are kept.
        self._screen.redraws.start_again()
        self.log.shell.typed_by_muxd = ""
        count = data.count(b"\r") or data.count(b"\n")
        self._enters += count
        if count and self.entered_at is None:
            self.entered_at = time.time()

    def shell_ended(self, status: int | None) -> None:
        """That is for `exit`, or for a program that `exec` has put in the shell's place."""
        for command in self.log.running[:1]:
            reports = len(self._news.reports)
            self.end(command, status)
            del self._news.reports[reports:]  # the end of a pane's program has rules of its own
        self.log.shell = ShellState()

    def expect_run(
        self, token: str, line: str, listener: RunListener, has_started: bool = False
    ) -> None:
        """Believe marks with this token. A server of an earlier release has logged none."""
        is_known = token in self.log.shell.runs
        self._listeners[token] = listener
        self.log.shell.runs[token] = line[: MAX_LINE + 1]
        self._news.is_log_changed = True
        if has_started and not is_known:
            self.start(RUN, line, is_typed=True, token=token)

    def forget_run(self, token: str) -> None:
        """Unless its command runs on, which then still has an end to mark."""
        self._listeners.pop(token, None)
        if not any(each.token == token for each in self.log.running):
            self.log.shell.runs.pop(token, None)
            self._news.is_log_changed = True

    def note(self, piece: Piece) -> None:
        """The screen shows all that came before the piece."""
        is_mark = piece.kind in _MARKS and not self._output.is_replaying
        if not (is_mark and (mark := read_mark(piece))):
            return
        shell = self.log.shell
        if mark.kind == marks.PROMPT_END:
            # The prompt for a line's continuation may have such a mark too.
            is_continued = shell.prompt_end and self.entered_at and mark.token is None
            # A command that removes bash's hook is followed by a prompt with only this mark.
            is_alone = mark.token == "" and [each.source for each in self.log.running] == [SHELL]
            if is_alone or (shell.is_at_marked_prompt and not is_continued):
                shell.prompt_end = self.position()
        elif mark.token is None:
            if not (shell.is_at_own_prompt or self._awaited_run):
                self._take_public(mark)
        elif mark.token and mark.token == shell.token:
            self._take_own(mark)
        elif mark.token in shell.runs:
            self._take_of_run(mark, mark.token)
        self._news.is_log_changed = True

    def _take_own(self, mark: Mark) -> None:
        self.log.shell.is_at_own_prompt = mark.kind != marks.START
        # Several lines that were pasted have no prompt between them.
        prompt = self.log.shell.prompt_end if mark.kind == marks.START else None
        for command in self.log.running[:1]:
            status = mark.status if command.source in (SHELL, RUN) else None
            self.end(command, status, prompt and Position(prompt.line))
        if mark.kind == marks.PROMPT:
            self._note_prompt()
        elif mark.kind == marks.START and not self._awaited_run:
            line = mark.line if mark.is_certain else self.line_at_prompt()
            self.start(SHELL, line, cwd=mark.cwd, is_typed=line == mark.line)

    def _take_of_run(self, mark: Mark, token: str) -> None:
        running = next((each for each in self.log.running if each.token == token), None)
        if mark.kind == marks.START and not running:
            if listener := self._listeners.get(token):
                listener.command_starting()
            self.start(RUN, self.log.shell.runs[token], is_typed=True, token=token)
        elif mark.kind == marks.END and running:
            self.end(running, mark.status)

    def _take_public(self, mark: Mark) -> None:
        log, shell = self.log, self.log.shell
        if log.running and log.running[-1].source == MARKS:
            if mark.kind == marks.START and not self._enters:
                return  # a second integration has sent it too
            self.end(log.running[-1], mark.status)
        is_unmarked = shell.prompt_end and not (shell.is_at_marked_prompt or log.running)
        if is_unmarked and self.entered_at and mark.kind != marks.START:
            self.start(PTY, self.line_at_prompt(), start=self.line_after_prompt())  # it sent this
        may_start = not log.running or bool(self._enters and shell.is_at_marked_prompt)
        if mark.kind == marks.START and may_start:
            shell.sends_starts = True
            self.start(MARKS, self.line_at_prompt())
        elif mark.kind == marks.PROMPT:
            if may_start and shell.is_at_marked_prompt and not shell.sends_starts:
                self._log_between_prompts()
            self._note_prompt()

    def _log_between_prompts(self) -> None:
        """For a shell that marks nothing but its prompts."""
        start, end = self.line_after_prompt(), self.position()
        if start and end and (start < end or (start == end and self.line_at_prompt())):
            self.end(self.start(MARKS, self.line_at_prompt(), start=start), None)

    def inner_shell_waits(self) -> None:
        """The running command has turned out to be a shell, which is at its prompt."""
        self._news.reports.append(Prompted())

    @property
    def _awaited_run(self) -> bool:
        """Whether `run` has typed its line, which is not the command itself."""
        return len(self.log.shell.runs) > sum(each.source == RUN for each in self.log.running)

    def _note_prompt(self) -> None:
        shell = self.log.shell
        shell.prompt_end = self.entered_at = None
        shell.is_at_marked_prompt = True
        self._clears_at_prompt = self._screen.redraws.screens_kept
        if position := self.position():
            # In the first column of a row that a line wraps into, a prompt soon ends that line.
            line = position.line + bool(position.column and not self._screen.cursor[0])
            shell.prompts = [*(each for each in shell.prompts if each < line), line][-MAX_PROMPTS:]
        self._news.reports.append(Prompted())

    # Reading the pane

    def position(self) -> Position | None:
        """The cursor's. The alternate screen has none."""
        if self._screen.alternate:
            return None
        position = excerpts.cursor_position(self._screen)
        self.log.shell.measured = self._output.ring.end, position.line
        return position

    def directory(self) -> str:
        return self._directory.for_a_list().decode(errors="replace")

    def line_at_prompt(self) -> str:
        """What the screen shows after the latest prompt."""
        start = self.log.shell.prompt_end
        if start is None or self._screen.alternate:
            return ""
        line = at_once(
            excerpts.between(self._screen, Position(start.line), Position(start.line + 1))
        )
        # Without its start, nobody can tell whether it began with a space.
        return line.text[start.column :].rstrip() if line.is_whole else ""

    def line_after_prompt(self) -> Position | None:
        shell = self.log.shell
        last = shell.prompt_end.line if shell.prompt_end else max(shell.prompts, default=None)
        return None if last is None else Position(last + 1)

    # Changing the log

    def start(
        self,
        source: str,
        line: str,
        *,
        cwd: str = "",
        is_typed: bool = False,
        token: str = "",
        start: Position | None = None,
    ) -> LoggedCommand:
        """With a `start`, the command has been found only after it began."""
        shell = self.log.shell
        if shell.typed_by_muxd and not (is_typed or self.log.running):
            line, is_typed = shell.typed_by_muxd, True
        shell.typed_by_muxd = ""
        is_hidden = line.startswith(" ")
        is_whole = len(line) <= MAX_LINE and not any(each in line for each in _NOT_AS_TYPED)
        command = LoggedCommand(
            command_ids.take(),
            source,
            "" if is_hidden else line[:MAX_LINE],
            cwd or self.directory(),
            (start and self.entered_at) or time.time(),
            is_typed=is_typed and is_whole and bool(line) and not is_hidden,
            is_hidden=is_hidden,
            prompts=shell.prompts,
            start=start or self.position(),
            token=token,
        )
        # A prompt that was drawn again after Ctrl-L may not have been marked again.
        is_redrawn = self._clears_at_prompt != self._screen.redraws.screens_kept
        if command.start and (not command.prompts or (is_redrawn and not start)):
            command.prompts = [*command.prompts, command.start.line - 1 - line.count("\n")]
        shell.prompts = []
        shell.is_at_marked_prompt = False
        shell.prompt_end = self.entered_at = None
        self._enters = max(self._enters - 1, 0) if source == MARKS and self.log.running else 0
        self.log.add(command)
        self._changed(command)
        return command

    def end(
        self,
        command: LoggedCommand,
        status: int | None,
        end: Position | None = None,
        at: float | None = None,
    ) -> None:
        """It has ended just now at the cursor, unless told otherwise. So have those inside it."""
        running, screen = self.log.running, self._screen
        while running[-1] is not command:
            self.end(running[-1], None, end, at)
        running.pop()
        self._input.is_line_begun = False
        command.status = status
        command.seconds = max((at or time.time()) - command.started, 0)
        command.end = end or self.position()
        if command.start and command.end:
            command.check = check_of(screen, command.start, command.end)
        self.log.unsaved.add(command.index)
        self.log.shell.runs.pop(command.token, None)
        self._changed(command)
        command.token = ""

    def _changed(self, command: LoggedCommand) -> None:
        self._news.note_command(command)
        if listener := self._listeners.get(command.token):
            listener.command_changed(command)
