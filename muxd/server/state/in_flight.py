"""What is on its way into and out of each pane when the server changes."""

from typing import TypedDict

from muxd.keeper.channel import close_all
from muxd.pane.input_journal import unspent
from muxd.server.keeper_link import KeeperLink
from muxd.server.state.inherited import InheritedState
from muxd.session.registry import Registry


class PaneInFlight(TypedDict):
    """One pane's part of a handover. `held` is the start of a sequence that is not yet whole."""

    number: int
    input: bytes
    mid_line: bool
    held: bytes
    counts: tuple[int, int]


def save_panes(registry: Registry) -> list[PaneInFlight]:
    return [
        PaneInFlight(
            number=pane.number,
            input=pane.input.to_hand_over(),
            mid_line=pane.input.mid_line,
            held=pane.output.sieve.held,
            counts=(pane.reader.total, pane.input.pump.written),
        )
        for pane in registry.panes.values()
    ]


def load_panes(
    registry: Registry, keeper: KeeperLink, inherited: InheritedState, saved: list[PaneInFlight]
) -> None:
    """An upgrade hands over all queued input. After a crash there is what the journals hold."""
    handed_over = {each["number"]: each for each in saved}
    for pane in registry.panes.values():
        key, queued = f"input/{pane.number}", b""
        if journal := inherited.take_fds(key):
            queued = unspent(journal[0])
            close_all(journal)
            keeper.drop(key)
        if in_flight := handed_over.get(pane.number):
            pane.reader.total, pane.input.pump.written = in_flight["counts"]
            pane.output.sieve.held, queued = in_flight["held"], in_flight["input"]
        pane.input.put(queued)
        # After a crash nobody knows what the shell has on its line.
        pane.input.mid_line = in_flight["mid_line"] if in_flight else True
