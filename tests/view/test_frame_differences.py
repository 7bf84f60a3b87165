"""Whatever happens to a session, a terminal that was sent differences shows a fresh paint."""

import math
import os
import random
from contextlib import suppress
from itertools import count
from unittest.mock import Mock

import pytest
from harness import Emulator, streams
from harness.offline import OfflinePane, new_world

from muxd.base.events import EventStream
from muxd.input.numbers import PaneNumbers
from muxd.model.floating import Floating
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import arranging, closing, creating, floating, viewing
from muxd.pane.program import Origin
from muxd.pane.status import Status
from muxd.screen.style import TRUE_COLOR
from muxd.settings import Config
from muxd.view import canvas
from muxd.view.client_terminal import ClientTerminal
from muxd.view.composed import Composer
from muxd.view.expansion import Formats
from muxd.view.frame_scheduler import FrameScheduler
from muxd.view.scene import Scene, StatusMessage
from muxproto.commands.table.common import STATES
from muxproto.wire.errors import Refused


class StandIn(OfflinePane):
    """As much of a pane as the registry and the composer use."""

    def __init__(self, number):
        super().__init__(30, 10, history=100)
        self.number, self.id, self.size = number, f"%{number}", (30, 10)
        self.command, self.origin, self.options = "日本", Origin(), {}
        self.reader = Mock(is_drained=True)
        self.printed_at, self.status = 0.0, Status(STATES[number % len(STATES)])

    def report_focus(self, focused):
        pass

    def resize(self, cols, rows, as_in_tmux=False):
        if self.size != (cols, rows):
            self.size = (cols, rows)
            self.screen.resize(cols, rows)


def change(rng, registry, client, scene, panes):
    """One thing that a program, this user or another one might do."""
    window, everyone = client.window, list(client.session.panes())
    pane, across = rng.choice(window.panes), rng.random() < 0.5
    match rng.randrange(26):
        case 0 | 1:
            size = rng.choice([None, "1", "7", "90%"])
            placement = arranging.Placement(across, rng.random() < 0.3, rng.random() < 0.3, size)
            arranging.room_beside(registry, pane, placement)
            arranging.put_beside(registry, next(panes), pane, placement)
        case 2 if len(everyone) > 2:
            closing.close(registry, pane)
        case 3:
            arranging.swap(registry, pane, rng.choice(everyone))
        case 4:
            arranging.apply_preset(registry, window, None)
        case 5:
            arranging.move_border(
                registry, registry.windows[pane], pane, int(across), rng.randint(-5, 5)
            )
        case 6:
            arranging.toggle_zoom(registry, window.zoomed or pane)
        case 7:
            viewing.focus(registry, client, rng.choice(everyone))
        case 8:
            arranging.break_out(registry, registry.windows[pane], pane)
        case 9:
            size = rng.choice((None, (rng.randint(1, 50), rng.randint(1, 16))))
            arranging.pin(registry, window, size, None)
        case 10:
            scene.notify(rng.choice((None, None, StatusMessage("a 日本 message"))))
            scene.show(PaneNumbers(math.inf, None) if across else None)
        case 11 | 12:
            size = f"{rng.randint(1, 30)}x{rng.randint(1, 100)}%"
            place = Floating(size, (rng.randrange(30), rng.randrange(10)), follows=across)
            with registry.changing():
                creating.place(registry, new := next(panes), window, place)
                viewing.focus(registry, client, new)
        case 13 if pane in window.floats:
            rng.choice((floating.hide, floating.tile))(registry, pane)
        case 14 if pane not in window.floats:
            floating.float_tiled(registry, pane, Floating())
        case _:
            cols, rows = pane.size
            pane.print(streams.stream(rng, streams.common, max(cols, 2), rows, 12))


def check_model(registry, client):
    assert client.window.shows(client.pane)
    assert {*registry.windows} == {*client.session.panes()}
    for window in client.session.windows:
        assert sorted(pane.number for pane in window.panes) == sorted(window.members)
        assert window.rects.keys() == {*window.panes}
        assert all(registry.windows[pane] is window for pane in window.panes)


def appearance(emulator):
    cursor = emulator.cursor.x, emulator.cursor.y, emulator.cursor.hidden
    return emulator.rows, emulator.cells(), cursor, emulator.title, emulator.modes()


def one_client(size, panes):
    registry, scene, first = Registry(Config(), EventStream()), Scene(), next(panes)
    registry.closed = Mock(keep=lambda *_: (None, None))
    client = Client("1", creating.create(registry, "main", first).current, first, size)
    viewing.join(registry, client)
    formats = Formats(new_world(registry, **{client.id: scene}), jobs=None)
    return registry, client, scene, formats


@pytest.mark.parametrize("seed", range(6))
def test_differences_add_up_to_a_fresh_paint(seed):
    rng, panes = random.Random(seed), map(StandIn, count())
    size, colors = (rng.randint(12, 40), rng.randint(5, 12)), rng.choice((TRUE_COLOR, 256, 16))
    registry, client, scene, formats = one_client(size, panes)
    composer, running, old = Composer(formats, client, scene, colors), Emulator(*size), None
    for step in range(80):
        with suppress(Refused):
            change(rng, registry, client, scene, panes)
        check_model(registry, client)
        frame = composer.compose(size)
        assert len(frame.rows) == size[1]
        for row in frame.rows:
            assert [x for p in row for x in range(p.x, p.x + p.width)] == list(range(size[0]))
        running.feed(canvas.paint(old, frame, colors))
        fresh = Emulator(*size)
        fresh.feed(canvas.paint(None, frame, colors))
        assert appearance(running) == appearance(fresh), f"step {step}"
        assert canvas.paint(frame, composer.compose(size), colors) == b""
        old = frame


class Viewer:
    """A scheduler whose terminal takes everything at once."""

    def __init__(self, size, formats, client, scene):
        self.emulator, self.sent, self._size = Emulator(*size), [], size
        self._terminal = ClientTerminal(self._take)
        self.frames = FrameScheduler(formats, client, scene, self._terminal, TRUE_COLOR)

    def _take(self, message):
        self.sent.append(message.data)
        self.emulator.feed(message.data)
        self._terminal.pacer.acknowledged(len(message.data))

    def whole_frame(self):
        self.frames.rearrange()
        self.frames._not_before = 0
        self.frames.send(self._size)

    def key_answered_with(self, pane, output):
        self.sent.clear()
        self.frames.expect_answer(pane)
        self.frames.echo(output)
        pane.print(output)
        self.frames.answer(pane)


@pytest.mark.parametrize("seed", range(6))
def test_answers_to_keys_add_up_to_a_fresh_paint(seed):
    rng, panes, size, answered = random.Random(seed), map(StandIn, count()), (40, 12), 0
    registry, client, scene, formats = one_client(size, panes)
    running = Viewer(size, formats, client, scene)
    # While something covers the pane no key is answered at once, and that may last a while.
    for step in range(400):
        if step >= 50 and answered > 20:
            break
        with suppress(Refused):
            change(rng, registry, client, scene, panes)
        running.whole_frame()
        for _ in range(4):
            cols, rows = client.pane.size
            other = os.fsencode(streams.stream(rng, streams.common, max(cols, 2), rows, 2))
            running.key_answered_with(client.pane, rng.choice((b"a", b" ", b"bcd", b"\b", other)))
            answered += bool(running.sent)
        running.whole_frame()
        fresh = Emulator(*size)
        fresh.feed(canvas.paint(None, running.frames.shown, TRUE_COLOR))
        assert appearance(running.emulator)[:3] == appearance(fresh)[:3], f"step {step}"
    assert answered > 20


def test_an_echo_is_sent_as_it_is_and_a_page_needs_no_frame():
    panes, size = map(StandIn, count()), (40, 12)
    registry, client, scene, formats = one_client(size, panes)
    arranging.put_beside(registry, next(panes), client.pane, arranging.Placement(True))
    viewer = Viewer(size, formats, client, scene)
    client.pane.print("\x1b[32m$\x1b[m ")
    viewer.whole_frame()
    viewer.key_answered_with(client.pane, b"l")
    assert viewer.sent == [b"l"]
    viewer.key_answered_with(client.pane, b"\r\n\x1b[31mone\r\ntwo")
    assert [row[:3] for row in viewer.emulator.rows[1:4]] == ["$ l", "one", "two"]
    # In colour, the character's own bytes would be wrong.
    viewer.key_answered_with(client.pane, b"s")
    assert len(viewer.sent) == 1 and b"\x1b[0;31mtwos" in viewer.sent[0]


def test_an_echo_in_a_floating_pane_is_sent_as_it_is():
    panes, size = map(StandIn, count()), (40, 12)
    registry, client, scene, formats = one_client(size, panes)
    client.pane.print("beneath " * 50)
    with registry.changing():
        creating.place(registry, pane := next(panes), client.window, Floating())
        viewing.focus(registry, client, pane)
    viewer = Viewer(size, formats, client, scene)
    viewer.whole_frame()
    viewer.key_answered_with(pane, b"l")
    assert viewer.sent == [b"l"] and "│l " in viewer.emulator.rows[2]


def test_an_echo_in_insert_mode_pushes_the_rest_of_the_row():
    panes, size = map(StandIn, count()), (40, 12)
    registry, client, scene, formats = one_client(size, panes)
    arranging.put_beside(registry, next(panes), client.pane, arranging.Placement(True))
    viewer = Viewer(size, formats, client, scene)
    client.pane.print("100\b\x1b[4h")
    viewer.whole_frame()
    viewer.key_answered_with(client.pane, b"0")
    assert viewer.emulator.rows[1].startswith("1000")
