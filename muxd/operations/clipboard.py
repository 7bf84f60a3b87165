"""Takes what a user has copied to the buffers, and to the user's clipboard tool."""

import binascii
import os
from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from muxd.base.tasks import Tasks
from muxd.formats.shell import shell_line
from muxd.model.events import ClipboardSet
from muxd.model.registry import Registry
from muxd.operations.call import Call
from muxd.pane.events import ClipboardAsked, EffectSent
from muxd.pane.pieces import CLIPBOARD, osc_parts
from muxd.pane.sieve import MAX_CLIPBOARD
from muxd.process.launching import Launch, Launcher, in_shell
from muxd.process.subprocesses import Subprocesses
from muxproto.wire.errors import MuxError


class HowToCopy(NamedTuple):
    """`line` stands in for `copy_command`, and None for no such line. `prefix` starts the name of
    the new buffer, and with None there is no new buffer. If it `appends`, the newest one grows.
    """

    line: str | None = ""
    prefix: str | None = "buffer"
    sets_clipboard: bool = True
    appends: bool = False


class Clipboard:
    """Where every copy goes. No key waits for the tool, which may go on running."""

    def __init__(
        self, registry: Registry, launcher: Launcher, subprocesses: Subprocesses, tasks: Tasks
    ) -> None:
        self._registry = registry
        self._launcher = launcher
        self._subprocesses = subprocesses
        self._tasks = tasks
        registry.events.subscribe(EffectSent, self._effect_sent)
        registry.events.subscribe(ClipboardAsked, self._answer)

    def _effect_sent(self, event: EffectSent) -> None:
        if event.sequence.startswith(CLIPBOARD):
            if self._registry.option("clipboard_to_buffer"):
                self.keep_encoded(osc_parts(event.sequence)[1].partition(b";")[2])
            self._registry.events.announce(ClipboardSet(event.pane))

    def _answer(self, event: ClipboardAsked) -> None:
        buffer = self._registry.buffers.newest_unnamed()
        pane = self._registry.panes.get(event.pane)
        if pane and not pane.input.pump.queued:  # one that asks without reading gets no more
            is_small = buffer and len(buffer.data) <= MAX_CLIPBOARD
            text = b64encode(buffer.data if buffer and is_small else b"")
            pane.input.put(b"%s;%s%s" % (CLIPBOARD, text, event.terminator))

    def keep_encoded(self, encoded: bytes) -> None:
        """Make a buffer of a clipboard's text, which is in base64."""
        with suppress(binascii.Error):  # a terminal would make nothing of it either
            if text := b64decode(encoded + b"=="):
                self._registry.buffers.add(text, self._registry.option("buffer_limit"))

    def keep(self, call: Call, text: bytes, how: HowToCopy, tell: Callable[[str], None]) -> None:
        """`tell` hears of a failure of the copy command."""
        registry = call.registry
        pane = call.pane(None)
        limit = registry.option("buffer_limit")
        if how.appends and (newest := registry.buffers.newest_unnamed()):
            registry.buffers.add(newest.data + text, limit, newest.name)
        elif how.prefix is not None:
            registry.buffers.add(text, limit, prefix=how.prefix)
        if how.line is not None and (line := how.line or registry.option("copy_command")):
            argv = in_shell(os.fsencode(shell_line(line)))
            launch = self._launcher.outside(call, pane, argv, pane.directory.current())
            self._tasks.start("copy_command", partial(self._pipe, launch, text, tell))

    async def _pipe(self, launch: Launch, text: bytes, tell: Callable[[str], None]) -> None:
        tail = b""

        async def keep_the_end(data: bytes) -> None:
            nonlocal tail
            tail = (tail + data)[-1024:]

        try:
            if status := await self._subprocesses.run(launch, keep_the_end, text):
                why = tail.decode(errors="replace").strip().rpartition("\n")[2]
                tell(f"the copy command failed with status {status}{why and ': '}{why}")
        except MuxError as error:
            tell(f"the copy command failed: {error}")
