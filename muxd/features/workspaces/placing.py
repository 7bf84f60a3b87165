"""The model's operations that put new panes where a plan says."""

from collections.abc import Iterator, Mapping

from muxd.features.workspaces.matching import Present
from muxd.features.workspaces.plans.plan import SessionPlan, WindowPlan, give_kept
from muxd.model import cells, layout
from muxd.model.cells import ACROSS
from muxd.model.objects import Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations import arranging, configuring, creating, linking
from muxd.operations.ordering import window_at
from muxd.pane.pane import Pane
from muxd.settings import SOURCE


def make_session(
    registry: Registry, plan: SessionPlan, shared: Mapping[int, WindowLink], new: Mapping[int, Pane]
) -> Session:
    """`shared` are the windows that another session lists already, by their place in the plan."""
    # A group makes its sessions list the same windows, so this one must not join another's.
    is_taken = any(each.group == plan.group for each in registry.sessions.values())
    with registry.changing():
        session = creating.open_session(registry, plan.name, plan.directory)
        session.options = plan.options.copy()
        session.environment = plan.environment.copy()
        give_kept(plan.kept, session)
        session.group = "" if is_taken else plan.group
        windows = {}
        for at, wanted, index in _with_indexes(registry, plan, session):
            # A session can list one window twice.
            pane = new.get(wanted.focus)
            if window := shared.get(at) or (pane and registry.windows.get(pane)):
                windows[at] = linking.link(registry, window, session, index)
            else:
                windows[at] = _new_window(registry, wanted, session, index, new)
        _focus(plan, session, windows, new)
    return session


def join_group(registry: Registry, plan: SessionPlan, member: Session) -> Session:
    """For a session whose group is back already, and with it all its windows."""
    with registry.changing():
        session = creating.create_in_group(registry, plan.name, member)
        session.options = plan.options.copy()
        session.environment = plan.environment.copy()
        give_kept(plan.kept, session)
        listed = (window_at(session, window.index) for window in plan.windows)
        _focus(plan, session, {at: window for at, window in enumerate(listed) if window}, {})
    return session


def _focus(
    plan: SessionPlan, session: Session, windows: Mapping[int, WindowLink], new: Mapping[int, Pane]
) -> None:
    """In a window that was there before, the focus goes by its place in the layout."""
    current = next((at for at, each in enumerate(plan.windows) if each.is_current), 0)
    for at in sorted(windows, key=lambda at: at == current):
        wanted, window = plan.windows[at], windows[at]
        places = dict(zip(layout.leaves(wanted.tree), layout.leaves(window.tree), strict=False))
        pane = new.get(wanted.focus) or window.members.get(places.get(wanted.focus, -1))
        session.visit(window, pane)


def add_to_session(
    registry: Registry,
    plan: SessionPlan,
    session: Session,
    present: Present,
    new: Mapping[int, Pane],
) -> None:
    """A window that gains a pane gets the plan's layout again. Nobody's focus moves."""
    with registry.changing(session):
        configuring.set_environment(registry, session, plan.environment | session.environment)
        if SOURCE in plan.options:
            configuring.set_options(registry, {SOURCE: plan.options[SOURCE]}, session)
        for at, wanted, index in _with_indexes(registry, plan, session):
            if not wanted.panes.keys() & new.keys():
                continue
            if window := present.windows.get(at):
                kept = {key: pane for key, pane in present.panes.items() if pane in window}
                gains_tiled = (wanted.panes.keys() - wanted.floats.keys()) & new.keys()
                _arrange(registry, wanted, window, {**kept, **new} if gains_tiled else new)
            else:
                _new_window(registry, wanted, session, index, new)


def _with_indexes(
    registry: Registry, plan: SessionPlan, session: Session
) -> Iterator[tuple[int, WindowPlan, int]]:
    """Each window with its place in the plan, and an index that is free when its turn comes."""
    # Those that ask for an index go first, so that no other takes it.
    for at, window in sorted(enumerate(plan.windows), key=lambda pair: pair[1].index is None):
        if (index := window.index) is None or window_at(session, index):
            index = registry.free_index(session)
        yield at, window, index


def _new_window(
    registry: Registry, plan: WindowPlan, session: Session, index: int, new: Mapping[int, Pane]
) -> WindowLink:
    # The first pane is tiled, even if only floating ones are missing from the session.
    keys = sorted((plan.focus, *plan.panes), key=plan.floats.__contains__)
    first = next(new[key] for key in keys if key in new)
    window = creating.add_window(registry, session, first, plan.size, index)
    window.name = plan.name
    window.options = plan.options.copy()
    window.pinned = plan.size if plan.is_pinned else None
    session.focus_history.put_after(first, None)
    _arrange(registry, plan, window, new)
    window.zoomed = None if plan.zoomed is None else new.get(plan.zoomed)
    return window


def _arrange(
    registry: Registry, plan: WindowPlan, window: WindowLink, panes: Mapping[int, Pane]
) -> None:
    floats = {key: panes[key] for key in plan.floats if key in panes}
    for key, pane in floats.items():
        if pane not in window:
            creating.place(registry, pane, window, plan.floats[key])
    leaves = (key for key in layout.leaves(plan.tree) if key in panes)
    members = {key: panes[key] for key in leaves if panes[key] not in window.floats}
    if not members:
        return
    for pane in (each for each in members.values() if each not in window):
        creating.place(registry, pane, window)
    tree = cells.only(plan.tree, plan.size, members)
    tree = layout.replaced(tree, {key: pane.number for key, pane in members.items()})
    # These have been moved here from where the plan has them.
    for number in window.members.keys() - {
        *layout.leaves(tree),
        *(p.number for p in window.floats),
    }:
        tree = cells.split(tree, plan.size, None, number, ACROSS, before=False, wanted=None)
    window.tree = tree
    window.last_layout = None
    give_kept(plan.kept, window, window.contents)
    if plan.layout:
        arranging.apply_preset(registry, window, plan.layout)
