"""The status line. It has no clock, so nothing wakes the server to draw it."""

from functools import reduce

from muxd.config import Colors
from muxd.screen.line import BLANK, Line, line_of
from muxd.screen.style import BOLD, Style
from muxd.session.model import Client, Window
from muxd.view.scene import Scene

_MAX_NAME = 24


def status_line(
    client: Client, scene: Scene, cols: int, colors: Colors
) -> tuple[Line, list[tuple[int, int, Window]]]:
    """The line, and the first column and width of each window's tab."""
    plain = Style(colors.status_fg, colors.status_bg)
    badge = Style(colors.accent_fg, colors.accent, BOLD)
    current = Style(colors.accent, colors.status_bg, BOLD)
    alert = Style(colors.message_bg, colors.status_bg)
    session = client.session
    right = _joined(
        [line_of(f" {note} ", style) for note, style in _notes(client, scene, plain, badge)]
    )
    line = line_of(f" {_short(session.name)} ", badge).then(line_of(" ", plain))
    last = client.focus_history.latest(lambda pane: pane not in client.window and pane in session)
    tabs = []
    for window in session.windows:
        here = window is client.window
        flags = "*" if here else "-" if last and last in window else ""
        flags += "!" if window.bell else "#" if window.activity else ""
        flags += "Z" if window.zoomed else ""
        style = current if here else alert if window.bell else plain
        tabs.append((window, line_of(f"{window.index}:{_short(window.label)}{flags} ", style)))

    room = cols - len(line.cells) - len(right.cells)
    upto = session.windows.index(client.window) + 1
    hidden = 0
    while hidden + 1 < upto and sum(len(tab.cells) for _, tab in tabs[hidden:upto]) >= room:
        hidden += 1
    line = line.then(line_of("<" if hidden else "", plain))
    places = []
    for window, tab in tabs[hidden:]:
        places.append((len(line.cells), len(tab.cells), window))
        line = line.then(tab)
    end = max(cols - len(right.cells), 0)
    if len(line.cells) > end > 0:
        line = line.cut(0, end - 1).then(line_of(">", plain))
    return line.cut(0, end).padded(end, plain).then(right).cut(0, cols), places


def message_lines(text: str, cols: int, most: int, colors: Colors) -> list[Line]:
    style = message_style(colors)
    line = line_of(text[: cols * most], style)
    starts = range(0, len(line.cells), cols)[:most]
    return [line.cut(start, start + cols).padded(cols, style) for start in starts]


def message_style(colors: Colors) -> Style:
    return Style(colors.message_fg, colors.message_bg)


def _notes(client: Client, scene: Scene, plain: Style, badge: Style) -> list[tuple[str, Style]]:
    others = len(client.session.clients) - 1
    notes = [
        (scene.prefix_pending, "PREFIX", badge),
        (client.pane in scene.covers, "COPY", badge),
        (client.read_only, "read-only", plain),
        (others > 0, f"+{others} client{'s' if others > 1 else ''}", plain),
    ]
    return [(text, style) for shown, text, style in notes if shown]


def _short(name: str) -> str:
    return name if len(name) <= _MAX_NAME else f"{name[: _MAX_NAME - 1]}…"


def _joined(lines: list[Line]) -> Line:
    return reduce(Line.then, lines, BLANK)
