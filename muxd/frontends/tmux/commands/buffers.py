"""Commands for the buffers."""

import os

from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.model.buffers import MAX_LOADED, Buffer
from muxproto.wire.errors import NotFound


def buffer_named(
    cmd: Invocation, if_unknown: str = "no buffer {}", if_none: str = "no buffers"
) -> Buffer:
    """Without -b, a buffer that the user has named is passed over, as in tmux."""
    name = cmd.text("b")
    buffers = cmd.registry.buffers
    named = (each for each in buffers if each.name == name)
    if found := buffers.newest_unnamed() if name is None else next(named, None):
        return found
    raise NotFound(if_none if name is None else if_unknown.format(name))


def store(cmd: Invocation, data: bytes, name: str | None) -> None:
    """As in tmux, no buffer is made of nothing."""
    cmd.refuse_if(name == "", "empty buffer name")
    if not data:
        return
    cmd.registry.buffers.load(data, cmd.registry.option("buffer_limit"), name)
    if cmd.has("w") and (client := cmd.optional_client("t")):
        cmd.viewer(client).set_clipboard(data)


@command("set-buffer")
async def set_buffer(cmd: Invocation) -> None:
    buffers = cmd.registry.buffers
    name = cmd.text("b")
    if (new := cmd.text("n")) is not None:
        buffer = buffer_named(cmd, "unknown buffer: {}", "no buffer")
        cmd.refuse_if(not new, "new name is empty")
        buffers.rename(buffer, new)
        return
    cmd.refuse_if(not cmd.words, "no data specified")
    before = next((each.data for each in buffers if each.name == name and cmd.has("a")), b"")
    if data := os.fsencode(cmd.texts()[0]):
        store(cmd, before + data, name)


@command("delete-buffer")
async def delete_buffer(cmd: Invocation) -> None:
    cmd.registry.buffers.remove(buffer_named(cmd, "unknown buffer: {}", "no buffer"))


@command("load-buffer")
async def load_buffer(cmd: Invocation) -> None:
    store(cmd, await files.read(cmd, _path(cmd), MAX_LOADED), cmd.text("b"))


@command("save-buffer", "show-buffer")
async def save_buffer(cmd: Invocation) -> None:
    await files.write(cmd, _path(cmd) if cmd.words else b"-", buffer_named(cmd).data, cmd.has("a"))


def _path(cmd: Invocation) -> bytes:
    written = cmd.expand(cmd.word(0) or "", cmd.current())
    return b"-" if written == "-" else cmd.path(written)
