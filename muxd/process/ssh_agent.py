"""One stable path for SSH_AUTH_SOCK, which leads to the agent of whoever was active last."""

import os
from contextlib import suppress

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.model.events import SessionChanged
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxproto.wire.address import MAX_PATH


class SshAgentLink(Service):
    """The symlink that panes get as SSH_AUTH_SOCK. `path` is None if too long for a socket."""

    def __init__(self, registry: Registry, info: ServerInfo) -> None:
        path = os.fsencode(f"{info.socket}.agent")
        self.path = path if len(path) <= MAX_PATH else None
        registry.events.subscribe(SessionChanged, lambda _: self._follow(registry.clients()))

    def _follow(self, clients: list[Client]) -> None:
        with_agents = [client for client in clients if client.agent and client.may_type]
        for client in sorted(with_agents, key=lambda client: -client.active_at):
            if self._point_at(client.agent):
                return

    def offer(self, agent: bytes) -> None:
        """A script's agent serves while there is no other."""
        if agent and self.path and not os.path.exists(self.path):
            self._point_at(agent)

    def stop(self) -> None:
        if self.path and os.path.islink(self.path):
            os.unlink(self.path)

    def _point_at(self, agent: bytes) -> bool:
        # A client inside one of our panes has the link itself.
        if not self.path or agent == self.path or not os.path.exists(agent):
            return False
        try:
            if not os.path.islink(self.path) or os.readlink(self.path) != agent:
                with suppress(FileNotFoundError):
                    os.unlink(self.path + b".new")
                os.symlink(agent, self.path + b".new")
                os.replace(self.path + b".new", self.path)
        except OSError as error:
            log(f"cannot link to the SSH agent: {error}")
        return True
