"""Works out what a returning client's terminal shows, from the last output that it had."""

from collections.abc import Iterable

from muxd.pane.output import Cut
from muxd.pane.pane import Pane
from muxd.view.client_terminal import ClientTerminal


def resume(
    terminal: ClientTerminal, saved: object, shown: Pane, others: Iterable[Pane]
) -> Cut | None:
    """Set `terminal` to what that output's `TerminalRecord` says of it, its scrollback included.

    Returns the place in the ring from which a direct view of `shown` could go on, if there is one.
    """
    *_, place, exact, summary = terminal.resume(saved)
    panes = {pane.number: pane for pane in (*others, shown)}
    if place:
        terminal.scrollback.newest = place.pane
        # Of two entries for a pane the later counts. An exact place is newer than the summary
        # that came with it; any other is older, and has missed the reflows since.
        entry = (place.pane, place.line, place.erasures)
        summary = (*summary, entry) if exact else (entry, *summary)
    for number, line, erasures in summary:
        if number in panes:
            terminal.scrollback.inherit(panes[number], line, erasures)
    if not (place and exact and place[:3] == (shown.number, *shown.size)):
        return None
    if not shown.ring.start <= place.offset <= shown.ring.end:
        return None
    return Cut(place.offset, place.line, terminal.alternate, place.erasures)
