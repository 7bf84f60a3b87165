"""The attached client: one poll loop over the terminal, the link and a signal pipe."""

from __future__ import annotations

import os
import signal
import time

from muxctl.attachment import Over, TerminalAttachment
from muxctl.foreground import ENDING_SIGNALS, Foreground
from muxctl.keyboard import DETACH, LIST, SUSPEND, Keyboard
from muxctl.link import NEVER, wait_for
from muxctl.streams import complain
from muxctl.terminal import UserTerminal
from muxproto.commands.parsing import find
from muxproto.commands.table.sessions import may_create
from muxproto.text import printable
from muxproto.wire import messages
from muxproto.wire.errors import MuxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from muxctl.link import Link, Place
    from muxctl.remote.picker import Picker
    from muxctl.requests import Requester
    from muxproto.commands.arguments import Command
    from muxproto.ui.keys import Event

# Past this much undelivered input, the terminal is left unread until some is taken.
_MAX_UNDELIVERED = 64 << 20
# On the way out: how long to wait for input to be acknowledged.
_PARTING_SECONDS = 0.5
# A login waits for this pause in typing, or ssh would take the rest of a command as the password.
_TYPING_PAUSE_SECONDS = 0.7
# A shell's statuses for a program that it may not run, or cannot find.
_NOT_RUN = (126, 127)


class _Ended(Over):
    """A signal has come, or the terminal has gone."""


def attach(server: Requester, command: Command, args: dict[str, Any], then: str = "") -> int:
    """Run `attach` or `new` here, and then the tmux script `then`. Returns the exit status."""
    terminal = UserTerminal()
    launched = server.launched
    link = server.link_to_attach(may_create(args))
    size_sent = launched.size if launched and link.welcome.requests else None
    return _Attached(terminal, link).run(command, args, then, size_sent)


class _Attached:
    """Relays between one terminal and a server, and moves it to another that the user picks."""

    _attachment: TerminalAttachment

    def __init__(self, terminal: UserTerminal, link: Link) -> None:
        self._terminal = terminal
        self._link = link
        self._keyboard = Keyboard()
        self._first_place = link.place
        self._picker: Picker | None = None
        # Until a move to another host has worked: the place and the target to go back to.
        self._way_back: tuple[Place, str] | None = None
        self._detaching = False
        self._log_in_at = NEVER
        self._foreground = Foreground(terminal, self._keyboard)

    def run(
        self, command: Command, args: dict[str, Any], then: str, size_sent: tuple[int, int] | None
    ) -> int:
        """`size_sent` is the size with which the launcher has asked to attach, if it has."""
        terminal = self._terminal
        try:
            self._foreground.take()
            # The size is read only now that a change to it cannot be missed.
            self._attachment = TerminalAttachment(
                terminal, self._keyboard, self._link, command, args, then
            )
            if size_sent not in (None, terminal.size()):
                self._attachment.resized()
            while True:
                self._turn()
        except Over as over:
            if over.end:
                self._foreground.finish_output()
            if not self._detaching:
                # Otherwise the server would take this for a lost link, and wait for us.
                self._link.send(messages.Detach())
                self._link.flush()
            self._foreground.give_back(printable(over.message))
            if terminal.gone and not os.isatty(2):
                complain(over.message)
            if over.end and self._attachment.is_local:
                self._finish_as_asked(over.end)
            return over.status
        finally:
            terminal.give_back()
            if self._picker:
                self._picker.close()
            self._link.close(politely=not self._detaching)

    def _finish_as_asked(self, end: messages.End) -> None:
        if end.hang_up and os.getppid() > 1:
            os.kill(os.getppid(), signal.SIGHUP)
        if end.then:
            self._link.close()
            self._foreground.become(end.then)

    @property
    def _takes_keys(self) -> bool:
        return not (self._picker and self._picker.is_busy)

    def _turn(self, deadline: float = NEVER) -> None:
        """One pass of the loop. A deadline is given while leaving, when no more keys are read."""
        terminal, keyboard, picker = self._terminal, self._keyboard, self._picker
        self._attachment.send_due()
        wake_at = min(deadline, self._attachment.remark_on_loss())
        links = [self._link]
        if picker:
            picker.draw()
            wake_at = min(wake_at, picker.due)
            links += picker.links
        is_staying = deadline == NEVER
        reading = [wakeup := self._foreground.wakeup]
        if is_staying and self._takes_keys and len(keyboard.queue.data) < _MAX_UNDELIVERED:
            reading.append(terminal.fd)
            wake_at = min(wake_at, keyboard.due, self._log_in_at)
        if terminal.held_until:
            wake_at = min(wake_at, terminal.held_until)
        writing = [terminal.fd] if terminal.unwritten and not terminal.held_until else []
        readable = wait_for(links, reading, writing, wake_at)
        if wakeup in readable:
            self._signalled(self._foreground.signals())
        # If only the terminal is readable, the link is skipped so that the key goes out sooner.
        if (
            readable != [terminal.fd]
            or self._picker
            or self._link.lost_at
            or not self._attachment.session
        ):
            self._receive(readable)
        terminal.write_if_due()
        if is_staying and self._takes_keys and (terminal.fd in readable or keyboard.due < NEVER):
            self._typed(terminal.read())
            self._attachment.send_input()
            self._attachment.predict()
        if is_staying and self._log_in_at != NEVER and time.monotonic() >= self._log_in_at:
            self._log_in_at = NEVER
            if self._link.needs_user and not self._picker:
                self._log_in(self._link)
        if terminal.gone:
            raise _Ended("the terminal hung up", 128 + signal.SIGHUP)

    def _receive(self, readable: list[int]) -> None:
        try:
            received = self._attachment.receive(readable)
        except MuxError as error:
            if self._attachment.session or self._detaching or not self._way_back:
                raise
            self._go_back(*self._way_back, error)
            return
        for message in received:
            if isinstance(message, messages.Lock) and self._attachment.is_local:
                self._lock(message.line)
        if picker := self._picker:
            picker.turn(readable, received)
            self._follow(picker)
            self._typed(b"")  # keys may have waited for an answer

    def _typed(self, data: bytes) -> None:
        keyboard, before = self._keyboard, self._keyboard.typed_at
        # What follows "press a key" may be a password, so only typing that was under way is kept.
        is_answer = self._link.needs_user and time.monotonic() > before + _TYPING_PAUSE_SECONDS
        while self._takes_keys:
            keyboard.diverts = self._picker is not None or is_answer
            if (found := keyboard.take(data)) is None:
                break
            data = b""
            self._own_key(*found)
        if self._link.lost_at and keyboard.typed_at != before:
            self._link.hurry()
            if self._link.needs_user:
                self._log_in_at = keyboard.typed_at + _TYPING_PAUSE_SECONDS

    def _own_key(self, purpose: str, event: Event) -> None:
        keyboard = self._keyboard
        if purpose == DETACH:
            self._detach()
        elif purpose == SUSPEND:
            keyboard.withhold()
            self._suspend()
        elif purpose == LIST:
            self._open_list(keyboard.bindings.lists[event.key])
            keyboard.settle(event, is_ours=self._picker is not None)
        elif picker := self._picker:
            picker.press(event)
            self._follow(picker)
        else:
            self._log_in_at = 0.0

    def _signalled(self, numbers: set[int]) -> None:
        for number in numbers.intersection(ENDING_SIGNALS):
            raise _Ended(f"ended by {signal.Signals(number).name}", 128 + number)
        if signal.SIGTSTP in numbers:
            self._suspend()
        elif signal.SIGCONT in numbers:
            # SIGSTOP gave us no chance to tidy up, and a shell may have used the terminal since.
            self._close_list()
            self._terminal.give_back()
            self._foreground.take()
            self._attachment.go_on()
        elif signal.SIGWINCH in numbers:
            self._attachment.resized()

    # The list of several hosts, and the move to one

    def _open_list(self, what: object, note: str = "") -> None:
        """Does nothing if the config names no hosts, since the server's own list will do."""
        from muxctl.remote.places import places_beside

        if not self._picker and (places := places_beside(self._link.place, self._first_place)):
            from muxctl.remote.picker import Picker

            self._attachment.cover()
            self._picker = Picker(self._terminal, self._attachment, places, str(what), note)

    def _close_list(self) -> None:
        if picker := self._picker:
            self._picker = None
            picker.close()
            self._attachment.uncover()

    def _follow(self, picker: Picker) -> None:
        """Do what the user has asked of the list, if anything."""
        if link := picker.take_login():
            picker.note = self._log_in(link)
        elif picker.destination:
            link, target = picker.destination
            if self._attachment.session:
                self._way_back = self._link.place, picker.own_pane
            self._picker = None
            picker.close()
            try:
                self._part()
            except _Ended:
                link.close()
                raise
            self._move(link, target)
        elif picker.is_done:
            self._close_list()

    def _move(self, link: Link, target: str) -> None:
        self._link.close()
        self._terminal.start_afresh()
        args = {"name": target, "no_create": True}
        args["read_only"] = self._attachment.args.get("read_only", False)
        self._link = link
        self._detaching = False
        self._attachment = TerminalAttachment(
            self._terminal, self._keyboard, link, find("attach"), args
        )

    def _go_back(self, place: Place, target: str, error: MuxError) -> None:
        from muxctl.remote.places import link_to

        self._way_back = None
        self._move(link_to(place), target)
        self._open_list("sessions", note=str(error))

    # Lending the terminal, and leaving

    def _pause(self) -> None:
        self._attachment.pause()
        self._link.settle()

    def _suspend(self) -> None:
        self._close_list()
        self._pause()
        self._foreground.suspend()
        self._attachment.go_on()

    def _lock(self, line: bytes) -> None:
        self._close_list()
        self._pause()
        if self._foreground.lock(line) in _NOT_RUN:
            raise Over("detached, since the lock command could not be run", 1)
        self._attachment.go_on()

    def _log_in(self, link: Link) -> str:
        self._pause()
        problem = self._foreground.log_in(link)
        if self._picker:
            self._attachment.cover()
        else:
            self._attachment.go_on()
        return problem

    def _detach(self) -> NoReturn:
        self._close_list()
        try:
            message = self._part()
        except _Ended:
            message = ""
        message = message or f"detached from {self._attachment.session}"
        raise Over(message + self._attachment.about_undelivered(), 0)

    def _part(self) -> str:
        """Wait briefly for input to be acknowledged, then detach. Returns the server's message."""
        keyboard = self._keyboard
        deadline = time.monotonic() + _PARTING_SECONDS
        self._detaching = True
        try:
            while keyboard.undelivered and time.monotonic() < deadline:
                acknowledged = keyboard.queue.acknowledged
                self._turn(deadline)
                if keyboard.queue.acknowledged > acknowledged:
                    deadline = time.monotonic() + _PARTING_SECONDS
            # A responsive server answers by moving the cursor clear of the screen's text.
            self._link.send(messages.Detach())
            while time.monotonic() < deadline:
                self._turn(deadline)
        except _Ended:
            raise
        except Over as over:
            return "" if over.status else over.message
        except MuxError:
            pass
        return ""
