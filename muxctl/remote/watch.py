"""Follows one server: its sessions, its panes and its notifications."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from muxctl.link import NEVER, Link
from muxctl.remote.asker import Answer, Asker
from muxctl.remote.places import name_of
from muxproto.wire.errors import MuxError, NoServer
from muxproto.wire.messages import Message, Welcome
from muxproto.wire.records import Record

# While a list is open, its ages, messages and previews are brought up to date this often.
_LISTED_SECONDS = 1.0
# How often to ask whether a server has started.
NO_SERVER_SECONDS = 2.0
# A server that answers at once, time after time, must not keep us busy.
_LEAST_POLL_SECONDS = 0.1
# For a server that refuses to be asked for notifications, as an older release does.
_REFUSED_SECONDS = 60.0
R = TypeVar("R", bound=Record)


class SessionRow(Record):
    """What a list needs of a row of `list`."""

    name: str = ""
    clients: int = 0
    windows: int = 0
    state: str = ""


class PaneRow(Record):
    """What a list needs of a row of `panes`."""

    id: str = ""
    session: str = ""
    window: int = 0
    window_id: str = ""
    window_name: str = ""
    window_current: bool = False
    index: int = 0
    focused: bool = False
    cwd: str = ""
    command: str = ""
    title: str = ""
    program_state: str = ""
    program_result_unknown: bool = False
    program_message: str = ""
    program_progress: int = -1
    program_since: float = 0.0
    question: str = ""


class ClientRow(Record):
    """What a list needs of a row of `clients`."""

    id: str = ""
    session: str = ""
    pane: str = ""


class Notification(Record):
    """One of the `notifications` of the `News`."""

    title: str = ""
    body: str = ""


class News(Record):
    """The result of `notifications`."""

    mark: str = ""
    has_changed: bool = False
    notifications: list[object] = []


class Watch(Asker):
    """`changed` is called after each look. `trouble` is the error that left no rows, if any.

    The server that the terminal `is_attached` to sends its notifications by itself, and is looked
    at only when asked. Any other has one request open, which it answers when it has news.
    """

    def __init__(
        self,
        link: Link,
        changed: Callable[[], None],
        notified: Callable[[str, Notification], None],
        idle_seconds: Callable[[], float],
    ) -> None:
        super().__init__(link)
        self.name = name_of(link.place) or "local"
        self._changed = changed
        self._notified = notified
        self._idle_seconds = idle_seconds
        self.sessions: list[SessionRow] = []
        self.panes: list[PaneRow] = []
        self.clients: list[ClientRow] = []
        # The server reads these from its disk, so they are asked for only when they may differ.
        self.saved: list[SessionRow] = []
        self._needs_saved = False
        self.trouble = "connecting…"
        self.has_answered = self.has_no_server = False
        self.is_attached = self.is_listed = self.is_looking = False
        self._is_polling = False
        self._look_at = NEVER
        self._poll_at = 0.0
        self._mark = ""
        self._id = os.urandom(8).hex()

    @property
    def due(self) -> float:
        look_at = NEVER if self.is_looking else self._look_at
        return min(look_at, NEVER if self._is_polling or self.is_attached else self._poll_at)

    @property
    def is_current(self) -> bool:
        return not self.is_looking and self._look_at > 0

    def running_panes(self) -> list[PaneRow]:
        """Those that a terminal can go to."""
        running = {row.name for row in self.sessions if row.state == "running"}
        return [row for row in self.panes if row.session in running]

    def look_soon(self, for_saved: bool = False) -> None:
        self._needs_saved |= for_saved
        self._look_at = 0.0

    def ask_if_due(self) -> None:
        now = time.monotonic()
        if now >= self._poll_at and not (self._is_polling or self.is_attached):
            self._poll()
        if now >= self._look_at and not self.is_looking:
            self._look()

    def take(self, received: list[Message]) -> None:
        super().take(received)
        if any(isinstance(message, Welcome) for message in received):
            self._poll_at = 0.0
            self._look_at = 0.0 if self.is_listed or not self.is_attached else NEVER

    def give_up(self, error: MuxError) -> None:
        """The link may find that there is no server while no request is waiting to hear of it."""
        super().give_up(error)
        if isinstance(error, NoServer):
            self._poll_at = time.monotonic() + NO_SERVER_SECONDS
            if not self.has_no_server:
                self.look_soon()

    def _poll(self) -> None:
        self._is_polling = True
        self._poll_at = time.monotonic() + _LEAST_POLL_SECONDS
        args = {"machine": os.uname().nodename, "caller": self._id, "after": self._mark}
        self.ask("notifications", args | {"idle": int(self._idle_seconds())}, self._polled)

    def _polled(self, answer: Answer) -> None:
        self._is_polling = False
        try:
            if answer.error:
                raise answer.error
            (news,) = rows(News, Answer([answer.value]))
            notifications = rows(Notification, Answer(news.notifications))
        except NoServer:
            self._poll_at = time.monotonic() + NO_SERVER_SECONDS
            return
        except MuxError:
            pause = _REFUSED_SECONDS if self.link.lost_at is None else NEVER
            self._poll_at = time.monotonic() + pause
            self.look_soon()
            return
        if not self.is_attached:
            self._mark = news.mark
            for each in notifications:
                self._notified(self.name, each)
            if news.has_changed:
                self.look_soon()

    def _look(self) -> None:
        self.is_looking = True
        self._look_at = NEVER
        commands = ("list", "panes", *(["clients"] if self.is_attached else []))
        answers: dict[str, Answer] = {}

        def gather(command: str, answer: Answer) -> None:
            answers[command] = answer
            if len(answers) == len(commands):
                self._looked(answers)

        for command in commands:
            self.ask(command, {}, partial(gather, command))
        if self._needs_saved:
            self._needs_saved = False
            self.ask("list", {"saved": True}, self._found_saved)

    def _found_saved(self, answer: Answer) -> None:
        if isinstance(answer.error, NoServer):
            answer = Answer(self.link.saved_sessions())
        with suppress(MuxError):  # the look reports that
            self.saved = [row for row in rows(SessionRow, answer) if row.state == "saved"]
            self._changed()

    def _looked(self, answers: dict[str, Answer]) -> None:
        self.sessions = []
        self.panes = []
        self.trouble = ""
        self.has_no_server = False
        try:
            self.sessions = rows(SessionRow, answers["list"])
            self.panes = rows(PaneRow, answers["panes"])
        except NoServer:
            self.has_no_server = True
        except MuxError as error:
            self.trouble = self.link.cause or str(error)
        with suppress(MuxError):
            self.clients = rows(ClientRow, answers.get("clients", Answer([])))
        self.has_answered = True
        self.is_looking = False
        if self.is_listed:
            self._look_at = min(self._look_at, time.monotonic() + _LISTED_SECONDS)
        self._changed()


def rows(kind: type[R], answer: Answer) -> list[R]:
    return list(map(kind.from_wire, answer.maps()))
