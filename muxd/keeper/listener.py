"""Elects one keeper for a socket path, binds the socket, and binds it again if it is deleted."""

import os
import socket
import stat
import time
from collections.abc import Callable
from contextlib import suppress

from muxd.base import lockfile
from muxd.base.log import log
from muxd.base.system import PathWatch
from muxd.keeper.loop import Loop
from muxproto.default_socket import is_default_directory
from muxproto.launcher import peer_uid
from muxproto.wire import address
from muxproto.wire.errors import AlreadyExists, MuxError, Refused

# Long enough for a keeper that is stopping to finish.
_ELECTION_SECONDS = 8.0
# Binding again at once would make the `rm -r` that is deleting our directory fail.
_REBIND_DELAY = 0.25


class Listener:
    """The bound socket and its lock. Raises AlreadyExists if a server answers on the path.

    `inherited` is the socket of a keeper that has died, on which its server still listens.
    """

    def __init__(self, path: str, inherited: int | None = None) -> None:
        self.path = path
        self._lock_path = f"{path}.lock"
        self._lock: int | None = None
        self._directory: int | None = None
        self._watch: PathWatch | None = None
        self._identity: os.stat_result | None = None
        self.socket = self._elected() if inherited is None else self._inherit(inherited)
        self._doorbell = _bind_doorbell(path)

    def _elected(self) -> socket.socket:
        path = self.path
        deadline = time.monotonic() + _ELECTION_SECONDS
        while True:
            address.ring_doorbell(path)
            if _answers(path):
                raise AlreadyExists(f"a server is already running on {path}: use it, or -S PATH")
            if self._take_lock():
                break
            if time.monotonic() > deadline:
                raise Refused(f"another muxd holds {self._lock_path}: end it, or use -S PATH")
            time.sleep(0.02)
        try:
            return self._bind()
        except BaseException:
            self.release()
            raise

    def _inherit(self, fd: int) -> socket.socket:
        """Any other muxd on the path would hold the lock, so with the lock what answers is ours."""
        with suppress(OSError, MuxError):  # `_restore` tries again, and logs why it cannot
            if self._take_lock() and _answers(self.path):
                self._identity = os.lstat(self.path)
        return socket.socket(fileno=fd)

    def guard(self, loop: Loop, rebound: Callable[[], None]) -> None:
        """From now on keep the path bound, and call `rebound` when there is a new socket."""
        self._loop = loop
        self._rebound = rebound
        if self._is_bound():
            self._watch_path()
        else:
            loop.after(0, self._restore)
        if self._doorbell:
            loop.watch(self._doorbell.fileno(), self._answer_doorbell)

    def stop_listening(self) -> None:
        self._unwatch_path()
        self._loop.cancel(self._restore)
        if self._doorbell:
            self._loop.unwatch(self._doorbell.fileno())
            self._doorbell.close()
        if self._is_bound():
            os.unlink(self.path)
        self.socket.close()

    def release(self) -> None:
        if self._lock is not None:
            lockfile.release(self._lock_path, self._lock)
        if self._directory is not None:
            os.close(self._directory)
        self._lock = self._directory = None

    def _take_lock(self) -> bool:
        directory = os.path.dirname(self.path)
        os.makedirs(directory, 0o700, exist_ok=True)
        if is_default_directory(directory):
            address.check_private(directory)
        if self._lock is None or not lockfile.is_at(self._lock_path, self._lock):
            self.release()
            self._lock = lockfile.acquire(self._lock_path)
            self._directory = lockfile.hold_directory(directory)
        return self._lock is not None

    def _bind(self) -> socket.socket:
        if os.path.lexists(self.path):
            if not stat.S_ISSOCK(os.lstat(self.path).st_mode):
                raise Refused(f"{self.path} exists and is not a socket: move it, or use -S PATH")
            os.unlink(self.path)
        listening = socket.socket(socket.AF_UNIX)
        umask = os.umask(0o177)
        try:
            listening.bind(self.path)
        finally:
            os.umask(umask)
        listening.listen(4096)
        self._identity = os.lstat(self.path)
        return listening

    def _is_bound(self) -> bool:
        try:
            found = os.lstat(self.path)
        except OSError:
            return False
        return self._identity is not None and os.path.samestat(found, self._identity)

    def _restore(self) -> None:
        try:
            if not self._take_lock() or self._is_bound() or _answers(self.path):
                return
            old = self.socket
            self.socket = self._bind()
        except (OSError, MuxError) as error:
            log(f"the socket is gone and cannot be bound again: {error}")
            return
        old.close()
        log(f"the socket was deleted; bound {self.path} again")
        self._watch_path()
        self._rebound()

    def _watch_path(self) -> None:
        self._unwatch_path()
        try:
            self._watch = PathWatch(self.path, PathWatch.REMOVED)
        except OSError as error:
            log(f"a deleted socket will be bound again only when muxctl asks: {error}")
            return
        self._loop.watch(self._watch.fileno(), self._path_changed)

    def _unwatch_path(self) -> None:
        if self._watch:
            self._loop.unwatch(self._watch.fileno())
            self._watch.close()
            self._watch = None

    def _path_changed(self) -> None:
        if self._watch and self._watch.events():
            self._loop.after(_REBIND_DELAY, self._restore)

    def _answer_doorbell(self) -> None:
        assert self._doorbell
        try:
            visitor, _ = self._doorbell.accept()
        except OSError:
            return
        with visitor:
            if peer_uid(visitor) == os.geteuid():
                self._restore()


def _answers(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except (FileNotFoundError, ConnectionRefusedError):
            return False
        except BlockingIOError:
            pass  # listening, with a full backlog
        return True


def _bind_doorbell(path: str) -> socket.socket | None:
    """The abstract socket by which muxctl asks for a new bind. None if another process has it."""
    name = address.doorbell(path)
    if name is None:
        return None
    doorbell = socket.socket(socket.AF_UNIX)
    try:
        doorbell.bind(name)
    except OSError:
        doorbell.close()
        return None
    doorbell.listen()
    doorbell.setblocking(False)
    return doorbell
