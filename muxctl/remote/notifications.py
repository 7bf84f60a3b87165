"""Writes other hosts' notifications to the user's terminal, each under its host's name."""

import os
import time
from collections import deque

from muxctl.attachment import TerminalAttachment
from muxctl.link import NEVER
from muxctl.remote.watch import Notification
from muxctl.terminal import UserTerminal
from muxproto.text import fitted
from muxproto.ui.notifying import (
    MOST_A_SECOND,
    PAUSE_SECONDS,
    drops_bursts,
    form_for,
    notification_sequence,
)

_LONGEST_TEXT = 500
# One host's share of a summary, so that a flood from one cannot crowd out the others.
_MOST_FROM_A_HOST = 10
_MESSAGE_SECONDS = 3.0


class Notifications:
    """Keeps to the same pace as a server does. `due` is when `show` next has something to do."""

    def __init__(self, terminal: UserTerminal) -> None:
        self._terminal = terminal
        self._most = 1 if drops_bursts(dict(os.environb)) else MOST_A_SECOND
        self._waiting: dict[str, deque[tuple[str, str]]] = {}
        self._count = 0
        self._sent_at: deque[float] = deque(maxlen=self._most)
        self._paused_until = 0.0
        self._message_until = NEVER
        # Whether messages must wait, because a list or an earlier message has the screen.
        self._is_held = False

    @property
    def due(self) -> float:
        can_show = self._count and not (self._terminal.is_mid_sequence or self._is_held)
        return min(self._paused_until if can_show else NEVER, self._message_until)

    def add(self, host: str, notification: Notification) -> None:
        title, body = f"[{host}] {notification.title}", notification.body
        waiting = self._waiting.setdefault(host, deque(maxlen=_MOST_FROM_A_HOST))
        waiting.append((fitted(title, _LONGEST_TEXT), fitted(body, _LONGEST_TEXT)))
        self._count += 1

    def end_message(self, attachment: TerminalAttachment) -> None:
        if self._message_until != NEVER:
            self._message_until = NEVER
            attachment.uncover()

    def show(self, attachment: TerminalAttachment, form: str) -> None:
        if self._message_until != NEVER and time.monotonic() >= self._message_until:
            self.end_message(attachment)
        self._is_held = form == "message" and (attachment.is_covered or not attachment.session)
        if self._is_held or (due := self.due) == NEVER or (now := time.monotonic()) < due:
            return
        room = self._most - sum(at > now - PAUSE_SECONDS for at in self._sent_at)
        if not room:
            self._paused_until = now + PAUSE_SECONDS
            return
        # Each host's newest comes first in a summary.
        ranked = [(-at, each) for q in self._waiting.values() for at, each in enumerate(q, -len(q))]
        texts = [each for _, each in ranked]
        if self._count > (1 if form == "message" else room):
            body = " | ".join(" ".join(each) for _, each in sorted(ranked))
            texts = [(f"[muxd] {self._count} notifications", fitted(body, _LONGEST_TEXT))]
            self._paused_until = now + PAUSE_SECONDS
        self._waiting.clear()
        self._count = 0
        for title, body in texts:
            self._sent_at.append(now)
            if form == "message":
                attachment.cover_last_row(f"{title} {body}")
                self._message_until = now + _MESSAGE_SECONDS
            elif form != "none":
                chosen = form_for(dict(os.environb)) if form == "auto" else form
                self._terminal.put(notification_sequence(chosen, title, body))
