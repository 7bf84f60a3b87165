"""Sessions, windows and clients as records, which are saved at every change. Panes go by number."""

from typing import Any, NotRequired, TypedDict

from muxd.model import layout
from muxd.model.objects import (
    Client,
    FocusHistory,
    Popup,
    PopupShape,
    Session,
    Size,
    Window,
    WindowLink,
    clamped,
)
from muxd.model.registry import Registry
from muxd.operations.ordering import window_at
from muxd.pane.pane import Pane
from muxd.recovery.settings import usable_options
from muxd.screen.screen import Appearance
from muxd.settings import Environment, Options
from muxproto.commands.arguments import AREA


class WindowRecord(TypedDict):
    """A saved window. `layout.from_data` checks its `tree`, which has rules beyond its types."""

    id: str
    index: int
    size: Size
    tree: Any
    name: str | None
    pinned: Size | None
    zoomed: int | None
    preset: str | None
    activity: bool
    bell: bool
    silence: NotRequired[bool]
    options: NotRequired[Options]
    trail: list[int]
    title_row: NotRequired[str]
    earlier_layout: NotRequired[str]


class ClientRecord(TypedDict):
    """A saved client."""

    id: str
    pane: int
    trail: list[int]
    size: Size
    read_only: bool
    terminal: str
    terminal_id: str
    active_at: int
    agent: bytes
    appearance: Appearance | None
    suspended: NotRequired[bool]
    disconnected_at: NotRequired[float | None]
    popup: NotRequired[tuple[int, PopupShape] | None]
    window: NotRequired[int]
    ignores_size: NotRequired[bool]
    is_control: NotRequired[bool]
    pid: NotRequired[int]
    terminal_type: NotRequired[str]
    created: NotRequired[int]
    last_session: NotRequired[str]


class SessionRecord(TypedDict):
    """The entry `session/N`. A `trail` is a focus history.

    A linked window is saved whole by each session that lists it.
    """

    number: int
    name: str
    created: int
    exit_status: int | None
    trail: list[int]
    windows: list[WindowRecord]
    clients: list[ClientRecord]
    options: NotRequired[Options]
    environment: NotRequired[Environment]
    directory: NotRequired[bytes]
    pane_options: NotRequired[list[tuple[int, Options]]]
    # The panes that stay although their programs have exited.
    remaining: NotRequired[list[int]]
    # The indexes of the windows that have been current.
    visited: NotRequired[list[int]]
    group: NotRequired[str]
    used_at: NotRequired[float]
    attached_at: NotRequired[int]


def session_record(session: Session) -> SessionRecord:
    panes = list(session.panes())
    popups = [client.popup.pane for client in session.all_clients if client.popup]
    return SessionRecord(
        number=session.number,
        name=session.name,
        created=session.created,
        exit_status=session.exit_status,
        trail=_numbers(session.focus_history),
        windows=list(map(_window_record, session.windows)),
        clients=list(map(_client_record, session.all_clients)),
        options=session.options.copy(),
        environment=session.environment,
        directory=session.directory,
        pane_options=[(each.number, each.options.copy()) for each in panes if each.options],
        remaining=[pane.number for pane in panes + popups if pane.has_ended],
        visited=[window.index for window in session.visited],
        group=session.group,
        used_at=session.used_at,
        attached_at=session.attached_at,
    )


def _window_record(window: WindowLink) -> WindowRecord:
    return WindowRecord(
        id=window.id,
        index=window.index,
        size=window.size,
        tree=window.tree,
        name=window.name,
        pinned=window.pinned,
        zoomed=window.zoomed.number if window.zoomed else None,
        preset=window.preset,
        activity=window.activity,
        bell=window.bell,
        silence=window.silence,
        options=window.options.copy(),
        trail=_numbers(window.shared_history),
        title_row=window.title_row,
        earlier_layout=window.earlier_layout,
    )


def _client_record(client: Client) -> ClientRecord:
    return ClientRecord(
        id=client.id,
        pane=client.pane.number,
        trail=_numbers(client.focus_history),
        size=client.size,
        read_only=client.read_only,
        terminal=client.terminal,
        terminal_id=client.terminal_id,
        active_at=client.active_at,
        agent=client.agent,
        appearance=client.appearance,
        suspended=client.suspended,
        disconnected_at=client.disconnected_at,
        popup=(client.popup.pane.number, client.popup.shape) if client.popup else None,
        window=client.window.index,
        ignores_size=client.ignores_size,
        is_control=client.is_control,
        pid=client.pid,
        terminal_type=client.terminal_type,
        created=client.created,
        last_session=client.last_session,
    )


def _numbers(history: FocusHistory) -> list[int]:
    return [pane.number for pane in history.panes]


def session_from(
    record: SessionRecord, registry: Registry, panes: dict[int, Pane]
) -> Session | None:
    """The session, unless nothing is left of it.

    A crash can fall between two entries. So a pane that has gone is left out, as is a pane or a
    client that another session has already.
    """
    session = Session(record["number"], record["name"], record["created"])
    session.exit_status = record["exit_status"]
    session.group, session.used_at = record.get("group", ""), record.get("used_at", 0.0)
    session.attached_at = record.get("attached_at", 0)
    session.options = usable_options(record.get("options", {}))
    session.shares_focus = registry.option("shared_focus", session)
    session.focus_history = _history(record["trail"], panes)
    session.environment = record.get("environment", {})
    session.directory = record.get("directory", b"")
    free = {number: pane for number, pane in panes.items() if pane.id not in registry.panes}
    if session.name in registry.sessions:
        return None
    _list_windows(record, session, registry, free)
    if not session.windows:
        return None
    if any(pane.program.status is None for pane in session.panes()):
        session.exit_status = None  # the crash fell in the midst of a respawn
    options = dict(record.get("pane_options", []))
    for pane in session.panes():
        pane.options = usable_options(options.get(pane.number, {}))
    for number in panes.keys() & record.get("remaining", []):
        panes[number].has_ended = panes[number].program.status is not None
    placed = {client.id for client in registry.all_clients()}
    session.all_clients = [
        _client_from(saved, session, panes, free)
        for saved in record["clients"]
        if saved["id"] not in placed
    ]
    return session


def _list_windows(
    record: SessionRecord, session: Session, registry: Registry, free: dict[int, Pane]
) -> None:
    known = {window.id: window.contents for window in registry.windows.values()}
    for saved in record["windows"]:
        if saved["id"] not in known and (made := _contents_from(saved, free)):
            known[made.id] = made
    # Only now that nothing can fail, since another session may share these.
    for saved in (each for each in record["windows"] if each["id"] in known):
        window = session.list_window(known[saved["id"]], saved["index"])
        window.activity, window.bell = saved["activity"], saved["bell"]
        window.silence = saved.get("silence", False)
    by_index = {window.index: window for window in session.windows}
    session.visited = [by_index[each] for each in record.get("visited", []) if each in by_index]


def _contents_from(saved: WindowRecord, free: dict[int, Pane]) -> Window | None:
    """Takes its panes out of `free`."""
    tree = layout.from_data(saved["tree"])
    numbers = layout.leaves(tree)
    members = {number: free.pop(number) for number in numbers if number in free}
    if not members:
        return None
    return Window(
        saved["id"],
        clamped(*saved["size"], least=1),
        layout.only(tree, members),
        members,
        name=saved["name"],
        pinned=clamped(*saved["pinned"], least=1) if saved["pinned"] else None,
        zoomed=None if saved["zoomed"] is None else members.get(saved["zoomed"]),
        preset=saved["preset"],
        options=usable_options(saved.get("options", {})),
        title_row=saved.get("title_row", "off"),
        earlier_layout=saved.get("earlier_layout", ""),
        focus_history=_history(saved["trail"], members),
    )


def _client_from(
    saved: ClientRecord, session: Session, panes: dict[int, Pane], free: dict[int, Pane]
) -> Client:
    """Takes its popup out of `free`."""
    number, shape = saved.get("popup") or (-1, PopupShape())
    pane = panes.get(saved["pane"])
    listed = window_at(session, saved.get("window"))
    window = (
        listed if listed and pane and pane in listed else session.window_of(pane) or session.current
    )
    return Client(
        saved["id"],
        window,
        pane or window.focus,
        size=clamped(*saved["size"]),
        read_only=saved["read_only"],
        suspended=saved.get("suspended", False),
        terminal=saved["terminal"],
        terminal_id=saved["terminal_id"],
        active_at=saved["active_at"],
        appearance=_appearance(saved),
        agent=saved["agent"],
        disconnected_at=saved.get("disconnected_at"),
        focus_history=_history(saved["trail"], panes),
        ignores_size=saved.get("ignores_size", False),
        is_control=saved.get("is_control", False),
        pid=saved.get("pid", 0),
        terminal_type=saved.get("terminal_type", ""),
        created=saved.get("created", 0),
        last_session=saved.get("last_session", ""),
        popup=Popup(free.pop(number), shape) if number in free and AREA.good(shape.size) else None,
    )


def _appearance(saved: ClientRecord) -> Appearance | None:
    if saved["appearance"] is None:
        return None
    foreground, background, kitty_keyboard, theme = saved["appearance"]
    return Appearance(foreground & 0xFFFFFF, background & 0xFFFFFF, kitty_keyboard, theme)


def _history(numbers: list[int], panes: dict[int, Pane]) -> FocusHistory:
    history = FocusHistory()
    history.panes = [panes[number] for number in numbers if number in panes]
    return history
