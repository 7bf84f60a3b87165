"""Sends commands to the server of another host, and keeps the files of `up` and `save` here."""

import os
import weakref
from collections.abc import Generator
from typing import Any

from muxctl import caller
from muxctl.connection import RESTART_SECONDS, hello_with
from muxctl.remote.connection import FarConnection
from muxctl.remote.link import FarLink
from muxctl.requests import START_A_SERVER, Requester
from muxproto.commands.arguments import Command
from muxproto.files.hosts import Host
from muxproto.files.reading import MAX_WORKSPACE, read_workspace, within, write_workspace
from muxproto.wire.errors import ProtocolError
from muxproto.wire.messages import Chunk, Hello, RelayOptions, Request


class FarRequester(Requester):
    """Keeps each ssh for later requests, until it is closed or this process ends."""

    def __init__(self, host: Host) -> None:
        super().__init__(host.socket)
        self._host, self._owner = host, os.getpid()
        self._place = host
        self._spare: list[FarLink] = []
        weakref.finalize(self, _close_all, self._idle, self._spare, self._owner)

    def exchange(self, command: Command, args: dict[str, Any]) -> Generator[Chunk, None, Any]:
        if command.name not in ("up", "save"):
            return (yield from super().exchange(command, args))
        path = os.path.expanduser(args["file"])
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
        link.hello = hello_with()
        link.hello.relay = vars(RelayOptions(start=start))
        try:
            link.greet()
        except BaseException:
            self._spare.append(link)
            raise
        return link

    def _take_link(self) -> FarLink:
        """One that is logged in already, if there is one."""
        if self._owner == os.getpid():
            super().close()
            try:
                return self._spare.pop()
            except IndexError:
                pass
        return FarLink(self._host, Hello())

    def _describe(self, instance: str, command: Command) -> dict[str, Any]:
        return caller.from_afar(command)

    def _may_repeat(self, command: Command, request: Request) -> bool:
        """Not a change that has had no mark: it may have begun, and its mark have been lost."""
        return command.resumes and (not command.changes or request.resume is not None)

    def _connect(self, command: Command, args: dict[str, Any]) -> FarConnection:
        """Saves are there too, and it takes a server to list or forget one."""
        start = command.name in (*START_A_SERVER, "kill") or "saved" in args
        rescues = command.name == "upgrade"
        return self._open(
            RelayOptions(start=start, rescues=rescues, python=args.get("python", b""))
        )

    def _connect_again(self) -> FarConnection:
        return self._open(RelayOptions(patience=RESTART_SECONDS), is_resuming=True)

    def _open(self, how: RelayOptions, is_resuming: bool = False) -> FarConnection:
        link = self._take_link()
        give_back = self._spare.append if self._owner == os.getpid() else FarLink.close
        try:
            return FarConnection(link, how, is_resuming, give_back)
        except BaseException:
            give_back(link)
            raise


def _close_all(idle: list[Any], spare: list[FarLink], owner: int) -> None:
    while idle:
        idle.pop().close()
    while spare and owner == os.getpid():
        spare.pop().close(politely=True)
