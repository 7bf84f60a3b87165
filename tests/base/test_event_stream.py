"""The order in which subscribers hear events, and what one of them can do to the others."""

from typing import NamedTuple

from harness.offline import new_ring

from muxd.base import log
from muxd.base.events import EventStream
from muxd.model.events import PaneClosed, PaneCreated
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import arranging, closing, creating, viewing
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.screen.screen import Screen
from muxd.settings import Config


class Count(NamedTuple):
    number: int


def test_a_subscriber_that_fails_is_logged_and_the_others_still_hear(monkeypatch):
    stream, heard, logged = EventStream(), [], []
    monkeypatch.setattr(log, "write", logged.append)
    stream.subscribe(Count, lambda event: 1 / event.number)
    stream.subscribe(Count, heard.append)
    stream.announce(Count(0))
    stream.announce(Count(1))
    assert heard == [Count(0), Count(1)]
    assert b"a subscriber to Count failed" in logged[0] and b"ZeroDivisionError" in logged[-1]


def test_what_a_subscriber_announces_waits_its_turn():
    stream, heard = EventStream(), []
    stream.subscribe(Count, lambda event: event.number and stream.announce(Count(event.number - 1)))
    with stream.subscribed(Count, heard.append):
        stream.announce(Count(2))
    stream.announce(Count(5))
    assert heard == [Count(2), Count(1), Count(0)]


def test_subscribers_see_only_a_consistent_model():
    registry, seen = Registry(Config({"status": "off"}), EventStream()), []

    def pane(number):
        screen = Screen.blank(21, 4, 0)
        return Pane(number, Program(0, "", None), new_ring(64), screen, registry.events)

    first, second = pane(0), pane(1)
    client = Client("c", creating.create(registry, "main", first).current, first, (21, 4))
    viewing.join(registry, client)
    for kind in (PaneCreated, PaneClosed):
        registry.events.subscribe(
            kind, lambda _: seen.append((client.pane.id, [p.size for p in client.window.panes]))
        )
    arranging.put_beside(registry, second, first, arranging.Placement(across=True))
    closing.close(registry, first)
    assert seen == [("%0", [(10, 3), (10, 3)]), ("%1", [(21, 4)])]
