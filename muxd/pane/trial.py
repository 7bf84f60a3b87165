"""Tries output on a copy of the server first, for a pane whose output has crashed the engine.

The copy is a forked process, which feeds its own copy of the screen and exits. If it dies instead,
whatever it was feeding is left out. That costs a few milliseconds for each read of the pane.
"""

import mmap
import os
import re
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from muxd.pane.pieces import Piece, PieceKind

# One sequence, one control character, or a run of text.
_UNIT = re.compile(rb"\x1b(?:\[[^@-~]*+.|\][^\a\x1b]*+(?:\a|\x1b\\)|[ -/]*+.)|[ -\xff]++|.", re.S)
# Each costs a process, and the whole server waits. Past this many, the rest of that read goes too.
_MOST_LEFT_OUT = 8
# An engine that takes this long over one read is stuck.
_STUCK_SECONDS = 5
_COUNTER_BYTES = 8


def survivable(pieces: list[Piece], take: Callable[[list[Piece]], None]) -> list[Piece]:
    """The pieces, without those for which `take` crashes a forked copy of this process."""
    if _first_fatal([pieces], take) is None:
        return pieces
    units = [unit for piece in pieces for unit in _units(piece)]
    for _ in range(_MOST_LEFT_OUT):
        if (fatal := _first_fatal([[unit] for unit in units], take)) is None:
            break
        del units[fatal]
    # They are fed together in the end, so that is tried too.
    while units and _first_fatal([units], take) is not None:
        del units[len(units) // 2 :]
    return units


def _units(piece: Piece) -> list[Piece]:
    if piece.kind is not PieceKind.SHOWN or piece.setting:
        return [piece]
    return [Piece(PieceKind.SHOWN, unit) for unit in _UNIT.findall(piece.data)]


def _first_fatal(steps: list[list[Piece]], take: Callable[[list[Piece]], None]) -> int | None:
    """The index of the step at which the copy died. If `fork` fails, all are trusted."""
    with suppress(OSError), mmap.mmap(-1, _COUNTER_BYTES) as progress:
        if (pid := os.fork()) == 0:
            try:
                _die_quietly()
                for index, step in enumerate(steps):
                    progress[:] = index.to_bytes(_COUNTER_BYTES)
                    take(step)
            finally:
                os._exit(0)
        if os.waitpid(pid, 0)[1]:
            return int.from_bytes(progress[:])
    return None


def _die_quietly() -> None:
    """With no core file and no trace in the log, and without the descriptors of any program."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_STUCK_SECONDS)
    os.closerange(0, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
