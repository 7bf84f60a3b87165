"""Runs the commands of muxd's own that have a `tmux` spelling in the command table."""

from dataclasses import replace
from typing import Any

from muxd.frontends.tmux.invocation import Invocation, command
from muxd.frontends.tmux.syntax import SPELLED
from muxd.operations.dispatch import Dispatcher
from muxproto.commands.arguments import FLAG
from muxproto.commands.option import PANE, SESSION, WINDOW
from muxproto.commands.report import report


async def _run_spelled(cmd: Invocation, *, dispatcher: Dispatcher) -> None:
    native, spelling = SPELLED[cmd.name]
    args: dict[str, Any] = {}
    by_name = {arg.name: arg for arg in native.args}
    for letter, name in spelling.flags.items():
        if name == "target":
            args[name] = _target_id(cmd, letter)
        elif name and cmd.has(letter):
            arg = by_name[name]
            args[name] = True if arg.kind is FLAG else arg.read(cmd.text(letter) or "")
    plain_args = (
        arg for arg in native.args if arg.positional and arg.name not in spelling.flags.values()
    )
    args |= {arg.name: arg.read(word) for arg, word in zip(plain_args, cmd.texts(), strict=False)}
    value = await dispatcher.perform(replace(cmd.call, resume=None), native, args)
    for line in report(native.name, args, value).splitlines():
        cmd.print(line)


def _target_id(cmd: Invocation, letter: str) -> str:
    """The usage line says which kind of target it is, as in `-t target-session`."""
    usage = cmd.command.syntax.usage
    if f"-{letter} target-session" in usage:
        return cmd.target(SESSION, letter).session.id
    if f"-{letter} target-window" in usage:
        return cmd.target(WINDOW, letter).window.id
    return cmd.target(PANE, letter).pane.id


for _name, (_native, _) in SPELLED.items():
    command(_name, right=_native.right)(_run_spelled)
