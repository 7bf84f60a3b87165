"""The ways into tmux's commands: the request `tmux`, a key's binding, and the prompt."""

import glob
import os
import re
from dataclasses import replace
from typing import Any

from muxd.clients.attachments import Attachments
from muxd.clients.exit_policy import ExitPolicy
from muxd.frontends.start_up import StartUp
from muxd.frontends.tmux import commands as _handlers  # noqa: F401
from muxd.frontends.tmux import grammar
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.control import Control
from muxd.frontends.tmux.option_store import value_of
from muxd.frontends.tmux.runner import ScriptRunner
from muxd.frontends.tmux.script import ParsedCommand, Script, command_from
from muxd.frontends.tmux.script_state import ScriptOutput, ScriptState, Warnings
from muxd.input.actions import Run
from muxd.operations.binding_runner import Show
from muxd.operations.call import BAD_RESUME, Call
from muxd.operations.dispatch import handles
from muxd.process.jobs import Jobs
from muxd.settings import TMUX, Binding
from muxproto.commands.parsing import parse_line
from muxproto.wire.errors import Disconnected, MuxError, UsageError

_NOT_READ = "tmux's config was not read: put tmux = true in config.toml, and run muxctl reload"
_NOT_ASCII = re.compile(r"[^\n -~]")


class _ToCaller(ScriptOutput):
    """Standard output goes as a request's data, and each error as a notice."""

    def __init__(self, call: Call, ascii: bool) -> None:
        super().__init__()
        self._call = call
        self._ascii = ascii

    def print(self, line: str) -> None:
        super().print(_NOT_ASCII.sub("_", line) if self._ascii else line)

    async def flush(self) -> None:
        data = bytes(self.printed)
        errors = self.errors
        self.printed = bytearray()
        self.errors = []
        await self._call.emit_in_parts(data)
        for error in errors:
            await self._call.emit(b"", notice=error)


class Dialect:
    """Runs the request `tmux`, and is the `TmuxLanguage` of bindings and config files."""

    def __init__(
        self,
        jobs: Jobs,
        runner: ScriptRunner,
        attachments: Attachments,
        exit_policy: ExitPolicy,
        start_up: StartUp,
    ) -> None:
        self._jobs = jobs
        self._runner = runner
        self._attachments = attachments
        self._exit_policy = exit_policy
        self._start_up = start_up
        # For `#{config_files}`.
        self._files = ",".join(start_up.files()) if jobs.world.registry.option("tmux") else ""

    async def source(self, paths: list[str], warnings: list[str]) -> None:
        state = ScriptState(Call(self._jobs.world.registry, in_tmux=True), Warnings())
        state.output.errors = warnings
        state.variables["config_files"] = self._files = ",".join(paths)
        for path in paths:
            command = command_from(["source-file", "--", glob.escape(path)])
            await self._runner.run(Script(((command,),)), state)
        warnings += state.output.lines()

    async def request(
        self, call: Call, words: list[bytes] | None, script: str | None, control: bool, ascii: bool
    ) -> dict[str, Any]:
        """`stopping` tells the caller to wait for its connection's end, and `again` to ask anew."""
        exit_policy = self._exit_policy
        if exit_policy.is_stopping:
            exit_policy.stop(call.connections)
            return {"status": 1, "stopping": True, "again": True}
        call.in_tmux = True
        if call.client and script is not None:  # the commands left for after the attach
            viewer = self._attachments.of(call.client).viewer
            await viewer.perform(Run(Binding((script,), TMUX)), lambda: None, lambda: None)
            return {"status": 0}
        with exit_policy.postponed():
            await self._start_up.admit(call)
            result = await self._answer(call, words or [], script, control, ascii)
        # A plugin's calls come while there is no session yet, and must not end the server.
        is_plugin = self._start_up.is_from_inside(call) and not call.caller.pane
        if not (is_plugin or "attach" in result):
            await exit_policy.stop_if_done(call.connections)
        if exit_policy.is_stopping:
            exit_policy.stop(call.connections)
            result["stopping"] = True
        return result

    async def _answer(
        self, call: Call, words: list[bytes], text: str | None, control: bool, ascii: bool
    ) -> dict[str, Any]:
        state = ScriptState(call, _ToCaller(call, ascii))
        state.variables["config_files"] = self._files
        context = CommandContext(self._jobs, state)
        try:
            if words:
                script = grammar.parse_words(list(map(os.fsdecode, words)), context)
            else:
                script = context.parse(
                    text or str(value_of(call.registry, "default-client-command"))
                )
        except MuxError as error:
            await call.emit(b"", notice=str(error))
            return {"status": 1}
        if control:
            client = Control(self._jobs, self._attachments, self._runner, call)
            return {"status": await client.run(script), "waits": client.waits_to_exit}
        try:
            rest = await self._run_resumably(script.commands, state)
        finally:
            state.waits = lambda _: None  # which ends a cycle that would keep its target's pane
        if not state.attach:
            return {"status": state.status}
        if state.flags:
            rest.insert(0, command_from(["refresh-client", "-f", state.flags]))
        if not call.registry.option("tmux") and self._start_up.files():
            rest.append(command_from(["display-message", "-d", "8000", _NOT_READ]))
        then = Script((tuple(rest),)).printed()
        return {"status": state.status, "attach": state.attach, "then": then}

    async def _run_resumably(
        self, commands: list[ParsedCommand], state: ScriptState
    ) -> list[ParsedCommand]:
        """Returns the commands that must wait until the caller has attached.

        From the first long wait on, a resume point tells a new server which command is next.
        """
        call = state.call
        first = 0
        is_resumable = state.call.resume is not None
        if is_resumable:
            match call.resume:
                case [int(), "begun"]:
                    raise Disconnected(
                        "the server was replaced in the midst of this: check what it did"
                    )
                case [int(first), point] if first >= 0:
                    state.resume = point
                case _:
                    raise UsageError(BAD_RESUME)

        def waits(point: object) -> None:
            nonlocal is_resumable
            if not state.depth:
                is_resumable = True
                call.set_resume_point([at, point])

        state.waits = waits
        for at in range(first, len(commands)):
            if state.attach and _needs_the_terminal(commands[at]):
                return commands[at:]
            if is_resumable and state.resume is None:
                call.set_resume_point([at, "begun"])
            succeeded = await self._runner.run_one(commands[at], state)
            state.resume = None
            if not succeeded:
                break
            if is_resumable:
                call.set_resume_point([at + 1, None])
        return []

    async def perform(self, line: str, is_tmux: bool, call: Call, show: Show) -> bool:
        """For a key or the prompt. A typed line is muxd's own unless only tmux can read it."""
        state = ScriptState(replace(call, in_tmux=True), output := ScriptOutput())
        try:
            script = CommandContext(self._jobs, state).parse(line)
        except MuxError:
            if is_tmux or not _is_native(line):
                raise
            return False
        await self._runner.run(script, state)
        if lines := output.lines():
            show("tmux", lines)
        if output.errors:
            raise MuxError(output.errors[-1])
        return True


@handles("tmux")
async def request(call: Call, *, dialect: Dialect, **args: Any) -> dict[str, Any]:
    return await dialect.request(call, **args)


def _needs_the_terminal(command: ParsedCommand) -> bool:
    """Whether it shows something to a client, or could keep one from attaching for long."""
    name, usage = command.syntax.name, command.syntax.usage
    return "target-client" in usage or name in ("clock-mode", "run-shell", "wait-for")


def _is_native(line: str) -> bool:
    try:
        parse_line(line)
    except MuxError:
        return False
    return True
