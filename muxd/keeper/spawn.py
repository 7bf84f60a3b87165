"""Starts a program on a new PTY, as its session's leader and with a clean slate."""

import errno
import os
import resource
import signal
import termios
from typing import NoReturn

from muxd.base.channel import Note, close_all
from muxd.base.system import IUTF8
from muxproto.text import quoted
from muxproto.window_size import set_window_size
from muxproto.wire.errors import SpawnFailed


def spawn(request: Note, descriptor_limit: tuple[int, int]) -> tuple[int, int, int]:
    """Returns the pid, the master and the slave. Raises SpawnFailed or OSError."""
    opened: list[int] = []
    try:
        master, slave = os.openpty()
        opened += (master, slave)
        attributes = termios.tcgetattr(slave)
        attributes[0] |= IUTF8
        termios.tcsetattr(slave, termios.TCSANOW, attributes)
        set_window_size(slave, (request["cols"], request["rows"]), request.get("cell", (0, 0)))
        # Close-on-exec, so that its end with nothing written means success.
        reader, writer = os.pipe()
        with open(reader, "rb") as failures:
            try:
                pid = os.fork()
                if pid == 0:
                    _become_program(request, slave, writer, descriptor_limit)
            finally:
                os.close(writer)
            if failure := failures.read():
                raise SpawnFailed(failure.decode())
    except BaseException:
        close_all(opened)
        raise
    return pid, master, slave


def _become_program(request: Note, slave: int, failures: int, limit: tuple[int, int]) -> NoReturn:
    argv, cwd = request["argv"], request["cwd"]
    doing = f"start {quoted(argv[0])}"
    cure = "check the program's name and PATH"
    try:
        signal.set_wakeup_fd(-1)
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        os.login_tty(slave)
        os.umask(request["umask"])
        resource.setrlimit(resource.RLIMIT_NOFILE, limit)
        try:
            os.chdir(cwd)
        except OSError:
            doing, cure = f"enter the directory {quoted(cwd)}", "choose another with --cwd"
            raise
        os.execvpe(argv[0], argv, request["env"])
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == errno.E2BIG:
            cure = "shorten the arguments or the environment"
        reason = getattr(error, "strerror", None) or str(error)
        os.write(failures, f"cannot {doing}: {reason}; {cure}".encode())
    finally:
        os._exit(127)
