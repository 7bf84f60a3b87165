"""Starts the process at the other end of a channel: a server, or a keeper for a dead one."""

import fcntl
import os
import signal
import socket
from contextlib import suppress
from functools import partial

from muxd.base.channel import CHANNEL_FD, Channel
from muxd.base.log import log
from muxd.base.system import memory_file

# Where the peer's standard error is to go, once its imports have worked.
_LOG_FD = 4
_MOST_ERROR_BYTES = 1 << 16


class Peer:
    """A child that runs `python -m module`. Until it calls `use_log`, its errors are collected."""

    def __init__(self, python: bytes, module: bytes) -> None:
        self.python = python
        with open(memory_file("muxd-errors"), "rb") as low:
            # Clear of the numbers that are filled below.
            high = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, _LOG_FD + 1)
        self._errors = os.fdopen(high, "rb")
        ours, theirs = socket.socketpair()
        with theirs:
            spawn = partial(
                os.posix_spawn,
                python,
                # -P keeps a file in the working directory from shadowing a module. Text from a
                # config or a client must reach programs as UTF-8, whatever our own locale is.
                # Columns in tracebacks would take memory for every line of code.
                [python, b"-P", b"-Xutf8", b"-Xno_debug_ranges", b"-m", module],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs.fileno(), CHANNEL_FD),
                    (os.POSIX_SPAWN_DUP2, 2, _LOG_FD),
                    (os.POSIX_SPAWN_DUP2, high, 2),
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                ],
                setsigmask=[],
                setsigdef=[signal.SIGHUP, signal.SIGINT, signal.SIGTERM],
            )
            # A terminal's signals are only for the keeper that was started there.
            try:
                self.pid = spawn(setsid=True)
            except NotImplementedError:  # a Python built for an old glibc, as conda-forge's is
                self.pid = spawn(setpgroup=0)
        self.channel = Channel(ours)

    def log_errors(self) -> str:
        """Logs what was collected, and returns its last line. Later calls find nothing."""
        lines = []
        with suppress(OSError, ValueError), self._errors as file:
            text = os.pread(file.fileno(), _MOST_ERROR_BYTES, 0)
            lines = text.decode(errors="replace").splitlines()
        for line in lines:
            log(line)
        return "".join(lines[-1:])

    def end(self) -> str:
        """Kills and reaps it, for a parent that does not reap every child. As `log_errors`."""
        self.channel.close()
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        return self.log_errors()

    def forget_errors(self) -> None:
        self._errors.close()


def use_log() -> None:
    """In the peer, once its imports have worked."""
    os.dup2(_LOG_FD, 2)
    os.close(_LOG_FD)
