"""Commands that type into a pane, and that read its screen."""

import os
import re
from collections.abc import Iterator
from itertools import chain, repeat

import trio

from muxd.clients.attachments import Attachments
from muxd.formats.escaping import in_octal
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.attributes import with_attributes
from muxd.frontends.tmux.commands.buffers import buffer_named, store
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.input.tables import copy_binding
from muxd.model.targets import Target
from muxd.pane.input import MAX_QUEUED
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxd.screen.line import Line
from muxd.screen.rewrites import SOFT_RESET
from muxd.settings import TMUX
from muxproto.commands.rights import INSPECT, OWN
from muxproto.ui.keynames import key_name
from muxproto.wire.errors import LimitExceeded, NotFound

_ROWS_A_STEP = 200
# A named key, or else bytes to be sent as they are.
Key = str | bytes


@command("send-keys", "send-prefix", right=lambda use: INSPECT if use.has("X") else OWN)
async def send_keys(use: Invocation, *, copy_modes: CopyModes, attachments: Attachments) -> None:
    found = use.target()
    count = use.number("N", range(1, 1 << 32), "repeat count", found) or 1
    copying = copy_modes.of(use, found)
    if use.has("X"):
        use.refuse_if(not copying.is_open, "not in a mode")
        if words := use.every_word():
            await copying.do(words[0], words[1:], count)
        return
    if use.has("R"):
        await found.pane.until_current()
        found.pane.inject(SOFT_RESET + b"\x1b[H\x1b[2J")
    if use.name == "send-keys" and (use.has("M") or not use.words):
        use.refuse_if(use.has("M") and "mouse_x" not in use.extra, "no mouse target")
        if use.has("N") and copying.is_open:
            await copying.use(lambda mode: mode.repeat_next(count))
        elif use.call.pass_on and not use.has("NR"):
            use.call.pass_on()
        return
    keys = list(_keys(use, found))
    if sum(len(key) or 1 for key in keys) * count > MAX_QUEUED:
        raise LimitExceeded(f"that is over {MAX_QUEUED >> 20} MiB of keys")
    if use.has("K"):
        if client := use.optional_client("c"):
            attachments.of(client).intake.press(_encoded(keys, client.keyboard_pane) * count)
    elif copying.is_open:
        await _press_in_copy_mode(use, found, copying, keys, count)
    else:
        for pane in _synchronized(use, found):
            await _put(use, pane, _encoded(keys, pane) * count)


def _keys(use: Invocation, found: Target) -> Iterator[Key]:
    words = use.texts()
    if use.name == "send-prefix":
        prefix = str(value_of(use.registry, "prefix2" if use.has("2") else "prefix", found.session))
        words = [] if prefix == "None" else [prefix]
    for word in words:
        if use.has("H"):
            yield (
                bytes([int(word, 16)]) if re.fullmatch(r"(0x)?0*[0-9a-f]{1,2}", word, re.I) else b""
            )
        else:
            key = None if use.has("l") or len(word) == 1 else key_names.canonical(word)
            yield (key and key_names.pressed(key)) or os.fsencode(word)


def _encoded(keys: list[Key], pane: Pane) -> bytes:
    return b"".join(
        key if isinstance(key, bytes) else pane.screen.modes.encode_key(key) for key in keys
    )


def _synchronized(use: Invocation, found: Target) -> list[Pane]:
    panes = [each for each in found.window.panes if use.registry.option("synchronize_panes", each)]
    return panes if found.pane in panes else [found.pane]


async def _put(use: Invocation, pane: Pane, data: bytes) -> None:
    if pane.input.is_full:
        await pane.input.room()
    if not use.registry.option("input_off", pane):
        pane.input.put(data)


async def _press_in_copy_mode(
    use: Invocation, found: Target, copying: Copying, keys: list[Key], count: int
) -> None:
    for key in chain.from_iterable(repeat(keys, count)):
        await trio.lowlevel.checkpoint()
        for name in [key] if isinstance(key, str) else map(key_name, os.fsdecode(key)):
            if not copying.is_open:
                await _put(use, found.pane, _encoded([name], found.pane))
            elif (
                (binding := copy_binding(use.registry.config, copying.keys, name))
                and binding.fills == TMUX
                and not copying.wants_text
            ):
                await use.run_at(found, use.parse(binding.commands[0]))
            else:
                await copying.press(name)


@command("paste-buffer")
async def paste_buffer(use: Invocation) -> None:
    pane = use.target().pane
    use.refuse_if(pane.has_ended, "target pane has exited")
    if not (use.has("b") or use.registry.buffers.newest_unnamed()):
        return
    buffer, separator = buffer_named(use), use.text("s")
    ending = os.fsencode(separator) if separator is not None else b"\n" if use.has("r") else b"\r"
    if use.has("d"):
        use.registry.buffers.remove(buffer)
    bracketed = use.has("p") and pane.screen.modes.brackets_pastes
    await _put(use, pane, Paste(buffer.data.replace(b"\n", ending), bracketed).data)


@command("capture-pane", ignoring="MT")
async def capture_pane(use: Invocation) -> None:
    found = use.target()
    await until_free(found.pane.screen)
    if use.has("P"):
        data = found.pane.output.sieve.held
        data = in_octal(data) if use.has("C") else data
    elif use.has("a"):
        problem = (
            "capture-pane -a is not supported by muxd"
            if found.pane.screen.alternate
            else "no alternate screen"
        )
        if not use.has("q"):
            raise NotFound(problem)
        data = b""
    else:
        data = await _rows(use, found)
    if use.has("p"):
        use.state.output.printed += data.removesuffix(b"\n") + b"\n"
    else:
        store(use, data, use.text("b"))


async def _rows(use: Invocation, found: Target) -> bytes:
    screen = found.pane.screen
    if use.code("S") or use.code("E"):
        await run_in_slices(screen.whole_history())

    def row(letter: str, otherwise: int, edge: int) -> int:
        text = use.expand(use.code(letter) or "", found)
        otherwise = edge if text == "-" else otherwise
        wanted = int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else otherwise
        return min(max(wanted, -screen.history), screen.rows - 1)

    first, last = sorted((row("S", 0, -screen.history), row("E", screen.rows - 1, screen.rows - 1)))
    if first >= 0:
        lines = screen.lines(screen.history + first, screen.history + last + 1, tabs=True)
        return b"".join(_written(use, line) for line in lines)
    # History takes long to read, and the program prints on meanwhile.
    grid, parts = await run_in_slices(screen.copy(-first)), []
    for start in range(max(grid.history + first, 0), grid.history + last + 1, _ROWS_A_STEP):
        lines = grid.lines(start, min(start + _ROWS_A_STEP, grid.history + last + 1), tabs=True)
        parts += [_written(use, line) for line in lines]
        await trio.lowlevel.checkpoint()
    return b"".join(parts)


def _written(use: Invocation, line: Line) -> bytes:
    text = (with_attributes(line) if use.has("e") else line.text()).encode()
    text = text if use.has("JN") else text.rstrip(b" ")
    text = in_octal(text).replace(b"\\134", b"\\\\") if use.has("C") else text
    return text if use.has("J") and line.wrapped else text + b"\n"
