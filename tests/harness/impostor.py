"""A server that says whatever the test tells it to, and records what it hears."""

import socket
import threading
from contextlib import suppress

import msgpack

from harness.wire import frame


class Impostor:
    """Listens at `path`. `answers` gives, for each command, the messages that answer it.

    A message is its fields, to which the request's id is added, or else bytes. It claims every
    feature that it is offered, unless it is given `features` of its own.
    """

    def __init__(self, path):
        self.path, self.answers, self.heard, self.features = path, {}, b"", None
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        self._connections, self._threads = [], [threading.Thread(target=self._accept)]

    def __enter__(self):
        self._threads[0].start()
        return self

    def __exit__(self, *_):
        for each in (self._listener, *self._connections):
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()
        for each in (self._listener, *self._connections):
            each.close()

    def say(self, **fields):
        """On the first connection, unasked."""
        self._connections[0].sendall(frame(**fields))

    def _accept(self):
        with suppress(OSError):
            while True:
                self._connections.append(connection := self._listener.accept()[0])
                self._threads.append(threading.Thread(target=self._serve, args=[connection]))
                self._threads[-1].start()

    def _serve(self, connection):
        with suppress(OSError), connection.makefile("rb") as stream:
            while header := stream.read(4):
                self.heard += (body := stream.read(int.from_bytes(header, "big")))
                for answer in self._answers_to(message := msgpack.unpackb(body)):
                    is_raw = isinstance(answer, bytes)
                    connection.sendall(answer if is_raw else frame(id=message.get("id"), **answer))

    def _answers_to(self, message):
        if message["type"] == "hello":
            features = self.features or message["features"]
            return [{"type": "welcome", "version": 1, "features": features}]
        return self.answers.get(message.get("command"), [])


def result(value):
    return [{"type": "result", "value": value}]
