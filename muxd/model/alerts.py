"""What a session's clients are alerted to: bells, activity, silences, and urgent panes."""

from collections.abc import Iterable

from muxd.model.objects import WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane


def is_alerted(registry: Registry, kind: str, window: WindowLink) -> bool:
    """`kind` is "activity", "bell" or "silence"."""
    place = "current" if window is window.session.current or window.is_in_view else "other"
    return registry.option(f"{kind}_action", window) in ("any", place)


def rings_for(registry: Registry, window: WindowLink) -> bool:
    """Whether a bell in this window is passed on as it is. In tmux, only a monitored one is."""
    is_heard = registry.option("monitor_bell", window) or not registry.option("tmux")
    is_shown_instead = registry.option("visual_bell", window) == "on"
    return is_heard and is_alerted(registry, "bell", window) and not is_shown_instead


def most_urgent(panes: Iterable[Pane]) -> Pane:
    return min(panes, key=lambda pane: pane.status.rank)
