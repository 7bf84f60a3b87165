"""Commands for the buffers."""

import os

from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.model.buffers import MAX_LOADED, Buffer
from muxproto.wire.errors import NotFound


def buffer_named(
    use: Invocation, if_unknown: str = "no buffer {}", if_none: str = "no buffers"
) -> Buffer:
    """Without -b, a buffer that the user has named is passed over, as in tmux."""
    name, buffers = use.text("b"), use.registry.buffers
    named = (each for each in buffers if each.name == name)
    if found := buffers.newest_unnamed() if name is None else next(named, None):
        return found
    raise NotFound(if_none if name is None else if_unknown.format(name))


def store(use: Invocation, data: bytes, name: str | None) -> None:
    """As in tmux, no buffer is made of nothing."""
    use.refuse_if(name == "", "empty buffer name")
    if not data:
        return
    use.registry.buffers.load(data, use.registry.option("buffer_limit"), name)
    if use.has("w") and (client := use.optional_client("t")):
        use.viewer(client).set_clipboard(data)


@command("set-buffer")
async def set_buffer(use: Invocation) -> None:
    buffers, name = use.registry.buffers, use.text("b")
    if (new := use.text("n")) is not None:
        buffer = buffer_named(use, "unknown buffer: {}", "no buffer")
        use.refuse_if(not new, "new name is empty")
        buffers.rename(buffer, new)
        return
    use.refuse_if(not use.words, "no data specified")
    before = next((each.data for each in buffers if each.name == name and use.has("a")), b"")
    if data := os.fsencode(use.texts()[0]):
        store(use, before + data, name)


@command("delete-buffer")
async def delete_buffer(use: Invocation) -> None:
    use.registry.buffers.remove(buffer_named(use, "unknown buffer: {}", "no buffer"))


@command("load-buffer")
async def load_buffer(use: Invocation) -> None:
    store(use, await files.read(use, _path(use), MAX_LOADED), use.text("b"))


@command("save-buffer", "show-buffer")
async def save_buffer(use: Invocation) -> None:
    await files.write(use, _path(use) if use.words else b"-", buffer_named(use).data, use.has("a"))


def _path(use: Invocation) -> bytes:
    written = use.expand(use.word(0) or "", use.current())
    return b"-" if written == "-" else use.path(written)
