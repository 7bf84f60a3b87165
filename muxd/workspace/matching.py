"""Finds the parts of a plan that a running session has already, so that `up` adds only the rest."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from muxd.pane.pane import Pane
from muxd.session.model import Session, Window
from muxd.workspace.plan import PanePlan, SessionPlan, WindowPlan

Planned = TypeVar("Planned")
Live = TypeVar("Live")


class Present(NamedTuple):
    """Windows by their place in the plan, and panes by their keys there."""

    windows: dict[int, Window]
    panes: dict[int, Pane]


def present(plan: SessionPlan, session: Session) -> Present:
    """A pane that the plan does not know stands in for one that is missing from its window."""
    found = Present({}, {})
    for are_same in (_same_name, _share_a_pane, _same_index, _both_unnamed):
        _pair(found.windows, dict(enumerate(plan.windows)), session.windows, are_same)
    for at, window in found.windows.items():
        _pair(found.panes, plan.windows[at].panes, window.panes, _same_name_or_none)
    _pair(found.panes, plan.panes, session.panes(), _same_pane)
    for at, window in found.windows.items():
        _pair(found.panes, plan.windows[at].panes, window.panes, lambda *_: True)
    return found


def _pair(
    pairs: dict[int, Live],
    planned: Mapping[int, Planned],
    live: Iterable[Live],
    are_same: Callable[[Planned, Live], bool],
) -> None:
    taken = set(pairs.values())
    free = [each for each in dict.fromkeys(live) if each not in taken]
    for key in (key for key in planned if key not in pairs):
        if match := next((each for each in free if are_same(planned[key], each)), None):
            pairs[key] = match
            free.remove(match)


def _same_pane(plan: PanePlan, pane: Pane) -> bool:
    return plan.name == pane.options.get("pane_name")


def _same_name_or_none(plan: PanePlan, pane: Pane) -> bool:
    return plan.name == pane.options.get("pane_name", "")


def _same_name(plan: WindowPlan, window: Window) -> bool:
    return plan.name is not None and plan.name == window.name


def _share_a_pane(plan: WindowPlan, window: Window) -> bool:
    return any(_same_pane(each, pane) for pane in window.panes for each in plan.panes.values())


def _same_index(plan: WindowPlan, window: Window) -> bool:
    return plan.name is None and plan.index == window.index


def _both_unnamed(plan: WindowPlan, window: Window) -> bool:
    return plan.name is window.name is None
