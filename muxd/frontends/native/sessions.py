"""Commands that rename, size and end sessions and their parts, and detach their clients."""

from muxd.features.workspaces.saves import Saves
from muxd.model.objects import clamped
from muxd.model.targets import check_scope
from muxd.operations import arranging, closing, creating, linking, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.events import HistoryTrimmed
from muxd.pane.worker_thread import until_all_free
from muxproto.commands.rights import MANAGE
from muxproto.wire.errors import NotFound


@handles("detach")
async def detach(call: Call, name: str | None) -> None:
    session = call.target(name).session
    if call.client is None:
        call.grant.require(MANAGE, "detach")
    with call.registry.changing():
        for client in [call.client] if call.client and name is None else session.all_clients.copy():
            viewing.detach(call.registry, client)


@handles("rename")
async def rename(call: Call, target: str, name: str) -> None:
    found = call.target(target)
    if found.named == "session":
        check_scope(call.grant, name, name)
        creating.rename(call.registry, found.session, name)
    else:
        arranging.rename(call.registry, found.window, name)


@handles("resize")
async def resize(call: Call, target: str | None, size: list[int] | None) -> None:
    # A screen that a worker thread is using would be resized too late to report trimmed history.
    await until_all_free(lambda: (pane.screen for pane in call.target(target).session.panes()))
    found = call.target(target)
    registry = call.registry
    windows = [found.window] if found.named in ("window", "pane") else found.session.windows
    pinned = clamped(*size) if size else None
    own_size = clamped(call.caller.cols, call.caller.rows)
    trimmings: list[HistoryTrimmed] = []
    with registry.events.subscribed(HistoryTrimmed, trimmings.append), registry.changing():
        for window in windows:
            arranging.pin(registry, window, pinned, own_size if all(own_size) else None)
    for trimming in trimmings:
        await call.emit(b"", notice=trimming.message)


@handles("kill")
async def kill(call: Call, target: str, *, saves: Saves) -> None:
    """Returns only once the saves are written, so that a reboot does not restore the target."""
    try:
        _kill(call, target)
    except NotFound:
        await saves.until_loaded()
        if (saved := saves.restorable().get(target)) is None:
            raise
        saves.forget(saved)
    call.under_way()
    await saves.settle()


def _kill(call: Call, target: str) -> None:
    if (pane := call.pane(target)) in call.registry.popups:
        closing.close(call.registry, pane)
        return
    found = call.target(target)
    if found.named == "session":
        closing.kill(call.registry, found.session)
    elif found.named == "window":
        linking.close_window(call.registry, found.window)
    else:
        closing.close(call.registry, found.pane)
