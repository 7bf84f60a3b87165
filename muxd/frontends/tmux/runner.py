"""Runs a script's commands in order, and the hooks that follow them."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from types import ModuleType

import trio

from muxd.base.log import log_failure
from muxd.frontends.tmux.hook_lookup import hook_lines
from muxd.frontends.tmux.invocation import CommandContext, Invocation
from muxd.frontends.tmux.option_table import HOOKS
from muxd.frontends.tmux.script import ParsedCommand, Script
from muxd.frontends.tmux.script_state import ScriptState, Services, located
from muxd.frontends.tmux.targets import Found
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

MAX_DEPTH, _FAILED = 50, "command-error"
_FOR_READ_ONLY_CLIENTS = ("attach-session", "detach-client", "list-clients", "switch-client")
# In muxd these change only what the client itself sees.
_FOR_ONLOOKERS = ("copy-mode", "list-keys", "refresh-client")
# A long script lets other tasks run after this many commands.
_COMMANDS_A_STEP = 16

Handlers = dict[str, Callable[[Invocation], Awaitable[None]]]


def handlers_in(modules: Iterable[ModuleType]) -> Handlers:
    members = (member for module in modules for member in vars(module).values() if callable(member))
    return {name: member for member in members for name in getattr(member, "names", ())}


class ScriptRunner:
    """The one way from a parsed script to its handlers."""

    def __init__(self, services: Services, handlers: Handlers) -> None:
        self._services, self._handlers = services, handlers
        self._count = 0

    async def run(self, script: Script, state: ScriptState) -> None:
        """Errors go to the asker's output, and set its status."""
        if state.depth >= MAX_DEPTH:
            raise LimitExceeded("too many nested commands")
        state.depth += 1
        try:
            for group in script.groups:
                for command in group:
                    if not await self.run_one(command, state):
                        break
        finally:
            state.depth -= 1

    async def run_one(self, command: ParsedCommand, state: ScriptState) -> bool:
        """Returns whether it succeeded."""
        self._count += 1
        if not self._count % _COMMANDS_A_STEP:
            await trio.lowlevel.checkpoint()
        use = Invocation(self._services, state, command, self)
        state.output.begin(state.in_hook)
        try:
            await self._handler(use)(use)
        except Exception as error:
            if not isinstance(error, MuxError):
                log_failure(use.name, error)
                error = MuxError(f"{use.name} failed ({error!r}): see the server's log")
            state.output.error(str(error), command)
            # With -q, tmux says nothing and skips the rest of the line, but has not failed.
            state.status, use.hook = 1 if str(error) else state.status, _FAILED
        state.output.end()
        if use.hook in HOOKS and not state.in_hook:
            found = use.about if use.about and use.about.is_there else use.current()
            await self.run_hook(use.hook, found, state, _hook_variables(command))
        await state.output.flush()
        return use.hook != _FAILED

    async def run_hook(
        self, name: str, found: Found | None, state: ScriptState, variables: dict[str, str]
    ) -> None:
        for line in hook_lines(self._services.registry, name, found):
            own = replace(state, current=found, in_hook=True, variables=variables | {"hook": name})
            await self.run(CommandContext(self._services, own).parse(line), own)
            state.status = state.status or own.status

    def _handler(self, use: Invocation) -> Callable[[Invocation], Awaitable[None]]:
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


def _hook_variables(command: ParsedCommand) -> dict[str, str]:
    variables = {"hook_arguments": command.printed().partition(" ")[2]}
    for at, word in enumerate(command.words):
        variables[f"hook_argument_{at}"] = word if isinstance(word, str) else word.printed()
    return variables | {f"hook_flag_{k}": "1" if v is None else v for k, v in command.flags}
