"""Parses the command line in a launcher's hello, and prints its answer as muxctl would."""

import os
from typing import Any

import msgpack

from muxd.base.server_info import ServerInfo
from muxd.clients.requests import checked_caller
from muxd.clients.transport import Transport
from muxproto.commands.callers import calling_pane_in, facts_for, is_short, wants_ascii
from muxproto.commands.parsing import find, parse
from muxproto.commands.report import exit_status, report
from muxproto.text import printable
from muxproto.wire.address import socket_path
from muxproto.wire.errors import MuxError, ProtocolError
from muxproto.wire.messages import Chunk, Hello, Message, Printed, Request, Result

# Past these, formatting would hold the server up for longer than muxctl takes to start.
_MOST_ROWS = 200
_MOST_PRINTED = 256 << 10
# With any of these in its result, muxd-tmux has more to do than to exit.
_NOT_FINISHED = ("again", "attach", "stopping")


class ShortCommand:
    """The outbox of a launcher's one request. The answers pass through, and `printed` follows."""

    def __init__(self, transport: Transport, request: Request, is_tmux: bool) -> None:
        self.request = request
        self._transport = transport
        self._is_tmux = is_tmux
        # None once `printed` has been sent.
        self._parts: bytearray | None = bytearray()

    def begin(self) -> None:
        if self.request.command == "attach":
            self._parts = None
            self._transport.send(Printed(data=b""))

    def send(self, *answers: Message) -> None:
        printed = [each for answer in answers if (each := self._note(answer))]
        self._transport.send(*answers, *printed)

    async def drain(self) -> None:
        await self._transport.drain()

    def _note(self, answer: Message) -> Printed | None:
        if (parts := self._parts) is None:
            return None
        if isinstance(answer, Chunk) and len(parts) + len(answer.data) <= _MOST_PRINTED:
            if answer.notice:
                notice = answer.notice if self._is_tmux else f"muxctl: {printable(answer.notice)}"
                parts += _part(2, f"{notice}\n".encode(errors="replace"))
            parts += _part(1, answer.data)
            return None
        self._parts = None
        data = self._ending(answer.value, parts) if isinstance(answer, Result) else b""
        return Printed(data=data)

    def _ending(self, value: Any, parts: bytearray) -> bytes:
        name = self.request.command
        is_long = isinstance(value, list) and len(value) > _MOST_ROWS
        if is_long or (name == "tmux" and any(key in value for key in _NOT_FINISHED)):
            return b""
        if (status := exit_status(name, value)) is None:
            return b""
        as_received = msgpack.unpackb(msgpack.packb(value, unicode_errors="replace"))
        text = report(name, self.request.args, as_received).encode()
        if len(text) > _MOST_PRINTED:
            return b""
        return bytes([status & 0xFF]) + parts + _part(1, text)


def _part(fd: int, text: bytes) -> bytes:
    return bytes([fd]) + len(text).to_bytes(4) + text if text else b""


def short_command(hello: Hello, transport: Transport, info: ServerInfo) -> ShortCommand | None:
    """None if the full client has to run it, or has an error to explain."""
    if not hello.words:
        return None
    if not all(type(word) is bytes for word in hello.words):
        raise ProtocolError("a hello's words must be bytes")
    env = checked_caller(hello.caller).env
    is_tmux = hello.program == "tmux"
    try:
        socket_path(info.socket)
        if is_tmux:
            command, args = find("tmux"), {"words": hello.words, "ascii": wants_ascii(env)}
        else:
            command, args = parse([word.decode() for word in hello.words])
    except (MuxError, OSError, UnicodeDecodeError):
        return None
    if not (is_short(command, args) or (command.name == "attach" and hello.in_foreground)):
        return None
    if command.name == "list":
        args["hints"] = True
    caller = facts_for(command, hello.caller | {"env": env})
    caller |= calling_pane_in(env, os.fsencode(info.socket), info.instance)
    request = Request(id=1, command=command.name, args=args, caller=caller)
    return ShortCommand(transport, request, is_tmux)
