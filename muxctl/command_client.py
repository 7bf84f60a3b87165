"""Runs any command by name. `Client` and the handles are both built on this."""

from __future__ import annotations

import sys

from muxproto.commands.parsing import find
from muxproto.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator, Iterable
    from typing import Any

    from muxctl.requests import Requester
    from muxctl.values import Sink


class CommandClient:
    """The part of `Client` that takes wire arguments. See docs/contributing/protocol.md."""

    def __init__(self, socket: str, requester: Requester) -> None:
        self.socket = socket
        self.requester = requester
        self.on_notice: Callable[[str], object] = _print_notice

    def call(self, command: str, on_output: Sink | None = None, /, **args: Any) -> Any:
        """The command's result. What it prints on the way goes to `on_output`."""
        stream = self.stream(command, **args)
        try:
            while True:
                data = next(stream)
                if on_output:
                    on_output(data)
        except StopIteration as done:
            return done.value
        finally:
            stream.close()

    def stream(self, command: str, /, **args: Any) -> Generator[bytes, None, Any]:
        """What the command prints, as it comes. Closing this cancels the command."""
        exchange = self.requester.exchange(find(command), args)
        try:
            while True:
                chunk = next(exchange)
                if chunk.notice:
                    self.on_notice(chunk.notice)
                if chunk.data:
                    yield chunk.data
        except StopIteration as done:
            return done.value
        finally:
            exchange.close()

    def send(self, target: str, parts: Iterable[bytes], *, enter: bool, paste: bool) -> int:
        """Type text of any size, in parts of up to 1 MiB. Returns a mark for `wait`."""
        first = None
        for part in parts:
            args = {"paste": paste, "continued": bool(first), "continues": True}
            sent = self.call("send", target=target, text=part, **args)
            first = first or sent
            target = sent["pane"]
        sent = self.call("send", target=target, enter=enter, paste=paste, continued=bool(first))
        return int((first or sent)["mark"])


def _print_notice(text: str) -> None:
    print(f"muxctl: {printable(text)}", file=sys.stderr)
