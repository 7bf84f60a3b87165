"""Runs what a key, a prompt or a hook is bound to: its condition, and then its commands."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from muxd.config.bindings import PLACEHOLDER_FORMATS
from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.formats.shell import is_shell_line, shell_line
from muxd.operations.call import Call
from muxd.operations.dispatch import Dispatcher
from muxd.process.jobs import Jobs
from muxd.process.launching import Launcher, in_shell
from muxd.process.subprocesses import Subprocesses
from muxd.settings import EITHER, FORMATS, NOTHING, TMUX, Binding
from muxd.view.expansion import FormatExpansion
from muxd.view.format_context import FormatContext, World
from muxproto.commands.arguments import CODE, KEPT, SHELL_LINE, Arg, Command
from muxproto.commands.parsing import parse, split_line
from muxproto.commands.report import report
from muxproto.text import quoted
from muxproto.wire.errors import LimitExceeded, MuxError, NotFound

_MAX_OUTPUT = 1 << 20

# Is given a command's name, and the lines that it printed.
Show = Callable[[str, list[str]], None]


class TmuxLanguage(Protocol):
    """The dialect, as the rest of the server sees it. It is loaded when it is first called."""

    async def perform(self, line: str, is_tmux: bool, call: Call, show: Show) -> bool:
        """Run the line if it is tmux's, as it must be if `is_tmux`. Returns whether it was."""

    async def source(self, paths: list[str], warnings: list[str]) -> None:
        """Run config files, and add to the `warnings` on the way."""


def place_of(world: World, call: Call, target: str | None = None) -> FormatContext | None:
    """What a command's formats are about. With no target, that may be nothing."""
    try:
        found = call.target(target)
    except NotFound:
        if target is not None:
            raise
        return None
    client = call.client or call.client_of(found.session)
    return FormatContext(world, found.window, found.pane, client)


class BindingRunner:
    """The one way from a binding to the dispatcher, or to tmux's dialect."""

    def __init__(
        self,
        dispatcher: Dispatcher,
        jobs: Jobs,
        launcher: Launcher,
        subprocesses: Subprocesses,
        dialect: Callable[[], TmuxLanguage],
    ) -> None:
        self._dispatcher = dispatcher
        self._jobs = jobs
        self._launcher = launcher
        self._subprocesses = subprocesses
        self._dialect = dialect

    async def decided(self, binding: Binding, call: Call) -> Binding:
        """The binding without its condition, and with the commands that this has chosen."""
        lines = binding.commands if await self._holds(binding, call) else binding.otherwise
        return Binding(lines, binding.fills)

    async def perform(self, binding: Binding, call: Call, show: Show) -> None:
        """The first failure is raised, and the commands after it do not run."""
        for line in (await self.decided(binding, call)).commands:
            fills = binding.fills
            may_be_tmux = fills == TMUX or (fills == EITHER and call.registry.option("tmux"))
            if may_be_tmux and await self._dialect().perform(line, fills == TMUX, call, show):
                continue
            read = partial(_command, split_line(line), NOTHING if fills == EITHER else fills, call)
            await self._run(*await self._jobs.expanded(call.grant, read), call, show)

    async def _holds(self, binding: Binding, call: Call) -> bool:
        def expand(expansion: FormatExpansion) -> str:
            return expansion.expand(
                binding.condition, place_of(expansion.world, call), call.variables
            )

        def expand_line(expansion: FormatExpansion) -> str:
            place = place_of(expansion.world, call)
            return expansion.expand_for_shell(binding.shell_condition, place, call.variables)

        if binding.condition and not is_true(await self._jobs.expanded(call.grant, expand)):
            return False
        if not binding.shell_condition:
            return True
        line = await self._jobs.expanded(call.grant, expand_line)
        place = place_of(self._jobs.world, call)
        pane = place.pane if place else None
        cwd = pane.directory.current() if pane else None
        launch = self._launcher.outside(call, pane, in_shell(os.fsencode(shell_line(line))), cwd)
        try:
            return await self._subprocesses.ask(launch, bytearray()) == 0
        except MuxError as error:
            raise MuxError(f"the condition {quoted(plain(line))} was stopped: {error}") from None

    async def _run(self, command: Command, args: dict[str, Any], call: Call, show: Show) -> None:
        output = bytearray()

        async def emit(data: bytes, resume_point: object = None, notice: str = "") -> None:
            output.extend(f"{notice}\n".encode() + data if notice else data)
            if len(output) > _MAX_OUTPUT:
                raise LimitExceeded("the output is over 1 MiB: run this with muxctl")

        value = await self._dispatcher.perform(replace(call, emit=emit), command, args)
        # A new pane or session is there to be seen; its id is for scripts.
        printed = "" if command.spawns else report(command.name, args, value)
        lines = (output.decode(errors="replace") + printed).splitlines()
        if command.name == "shell" and value and value["status"]:
            program = args.get("line") or b" ".join(args["argv"])
            last_line = f": {lines[-1]}" if lines else ""
            failure = f"{quoted(program)} failed with status {value['status']}{last_line}"
            if len(lines) > 1:
                show(command.name, lines)
            raise MuxError(failure)
        if lines:
            show(command.name, lines)


def _command(
    words: list[str], fills: int, call: Call, expansion: FormatExpansion
) -> tuple[Command, dict[str, Any]]:
    """Words are given their roles first and filled in after, so none can become an option."""
    place = place_of(expansion.world, call)
    earlier: list[str] = []

    def read(arg: Arg, word: str) -> Any:
        is_for_a_shell = arg.kind is SHELL_LINE or (arg.trailing and is_shell_line(earlier))
        earlier.append(word)
        if fills == FORMATS:
            if word == "{pane}" and call.client and not call.at:
                word = call.client.keyboard_pane.id
            elif word in PLACEHOLDER_FORMATS:
                word = expansion.expand(PLACEHOLDER_FORMATS[word], place, call.variables)
            elif arg.kind is not CODE:
                expand = expansion.expand_for_shell if is_for_a_shell else expansion.expand
                word = expand(word, place, call.variables)
        if arg.kind in (CODE, KEPT):
            return arg.read(word)
        return arg.read(shell_line(word) if is_for_a_shell else plain(word))

    return parse(words, read)
