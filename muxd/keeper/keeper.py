"""Serves the server's requests, reaps children, and stops everything in order."""

import errno
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NoReturn

from muxd.base.channel import Note, close_all
from muxd.base.log import log, surviving
from muxd.base.system import UNKNOWN_STATUS, has_spare_descriptors, name_process
from muxd.keeper.listener import Listener
from muxd.keeper.loop import Loop
from muxd.keeper.own_terminal import OwnTerminal
from muxd.keeper.pythons import Pythons
from muxd.keeper.server_process import RunningServer, ServerProcess
from muxd.keeper.store import GRACE_SECONDS, Store
from muxd.keeper.succession import Succession
from muxproto.wire.errors import LimitExceeded, MuxError

# Of the notes. A server must work with every earlier one, since an upgrade keeps the old keeper.
VERSION = 1
# Starting a server takes a few descriptors, and must never fail for want of them.
_SPARE_FOR_RESTART = 6
# No program is started with fewer descriptors than this to spare.
_SPARE_FOR_PROGRAM = 14
# The wait for programs at the end. Not even SIGKILL ends one that is stuck in the kernel.
_REAPING_SECONDS = GRACE_SECONDS + 1


class Keeper:
    """Holds the socket and the programs, and answers the notes of whichever server is running.

    `options` go to each server as they are. `started` is called when one begins to serve.
    """

    def __init__(
        self, listener: Listener, options: dict[str, Any], started: Callable[[], None]
    ) -> None:
        self._loop = loop = Loop()
        self._listener = listener
        self._store = Store(loop, tuple(options["descriptor_limit"]))
        self._options = options
        self._started = started
        self._stopping = False
        self._stopped_by: signal.Signals | None = None
        self._ignores_hang_up = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
            loop.on_signal(number, partial(self._stop_for, number))
        loop.on_signal(signal.SIGHUP, self._hang_up)
        loop.on_signal(signal.SIGCHLD, self._reap)
        self.terminal = OwnTerminal(
            loop, lambda data: self._send("typed", [], data=data), self._send_terminal
        )
        listener.guard(loop, self._send_listener)
        self._servers = Succession(
            loop, Pythons(listener.path), self._received, self._inform, self._serving
        )

    def adopt(self, note: Note) -> None:
        """Takes an entry from the server that has started this keeper."""
        if note["op"] == "program" and note["fds"]:
            ended = partial(self._ended, note["data"]["pid"], UNKNOWN_STATUS, 0)
            self._store.adopt(note["key"], note["data"], note["fds"][0], ended)
        else:
            self._put(note)

    def run(self, running: RunningServer | None) -> NoReturn:
        """Ends the process once everything has stopped. Raises MuxError if no server could run."""
        servers = self._servers
        name_process(b"muxd-keeper")
        servers.begin(running)
        while (servers.current or not self._stopping) and not servers.failure:
            self._loop.turn()
        self.stop("the server did not start")
        self._store.drop_all()
        deadline = time.monotonic() + _REAPING_SECONDS
        self._loop.after(_REAPING_SECONDS, lambda: None)  # so that a turn ends by then
        while self._store.has_programs and time.monotonic() < deadline:
            self._loop.turn()
        self._listener.release()
        if servers.failure:
            raise MuxError(servers.failure)
        if self._stopped_by:
            signal.signal(self._stopped_by, signal.SIG_DFL)
            signal.raise_signal(self._stopped_by)
        sys.exit(0)

    def _stop_for(self, number: signal.Signals) -> None:
        self._stopped_by = self._stopped_by or number
        self.stop(number.name)

    def _hang_up(self) -> None:
        if self.terminal.in_foreground and not self._ignores_hang_up:
            self._stop_for(signal.SIGHUP)

    def stop(self, why: str) -> None:
        if self._stopping:
            return
        self._stopping = True
        self._listener.stop_listening()
        self.terminal.close()
        log(f"stopping: {why}")
        self._servers.stop()

    def _received(self, server: ServerProcess, note: Note) -> None:
        match note["op"]:
            case "serving":
                self._started()
            case "put":
                with surviving(f"keeping {note['key']}"):
                    self._put(note)
            case "drop":
                with surviving(f"dropping {note['key']}"):
                    self._store.drop(note["key"])
            case "spawn":
                self._spawn(server, note)
            case "shutdown":
                # Its descriptor is the caller's connection, which stays open until we exit.
                self.stop("asked to shut down")

    def _put(self, note: Note) -> None:
        if note["lost_fds"] or (note["fds"] and not has_spare_descriptors(_SPARE_FOR_RESTART)):
            log(f"out of file descriptors, so {note['key']} is not kept: raise ulimit -Hn")
            close_all(note["fds"])
        else:
            self._store.put(note["key"], note["data"], note["fds"])

    def _inform(self, server: ServerProcess, circumstances: Note) -> None:
        def notes() -> Iterator[tuple[str, list[int], Note]]:
            for key, entry in self._store:
                yield "entry", entry.fds, {"key": key, "data": entry.data}
            begin = {"version": VERSION, "options": self._options, **circumstances}
            yield "begin", [], begin

        server.informed = True
        server.send_each(notes())

    def _serving(self) -> None:
        self._send_listener()
        self._send_terminal()
        self.terminal.check_foreground()

    def _send(self, op: str, fds: list[int], **fields: Any) -> None:
        if self._servers.current:
            self._servers.current.send(op, fds, **fields)

    def _send_listener(self) -> None:
        if not self._stopping:
            self._send("listener", [self._listener.socket.fileno()])

    def _send_terminal(self) -> None:
        fd = self.terminal.fd
        self._send("terminal", [fd] if fd and self.terminal.is_taken else [])

    def _spawn(self, server: ServerProcess, request: Note) -> None:
        try:
            try:
                if not has_spare_descriptors(_SPARE_FOR_PROGRAM):
                    raise OSError(errno.EMFILE, "out of file descriptors")
                entry = self._store.spawn(request)
                server.send("spawned", entry.fds, key=request["key"], data=entry.data)
            except OSError as error:
                log(f"cannot start a program: {error}")
                self._store.drop(request["key"])
                raise LimitExceeded(
                    f"cannot start a program: {error.strerror}; end some panes or raise the limit"
                ) from error
        except MuxError as error:
            server.send("spawned", key=request["key"], code=error.code, message=str(error))

    def _reap(self) -> None:
        while True:
            try:
                pid, wait_status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if pid == 0:
                return
            code = os.waitstatus_to_exitcode(wait_status)
            with surviving(f"reaping {pid}"):  # no second signal would tell of the others
                self._ended(pid, code if code >= 0 else 128 - code, max(-code, 0))

    def _ended(self, pid: int, status: int, ended_by: int) -> None:
        self._servers.reaped(pid, status)
        if key := self._store.reaped(pid, status, ended_by):
            for server in self._servers.informed():
                server.send("exited", key=key, status=status, signal=ended_by)
