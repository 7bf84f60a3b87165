"""A blocking connection to a server, which starts one if asked to."""

from __future__ import annotations

import _socket
import os
import stat
import sys
import time

from muxctl.streams import wait_until_ready
from muxproto import FEATURES, PROTOCOL, STANDARD_INPUT
from muxproto.launcher import RECEIVE_SIZE, Launched, peer_uid, users_environment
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
from muxproto.wire.rescue import why_stranded

# How long a running server may take to welcome us.
ANSWER_SECONDS = 5.0
# The same for a server that is being replaced.
RESTART_SECONDS = 30.0
# The same for a server that the keeper has yet to start with the Python that we offered.
_RESCUE_SECONDS = 15.0
# A keeper asks for a Python by writing a file, which has to be polled.
_RESCUE_CHECK_SECONDS = 0.1
# A server may be replaced just as it accepts us, but not time after time.
_GREETINGS = 5


def hello_with(*more_features: str) -> Hello:
    features = [*FEATURES, STANDARD_INPUT, *more_features]
    return Hello(version=PROTOCOL, oldest=messages.OLDEST_PROTOCOL, features=features)


def check_release(welcome: Welcome, place: object, needs_grants: bool = False) -> None:
    """`place` is a socket's path, or another host."""
    lacks_grants = needs_grants and messages.GRANTS not in welcome.features
    if messages.is_too_old(welcome.features) or lacks_grants:
        cure = "muxctl upgrade" if isinstance(place, str) else "muxctl -H HOST upgrade"
        raise VersionMismatch(
            f"the server is muxd {printable(welcome.release)}, which is too old for this muxctl: "
            f"'{cure}' replaces it, and keeps its programs"
        )


def next_message(frames: FrameReader, raises: bool = True) -> Message | None:
    """The next buffered message. With `raises`, a failure of the whole connection is raised."""
    while (fields := frames.take()) is not None:
        message = decode(fields)
        if raises and isinstance(message, Failure) and not message.id:
            raise error_for(message.code, message.message)
        if message:
            return message
    return None


class Connection:
    """Raises NoServer if nothing listens. `greet` waits for the server's welcome."""

    def __init__(self, path: str, hello: Hello, launched: Launched | None = None) -> None:
        """A connection that was `launched` has sent its hello already."""
        self.path = path
        self.frames = FrameReader()
        self.welcome = Welcome()
        if launched:
            self.socket = launched.socket
            self.frames.feed(launched.arrived)
            return
        try:
            self.socket = _connect(path)
        except NoServer:
            address.ring_doorbell(path)
            self.socket = _connect(path)
        self.socket.settimeout(None)  # a timeout could leave half a frame
        self.send_frames(encode(hello))

    def greet(self, patience: float, rescuer: bytes | None = None) -> bool:
        """False if the server went away first.

        `rescuer` is a Python to offer a keeper that cannot start a server.
        """
        if rescuer and self.frames.is_empty and self._offer(rescuer, patience):
            patience = _RESCUE_SECONDS
        self.socket.settimeout(patience)
        while (message := next_message(self.frames)) is None:
            try:
                data = self.socket.recv(RECEIVE_SIZE)
            except TimeoutError:
                raise unanswered(self.path) from None
            except OSError:
                return False
            if not data:
                return False
            self.frames.feed(data)
        if isinstance(message, Welcome):
            self.welcome = message
        return self.welcome is message

    def send_frames(self, frames: bytes) -> None:
        try:
            self.socket.sendall(frames)
        except OSError:
            pass  # the next read finds the end, after the server's own message if it left one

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
        deadline = time.monotonic() + patience
        while not wait_until_ready([self.socket.fileno()], [], _RESCUE_CHECK_SECONDS):
            if why_stranded(self.path, python) is not None:
                return True
            if time.monotonic() > deadline:
                raise unanswered(self.path)
        return False


def unanswered(path: str) -> Disconnected:
    if (reason := why_stranded(path)) is None:
        return Disconnected(
            f"the server on {printable(path)} does not answer: "
            "if it is stopped, continue it with kill -CONT; its log may say more"
        )
    return Disconnected(
        f"no server can start on {printable(path)} ({printable(reason)}). The programs still run: "
        "recover them with 'muxctl upgrade', or 'muxctl upgrade --python PATH' for a Python "
        "that has muxd"
    )


def connect(
    path: str,
    hello: Hello,
    *,
    start: bool,
    patience: float = ANSWER_SECONDS,
    rescuer: bytes | None = None,
    launched: Launched | None = None,
) -> Connection:
    for attempt in range(_GREETINGS):
        try:
            connection = Connection(path, hello, None if attempt else launched)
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
        owner = peer_uid(connection)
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

    starter = subprocess.run(
        [sys.executable, "-P", "-m", "muxd", "-S", path, "--daemon", *options],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=users_environment(os.environb),
    )
    if starter.returncode:
        last_line = starter.stderr.strip().rpartition(b"\n")[2].removeprefix(b"muxd: ")
        raise MuxError(printable(last_line) or "the server did not start: run muxd to see why")
