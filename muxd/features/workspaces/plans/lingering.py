"""Puts panes that have gone back into a session's plan, in case the machine is shutting down."""

from collections.abc import Container, Set
from dataclasses import replace

from muxd.features.workspaces.plans.plan import SessionPlan, WindowPlan
from muxd.model import cells, layout
from muxd.model.cells import DOWN
from muxd.model.layout import Node


def with_lingering(
    now: SessionPlan | None, before: SessionPlan, lingering: Set[int]
) -> SessionPlan | None:
    """The plan `now`, which is None if the session has ended, with its lingering panes added.

    They come from the plan `before`, and keep their places if the layout is otherwise unchanged.
    """
    windows = list(now.windows if now else ())
    for old in (each for each in before.windows if lingering & each.panes.keys()):
        at = next((at for at, window in enumerate(windows) if window.id == old.id), None)
        if at is not None:
            windows[at] = _joined(windows[at], old, lingering)
            continue
        others = [replace(each, is_current=False) if old.is_current else each for each in windows]
        windows = _inserted(_only(old, lingering), others)
    return replace(now or before, windows=tuple(windows)) if windows else None


def _only(window: WindowPlan, kept: Set[int]) -> WindowPlan:
    panes = {key: pane for key, pane in window.panes.items() if key in kept}
    if len(panes) == len(window.panes):
        return window
    floats = {key: each for key, each in window.floats.items() if key in kept}
    if len(floats) < len(panes):
        tree = cells.only(window.tree, window.size, kept)
    else:
        tree = floats.popitem()[0]
    focus = window.focus if window.focus in panes else layout.leaves(tree)[0]
    return replace(window, tree=tree, panes=panes, floats=floats, focus=focus, zoomed=None)


def _joined(now: WindowPlan, before: WindowPlan, lingering: Set[int]) -> WindowPlan:
    gone = {key: pane for key, pane in before.panes.items() if key in lingering}
    floats = {key: each for key, each in before.floats.items() if key in gone} | now.floats
    now = replace(now, panes=now.panes | gone, floats=floats)
    tree, tiled = now.tree, set(layout.leaves(now.tree))
    if not (missing := [key for key in gone if key not in floats]):
        return now
    if tiled <= before.floats.keys():  # a floating pane has taken the place of the last tiled one
        floats = {key: before.floats[key] for key in tiled} | floats
        tree = cells.only(before.tree, before.size, missing)
        return replace(now, tree=tree, floats=floats, focus=_focus(now, before, gone))
    old = cells.only(before.tree, before.size, {*missing, *tiled})
    has_no_newcomer = tiled <= set(layout.leaves(old))
    if has_no_newcomer and _shape(cells.only(old, before.size, tiled)) == _shape(tree):
        focus = _focus(now, before, gone)
        zoomed = before.zoomed if now.zoomed is None and before.zoomed == focus else now.zoomed
        return replace(now, tree=old, focus=focus, zoomed=zoomed)
    for key in missing:  # the window has been arranged anew, and their places have gone
        tree = cells.split(tree, now.size, layout.leaves(tree)[-1], key, DOWN, False, None)
    return replace(now, tree=cells.measured(tree, now.size).node())


def _focus(now: WindowPlan, before: WindowPlan, gone: Container[int]) -> int:
    return before.focus if before.focus in gone else now.focus


def _shape(node: Node) -> object:
    return node if isinstance(node, int) else (node.across, list(map(_shape, node.children)))


def _inserted(new: WindowPlan, windows: list[WindowPlan]) -> list[WindowPlan]:
    """Inserts the window at its old index. Windows that were renumbered into it move up."""
    taken = new.index or 0
    listed = [new]
    for window in windows:
        if window.index == taken:
            window = replace(window, index=(taken := taken + 1))
        listed.append(window)
    return sorted(listed, key=lambda each: each.index or 0)
