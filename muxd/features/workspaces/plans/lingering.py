"""Puts panes that have gone back into a session's plan, in case the machine is shutting down."""

from collections.abc import Set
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
    focus = window.focus if window.focus in panes else next(iter(panes))
    tree = cells.only(window.tree, window.size, kept)
    return replace(window, tree=tree, panes=panes, focus=focus, zoomed=None)


def _joined(now: WindowPlan, before: WindowPlan, lingering: Set[int]) -> WindowPlan:
    gone = {key: pane for key, pane in before.panes.items() if key in lingering}
    before = _only(before, gone.keys() | now.panes.keys())
    tree = now.tree
    has_no_newcomer = now.panes.keys() <= before.panes.keys()
    if has_no_newcomer and _shape(cells.only(before.tree, before.size, now.panes)) == _shape(tree):
        focus = before.focus if before.focus in gone else now.focus
        zoomed = before.zoomed if now.zoomed is None and before.zoomed == focus else now.zoomed
        return replace(now, tree=before.tree, panes=now.panes | gone, focus=focus, zoomed=zoomed)
    for key in gone:  # the window has been arranged anew, and their places have gone
        tree = cells.split(tree, now.size, layout.leaves(tree)[-1], key, DOWN, False, None)
    return replace(now, tree=cells.measured(tree, now.size).node(), panes=now.panes | gone)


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
