"""Sessions, windows and clients as records, which are saved at every change.

A record has each `Kept` field of its object under that field's name. The references between objects
are added here: panes go by number, and a session's windows by index.
"""

from typing import Any, NamedTuple

from muxd.base.kept import decode_kept, kept_values
from muxd.base.records import decode
from muxd.model import cells, layout
from muxd.model.floating import Floating, Modality, Popup
from muxd.model.focus_history import FocusHistory
from muxd.model.objects import Client, Session, Window, WindowLink, clamped
from muxd.model.registry import Registry
from muxd.operations.ordering import window_at
from muxd.pane.pane import Pane
from muxd.settings import usable_options
from muxproto.commands.arguments import AREA

Record = dict[str, Any]


class _WindowReferences(NamedTuple):
    """`layout.from_data` checks the `tree`, which has rules beyond its types."""

    tree: Any
    zoomed: int | None
    trail: list[int]
    floats: tuple[tuple[int, Floating], ...] = ()


class _ClientReferences(NamedTuple):
    """A `trail` is a focus history."""

    pane: int
    trail: list[int]
    popup: tuple[int, Floating, Modality] | None = None
    window: int | None = None


class _SessionReferences(NamedTuple):
    """A linked window is saved whole by each session that lists it.

    `remaining` are the panes that stay although their programs have exited.
    """

    trail: list[int]
    windows: list[Record]
    clients: list[Record]
    panes: list[tuple[int, Record]]
    remaining: tuple[int, ...] = ()
    visited: tuple[int, ...] = ()


def session_record(session: Session) -> Record:
    """The entry `session/N`."""
    panes = list(session.panes())
    popups = [client.popup.pane for client in session.all_clients if client.popup]
    references = _SessionReferences(
        trail=_numbers(session.focus_history),
        windows=list(map(_window_record, session.windows)),
        clients=list(map(_client_record, session.all_clients)),
        panes=[(pane.number, kept_values(pane)) for pane in panes],
        remaining=tuple(pane.number for pane in panes + popups if pane.has_ended),
        visited=tuple(window.index for window in session.visited),
    )
    return kept_values(session) | references._asdict()


def _window_record(window: WindowLink) -> Record:
    zoomed = window.zoomed.number if window.zoomed else None
    floats = tuple((pane.number, floating) for pane, floating in window.floats.items())
    references = _WindowReferences(window.tree, zoomed, _numbers(window.shared_history), floats)
    return kept_values(window) | kept_values(window.contents) | references._asdict()


def _client_record(client: Client) -> Record:
    popup = (client.popup.pane.number, *client.popup[1:]) if client.popup else None
    trail = _numbers(client.focus_history)
    references = _ClientReferences(client.pane.number, trail, popup, client.window.index)
    return kept_values(client) | references._asdict()


def _numbers(history: FocusHistory) -> list[int]:
    return [pane.number for pane in history.panes]


def session_from(record: Record, registry: Registry, panes: dict[int, Pane]) -> Session | None:
    """The session, unless nothing is left of it.

    A crash can fall between two entries. So a pane that has gone is left out, as is a pane or a
    client that another session has already.
    """
    saved = decode(_SessionReferences, record)
    session = Session(**_fields(Session, record), focus_history=_history(saved.trail, panes))
    session.shares_focus = registry.option("shared_focus", session)
    if session.name in registry.sessions:
        return None
    of_panes = {number: _fields(Pane, each) for number, each in saved.panes}
    of_clients = [
        (_fields(Client, each), decode(_ClientReferences, each)) for each in saved.clients
    ]
    _list_windows(saved.windows, session, registry, panes)
    if not session.windows:
        return None
    by_index = {window.index: window for window in session.windows}
    session.visited = [by_index[each] for each in saved.visited if each in by_index]
    if any(pane.program.status is None for pane in session.panes()):
        session.exit_status = None  # the crash fell in the midst of a respawn
    for pane in session.panes():
        vars(pane).update(of_panes.get(pane.number, {}))
    for number in panes.keys() & saved.remaining:
        panes[number].has_ended = panes[number].program.status is not None
    session.all_clients = [
        _client_from(fields, references, session, registry, panes)
        for fields, references in of_clients
        if registry.client_by_id(fields["id"]) is None
    ]
    return session


def _fields(kind: type, record: Record) -> Record:
    fields = decode_kept(kind, record)
    if "options" in fields:
        fields["options"] = usable_options(fields["options"])
    for name in ("size", "pinned"):
        if fields.get(name):
            cols, rows = fields[name]
            fields[name] = clamped(cols, rows, least=int(kind is Window))
    return fields


def _list_windows(
    records: list[Record], session: Session, registry: Registry, panes: dict[int, Pane]
) -> None:
    made: dict[str, Window] = {}
    free = {number: pane for number, pane in panes.items() if pane.id not in registry.panes}
    links = []
    for record in records:
        if known := registry.window_by_id(record["id"]):
            made[known.id] = known.contents
        elif record["id"] not in made and (window := _window_from(record, free)):
            made[window.id] = window
        links.append((record["id"], _fields(WindowLink, record)))
    # Only now that nothing can fail, since another session may share these.
    for id, fields in links:
        if id in made:
            vars(session.list_window(made[id], fields["index"])).update(fields)


def _window_from(record: Record, free: dict[int, Pane]) -> Window | None:
    """Takes its panes out of `free`."""
    saved = decode(_WindowReferences, record)
    tree = layout.from_data(saved.tree)
    members = {number: free.pop(number) for number in layout.leaves(tree) if number in free}
    if not members:
        return None
    fields = _fields(Window, record)
    tree = cells.only(tree, fields["size"], members)
    usable = ((number, each) for number, each in saved.floats if AREA.good(each.size))
    floats = {free.pop(number): each for number, each in usable if number in free}
    members |= {pane.number: pane for pane in floats}
    return Window(
        **fields,
        tree=tree,
        members=members,
        floats=floats,
        zoomed=None if saved.zoomed is None else members.get(saved.zoomed),
        focus_history=_history(saved.trail, members),
    )


def _client_from(
    fields: Record,
    saved: _ClientReferences,
    session: Session,
    registry: Registry,
    panes: dict[int, Pane],
) -> Client:
    pane = panes.get(saved.pane)
    window = window_at(session, saved.window)
    if not (window and pane and pane in window):
        window = session.window_of(pane) or session.current
    history = _history(saved.trail, panes)
    client = Client(**fields, window=window, pane=pane or window.focus, focus_history=history)
    if saved.popup and (inside := panes.get(saved.popup[0])):
        is_free = inside.id not in registry.panes and inside not in session
        if is_free and AREA.good(saved.popup[1].size):
            client.popup = Popup(inside, *saved.popup[1:])
    return client


def _history(numbers: list[int], panes: dict[int, Pane]) -> FocusHistory:
    history = FocusHistory()
    history.panes = [panes[number] for number in numbers if number in panes]
    return history
