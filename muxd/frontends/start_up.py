"""Runs tmux's config files, on a cold start and on `reload`."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import trio

from muxd.base.log import log
from muxd.base.server_info import ServerInfo
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.base.unfinished import Unfinished
from muxd.clients.attachments import Attachments
from muxd.clients.exit_policy import ExitPolicy
from muxd.clients.histories import MessageLog
from muxd.input.chooser import TextViewer
from muxd.model.events import ClientAttached
from muxd.model.registry import Registry
from muxd.operations import configuring
from muxd.operations.binding_runner import TmuxLanguage
from muxd.operations.call import Call
from muxproto.text import printable
from muxproto.wire.errors import NoServer

# Callers wait at most this long for a config that hangs. The config goes on running.
_MAX_WAIT_SECONDS = 10.0


class StartUp(Service):
    """Makes callers wait while the files run, and keeps their warnings for the first client."""

    def __init__(
        self,
        registry: Registry,
        info: ServerInfo,
        tasks: Tasks,
        exit_policy: ExitPolicy,
        unfinished: Unfinished,
        attachments: Attachments,
        messages: MessageLog,
        dialect: Callable[[], TmuxLanguage],
    ) -> None:
        self._registry = registry
        self._info = info
        self._tasks = tasks
        self._exit_policy = exit_policy
        self._unfinished = unfinished
        self._attachments = attachments
        self._messages = messages
        self._dialect = dialect
        self._loaded = trio.Event()
        self._unseen = list[str]()
        self._registry.events.subscribe(ClientAttached, self._client_attached)

    def start(self) -> None:
        if self._info.is_first_server and self._registry.option("tmux"):
            self._tasks.start("tmux's files", self._load_at_first)
        else:
            self._loaded.set()

    def is_from_inside(self, call: Call) -> bool:
        """Whether the caller is a program that this server started, as a plugin is."""
        return call.caller.env.get(b"MUXD_INSTANCE") == self._info.instance.encode()

    async def admit(self, call: Call) -> None:
        if call.transport and not self._loaded.is_set() and not self.is_from_inside(call):
            await self._loaded.wait()
        if self._exit_policy.is_stopping:
            raise NoServer("the server is stopping: try again")

    def files(self) -> list[str]:
        home = os.path.expanduser("~")
        folders = (os.environ.get("XDG_CONFIG_HOME", ""), f"{home}/.config")
        usual = ["/etc/tmux.conf", f"{home}/.tmux.conf"]
        usual += (f"{folder}/tmux/tmux.conf" for folder in folders if os.path.isabs(folder))
        return self._info.tmux_files or list(filter(os.path.exists, dict.fromkeys(usual)))

    async def load(self) -> list[str]:
        """Run the files. Returns their warnings so far, once they end or the wait times out."""
        warnings = list[str]()
        finished = trio.Event()

        async def run() -> None:
            try:
                with self._exit_policy.postponed(), self._unfinished.doing("tmux's config"):
                    await self._dialect().source(self.files(), warnings)
                    self._let_config_toml_win()
            finally:
                finished.set()

        if self._registry.option("tmux"):
            self._tasks.start("tmux's files", run)
            with trio.move_on_after(_MAX_WAIT_SECONDS):
                await finished.wait()
            if not finished.is_set():
                warnings.append(f"tmux's config is still running after {_MAX_WAIT_SECONDS:g} s")
        return [printable(each) for each in warnings]

    async def load_for_next_client(self) -> None:
        self.warn_next_client(await self.load())

    def warn_next_client(self, warnings: list[str]) -> None:
        self._unseen += warnings
        for warning in warnings:
            log(warning)
            self._messages.add(warning)

    async def _load_at_first(self) -> None:
        try:
            await self.load_for_next_client()
        finally:
            self._loaded.set()

    def _let_config_toml_win(self) -> None:
        file, changes = self._registry.from_file, self._registry.changes
        keys = {name: _without(table, file.table(name)) for name, table in changes.keys.items()}
        options = _without(changes.options, file.options)
        environment = _without(changes.environment, file.environment)
        kept = replace(changes, options=options, keys=keys, environment=environment)
        configuring.configure(self._registry, file, kept)

    def _client_attached(self, event: ClientAttached) -> None:
        client = self._registry.client_by_id(event.client) if self._unseen else None
        if client is None or not client.is_connected or client.grant.is_scoped:
            return
        lines = self._unseen
        self._unseen = []
        viewer = self._attachments.of(client).viewer
        if control := viewer.control:
            for line in lines:
                control.notify(f"%config-error {line}")
        elif viewer.option("tmux"):
            viewer.show_output("warnings", lines)
        else:
            viewer.show(TextViewer("warnings", lines))


def _without(settings: dict[Any, Any], others: dict[Any, Any]) -> dict[Any, Any]:
    return {name: value for name, value in settings.items() if name not in others}
