"""A pane's sieve, ring and screen, with no PTY."""

import os
from functools import cache

from muxd.base.events import EventStream
from muxd.base.server_info import ServerInfo
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import creating
from muxd.pane.output import Output
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring, new_ring_file
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once
from muxd.settings import Config
from muxd.view.expansion import Formats
from muxd.view.format_context import FormatContext, World
from muxd.view.look import FrameLook
from muxd.view.pictures import Pictures
from muxd.view.scene import Scene


def new_ring(size):
    with open(new_ring_file(size), "rb") as file:
        return Ring(file.fileno())


class OfflinePane:
    def __init__(self, cols=80, rows=24, history=10_000, ring=1 << 16):
        self.replies, self.noticed = [], []
        self.terminal = Terminal.blank(cols, rows)
        self.screen = Screen(self.terminal, history)
        self.screen.answer_through(self.replies.append)
        self.ring = new_ring(ring)
        self.output = Output(self.ring, self.screen, lambda _: None, self.noticed.append)

    def print(self, data):
        """In reads of the size that a PTY gives."""
        data = os.fsencode(data)
        for start in range(0, len(data), 4096):
            self.output.take(data[start : start + 4096])
            self.output.finish_jobs()
        return self

    @property
    def in_ring(self):
        return self.ring.read(self.ring.start, self.ring.end)

    @property
    def rows(self):
        return [line.text().rstrip() for line in self.terminal.screen()]

    def repaint(self, history=ALL):
        rows, rest = at_once(self.screen.frozen(history).painted(history))
        return b"".join(rows) + rest


def new_world(registry, **scenes):
    """What formats see of a model that has no server."""
    info = ServerInfo("socket", "instance", 0.0, True, False, None, None, False, [], False)
    world = World(registry, info)
    world.scenes |= scenes
    return world


def new_pane(number):
    return Pane(
        number, Program(0, "", None, 0), new_ring(4096), Screen.blank(12, 4, 100), EventStream()
    )


@cache
def _look():
    """What a mode draws itself with, under the default options. No hint covers its text."""
    registry, scene, pane = Registry(Config({"hints": False}), EventStream()), Scene(), new_pane(0)
    client = Client("1", creating.create(registry, "main", pane).current, pane, pane.size)
    world = new_world(registry, **{client.id: scene})
    place = FormatContext(world, client.window, pane, client)
    return FrameLook(Formats(world, jobs=None), place, scene, Pictures())


def picture_of(mode, size):
    look = _look()
    look.scene.covers[look.client.pane] = mode
    return mode.picture(size, look)
