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
from muxd.formats.shell import shell_line
from muxd.frontends.tmux import grammar
from muxd.frontends.tmux.commands import files
from muxd.frontends.tmux.commands.common import as_server, directory
from muxd.frontends.tmux.context import CommandContext
from muxd.frontends.tmux.grammar import MAX_TEXT
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.script import Script
from muxd.frontends.tmux.script_state import ScriptState
from muxd.model.targets import Target
from muxd.pane.slices import run_in_slices
from muxd.process.launching import Launch, Launcher, in_shell
from muxd.process.subprocesses import Subprocesses
from muxproto.wire.errors import LimitExceeded, MuxError, Refused

# What a key's or a hook's program prints is shown in a list, which needs no more than this.
_MOST_SHOWN = 1 << 20


@command("run-shell")
async def run_shell(
    use: Invocation, *, launcher: Launcher, subprocesses: Subprocesses, unfinished: Unfinished
) -> None:
    found, delay = use.optional_target() or use.reached, _delay(use)
    script = _expanded_script(use, found) if use.has("C") and use.words else None
    line = _line(use, found) if use.words and not script else None
    launch = None if line is None else _launch(use, launcher, found, line)

    async def run(state: ScriptState) -> None:
        with unfinished.doing(f"run-shell -d {delay:g}"):
            await trio.sleep(delay)
        if script:
            await use.run(script, state)
        elif (
            launch and line is not None and (status := await _run(use, subprocesses, launch, state))
        ):
            state.output.print(f"'{plain(line)}' returned {status}")
            state.status = status

    await _now_or_later(use, run)


@command("if-shell")
async def if_shell(use: Invocation, *, launcher: Launcher, subprocesses: Subprocesses) -> None:
    found = use.optional_target() or use.reached

    async def choose(holds: bool, state: ScriptState) -> None:
        for word in use.words[1 if holds else 2 :][:1]:
            await use.run(use.parse(word), state)

    if use.has("F"):
        condition = use.expand(use.word(0) or "", found)
        await choose(is_true(condition[:1]), use.state)
        return
    launch = _launch(use, launcher, found, _line(use, found))

    async def run(state: ScriptState) -> None:
        await choose(await _run(use, subprocesses, launch, None) == 0, state)

    await _now_or_later(use, run)


def _delay(use: Invocation) -> float:
    try:
        delay = float(use.text("d") or 0)
    except ValueError:
        delay = -1.0
    use.refuse_if(not 0 <= delay < 1e9, f"invalid delay time: {use.text('d')}")
    return delay


def _expanded_script(use: Invocation, found: Target | None) -> Script:
    word = use.words[0]
    return word if isinstance(word, Script) else use.parse(use.expand(word, found))


def _line(use: Invocation, found: Target | None) -> str:
    return use.reading().expand_for_shell(use.word(0) or "", use.place(found), use.extra)


def _launch(use: Invocation, launcher: Launcher, found: Target | None, line: str) -> Launch:
    call, argv = replace(use.call, caller=as_server(use)), in_shell(os.fsencode(shell_line(line)))
    return launcher.outside(call, found.pane if found else None, argv, directory(use, found))


async def _run(
    use: Invocation, subprocesses: Subprocesses, launch: Launch, state: ScriptState | None
) -> int:
    """What the program prints goes to the `state`, in whole lines."""
    ended_line = True

    async def take(data: bytes) -> None:
        nonlocal ended_line
        if state and len(state.output.printed) < _MOST_SHOWN:
            state.output.printed += data
            ended_line = data.endswith(b"\n")
            await state.output.flush()

    errors = subprocess.STDOUT if use.has("E") else subprocess.DEVNULL
    is_awaited = use.name == "if-shell" or not use.has("b")
    status = await subprocesses.run(launch, take, errors=errors, is_awaited=is_awaited)
    if state and not ended_line:
        state.output.print("")
    return status


async def _now_or_later(use: Invocation, run: Callable[[ScriptState], Awaitable[None]]) -> None:
    if use.has("b"):
        use.in_background(run)
    else:
        use.state.output.end()
        await run(use.state)


@command("source-file")
async def source_file(use: Invocation) -> None:
    found, scripts = use.optional_target(), []
    for word in use.every_word():
        written = plain(use.expand(word, found) if use.has("F") else word)
        pattern = os.path.join(glob.escape(directory(use, found)), os.fsencode(written))
        paths = (
            [b"-"]
            if written == "-"
            else sorted(await trio.to_thread.run_sync(glob.glob, pattern, abandon_on_cancel=True))
        )
        if written.startswith(("/dev/", "/proc/self/")):
            paths = [pattern]
        if not paths and not use.has("q"):
            _fail(use, f"No such file or directory: {written}")
        scripts += [await _read(use, found, path) for path in paths]
    for script in scripts if not use.has("n") else ():
        try:
            await use.run(script)
        except LimitExceeded:
            raise Refused("too many nested files") from None


async def _read(use: Invocation, found: Target | None, path: bytes) -> Script:
    """A file that cannot be read or parsed runs nothing, and the others still run."""
    try:
        text = (await files.read(use, path, MAX_TEXT)).decode("utf-8-sig", "surrogateescape")
    except MuxError as error:
        _fail(use, str(error))
        return Script()
    name = os.fsdecode(path)
    try:
        context = CommandContext(
            use.jobs, replace(use.state, current=found), {"current_file": name}
        )
        script = await run_in_slices(grammar.parse_in_steps(text, context, name))
    except MuxError as error:
        use.state.output.syntax_error(str(error))
        use.state.status = 1
        return Script()
    for group in script.groups if use.has("v") else ():
        use.print(f"{name}:{group[0].line}: {Script((group,)).printed()}")
    return script


def _fail(use: Invocation, problem: str) -> None:
    use.state.output.error(problem, use.command)
    use.state.status = 1


@command("wait-for")
async def wait_for(use: Invocation, *, channels: Channels, exit_policy: ExitPolicy) -> None:
    name = use.texts()[0]
    if use.has("S"):
        channels.signal(name)
    elif use.has("U"):
        channels.unlock(name)
    else:
        use.refuse_if(not (use.call.transport or use.call.client), "not able to wait")
        seen = resumed if isinstance(resumed := use.resumed(), int) else channels.get(name).signals
        use.waits(seen)
        with exit_policy.postponed(-1 if use.call.transport else 0):
            await (channels.lock(name) if use.has("L") else channels.wait(name, seen))
