"""Samples of the descriptors and the memory of the server, the keeper and `muxctl web`."""

import json
import os
import re
import signal
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness import processes, wait_for, wait_until_equal
from keys import PATIENCE

# The four pages have one each, and three of them another for a terminal view.
_WEBSOCKETS = 7


class Usage(NamedTuple):
    """`files` counts descriptors by kind, and `file_bytes` is what the memory files hold.

    Rings are left out of that, since each has a fixed size, and may take an hour to fill.
    `weighed` is the answer of probe/sitecustomize.py, which the keeper is not asked for.
    """

    pid: int
    files: Counter
    resident_bytes: int
    ring_bytes: int
    file_bytes: int
    weighed: dict | None


class Sample(NamedTuple):
    seconds: float
    usages: dict[str, Usage]


def install_probe(mux, traces):
    """Call before the server starts."""
    mux.env["PYTHONPATH"] = str(Path(__file__).with_name("probe"))
    mux.env["SOAK_REPORT"] = str(mux.directory / "weighed")
    mux.env["SOAK_TRACE"] = "1" * traces


class Sampler:
    """Samples are taken with no terminals, and only the lasting panes and pages."""

    def __init__(self, soak, web):
        self._soak, self._web = soak, web

    def usages(self):
        soak = self._soak
        soak.leave(soak.typist)  # a Terminal keeps all that it has read
        # The other two are this question's and that of `muxctl web` itself.
        wait_until_equal(lambda: soak.call("status")["connections"], _WEBSOCKETS + 2, PATIENCE)
        soak.check_nothing_else_runs()
        # A killed pane is freed a moment later, or some seconds after a change of server.
        maps = Path(f"/proc/{soak.server}/maps")
        wait_until_equal(lambda: maps.read_text().count("muxd-ring"), len(soak.programs), PATIENCE)
        pids = {"server": soak.server, "keeper": soak.keeper, "web": self._web.process.pid}
        files = {name: open_files(pid) for name, pid in pids.items()}
        for _ in range(10):  # a checkpoint's descriptor is open for a moment only
            time.sleep(0.03)
            files = {name: files[name] & open_files(pid) for name, pid in pids.items()}
        usages = {
            name: Usage(
                pid,
                files[name],
                processes.resident_bytes(pid),
                *_file_bytes(pid),
                None if name == "keeper" else self._weigh(pid),
            )
            for name, pid in pids.items()
        }
        soak.seat_typist()
        return usages

    def check_web_at_rest(self):
        """A browser keeps connections for its next requests, so a sample may have more."""
        # Each WebSocket has a link to the server. The other six are there without any page.
        sockets = 2 * _WEBSOCKETS + 6
        wait_until_equal(lambda: open_files(self._web.process.pid)["socket"], sockets, PATIENCE)

    def _weigh(self, pid):
        path = Path(self._soak.mux.env["SOAK_REPORT"])
        os.kill(pid, signal.SIGRTMIN)
        wait_for(path.exists, "the probe", PATIENCE)
        weighed = json.loads(path.read_text())
        path.unlink()
        assert "error" not in weighed, f"the probe failed: {weighed}"
        return weighed


def open_files(pid):
    """How many descriptors it has of each kind."""
    return Counter(_kind(link) for _, link in _descriptors(pid))


def _kind(link):
    named = re.match(r"/memfd:(\S+)|anon_inode:\[?(\w+)|(socket|pipe):|/dev/(ptmx|pts)", link)
    return named[named.lastindex] if named else "file"


def _file_bytes(pid):
    """Those of the rings, and those of the other memory files."""
    rings, others = {}, {}
    for path, link in _descriptors(pid):
        with suppress(FileNotFoundError):
            if link.startswith("/memfd:"):
                stat = path.stat()
                (rings if "muxd-ring" in link else others)[stat.st_ino] = 512 * stat.st_blocks
    return sum(rings.values()), sum(others.values())


def _descriptors(pid):
    for path in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # it has just been closed
            yield path, os.readlink(path)
