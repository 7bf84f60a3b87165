"""Copy mode as plain data, from which a new server opens it again."""

from typing import NamedTuple

from muxd.input.copying.text import Spot


class CopyState(NamedTuple):
    """Rows are counted from the pane's first line ever, since the new copy may start elsewhere.

    `top` is the first cell in view. `prompt` is what is being asked, and `typed` its answer so far.
    `jump` is the action that awaits a character to jump to.
    """

    keys: str
    top: Spot
    cursor: Spot
    selection: tuple[Spot, str] | None
    mark: Spot | None
    search: tuple[str, int] | None
    prompt: str | None
    typed: tuple[str, int]
    jump: str | None
    repeats: int
    shows_hints: bool
    ends_at_bottom: bool
    is_block: bool = False
    holds_its_end: bool = True
    stopped: Spot | None = None
    reading: str = "either"
    shows_matches: bool = True
    shows_position: bool = True
    # If it shows a command's output and not the pane: those lines.
    lines: list[str] | None = None
    match_count: int = 0
    is_count_partial: bool = False
