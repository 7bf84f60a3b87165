"""A muxd whose default directories are private, and the people who open its devices."""

import os
import select
import subprocess
from contextlib import suppress

import serial

from harness import MUXD, wait_for
from harness.waiting import TIMEOUT

PROMPT = b"muxd> "
_REDIRECT = """
from muxproto import default_socket
default_socket.SYSTEM_DIRECTORY = {directory!r} + "/system"
default_socket.user_directory = lambda: {directory!r} + "/last-resort"
"""


def confine(mux):
    """Keep every fallback away from the machine's own directories. Returns the default path."""
    site = mux.directory / "site"
    site.mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(_REDIRECT.format(directory=str(mux.directory)))
    mux.env["PYTHONPATH"] = str(site)
    return mux.directory / "muxd" / "console"


class Muxd:
    """`muxd --console WORDS` with no terminal, once it is serving."""

    def __init__(self, mux, *words, **options):
        self.path = confine(mux)
        self._out, self._err = (mux.directory / f"{id(self)}.{end}" for end in ("out", "err"))
        with self._out.open("wb") as out, self._err.open("wb") as err:
            options = {"stdout": out, "stderr": err} | options
            self.process = mux.spawn([MUXD, "--console", *words], **options)
        wait_for(lambda: "is listening" in self.log, lambda: f"a start in:\n{self.log}")

    @property
    def log(self):
        return self._err.read_text()

    @property
    def stdout(self):
        return self._out.read_bytes()

    def stop(self):
        self.process.terminate()
        self.process.wait(TIMEOUT)
        assert "Traceback" not in self.log


class Visitor:
    """Opens the device and changes nothing, so it sees just what muxd left there."""

    def __init__(self, path):
        self.fd = os.open(path, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.fd)

    def send(self, data):
        """Reads meanwhile, since the echo of a long line does not fit in the PTY."""
        data = os.fsencode(data)
        while data:
            assert any(select.select([self.fd], [self.fd], [], TIMEOUT))
            self._read()
            with suppress(BlockingIOError):
                data = data[os.write(self.fd, data) :]

    def until(self, end):
        """Take everything up to and including `end`."""
        __tracebackhide__ = True
        wait_for(lambda: end in self._read(), lambda: f"{end!r} in {self.unread[-500:]!r}")
        before, _, self.unread = self.unread.partition(end)
        return before + end

    def ask(self, line):
        """The lines of the reply."""
        self.send(os.fsencode(line) + b"\r")
        return self.until(b"\r\n" + PROMPT).decode().split("\r\n")[1:-1]

    def _read(self):
        with suppress(BlockingIOError):
            while data := os.read(self.fd, 65536):
                self.unread += data
        return self.unread


class SerialVisitor(Visitor):
    """pyserial, which sets the line up and discards what is waiting, perhaps the first prompt."""

    def __init__(self, path):
        self.port = serial.Serial(str(path), 9600)
        self.fd, self.unread = self.port.fileno(), b""

    def __exit__(self, *_):
        self.port.close()

    def send(self, data):
        self.port.write(os.fsencode(data))

    def _read(self):
        self.unread += self.port.read(self.port.in_waiting)
        return self.unread


class SocatVisitor(Visitor):
    def __init__(self, mux, path):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        self._socat = mux.spawn(["socat", "-t0", "-", f"{path},rawer"], **pipes)
        self.fd, self.unread = self._socat.stdout.fileno(), b""
        os.set_blocking(self.fd, False)

    def __exit__(self, *_):
        self._socat.stdin.close()
        self._socat.wait(TIMEOUT)

    def send(self, data):
        self._socat.stdin.write(os.fsencode(data))


def at_prompt(visitor):
    """Get a fresh prompt, whether or not the tool kept the first."""
    visitor.send(b"\x03")
    visitor.until(b"^C\r\n" + PROMPT)
    return visitor
