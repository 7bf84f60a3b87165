"""What must hold during a soak: for typed input, for the log, and for descriptors and memory."""

import os
import re
import signal
from pathlib import Path
from statistics import median

# Below these, growth is the allocator's own noise.
_SPARE_BYTES = {"server": 8 << 20, "keeper": 1 << 20}
_TROUBLE = re.compile(r"Traceback|Fatal Python| failed:|upgrade refused|crashed the last|cannot ")


def check_input(pane, typed, received):
    same = len(os.path.commonprefix([typed, received]))  # noqa: RUF071 (not paths)
    near = slice(max(same - 30, 0), same + 60)
    assert received == typed, (
        f"{len(typed)} bytes were typed for {pane} and {len(received)} arrived: "
        f"{typed[near]!r} became {received[near]!r}"
    )


class Log:
    """Reads each line once. At 1 MiB muxd copies its log to LOG.1 and empties it."""

    def __init__(self, path):
        self._path, self._older = Path(path), Path(f"{path}.1")
        self._offset, self._rotation, self._crashes = 0, None, 0

    def check(self, kills):
        for line in self._fresh_lines():
            assert not _TROUBLE.search(line), f"the log says: {line}"
            if crash := re.search(r"the server ended with status (-?\d+)", line):
                assert abs(int(crash[1])) in (signal.SIGKILL, 128 + signal.SIGKILL), line
                self._crashes += 1
        assert self._crashes <= kills, f"the log has {self._crashes} crashes for {kills} kills"

    def _fresh_lines(self):
        while True:
            rotation = self._last_rotation()
            current = self._path.read_bytes()
            older = self._older.read_bytes() if rotation != self._rotation else None
            if rotation == self._last_rotation() and not (older and current[:4096] == older[:4096]):
                break  # not in the middle of a rotation
        fresh = (older or b"") + current
        end = fresh.rfind(b"\n") + 1
        lines = fresh[self._offset : end].decode(errors="replace").splitlines()
        self._offset, self._rotation = max(end - len(older or b""), 0), rotation
        return lines

    def _last_rotation(self):
        if not self._older.exists():
            return None
        stat = self._older.stat()
        return stat.st_mtime_ns, stat.st_size


def check_level(name, usages):
    """The last third of the samples must not stand above the middle third.

    The first third is left out, since caches and the allocator's pools fill in it.
    """
    third = len(usages) // 3
    middle, last = usages[-2 * third : -third], usages[-third:]
    before, after = (min(usage.descriptors for usage in part) for part in (middle, last))
    assert after <= before, f"the {name}'s descriptors grew from {before} to {after}"
    before, after = (median(usage.resident_bytes for usage in part) for part in (middle, last))
    assert after <= before + _SPARE_BYTES[name], (
        f"the {name}'s memory grew from {before / 2**20:.1f} to {after / 2**20:.1f} MiB"
    )
