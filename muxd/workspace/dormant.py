"""The sessions from before a reboot that nobody has restored yet, by name."""

from collections.abc import Container
from dataclasses import replace

from muxd.workspace.plan import SessionPlan

OLD, _OLDER = "~old", "~older"


def set_aside(dormant: dict[str, SessionPlan], name: str, running: Container[str]) -> None:
    """A new session has taken the name, so `attach` must no longer lead to the saved one.

    A script may do that after every boot. So of those set aside before, the largest stays.
    """
    earlier = [dormant.pop(key) for key, plan in list(dormant.items()) if plan.was_named == name]
    kept = [dormant.pop(name), *sorted(earlier, key=lambda plan: -len(plan.panes))]
    for ending, plan in zip((OLD, _OLDER), kept, strict=False):
        new = name + ending
        while new in running or new in dormant:
            new += ending
        dormant[new] = replace(plan, name=new, was_named=name)


def follow_window(dormant: dict[str, SessionPlan], old_id: str, new_id: str) -> None:
    """A window has been restored, and those that list it too must find it there."""
    for name, plan in dormant.items():
        if any(window.id == old_id for window in plan.windows):
            windows = (replace(w, id=new_id) if w.id == old_id else w for w in plan.windows)
            dormant[name] = replace(plan, windows=tuple(windows))
