"""Panes that record their input, and the account of what was typed for each."""

import os
from collections import Counter

from harness import wait_for

# Seconds for any one wait. The variable is for seeing a check fail without waiting so long.
PATIENCE = int(os.environ.get("SOAK_PATIENCE", 120))
_RECORDER = """
    import os, sys, tty
    tty.setraw(0)
    if sys.argv[1:] == ["editor"]:
        os.write(1, b"\\033[?2004h")  # as a line editor does, so that its echo is predicted
    with open("received" + os.environ["MUXD_PANE"], "ab", buffering=0) as received:
        while data := os.read(0, 65536):
            received.write(data)
            os.write(1, data)
"""


class Keys:
    """Every byte that a recorder gets must be claimed by a check. `counts` has them by way."""

    def __init__(self, mux):
        self.recorder = mux.python(_RECORDER)
        self.counts = Counter()
        self._home, self._claimed = mux.home, {}

    def watch(self, pane):
        wait_for(self._file(pane).exists, "the recorder", PATIENCE)
        self._claimed[pane] = 0

    def forget(self, pane):
        self.check("", {pane: b""})
        del self._claimed[pane]
        self._file(pane).unlink()

    def check(self, way, typed):
        """Since its last check, each of these panes has got what was typed for it, and no more."""
        count = sum(map(len, typed.values()))
        wait_for(
            lambda: sum(len(self._fresh(pane)) for pane in typed) >= count,
            lambda: f"the {way}'s keys. Unclaimed: {self._unclaimed()}. Typed: {typed}",
            PATIENCE,
        )
        for pane, wanted in typed.items():
            _compare(pane, wanted, self._fresh(pane))
            self._claimed[pane] += len(wanted)
        self.counts += {way: count}

    def check_no_strays(self):
        self.check("", dict.fromkeys(self._claimed, b""))

    def _unclaimed(self):
        return {pane: fresh[-200:] for pane in self._claimed if (fresh := self._fresh(pane))}

    def _fresh(self, pane):
        with self._file(pane).open("rb") as file:
            file.seek(self._claimed[pane])
            return file.read()

    def _file(self, pane):
        return self._home / f"received{pane}"


def _compare(pane, typed, received):
    same = len(os.path.commonprefix([typed, received]))  # noqa: RUF071 (not paths)
    near = slice(max(same - 30, 0), same + 60)
    assert received == typed, (
        f"{len(typed)} bytes were typed for {pane} and {len(received)} arrived: "
        f"{typed[near]!r} became {received[near]!r}"
    )
