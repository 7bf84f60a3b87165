"""Commands that type into a pane, and that read its screen."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

import trio

from muxd.clients.attachments import Attachments
from muxd.formats.escaping import in_octal
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.attributes import with_attributes
from muxd.frontends.tmux.commands.buffers import buffer_named, store
from muxd.frontends.tmux.commands.choosers import use_mode
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.input.copying.mode import CopyMode
from muxd.input.dialogs import PaneMode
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

# `capture-pane` lets other tasks run after this many rows of history.
_ROWS_A_STEP = 200
# A named key, or else bytes to be sent as they are.
Key = str | bytes


@command("send-keys", "send-prefix", right=lambda cmd: INSPECT if cmd.has("X") else OWN)
async def send_keys(cmd: Invocation, *, copy_modes: CopyModes, attachments: Attachments) -> None:
    target = cmd.target()
    given = cmd.number("N", range(1, 1 << 32), "repeat count", target)
    count = given or 1
    copying = Copying(cmd, target, copy_modes)
    if cmd.has("X"):
        cmd.refuse_if(not copying.is_open, "not in a mode")
        if words := cmd.every_word():
            await copying.do(words[0], words[1:], given)
        elif given:
            await copying.use(lambda mode: mode.repeat_next(count))
        return
    if cmd.has("R"):
        await target.pane.until_current()
        target.pane.inject(SOFT_RESET + b"\x1b[H\x1b[2J")
    if cmd.name == "send-keys" and (cmd.has("M") or not cmd.words):
        cmd.refuse_if(cmd.has("M") and "mouse_x" not in cmd.extra, "no mouse target")
        if cmd.has("N") and copying.is_open:
            await copying.use(lambda mode: mode.repeat_next(count))
        elif cmd.call.pass_on and not cmd.has("NR"):
            cmd.call.pass_on()
        return
    keys = list(_keys(cmd, target))
    if sum(len(key) or 1 for key in keys) * count > MAX_QUEUED:
        raise LimitExceeded(f"that is over {MAX_QUEUED >> 20} MiB of keys")
    if cmd.has("K"):
        if client := cmd.optional_client("c"):
            attachments.of(client).intake.press(_encoded(keys, client.keyboard_pane) * count)
    elif target.pane in copying.covers:
        await _press_in_mode(cmd, target, copying, keys, count)
    else:
        for pane in _synchronized(cmd, target):
            await _put(cmd, pane, _encoded(keys, pane) * count)


def _keys(cmd: Invocation, target: Target) -> Iterator[Key]:
    words = cmd.texts()
    if cmd.name == "send-prefix":
        prefix = str(
            value_of(cmd.registry, "prefix2" if cmd.has("2") else "prefix", target.session)
        )
        words = [] if prefix == "None" else [prefix]
    for word in words:
        if cmd.has("H"):
            is_byte = re.fullmatch(r"(0x)?0*[0-9a-f]{1,2}", word, re.I)
            yield bytes([int(word, 16)]) if is_byte else b""
        else:
            key = None if cmd.has("l") or len(word) == 1 else key_names.canonical(word)
            yield (key and key_names.pressed(key)) or os.fsencode(word)


def _encoded(keys: list[Key], pane: Pane) -> bytes:
    return b"".join(
        key if isinstance(key, bytes) else pane.screen.modes.encode_key(key) for key in keys
    )


def _synchronized(cmd: Invocation, target: Target) -> list[Pane]:
    panes = [each for each in target.window.panes if cmd.registry.option("synchronize_panes", each)]
    return panes if target.pane in panes else [target.pane]


async def _put(cmd: Invocation, pane: Pane, data: bytes) -> None:
    if pane.input.is_full:
        await pane.input.room()
    if not cmd.registry.option("input_off", pane):
        pane.input.put(data)


async def _press_in_mode(
    cmd: Invocation, target: Target, copying: Copying, keys: list[Key], count: int
) -> None:
    for key in chain.from_iterable(repeat(keys, count)):
        await trio.lowlevel.checkpoint()
        for name in [key] if isinstance(key, str) else map(key_name, os.fsdecode(key)):
            if isinstance(mode := copying.covers.get(target.pane), PaneMode):
                mode.press(name)
                await use_mode(cmd, copying, target, mode)
            elif not copying.is_open:
                await _put(cmd, target.pane, _encoded([name], target.pane))
            elif (
                (binding := copy_binding(cmd.registry.config, copying.keys, name))
                and binding.fills == TMUX
                and not copying.wants_text
            ):
                await cmd.run(cmd.parse(binding.commands[0]), replace(cmd.state, current=target))
            elif copying.wants_text or not cmd.registry.option("tmux"):
                await copying.use(partial(CopyMode.press, key=name))


@command("paste-buffer")
async def paste_buffer(cmd: Invocation) -> None:
    pane = cmd.target().pane
    cmd.refuse_if(pane.has_ended, "target pane has exited")
    if not (cmd.has("b") or cmd.registry.buffers.newest_unnamed()):
        return
    buffer = buffer_named(cmd)
    separator = cmd.text("s")
    ending = os.fsencode(separator) if separator is not None else b"\n" if cmd.has("r") else b"\r"
    if cmd.has("d"):
        cmd.registry.buffers.remove(buffer)
    bracketed = cmd.has("p") and pane.screen.modes.brackets_pastes
    await _put(cmd, pane, Paste(buffer.data.replace(b"\n", ending), bracketed).data)


@command("capture-pane", ignoring="MT")
async def capture_pane(cmd: Invocation) -> None:
    target = cmd.target()
    await until_free(target.pane.screen)
    if cmd.has("P"):
        data = target.pane.output.sieve.held
        data = in_octal(data) if cmd.has("C") else data
    elif cmd.has("a"):
        if not cmd.has("q"):
            lacking = "capture-pane -a is not supported by muxd"
            raise NotFound(lacking if target.pane.screen.alternate else "no alternate screen")
        data = b""
    else:
        data = await _rows(cmd, target)
    if cmd.has("p"):
        cmd.state.output.printed += data.removesuffix(b"\n") + b"\n"
    else:
        store(cmd, data, cmd.text("b"))


async def _rows(cmd: Invocation, target: Target) -> bytes:
    screen = target.pane.screen
    if cmd.code("S") or cmd.code("E"):
        await run_in_slices(screen.whole_history())

    def row(letter: str, otherwise: int, edge: int) -> int:
        text = cmd.expand(cmd.code(letter) or "", target)
        otherwise = edge if text == "-" else otherwise
        wanted = int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else otherwise
        return min(max(wanted, -screen.history), screen.rows - 1)

    first, last = sorted((row("S", 0, -screen.history), row("E", screen.rows - 1, screen.rows - 1)))
    if first >= 0:
        lines = screen.lines(screen.history + first, screen.history + last + 1, tabs=True)
        return b"".join(_written(cmd, line) for line in lines)
    # History takes long to read, and the program prints on meanwhile.
    grid = await run_in_slices(screen.copy(-first))
    parts = []
    for start in range(max(grid.history + first, 0), grid.history + last + 1, _ROWS_A_STEP):
        lines = grid.lines(start, min(start + _ROWS_A_STEP, grid.history + last + 1), tabs=True)
        parts += [_written(cmd, line) for line in lines]
        await trio.lowlevel.checkpoint()
    return b"".join(parts)


def _written(cmd: Invocation, line: Line) -> bytes:
    text = (with_attributes(line) if cmd.has("e") else line.text()).encode()
    text = text if cmd.has("JN") else text.rstrip(b" ")
    text = in_octal(text).replace(b"\\134", b"\\\\") if cmd.has("C") else text
    return text if cmd.has("J") and line.wrapped else text + b"\n"
