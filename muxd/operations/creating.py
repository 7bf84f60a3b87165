"""Operations that make sessions and windows, and that put panes in them."""

import time

from muxd.model.events import (
    PaneCreated,
    PaneListed,
    PaneMoved,
    SessionCreated,
    SessionRenamed,
    WindowCreated,
)
from muxd.model.floating import Floating, Popup
from muxd.model.groups import copy_windows
from muxd.model.objects import Client, Session, Size, Window, WindowLink
from muxd.model.registry import Registry
from muxd.pane.pane import Pane


def create(registry: Registry, name: str, pane: Pane) -> Session:
    with registry.changing():
        session = open_session(registry, name, pane.origin.cwd)
        session.visit(add_window(registry, session, pane, pane.size))
    return session


def create_in_group(registry: Registry, name: str, member: Session) -> Session:
    """A session that lists the same windows as another, from now on."""
    with registry.changing(member):
        session = open_session(registry, name, member.directory)
        session.group = member.group = member.group or member.name
        copy_windows(member, session)
        session.visit(session.windows[0])
    return session


def open_session(registry: Registry, name: str, directory: bytes) -> Session:
    """A session with no windows, within a change that also gives it one."""
    _claim(registry, name)
    registry.next_session += 1
    now = time.time()
    session = Session(registry.next_session, name, int(now), directory=directory, used_at=now)
    session.shares_focus = registry.option("shared_focus")
    with registry.changing(session):
        registry.sessions[name] = session
        registry.statuses.pop(name, None)
        registry.events.announce(SessionCreated(name))
    return session


def rename(registry: Registry, session: Session, name: str) -> None:
    if name != session.name:
        with registry.changing(session):
            _claim(registry, name)
            del registry.sessions[session.name]
            registry.events.announce(SessionRenamed(name, session.name))
            session.name = name
            registry.sessions[name] = session


def _claim(registry: Registry, name: str) -> None:
    registry.check_name(name)
    if name in registry.sessions:
        registry.remove(registry.sessions[name])


def add_window(
    registry: Registry, session: Session, pane: Pane, size: Size, index: int | None = None
) -> WindowLink:
    index = registry.free_index(session) if index is None else index
    registry.next_window += 1
    contents = Window(f"@{registry.next_window - 1}", size, pane.number, {})
    registry.windows_by_id[contents.id] = contents
    with registry.changing(session):
        window = session.list_window(contents, index)
        contents.focus_history.visit(pane)
        registry.events.announce(WindowCreated(session.name, index, window.id))
        place(registry, pane, window)
    return window


def place(
    registry: Registry, pane: Pane, window: WindowLink, floating: Floating | None = None
) -> None:
    """Make the pane a member of the window. If it is tiled, the change must add it to the tree."""
    where = (window.session.name, pane.id, window.index)
    with registry.changing(window.session):
        if pane in registry.windows:
            registry.events.announce(PaneMoved(*where))
        else:
            registry.events.announce(PaneListed(pane))
            registry.events.announce(PaneCreated(*where))
        window.members[pane.number] = pane
        if floating is None:
            window.zoomed = None
        else:
            window.floats[pane] = floating._replace(session=window.session.number)
        registry.windows[pane] = window
        registry.panes[pane.id] = pane
        pane.screen.keep_history(registry.option("history", pane))


def open_popup(registry: Registry, client: Client, popup: Popup) -> None:
    with registry.changing(client.session):
        client.popup = popup
        registry.popups[popup.pane] = client
        registry.panes[popup.pane.id] = popup.pane


def set_home(
    registry: Registry, session: Session, directory: bytes, group: str | None = None
) -> None:
    """Set where the session's new panes start, and for a new session the name of its group."""
    with registry.changing(session):
        session.directory = directory
        session.group = session.group if group is None else group


def skip_ids(registry: Registry, sessions: int = 0, windows: int = 0) -> None:
    """Leave ids unused, as tmux does, since scripts count on the ones that follow."""
    registry.next_session += sessions
    registry.next_window += windows
    registry.next_pane += windows
