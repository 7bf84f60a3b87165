"""Commands that run a shell line or a file of commands, and that wait for each other."""

import glob
import os
import subprocess
from collections.abc import Awaitable, Callable
from dataclasses import replace

import trio

from muxd.base.unfinished import Unfinished
from muxd.clients.exit_policy import ExitPolicy
from muxd.features.channels.channels import Channels
from muxd.formats.evaluator import is_true
from muxd.formats.inert import plain
from muxd.frontends.tmux import grammar
from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.commands.common import directory, shell_launch
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.grammar import MAX_TEXT
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.script import Script
from muxd.frontends.tmux.script_state import ScriptState
from muxd.model.targets import Target
from muxd.pane.slices import run_in_slices
from muxd.process.launching import Launch, Launcher
from muxd.process.subprocesses import Subprocesses
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

# What a key's or a hook's program prints is shown in a list, which needs no more than this.
_MOST_SHOWN = 1 << 20


@command("run-shell")
async def run_shell(
    cmd: Invocation, *, launcher: Launcher, subprocesses: Subprocesses, unfinished: Unfinished
) -> None:
    target = cmd.optional_target() or cmd.reached
    delay = _delay(cmd)
    script = launch = None
    line = ""
    if cmd.words and cmd.has("C"):
        word = cmd.words[0]
        script = word if isinstance(word, Script) else cmd.parse(cmd.expand(word, target))
    elif cmd.words:
        line = cmd.expand_for_shell(cmd.word(0) or "", target)
        launch = shell_launch(cmd, launcher, target, line)

    async def run(state: ScriptState) -> None:
        with unfinished.doing(f"run-shell -d {delay:g}"):
            await trio.sleep(delay)
        if script:
            await cmd.run(script, state)
        elif launch and (status := await _run(cmd, subprocesses, launch, state)):
            state.output.print(f"'{plain(line)}' returned {status}")
            state.status = status

    await _now_or_later(cmd, run)


@command("if-shell")
async def if_shell(cmd: Invocation, *, launcher: Launcher, subprocesses: Subprocesses) -> None:
    target = cmd.optional_target() or cmd.reached

    async def choose(holds: bool, state: ScriptState) -> None:
        for word in cmd.words[1 if holds else 2 :][:1]:
            await cmd.run(cmd.parse(word), state)

    if cmd.has("F"):
        condition = cmd.expand(cmd.word(0) or "", target)
        await choose(is_true(condition[:1]), cmd.state)
        return
    launch = shell_launch(cmd, launcher, target, cmd.expand_for_shell(cmd.word(0) or "", target))

    async def run(state: ScriptState) -> None:
        await choose(await _run(cmd, subprocesses, launch, None) == 0, state)

    await _now_or_later(cmd, run)


def _delay(cmd: Invocation) -> float:
    try:
        delay = float(cmd.text("d") or 0)
    except ValueError:
        delay = -1.0
    cmd.refuse_if(not 0 <= delay < 1e9, f"invalid delay time: {cmd.text('d')}")
    return delay


async def _run(
    cmd: Invocation, subprocesses: Subprocesses, launch: Launch, state: ScriptState | None
) -> int:
    """What the program prints goes to the `state`, in whole lines."""
    ended_line = True

    async def take(data: bytes) -> None:
        nonlocal ended_line
        if state and len(state.output.printed) < _MOST_SHOWN:
            state.output.printed += data
            ended_line = data.endswith(b"\n")
            await state.output.flush()

    errors = subprocess.STDOUT if cmd.has("E") else subprocess.DEVNULL
    is_awaited = cmd.name == "if-shell" or not cmd.has("b")
    status = await subprocesses.run(launch, take, errors=errors, is_awaited=is_awaited)
    if state and not ended_line:
        state.output.print("")
    return status


async def _now_or_later(cmd: Invocation, run: Callable[[ScriptState], Awaitable[None]]) -> None:
    if cmd.has("b"):
        cmd.in_background(run)
    else:
        cmd.state.output.end()
        await run(cmd.state)


@command("source-file")
async def source_file(cmd: Invocation) -> None:
    target = cmd.optional_target()
    scripts = []
    for word in cmd.every_word():
        written = plain(cmd.expand(word, target) if cmd.has("F") else word)
        pattern = os.path.join(glob.escape(directory(cmd, target)), os.fsencode(written))
        paths = (
            [b"-"]
            if written == "-"
            else sorted(await trio.to_thread.run_sync(glob.glob, pattern, abandon_on_cancel=True))
        )
        if written.startswith(("/dev/", "/proc/self/")):
            paths = [pattern]
        if not paths and not cmd.has("q"):
            _fail(cmd, f"No such file or directory: {written}")
        scripts += [await _read(cmd, target, path) for path in paths]
    for script in scripts if not cmd.has("n") else ():
        try:
            await cmd.run(script)
        except LimitExceeded:
            raise Refused("too many nested files") from None


async def _read(cmd: Invocation, target: Target | None, path: bytes) -> Script:
    """A file that cannot be read or parsed runs nothing, and the others still run."""
    try:
        text = (await files.read(cmd, path, MAX_TEXT)).decode("utf-8-sig", "surrogateescape")
    except MuxError as error:
        _fail(cmd, str(error))
        return Script()
    name = os.fsdecode(path)
    try:
        context = CommandContext(
            cmd.jobs, replace(cmd.state, current=target), {"current_file": name}
        )
        script = await run_in_slices(grammar.parse_in_steps(text, context, name))
    except MuxError as error:
        cmd.state.output.syntax_error(str(error))
        cmd.state.status = 1
        return Script()
    for group in script.groups if cmd.has("v") else ():
        cmd.print(f"{name}:{group[0].line}: {Script((group,)).printed()}")
    return script


def _fail(cmd: Invocation, problem: str) -> None:
    cmd.state.output.error(problem, cmd.command)
    cmd.state.status = 1


@command("wait-for")
async def wait_for(cmd: Invocation, *, channels: Channels, exit_policy: ExitPolicy) -> None:
    name = cmd.texts()[0]
    if cmd.has("S"):
        channels.signal(name)
    elif cmd.has("U"):
        channels.unlock(name)
    else:
        cmd.refuse_if(not (cmd.call.transport or cmd.call.client), "not able to wait")
        seen = resumed if isinstance(resumed := cmd.resumed(), int) else channels.get(name).signals
        cmd.waits(seen)
        with exit_policy.postponed(-1 if cmd.call.transport else 0):
            await (channels.lock(name) if cmd.has("L") else channels.wait(name, seen))
