"""Commands that act on a client."""

import os
import re
import signal

from muxd.frontends.tmux.invocation import Invocation, command
from muxd.model.objects import Client, clamped
from muxd.operations import arranging, viewing
from muxproto.commands.option import SESSION
from muxproto.commands.rights import INSPECT
from muxproto.wire.errors import Refused

_LACKING = ("active-pane", "no-detach-on-destroy")
_SIZE = re.compile(r"(?:(@[0-9]+):)?(?:([0-9]{1,5})[x,]([0-9]{1,5}))?")


@command("detach-client", right=INSPECT, without="EP")
async def detach_client(cmd: Invocation) -> None:
    registry = cmd.registry
    client = cmd.client("t")
    leaving = [client]
    if cmd.has("s"):
        leaving = cmd.target(SESSION, "s").session.all_clients.copy()
    elif cmd.has("a"):
        leaving = [each for each in registry.all_clients() if each is not client]
    if leaving != [cmd.call.client]:
        cmd.require_owner()
    with registry.changing():
        for each in leaving:
            viewing.detach(registry, each)


@command("suspend-client")
async def suspend_client(cmd: Invocation) -> None:
    client = cmd.client("t")
    cmd.refuse_if(not client.pid, "that client is on another machine, or from an older muxd")
    # A control client has no terminal to give back, and tmux leaves it running too.
    if not client.is_control:
        os.kill(client.pid, signal.SIGTSTP)


@command("refresh-client", right=INSPECT, without="DLRUlr", ignoring="c")
async def refresh_client(cmd: Invocation) -> None:
    client = cmd.client("t")
    control = cmd.viewer(client).control
    flags = [flag for letter in "fF" for each in cmd.every(letter) for flag in each.split(",")]
    set_flags(cmd, client, flags)
    if cmd.has("ABC"):
        if control is None:
            raise Refused("not a control client")
        for each in cmd.every("A"):
            control.set_pane_state(*each.partition(":")[::2])
        for each in cmd.every("B"):
            control.subscribe(*each.split(":", 2))
        if (size := cmd.text("C")) is not None:
            _set_size(cmd, client, size)
    elif cmd.has("S"):
        cmd.jobs.run_again_soon()
        cmd.viewer(client).refresh()
    elif not flags and (display := cmd.viewer(client).display):
        display.redraw()


def set_flags(cmd: Invocation, client: Client, flags: list[str]) -> None:
    """A flag that starts with ! is turned off. As in tmux, an unknown flag is ignored."""
    for flag in flags:
        name, is_on = flag.removeprefix("!"), not flag.startswith("!")
        cmd.refuse_if(is_on and name in _LACKING, f"the flag {name} is not supported by muxd")
        if name == "ignore-size":
            viewing.ignore_size(cmd.registry, client, is_on)
        elif name == "read-only" and is_on == client.may_type:
            cmd.require_owner()
            viewing.set_read_only(cmd.registry, client, is_on)
    if control := cmd.viewer(client).control:
        control.set_flags(flags)


def _set_size(cmd: Invocation, client: Client, text: str) -> None:
    """Set the size of the client, or with @ID: that of one window."""
    if not (found := _SIZE.fullmatch(text)) or not text:
        raise Refused("bad size argument")
    size = (int(found[2]), int(found[3])) if found[2] else None
    cmd.refuse_if(size and clamped(*size, least=1) != size, "size too small or too big")
    if found[1] is None and size:
        viewing.resize(cmd.registry, client, size)
    elif window := cmd.registry.window_by_id(found[1]):
        cmd.require_owner()
        arranging.pin(cmd.registry, window, size, None)
