"""A client that follows docs/contributing/protocol.md and shares no code with muxctl."""

import socket
from contextlib import suppress

import msgpack

from harness.waiting import TIMEOUT


def frame(**fields):
    return framed(msgpack.packb(fields))


def framed(body):
    return len(body).to_bytes(4, "big") + body


HELLO = frame(type="hello", version=1)


class Wire:
    def __init__(self, path, greet=True):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(TIMEOUT)
        self.socket.connect(str(path))
        self._stream = self.socket.makefile("rb")
        if greet:
            self.write(HELLO)
            self.welcome = self.until("welcome")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stream.close()
        self.socket.close()

    def write(self, data):
        with suppress(ConnectionError):  # the server's last words are still there to read
            self.socket.sendall(data)

    def send(self, type, **fields):
        self.write(frame(type=type, **fields))

    def receive(self):
        """The next message, or None once the server has closed the connection."""
        with suppress(ConnectionError):
            if header := self._stream.read(4):
                return msgpack.unpackb(self._stream.read(int.from_bytes(header, "big")))
        return None

    def rest(self):
        return list(iter(self.receive, None))

    def until(self, *types):
        passed = []
        for message in iter(self.receive, None):
            if message["type"] in types:
                return message
            passed.append(message)
        raise AssertionError(f"closed before {types}, after {passed[-3:]}")

    def ask(self, command, args=None, **fields):
        self.send("request", id=1, command=command, args=args or {}, **fields)
        return self.until("result", "failure")


def least_args(command):
    """Enough to get past the check of the arguments."""
    needed = [arg for arg in command.args if arg.required or arg.name in command.either[:1]]
    samples = ["main", b"main", [1, 1], 1, True, "idle", "bash"]
    values = {arg: next(each for each in samples if arg.kind.good(each)) for arg in needed}
    return {arg.name: [value] if arg.many else value for arg, value in values.items()}
