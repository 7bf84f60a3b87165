"""The processes that a run started, daemons included. Linux only."""

import ctypes
import os
import signal
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans():
    """Keep daemons among our descendants, so that they can be found, weighed and ended."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def descendants():
    """Each descendant's name, by pid."""
    children = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            head, _, fields = (path / "stat").read_text().rpartition(")")
            children.setdefault(int(fields.split()[1]), {})[int(path.name)] = head.partition("(")[2]
    found, parents = {}, [os.getpid()]
    for parent in parents:
        found |= children.get(parent, {})
        parents += children.get(parent, {})
    return found


def end_descendants():
    while found := descendants():
        for pid in found:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        for pid in found:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def memory(pids):
    """Bytes of PSS and of memfds. A memfd counts once and in full, mapped or not."""
    total, memfds = 0, {}
    for pid in pids:
        with suppress(ProcessLookupError):  # a client that has ended but is not yet reaped
            in_memfd = False
            for line in Path(f"/proc/{pid}/smaps").read_text().splitlines():
                field, value, *_ = *line.split(), ""
                if not field.endswith(":"):
                    in_memfd = "/memfd:" in line
                elif field == "Pss:" and not in_memfd:
                    total += int(value) * 1024
            if Path(f"/proc/{pid}/cmdline").read_bytes():
                for link in Path(f"/proc/{pid}/fd").iterdir():
                    with suppress(FileNotFoundError):  # a video's frame may just have been freed
                        if os.readlink(link).startswith("/memfd:"):
                            memfds[link.stat().st_ino] = link.stat().st_blocks * 512
    return total + sum(memfds.values())
