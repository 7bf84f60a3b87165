"""Commands that type into a pane."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

import trio

from muxd.clients.attachments import Attachments
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.commands.buffers import buffer_named
from muxd.frontends.tmux.commands.choosers import use_mode
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.option_store import value_of
from muxd.input.copying.mode import CopyMode
from muxd.input.dialogs import PaneMode
from muxd.input.tables import copy_binding, receivers
from muxd.model.targets import Target
from muxd.pane.input import MAX_QUEUED
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.screen.rewrites import SOFT_RESET
from muxd.settings import TMUX
from muxproto.commands.rights import INSPECT, OWN
from muxproto.ui.keys import key_of
from muxproto.wire.errors import LimitExceeded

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
        for pane in receivers(cmd.registry.config, target.pane, target.window, copying.covers):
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
        elif not cmd.has("l") and (character := key_names.numbered(word)) is not None:
            yield character.encode()
        else:
            key = None if cmd.has("l") or len(word) == 1 else key_names.canonical(word)
            yield (key and key_names.to_send(key)) or os.fsencode(word)


def _encoded(keys: list[Key], pane: Pane) -> bytes:
    return b"".join(key if isinstance(key, bytes) else pane.encode_key(key) for key in keys)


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
        for name in [key] if isinstance(key, str) else _names_in(key):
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


def _names_in(text: bytes) -> list[str]:
    return [key_of(os.fsencode(character)) for character in os.fsdecode(text)]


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
