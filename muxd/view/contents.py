"""What there is for one client to see."""

from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.rules import status_rows
from muxd.pane.pane import Pane
from muxd.view.scene import Scene


def panes_in_view(registry: Registry, client: Client, scene: Scene) -> list[Pane]:
    """Those of its window, its popup, and one that a dialog previews."""
    panes = list(client.window.members.values())
    previewed = registry.panes.get(scene.overlay.previewed()) if scene.overlay else None
    others = (previewed, client.popup.pane if client.popup else None)
    return panes + [pane for pane in others if pane and pane not in panes]


def has_more_to_show(registry: Registry, client: Client, scene: Scene) -> bool:
    """Whether the client must be shown more than its one pane.

    Bindings for the mouse count, since only frames ask for its reports.
    """
    session, config = client.session, registry.config
    if not session.is_simple or status_rows(config, session.options, simple=True):
        return True
    wants_mouse = config.binds_the_mouse and config.option("mouse", session.options)
    return bool(wants_mouse or client.popup or scene.hides(client.pane))
