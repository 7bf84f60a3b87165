"""The attached client: one poll loop over the terminal, the link and a signal pipe."""

from __future__ import annotations

import os
import signal
import sys
import time

from muxctl import keyboard as purposes
from muxctl.attachment import Attachment, Over
from muxctl.keyboard import Keyboard
from muxctl.link import NEVER, wait_for
from muxctl.ready import wait_until_ready
from muxctl.terminal import Terminal
from muxproto import messages
from muxproto.commands import find
from muxproto.errors import MuxError
from muxproto.table.sessions import may_create
from muxproto.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxctl.link import Link, Place
    from muxctl.remote.picker import Picker
    from muxctl.requests import Requester
    from muxproto.arguments import Command
    from muxproto.keys import Event

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
# Past this much undelivered input, the terminal is left unread until some is taken.
_MAX_UNDELIVERED = 64 << 20
# On the way out: how long to wait for input to be acknowledged, and for answers to our probes.
_PARTING_SECONDS = 0.5


def attach(server: Requester, command: Command, args: dict[str, Any], then: str = "") -> int:
    """Run `attach` or `new` here, and `then` these commands of tmux's. Returns the exit status."""
    terminal = Terminal()
    return _Attached(terminal, server.link_to_attach(may_create(args))).run(command, args, then)


def _catch_signals(catch: bool) -> None:
    """With the terminal given back there is nothing to tidy, so signals may act by themselves."""
    for number in (*_ENDING_SIGNALS, signal.SIGWINCH, signal.SIGCONT, signal.SIGTSTP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:
            signal.signal(number, (lambda *_: None) if catch else signal.SIG_DFL)


class _Attached:
    """Relays between one terminal and a server, and moves it to another that the user picks."""

    _attachment: Attachment

    def __init__(self, terminal: Terminal, link: Link) -> None:
        self._terminal, self._link, self._keyboard = terminal, link, Keyboard()
        self._first_place = link.place
        self._picker: Picker | None = None
        # Until a move to another host has worked: the place and the target to go back to.
        self._way_back: tuple[Place, str] | None = None
        self._detaching = False
        self._wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)

    def run(self, command: Command, args: dict[str, Any], then: str) -> int:
        terminal = self._terminal
        try:
            self._take_terminal()
            # The size is read only now that a change to it cannot be missed.
            self._attachment = Attachment(terminal, self._keyboard, self._link, command, args, then)
            while True:
                self._turn()
        except Over as over:
            if over.said_so:
                self._finish_output()
            self._say_leaving()
            self._await_answers()
            terminal.give_back(printable(over.message))
            if terminal.gone and not os.isatty(2):
                print(f"muxctl: {printable(over.message)}", file=sys.stderr)
            return over.status
        finally:
            terminal.give_back()
            if self._picker:
                self._picker.close()
            self._link.close(politely=not self._detaching)

    def _turn(self, deadline: float = NEVER) -> None:
        """With a deadline, the user is leaving, and no more keys are taken."""
        terminal, keyboard, picker = self._terminal, self._keyboard, self._picker
        self._attachment.send_due()
        wake_at, links = min(deadline, self._attachment.remark_on_loss()), [self._link]
        if picker:
            picker.draw()
            wake_at, links = min(wake_at, picker.due), links + picker.links
        takes_keys = deadline == NEVER and not (picker and picker.is_busy)
        reading = [self._wakeup]
        if takes_keys and len(keyboard.queue.data) < _MAX_UNDELIVERED:
            reading.append(terminal.fd)
            wake_at = min(wake_at, keyboard.flush_at or NEVER)
        readable = wait_for(links, reading, [terminal.fd] if terminal.unwritten else [], wake_at)
        if self._wakeup in readable:
            self._signalled(set(os.read(self._wakeup, 4096)))
        self._receive(readable)
        if takes_keys and (terminal.fd in readable or keyboard.flush_at):
            self._typed(terminal.read())
        if terminal.unwritten:
            terminal.write()
        if terminal.gone:
            raise Over("the terminal hung up", 128 + signal.SIGHUP)

    def _receive(self, readable: list[int]) -> None:
        try:
            received = self._attachment.receive(readable)
        except MuxError as error:
            if self._attachment.session or not self._way_back:
                raise
            self._go_back(*self._way_back, error)
            return
        if picker := self._picker:
            picker.turn(readable, received)
            self._follow(picker)
            self._typed(b"")  # keys may have waited for an answer

    def _typed(self, data: bytes) -> None:
        keyboard, before = self._keyboard, self._keyboard.keystrokes
        while not (self._picker and self._picker.is_busy):
            keyboard.diverts = bool(self._picker) or self._link.needs_user
            if (found := keyboard.take(data)) is None:
                break
            data = b""
            self._own_key(*found)
        if self._link.lost_at and keyboard.keystrokes != before:
            self._link.hurry()

    def _own_key(self, purpose: str, event: Event) -> None:
        if purpose == purposes.DETACH:
            raise Over(self._detach(), 0)
        if purpose == purposes.SUSPEND:
            self._suspend()
        elif purpose == purposes.LIST:
            self._open_list(self._keyboard.bindings.lists[event.key])
            self._keyboard.withhold() if self._picker else self._keyboard.pass_on(event)
        elif picker := self._picker:
            picker.press(event)
            self._follow(picker)
        else:
            self._log_in(self._link)

    def _signalled(self, numbers: set[int]) -> None:
        for number in numbers.intersection(_ENDING_SIGNALS):
            raise Over(f"ended by {signal.Signals(number).name}", 128 + number)
        if signal.SIGTSTP in numbers:
            self._suspend()
        elif signal.SIGCONT in numbers:
            # SIGSTOP gave us no chance to tidy up, and a shell may have used the terminal since.
            self._close_list()
            self._terminal.give_back()
            self._continue()
        elif signal.SIGWINCH in numbers:
            self._attachment.resized()

    # The list of several hosts, and the move to one

    def _open_list(self, what: object, note: str = "") -> None:
        """Does nothing if the config names no hosts, since the server's own list will do."""
        from muxctl.remote.places import places_beside

        if len(places := places_beside(self._link.place, self._first_place)) > 1:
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
            self._picker, self._way_back = None, (self._link.place, picker.own_pane)
            picker.close()
            self._detach()
            self._move(link, target)
        elif picker.is_done:
            self._close_list()

    def _move(self, link: Link, target: str) -> None:
        self._link.close()
        self._terminal.start_afresh()
        args = {"name": target, "no_create": True}
        args["read_only"] = self._attachment.args.get("read_only", False)
        self._link, self._detaching = link, False
        self._attachment = Attachment(self._terminal, self._keyboard, link, find("attach"), args)

    def _go_back(self, place: Place, target: str, error: MuxError) -> None:
        from muxctl.remote.places import link_to

        self._way_back = None
        self._move(link_to(place), target)
        self._open_list("sessions", note=str(error))

    # Lending the terminal, and leaving

    def _take_terminal(self) -> None:
        self._terminal.take_over()
        _catch_signals(True)

    def _lend_terminal(self) -> None:
        self._attachment.pause()
        self._link.settle()
        self._await_answers()
        self._terminal.give_back()
        _catch_signals(False)

    def _suspend(self) -> None:
        self._close_list()
        self._lend_terminal()
        os.kill(0, signal.SIGTSTP)
        self._continue()

    def _continue(self) -> None:
        _catch_signals(False)
        self._take_terminal()
        self._attachment.go_on()

    def _log_in(self, link: Link) -> str:
        """Lets ssh ask the user. Returns why that failed, if it did."""
        self._lend_terminal()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        problem = ""
        try:
            link.log_in()
        except (MuxError, KeyboardInterrupt) as error:
            problem = str(error)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if wait_until_ready([self._wakeup], [], 0):
            os.read(self._wakeup, 4096)  # Ctrl-C has ended the login, and must not end us
        self._take_terminal()
        self._attachment.cover() if self._picker else self._attachment.go_on()
        return problem

    def _detach(self) -> str:
        """Returns what to tell the user."""
        attachment, keyboard = self._attachment, self._keyboard
        self._close_list()
        deadline = time.monotonic() + _PARTING_SECONDS
        self._detaching, message = True, f"detached from {attachment.session}"
        try:
            while keyboard.undelivered and time.monotonic() < deadline:
                acknowledged = keyboard.queue.acknowledged
                self._turn(deadline)
                if attachment.queues_input and keyboard.queue.acknowledged > acknowledged:
                    deadline = time.monotonic() + _PARTING_SECONDS
            # A server that is well answers by moving the cursor clear of the screen's text.
            self._link.send(messages.Detach())
            while time.monotonic() < deadline:
                self._turn(deadline)
        except Over as over:
            message = message if over.status else over.message
        except MuxError:
            pass
        if keyboard.undelivered:
            message += f"; {keyboard.undelivered} bytes of input were not delivered"
        return message

    def _say_leaving(self) -> None:
        """Tell the server that this is no lost link, so that it keeps no place or farewell."""
        if not self._detaching:
            self._link.send(messages.Detach())
            self._link.flush()

    def _finish_output(self) -> None:
        """A program's last words wait for a slow terminal, unless a key or a signal says not to."""
        terminal = self._terminal
        while terminal.unwritten and not terminal.gone:
            readable = wait_until_ready([self._wakeup, terminal.fd], [terminal.fd])
            if self._wakeup in readable and set(os.read(self._wakeup, 4096)) & {*_ENDING_SIGNALS}:
                return
            found = self._keyboard.take(terminal.read()) if terminal.fd in readable else None
            if found and found[0] == purposes.DETACH:
                return
            terminal.write()

    def _await_answers(self) -> None:
        """Answers that came after we left would be typed at the user's shell."""
        terminal, keyboard = self._terminal, self._keyboard
        while keyboard.probed_at and not terminal.gone:
            left = keyboard.probed_at + _PARTING_SECONDS - time.monotonic()
            if left <= 0:
                return
            wait_until_ready([terminal.fd], [terminal.fd] if terminal.unwritten else [], left)
            terminal.write()
            keyboard.take(terminal.read())
