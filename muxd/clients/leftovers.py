"""Reads the output of the programs outside panes that an earlier server started.

With nobody to read it, such a program would be killed by SIGPIPE as soon as it printed.
"""

from functools import partial

import trio

from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.model.objects import most_active
from muxd.model.registry import Registry
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState

# Of what one prints, the end is shown.
_MOST_SHOWN = 64 << 10


def read_leftovers(
    inherited: InheritedState,
    registry: Registry,
    keeper: KeeperLink,
    attachments: Attachments,
    tasks: Tasks,
) -> None:
    async def read(key: str, fd: int) -> None:
        printed = b""
        async with trio.lowlevel.FdStream(fd) as pipe:
            async for data in pipe:
                printed = (printed + data)[-_MOST_SHOWN:]
        keeper.drop(key)
        lines = printed.decode(errors="replace").splitlines()
        if lines and (client := most_active(registry.clients())):
            attachments.of(client).viewer.show_output("shell", lines)

    for pid in inherited.numbers("job"):
        for fd in inherited.take_fds(key := f"job/{pid}"):
            tasks.start("a program of an earlier server", partial(read, key, fd))
