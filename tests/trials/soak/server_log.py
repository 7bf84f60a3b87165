"""What the server's log may say during a soak."""

import re
import signal
from collections import Counter
from pathlib import Path

_TROUBLE = re.compile(
    r"Traceback|Fatal Python| failed:|crashed the last|cannot |out of file desc|does not start"
)
# Each of these may be said only as often as the soak has caused it.
_MISHAPS = {
    "server": re.compile(r"the server ended(?: with status (-?\d+))?"),
    "keeper": re.compile(r"muxd: the keeper has died"),
    "refusal": re.compile(r"upgrade refused"),
}


class Log:
    """Reads each line once. At 1 MiB muxd copies its log to LOG.1 and empties it."""

    def __init__(self, path):
        self._path, self._older = Path(path), Path(f"{path}.1")
        self._offset, self._rotation, self._told = 0, None, Counter()

    def check(self, caused):
        for line in self._fresh_lines():
            assert not _TROUBLE.search(line), f"the log says: {line}"
            self._told.update(name for name, words in _MISHAPS.items() if words.search(line))
            # A keeper knows the status only of a server that it has started itself.
            if (crash := _MISHAPS["server"].search(line)) and crash[1]:
                assert abs(int(crash[1])) in (signal.SIGKILL, 128 + signal.SIGKILL), line
        assert self._told <= caused, f"the log has {self._told}, and the soak caused {caused}"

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
