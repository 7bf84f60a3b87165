"""What is on its way into and out of each pane when the server changes."""

from typing import NotRequired, TypedDict

from muxd.base.services import Service
from muxd.base.unfinished import Unfinished
from muxd.model.registry import Registry
from muxd.pane.input import Offered
from muxd.pane.input_journal import unwritten
from muxd.pane.pane import Pane
from muxd.pane.pieces import Piece, PieceKind
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxd.recovery.store import StateStore
from muxd.screen.numbering import Position


class PaneInFlight(TypedDict):
    """One pane's part of a handover.

    `waiting` are the pieces behind an image that was being checked, each with its kind's name.
    `held` is the start of a sequence that is not yet whole. `backlog` was read after that.
    """

    number: int
    input: bytes
    offers: NotRequired[list[Offered]]
    mid_line: bool
    waiting: NotRequired[list[tuple[str, bytes, str, tuple[str, ...]]]]
    held: bytes
    backlog: NotRequired[bytes]
    counts: tuple[int, int]
    marks: NotRequired[list[tuple[int, Position]]]


class PanesInFlight(Service):
    """Must start after the clients' ledgers have been read, since those cut the journals back."""

    def __init__(
        self,
        registry: Registry,
        keeper: KeeperLink,
        inherited: InheritedState,
        store: StateStore,
        unfinished: Unfinished,
    ) -> None:
        panes = registry.panes
        unfinished.step_checks.append(lambda: any(p.output.is_mid_image for p in panes.values()))
        self._registry = registry
        self._keeper = keeper
        self._inherited = inherited
        self._handed_over = store.in_flight(
            "panes", list[PaneInFlight], lambda: list(map(_in_flight, registry.panes.values())), []
        )

    def start(self) -> None:
        """An upgrade hands over all queued input. After a crash there is what the journals hold."""
        handed_over = {each["number"]: each for each in self._handed_over()}
        for pane in self._registry.panes.values():
            self._load(pane, handed_over.get(pane.number))

    def _load(self, pane: Pane, in_flight: PaneInFlight | None) -> None:
        key = f"input/{pane.number}"
        queued = in_flight["input"] if in_flight else _journaled(self._inherited, key)
        # A new journal takes the old one's place before any of it is written.
        pane.input.inherit(queued, in_flight.get("offers", []) if in_flight else [])
        journal = pane.input.journal
        if key in self._inherited.entries and not (journal and journal.has_file):
            self._keeper.drop(key)
        if in_flight:
            pane.reader.total = in_flight["counts"][0]
            pane.reader.backlog += in_flight.get("backlog", b"")
            pane.input.pump.written += in_flight["counts"][1]
            pane.input.mid_line = in_flight["mid_line"]
            pane.log.marks = dict(in_flight.get("marks", []))
            pane.output.sieve.held = in_flight["held"]
            pane.output.is_after_lost_image = False  # the sieve knows just where it is
            waiting = in_flight.get("waiting", [])
            pane.output.inherit([Piece(PieceKind[each[0]], *each[1:]) for each in waiting])
        else:
            pane.input.mid_line = True  # nobody knows what the shell has on its line


def _in_flight(pane: Pane) -> PaneInFlight:
    queued, offers = pane.input.state()
    return PaneInFlight(
        number=pane.number,
        input=queued,
        offers=offers,
        mid_line=pane.input.mid_line,
        waiting=[(piece.kind.name, *piece[1:]) for piece in pane.output.waiting],
        held=pane.output.sieve.held,
        backlog=bytes(pane.reader.backlog),
        marks=list(pane.log.marks.items()),
        counts=(pane.reader.total, pane.input.pump.written),
    )


def _journaled(inherited: InheritedState, key: str) -> bytes:
    if (journal := inherited.fd(key)) is not None:
        with inherited.tolerating(f"the {key}"):
            return unwritten(journal)
    return b""
