"""The ways into tmux's commands: the request `tmux`, a key's binding, and the prompt."""

import os
import re
from dataclasses import replace
from typing import Any

from muxd.keys.actions import Run
from muxd.server.call import BAD_RESUME, Call
from muxd.server.dispatch import handles
from muxd.server.facts import Facts
from muxd.server.hooks import Hooks
from muxd.server.performing import Show
from muxd.server.tmux import grammar
from muxd.server.tmux.asker import Asker, Output, Services
from muxd.server.tmux.commands import (
    buffers,
    choosers,
    clients,
    copying,
    keys,
    layouts,
    listing,
    overlays,
    panes,
    prompts,
    sessions,
    settings,
    shell,
    typing,
    windows,
)
from muxd.server.tmux.control import Control
from muxd.server.tmux.event_hooks import EventHooks
from muxd.server.tmux.option_store import value_of
from muxd.server.tmux.runner import Runner, handlers_in
from muxd.server.tmux.script import Command, Script, command_from
from muxd.server.tmux.start_up import StartUp
from muxd.server.tmux.use import Standpoint
from muxd.settings import TMUX, Binding
from muxproto.commands import parse_line
from muxproto.errors import Disconnected, MuxError, UsageError

HANDLERS = handlers_in(
    (
        *(buffers, choosers, clients, copying, keys, layouts, listing, overlays, panes, prompts),
        *(sessions, settings, shell, typing, windows),
    )
)
_CHUNK = 1 << 20
_NOT_READ = "tmux's config was not read: put tmux = true in config.toml, and run muxctl reload"
_NOT_ASCII = re.compile(r"[^\n -~]")


class _ToCaller(Output):
    """Standard output goes as a request's data, and each error as a notice."""

    def __init__(self, call: Call, ascii: bool) -> None:
        super().__init__()
        self._call, self._ascii = call, ascii

    def print(self, line: str) -> None:
        super().print(_NOT_ASCII.sub("_", line) if self._ascii else line)

    async def flush(self) -> None:
        data, errors, self.printed, self.errors = bytes(self.printed), self.errors, bytearray(), []
        for at in range(0, len(data), _CHUNK):
            await self._call.emit(data[at : at + _CHUNK])
        for error in errors:
            await self._call.emit(b"", notice=error)


class Dialect:
    """The handler of `tmux`, and what the performer hands tmux's lines to."""

    def __init__(self, services: Services, hooks: Hooks, facts: Facts) -> None:
        self._services, self._runner = services, Runner(services, HANDLERS)
        self.start_up = StartUp(services, self._runner, facts)
        # It only listens, and the event stream keeps it alive.
        EventHooks(services.registry, hooks, self._runner)

    @handles("tmux")
    async def request(
        self, call: Call, words: list[bytes] | None, script: str | None, control: bool, ascii: bool
    ) -> dict[str, Any]:
        """`stopping` tells the caller to wait for its connection's end, and `again` to ask anew."""
        endings = self._services.endings
        if endings.is_stopping:
            endings.stop(call.connections)
            return {"status": 1, "stopping": True, "again": True}
        call.in_tmux = True
        if call.client and script is not None:  # what was left to do when its terminal attached
            viewer = self._services.attachments.of(call.client).viewer
            await viewer.perform(Run(Binding((script,), TMUX)), lambda: None, lambda: None)
            return {"status": 0}
        with endings.held():
            await self.start_up.admit(call)
            result = await self._answer(call, words or [], script, control, ascii)
        # A plugin's calls come while there is no session yet, and must not end the server.
        is_plugin = self.start_up.is_from_inside(call) and not call.caller.pane
        if not (is_plugin or "attach" in result):
            await endings.stop_if_done(call.connections)
        if endings.is_stopping:
            endings.stop(call.connections)
            result["stopping"] = True
        return result

    async def _answer(
        self, call: Call, words: list[bytes], text: str | None, control: bool, ascii: bool
    ) -> dict[str, Any]:
        asker = Asker(call, _ToCaller(call, ascii))
        asker.variables["config_files"] = self.start_up.listed
        standpoint = Standpoint(self._services, asker)
        try:
            if words:
                script = grammar.parse_words(list(map(os.fsdecode, words)), standpoint)
            else:
                script = standpoint.parse(
                    text or str(value_of(call.registry, "default-client-command"))
                )
        except MuxError as error:
            await call.emit(b"", notice=str(error))
            return {"status": 1}
        if control:
            client = Control(self._services, self._runner, call)
            return {"status": await client.run(script), "waits": client.waits_to_exit}
        commands = [command for group in script.groups for command in group]
        rest = await self._run_resumably(commands, asker)
        rest[:0] = [command_from(["refresh-client", "-f", asker.flags])] if asker.flags else []
        if asker.attach and not call.registry.option("tmux") and self.start_up.files():
            rest.append(command_from(["display-message", "-d", "8000", _NOT_READ]))
        then = (
            {"attach": asker.attach, "then": Script((tuple(rest),)).printed()}
            if asker.attach
            else {}
        )
        return {"status": asker.status, **then}

    async def _run_resumably(self, commands: list[Command], asker: Asker) -> list[Command]:
        """Returns those that are for after the caller has attached.

        From its first long wait on, a new server could take the request up at the right command.
        """
        call, first, is_resumable = asker.call, 0, asker.call.resume is not None
        if is_resumable:
            match call.resume:
                case [int(), "begun"]:
                    raise Disconnected(
                        "the server was replaced in the midst of this: check what it did"
                    )
                case [int(first), point] if first >= 0:
                    asker.resume = point
                case _:
                    raise UsageError(BAD_RESUME)

        def waits(point: object) -> None:
            nonlocal is_resumable
            if not asker.depth:
                is_resumable = True
                call.set_resume_point([at, point])

        asker.waits = waits
        for at in range(first, len(commands)):
            if asker.attach and _needs_the_terminal(commands[at]):
                return commands[at:]
            if is_resumable and asker.resume is None:
                call.set_resume_point([at, "begun"])
            succeeded, asker.resume = await self._runner.run_one(commands[at], asker), None
            if not succeeded:
                break
            if is_resumable:
                call.set_resume_point([at + 1, None])
        return []

    async def perform(self, line: str, is_tmux: bool, call: Call, show: Show) -> bool:
        """For a key or the prompt. A typed line is muxd's own unless only tmux can read it."""
        if not (is_tmux or call.registry.option("tmux")):
            return False
        asker = Asker(replace(call, in_tmux=True), output := Output())
        try:
            script = Standpoint(self._services, asker).parse(line)
        except MuxError:
            if is_tmux or not _is_muxds(line):
                raise
            return False
        await self._runner.run(script, asker)
        if lines := output.lines():
            show("tmux", lines)
        if output.errors:
            raise MuxError(output.errors[-1])
        return True


def _needs_the_terminal(command: Command) -> bool:
    """Whether it shows something to a client, or could keep one from attaching for long."""
    name, usage = command.syntax.name, command.syntax.usage
    return "target-client" in usage or name in ("clock-mode", "run-shell", "wait-for")


def _is_muxds(line: str) -> bool:
    try:
        parse_line(line)
    except MuxError:
        return False
    return True
