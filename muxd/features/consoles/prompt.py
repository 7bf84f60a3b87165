"""The control prompt. It echoes with backspaces alone, so the dumbest terminal can follow."""

import codecs
import re
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import trio

from muxproto.commands.arguments import Command
from muxproto.commands.parsing import parse_line
from muxproto.commands.report import report
from muxproto.text import printable, width
from muxproto.ui.keys import key_of
from muxproto.ui.line_editor import MAX_LINE, LineEditor
from muxproto.wire.errors import LimitExceeded, MuxError

PROMPT = "muxd> "
_MAX_TYPEAHEAD = 64 << 10
# A new visit waits this long for the commands of the one before it.
_HANDOVER_SECONDS = 5.0
_TOKEN = re.compile(r"(?P<text>[^\x00-\x1f\x7f]+)|\x1b[\[O][\d;]{0,16}[A-Z~]|.", re.DOTALL)
_UNFINISHED = re.compile(r"\x1b(?:[\[O][\d;]{0,16})?\Z")

Emit = Callable[[bytes], Awaitable[None]]
Perform = Callable[[Command, dict[str, Any], Emit], Awaitable[Any]]


class PromptOutput(NamedTuple):
    """Where a prompt's echo and replies go. `mirror` gets each command and line of reply."""

    name: str
    send: Callable[[bytes], None]
    drain: Callable[[], Awaitable[None]]
    mirror: Callable[[bytes], None]


class PromptState(NamedTuple):
    """A half-typed line, as an upgrade hands it over."""

    text: str
    cursor: int
    typeahead: str
    after_return: bool


class ConsolePrompt:
    """The prompt of one visit. Lines typed during a command wait their turn; Ctrl-C does not."""

    def __init__(self, output: PromptOutput, perform: Perform, history: list[str]) -> None:
        self._output = output
        self._perform = perform
        self._editor = LineEditor(history=history)
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self._typeahead = ""
        self._after_return = False
        self._present = True
        self._greeting = PROMPT
        self._running: Command | None = None
        self._interrupt = trio.CancelScope()
        self._typed = trio.Event()
        self._taken = trio.Event()
        self._unmirrored = b""
        self.finished = trio.Event()

    def state(self) -> PromptState | None:
        """What has been typed and not run, unless the visitor is due a new prompt anyway."""
        if self._running:
            return None
        editor = self._editor
        return PromptState(editor.text, editor.cursor, self._typeahead, self._after_return)

    def go_on(self, state: PromptState) -> None:
        self._editor.text, self._editor.cursor, self._typeahead, self._after_return = state
        self._greeting = ""

    def typed(self, data: bytes) -> None:
        text = self._decode(data)
        if self._running and "\x03" in text:
            self._interrupt.cancel()
            self._typeahead = ""
            text = text.partition("\x03")[2]
        self._typeahead += text
        self._typed.set()

    async def ready(self) -> None:
        while len(self._typeahead) > _MAX_TYPEAHEAD:
            self._taken = trio.Event()
            await self._taken.wait()

    def left(self) -> None:
        """Whole lines still run, as `echo LINE > console` expects; mere watching stops."""
        self._present = False
        if self._running and not self._running.changes:
            self._interrupt.cancel()
        self._typed.set()

    def interject(self, line: bytes) -> None:
        """Show a line from elsewhere above the one being typed."""
        again = "" if self._running else PROMPT + _retyped("", 0, self._editor)
        self._send(b"\r\x1b[K" + line.replace(b"\n", b"\r\n") + again.encode())

    async def run(self, previous: trio.Event | None) -> None:
        """`previous` is the `finished` of the last visit, whose commands come first."""
        if previous is not None:
            with trio.move_on_after(_HANDOVER_SECONDS):
                await previous.wait()
        self._send(self._greeting.encode())
        while True:
            if not self._typeahead or _UNFINISHED.match(self._typeahead):
                if not self._present:
                    self.finished.set()
                    return
                await self._typed.wait()
                self._typed = trio.Event()
                continue
            token = _TOKEN.match(self._typeahead)
            assert token
            self._typeahead = self._typeahead[token.end() :]
            self._taken.set()
            await self._take(token[0], bool(token["text"]))
            await self._drain()

    async def _take(self, token: str, is_text: bool) -> None:
        editor = self._editor
        after_return = self._after_return
        self._after_return = token == "\r"
        if token == "\x03":
            editor.reset()
            self._send(f"^C\r\n{PROMPT}".encode())
        elif token == "\r" or (token == "\n" and not after_return):
            self._send(b"\r\n")
            too_long = editor.too_long
            if (line := editor.accept()).strip():
                await self._run_line(line, too_long)
            self._send(PROMPT.encode())
        else:
            before = editor.text, editor.cursor
            editor.insert(token) if is_text else editor.press(key_of(token.encode()))
            self._send(_retyped(*before, editor).encode())

    async def _run_line(self, line: str, too_long: bool) -> None:
        self._output.mirror(f"{self._output.name}> {printable(line)}\n".encode())
        try:
            if too_long:
                raise LimitExceeded(f"the line is too long: at most {MAX_LINE} characters")
            self._running, args = parse_line(line)
            with trio.CancelScope() as self._interrupt:
                value = await self._perform(self._running, args, self._reply)
                await self._reply(report(self._running.name, args, value).encode())
            ending = "^C\n" if self._interrupt.cancelled_caught else ""
        except MuxError as error:
            ending = f"error: {printable(str(error))}\n"
        self._running = None
        await self._reply((b"\n" if self._unmirrored else b"") + ending.encode())

    async def _reply(self, data: bytes) -> None:
        *lines, self._unmirrored = (self._unmirrored + data).split(b"\n")
        if len(self._unmirrored) > MAX_LINE:
            lines.append(self._unmirrored)
            self._unmirrored = b""
        for line in lines:
            self._output.mirror(printable(line.removesuffix(b"\r")).encode() + b"\n")
        self._send(data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
        await self._drain()

    def _send(self, data: bytes) -> None:
        if self._present and data:
            self._output.send(data)

    async def _drain(self) -> None:
        await (self._output.drain() if self._present else trio.lowlevel.checkpoint())


def _retyped(old: str, old_cursor: int, editor: LineEditor) -> str:
    """What turns the line as it was shown into the line as it is."""
    new = editor.text
    same = min(old_cursor, editor.cursor)
    if old[:same] != new[:same]:
        same = 0
    tail = printable(new[same:])
    erased = max(_columns(old[same:]) - width(tail), 0)
    back = erased + _columns(new[editor.cursor :])
    return "\b" * _columns(old[same:old_cursor]) + tail + " " * erased + "\b" * back


def _columns(text: str) -> int:
    return width(printable(text))
