"""Keeps asking one server what it has, for as long as a list is open."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from muxctl.link import NEVER, Link
from muxctl.remote.asker import Answer, Asker
from muxctl.remote.places import name_of
from muxproto.wire.errors import MuxError, NoServer, ProtocolError
from muxproto.wire.records import Record

_EVERY_SECONDS = 1.0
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


class ClientRow(Record):
    """What a list needs of a row of `clients`."""

    id: str = ""
    session: str = ""
    pane: str = ""


class Watch(Asker):
    """`changed` is called after each poll. `trouble` is the error that left no rows, if any."""

    def __init__(self, link: Link, changed: Callable[[], None]) -> None:
        super().__init__(link)
        self.name = name_of(link.place) or "local"
        self._changed = changed
        self.sessions: list[SessionRow] = []
        self.panes: list[PaneRow] = []
        # The server reads these from its disk, so they are asked for only when they may differ.
        self.saved: list[SessionRow] = []
        self._needs_saved = True
        self.trouble = "connecting…"
        self.has_answered = False
        self.due = 0.0

    def look_if_due(self) -> None:
        if time.monotonic() >= self.due:
            self.due = NEVER
            self._ask_both()
            if self._needs_saved:
                self._needs_saved = False
                self.ask("list", {"saved": True}, self._found_saved)

    def look_soon(self) -> None:
        self._needs_saved = True
        if self.due != NEVER:  # otherwise a look is under way
            self.due = 0.0

    def _ask_both(self) -> None:
        answers: dict[str, Answer] = {}

        def gather(command: str, answer: Answer) -> None:
            answers[command] = answer
            if len(answers) == 2:
                self._looked(answers["list"], answers["panes"])

        for command in ("list", "panes"):
            self.ask(command, {}, partial(gather, command))

    def _found_saved(self, answer: Answer) -> None:
        with suppress(MuxError):  # the look reports that
            self.saved = [row for row in rows(SessionRow, answer) if row.state == "saved"]
            self._changed()

    def _looked(self, sessions: Answer, panes: Answer) -> None:
        self.sessions = []
        self.panes = []
        self.trouble = ""
        try:
            self.sessions = rows(SessionRow, sessions)
            self.panes = rows(PaneRow, panes)
        except NoServer:
            pass
        except MuxError as error:
            self.trouble = self.link.cause or str(error)
        self.has_answered = True
        self.due = time.monotonic() + _EVERY_SECONDS
        self._changed()


def rows(kind: type[R], answer: Answer) -> list[R]:
    if answer.error:
        raise answer.error.with_traceback(None)
    if not (isinstance(answer.value, list) and all(type(row) is dict for row in answer.value)):
        raise ProtocolError("its answer is no list")
    return list(map(kind.from_wire, answer.value))
