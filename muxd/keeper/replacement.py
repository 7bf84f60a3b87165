"""The entry point of a keeper that a server starts, because the last one has died.

The server sends a copy of every entry. Its programs, and the server itself, are not this process's
children, so it can tell when they end but not how.
"""

import os
import resource
from typing import NoReturn

from muxd.base import log
from muxd.base.channel import Channel, Note
from muxd.base.peer import use_log
from muxd.base.system import watch_exit
from muxd.keeper.keeper import Keeper
from muxd.keeper.listener import Listener
from muxd.keeper.server_process import RunningServer
from muxd.keeper.systemd import tell_systemd

# Programs get the usual limit on open files, if the first keeper was too old to say what it had.
_USUAL_DESCRIPTORS = 1024


def main() -> NoReturn:
    channel = Channel.inherited()
    channel.send("hello")
    *entries, begin = _receive_all(channel)
    exit_watch = watch_exit(begin["pid"])
    options = begin["options"]
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    options.setdefault("descriptor_limit", (min(_USUAL_DESCRIPTORS, most), most))
    use_log()
    log.own_file = options["log"] and os.fsdecode(options["log"])
    keeper = Keeper(Listener(os.fsdecode(options["socket"]), *begin["fds"]), options, lambda: None)
    for note in entries:
        with log.surviving(f"keeping {note['key']}"):
            keeper.adopt(note)
    del entries  # or each would stay in memory after it has been replaced
    tell_systemd(options.get("notify_socket", b""), f"MAINPID={os.getpid()}")
    keeper.run(RunningServer(begin["pid"], channel, begin["python"], exit_watch))


def _receive_all(channel: Channel) -> list[Note]:
    """Raises EOFError if the server has died too, since half of the state is of no use."""
    notes = [channel.next_note()]
    while notes[-1]["op"] != "begin":
        notes.append(channel.next_note())
    return notes


if __name__ == "__main__":
    main()
