"""What the ways of sending images have in common.

A frame's text goes out at once, with whatever it takes to remove or move the images that the
terminal has. Pixels follow from a task of their own, a little at a time, so that an echo is never
far behind them. That task always works from the latest frame, so a video skips what a link cannot
carry. Until a new image has arrived, the one that it replaces stays in its place.
"""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import trio

from muxd.base.image_file import Box, Pixels
from muxd.base.log import surviving
from muxd.screen.answers import Appearance
from muxd.screen.line import DEFAULT_CELL
from muxd.screen.placed_image import ScaledImage
from muxd.view.client_terminal import ClientTerminal
from muxd.view.frame import Frame


class Geometry(NamedTuple):
    """Where an image is. An image that has another's geometry is taken for its next frame."""

    x: int
    y: int
    target: Box
    z: int


def geometry_of(scaled: ScaledImage, x: int, y: int) -> Geometry:
    return Geometry(x, y, scaled.target, scaled.z)


class Abilities(NamedTuple):
    """What decides how images are drawn for a terminal. A change takes a new painter."""

    protocol: str
    colors: int
    appearance: Appearance

    @property
    def cell(self) -> Pixels:
        return self.appearance.cell or DEFAULT_CELL


class Painter(ABC):
    """Paints frames that may have images, for one terminal. Its owner runs `run`.

    `frame` is what the terminal shows, or None while it shows no frame.
    """

    def __init__(self, terminal: ClientTerminal, abilities: Abilities) -> None:
        self.terminal = terminal
        self.abilities = abilities
        self.frame: Frame | None = None
        # A frame that no key is waiting for should not be painted before this.
        self.busy_until = -math.inf
        self._woken = trio.Event()
        self._running = trio.CancelScope()

    @abstractmethod
    def paint(self, old: Frame | None, new: Frame) -> bytes:
        """Like `canvas.paint`. The caller writes the result at once."""

    @abstractmethod
    def scrolled(self, frame: Frame, count: int) -> None:
        """So many rows have gone into the terminal's scrollback, images and all."""

    @abstractmethod
    def missing(self) -> int:
        """The cells whose images the terminal has yet to get."""

    @abstractmethod
    def make_way(self) -> None:
        """See `ImageWriter`, for this and the next two."""

    @abstractmethod
    def remove_all(self, leaves_screen: bool) -> bytes: ...

    @abstractmethod
    def forget_stored(self) -> None: ...

    @abstractmethod
    async def _send_next(self) -> bool:
        """Send one image, or part of one. Returns False if none is missing."""

    async def run(self) -> None:
        with self._running, surviving("the sending of images"):
            while True:
                self._woken = woken = trio.Event()
                if await self._send_next():
                    await trio.lowlevel.checkpoint()
                else:
                    await woken.wait()

    def stop(self) -> None:
        self._running.cancel()

    def wake(self) -> None:
        """There is a new frame, or more room on the link."""
        self._woken.set()

    async def _room(self) -> int:
        """Waits until some more of an image may be sent, and returns how many bytes."""
        await trio.lowlevel.checkpoint()
        while (room := self.terminal.pacer.room_for_images) <= 0:
            self._woken = trio.Event()
            await self._woken.wait()
        return room
