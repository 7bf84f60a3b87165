"""Conditions on input from a sender who may be behind the times, or may have lost the answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from muxd.pane.pane import Pane
from muxd.pane.question import prompt_of, question_id
from muxd.pane.status import BLOCKED
from muxd.recovery.store import StateStore
from muxproto.wire.errors import MuxError, Refused

# A sender repeats only its latest input, so this is enough for as many senders.
_MOST_NAMES = 128
_MAX_NAME = 64


class Guards(NamedTuple):
    """The arguments of these names, of `send` and `keys`."""

    question: str | None
    unasked: bool
    asking: str | None
    prompt: str | None
    pid: int | None
    once: str | None

    def check(self, pane: Pane) -> None:
        if self.pid not in (None, pane.program.pid):
            raise Refused(f"{pane.id} runs another program now, so nothing was sent")
        if self._has_moved_on(pane):
            raise Refused(f"{pane.id} has moved on from that question, so nothing was sent")

    def _has_moved_on(self, pane: Pane) -> bool:
        status = pane.status
        if (self.unasked or self.question is not None) and self.question != question_id(pane):
            return True
        if status.state == BLOCKED and self.asking not in (None, f"{BLOCKED} {status.message}"):
            return True
        return self.prompt is not None and self.prompt != prompt_of(pane)


class NamedInputs:
    """The names of the latest inputs that had a `once`, and whether all of each was typed."""

    def __init__(self, store: StateStore) -> None:
        self._entry = store.entry("named inputs", dict[str, bool])
        self._is_whole = self._entry.load({})

    def was_typed(self, name: str | None) -> bool:
        is_whole = self._is_whole.get(name[:_MAX_NAME]) if name else None
        if is_whole is False:
            raise MuxError("this was cut short, and only some of it may have been typed")
        return bool(is_whole)

    @contextmanager
    def typing(self, name: str | None) -> Iterator[None]:
        self._note(name, False)
        yield
        self._note(name, True)

    def _note(self, name: str | None, is_whole: bool) -> None:
        if name:
            self._is_whole[name[:_MAX_NAME]] = is_whole
            self._is_whole = dict(list(self._is_whole.items())[-_MOST_NAMES:])
            self._entry.save(self._is_whole)
