"""Records how far one client's input has been taken, in a file that outlives the server.

After a crash the client sends again all that it has not seen acknowledged. For each byte to arrive
once, the count of what was taken and the panes' journals must agree, wherever the server died. So
the ledger first notes how long those journals are. Then the input is added to them, and then the
new count replaces the note. A new server that finds the note cuts the journals back.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple

import msgpack

from muxd.base.log import log
from muxd.base.records import decode
from muxd.base.system import memory_file
from muxd.clients.scene_state import SceneState
from muxd.clients.sight import SightState
from muxd.pane.input_journal import write_at
from muxd.pane.pane import Pane
from muxd.process.keeper_link import KeeperLink

# The file starts with the offset and the length of its record, in four bytes each.
_HEADER = 8
# A kill cannot split a write that lies within one page.
_PAGE = 4096


class IntakeState(NamedTuple):
    """How far a client's input has been `taken`, and all that decides where its next key goes.

    `pending` is whether a prefix awaits its key, and `pasted` is the decoder's. `pasting_into` are
    the panes whose paste it has left open. It `is_mid_step` while a key's command runs.
    """

    taken: int = 0
    pending: bool = False
    pasted: bytes | None = None
    pasting_into: tuple[str, ...] = ()
    is_mid_step: bool = False
    sight: SightState | None = None
    scene: SceneState | None = None


class LedgerRecord(NamedTuple):
    """A ledger's record. `cut_back_to` has the lengths of journals that are being added to."""

    state: IntakeState
    cut_back_to: dict[str, int]


class Ledger:
    """One client's ledger. It has a file once the client has typed, or has something open.

    A client may be away for a day. Meanwhile the keeper has its state as data, and no file.
    """

    def __init__(self, keeper: KeeperLink, client: str) -> None:
        self._keeper = keeper
        self._key = ledger_key(client)
        self._fd: int | None = None
        self._state = IntakeState()
        self._span = (0, 0)
        self._has_failed = False
        self._is_away = True

    def commit(self, state: IntakeState, input: Mapping[Pane, bytes]) -> None:
        """Take on a new state and give the panes this input, as one step."""
        admitted = [(pane, data) for pane, data in input.items() if pane.input.admits(data)]
        if admitted:
            lengths = {pane.id: pane.input.journal_length for pane, _ in admitted}
            self._write(LedgerRecord(self._state, lengths))
        writers = [pane.input.add_to_journal(data) for pane, data in admitted]
        has_news = (state.taken or state.scene or self._fd is not None) and state != self._state
        if admitted or has_news:
            self._state = state
            if admitted or not self._put_as_data():
                self._write(LedgerRecord(state, {}))
        for (pane, data), writer in zip(admitted, writers, strict=True):
            pane.input.queue(data, writer)

    def set_away(self, is_away: bool) -> None:
        self._is_away = is_away
        if self._fd is not None:
            self._put_as_data()

    def close(self) -> None:
        """The client has ended."""
        self._keeper.drop(self._key)
        self._close_file()

    def _put_as_data(self) -> bool:
        """Returns whether it did. What a client has open may be too large for that."""
        if not self._is_away or self._state.scene:
            return False
        self._keeper.put(self._key, self._state)
        self._close_file()
        return True

    def _close_file(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    def _write(self, entry: LedgerRecord) -> None:
        record = msgpack.packb(entry, unicode_errors="surrogatepass")
        try:
            if self._fd is None:
                self._start_file(record)
            else:
                self._replace(self._fd, record)
        except OSError as error:
            if not self._has_failed:
                log(f"a client's input could arrive twice after a crash: {error.strerror}")
            self._has_failed = True

    def _start_file(self, record: bytes) -> None:
        with open(memory_file("muxd-ledger"), "rb", buffering=0) as file:
            self._replace(file.fileno(), record)
            self._keeper.put(self._key, None, [file.fileno()])
            self._keeper.flush()
            self._fd = os.dup(file.fileno())

    def _replace(self, fd: int, record: bytes) -> None:
        """A long record is written clear of the last one, and counts once the header names it."""
        if _HEADER + len(record) <= _PAGE:
            start, with_header = _HEADER, record
        else:
            fits_before = _PAGE + len(record) <= self._span[0]
            start, with_header = _PAGE if fits_before else max(self._span[1], _PAGE), b""
            write_at(fd, record, start)
        write_at(fd, start.to_bytes(4) + len(record).to_bytes(4) + with_header, 0)
        self._span = start, start + len(record)


def ledger_key(client: str) -> str:
    return f"ledger/{client}"


def read_ledger(fd: int) -> LedgerRecord:
    """Raises BadState, or whatever msgpack raises."""
    header = os.pread(fd, _HEADER, 0)
    record = os.pread(fd, int.from_bytes(header[4:]), int.from_bytes(header[:4]))
    return decode(LedgerRecord, msgpack.unpackb(record, unicode_errors="surrogatepass"))
