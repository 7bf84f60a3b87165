"""Notifications for a user who is attached to another host, and whose muxctl asks for them.

Each of the user's machines has a feed, which all its terminals share, so it is told of a thing
once. What a muxctl has been given stays in the feed until its next request shows that it arrived.
"""

import os
import time
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_WAITING = 100
# What one muxctl has not confirmed after this long is given to another on its machine.
LEASE_SECONDS = 10.0
# A machine that has not asked for this long gets only what nobody else has been shown.
_FORGOTTEN_SECONDS = 15 * 60
_MOST_MACHINES = 16


class Notification(NamedTuple):
    """As it is shown: the title starts with its source. `pane` is an id, or empty."""

    kind: str
    pane: str
    title: str
    body: str


def without(notifications: list[Notification], gone: list[Notification]) -> list[Notification]:
    """By identity, since a pane may send the same words twice."""
    ids = set(map(id, gone))
    return [each for each in notifications if id(each) not in ids]


@dataclass
class Feed:
    """`given` went to the muxctl `holder`, with the `receipt` that it is to bring back."""

    queue: list[Notification]
    asked_at: float = 0.0
    given: list[Notification] = field(default_factory=list)
    holder: str = ""
    receipt: str = ""
    given_at: float = 0.0

    def confirm(self, receipt: str) -> list[Notification]:
        """Returns those that are now known to have arrived."""
        if receipt != self.receipt:
            return []
        arrived, self.given = self.given, []
        self.queue = without(self.queue, arrived)
        return arrived

    def is_open_to(self, caller: str) -> bool:
        has_lapsed = time.monotonic() > self.given_at + LEASE_SECONDS
        return not self.given or self.holder == caller or has_lapsed

    def give(self, caller: str) -> str:
        """All of the queue is now `given`. Returns the receipt."""
        self.given = list(self.queue)
        self.holder = caller
        self.given_at = time.monotonic()
        self.receipt = os.urandom(8).hex()
        return self.receipt


class Feeds:
    """The feeds, by their machines' names."""

    def __init__(self) -> None:
        self._feeds: dict[str, Feed] = {}

    def of(self, machine: str, waiting: list[Notification]) -> Feed:
        """A new one starts with the notifications that are `waiting` for a client."""
        now = time.monotonic()
        feeds = [
            each for each in self._feeds.items() if each[1].asked_at > now - _FORGOTTEN_SECONDS
        ]
        self._feeds = dict(sorted(feeds, key=lambda each: each[1].asked_at)[-_MOST_MACHINES:])
        feed = self._feeds.setdefault(machine, Feed(list(waiting)))
        feed.asked_at = now
        return feed

    def add(self, notification: Notification, but_for: str | None) -> None:
        """`but_for` is a machine that is told through an attached client."""
        for machine in self._feeds.keys() - {but_for}:
            self.add_for(machine, notification)

    def add_for(self, machine: str, notification: Notification) -> None:
        if feed := self._feeds.get(machine):
            feed.queue = [*feed.queue, notification][-MAX_WAITING:]

    def remove(self, machine: str, shown: list[Notification]) -> None:
        if feed := self._feeds.get(machine):
            feed.queue = without(feed.queue, shown)
