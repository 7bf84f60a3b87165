"""Reads and writes the files that commands name, in a thread, since a file may be a pipe."""

import os
import re

import trio

from muxd.frontends.tmux.invocation import Invocation
from muxd.pane.pane import Pane
from muxd.pane.worker_thread import until_free
from muxproto.wire.errors import LimitExceeded, Refused

# As much as a PTY gives in one read.
_PRINTED_AT_ONCE = 4096
_OWN_DESCRIPTOR = re.compile(rb"/(?:dev|proc/self)/fd/([0-9]+)")


async def read(cmd: Invocation, path: bytes, most: int) -> bytes:
    """`-` is the caller's standard input."""
    data = bytearray()
    if path in (b"-", b"/dev/stdin"):
        while len(data) <= most and (more := await cmd.call.read_input()):
            data += more
    else:

        def whole() -> bytes:
            with open(_as_callers(cmd, path), "rb") as file:
                return file.read(most + 1)

        try:
            data += await trio.to_thread.run_sync(whole, abandon_on_cancel=True)
        except OSError as error:
            raise Refused(f"{error.strerror}: {os.fsdecode(path)}") from None
    if len(data) > most:
        raise LimitExceeded(f"{os.fsdecode(path)} is too long: at most {most >> 20} MiB")
    return bytes(data)


async def show_input(cmd: Invocation, pane: Pane) -> None:
    """Print the caller's standard input in a pane that has no program, as it comes."""
    cmd.refuse_if(pane.program.pid, "pane is not empty")
    cmd.under_way()
    await cmd.state.output.flush()
    while (data := await cmd.call.read_input()) and pane.id in cmd.registry.panes:
        for start in range(0, len(data), _PRINTED_AT_ONCE):
            await until_free(pane.screen)
            pane.print(data[start : start + _PRINTED_AT_ONCE])
            await trio.lowlevel.checkpoint()


async def write(cmd: Invocation, path: bytes, data: bytes, append: bool) -> None:
    if path in (b"-", b"/dev/stdout"):
        cmd.state.output.printed += data
        return
    flags = os.O_WRONLY | os.O_CREAT | os.O_NOCTTY | (os.O_APPEND if append else os.O_TRUNC)

    def whole() -> None:
        mode = 0o666 & ~cmd.call.caller.umask
        with open(os.open(_as_callers(cmd, path), flags, mode), "wb") as file:
            file.write(data)

    try:
        await trio.to_thread.run_sync(whole, abandon_on_cancel=True)
    except OSError as error:
        raise Refused(f"{error.strerror}: {os.fsdecode(path)}") from None


def _as_callers(cmd: Invocation, path: bytes) -> bytes:
    """A shell's `<(…)` names a descriptor of the caller's, and not one of the server's."""
    found = _OWN_DESCRIPTOR.fullmatch(path)
    return b"/proc/%d/fd/%s" % (cmd.call.caller.pid, found[1]) if found else path
