"""How sessions, windows and panes read in the chooser and the overview, whoever draws those."""

from collections.abc import Sequence
from typing import TypeVar

from muxproto.commands.table.common import STATES, WAITS_FOR_A_PASSWORD
from muxproto.text import duration, width
from muxproto.ui.listing import Choice

# What `choose` may be asked for, by how far it opens the tree.
DEPTHS = ("sessions", "windows", "panes")
_SIGNS = dict(zip(STATES, "?✗✓… ", strict=True))
# In place of the sign of `done`, when the work may as well have failed.
_UNKNOWN_SIGN = "•"
_LONGEST_COLUMN = 24
T = TypeVar("T")


def sign(state: str, is_result_unknown: bool) -> str:
    return _UNKNOWN_SIGN if is_result_unknown else _SIGNS[state]


def entry(id: str, target: str, text: str, name: str, preview: str) -> Choice:
    pick, kill, rename = ([command, "--", target] for command in ("switch", "kill", "rename"))
    return Choice(id, text, pick, kill, rename, name, preview)


def session_entry(
    id: str, name: str, is_attached: bool, preview: str, windows: Sequence[Choice]
) -> Choice:
    count = len(windows)
    remark = f"{count} window{'' if count == 1 else 's'}{'  (attached)' if is_attached else ''}"
    return entry(id, name, f"{name:<16} ", name, preview)._replace(children=windows, remark=remark)


def saved_entry(name: str, windows: int) -> Choice:
    """A session that is not running. Picking it restores it, and killing it forgets it."""
    remark = f"{windows} window{'' if windows == 1 else 's'}  (saved: Enter restores it)"
    pick, kill = ["restore", "--switch", "--", name], ["kill", "--", name]
    return Choice(f"saved {name}", f"{name:<16} ", pick, kill, name=name, remark=remark)


def window_entry(
    id: str, index: int, name: str, directory: str, preview: str, panes: Sequence[Choice]
) -> Choice:
    """A window's only pane is not listed apart from it."""
    choice = entry(id, id, f"{index}:{name:<12} {directory}", name, preview)
    if len(panes) <= 1:
        return choice
    return choice._replace(children=panes, remark=f"  {len(panes)} panes")


def pane_entry(id: str, index: int, command: str, directory: str, title: str) -> Choice:
    text = f"{index}:{command:<10} {id:<8} {directory}  {title}"
    return entry(id, id, text, id, id)._replace(rename=())


def with_reply(choice: Choice, pane: str, question: str | None, message: str) -> Choice:
    """Only a pane that has a `question` can be answered."""
    if not question:
        return choice
    reply = ["send", "--enter", f"--question={question}", "--", pane]
    return choice._replace(reply=reply, is_secret=message == WAITS_FOR_A_PASSWORD)


def next_after(waiting: Sequence[T], present: T) -> T | None:
    """Of the panes that need the user, the one to go to from the present one."""
    at = waiting.index(present) + 1 if present in waiting else 0
    return next((each for each in (*waiting[at:], *waiting[:at]) if each != present), None)


def state_cells(
    mark: str, state: str, age: float, target: str, name: str, progress: int | None, message: str
) -> list[str]:
    """One row of the overview."""
    return [
        f"{mark} {state}",
        f"{duration(age):>3}",
        target,
        name[:_LONGEST_COLUMN],
        "" if progress is None else f"{progress:>3}%",
        message,
    ]


def aligned(rows: list[list[str]]) -> list[str]:
    """A column that is empty in every row is left out."""
    widths = [min(max(map(width, column)), _LONGEST_COLUMN) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell + " " * (room - width(cell))
            for cell, room in zip(row, widths, strict=True)
            if room
        ).rstrip()
        for row in rows
    ]
