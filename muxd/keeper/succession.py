"""Keeps one server running: restarts it after a crash, and replaces it in an upgrade.

A candidate is shown the store twice. First it rehearses while the old server carries on. Then the
old one stands still, and lets go only if the candidate has accepted the final state too.
"""

import os
import signal
import time
from collections.abc import Callable

from muxd.base.channel import Note
from muxd.base.log import log
from muxd.base.peer import Peer
from muxd.base.system import UNKNOWN_STATUS
from muxd.keeper.loop import Loop
from muxd.keeper.pythons import Pythons
from muxd.keeper.server_process import RunningServer, ServerProcess

_FIRST_BACK_OFF = 0.05
_MOST_BACK_OFF = 1.0
# A server that lasted this long was not part of a run of crashes.
_STEADY_SECONDS = 3.0
_CRASHES_TO_GO_BACK = 3  # in a row, before a server that never served gets another Python
_REHEARSAL_SECONDS = 60.0
_ADOPTION_SECONDS = 10.0  # for a candidate to accept the final state
_LEAVING_SECONDS = 2.0  # for a server to exit, before it is killed


class Succession:
    """Decides which server runs: it starts the first, restarts after a crash, and upgrades.

    `inform` sends a server the store. `serving` is called when one takes up its work.
    """

    def __init__(
        self,
        loop: Loop,
        pythons: Pythons,
        received: Callable[[ServerProcess, Note], None],
        inform: Callable[[ServerProcess, Note], None],
        serving: Callable[[], None],
    ) -> None:
        self._loop = loop
        self._pass_on = received
        self._inform = inform
        self._serving = serving
        self._pythons = pythons
        self.current: ServerProcess | None = None
        self._candidate: ServerProcess | None = None
        # The note that the old server is waiting for, if any; "exit" once it has been told to go.
        self._awaited = ""
        self._has_served = self._stopping = False
        self._crashes = self._last_status = 0
        # Why the very first server could not run. There is nothing to keep, so muxd ends.
        self.failure: str | None = None

    def begin(self, running: RunningServer | None) -> None:
        """Starts the first server, or adopts the one that has started this keeper."""
        if running is None:
            self._start()
            return
        self.current = ServerProcess(self._loop, running, self._received)
        self._loop.on_exit(running.exit_watch, lambda: self.reaped(running.pid, UNKNOWN_STATUS))
        self._serve(self.current)

    def informed(self) -> list[ServerProcess]:
        return [server for server in (self.current, self._candidate) if server and server.informed]

    def stop(self) -> None:
        self._stopping = True
        self._loop.cancel(self._start)
        self._pythons.stop_asking()
        self._refuse("the server is shutting down")
        if self.current:
            self.current.send("stop")
            self._loop.after(_LEAVING_SECONDS, self._kill_current)

    def reaped(self, pid: int, status: int) -> None:
        """Called for every child that ends, whether it is a server or not."""
        if (candidate := self._candidate) and pid == candidate.pid:
            candidate.finish()
            self._refuse(candidate.failure or f"it ended with status {status}")
        elif (server := self.current) and pid == server.pid:
            server.finish()
            self.current = None
            self._loop.cancel(self._kill_current)
            if self._awaited == "exit" and self._candidate:
                self.current = self._candidate
                self._candidate = None
                self._awaited = ""
                self._serve(self.current)
            elif not self._stopping:
                self._refuse("the old server crashed")
                self._crashed(server, status)

    def _start(self) -> None:
        try:
            self._pythons.take_offer()
            self.current = self._new_server(self._pythons.preferred)
        except OSError as error:
            if not self._has_served:
                raise
            log(f"cannot start a server, and will try again: {error}")
            self._pythons.ask_for_one(str(error))
            self._pythons.try_another()
            self._loop.after(_MOST_BACK_OFF, self._start)

    def _new_server(self, python: bytes) -> ServerProcess:
        return ServerProcess(self._loop, Peer(python, b"muxd.server"), self._received)

    def _crashed(self, server: ServerProcess, status: int) -> None:
        how = "the server ended" + f" with status {status}" * (status != UNKNOWN_STATUS)
        if not self._has_served:
            self.failure = server.failure or f"{how}; see its log"
            return
        steady = time.monotonic() - server.started > _STEADY_SECONDS
        self._crashes = 1 if steady else self._crashes + 1
        self._last_status = status
        delay = min(_FIRST_BACK_OFF * (2 ** min(self._crashes - 1, 10) - 1), _MOST_BACK_OFF)
        log(f"{how} (crash {self._crashes} in a row); restarting in {delay:.2f} s")
        if not server.served:
            self._pythons.ask_for_one(server.failure or how)
            if self._crashes >= _CRASHES_TO_GO_BACK:
                self._pythons.try_another()
        self._loop.after(delay, self._start)

    def _received(self, server: ServerProcess, note: Note) -> None:
        if note["op"] == "fatal":
            server.failure = note["message"]
        if server is self._candidate:
            self._from_candidate(server, note)
        elif server is self.current:
            self._from_current(server, note)

    def _from_current(self, server: ServerProcess, note: Note) -> None:
        match note["op"]:
            case "hello":
                killed = self._last_status == 128 + signal.SIGKILL
                self._inform(server, {"role": "only", "after_sigkill": killed})
            case "ready" if not self._stopping:
                self._serve(server)
            case "stage":
                self._stage(note["python"])
            case "hand_over" if self._candidate and self._candidate.rehearsed:
                self._awaited = "verdict"
                self._inform(self._candidate, {"role": "successor"})
                self._loop.after(_ADOPTION_SECONDS, self._time_out)
            case "hand_over":
                server.send("verdict", error="it was not there to take over")
            case "still_saving" if self._stopping:
                self._loop.after(_LEAVING_SECONDS, self._kill_current)
            case "abandon":
                self._awaited = ""
                self._refuse("")
            case _:
                if note["op"] == "serving":
                    server.served = True
                    self._pythons.stop_asking()
                self._pass_on(server, note)

    def _from_candidate(self, candidate: ServerProcess, note: Note) -> None:
        match note["op"]:
            case "hello":
                self._inform(candidate, {"role": "rehearsal"})
            case "fatal":
                self._refuse(note["message"], portable=note.get("portable", False))
            case "ready" if self.current:
                candidate.rehearsed = True
                self._loop.cancel(self._time_out)
                self.current.send(self._awaited, error="")
                self._awaited = "exit" if self._awaited == "verdict" else ""
                if self._awaited:
                    self._loop.after(_LEAVING_SECONDS, self._kill_current)

    def _stage(self, python: bytes) -> None:
        self._awaited = "staged"
        python = python or self._pythons.preferred
        try:
            self._candidate = self._new_server(python)
            self._loop.after(_REHEARSAL_SECONDS, self._time_out)
        except OSError as error:
            self._refuse(f"cannot run {os.fsdecode(python)}: {error.strerror}")

    def _refuse(self, why: str, portable: bool = False) -> None:
        self._loop.cancel(self._time_out)
        candidate = self._candidate
        self._candidate = None
        if candidate:
            candidate.discard()
        if self.current and self._awaited in ("staged", "verdict"):
            self.current.send(self._awaited, error=why, portable=portable)
        self._awaited = ""

    def _serve(self, server: ServerProcess) -> None:
        self._pythons.prefer(server.python)
        self._has_served = True
        server.send("serve")
        self._serving()

    def _time_out(self) -> None:
        self._refuse("it did not get ready in time")

    def _kill_current(self) -> None:
        if self.current:
            self.current.kill()
