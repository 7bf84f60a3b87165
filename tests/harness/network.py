"""A network of one TCP link, which the test can delay, narrow, stall and cut."""

import select
import socket
import threading
import time
from collections import deque
from contextlib import contextmanager, suppress

# What a direction holds before its sender has to wait, as a router's queue and a window would.
_SLOW_BUFFER, _BUFFER = 32 << 10, 4 << 20


class _Direction:
    """The bytes on their way from one socket to the other, each piece with the time it is due."""

    def __init__(self, source, sink):
        self.source, self.sink = source, sink
        self.pieces, self.size, self.free_at = deque(), 0, 0.0
        self.has_ended = False


class Network:
    """Listens at `port`, and passes each connection on to the port `target` on loopback.

    `delay` is for each way, in seconds, and `rate` in bytes a second. `connections` counts them.
    """

    def __init__(self, target):
        self._target = target
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.delay, self.rate, self.connections = 0.0, None, 0
        self._directions, self._abandoned = [], []
        self._refusing = self._stalled = self._deaf = False
        self._running, self._lock = True, threading.Lock()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        for end in (self._listener, *self._abandoned, *(way.source for way in self._directions)):
            end.close()

    def holds_bytes(self):
        """During a stall: whether the near end has sent anything."""
        near_ends = [way.source for way in self._directions if self._is_near(way.source)]
        return bool(select.select(near_ends, [], [], 0)[0])

    def lose_answers(self):
        """Until the next cut, what the far end sends goes nowhere."""
        self._deaf = True

    @contextmanager
    def stalled(self):
        """Nothing moves until the block ends, and then all of it does."""
        self._stalled = True
        yield
        self._stalled = False

    @contextmanager
    def cut(self, near_notices=True, far_notices=True):
        """What is on its way is lost, and new connections are hung up on until the block ends."""
        with self._lock:
            self._refusing, self._deaf = True, False
            for end in (way.source for way in self._directions):
                notices = near_notices if self._is_near(end) else far_notices
                end.close() if notices else self._abandoned.append(end)
            self._directions.clear()
        yield
        self._refusing = False

    def _is_near(self, end):
        return end.getsockname()[1] == self.port

    def _run(self):
        while self._running:
            ways = [] if self._stalled else self._directions.copy()
            room = _SLOW_BUFFER if self.rate else _BUFFER
            ends = [way.source for way in ways if way.size < room and not way.has_ended]
            waits = [way.pieces[0][0] - time.monotonic() for way in ways if way.pieces]
            with suppress(OSError, ValueError):  # a cut has closed one of them
                timeout = min([0.02, *(max(wait, 0.0002) for wait in waits)])
                ready = select.select([self._listener, *ends], [], [], timeout)[0]
                with self._lock:
                    if self._listener in ready:
                        self._accept()
                    for way in [] if self._stalled else self._directions.copy():
                        self._serve(way, way.source in ready)

    def _accept(self):
        near = self._listener.accept()[0]
        self.connections += 1
        if self._refusing:
            near.close()
            return
        far = socket.create_connection(("127.0.0.1", self._target))
        for end in (near, far):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            end.setblocking(False)
        self._directions += (_Direction(near, far), _Direction(far, near))

    def _serve(self, way, is_readable):
        if way not in self._directions:
            return
        try:
            if is_readable:
                self._take(way)
            while way.pieces and way.pieces[0][0] <= time.monotonic():
                self._deliver(way)
        except BlockingIOError:
            pass
        except OSError:
            self._directions = [w for w in self._directions if way.sink not in (w.source, w.sink)]
            way.source.close()
            way.sink.close()

    def _take(self, way):
        data = way.source.recv(1400 if self.rate else 1 << 16)
        way.has_ended = not data
        if not self._deaf or self._is_near(way.source):
            way.free_at = max(way.free_at, time.monotonic()) + len(data) / (self.rate or 1e18)
            way.pieces.append((way.free_at + self.delay, data))
            way.size += len(data)

    def _deliver(self, way):
        due, data = way.pieces[0]
        if not data:
            raise ConnectionResetError
        sent = way.sink.send(data)
        way.size -= sent
        way.pieces[0] = (due, data[sent:])
        if sent == len(data):
            way.pieces.popleft()
