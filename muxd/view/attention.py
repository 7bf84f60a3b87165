"""The marks that show what needs the user. Each has a sign or a word, and never only a colour."""

from collections.abc import Iterator

from muxd.model.alerts import most_urgent
from muxd.model.grants import OWNER
from muxd.model.layout import Rect
from muxd.model.objects import WindowLink
from muxd.pane.pane import Pane
from muxd.view.format_context import FormatContext
from muxproto.commands.table.common import NEEDS_THE_USER
from muxproto.text import shortened

# The summary has to fit in the status line.
_MOST_SESSIONS = 2
_LONGEST_NAME = 12


def window_mark(window: WindowLink) -> str:
    """The sign of the window's most urgent pane, if that needs the user."""
    status = most_urgent(window.members.values()).status
    return status.sign if status.state in NEEDS_THE_USER else ""


def summary(place: FormatContext) -> str:
    """The other sessions that need the user, the most urgent first: `? api ✗ ci +2 ! 3 elsewhere`.

    Of other hosts, only the client's count of their panes is known.
    """
    registry, own = place.world.registry, place.session
    shown_here = {window.contents for window in own.windows}
    covers = (place.client.grant if place.client else OWNER).covers
    waiting = [
        pane
        for pane, window in registry.windows.items()
        if pane.status.state in NEEDS_THE_USER and window.contents not in shown_here
        if covers(window.session.name)
    ]
    signs: dict[str, str] = {}
    for pane in sorted(waiting, key=lambda each: each.status.rank):
        signs.setdefault(registry.session_of(pane).name, pane.status.sign)
    parts = [f"{sign} {shortened(name, _LONGEST_NAME)}" for name, sign in signs.items()]
    rest = [f"+{len(parts) - _MOST_SESSIONS}"] if len(parts) > _MOST_SESSIONS else []
    far = [f"! {count} elsewhere"] if (count := waiting_elsewhere(place)) else []
    return " ".join(parts[:_MOST_SESSIONS] + rest + far)


def waiting_elsewhere(place: FormatContext) -> int:
    scene = place.client and place.world.scenes.get(place.client.id)
    return (scene and scene.elsewhere) or 0


def state_label(pane: Pane, cols: int) -> str:
    """For a border of this length. It is empty unless the pane needs the user."""
    state, sign = pane.status.state, pane.status.sign
    in_words = f" {sign} {state} "
    return "" if state not in NEEDS_THE_USER else in_words if 2 * len(in_words) <= cols else sign


def border_marks(pane: Pane, rect: Rect, window: WindowLink) -> Iterator[tuple[int, int, str]]:
    """Where on the pane's borders its state goes, as a column, a row and a text.

    A border is shared, so an arrow points at the pane, and the two sides use its opposite ends.
    """
    if not (label := state_label(pane, rect.cols)):
        return
    sign = pane.status.sign
    cols, rows = window.size
    right, bottom = rect.x + rect.cols, rect.y + rect.rows
    at_the_right = max(right - len(label) - 2, rect.x)
    if rect.y > 0 and window.title_row != "bottom":
        yield at_the_right, rect.y - 1, f"↓{label}"
    elif bottom < rows:
        yield rect.x if window.title_row == "off" else at_the_right, bottom, f"↑{label}"
    elif rect.x > 0:
        yield from ((rect.x - 1, rect.y + at, each) for at, each in enumerate(f"{sign}→"[:rows]))
    elif right < cols:
        yield from ((right, bottom - 1 - at, each) for at, each in enumerate(f"{sign}←"[:rows]))
