"""What the options let a program's output do."""

from typing import Any

from muxd.model.registry import Registry
from muxd.operations import arranging, configuring
from muxd.pane.events import NameAsked
from muxproto.text import printable

# As long as a name that a user gives may be.
_MAX_NAME = 1024


def option_of(registry: Registry, pane_id: str, name: str) -> Any:
    """The pane goes by its id, so that it can hold this function and still be freed."""
    return registry.option(name, registry.panes.get(pane_id))


def allows(registry: Registry, pane_id: str, names: tuple[str, ...]) -> bool:
    values = {name: option_of(registry, pane_id, name) for name in names}
    window = registry.window_of(pane_id)
    is_unseen = (
        "allow_passthrough" in values
        and window
        and (not (window.is_in_view and window.shows(registry.panes[pane_id])))
    )
    if values.get("allow_passthrough") == "on" and is_unseen:
        return False
    # tmux's `set-clipboard external` is for the user's own copies, and for what is passed through.
    if names == ("set_clipboard",) and registry.option("tmux"):
        return bool(values["set_clipboard"] and registry.option("clipboard_to_buffer"))
    return all(value not in (False, "off") for value in values.values())


def corner_of(registry: Registry, pane_id: str) -> tuple[int, int]:
    """As `pane_left` and `pane_top` give it."""
    window = registry.window_of(pane_id)
    if window is None or window.zoomed is registry.panes[pane_id]:
        return 0, 0
    return window.rects[registry.panes[pane_id]][:2]


def name_window(registry: Registry, event: NameAsked) -> None:
    if window := registry.window_of(event.pane):
        with registry.changing():
            arranging.rename(registry, window, printable(event.name)[:_MAX_NAME] or None)
            configuring.set_option(registry, "automatic_rename", not event.name, window)
