"""The sessions from before a reboot that nobody has restored yet, by name."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import TypeVar

from muxd.features.workspaces.plans.plan import SessionPlan

OLD = "~old"
_OLDER = "~older"
Key = TypeVar("Key")


def set_aside(dormant: dict[str, SessionPlan], name: str, running: Container[str]) -> str:
    """A new session has taken the name, so `attach` must no longer lead to the saved one.

    A script may do that after every boot. So of those set aside before, the largest stays.
    Returns its new name.
    """
    earlier = [dormant.pop(key) for key, plan in list(dormant.items()) if plan.was_named == name]
    kept = [dormant.pop(name), *sorted(earlier, key=lambda plan: -len(plan.panes))]
    names = []
    for ending, plan in zip((OLD, _OLDER), kept, strict=False):
        new = name + ending
        while new in running or new in dormant:
            new += ending
        dormant[new] = replace(plan, name=new, was_named=name)
        names.append(new)
    return names[0]


def follow_window(plans: dict[Key, SessionPlan], old_id: str, new_id: str) -> None:
    """Gives a restored window its new id in every plan that lists it."""
    for key, plan in plans.items():
        if any(window.id == old_id for window in plan.windows):
            windows = (replace(w, id=new_id) if w.id == old_id else w for w in plan.windows)
            plans[key] = replace(plan, windows=tuple(windows))


def traces(plans: Iterable[SessionPlan]) -> set[object]:
    """Every name, path, command and option in the plans. When one goes, older saves are purged."""
    found: set[object] = set()
    for plan in plans:
        found |= {plan.name, plan.directory, *plan.options.items()}
        for window in plan.windows:
            found |= {window.name, *window.options.items()}
        for pane in plan.panes.values():
            found |= {pane.command, pane.shell, pane.directory, pane.name, pane.title}
            found |= pane.options.items()
    return found - {"", (), None}
