"""Sessions, windows and clients as plain data, saved at every change."""

from typing import Any

from muxd.pane.pane import Pane
from muxd.records import BadState
from muxd.screen.screen import Appearance
from muxd.server.state.absent import Absent
from muxd.session import layout
from muxd.session.model import Client, FocusHistory, Session, Window
from muxd.session.registry import Registry
from muxproto.arguments import MAX_SIZE

Data = dict[str, Any]
_PLAIN_CLIENT_FIELDS = ("read_only", "terminal", "terminal_id", "active_at", "agent")
# A wrong type must be refused here, where that is tolerated, and not crash the server later.
_SESSION_TYPES = {"number": int, "name": str, "created": int, "exit_status": int | None}
_WINDOW_TYPES = {"id": str, "index": int, "name": str | None, "preset": str | None}
_CLIENT_TYPES = {"id": str, "terminal": str, "terminal_id": str, "active_at": int, "agent": bytes}


def session_data(session: Session) -> Data:
    return {
        "number": session.number,
        "name": session.name,
        "created": session.created,
        "exit_status": session.exit_status,
        "trail": _numbers(session.focus_history),
        "windows": list(map(_window_data, session.windows)),
        "clients": list(map(_client_data, session.clients)),
    }


def _window_data(window: Window) -> Data:
    names = ("id", "index", "size", "tree", "name", "pinned", "preset", "activity", "bell")
    zoomed = window.zoomed and window.zoomed.number
    return {name: getattr(window, name) for name in names} | {"zoomed": zoomed}


def _client_data(client: Client) -> Data:
    plain = {name: getattr(client, name) for name in ("id", "size", *_PLAIN_CLIENT_FIELDS)}
    return plain | {
        "pane": client.pane.number,
        "trail": _numbers(client.focus_history),
        "suspended": client.suspended,
        # The theme stands apart, since version 0.1.0 reads exactly three values here.
        "appearance": client.appearance and client.appearance[:3],
        "theme": client.appearance.theme if client.appearance else "",
    }


def _numbers(trail: FocusHistory) -> list[int]:
    return [pane.number for pane in trail.panes]


def session_from(data: Data, registry: Registry, panes: dict[int, Pane]) -> Session | None:
    """A crash can fall between two entries: a pane that has gone, or is placed, is left out."""
    _check(data, _SESSION_TYPES)
    session = Session(data["number"], data["name"], data["created"])
    session.exit_status, session.focus_history = data["exit_status"], _trail(data["trail"], panes)
    free = {number: pane for number, pane in panes.items() if pane not in registry.windows}
    for saved in data["windows"]:
        _check(saved, _WINDOW_TYPES)
        tree = layout.from_data(saved["tree"])
        numbers = layout.leaves(tree)
        members = {number: free.pop(number) for number in numbers if number in free}
        if not members:
            continue
        for number in set(numbers) - set(members):
            tree = layout.remove(tree, number)
        window = Window(session, saved["id"], saved["index"], _size(saved["size"]), tree, members)
        window.name, window.preset = saved["name"], saved["preset"]
        window.activity, window.bell = saved["activity"], saved["bell"]
        window.pinned = _size(saved["pinned"]) if saved["pinned"] else None
        window.zoomed = members.get(saved["zoomed"])
        session.windows.append(window)
    if not session.windows or session.name in registry.sessions:
        return None
    for saved in data["clients"]:
        _check(saved, _CLIENT_TYPES)
        pane = panes.get(saved["pane"])
        window = next((w for w in session.windows if pane and pane in w), session.current)
        absent = Absent(registry)
        absent.client = client = Client(saved["id"], window, pane or window.focus, absent)
        client.size, client.focus_history = (
            _size(saved["size"], least=0),
            _trail(saved["trail"], panes),
        )
        client.appearance = _appearance(saved) if saved["appearance"] else None
        client.suspended = bool(saved.get("suspended"))
        for name in _PLAIN_CLIENT_FIELDS:
            setattr(client, name, saved[name])
        session.clients.append(client)
    return session


def _check(data: Data, types: Data) -> None:
    for name, expected in types.items():
        if not isinstance(data[name], expected):
            raise BadState(f"its {name} is of the wrong type")


def _size(data: list[int], least: int = 1) -> tuple[int, int]:
    cols, rows = (min(max(int(side), least), MAX_SIZE) for side in data)
    return cols, rows


def _appearance(client: Data) -> Appearance:
    foreground, background, kitty_keyboard = client["appearance"]
    theme = str(client.get("theme", ""))
    return Appearance(foreground & 0xFFFFFF, background & 0xFFFFFF, bool(kitty_keyboard), theme)


def _trail(numbers: list[int], panes: dict[int, Pane]) -> FocusHistory:
    trail = FocusHistory()
    trail.panes = [panes[number] for number in numbers if number in panes]
    return trail
