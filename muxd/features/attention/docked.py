"""The overview as a sidebar: the same panes and keys, under their sessions and windows.

It keeps their order, so that nothing moves under the mouse when a state changes.
"""

import os
from typing import Any, NamedTuple

from muxd.features.attention.overview import pane_choice
from muxd.features.attention.pane_labels import PaneLabels
from muxd.input.actions import typed
from muxd.input.chooser import Chooser
from muxd.input.dialogs import editor_row
from muxd.input.menu import context_menu
from muxd.input.mouse import BUTTONS, LEFT, WHEEL_DOWN, WHEEL_ROWS, WHEEL_UP, Mouse
from muxd.model.alerts import most_urgent
from muxd.model.layout import Rect, Size
from muxd.model.objects import Client, Session, WindowLink
from muxd.model.registry import Registry
from muxd.operations.ordering import window_at
from muxd.pane.pane import Pane
from muxd.pane.status import IDLE
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import BOLD, PLAIN
from muxd.view.boxes import styled
from muxd.view.frame import Picture
from muxd.view.scene import Look, Sheet
from muxproto.commands.table.common import NEEDS_THE_USER
from muxproto.text import printable, shortened, width
from muxproto.ui.entries import DEPTHS, entry
from muxproto.ui.listing import Choice, ChosenCommand, Listing, Row

# Of a directory, fewer columns than this say nothing.
_LEAST_DIRECTORY = 4


class _Place(NamedTuple):
    """What a row stands for: a "session", a "window" or a "pane", by the pane that it leads to."""

    kind: str
    window: WindowLink
    pane: Pane


class DockedOverview(Chooser):
    """A click goes to a row. While it is the client's dialog, it takes the overview's keys too."""

    def __init__(self, registry: Registry, client: Client, labels: PaneLabels) -> None:
        self._registry = registry
        self._client = client
        self._labels = labels
        self._made_from: object = None
        self._choices: list[Choice] = []
        # By its name, each session's choice and all that it was made from.
        self._sessions: dict[str, tuple[object, Choice]] = {}
        self._rect = Rect(0, 0, 0, 0)
        self._rows: list[Row] = []
        self._drawn: tuple[object, list[Sheet]] = (None, [])
        self._followed = ""
        self._says_how_to_close = False
        super().__init__(Listing("", self._tree, "", len(DEPTHS)))

    def select_most_urgent(self) -> None:
        client, pane = self._client, most_urgent(self._registry.windows)
        pane = pane if pane.status.state in NEEDS_THE_USER else client.pane
        self._followed = _row_id(client.window, client.pane)
        self._listing.select(_row_id(self._registry.window_seen_from(client.session, pane), pane))

    def take_up(self, progress: dict[str, Any]) -> None:
        self._followed = _row_id(self._client.window, self._client.pane)
        super().take_up(progress)

    def point(self, event: Mouse) -> None:
        y = event.y - self._rect.y
        if not self._rect.holds(event.x, event.y):
            self.done = self.leaves_key = event.is_press
        elif event.button in (WHEEL_UP, WHEEL_DOWN):
            self._listing.scroll(-WHEEL_ROWS if event.button == WHEEL_UP else WHEEL_ROWS)
        elif event.is_press and y < len(self._rows):
            self._click(self._rows[y], event)
        elif event.is_press and y == self._rect.rows - 1 and self._says_how_to_close:
            self.actions.append(typed("sidebar off"))

    def _click(self, row: Row, event: Mouse) -> None:
        if (place := self._place(row)) is None:
            return
        if event.button == BUTTONS["right"] and self._client.may_type:
            self.actions.append(
                context_menu(place.kind, self._target_of(place.window, place.pane), event)
            )
        elif event.button == LEFT and row.choice.children and event.x <= 2 * row.depth + 1:
            self._listing.fold(row)
        elif event.button == LEFT:
            self.done = True
            self._run(ChosenCommand(row.choice, row.choice.pick))

    # The rows

    def _tree(self) -> list[Choice]:
        """Programs and directories are slow to look up, so all rows have them only for a filter."""
        is_filtered = bool(self._listing.editor.text)
        if self._made_from != (made_from := (self._registry.revision, is_filtered)):
            self._made_from = made_from
            before = self._sessions
            self._sessions = {}
            for name, session in sorted(self._registry.sessions.items()):
                facts = (
                    is_filtered,
                    self._registry.settings_revision,
                    session.number,
                    session.exit_status,
                    _outline(session),
                )
                if (known := before.get(name)) is None or known[0] != facts:
                    known = facts, self._session(session, is_filtered)
                self._sessions[name] = known
            self._choices = [choice for _, choice in self._sessions.values()]
        return self._choices

    def _session(self, session: Session, is_filtered: bool) -> Choice:
        windows = [self._window(window, is_filtered) for window in session.windows]
        choice = entry(f"{session.name}::", session.name, session.name, session.name, "")
        return choice._replace(children=windows, extra=windows[0].extra)

    def _window(self, window: WindowLink, is_filtered: bool) -> Choice:
        """As in the chooser, a window's only pane is not listed apart from it."""
        panes = [self._pane(window, pane, is_filtered) for pane in window.panes]
        target = f"{window.session.name}:{window.index}"
        text = f"{window.index} {window.name or ''} {panes[0].text * (len(panes) == 1)}"
        choice = entry(_row_id(window, None), target, text, window.name or target, "")
        return choice._replace(children=panes if len(panes) > 1 else (), extra=panes[0].extra)

    def _pane(self, window: WindowLink, pane: Pane, is_filtered: bool) -> Choice:
        own = (*self._labels.of(pane), pane.status.state) if is_filtered else ()
        text = " ".join((*own, str(pane.options.get("pane_name", ""))))
        target = self._target_of(window, pane)
        choice = pane_choice(self._registry, pane, text)
        return choice._replace(id=_row_id(window, pane), pick=["switch", "--", target], preview="")

    def _target_of(self, window: WindowLink, pane: Pane) -> str:
        """Unlike a pane's id, this says which session is meant, if several list the window."""
        return f"{window.session.id}:{window.index}.{self._registry.pane_index(window, pane)}"

    def _place(self, row: Row) -> _Place | None:
        """A row has only names, so that it keeps no closed pane alive."""
        name, index, pane_id = row.choice.id.rsplit(":", 2)
        if (session := self._registry.sessions.get(name)) is None:
            return None
        if (window := window_at(session, int(index)) if index else session.current) is None:
            return None
        pane = self._registry.panes.get(pane_id) if pane_id else self._client.focus_in(window)
        kind = "pane" if pane_id else "window" if index else "session"
        return _Place(kind, window, pane) if pane and pane in window else None

    # Drawing

    def sheets(self, size: Size, look: Look) -> list[Sheet]:
        rect = look.scene.map.sidebar if look.scene.map else self._rect
        has_keys = look.scene.overlay is self
        if has_keys and not rect.cols:  # the terminal is too narrow to dock it
            rect = Rect(0, 0, *size)
        self._rect = rect
        if self._followed != (own := _row_id(self._client.window, self._client.pane)):
            self._followed = own
            self._listing.select(own)
        is_shared = look.scene.elsewhere is not None and not has_keys
        revisions = self._registry.revision, self._labels.revision
        if self._drawn[0] != (facts := (rect, is_shared, revisions, self._listing.state())):
            self._drawn = facts, [Sheet(self._picture(rect, look, has_keys, is_shared), rect)]
        if is_shared and (spare := range(rect.y + len(self._rows), rect.y + rect.rows - 1)):
            look.scene.spare = spare, self._drawn[1][0].picture.lines[len(self._rows)]
        return self._drawn[1]

    def _picture(self, rect: Rect, look: Look, has_keys: bool, is_shared: bool) -> Picture:
        """If it `is_shared` with other hosts, they get at least half of it."""
        cols, listing = rect.cols - 1, self._listing
        page = listing.page(cols, rect.rows // 2 + 1 if is_shared else rect.rows)
        self._rows = page.rows
        chosen = listing.selection.id if has_keys else self._followed
        lines = [self._line(row, cols, look, row.choice.id == chosen) for row in page.rows]
        lines = (lines + [BLANK] * rect.rows)[: rect.rows - 1]
        if has_keys:
            label = listing.question or "filter: "
            last, cursor, *_ = editor_row(label, listing.shown_editor, cols, look)
        else:
            own = self._client.session.options
            keys = look.config.keys_for("sidebar", own) if look.option("hints") else ""
            self._says_how_to_close = bool(keys)
            last, cursor = [line_of(keys and f" {keys} closes this")], None
        edge = styled("│", look.style("pane_border_style"))
        lines = [line.cut(0, cols).padded(cols).then(edge) for line in lines + last]
        return Picture(lines, cursor and (cursor[0], rect.rows - 1))

    def _line(self, row: Row, cols: int, look: Look, is_chosen: bool) -> Line:
        """The name comes first, then the state's sign, the directory, and the state in words."""
        if (place := self._place(row)) is None:
            return BLANK
        is_open = bool(row.choice.children) and self._listing.is_open(row)
        fold = "-" if is_open else "+" if row.choice.children else "›" * is_chosen or " "
        name, directory = self._texts(place)
        directory = "" if row.choice.children else directory
        urgent = most_urgent(_panes_of(place)).status
        state = "" if is_open or urgent.state == IDLE else f"{urgent.sign} {urgent.state}"
        start = f"{'  ' * row.depth}{fold} "[1 * bool(row.depth) :]
        room = cols - len(start) - 1
        if width(name) + len(state) + width(_tail(directory, 2 * _LEAST_DIRECTORY)) + 2 > room:
            state = state[:1]
        room -= len(state) + bool(state)
        name = shortened(name, room)
        directory = _tail(directory, room - width(name) - 1)
        style = look.style("menu_selected_style") if is_chosen else PLAIN
        name_style = style._replace(flags=style.flags | BOLD) if row.depth == 0 else style
        mark = look.style("attention_style") if urgent.state in NEEDS_THE_USER else style
        left = joined([line_of(start + name, name_style), line_of(f" {directory}", style)])
        left = left.cut(0, cols - len(state) - 1).padded(cols - len(state) - 1, style)
        return left.then(line_of(state, mark)).padded(cols, style)

    def _texts(self, place: _Place) -> tuple[str, str]:
        kind, window, pane = place
        if kind == "session":
            return window.session.name, ""
        program, directory = self._labels.of(window.tiled_focus if kind == "window" else pane)
        if kind == "window":
            return f"{window.index}:{window.name or program}", directory
        number = self._registry.pane_index(window, pane)
        if pane not in window.floats:
            return f"{number} {program}", directory
        name = " ".join(dict.fromkeys((str(pane.options.get("pane_name", program)), program)))
        return f"{number} [{name}]", directory if window.shows(pane) else "hidden"


def _row_id(window: WindowLink, pane: Pane | None) -> str:
    """SESSION:WINDOW:PANE, with the parts that it has. A linked window has a row in each."""
    own = pane.id if pane and len(window.members) > 1 else ""
    return f"{window.session.name}:{window.index}:{own}"


def _outline(session: Session) -> object:
    return [
        (each.index, each.name, each.tree, *each.pane_order, *each.members)
        for each in session.windows
    ]


def _panes_of(place: _Place) -> list[Pane]:
    if place.kind == "session":
        return list(place.window.session.panes())
    return place.window.panes if place.kind == "window" else [place.pane]


def _tail(directory: str, cols: int) -> str:
    """As many of its last parts as fit."""
    home = os.path.expanduser("~")
    if home != "/" and f"{directory}/".startswith(f"{home}/"):
        directory = f"~{directory.removeprefix(home)}"
    parts = printable(directory).split("/")
    tails = ("…/" * bool(at) + "/".join(parts[at:]) for at in range(len(parts)))
    last = shortened(parts[-1], cols) if cols >= _LEAST_DIRECTORY else ""
    return next((each for each in tails if width(each) <= cols), last)
