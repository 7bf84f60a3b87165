"""What there is for one client to see.

`last` is a pane whose program has ended, once its final output is all that is left to show.
"""

from functools import partial

from muxd.model.alerts import rings_for
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.rules import sidebar_columns, status_rows
from muxd.pane.pane import Pane
from muxd.screen.style import TRUE_COLOR
from muxd.view.scene import Scene

# Options that change how a pane's own output looks.
_DRAWN_IN_FRAMES = (
    "window_style",
    "window_active_style",
    "pane_colours",
    "cursor_style",
    "cursor_colour",
)


def panes_in_view(
    registry: Registry, client: Client, scene: Scene, last: Pane | None
) -> list[Pane]:
    """The panes that the client's window shows, its popup, and any that a list previews."""
    if last:
        return [last]
    panes = list(filter(client.window.shows, client.window.members.values()))
    showing = (scene.overlay, *map(scene.covers.get, panes))
    others = [registry.panes.get(id) for each in showing if each for id in each.previewed()]
    others.append(client.popup.pane if client.popup else None)
    return panes + [pane for pane in dict.fromkeys(others) if pane and pane not in panes]


def direct_pane(
    registry: Registry, client: Client, scene: Scene, last: Pane | None, colors: int
) -> Pane | None:
    """The pane whose own bytes would give the terminal all that it should show, if any."""
    if client.takes_rows or (not last and _has_more_to_show(registry, client, scene)):
        return None
    pane = last or client.pane
    # A program's own bytes may hold any colour, and only frames can be given fewer.
    # They may also hold sequences that GNU screen lacks, such as the one that repeats a character.
    takes_all = colors == TRUE_COLOR and not client.terminal_type.startswith("screen")
    return pane if takes_all and pane.size == client.screen_size else None


def _has_more_to_show(registry: Registry, client: Client, scene: Scene) -> bool:
    """Bindings for the mouse or for extended keys count, since only frames ask for those."""
    session, config = client.session, registry.config
    if not session.is_simple or status_rows(config, session.options, simple=True):
        return True
    if any(map(client.window.shows, client.window.floats)):
        return True
    if scene.shown_hints or sidebar_columns(client, config):
        return True
    option = partial(registry.option, holder=client.pane)
    if any(option(name) not in ("", (), "default", "none") for name in _DRAWN_IN_FRAMES):
        return True
    if config.needs_extended_keys or not rings_for(registry, client.window):
        return True
    wants_mouse = config.binds_the_mouse and config.option("mouse", session.options)
    return bool(wants_mouse or client.popup or scene.hides(client.pane))


def wants_theme(registry: Registry, panes: list[Pane]) -> bool:
    """Whether the terminal should report changes of theme. In tmux, hooks and formats go by it."""
    is_asked = any(not pane.screen.is_lent and pane.screen.modes.reports_theme for pane in panes)
    return is_asked or bool(registry.option("tmux"))
