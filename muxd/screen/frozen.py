"""A copy of a screen at one moment, to be read at leisure while the program runs on."""

from contextlib import suppress

from muxd.screen import repaint
from muxd.screen.cells import TAB_WIDTH
from muxd.screen.engine import Terminal, can_be_decoded
from muxd.screen.joining import feed_painted
from muxd.screen.line import Line
from muxd.screen.painted import Row
from muxd.screen.settings import Settings
from muxd.screen.snapshot import Snapshot
from muxd.screen.steps import Steps, at_once, long_call

# More rows of history than any screen has.
ALL = 1 << 30


def whole_copy(live: Terminal, settings: Settings) -> Steps[Terminal]:
    """A copy of the terminal with all of its history."""
    snapshot = yield from long_call(live.snapshot, live.lending)
    if snapshot is None:
        return (yield from FrozenScreen(live, settings, ALL).terminal())

    def decode() -> Terminal | None:
        with suppress(MemoryError):  # its traceback would keep the half-made copy in memory
            *_, finished = Terminal.decoding(snapshot, whole=True)
            return finished
        return None

    if (copy := (yield from long_call(decode))) is None:
        raise MemoryError
    return copy


class FrozenScreen:
    """A snapshot with at least `history` rows of history, or all there are. Decoded on use."""

    def __init__(self, live: Terminal, settings: Settings, history: int) -> None:
        self._settings = Settings(settings.sequences)
        self._state = Snapshot(live, history)
        self._copy: Terminal | None = None
        if self._state.data is None or not can_be_decoded(self._state.data):
            # The engine cannot snapshot this screen, so the copy is painted, at once.
            self._copy = live
            rows, rest = at_once(self.painted(history))
            self._copy = Terminal.blank(live.cols, live.rows)
            self._copy.limit_history(ALL)
            feed_painted(self._copy, b"".join(rows) + rest)

    def terminal(self) -> Steps[Terminal]:
        if self._copy is None:
            assert self._state.data
            for self._copy in Terminal.decoding(self._state.data, whole=False):  # noqa: B020
                yield None
        assert self._copy
        return self._copy

    def as_output(self, history: int) -> Steps[bytes]:
        """Its text and colours alone, to print. An alternate screen follows the primary."""
        terminal = yield from self.terminal()
        parts = []
        screens = [repaint.primary_rows(terminal, history, tabs=True)]
        if terminal.alternate:
            screens.append(iter([terminal.screen()]))
        for batches in screens:
            rows: list[str] = []
            for batch in batches:
                rows += map(_as_printed, batch)
                yield None
            parts.append("".join(rows).rstrip("\r\n "))
        return "\r\n".join(filter(None, parts)).encode()

    def painted(self, history: int) -> Steps[tuple[list[bytes], bytes]]:
        """Rows of history, and then all the rest, to print from the top of an erased screen."""
        terminal = yield from self.terminal()
        lines: list[Row] = []
        rows: list[bytes] = []
        for batch in repaint.primary_rows(terminal, history):
            lines += batch
            pairs = zip(lines[len(rows) :], lines[len(rows) + 1 :], strict=False)
            rows += [repaint.flowing(*pair, terminal).encode() for pair in pairs]
            yield None
        rows.append(repaint.flowing(lines[-1], None, terminal).encode())
        split = len(rows) - terminal.rows
        last = [line for line in lines[split:] if isinstance(line, Line)]
        rest = repaint.after_primary(terminal, self._state, self._settings, last)
        return rows[:split], b"".join(rows[split:]) + rest


def _as_printed(line: Row) -> str:
    if isinstance(line, str):
        return line + "\r\n"
    # A tab that a reflow has moved off its stop would move the text, so it stays as spaces.
    tabs = tuple(tab for tab in line.tabs if tab.end % TAB_WIDTH == 0 and not tab.goes_on)
    return line._replace(tabs=tabs).painted() + ("" if line.wrapped else "\r\n")
