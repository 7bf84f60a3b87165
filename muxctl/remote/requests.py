"""Sends commands to the server of another host, and keeps the files of `up` and `save` here."""

import os
import socket
import time
import weakref
from collections.abc import Callable, Generator
from functools import partial
from typing import Any

from muxctl.remote.link import FarLink
from muxctl.remote.ssh_command import Purpose
from muxctl.requests import START_A_SERVER, Line, Requester
from muxproto.commands.arguments import Command
from muxproto.files.hosts import Host
from muxproto.files.reading import (
    MAX_WORKSPACE,
    read_workspace,
    within,
    workspace_at,
    write_workspace,
)
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import HELD, Chunk, Detach, Hello, Message, RelayOptions

# An idle line is trusted for so long. After that, a new connection proves that the link works.
_FRESH_SECONDS = 5.0


class FarLine(Line):
    """A held connection. It borrows `link`, and gives it back when it is closed."""

    def __init__(self, link: FarLink, give_back: Callable[[FarLink], None]) -> None:
        super().__init__(link)
        self._give_back = partial(give_back, link)
        self._used_at = time.monotonic()
        # Another thread closes the second, to wake the one that is waiting for an answer.
        self._alarm, self._trigger = socket.socketpair()

    def is_silent(self) -> bool:
        is_fresh = time.monotonic() - self._used_at < _FRESH_SECONDS
        return is_fresh and not (self.link.turn(self.link.reading) or self.link.lost_at)

    def cut(self) -> None:
        super().cut()
        self._trigger.close()

    def close(self) -> None:
        """This withdraws a request that is still running."""
        self._trigger.close()
        self._alarm.close()
        if self.opened_by == os.getpid():  # after a fork, the link is the parent's
            self.link.send(Detach())
            self.link.flush()
            self._give_back()

    def _wait(self, others: list[int], sink: int | None) -> tuple[list[int], list[Message]]:
        found = super()._wait([self._alarm.fileno(), *others], sink)
        self._used_at = time.monotonic()
        return found


class FarRequester(Requester):
    """Keeps each ssh for later requests, until it is closed or this process ends."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.socket)
        self._host = host
        self._owner = os.getpid()
        self._spare: list[FarLink] = []
        weakref.finalize(self, _close_all, self._idle, self._spare, self._owner)

    def exchange(self, command: Command, args: dict[str, Any]) -> Generator[Chunk, None, Any]:
        if command.name not in ("up", "save"):
            return (yield from super().exchange(command, args))
        path = os.path.expanduser(args.get("file", b"."))
        path = workspace_at(path) if command.name == "up" else path
        args = args | {"file": os.path.basename(path) or b"."}
        if command.name == "up":
            with within(os.fsdecode(path)):
                args["content"] = read_workspace(path)
            return (yield from super().exchange(command, args))
        match (yield from super().exchange(command, args | {"returned": True})):
            case {"content": bytes(content)} if len(content) <= MAX_WORKSPACE:
                return write_workspace(path, content, bool(args.get("force")))
        raise ProtocolError("the server's answer to save is no workspace file")

    def close(self) -> None:
        _close_all(self._idle, self._spare, self._owner)

    def link_to_attach(self, start: bool) -> FarLink:
        link = self._take_link()
        link.use_to_attach(True)
        return self._greeted(link, RelayOptions(start=start), self._hello())

    def _take_link(self) -> FarLink:
        """A link that is logged in already, or else a new one."""
        if self._owner == os.getpid():
            super().close()
            try:
                return self._spare.pop()
            except IndexError:
                pass
        return FarLink(self._host, Hello(), Purpose.COMMAND)

    def _open(self, command: Command, args: dict[str, Any]) -> Line:
        """Only a server can list or forget another host's saves, so those commands start one."""
        start = command.name in (*START_A_SERVER, "kill") or "saved" in args
        rescues = command.name == "upgrade"
        how = RelayOptions(start=start, rescues=rescues, python=args.get("python", b""))
        return FarLine(self._greeted(self._take_link(), how, self._hello(HELD)), self._give_back)

    def _greeted(self, link: FarLink, how: RelayOptions, hello: Hello) -> FarLink:
        link.hello = hello
        hello.relay = vars(how)
        try:
            link.greet()
        except BaseException:
            self._give_back(link)
            raise
        return link

    @property
    def _give_back(self) -> Callable[[FarLink], None]:
        return self._spare.append if self._owner == os.getpid() else FarLink.close


def _close_all(idle: list[Any], spare: list[FarLink], owner: int) -> None:
    while idle:
        idle.pop().close()
    while spare and owner == os.getpid():
        spare.pop().close(politely=True)
