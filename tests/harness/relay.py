"""A forwarded socket, as ssh makes, whose link the test can cut."""

import select
import socket
import threading
from contextlib import contextmanager, suppress


class Relay:
    """Listens at `path`, and passes each connection on to the mux's server."""

    def __init__(self, mux):
        self.path, self._server = mux.socket.with_name("relayed"), str(mux.socket)
        self.env = {"MUXD_SOCKET": self.path}
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(str(self.path))
        self._listener.listen()
        self._peers, self._abandoned = {}, []
        self._accepting = self._answering = self._running = True
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._run)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._running = False
        self._thread.join()
        for each in (self._listener, *self._peers, *self._abandoned):
            each.close()

    def lose_answers(self):
        """Until the next cut, what the server sends goes nowhere."""
        self._answering = False

    @contextmanager
    def cut(self, server_notices=True):
        """Clients lose their connections, and new ones get no answer until the block ends."""
        with self._lock:
            self._accepting, self._answering = False, True
            for end in self._peers:
                if server_notices or self._faces_client(end):
                    end.close()
                else:
                    self._abandoned.append(end)
            self._peers.clear()
        yield
        self._accepting = True

    def _faces_client(self, end):
        return end.getsockname() == str(self.path)

    def _run(self):
        while self._running:
            with suppress(OSError, ValueError):  # a cut has closed one of them
                ends = [*self._peers, *([self._listener] if self._accepting else [])]
                for end in select.select(ends, [], [], 0.01)[0]:
                    with self._lock:
                        self._serve(end)

    def _serve(self, end):
        if end is self._listener and self._accepting:
            near, far = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
            far.connect(self._server)
            self._peers |= {near: far, far: near}
        elif end in self._peers:
            data = b""
            with suppress(ConnectionError):
                data = end.recv(1 << 16)
            if not data:
                for each in (end, self._peers[end]):
                    del self._peers[each]
                    each.close()
            elif self._answering or self._faces_client(end):
                self._peers[end].sendall(data)
