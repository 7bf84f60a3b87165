"""Runs a script's commands in order, and the hooks that follow them."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from types import ModuleType

import trio

from muxd.log import log_failure
from muxd.server.tmux.asker import Asker, Services, located
from muxd.server.tmux.hook_lookup import hook_lines
from muxd.server.tmux.option_table import HOOKS
from muxd.server.tmux.script import Command, Script
from muxd.server.tmux.targets import Found
from muxd.server.tmux.use import Standpoint, Use
from muxproto.errors import LimitExceeded, MuxError, Refused

MAX_DEPTH, _FAILED = 50, "command-error"
_FOR_READ_ONLY_CLIENTS = ("attach-session", "detach-client", "list-clients", "switch-client")
# In muxd these change only what the client itself sees.
_FOR_ONLOOKERS = ("copy-mode", "list-keys", "refresh-client")
# A long script lets other tasks run after this many commands.
_COMMANDS_A_STEP = 16

Handlers = dict[str, Callable[[Use], Awaitable[None]]]


def handlers_in(modules: Iterable[ModuleType]) -> Handlers:
    members = (member for module in modules for member in vars(module).values() if callable(member))
    return {name: member for member in members for name in getattr(member, "names", ())}


class Runner:
    """The one way from a parsed script to its handlers."""

    def __init__(self, services: Services, handlers: Handlers) -> None:
        self._services, self._handlers = services, handlers
        self._count = 0

    async def run(self, script: Script, asker: Asker) -> None:
        """Errors go to the asker's output, and set its status."""
        if asker.depth >= MAX_DEPTH:
            raise LimitExceeded("too many nested commands")
        asker.depth += 1
        try:
            for group in script.groups:
                for command in group:
                    if not await self.run_one(command, asker):
                        break
        finally:
            asker.depth -= 1

    async def run_one(self, command: Command, asker: Asker) -> bool:
        """Returns whether it succeeded."""
        self._count += 1
        if not self._count % _COMMANDS_A_STEP:
            await trio.lowlevel.checkpoint()
        use = Use(self._services, asker, command, self)
        asker.output.begin(asker.in_hook)
        try:
            await self._handler(use)(use)
        except Exception as error:
            if not isinstance(error, MuxError):
                log_failure(use.name, error)
                error = MuxError(f"{use.name} failed ({error!r}): see the server's log")
            asker.output.error(str(error), command)
            # With -q, tmux says nothing and skips the rest of the line, but has not failed.
            asker.status, use.hook = 1 if str(error) else asker.status, _FAILED
        asker.output.end()
        if use.hook in HOOKS and not asker.in_hook:
            found = use.about if use.about and use.about.is_there else use.current()
            await self.run_hook(use.hook, found, asker, _hook_variables(command))
        await asker.output.flush()
        return use.hook != _FAILED

    async def run_hook(
        self, name: str, found: Found | None, asker: Asker, variables: dict[str, str]
    ) -> None:
        for line in hook_lines(self._services.registry, name, found):
            own = replace(asker, current=found, in_hook=True, variables=variables | {"hook": name})
            await self.run(Standpoint(self._services, own).parse(line), own)
            asker.status = asker.status or own.status

    def _handler(self, use: Use) -> Callable[[Use], Awaitable[None]]:
        handler, client = self._handlers.get(use.name), use.call.client
        is_harmless = use.name in _FOR_READ_ONLY_CLIENTS + _FOR_ONLOOKERS or (
            use.name == "send-keys" and use.has("X")
        )
        if client and client.read_only and not is_harmless:
            raise Refused("client is read-only")
        lacking = [f" -{each}" for each in getattr(handler, "without", "") if use.has(each)]
        if handler is None or lacking:
            what = use.name + "".join(lacking)
            raise Refused(located(f"{what} is not supported by muxd", use.command))
        return handler


def _hook_variables(command: Command) -> dict[str, str]:
    variables = {"hook_arguments": command.printed().partition(" ")[2]}
    for at, word in enumerate(command.words):
        variables[f"hook_argument_{at}"] = word if isinstance(word, str) else word.printed()
    return variables | {f"hook_flag_{k}": "1" if v is None else v for k, v in command.flags}
