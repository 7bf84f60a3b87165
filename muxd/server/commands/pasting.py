"""Commands that type or paste into a pane."""

import os
from typing import Any, NamedTuple

import trio

from muxd.pane.input import FULL
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.records import BadState, decode
from muxd.scripting import waiting
from muxd.scripting.typing import Typing
from muxd.server.call import BAD_RESUME, Call
from muxd.server.dispatch import handles
from muxproto.errors import LimitExceeded, NotFound, UsageError


class Progress(NamedTuple):
    """The resume point of `send` and `keys`. Version 0.1.0 gave only the first two fields.

    `queued` counts bytes as they were first encoded, and the program may have changed its modes
    since. So the point also holds what depended on those: the brackets, and the named keys' bytes.
    """

    pane: str
    queued: int = 0
    token: str = ""
    bracketed: bool = False
    keys: bytes = b""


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
    pane, progress = _progress(call, target, ["Enter"] if enter else [])
    bracketed = paste and progress.bracketed
    return await _type(
        call, pane, progress, Paste(text or b"", bracketed, not continued, not continues)
    )


@handles("keys")
async def press(call: Call, target: str, keys: list[str]) -> dict[str, Any]:
    pane, progress = _progress(call, target, keys)
    return await _type(call, pane, progress, Paste(b"", bracketed=False))


@handles("paste")
async def paste(call: Call, target: str | None) -> None:
    pane = call.running_pane(target)
    if not call.registry.paste_buffer:
        raise NotFound("nothing has been copied yet: the prefix and [ open copy mode")
    if pane.input.is_full:
        raise LimitExceeded(f"{pane.id} has {FULL}: paste again once its program has read some")
    # A terminal sends each line's end as the Enter key.
    text = call.registry.paste_buffer.replace(b"\n", b"\r")
    pane.input.put(Paste(text, pane.screen.modes.brackets_pastes).data)


@handles("buffer")
async def print_buffer(call: Call) -> None:
    text = call.registry.paste_buffer
    for at in range(0, len(text), 1 << 20):
        await call.emit(text[at : at + (1 << 20)])


def _progress(call: Call, target: str, keys: list[str]) -> tuple[Pane, Progress]:
    """The pane, and how far the request has got. Its end is these named `keys`."""
    try:
        progress = Progress(target) if call.resume is None else decode(Progress, call.resume)
    except BadState:
        raise UsageError(BAD_RESUME) from None
    if progress.queued < 0:
        raise UsageError(BAD_RESUME)
    pane = call.running_pane(progress.pane)
    if not progress.token:
        modes, token = pane.screen.modes, os.urandom(6).hex()
        encoded = b"".join(map(modes.encode_key, keys))
        progress = Progress(pane.id, progress.queued, token, modes.brackets_pastes, encoded)
    return pane, progress


async def _type(call: Call, pane: Pane, progress: Progress, text: Paste) -> dict[str, Any]:
    def about_to_wait(queued: int) -> None:
        call.set_resume_point(progress._replace(queued=queued))

    mark = waiting.mark(pane)
    typing = Typing(pane, progress.token, progress.queued, about_to_wait)
    try:
        if pane.input.is_full:
            await call.emit(b"", notice=f"{pane.id} has {FULL}: waiting for its program to read")
        await typing.type(text.data + progress.keys)
    except trio.Cancelled:
        pane.input.put(text.ending_after(typing.withdraw()))
        raise
    return {"pane": pane.id, "mark": mark}
