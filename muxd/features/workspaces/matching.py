"""Finds the parts of a plan that a running session has already, so that `up` adds only the rest."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from muxd.features.workspaces.plans.commands import shown
from muxd.features.workspaces.plans.plan import PanePlan, SessionPlan, WindowPlan
from muxd.model.objects import Session, WindowLink
from muxd.pane.pane import Pane

Planned = TypeVar("Planned")
Live = TypeVar("Live")


class Present(NamedTuple):
    """Windows by their place in the plan, and panes by their keys there."""

    windows: dict[int, WindowLink]
    panes: dict[int, Pane]


def present(plan: SessionPlan, session: Session) -> Present:
    """A pane that the plan does not know stands in for one that is missing from its window."""
    found = Present({}, {})
    for are_same in (_same_name, _share_a_pane, _same_index, _both_plain):
        _pair(found.windows, dict(enumerate(plan.windows)), session.windows, are_same)
    for at, window in found.windows.items():
        wanted = plan.windows[at]
        _pair(found.panes, _tiled(wanted), window.tiled, _same_name_or_none)
        floats = {key: wanted.panes[key] for key in wanted.floats}
        _pair(found.panes, floats, window.floats, _same_name_or_none)
    _pair(found.panes, plan.panes, session.panes(), _same_pane)
    for stands_in in (_same_program, lambda *_: True):
        for at, window in found.windows.items():
            _pair(found.panes, _tiled(plan.windows[at]), window.tiled, stands_in)
    for at, window in found.windows.items():  # a plain shell that the user has floated since
        _pair(found.panes, _tiled(plan.windows[at]), window.floats, _same_name_or_none)
    return found


def _tiled(plan: WindowPlan) -> dict[int, PanePlan]:
    return {key: pane for key, pane in plan.panes.items() if key not in plan.floats}


def stand_ins(plan: SessionPlan, found: Present) -> dict[Pane, str]:
    """The panes that are in the place of a command that they were not started for."""
    pairs = ((plan.panes[key], pane) for key, pane in found.panes.items())
    return {
        pane: shown(each.command)
        for each, pane in pairs
        if each.command and not _same_pane(each, pane)
    }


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


def _same_program(plan: PanePlan, pane: Pane) -> bool:
    """Compares first words only, since the command may have been edited, or typed by hand."""
    first_words = [*str(pane.options.get("pane_name", "")).split()[:1], pane.command]
    return any(word in first_words for word in shown(plan.command).split()[:1])


def _same_name_or_none(plan: PanePlan, pane: Pane) -> bool:
    return plan.name == pane.options.get("pane_name", "")


def _same_name(plan: WindowPlan, window: WindowLink) -> bool:
    return plan.name is not None and plan.name == window.name


def _share_a_pane(plan: WindowPlan, window: WindowLink) -> bool:
    pairs = ((each, pane) for pane in window.tiled for each in _tiled(plan).values())
    may_be_edited = plan.name == window.name
    return any(_same_pane(*pair) or (may_be_edited and _same_program(*pair)) for pair in pairs)


def _same_index(plan: WindowPlan, window: WindowLink) -> bool:
    return plan.name is None and plan.index == window.index


def _both_plain(plan: WindowPlan, window: WindowLink) -> bool:
    return plan.name is window.name is None and not any(each.name for each in _tiled(plan).values())
