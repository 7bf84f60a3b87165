"""The old server's side of an upgrade: it hands everything to a new one, or changes nothing."""

import os
import time
from typing import NoReturn

import trio

from muxd.base import log
from muxd.base.events import EventStream
from muxd.base.unfinished import Unfinished
from muxd.model.server_events import HandedOver, HandingOver
from muxd.operations.call import Call
from muxd.operations.programs import Programs
from muxd.pane.slices import run_in_slices
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.format import put_file, write_file
from muxd.recovery.screens import Screens
from muxd.recovery.store import StateStore
from muxd.recovery.takeover import offering_takeover
from muxproto.wire.errors import Refused

# Requests that cannot be sent again get this long to finish.
_LULL_SECONDS = 2.0
# Work that would be cut short gets this long, and then the upgrade is refused.
_PATIENCE_SECONDS = 60.0
_POLL_SECONDS = 0.002


class Upgrader:
    """Takes the server through an upgrade."""

    def __init__(
        self,
        keeper: KeeperLink,
        events: EventStream,
        screens: Screens,
        store: StateStore,
        programs: Programs,
        unfinished: Unfinished,
    ) -> None:
        self._keeper = keeper
        self._events = events
        self._screens = screens
        self._store = store
        self._programs = programs
        self._unfinished = unfinished

    async def upgrade(self, call: Call, python: bytes, force: bool) -> NoReturn:
        """Raises MuxError, or ends this process. With `force`, it cuts unfinished work short."""
        screens = self._screens
        if screens.paused:
            raise Refused("an upgrade is already under way: wait for it")
        screens.paused = True
        try:
            for portable in (False, True):
                for pane in screens.panes():
                    await run_in_slices(screens.save(pane, portable))
                    await trio.lowlevel.checkpoint()
                staged = await self._keeper.ask("staged", "stage", python=python)
                if not staged.get("portable"):
                    break
            if not (error := staged["error"]):
                await self._until_safe(call, force)
                error = self._hand_over(portable)
        except OSError as failure:
            error = f"the state cannot be saved: {failure.strerror}"
        except MemoryError:
            error = "the state cannot be saved: out of memory"
        finally:
            screens.paused = False
            self._keeper.send("abandon")
        log.log(f"upgrade refused: {error}")
        raise Refused(f"the new server was refused, and the old one carries on: {error}")

    async def _until_safe(self, call: Call, force: bool) -> None:
        """Waits for a moment at which nothing would be lost."""
        began = trio.current_time()
        caller = _session_of(call)
        has_told = False
        while True:
            waited = trio.current_time() - began
            awaited = self._awaited(caller)
            is_mid_step = any(check() for check in self._unfinished.step_checks)
            is_late = waited > _LULL_SECONDS
            if (is_late or not is_mid_step) and (not awaited or (force and is_late)):
                return
            if waited > _PATIENCE_SECONDS:
                raise Refused(
                    f"{awaited} has not finished in {_PATIENCE_SECONDS:g} s, so the old server "
                    "carries on: try again later, or cut it short with --force"
                )
            if is_late and not has_told:
                has_told = True
                await call.emit(b"", notice=f"waiting for {awaited} to finish; --force does not")
            await trio.sleep(_POLL_SECONDS * (10 if is_late else 1))

    def _awaited(self, caller: int) -> str:
        """Names the work that an upgrade would cut short. Empty if there is none."""
        if work := self._unfinished.besides_own(caller):
            return work[-1].what
        return "the starting of panes" if self._programs.creating.locked() else ""

    def _hand_over(self, portable: bool) -> str:
        """Nothing else runs from here on, so the state cannot change. Returns only if refused."""
        keeper = self._keeper
        started = time.monotonic()
        self._screens.complete(portable)
        self._events.announce(HandingOver())
        with offering_takeover(keeper) as give_way:
            in_flight = self._store.gather_in_flight() | {"entrusted": keeper.entrusted}
            put_file(keeper, "handover", write_file(in_flight))
            keeper.send("hand_over")
            try:
                error: str = keeper.block_for("verdict")["error"]
            except EOFError:
                error = "the keeper has died"
            if error:
                keeper.drop("handover")
                return error
            give_way()
            log.log(f"handed over to a new server in {time.monotonic() - started:.3f} s")
            self._events.announce(HandedOver())
            os._exit(0)  # tidying up would take away what the new server now uses


def _session_of(call: Call) -> int:
    """The id of the caller's session of processes, or 0."""
    try:
        return os.getsid(call.caller.pid) if call.caller.pid > 0 and not call.is_remote else 0
    except (OSError, OverflowError):
        return 0
