"""A program in raw mode that prints what the test tells it to, and records what it is sent."""

import os
import tempfile
from pathlib import Path

from harness.waiting import wait_for, wait_until_equal

_SCRIPT = 'stty raw -echo; cat <>"$0/script" & exec cat >"$0/received"'


class Puppet:
    """Run `argv` in a pane or a terminal; `start` does so as a detached session."""

    def __init__(self, mux):
        self._mux = mux
        directory = Path(tempfile.mkdtemp(dir=mux.directory))
        self._script, self._received = directory / "script", directory / "received"
        os.mkfifo(self._script)
        self.argv = ["sh", "-c", _SCRIPT, str(directory)]

    def start(self, name="main", size=None):
        self._mux.new(name, *self.argv, size=size)
        wait_for(self._received.exists, "the program to start")
        return self

    def print(self, data):
        wait_for(self._received.exists, "the program to start")
        self._script.write_bytes(data.encode() if isinstance(data, str) else data)

    @property
    def received(self):
        return self._received.read_bytes()

    @property
    def count(self):
        """How many bytes it has received."""
        return self._received.stat().st_size

    def expect(self, data):
        """Wait until all the input so far is exactly `data`."""
        __tracebackhide__ = True
        wait_until_equal(lambda: self.received, data)
