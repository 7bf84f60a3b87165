"""Commands that type or paste into a pane."""

from typing import Any

import trio

from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.scripting import waiting
from muxd.scripting.typing import Typing
from muxd.server.call import Call
from muxd.server.dispatch import handles
from muxproto.errors import LimitExceeded, NotFound


@handles("send")
async def send(
    call: Call,
    target: str,
    text: bytes | None,
    enter: bool,
    paste: bool,
    continued: bool,
    continues: bool,
) -> dict[str, Any]:
    pane = call.running_pane(call.resumed(target)[0])
    modes = pane.screen.modes
    ending = modes.encode_key("Enter") if enter else b""
    if not paste:
        return await _typed(call, pane, (text or b"") + ending)
    pasted = Paste(text or b"", modes, opens=not continued, closes=not continues)
    return await _typed(call, pane, pasted.data + ending, pasted)


@handles("keys")
async def press(call: Call, target: str, keys: list[str]) -> dict[str, Any]:
    pane = call.running_pane(call.resumed(target)[0])
    return await _typed(call, pane, b"".join(map(pane.screen.modes.encode_key, keys)))


@handles("paste")
async def paste(call: Call, target: str | None) -> None:
    pane = call.running_pane(target)
    if not call.registry.paste_buffer:
        raise NotFound("nothing has been copied yet: the prefix and [ open copy mode")
    if pane.input.is_full:
        raise LimitExceeded(f"{pane.id} has {FULL}: paste again once its program has read some")
    # A terminal sends each line's end as the Enter key.
    pane.input.put(Paste(call.registry.paste_buffer.replace(b"\n", b"\r"), pane.screen.modes).data)


@handles("buffer")
async def print_buffer(call: Call) -> None:
    text = call.registry.paste_buffer
    for at in range(0, len(text), 1 << 20):
        await call.emit(text[at : at + (1 << 20)])


async def _typed(call: Call, pane: Pane, data: bytes, paste: Paste | None = None) -> dict[str, Any]:
    mark = waiting.mark(pane)
    if pane.input.is_full:
        await call.emit(b"", notice=f"{pane.id} has {FULL}: waiting for its program to read")
    typing = Typing(
        pane, call.resumed(None)[1] or 0, lambda at: call.set_resume_point([pane.id, at])
    )
    try:
        await typing.type(data)
    except trio.Cancelled:
        if paste:
            pane.input.put(paste.ending_after(typing.done))
        raise
    return {"pane": pane.id, "mark": mark}
