"""Commands that act on a client."""

import os
import re
import signal

from muxd.clients.attachments import Attachments
from muxd.features.locking.locks import Locks
from muxd.frontends.tmux.commands.common import program
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.model.objects import Client, clamped
from muxd.operations import viewing
from muxd.screen.answers import Appearance
from muxproto.commands.option import SESSION
from muxproto.commands.rights import INSPECT
from muxproto.ui.keys import color_in
from muxproto.wire.errors import Refused

_FLAGS = {
    "ignore-size": "ignores_size",
    "active-pane": "has_own_pane",
    "no-detach-on-destroy": "outlives_session",
}
_PANS = {"L": (-1, 0), "R": (1, 0), "U": (0, -1), "D": (0, 1)}
_ELSEWHERE = "that client is on another machine, or from an older muxd"
_SIZE = re.compile(r"(?:(@[0-9]+):)?(?:([0-9]{1,5})[x,]([0-9]{1,5}))?")


@command("detach-client", right=INSPECT)
async def detach_client(cmd: Invocation, *, attachments: Attachments) -> None:
    registry = cmd.registry
    client = cmd.client("t")
    leaving = [client]
    if cmd.has("s"):
        leaving = cmd.target(SESSION, "s").session.all_clients.copy()
    elif cmd.has("a"):
        leaving = [each for each in registry.all_clients() if each is not client]
    if leaving != [cmd.call.client]:
        cmd.require_owner()
    then: tuple[bytes, ...] = ()
    if line := cmd.code("E"):
        cmd.require_owner()
        then = tuple(program(cmd, client.session, [line]))
    for each in leaving if cmd.has("EP") else ():
        cmd.refuse_if(not (each.is_control or attachments.of(each).runs_commands), _ELSEWHERE)
    with registry.changing():
        for each in leaving:
            viewing.detach(registry, each, hang_up=cmd.has("P") and not then, then=then)


@command("lock-client", "lock-session", "lock-server")
async def lock(cmd: Invocation, *, locks: Locks) -> None:
    if cmd.name == "lock-client":
        locks.lock([cmd.client("t")])
    elif cmd.name == "lock-session":
        locks.lock(cmd.target(SESSION).session.clients)
    else:
        locks.lock(cmd.registry.clients())


@command("suspend-client")
async def suspend_client(cmd: Invocation) -> None:
    client = cmd.client("t")
    cmd.refuse_if(not client.pid, _ELSEWHERE)
    # A control client has no terminal to give back, and tmux leaves it running too.
    if not client.is_control:
        os.kill(client.pid, signal.SIGTSTP)


@command("refresh-client", right=INSPECT)
async def refresh_client(cmd: Invocation, *, attachments: Attachments) -> None:
    client = cmd.client("t")
    if client is not cmd.call.client:
        cmd.require_owner()
    if cmd.has("cLRUD"):
        _pan(cmd, client)
        return
    if cmd.has("l"):
        cmd.require_owner()
        # Any program can run this command, and then read the buffer.
        if cmd.registry.option("clipboard_to_program"):
            attachments.of(client).ask_for_clipboard()
        return
    if (report := cmd.text("r")) is not None:
        _take_report(cmd, client, report)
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
    elif not (flags or report) and (display := cmd.viewer(client).display):
        display.redraw()


def _pan(cmd: Invocation, client: Client) -> None:
    viewer = cmd.viewer(client)
    by = cmd.adjustment()
    across, down = next((_PANS[letter] for letter in _PANS if cmd.has(letter)), (0, 0))
    left, top = viewer.scene.viewport
    viewer.scene.viewport = (left + across * by, top + down * by)
    viewer.scene.panned = "" if cmd.has("c") else client.window.id
    viewer.refresh()


def _take_report(cmd: Invocation, client: Client, report: str) -> None:
    """A control client's colours, which it gives as a terminal would. They hold for every pane."""
    if found := color_in(os.fsencode(report.partition(":")[2])):
        known = client.appearance or Appearance()
        name, rgb = found
        is_text = name == "foreground"
        appearance = known._replace(foreground=rgb) if is_text else known._replace(background=rgb)
        viewing.describe_terminal(cmd.registry, client, appearance)


def set_flags(cmd: Invocation, client: Client, flags: list[str]) -> None:
    """A flag that starts with ! is turned off. As in tmux, an unknown flag is ignored."""
    for flag in flags:
        name, is_on = flag.removeprefix("!"), not flag.startswith("!")
        if name in _FLAGS:
            viewing.set_flag(cmd.registry, client, _FLAGS[name], is_on)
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
        viewing.size_window(cmd.registry, client, window, size)
