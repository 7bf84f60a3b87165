"""The `muxd` command."""

import os
import sys
from typing import Any, NoReturn

from muxd.base import log
from muxd.base.system import raise_descriptor_limit
from muxd.keeper.daemon import Daemon
from muxd.keeper.keeper import Keeper
from muxd.keeper.listener import Listener
from muxd.keeper.options import MUXD
from muxd.keeper.systemd import started_in_own_scope, tell_systemd
from muxproto import __version__
from muxproto.text import printable
from muxproto.wire.address import socket_path
from muxproto.wire.errors import AlreadyExists, MuxError


def main() -> NoReturn:
    daemon = None
    try:
        given = MUXD.check(MUXD.parse(sys.argv[1:]))
        if given["help"] or given["version"]:
            from muxproto.commands.manual import command_help

            print(command_help(MUXD) if given["help"] else f"muxd {__version__}\n", end="")
            sys.exit(0)
        path = socket_path(given["socket"])
        given |= {
            name: os.path.abspath(given[name]) for name in ("config", "console") if given[name]
        }
        given["tmux_files"] = [
            os.fsencode(os.path.abspath(each)) for each in given["tmux_files"] or ()
        ]
        _tidy_descriptors()
        if given["daemon"] and started_in_own_scope(sys.argv[1:]):
            sys.exit(0)
        daemon = Daemon() if given["daemon"] else None
        _keep(path, given, daemon)
    except (MuxError, OSError) as error:
        message = printable(_explain(error))
        if daemon:
            # Whoever wanted a server in the background is as happy with one that already runs.
            daemon.report("" if isinstance(error, AlreadyExists) else message)
        else:
            print(f"muxd: {message}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 1))


def _keep(path: str, given: dict[str, Any], daemon: Daemon | None) -> NoReturn:
    # Taken out of the environment, so that no program speaks for us.
    notify_socket = os.environ.pop("NOTIFY_SOCKET", "")
    listener = Listener(path)
    if daemon:
        daemon.log_to(f"{path}.log")

    def started() -> None:
        tell_systemd(os.fsencode(notify_socket), "READY=1")
        if daemon:
            daemon.report()

    paths = {
        "socket": path,
        "log": log.own_file,
        "config": given["config"],
        "console": given["console"],
        "notify_socket": notify_socket,
    }
    # As bytes, since a path need not be UTF-8 and msgpack's text must.
    options = {name: value and os.fsencode(value) for name, value in paths.items()}
    options |= {name: given[name] for name in ("tmux", "tmux_files", "no_save")}
    options["instance"] = os.urandom(8).hex()
    options["descriptor_limit"] = raise_descriptor_limit()
    Keeper(listener, options, started).run(None)


def _tidy_descriptors() -> None:
    """Keep 0, 1 and 2 open and nothing else, so that programs inherit nothing by accident."""
    # A tight bound: a Python built without close_range makes one call for each number.
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
    while (fd := os.open(os.devnull, os.O_RDWR)) < 3:
        os.set_inheritable(fd, True)
    os.close(fd)


def _explain(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot use {error.filename or 'the socket'}: {error.strerror}; try another -S PATH"
    return str(error)
