"""The attached client: one poll loop over the terminal, the link and a signal pipe."""

from __future__ import annotations

import os
import signal
import time

from muxctl.attachment import Over, TerminalAttachment
from muxctl.foreground import ENDING_SIGNALS, Foreground
from muxctl.keyboard import CLICK, DETACH, LIST, SUSPEND, Keyboard
from muxctl.link import NEVER, wait_for
from muxctl.streams import complain
from muxctl.terminal import UserTerminal
from muxproto.commands.table.sessions import may_create
from muxproto.text import printable
from muxproto.wire import messages
from muxproto.wire.errors import MuxError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

    from muxctl.link import Link
    from muxctl.remote.picker import Picker
    from muxctl.remote.roaming import Roaming
    from muxctl.requests import Requester
    from muxproto.commands.arguments import Command
    from muxproto.ui.keys import Event

# Past this much undelivered input, the terminal is left unread until some is taken.
_MAX_UNDELIVERED = 64 << 20
# On the way out: how long to wait for input to be acknowledged.
_PARTING_SECONDS = 0.5
# A login waits for this pause in typing, or ssh would take the rest of a command as the password.
_TYPING_PAUSE_SECONDS = 0.7
# The other hosts are reached this long after the attach, so that its first screen does not wait.
_HOSTS_SECONDS = 0.1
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

    _first: TerminalAttachment

    def __init__(self, terminal: UserTerminal, link: Link) -> None:
        self._terminal = terminal
        self._first_link = link
        self._keyboard = Keyboard()
        # This is there if the config names other hosts.
        self._roaming: Roaming | None = None
        self._find_hosts_at = NEVER
        self._detaching = False
        self._log_in_at = NEVER
        self._foreground = Foreground(terminal, self._keyboard)

    @property
    def _attachment(self) -> TerminalAttachment:
        return self._roaming.attachment if self._roaming else self._first

    @property
    def _link(self) -> Link:
        return self._roaming.attachment.link if self._roaming else self._first_link

    @property
    def _picker(self) -> Picker | None:
        return self._roaming.picker if self._roaming else None

    def run(
        self, command: Command, args: dict[str, Any], then: str, size_sent: tuple[int, int] | None
    ) -> int:
        """`size_sent` is the size with which the launcher has asked to attach, if it has."""
        terminal = self._terminal
        try:
            self._foreground.take()
            # The size is read only now that a change to it cannot be missed.
            self._first = TerminalAttachment(
                terminal, self._keyboard, self._link, command, args, then
            )
            self._find_hosts_at = time.monotonic() + _HOSTS_SECONDS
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
            # Each other host's ssh is ended by its watcher, as soon as this process has gone.
            self._link.close(politely=not self._detaching)

    def _finish_as_asked(self, end: messages.End) -> None:
        if end.hang_up and os.getppid() > 1:
            os.kill(os.getppid(), signal.SIGHUP)
        if end.then:
            self._link.close()
            self._foreground.become(end.then)

    @property
    def _takes_keys(self) -> bool:
        return not (self._roaming and self._roaming.hosts.is_busy)

    def _turn(self, deadline: float = NEVER) -> None:
        """One pass of the loop. A deadline is given while leaving, when no more keys are read."""
        terminal, keyboard = self._terminal, self._keyboard
        is_staying = deadline == NEVER
        if is_staying and self._find_hosts_at != NEVER and time.monotonic() >= self._find_hosts_at:
            self._find_hosts()
        reading, writing = [wakeup := self._foreground.wakeup], []
        wake_at = min(deadline, self._find_hosts_at if is_staying else NEVER)
        if roaming := self._roaming if is_staying else None:
            roaming.draw()
            reading += roaming.hosts.reading
            writing += roaming.hosts.writing
            wake_at = min(wake_at, roaming.hosts.due)
        self._attachment.send_due()
        wake_at = min(wake_at, self._attachment.remark_on_loss(), terminal.held_until or NEVER)
        if is_staying and self._takes_keys and len(keyboard.queue.data) < _MAX_UNDELIVERED:
            reading.append(terminal.fd)
            wake_at = min(wake_at, keyboard.due, self._log_in_at)
        if terminal.unwritten and not terminal.held_until:
            writing.append(terminal.fd)
        readable = wait_for([self._link], reading, writing, wake_at)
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
        roaming = self._roaming
        try:
            received = self._attachment.receive(readable)
        except MuxError as error:
            if self._detaching or not (roaming and roaming.go_back(error)):
                raise
            return
        for message in received:
            if isinstance(message, messages.Lock) and self._attachment.is_local:
                self._lock(message.line)
        if roaming and self._detaching:
            roaming.hosts.own.take(received)
        elif roaming:
            was_busy = roaming.hosts.is_busy
            roaming.hosts.turn(readable, received)
            roaming.follow()
            if was_busy:
                self._typed(b"")  # keys may have waited for an answer

    def _typed(self, data: bytes) -> None:
        keyboard, before = self._keyboard, self._keyboard.typed_at
        if data and self._roaming:
            self._roaming.hosts.end_message()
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
        keyboard, roaming = self._keyboard, self._roaming
        if purpose == DETACH:
            self._detach()
        elif purpose == SUSPEND:
            keyboard.withhold()
            self._suspend()
        elif purpose == LIST:
            self._find_hosts()
            is_ours = self._roaming is not None and self._roaming.press(event.key)
            keyboard.settle(event, is_ours)
        elif roaming and purpose == CLICK:
            roaming.click(event)
        elif roaming and roaming.picker:
            roaming.picker.press(event)
        else:
            self._log_in_at = 0.0
        if self._roaming:
            self._roaming.follow()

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

    # Other hosts

    def _find_hosts(self) -> None:
        """Reads the config again. A read-only client has been given one server, and stays there."""
        from muxctl.remote.places import places_beside

        self._find_hosts_at = NEVER
        if self._picker or self._first.args.get("read_only"):
            return
        places = places_beside(self._first_link.place, self._link.place)
        if places and self._roaming:
            self._roaming.hosts.use(places)
        elif places:
            from muxctl.remote.roaming import Roaming

            self._roaming = Roaming(
                self._terminal, self._keyboard, self._first, places, self._leave_host, self._log_in
            )

    def _leave_host(self) -> None:
        self._part()
        self._detaching = False

    def _close_list(self) -> None:
        if self._roaming:
            self._roaming.close_list()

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
