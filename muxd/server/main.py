"""The server process, from its start to its exit."""

import gc
import os
import signal
import sys
from typing import NoReturn

import trio

from muxd import log
from muxd.keeper.channel import LOG_FD
from muxd.records import BadState
from muxd.screen.saving import ForeignEngine
from muxd.server import commands  # noqa: F401  (importing it fills the table of handlers)
from muxd.server.keeper_link import KeeperLink
from muxd.server.log_writer import LogWriter
from muxd.server.server import Server
from muxd.server.state.inherited import InheritedState
from muxd.server.state.restore import Restoration, first_config
from muxproto.errors import MuxError


def main() -> NoReturn:
    # A signal to the server alone is a crash like any other.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Until now the keeper was collecting our errors, in case an import failed.
    os.dup2(LOG_FD, 2)
    os.close(LOG_FD)
    errors = LogWriter(2)
    log.write = errors.write
    status = 1
    # What the imports made lives for ever; the collector need not keep walking it.
    gc.freeze()
    # A helper thread that runs Python must not keep the loop waiting for the default 5 ms.
    sys.setswitchinterval(0.0005)
    try:
        trio.run(_serve, KeeperLink(), errors)
        status = 0
    except BaseException as error:
        log.log_failure("the server", error)
    errors.flush(0.5)
    os._exit(status)


async def _serve(keeper: KeeperLink, errors: LogWriter) -> None:
    async with trio.open_nursery() as nursery:
        try:
            server = _take_over(keeper, nursery, errors)
        except (MuxError, BadState, ForeignEngine) as error:
            keeper.send("fatal", message=str(error), portable=isinstance(error, ForeignEngine))
            return
        except EOFError:
            return  # the keeper has no more use for us
        except Exception as error:
            keeper.send("fatal", message=repr(error))
            raise
        await server.serve()
    server.flush_logs()


def _take_over(keeper: KeeperLink, nursery: trio.Nursery, errors: LogWriter) -> Server:
    """No task runs until this returns."""
    keeper.greet()
    inherited = InheritedState(*keeper.entries(), earlier=None)
    log.own_file = inherited.options["log"]
    if inherited.rehearsal:
        inherited.rehearse()
        inherited.close()
        keeper.send("ready")
        inherited = InheritedState(*keeper.entries(), earlier=inherited)
    server = Server(keeper, nursery, inherited, first_config(inherited), errors)
    restoration = Restoration(server, inherited)
    restoration.rebuild()
    keeper.send("ready")
    keeper.block_for("serve")
    restoration.resume()
    inherited.close()
    keeper.send("serving")
    return server
