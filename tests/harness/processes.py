"""What Linux's /proc says about the processes that a test started."""

import os
import signal
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.waiting import wait_for

_GONE = (FileNotFoundError, ProcessLookupError)


def _stat(pid):
    return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()


def state(pid):
    """R, S, T, Z and so on; None once the process has been reaped."""
    with suppress(*_GONE):
        return _stat(pid)[0]
    return None


def alive(pid):
    """A zombie still holds its sockets open until its last thread has ended."""
    with suppress(*_GONE):
        fields = _stat(pid)
        return fields[0] not in "ZX" or int(fields[17]) > 1
    return False


@contextmanager
def stopped(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        wait_for(lambda: state(pid) == "T", "the process to stop")
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def cpu_seconds(pid):
    return sum(map(int, _stat(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def _number(path, name):
    return int(Path(path).read_text().partition(f"\n{name}:")[2].split()[0])


def resident_bytes(pid):
    return _number(f"/proc/{pid}/status", "VmRSS") * 1024


def context_switches(pid):
    """How often the process's threads have left a CPU: each wake-up adds at least one."""
    return sum(
        _number(task / "status", f"{kind}_ctxt_switches")
        for task in Path(f"/proc/{pid}/task").iterdir()
        for kind in ("voluntary", "nonvoluntary")
    )


def await_rest(pids, seconds=1.2):
    """Waits until they all sleep so long. The default catches any once-a-second timer."""

    def activity():
        return [(context_switches(pid), cpu_seconds(pid)) for pid in pids]

    def have_rested():
        before = activity()
        time.sleep(seconds)
        return all(state(pid) == "S" for pid in pids) and activity() == before

    wait_for(have_rested, f"{seconds} s without a wake-up")


def children(pid):
    with suppress(*_GONE):
        return [
            int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        ]
    return []


def command_line(pid):
    with suppress(*_GONE):
        return Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")[:-1]
    return []


def family(pid):
    return [pid, *(member for child in children(pid) for member in family(child))]


def kill_all(pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    wait_for(lambda: not any(map(alive, pids)), f"processes {pids} to end")


def started_in(directory):
    """The processes that work or log in a test's private directory, and their descendants.

    Daemons and orphans have left the test's own family, so this is how they are recognised.
    """
    found = []
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        for link in ("cwd", "fd/2"):
            with suppress(*_GONE, PermissionError):
                inside = Path(os.readlink(f"/proc/{pid}/{link}")).is_relative_to(directory)
                if inside and pid != os.getpid():
                    found += family(pid)
    return list(dict.fromkeys(found))
