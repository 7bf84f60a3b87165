"""Paints a display's frames, and starts the right painter if they have images, or go as rows."""

import math
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.screen.answers import Appearance
from muxd.view import canvas
from muxd.view.client_terminal import ClientTerminal
from muxd.view.frame import Frame
from muxd.view.terminal_kinds import image_protocol_of

if TYPE_CHECKING:
    from muxd.view.images.painter import Abilities, Painter

# A terminal has this long to say what it can show, before it is sent half blocks.
_ANSWER_SECONDS = 1.0


class ImageOutput:
    """`start_soon` is set by the display, whose task the painter's is a child of.

    `due` is when images stop waiting for the terminal to say what it can show, if any are.
    """

    def __init__(
        self, registry: Registry, client: Client, terminal: ClientTerminal, colors: int
    ) -> None:
        self._registry = registry
        self._client = client
        self._terminal = terminal
        self._colors = colors
        self._answers_by = time.monotonic() + _ANSWER_SECONDS
        self.due = math.inf
        self.start_soon: Callable[[Callable[[], Awaitable[None]]], None] = lambda _: None
        self.painter: Painter | None = None

    def is_outdated(self) -> bool:
        """Whether the terminal's images were drawn for another font, or in another protocol."""
        return self.painter is not None and self.painter.abilities != self._abilities()

    def stop(self) -> None:
        """The terminal's next reset then deletes the images that it has."""
        if self.painter:
            self.painter.make_way()
            self.painter.stop()
        self.painter = self._terminal.images = None

    def paint(self, old: Frame | None, new: Frame) -> bytes:
        """Like `canvas.paint`."""
        if self._client.takes_rows and self.painter is None:
            self._start_for_rows()
        elif new.images and self.painter is None:
            if self._client.appearance or time.monotonic() >= self._answers_by:
                self._start()
            else:
                self.due = self._answers_by
        if self.painter is None:
            return canvas.paint(old, new, self._colors)
        return self.painter.paint(old, new)

    def _start(self) -> None:
        from muxd.view.images.inline import InlinePainter
        from muxd.view.images.kitty import KittyPainter

        abilities = self._abilities()
        kind = KittyPainter if abilities.protocol == "kitty" else InlinePainter
        self.painter = self._terminal.images = kind(self._terminal, abilities)
        self.start_soon(self.painter.run)

    def _start_for_rows(self) -> None:
        from muxd.view.rows.painter import RowsPainter
        from muxd.view.rows.terminal import RowsTerminal

        assert isinstance(self._terminal, RowsTerminal)
        self.painter = RowsPainter(self._terminal, self._abilities(), self._client)
        self.start_soon(self.painter.run)

    def _abilities(self) -> "Abilities":
        from muxd.view.images.painter import Abilities

        protocol = image_protocol_of(self._client, self._registry.config)
        return Abilities(protocol, self._colors, self._client.appearance or Appearance())
