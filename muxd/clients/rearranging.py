"""Carries out the actions of a client's input that change the focus or the layout."""

from muxd.input.actions import FocusReported, MoveDivider, MoveFocus, PlaceFloat
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.operations import arranging, floating, viewing


def rearrange(
    registry: Registry, client: Client, action: MoveFocus | MoveDivider | PlaceFloat | FocusReported
) -> None:
    match action:
        case MoveFocus(pane, is_for_its_window):
            with floating.changing_windows(registry, client if is_for_its_window else None):
                viewing.focus(registry, client, pane)
        case MoveDivider(divider, cells):
            arranging.move_divider(registry, client.window, divider, cells)
        case PlaceFloat(pane, place) if client.may_type:
            floating.change(registry, pane, place)
        case FocusReported(has_focus):
            viewing.report_focus(registry, client, has_focus)
