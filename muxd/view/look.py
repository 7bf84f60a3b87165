"""Gives the layers of a frame, and its dialogs and modes, the options and other panes' screens."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from muxd.formats.inert import inert
from muxd.formats.styles import color_of, restyled, with_given_colors
from muxd.model.objects import Client
from muxd.model.rules import status_rows
from muxd.pane.pane import Pane
from muxd.screen.style import PLAIN, Style
from muxd.settings import Config
from muxd.view.expansion import FormatExpansion, Formats
from muxd.view.format_context import FormatContext
from muxd.view.frame import Picture
from muxd.view.pictures import Pictures
from muxd.view.scene import Scene
from muxproto.wire.errors import MuxError


class FrameLook(NamedTuple):
    """Serves one frame of one client. Options and formats are read for the `place`."""

    formats: Formats
    place: FormatContext
    scene: Scene
    pictures: Pictures

    def at(self, pane: Pane) -> "FrameLook":
        """For a pane of the same window. A popup has the options of the pane beneath it."""
        place = self.place
        return self._replace(place=place.at(place.window, pane)) if pane in place.window else self

    @property
    def client(self) -> Client:
        assert self.place.client
        return self.place.client

    @property
    def status_rows(self) -> int:
        session = self.place.session
        return status_rows(self.place.world.registry.config, session.options, session.is_simple)

    @property
    def config(self) -> Config:
        return self.place.world.registry.config

    def option(self, name: str) -> Any:
        return self.place.option(name)

    def color(self, option: str) -> int:
        return color_of(self.place.color(option))

    def style(self, option: str, colors: str = "") -> Style:
        return with_given_colors(restyled(PLAIN, self.expand(self.option(option))), colors)

    def expand(self, text: str, extra: Mapping[str, str] | None = None) -> str:
        if "#" not in text:
            return text
        expansion = FormatExpansion(self.formats)
        try:
            return expansion.expand(text, self.place, extra)
        except MuxError as error:
            return inert(f"[{error}]")
        finally:
            self.changes_at(expansion.due)

    def changes_at(self, when: float) -> None:
        self.scene.due = min(self.scene.due, when)

    def screen_of(self, pane_id: str) -> Picture:
        pane = self.place.world.registry.panes.get(pane_id)
        return self.pictures.of(pane) if pane and not pane.screen.is_lent else Picture([])
