"""One terminal's attachment to one server, which lasts across reconnections."""

from __future__ import annotations

import time

from muxctl.connection import check_release
from muxctl.keyboard import DROP_KEY
from muxctl.link import NEVER
from muxproto.commands.parsing import find
from muxproto.window_size import cell_of
from muxproto.wire import messages
from muxproto.wire.errors import NoServer, ProtocolError, Refused, error_for
from muxproto.wire.messages import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxctl.keyboard import Keyboard
    from muxctl.link import Link
    from muxctl.prediction import Prediction
    from muxctl.terminal import UserTerminal
    from muxproto.commands.arguments import Command

# An upgrade that is over within this is not shown to the user, and needs no repaint.
_UPGRADE_SECONDS = 1.0
# While output is still queued for the terminal, acknowledgements are at least this far apart.
_ACK_SECONDS = 0.002
# Request ids.
_ATTACH = 1
_THEN = 2  # the tmux script, whose failure does not end the attachment
_SIDEBAR = 3


class Over(Exception):
    """The attachment has ended, with a message for the user and a status to exit with.

    If the server has sent an `end`, queued output is written before muxctl exits.
    """

    def __init__(self, message: str, status: int, end: messages.End | None = None) -> None:
        self.message = message
        self.status = status
        self.end = end


class TerminalAttachment:
    """Runs `attach` or `new` over a link, and then the tmux script `then`.

    `session` is the one that it joined, once it has. `client` is its id on that server. `room` is
    the part of the sidebar on which muxctl may draw, and `had_room` outlasts a pause.
    """

    def __init__(
        self,
        terminal: UserTerminal,
        keyboard: Keyboard,
        link: Link,
        command: Command,
        args: dict[str, Any],
        then: str = "",
        opens_sidebar: bool = False,
    ) -> None:
        self._terminal = terminal
        self._keyboard = keyboard
        self.link = link
        self._command = command
        self.args = args
        self._then = then
        self.session = self.client = self._instance = ""
        self._is_joined = False
        # Whether the server has shown that it is on this machine, so that it may run commands.
        self.is_local = False
        self.is_covered = False
        self._prefix_was_pending = False
        # Messages to send once the server has attached us. Before that it would ignore them.
        self._early: list[Message] = []
        # Output is discarded until the server has echoed each `continue`.
        self._echoes_due = 0
        self._remark = ""
        self._acknowledged_at = 0.0
        self._prediction: Prediction | None = None
        self.room: messages.SidebarRoom | None = None
        self.had_room = opens_sidebar
        # The count of other hosts' waiting panes that this connection has been given.
        self.elsewhere: int | None = None
        keyboard.start_afresh(trusts_server=isinstance(link.place, str))
        if link.lost_at is None:
            self._welcomed(link.welcome)

    @property
    def has_waiting_keys(self) -> bool:
        return self._keyboard.queue.has_keys

    @property
    def _is_showing(self) -> bool:
        """Whether what the server draws now is for the screen as it is."""
        return not (self._echoes_due or self.is_covered)

    def send_input(self) -> None:
        # The terminal's answers go first, since a key may make a program ask for its colours.
        if self._keyboard.report and self._is_joined:
            self.link.send(self._keyboard.report)
            self._keyboard.report = None
        while self._is_joined and (message := self._keyboard.queue.next_message()):
            self.link.send(message)
            self.link.flush()

    def predict(self) -> None:
        """Show what the keys that are on their way are expected to do, if the link is slow."""
        if self._prediction:
            self._prediction.draw(self._keyboard.queue, self._keyboard.bindings)

    def _stop_predicting(self) -> None:
        self._prediction = None
        self._terminal.withdraw_guess()

    def _predict_on(self, row: messages.CursorRow) -> None:
        from muxctl.prediction import Prediction

        self._stop_predicting()
        self._prediction = Prediction(self._terminal, row)
        self.predict()

    def tell_of_elsewhere(self, waiting: int) -> None:
        if self._is_joined and waiting != self.elsewhere:
            self.elsewhere = waiting
            self.link.send(messages.Elsewhere(waiting=waiting))

    def cover_last_row(self, text: str) -> None:
        """The screen stands still until `uncover`, or output would scroll the text away with it."""
        self.is_covered = True
        self.pause()
        self._terminal.remark(text)

    def send_due(self) -> None:
        terminal, keyboard = self._terminal, self._keyboard
        self.send_input()
        is_busy = terminal.unwritten and time.monotonic() < self._acknowledged_at + _ACK_SECONDS
        if terminal.to_acknowledge > 0 and not is_busy:
            self.link.send(messages.OutputAck(count=terminal.to_acknowledge))
            terminal.to_acknowledge = 0
            self._acknowledged_at = time.monotonic()
        if keyboard.probe_due:
            terminal.put(keyboard.next_probes(is_first=False))
        if keyboard.clipboard:
            self._tell(keyboard.clipboard)
            keyboard.clipboard = None

    def receive(self, readable: list[int]) -> list[Message]:
        """Handles the messages that have arrived, and returns them for the link's other users."""
        try:
            received = self.link.turn(readable)
        except (NoServer, Refused):
            if not self.session:
                raise
            raise self._server_lost() from None
        for message in received:
            self._obey(message)
        if self.link.lost_at and self._is_joined:
            self._is_joined = False
            self._stop_predicting()
            self._prefix_was_pending = self._keyboard.prefix_delivered
            self._keyboard.link_is_lost(True)
        return received

    def remark_on_loss(self) -> float:
        """Tell the user that the link is lost. If it is too soon, returns when to try again."""
        link = self.link
        if link.lost_at is None or self.is_covered:
            return NEVER
        if link.expected and (due := link.lost_at + _UPGRADE_SECONDS) > time.monotonic():
            return due
        if (remark := self._about_loss()) != self._remark:
            self._remark = remark
            self._terminal.remark(remark)
        return NEVER

    def resized(self) -> None:
        self._stop_predicting()
        cols, rows = self._terminal.size()
        self._tell(messages.Resize(cols=cols, rows=rows))
        self._keyboard.note_cell(cell_of(self._terminal.fd))
        self._remark = ""

    def pause(self) -> None:
        """The terminal is about to be used for something else."""
        self._stop_predicting()
        self.room = None
        self.send_due()
        self._tell(messages.Suspend())
        self.link.flush()

    def go_on(self) -> None:
        self._stop_predicting()
        self.room = None
        cols, rows = self._terminal.size()
        self._echoes_due += 1
        self._remark = ""
        self._tell(messages.Continue(cols=cols, rows=rows, mark=self._terminal.mark))

    def cover(self) -> None:
        """Give the screen to a list that is drawn here, until `uncover`."""
        self.is_covered = True
        self.pause()
        self._terminal.cover()

    def uncover(self) -> None:
        self.is_covered = False
        self._terminal.uncover()
        self.go_on()

    def about_undelivered(self) -> str:
        """The end of a parting message, if any keys are lost."""
        count = self._keyboard.undelivered
        return f"; {count} bytes of input were not delivered" if count else ""

    def _about_loss(self) -> str:
        link, bindings = self.link, self._keyboard.bindings
        prefix = bindings.prefix.replace("C-", "Ctrl-")
        if link.needs_user:
            start = f"log in to {link.name} again: press a key"
        else:
            start = f"{'re' * bool(self.session)}connecting to {link.name}"
        if self.has_waiting_keys:
            return f"[muxd: {start}; keys are waiting, {prefix} {DROP_KEY} drops them]"
        way_out = f"{prefix} {bindings.detach[0]} detaches" if bindings.detach else ""
        if link.needs_user:
            return f"[muxd: {start}; {way_out}]"
        if link.cause:
            return f"[muxd: {start} ({link.cause}); {way_out}]"
        return f"[muxd: {start}; what you type is kept; {way_out}]"

    def _server_lost(self) -> Over:
        where = "" if isinstance(self.link.place, str) else f" on {self.link.name}"
        return Over(f"lost the server{where}{self.about_undelivered()}", 1)

    def _tell(self, message: Message) -> None:
        if self._is_joined:
            self.link.send(message)
        else:
            self._early.append(message)

    def _welcomed(self, welcome: messages.Welcome) -> None:
        if self.client and welcome.instance != self._instance:
            raise self._server_lost()
        check_release(welcome, self.link.place)
        command, args = self._command, self.args
        resume = None
        if self.session:
            command = find("attach")
            resume = vars(self._resumption())
            args = {"name": self.session, "read_only": args.get("read_only")}
            self._keyboard.report_again()
        elif self.client and command.name == "new" and not isinstance(self.link.place, str):
            raise Over(f"lost the link to {self.link.name}: see with 'list' what 'new' made", 1)
        else:
            self.client = welcome.client
            self._instance = welcome.instance
        self.link.keep_beating()
        if welcome.requests:
            welcome.requests = 0  # the launcher has asked, and others on this link have not
        else:
            who = self.link.describe(command)
            self.link.send(
                messages.Request(
                    id=_ATTACH, command=command.name, args=args, caller=who, resume=resume
                )
            )
        self._stop_predicting()
        self._terminal.to_acknowledge = -len(self._terminal.unwritten)
        self._is_joined = False
        self._echoes_due = 0
        self.room = None
        self._remark = ""
        self._early = [messages.Suspend()] if self.is_covered else []

    def _resumption(self) -> messages.Resumption:
        terminal, queue = self._terminal, self._keyboard.queue
        return messages.Resumption(
            client=self.client,
            mark=terminal.mark,
            overdrawn=terminal.overdrawn,
            undone=terminal.undone,
            input=queue.acknowledged,
            prefix_pending=self._prefix_was_pending,
            pasting=queue.delivered.pasted is not None,
            paste_tail=queue.delivered.pasted or b"",
            seen=queue.seen,
        )

    def _obey(self, message: Message) -> None:
        match message:
            case messages.Output() if not self._is_showing:
                self._terminal.to_acknowledge += len(message.data)
            case messages.Output():
                self._prediction = None
                self._terminal.show(message)
            case messages.CursorRow() if self._is_showing:
                self._predict_on(message)
            case messages.SidebarRoom() if self._is_showing:
                self.had_room = message.rows > 0 and message.cols > 0 and message.top >= 0
                self.room = message if self.had_room else None
            case messages.InputAck():
                self._keyboard.queue.acknowledge(message.offset)
            case messages.Focus():
                self._keyboard.queue.see(message.token)
            case messages.Bindings():
                self._keyboard.bind(message)
                if not self.session:
                    self._keyboard.note_cell(cell_of(self._terminal.fd))
                    self._terminal.put(self._keyboard.next_probes(is_first=True))
            case messages.SameMachine():
                self.is_local = bool(message.secret) and message.secret == self.link.local_secret()
            case messages.AskClipboard():
                self._terminal.put(b"\x1b]52;;?\a")
            case messages.Continue():
                self._echoes_due = max(self._echoes_due - 1, 0)
            case messages.Result() if message.id == _ATTACH:
                self._joined(message.value)
            case messages.Welcome():
                self._welcomed(message)
            case messages.Failure() if message.id == _ATTACH:
                raise error_for(message.code, message.message)
            case messages.End():
                lost = "" if message.reason == "detached" else self.about_undelivered()
                raise Over(message.message + lost, message.status, message)

    def _joined(self, result: object) -> None:
        if not (isinstance(result, dict) and isinstance(result.get("session"), str)):
            raise ProtocolError("the server's answer to attach names no session")
        if self.had_room and not self.session:
            self.link.send(messages.Request(id=_SIDEBAR, command="sidebar", args={"state": "on"}))
        self.session = result["session"]
        self.elsewhere = None
        self._is_joined = True
        self.link.pass_descriptor(self._terminal.fd)
        if isinstance(self.link.place, str):
            self.link.send(messages.ShareTerminal())
        if self.link.local_secret() is not None:
            self.link.send(messages.OfferCommands())
        self._keyboard.link_is_lost(False)
        self._keyboard.queue.start_again(result.get("input"))
        while self._early:
            self.link.send(self._early.pop(0))
        if script := self._then:
            self._then = ""
            self.link.send(messages.Request(id=_THEN, command="tmux", args={"script": script}))
