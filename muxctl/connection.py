"""A blocking connection to a server, which starts one if asked to."""

from __future__ import annotations

import _socket
import os
import sys
import time

from muxproto.text import printable
from muxproto.wire import address, messages
from muxproto.wire.errors import (
    Disconnected,
    MuxError,
    NoServer,
    Refused,
    VersionMismatch,
    error_for,
)
from muxproto.wire.framing import FrameReader
from muxproto.wire.messages import Failure, Hello, Message, Welcome, decode, encode

ANSWER_SECONDS, RESTART_SECONDS = 5.0, 30.0
_RESCUE_SECONDS, _RESCUE_CHECK_SECONDS = 15.0, 0.1
# A server may be replaced just as it accepts us, but not time after time.
_GREETINGS = 5
_LINGER_SECONDS = 0.0005
# Under malloc's threshold for mmap, which would cost three system calls a message.
RECEIVE_SIZE = 120 << 10


def hello_with(*more_features: str) -> Hello:
    features = [*messages.FEATURES, messages.STANDARD_INPUT, *more_features]
    return Hello(version=messages.PROTOCOL, oldest=messages.OLDEST_PROTOCOL, features=features)


def check_release(welcome: Welcome, place: object) -> None:
    """`place` is a socket's path, or another host."""
    if messages.is_too_old(welcome.features):
        cure = "muxctl upgrade" if isinstance(place, str) else "muxctl -H HOST upgrade"
        raise VersionMismatch(
            f"the server is muxd {printable(welcome.release)}, which is too old for this muxctl: "
            f"'{cure}' replaces it, and keeps its programs"
        )


def next_message(frames: FrameReader, raises: bool = True) -> Message | None:
    """The next that has already arrived. A failure of the whole connection `raises`."""
    while (fields := frames.take()) is not None:
        message = decode(fields)
        if raises and isinstance(message, Failure) and not message.id:
            raise error_for(message.code, message.message)
        if message:
            return message
    return None


class Connection:
    """Raises NoServer if nothing listens. `greet` waits for the server's welcome."""

    def __init__(self, path: str, hello: Hello | None = None) -> None:
        self.path, self.opened_by = path, os.getpid()
        self.frames = FrameReader()
        self.welcome = Welcome()
        try:
            self.socket = _connect(path)
        except NoServer:
            address.ring_doorbell(path)
            self.socket = _connect(path)
        self.send(hello or hello_with())

    def greet(self, patience: float, rescuer: bytes | None = None) -> bool:
        """False if the server went away first.

        `rescuer` is a Python to offer a keeper that cannot start a server.
        """
        if rescuer and self._offer(rescuer, patience):
            patience = _RESCUE_SECONDS
        welcome = self.receive(patience)
        if isinstance(welcome, Welcome):
            self.welcome = welcome
        return self.welcome is welcome

    def send(self, message: Message) -> None:
        self.send_frames(encode(message))

    def send_with_input(self, request: Message, source: int) -> None:
        """The server gets the descriptor too, unless a forwarded socket drops it."""
        frame = encode(request)
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, source.to_bytes(4, sys.byteorder))
        try:
            sent = self.socket.sendmsg([frame[:1]], [rights])
        except OSError:
            sent = 0
        self.send_frames(frame[sent:])

    def wait_for_input(self, source: int, sink: int | None) -> bool:
        """Returns whether that can be read before there is anything to `receive`."""
        from muxctl.ready import wait_until_ready

        if not self.frames.is_empty:
            return False
        return source in wait_until_ready([self.socket.fileno(), source], [], sink=sink)

    def send_frames(self, frames: bytes) -> None:
        try:
            self._wait_at_most(None)  # giving up would leave half a frame
            self.socket.sendall(frames)
        except OSError:
            pass  # `receive` says why, with the server's own words if it left any

    def receive(self, timeout: float | None, sink: int | None = None) -> Message | None:
        """The next message, or None at the end. A failure of the whole connection is raised.

        Raises BrokenPipeError if, meanwhile, the reader of the descriptor `sink` goes away.
        """
        while (message := next_message(self.frames)) is None:
            if sink is not None:
                from muxctl.ready import wait_until_ready

                wait_until_ready([self.socket.fileno()], [], sink=sink)
            try:
                self._wait_at_most(timeout)
                data = self.socket.recv(RECEIVE_SIZE)
            except TimeoutError:
                raise self._unanswered() from None
            except OSError:
                return None
            if not data:
                return None
            self.frames.feed(data)
        return message

    def linger(self) -> None:
        """Stay awake a moment for an answer: most take less time than falling asleep and waking."""
        deadline = time.monotonic() + _LINGER_SECONDS
        while time.monotonic() < deadline and self.is_silent():
            os.sched_yield()

    def is_silent(self) -> bool:
        """Whether an idle connection is still good: nothing has come, not even its end."""
        try:
            self._wait_at_most(None)
            self.socket.recv(1, _socket.MSG_PEEK | _socket.MSG_DONTWAIT)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def cut(self) -> None:
        """End the connection under a thread that may be waiting on it."""
        try:
            self.socket.shutdown(_socket.SHUT_RDWR)
        except OSError:
            pass  # it has ended already

    def close(self) -> None:
        self.socket.close()

    def _offer(self, python: bytes, patience: float) -> bool:
        """Waits for the server, or for the keeper to ask for a Python. Returns whether it did."""
        from muxctl.ready import wait_until_ready
        from muxproto.wire.rescue import why_stranded

        deadline = time.monotonic() + patience
        while not wait_until_ready([self.socket.fileno()], [], _RESCUE_CHECK_SECONDS):
            if why_stranded(self.path, python) is not None:
                return True
            if time.monotonic() > deadline:
                raise self._unanswered()
        return False

    def _unanswered(self) -> Disconnected:
        from muxproto.wire.rescue import why_stranded

        path = printable(self.path)
        if (reason := why_stranded(self.path)) is None:
            return Disconnected(
                f"the server on {path} does not answer: "
                "if it is stopped, continue it with kill -CONT; its log may say more"
            )
        return Disconnected(
            f"no server can start on {path} ({printable(reason)}). The programs still run: "
            "recover them with 'muxctl upgrade', or 'muxctl upgrade --python PATH' for a Python "
            "that has muxd"
        )

    def _wait_at_most(self, seconds: float | None) -> None:
        if seconds != self.socket.gettimeout():
            self.socket.settimeout(seconds)


def connect(
    path: str,
    *,
    start: bool,
    patience: float = ANSWER_SECONDS,
    rescuer: bytes | None = None,
    hello: Hello | None = None,
) -> Connection:
    for _ in range(_GREETINGS):
        try:
            connection = Connection(path, hello)
        except NoServer:
            _check_local(path)
            if not start:
                raise
            start_server(path)
            connection = Connection(path, hello)
        greeted = False
        try:
            if greeted := connection.greet(patience, rescuer):
                return connection
        finally:
            if not greeted:
                connection.close()
    raise Disconnected(f"{printable(path)} hangs up unanswered: is a muxd behind it? Check -S")


def _check_local(path: str) -> None:
    """A muxd that died left its lock file. Any other dead socket may lead to another machine."""
    import stat

    is_socket = os.path.exists(path) and stat.S_ISSOCK(os.stat(path).st_mode)
    if is_socket and not os.path.lexists(f"{path}.lock"):
        raise NoServer(
            f"no server on {printable(path)}, and no muxd here made that socket: "
            "if it was forwarded, connect again; or remove it to start a server here"
        )


def _connect(path: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(ANSWER_SECONDS)
        connection.connect(path)
        owner = address.peer_uid(connection)
    except (FileNotFoundError, ConnectionRefusedError):
        connection.close()
        raise NoServer(f"no server on {printable(path)}: 'muxctl attach' starts one") from None
    except OSError as error:
        connection.close()
        raise Refused(f"cannot reach {printable(path)}: {error.strerror}; check -S") from None
    # Whoever listens would be sent our environment and our keys.
    if owner not in (os.geteuid(), 0):
        connection.close()
        raise Refused(f"the server on {printable(path)} belongs to uid {owner}: use another -S")
    return connection


def start_server(path: str, *options: str) -> None:
    import subprocess

    from muxctl.caller import environment

    starter = subprocess.run(
        [sys.executable, "-P", "-m", "muxd", "-S", path, "--daemon", *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=environment(),
    )
    if starter.returncode:
        last_line = starter.stderr.strip().rpartition(b"\n")[2].removeprefix(b"muxd: ")
        raise MuxError(printable(last_line) or "the server did not start: run muxd to see why")
