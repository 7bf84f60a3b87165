"""The server process, from its start to its exit."""

import os
import signal
import sys
from collections.abc import Awaitable, Callable
from typing import NamedTuple, NoReturn

import trio

from muxd.base import log
from muxd.base.log_writer import LogWriter
from muxd.base.peer import use_log
from muxd.base.records import BadState
from muxd.base.system import ask_for_short_turns, name_process, share_one_heap
from muxd.base.tasks import Tasks
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState
from muxd.recovery.takeover import await_turn
from muxd.screen.saving import ForeignEngine
from muxproto.wire.errors import MuxError


class ReadyServer(NamedTuple):
    """A server that is ready. It may `begin` once it is the only one, and then `serve`."""

    begin: Callable[[], None]
    serve: Callable[[], Awaitable[None]]


Build = Callable[[KeeperLink, InheritedState, Tasks, LogWriter], ReadyServer]


def main(build: Build) -> NoReturn:
    # This signal, to the server alone, is a crash like any other.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    use_log()
    name_process(b"muxd-server")
    share_one_heap()
    ask_for_short_turns(0)
    errors = LogWriter(2)
    log.write = errors.write
    status = 1
    # A helper thread that runs Python must not keep the loop waiting for the default 5 ms.
    sys.setswitchinterval(0.0005)
    try:
        trio.run(_serve, build, KeeperLink(), errors)
        status = 0
    except BaseException as error:
        log.log_failure("the server", error)
    errors.flush(0.5)
    os._exit(status)


async def _serve(build: Build, keeper: KeeperLink, errors: LogWriter) -> None:
    async with trio.open_nursery() as nursery:
        try:
            serve = _take_over(build, keeper, Tasks(nursery), errors).serve
        except (MuxError, BadState, ForeignEngine) as error:
            keeper.send("fatal", message=str(error), portable=isinstance(error, ForeignEngine))
            return
        except EOFError:
            return  # the keeper has no more use for us
        except Exception as error:
            keeper.send("fatal", message=repr(error))
            raise
        await serve()


def _take_over(build: Build, keeper: KeeperLink, tasks: Tasks, errors: LogWriter) -> ReadyServer:
    """No task runs until this returns."""
    keeper.greet()
    inherited = InheritedState(keeper, earlier=None)
    log.own_file = inherited.options["log"]
    if inherited.rehearsal:
        inherited.rehearse()
        inherited.close()
        keeper.send("ready")
        inherited = InheritedState(keeper, earlier=inherited)
    server = build(keeper, inherited, tasks, errors)
    keeper.send("ready")
    await_turn(keeper, inherited)
    server.begin()
    inherited.close()
    keeper.send("serving")
    return server
