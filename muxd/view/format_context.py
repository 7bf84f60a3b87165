"""What a format is about: the whole server, and one pane as one client sees it."""

from typing import Any, NamedTuple

from muxd.base.server_info import ServerInfo
from muxd.model.events import PaneModeChanged, PaneReleased
from muxd.model.layout import Rect
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane
from muxd.settings import DEFAULTS
from muxd.view.scene import Covers, Scene
from muxd.view.theme import themed
from muxproto.commands.option import AUTO
from muxproto.commands.options import EVERY_OPTION

HOLD_FORMATS = {
    name for name, option in EVERY_OPTION.items() if option.kind in ("format", "formats", "style")
}


class World:
    """The server's state that formats can read. `scenes` are by the id of their client.

    `covers` are the modes that belong to their panes, as tmux's do, and not to one client.
    """

    def __init__(self, registry: Registry, info: ServerInfo) -> None:
        self.registry = registry
        self.info = info
        self.scenes: dict[str, Scene] = {}
        # Where `muxctl web` serves the page, and how many guests each session has, by its id.
        self.web_url = ""
        self.guests: dict[str, int] = {}
        self.covers = Covers(self.cover_changed)
        registry.events.subscribe(PaneReleased, lambda event: self.covers.forget(event.pane))

    def cover_changed(self, pane: Pane) -> None:
        """Somebody has opened or closed a mode over this pane."""
        if pane.id in self.registry.panes:
            everyones = (self.covers, *(scene.covers for scene in self.scenes.values()))
            with self.registry.changing(self.registry.session_of(pane)):
                names = (covers[pane].name for covers in everyones if pane in covers)
                pane.is_browsed = any(name in ("copy-mode", "view-mode") for name in names)
                self.registry.events.announce(PaneModeChanged(pane.id))


class FormatContext(NamedTuple):
    """The pane that a format is about, in its window, and the client that it is for, if any."""

    world: World
    window: WindowLink
    pane: Pane
    client: Client | None

    @property
    def session(self) -> Session:
        return self.window.session

    @property
    def current_window(self) -> WindowLink:
        """Each client has its own. For a client in another session, it is the session's."""
        here = self.client and self.client.session is self.session
        return self.client.window if self.client and here else self.session.current

    @property
    def last_window(self) -> WindowLink | None:
        if self.client is None or self.session.shares_focus:
            return self.session.last_window
        return self.session.window_before(self.current_window, self.client.focus_history)

    @property
    def rect(self) -> Rect:
        return self.window.rect_of(self.pane)

    @property
    def slot(self) -> Rect:
        window = self.window
        return Rect(0, 0, *window.size) if self.pane is window.zoomed else window.slots[self.pane]

    def focus_in(self, window: WindowLink) -> Pane:
        return self.client.focus_in(window) if self.client else window.focus

    def at(self, window: WindowLink, pane: Pane | None = None) -> "FormatContext":
        return FormatContext(self.world, window, pane or self.focus_in(window), self.client)

    @property
    def is_for_a_guest(self) -> bool:
        return self.client is not None and self.client.grant.is_scoped

    def option(self, name: str) -> Any:
        """A guest gets muxd's own formats, since the owner's can show or run anything."""
        if name in HOLD_FORMATS and self.is_for_a_guest:
            return DEFAULTS.options[name]
        return self.world.registry.config.option(name, self.pane.options, *self.window.scopes)

    def color(self, name: str) -> str:
        """The value of an option that holds a colour, with the theme's in place of `auto`."""
        if (value := self.option(name)) != AUTO:
            return str(value)
        client = self.client
        scene = self.world.scenes.get(client.id) if client else None
        appearance = client.appearance if client else None
        return themed(name, self.option, appearance, scene.colors if scene else 0)

    def keys_for(self, line: str) -> str:
        """For a hint: what to press for this command line. Empty if hints are off."""
        config = self.world.registry.config
        has_keys = self.option("hints") and not (self.client and self.client.only_watches)
        return config.keys_for(line, self.session.options) if has_keys else ""
