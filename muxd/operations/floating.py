"""Operations on floating panes. Those that place one, or tile it, take a popup too."""

from collections.abc import Iterator
from contextlib import contextmanager

from muxd.model.floating import Floating, Modality
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import arranging, closing, creating, viewing
from muxd.operations.arranging import Placement
from muxd.pane.pane import Pane
from muxproto.wire.errors import NotFound, Refused

# A new pane that would lie exactly on another goes this far right and down, so that both show.
_CASCADE = (4, 2)


def named(session: Session, name: str) -> Pane | None:
    """Of several, as when a window has brought one along, that in view or on top comes first."""
    windows = (session.current, *session.windows)
    floats = (pane for window in windows for pane in reversed(window.floats))
    return next((pane for pane in floats if pane.options.get("pane_name") == name), None)


def cascaded(window: WindowLink, floating: Floating) -> Floating:
    """For a new floating pane that was given no place of its own."""
    shown = (each for each in window.floats.values() if not each.is_hidden)
    corners = {each.outer(window.size)[:2] for each in shown}
    x, y, _, _ = floating.outer(window.size)
    for step in range(1, len(corners) + 1):
        if floating.outer(window.size)[:2] in corners:
            floating = floating.moved(x + step * _CASCADE[0], y + step * _CASCADE[1])
    return floating


def change(registry: Registry, pane: Pane, floating: Floating) -> None:
    """Give a pane that floats another place or frame. One that has closed is left alone."""
    if pane.id not in registry.panes:
        return
    with registry.changing(registry.session_of(pane)):
        if (client := registry.popups.get(pane)) and client.popup:
            client.popup = client.popup._replace(floating=floating)
        elif pane in (floats := registry.windows[pane].floats):
            floats[pane] = floating


def set_modality(registry: Registry, client: Client, modality: Modality) -> None:
    if client.popup:
        with registry.changing(client.session):
            client.popup = client.popup._replace(modality=modality)


def move_by(registry: Registry, pane: Pane, cols: int, rows: int) -> None:
    """Right and down, as far as its window goes."""
    window = registry.windows[pane]
    if (floating := window.floats.get(pane)) is None:
        raise Refused(f"{pane.id} is tiled: 'float-pane' floats it, and 'swap' moves it as it is")
    x, y, _, _ = floating.outer(window.size)
    x, y, _, _ = floating.moved(x + cols, y + rows).outer(window.size)
    change(registry, pane, floating.moved(x, y))


def show(registry: Registry, pane: Pane, window: WindowLink) -> None:
    """On top of this window, to which it moves if need be. The focus stays where it is."""
    source = registry.windows[pane]
    with registry.changing(source.session, window.session):
        if pane not in window:
            registry.carry(pane, source.contents, window)
            window.session.focus_history.forget(pane)  # or this window would become current
        window.floats[pane] = window.floats[pane]._replace(session=window.session.number)
        if window.zoomed in window.floats and window.zoomed is not pane:
            window.zoomed = None
        window.bring_forward(pane)


def hide(registry: Registry, pane: Pane) -> None:
    """It goes on running. Whoever had it focused goes back to their last pane in that window."""
    window = registry.windows[pane]
    with registry.changing(window.session):
        window.floats[pane] = window.floats[pane]._replace(is_hidden=True)
        if window.zoomed is pane:
            window.zoomed = None
        for link in window.links:
            # Its place in the history says which window is current, so another pane takes that.
            if pane in (history := link.session.focus_history).panes:
                if history.latest(link.__contains__) is pane:
                    history.put_after(link.focus, pane)
                history.forget(pane)
        window.shared_history.forget(pane)
        for client in registry.all_clients():
            client.focus_history.forget(pane)


def float_tiled(registry: Registry, pane: Pane, floating: Floating) -> None:
    window = registry.windows[pane]
    if not window.is_split:
        raise Refused(f"{pane.id} is the window's only tiled pane: 'float' opens one above it")
    with registry.changing(window.session):
        closing.lift(registry, pane)
        creating.place(registry, pane, window, floating)


def tile(registry: Registry, pane: Pane, placement: Placement | None = None) -> None:
    """Beside the tiled pane that last had the focus, by default along that one's longer side."""
    client = registry.popups.get(pane)
    window = client.window if client else registry.windows[pane]
    beside = client.pane if client and client.pane not in window.floats else window.tiled_focus
    # A cell is about twice as tall as it is wide.
    placement = placement or Placement(across=beside.size[0] > 2 * beside.size[1])
    arranging.room_beside(registry, beside, placement)
    with registry.changing(window.session):
        if client:
            client.popup = None
            del registry.popups[pane]
        else:
            closing.lift(registry, pane)
        arranging.put_beside(registry, pane, beside, placement)


def tile_popup(registry: Registry, client: Client, placement: Placement) -> None:
    if client.popup is None or client.popup.pane.has_ended:
        raise NotFound("no program runs in a popup there")
    with registry.changing():
        tile(registry, pane := client.popup.pane, placement)
        viewing.focus(registry, client, pane)


@contextmanager
def changing_windows(registry: Registry, client: Client | None) -> Iterator[None]:
    """The block takes the client to another window. A focused pane that follows keeps the focus."""
    focus = client.pane if client else None
    floating = client.window.floats.get(client.pane) if client and client.may_type else None
    with registry.changing():
        yield
        is_own = client and floating and floating.session == client.session.number
        if client and focus and floating and floating.follows and is_own:
            show(registry, focus, client.window)
            viewing.focus(registry, client, focus, client.window)
