"""Commands that fill and read the buffers, and that paste from one."""

from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.input import FULL
from muxd.pane.paste import Paste
from muxproto.wire.errors import LimitExceeded, Refused


@handles("paste")
async def paste(call: Call, target: str | None, buffer: str | None, delete: bool) -> None:
    pane = call.running_pane(target)
    found = call.registry.buffers.find(buffer)
    if pane.input.is_full:
        raise LimitExceeded(f"{pane.id} has {FULL}: paste again once its program has read some")
    # A terminal sends each line's end as the Enter key.
    text = found.data.replace(b"\n", b"\r")
    if not call.registry.option("input_off", pane):
        pane.input.put(Paste(text, pane.screen.modes.brackets_pastes).data)
    if delete:
        call.registry.buffers.remove(found)


@handles("buffer")
async def use_buffer(
    call: Call, name: str | None, text: bytes | None, load: bool, append: bool, delete: bool
) -> dict[str, str] | None:
    buffers = call.registry.buffers
    if load:
        raise Refused("only muxctl has a standard input to load from: use --set")
    if text is None and not delete:
        data = buffers.find(name).data if name is not None or buffers.newest() else b""
        await call.emit_in_parts(data)
        return None
    if text is None:
        buffers.remove(buffers.find(name))
        return None
    if append and (earlier := next((each for each in buffers if name in (None, each.name)), None)):
        name, text = earlier.name, earlier.data + text
    return {"name": buffers.load(text, call.registry.option("buffer_limit"), name).name}
