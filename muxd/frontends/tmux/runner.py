"""Runs a script's commands in order, and the hooks that follow them."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from muxd.base.log import log_failure
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.clients.histories import MessageLog
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.invocation import HANDLERS, Invocation
from muxd.frontends.tmux.option_store import hook_lines, is_hook
from muxd.frontends.tmux.script import ParsedCommand, Script
from muxd.frontends.tmux.script_state import ScriptState, located
from muxd.frontends.tmux.targets import best_client
from muxd.model.grants import NotAllowed
from muxd.model.targets import Target
from muxd.operations.dispatch import Handlers
from muxd.process.jobs import Jobs
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

MAX_DEPTH = 50
_FAILED = "command-error"
# A long script lets other tasks run after this long.
_SLICE_SECONDS = 0.002


class ScriptRunner:
    """The one way from a parsed script to its handlers."""

    def __init__(
        self,
        jobs: Jobs,
        attachments: Attachments,
        handlers: Handlers,
        tasks: Tasks,
        messages: MessageLog,
    ) -> None:
        self._jobs = jobs
        self._registry = jobs.world.registry
        self._attachments = attachments
        self._handlers = handlers
        self._tasks = tasks
        self._messages = messages
        self._busy_seconds = 0.0

    async def run(self, script: Script, state: ScriptState) -> None:
        """Errors go to `state.output`, and set `state.status`."""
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
        if self._busy_seconds > _SLICE_SECONDS:
            self._busy_seconds = 0.0
            await trio.lowlevel.checkpoint()
        started = time.thread_time()
        cmd = Invocation(self._jobs, self._attachments, state, command, self)
        state.output.begin(state.in_hook)
        try:
            await self._handler(cmd)(cmd)
        except Exception as error:
            if not isinstance(error, MuxError):
                log_failure(cmd.name, error)
                error = MuxError(f"{cmd.name} failed ({error!r}): see the server's log")
            state.output.error(
                "client is read-only" if isinstance(error, NotAllowed) else str(error), command
            )
            # With -q, tmux says nothing and skips the rest of the line, but has not failed.
            state.status = 1 if str(error) else state.status
            cmd.hook = _FAILED
        self._busy_seconds += time.thread_time() - started
        state.output.end()
        if is_hook(cmd.hook) and not state.in_hook:
            target = cmd.about if cmd.about and cmd.about.is_there else cmd.current()
            await self.run_hook(cmd.hook, target, state, _hook_variables(command))
        await state.output.flush()
        return cmd.hook != _FAILED

    async def run_hook(
        self, name: str, target: Target | None, state: ScriptState, variables: dict[str, str]
    ) -> None:
        for line in hook_lines(self._registry, name, target):
            own = replace(state, current=target, in_hook=True, variables=variables | {"hook": name})
            await self.run(CommandContext(self._jobs, own).parse(line), own)
            state.status = state.status or own.status

    def in_background(
        self,
        command: ParsedCommand,
        run: Callable[[ScriptState], Awaitable[None]],
        state: ScriptState,
    ) -> None:
        async def task() -> None:
            try:
                await run(state)
            except MuxError as error:
                state.output.error(str(error), command)
            lines = state.output.errors + state.output.lines()
            for line in state.output.errors:
                self._messages.add(line)
            clients = self._registry.clients()
            client = state.call.client if state.call.client in clients else best_client(clients)
            if lines and client:
                self._attachments.of(client).viewer.show_output(command.syntax.name, lines)

        self._tasks.start(command.syntax.name, task)

    def _handler(self, cmd: Invocation) -> Callable[[Invocation], Awaitable[None]]:
        handler, right, without = HANDLERS[cmd.name]
        cmd.call.grant.require(right if isinstance(right, str) else right(cmd), cmd.name)
        lacking = [f" -{each}" for each in without if cmd.has(each)]
        if lacking:
            what = cmd.name + "".join(lacking)
            raise Refused(located(f"{what} is not supported by muxd", cmd.command))
        return self._handlers.bound(handler)


def _hook_variables(command: ParsedCommand) -> dict[str, str]:
    variables = {"hook_arguments": command.printed().partition(" ")[2]}
    for at, word in enumerate(command.words):
        variables[f"hook_argument_{at}"] = word if isinstance(word, str) else word.printed()
    return variables | {f"hook_flag_{k}": "1" if v is None else v for k, v in command.flags}
