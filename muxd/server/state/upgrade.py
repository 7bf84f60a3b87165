"""Hands everything to a new server, or changes nothing."""

import os
import time
from typing import TYPE_CHECKING, NoReturn

import trio

from muxd import log
from muxd.server.state import handover
from muxd.server.state.format import put_file, write_file
from muxd.view.steps import gently
from muxproto.errors import Refused

if TYPE_CHECKING:
    from muxd.server.server import Server

# Requests that cannot be sent again get this long to finish.
_LULL_SECONDS = 2.0


async def upgrade(server: "Server", python: bytes) -> NoReturn:
    """Raises MuxError, or ends this process."""
    if server.screens.paused:
        raise Refused("an upgrade is already under way: wait for it")
    server.screens.paused = True
    try:
        for portable in (False, True):
            for pane in list(server.registry.panes.values()):
                await gently(server.screens.save(pane, portable))
                await trio.lowlevel.checkpoint()
            staged = await server.keeper.ask("staged", "stage", python=python)
            if not staged.get("portable"):
                break
        if not (error := staged["error"]):
            await _lull(server)
            error = _hand_over(server, portable)
    except OSError as failure:
        error = f"the state cannot be saved: {failure.strerror}"
    except MemoryError:
        error = "the state cannot be saved: out of memory"
    finally:
        server.screens.paused = False
        server.keeper.send("abandon")
    log.log(f"upgrade refused: {error}")
    raise Refused(f"the new server was refused, and the old one carries on: {error}")


async def _lull(server: "Server") -> None:
    with trio.move_on_after(_LULL_SECONDS):
        while server.creating.locked() or any(each.is_mid_step for each in server.connections):
            await trio.sleep(0.002)


def _hand_over(server: "Server", portable: bool) -> str:
    """Nothing else runs from here on, so the state stays as it is told. Returns only a refusal."""
    keeper, started = server.keeper, time.monotonic()
    server.screens.complete(portable)
    for session in server.registry.sessions.values():
        server.saver.session_changed(session)
    server.consoles.end_exclusive_use()
    put_file(keeper, "handover", write_file(handover.gather(server)))
    keeper.send("hand_over")
    try:
        error: str = keeper.block_for("verdict")["error"]
    except EOFError:
        error = "the keeper has died"
    if error:
        keeper.drop("handover")
        return error
    for connection in server.connections:
        connection.restarting()
    log.log(f"handed over to a new server in {time.monotonic() - started:.3f} s")
    server.flush_logs()
    os._exit(0)  # tidying up would take away what the new server now uses
