"""The entries of a list of several hosts. Each has the `Watch` of its own host as its `extra`."""

import time
from collections.abc import Iterable
from itertools import groupby

from muxctl.remote.watch import PaneRow, SessionRow, Watch
from muxproto.commands.table.common import NEEDS_THE_USER, STATES
from muxproto.text import fitted, width
from muxproto.ui.entries import (
    aligned,
    entry,
    pane_entry,
    saved_entry,
    session_entry,
    sign,
    state_cells,
    window_entry,
    with_reply,
)
from muxproto.ui.listing import Choice

_LONGEST_HOST = 24
_LONGEST_TEXT = 500


def id_on(watch: Watch, id: str) -> str:
    return f"{watch.link.place!r} {id}"


def tree(watches: list[Watch]) -> list[Choice]:
    """Each host's running sessions, with their windows and panes, and then its saved ones."""
    choices = []
    for watch, label in _labelled(watches):
        panes = {name: list(rows) for name, rows in groupby(watch.panes, lambda row: row.session)}
        for session in watch.sessions:
            if session.state == "running" and session.name in panes:
                choices.append(_on(watch, _session(session, panes[session.name]), label))
        choices += (_on(watch, saved_entry(row.name, row.windows), label) for row in watch.saved)
        choices += _troubles(watch, label)
    return choices


def overview(watches: list[Watch]) -> list[Choice]:
    """Every host's panes, the most urgent first."""
    labelled, now = _labelled(watches), time.time()
    panes = [(pane, watch, label) for watch, label in labelled for pane in watch.panes]
    panes.sort(key=lambda each: _rank(each[0], now))
    texts = aligned([_cells(pane, label, now) for pane, _, label in panes])
    running = {(w, row.name) for w in watches for row in w.sessions if row.state == "running"}
    choices = [
        _on(watch, _status(watch, pane, text, (watch, pane.session) in running))
        for (pane, watch, _), text in zip(panes, texts, strict=True)
    ]
    return choices + [each for watch, label in labelled for each in _troubles(watch, label)]


def waiting(watches: list[Watch]) -> list[tuple[Watch, str]]:
    """The ids of the panes that need the user and can be gone to, in the overview's order."""
    now = time.time()
    panes = [(w, pane) for w in watches for pane in w.running_panes() if needs_user(pane)]
    return [(w, pane.id) for w, pane in sorted(panes, key=lambda each: _rank(each[1], now))]


def needs_user(pane: PaneRow | None) -> bool:
    return pane is not None and state_of(pane) in NEEDS_THE_USER


def most_urgent(panes: Iterable[PaneRow]) -> PaneRow:
    """Of equals, the one that has the focus."""
    return min(
        panes, key=lambda p: (STATES.index(state_of(p)), not p.window_current, not p.focused)
    )


def _rank(pane: PaneRow, now: float) -> tuple[int, float]:
    return STATES.index(state_of(pane)), _since(pane, now)


def _labelled(watches: list[Watch]) -> list[tuple[Watch, str]]:
    names = [fitted(watch.name, _LONGEST_HOST) for watch in watches]
    room = max(map(width, names))
    return [(w, name + " " * (room - width(name))) for w, name in zip(watches, names, strict=True)]


def _on(watch: Watch, choice: Choice, label: str = "") -> Choice:
    return choice._replace(
        id=id_on(watch, choice.id),
        text=f"{label}  {choice.text}" if label else choice.text,
        children=[_on(watch, each) for each in choice.children],
        extra=watch,
    )


def _troubles(watch: Watch, label: str) -> list[Choice]:
    trouble = "press Enter to log in" if watch.link.needs_user else watch.trouble
    return [_on(watch, Choice("", "", remark=f"({trouble})"), label)] if watch.trouble else []


def _session(session: SessionRow, panes: list[PaneRow]) -> Choice:
    windows = [_window(list(rows)) for _, rows in groupby(panes, lambda row: row.window_id)]
    shown = next((row for row in panes if row.window_current and row.focused), panes[0])
    return session_entry(f"={session.name}", session.name, session.clients > 0, shown.id, windows)


def _window(rows: list[PaneRow]) -> Choice:
    focus = next((row for row in rows if row.focused), rows[0])
    panes = [pane_entry(row.id, row.index, row.command, row.cwd, row.title) for row in rows]
    return window_entry(
        focus.window_id, focus.window, focus.window_name, focus.cwd, focus.id, panes
    )


def state_of(pane: PaneRow) -> str:
    return pane.program_state if pane.program_state in STATES else STATES[-1]


def _since(pane: PaneRow, now: float) -> float:
    """The host's clock may be ahead of ours, or the time may be NaN."""
    return pane.program_since if 0 <= pane.program_since <= now else now


def _target(pane: PaneRow) -> str:
    return f"{pane.session}:{pane.window}.{pane.index}"


def _cells(pane: PaneRow, host: str, now: float) -> list[str]:
    target, name, message = (
        fitted(text, _LONGEST_TEXT)
        for text in (_target(pane), pane.window_name, pane.program_message)
    )
    progress = None if pane.program_progress < 0 else pane.program_progress
    state = state_of(pane)
    mark = sign(state, pane.program_result_unknown)
    cells = state_cells(mark, state, now - _since(pane, now), target, name, progress, message)
    return [*cells[:2], host, *cells[2:]]


def _status(watch: Watch, pane: PaneRow, text: str, is_running: bool) -> Choice:
    """There is no going to a session that has exited, so picking it only marks it as seen."""
    choice = entry(pane.id, pane.id, text, f"{watch.name} {_target(pane)}", pane.id)._replace(
        rename=()
    )
    if is_running:
        return with_reply(choice, pane.id, pane.question, pane.program_message)
    return choice._replace(pick=["state", "idle", f"--target={pane.id}"])
