"""Commands that run a program outside the windows: in a popup, or with no terminal at all."""

from collections.abc import Callable
from typing import Any

import trio

from muxd.base.log import log
from muxd.base.tasks import Tasks
from muxd.frontends.choices import padded_title
from muxd.frontends.native.standard_input import standard_input
from muxd.model.floating import Floating, Modality
from muxd.model.objects import Client
from muxd.operations import closing, floating, opening
from muxd.operations.arranging import Placement
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.process.launching import Launch, Launcher, in_shell
from muxd.process.subprocesses import Subprocesses
from muxproto.text import quoted
from muxproto.wire.errors import MuxError, NotFound, Refused

# From another host, `shell -d` waits this long for its input to begin, since that may never come.
_INPUT_SECONDS = 2.0


@handles("shell")
async def shell(
    call: Call,
    target: str | None,
    detached: bool,
    input: bool,
    *,
    launcher: Launcher,
    subprocesses: Subprocesses,
    tasks: Tasks,
    **program: Any,
) -> dict[str, int]:
    try:
        pane = call.pane(target)
    except NotFound:
        if target is not None:
            raise
        pane = None
    launch = launcher.outside(call, pane, **_program(call, pane, program))
    if not input:
        return await _run(subprocesses, tasks, call, launch, b"", detached)
    async with standard_input(call) as feed:
        result = await _run(subprocesses, tasks, call, launch, feed.fd, detached, feed.ended.set)
        if detached:
            with trio.move_on_after(_INPUT_SECONDS):
                await feed.began.wait()
            if feed.began.is_set() or feed.ended.is_set():
                await feed.ended.wait()
            else:
                await call.emit(b"", notice="no input has come, so the program gets none")
    return result


async def _run(
    subprocesses: Subprocesses,
    tasks: Tasks,
    call: Call,
    launch: Launch,
    given: bytes | int,
    detached: bool,
    ended: Callable[[], None] = lambda: None,
) -> dict[str, int]:
    """With `detached`, this returns once the program has started, and calls `ended` at its exit."""
    if not detached:
        return {"status": await subprocesses.run(launch, call.emit, given, is_awaited=True)}
    started, outcome = trio.open_memory_channel[MuxError | None](1)

    async def in_background() -> None:
        try:
            status = await subprocesses.run(
                launch, None, given, lambda _: started.send_nowait(None)
            )
        except MuxError as error:
            started.send_nowait(error)
        else:
            if status:
                log(failure := f"{quoted(b' '.join(launch.argv))} failed with status {status}")
                if call.client:
                    call.registry.tell(call.client.session, failure)
        ended()

    tasks.start("shell -d", in_background)
    if error := await outcome.receive():
        raise error
    return {"status": 0}


@handles("popup")
async def popup(
    call: Call,
    target: str | None,
    size: str | None,
    title: str | None,
    at: list[int] | None,
    no_border: bool,
    stay: bool,
    stay_on_failure: bool,
    all_keys: bool,
    close: bool,
    tile: str | None,
    *,
    programs: Programs,
    launcher: Launcher,
    **program: Any,
) -> dict[str, Any]:
    registry = call.registry
    id, _ = call.resumed(None)
    if id is None:
        client = _client(call, target)
        if close:
            if client.popup:
                closing.close(registry, client.popup.pane)
            return {"status": 0}
        if tile:
            floating.tile_popup(registry, client, Placement(across=tile == "right"))
            return {"status": 0}
        corner = (at[0], at[1]) if at else None
        size = size or Floating().size
        place = Floating(size, corner, border=not no_border, title=padded_title(title))
        modality = Modality(stay, stay_on_failure, prefix_is_plain=all_keys)
        launch = launcher.launch(call, client.session, **_program(call, client.pane, program))
        id = await opening.open_popup(programs, registry, client, place, modality, launch)
    call.set_resume_point([id, 0])
    call.under_way()
    # To a key that opened it, a popup that was closed is no failure.
    if (status := await opening.await_popup(registry, id)) is None and call.transport:
        raise Refused(f"the popup {id} was closed before its program had ended")
    return {"status": status, "pane": id}


def _client(call: Call, target: str | None) -> Client:
    if target is None:
        return call.attached_client()
    found = call.target(target)
    session, pane = found.session, found.pane
    return call.client_looking_at(pane, session) or call.attached_client(session)


def _program(call: Call, pane: Pane | None, args: dict[str, Any]) -> dict[str, Any]:
    """The default directory is muxctl's, or for a key, a hook or a remote caller the pane's."""
    has_own_directory = call.transport and not call.is_remote
    cwd = args["cwd"] or (pane.directory.current() if pane and not has_own_directory else None)
    argv = args["argv"] if args["line"] is None else in_shell(args["line"])
    return {"argv": argv, "cwd": cwd, "env": args["env"]}
