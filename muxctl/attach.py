"""The attached client: one poll loop over the terminal, the socket and a signal pipe."""

from __future__ import annotations

import os
import signal
import sys
import time

from muxctl import caller
from muxctl.connection import connect
from muxctl.keyboard import PROBES, Keyboard
from muxctl.link import Link
from muxctl.ready import wait_until_ready
from muxctl.terminal import Terminal
from muxproto import messages
from muxproto.commands import find
from muxproto.errors import Disconnected, MuxError, error_for
from muxproto.messages import INPUT_CREDIT, Message
from muxproto.table.sessions import may_create
from muxproto.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxproto.arguments import Command

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_INPUT_MESSAGE = 16 << 10
# Past this much undelivered input, the terminal is left unread until some is taken.
_MAX_UNDELIVERED = 64 << 20
# On the way out: how long to wait for input to be acknowledged, and for answers to our probes.
_PARTING_SECONDS = 0.5
# An upgrade that is over within this goes unremarked, and needs no repaint.
_UPGRADE_SECONDS = 1.0
# The id of the request for the commands that follow an attach. If they fail, the attach goes on.
_THEN = 2


class _Over(Exception):
    """Ends the loop, with a message for the user and the status to exit with."""

    def __init__(self, message: str, status: int) -> None:
        self.message, self.status = message, status


def attach(socket: str, command: Command, args: dict[str, Any], then: str = "") -> int:
    """Run `attach` or `new` here, and `then` these commands of tmux's. Returns the exit status."""
    terminal = Terminal()
    link = Link(connect(socket, start=may_create(args)))
    return _Attached(terminal, link, command, args, then).run()


def _catch_signals(catch: bool) -> None:
    """With the terminal given back there is nothing to tidy, so signals may act by themselves."""
    for number in (*_ENDING_SIGNALS, signal.SIGWINCH, signal.SIGCONT, signal.SIGTSTP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:
            signal.signal(number, (lambda *_: None) if catch else signal.SIG_DFL)


class _Attached:
    """Relays between one terminal and the server until the attachment ends."""

    def __init__(
        self, terminal: Terminal, link: Link, command: Command, args: dict[str, Any], then: str
    ) -> None:
        self._terminal, self._link, self._send = terminal, link, link.send
        self._command, self._args, self._then = command, args, then
        self._keyboard = Keyboard()
        self._input_sent = 0
        # Output that the terminal has taken and the server has not heard of; negative while
        # bytes of our own are queued.
        self._to_acknowledge = 0
        self._session = ""
        # What the server would ignore, since it has not attached us yet.
        self._early: list[Message] = []
        self._joined = self._said_lost = self._prefix_was_pending = False
        self._discarding = self._detaching = False
        self._wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)

    def run(self) -> int:
        terminal = self._terminal
        terminal.take_over()
        _catch_signals(True)
        try:
            # The size is read only now that a change to it cannot be missed.
            self._request()
            while True:
                self._turn(None)
        except _Over as over:
            self._say_leaving()
            self._await_answers()
            terminal.give_back(printable(over.message))
            if terminal.gone and not os.isatty(2):
                print(f"muxctl: {printable(over.message)}", file=sys.stderr)
            return over.status
        finally:
            terminal.give_back()

    def _request(self) -> None:
        command, args, resume = self._command, self._args, None
        if self._session:
            command, args = (
                find("attach"),
                {"name": self._session, "read_only": args.get("read_only")},
            )
            was = messages.Resumption(
                client=self._link.first.client,
                mark=self._terminal.mark,
                overdrawn=self._terminal.overdrawn,
                input=self._keyboard.acknowledged,
                prefix_pending=self._prefix_was_pending,
                pasting=self._keyboard.delivered.pasted is not None,
                paste_tail=self._keyboard.delivered.pasted or b"",
            )
            self._keyboard.report_again()
            resume = vars(was)
        who = caller.describe(self._link.path, self._link.first.instance, command)
        self._send(
            messages.Request(id=1, command=command.name, args=args, caller=who, resume=resume)
        )
        self._input_sent = self._keyboard.acknowledged
        self._to_acknowledge = -len(self._terminal.unwritten)
        self._joined = self._discarding = self._said_lost = False
        self._early.clear()

    def _tell(self, message: Message) -> None:
        self._send(message) if self._joined else self._early.append(message)

    def _turn(self, deadline: float | None) -> None:
        terminal, keyboard, link = self._terminal, self._keyboard, self._link
        self._send_due()
        notice_at = self._remark_on_loss()
        reading = [self._wakeup, link.fileno()]
        if len(keyboard.unacknowledged) < _MAX_UNDELIVERED:
            reading.append(terminal.fd)
        writing = [terminal.fd] if terminal.unwritten else []
        if link.unsent:
            writing.append(link.fileno())
        wake_at = deadline or keyboard.flush_at or notice_at
        timeout = wake_at and max(wake_at - time.monotonic(), 0)
        readable = wait_until_ready(reading, writing, timeout)
        if self._wakeup in readable:
            self._signalled(set(os.read(self._wakeup, 4096)))
        if deadline is None and (terminal.fd in readable or keyboard.flush_at):
            self._typed(terminal.read())
        if link.fileno() in readable:
            self._receive()
        if terminal.unwritten:
            self._to_acknowledge += terminal.write()
        if terminal.gone:
            raise _Over("the terminal hung up", 128 + signal.SIGHUP)

    def _remark_on_loss(self) -> float | None:
        """Tell the user that the link is lost. If it is too soon, returns when to try again."""
        link = self._link
        if link.lost_at is None or self._said_lost:
            return None
        if (due := link.lost_at + _UPGRADE_SECONDS * link.expected) > time.monotonic():
            return due
        self._said_lost = True
        self._terminal.remark("[muxd: reconnecting to the server; what you type is kept]")
        return None

    def _send_due(self) -> None:
        keyboard = self._keyboard
        while self._joined:
            start = self._input_sent - keyboard.acknowledged
            data = bytes(keyboard.unacknowledged[start : min(start + _INPUT_MESSAGE, INPUT_CREDIT)])
            if not data:
                break
            self._send(messages.Input(offset=self._input_sent, data=data))
            self._input_sent += len(data)
        if self._to_acknowledge > 0:
            self._send(messages.OutputAck(count=self._to_acknowledge))
            self._to_acknowledge = 0
        if keyboard.probe_due:
            self._probe()
        if keyboard.report and self._joined:
            self._send(keyboard.report)
            keyboard.report = None
        self._link.flush()

    def _receive(self) -> None:
        try:
            received = self._link.receive()
        except Disconnected as error:
            raise _Over(str(error), 1) from None
        for message in received:
            self._obey(message)
        if self._link.lost_at and self._joined:
            self._joined, self._prefix_was_pending = False, self._keyboard.prefix_delivered

    def _obey(self, message: Message) -> None:
        terminal = self._terminal
        match message:
            case messages.Output() if self._discarding:
                self._to_acknowledge += len(message.data)
            case messages.Output():
                terminal.undo, terminal.mark = message.undo, message.mark
                terminal.overdrawn = False
                self._to_acknowledge -= terminal.show(message.data)
            case messages.InputAck():
                self._keyboard.acknowledge(message.offset)
            case messages.Bindings():
                self._keyboard.bind(message)
                if not self._session:
                    self._probe()
            case messages.Continue():
                self._discarding = False
            case messages.Result(id=1):
                self._session, self._joined = message.value["session"], True
                while self._early:
                    self._send(self._early.pop(0))
                if script := self._then:
                    self._then = ""
                    self._send(messages.Request(id=_THEN, command="tmux", args={"script": script}))
            case messages.Welcome():
                self._request()
            case messages.Failure() if message.id != _THEN:
                raise error_for(message.code, message.message)
            case messages.End():
                if not self._detaching:
                    self._finish_output()
                raise _Over(message.message, message.status)

    def _probe(self) -> None:
        self._terminal.unwritten += PROBES
        self._to_acknowledge -= len(PROBES)
        self._keyboard.probed_at, self._keyboard.probe_due = time.monotonic(), False

    def _typed(self, data: bytes) -> None:
        while action := self._keyboard.take(data):
            if action == "detach":
                self._detach()
            self._suspend()
            data = b""

    def _signalled(self, numbers: set[int]) -> None:
        for number in numbers.intersection(_ENDING_SIGNALS):
            raise _Over(f"ended by {signal.Signals(number).name}", 128 + number)
        if signal.SIGTSTP in numbers:
            self._suspend()
        elif signal.SIGCONT in numbers:
            # SIGSTOP gave us no chance to tidy up, and a shell may have used the terminal since.
            self._terminal.give_back()
            self._continue()
        elif signal.SIGWINCH in numbers:
            cols, rows = self._terminal.size()
            self._tell(messages.Resize(cols=cols, rows=rows))

    def _suspend(self) -> None:
        self._send_due()
        self._tell(messages.Suspend())
        self._send_due()
        self._await_answers()
        self._to_acknowledge += len(self._terminal.unwritten)
        self._terminal.give_back()
        _catch_signals(False)
        os.kill(0, signal.SIGTSTP)
        self._continue()

    def _continue(self) -> None:
        _catch_signals(False)
        self._terminal.take_over()
        _catch_signals(True)
        cols, rows = self._terminal.size()
        self._discarding = True
        self._tell(messages.Continue(cols=cols, rows=rows))

    def _detach(self) -> None:
        keyboard, deadline = self._keyboard, time.monotonic() + _PARTING_SECONDS
        self._detaching, message = True, f"detached from {self._session}"
        try:
            while keyboard.undelivered and time.monotonic() < deadline:
                acknowledged = keyboard.acknowledged
                self._turn(deadline)
                if self._link.queues_input and keyboard.acknowledged > acknowledged:
                    deadline = time.monotonic() + _PARTING_SECONDS
            # A server that is well answers by moving the cursor clear of the screen's text.
            self._send(messages.Detach())
            while time.monotonic() < deadline:
                self._turn(deadline)
        except _Over as over:
            message = message if over.status else over.message
        except MuxError:
            pass
        if keyboard.undelivered:
            message += f"; {keyboard.undelivered} bytes of input were not delivered"
        raise _Over(message, 0)

    def _say_leaving(self) -> None:
        """Tell the server that this is no lost link, so that it keeps no place or farewell."""
        if not self._detaching:
            self._send(messages.Detach())
            self._link.flush()

    def _finish_output(self) -> None:
        """A program's last words wait for a slow terminal, unless a key or a signal says not to."""
        terminal = self._terminal
        while terminal.unwritten and not terminal.gone:
            readable = wait_until_ready([self._wakeup, terminal.fd], [terminal.fd])
            if self._wakeup in readable and set(os.read(self._wakeup, 4096)) & {*_ENDING_SIGNALS}:
                return
            if terminal.fd in readable and self._keyboard.take(terminal.read()) == "detach":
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
            self._to_acknowledge += terminal.write()
            keyboard.take(terminal.read())
