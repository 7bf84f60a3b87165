"""Commands that rename, size and end sessions and their parts, and detach their clients."""

from muxd.features.workspaces.saves import Saves
from muxd.model.objects import clamped
from muxd.operations import arranging, linking, viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.events import HistoryTrimmed
from muxd.pane.worker_thread import until_all_free
from muxproto.wire.errors import NotFound


@handles("detach")
async def detach(call: Call, name: str | None) -> None:
    session = call.target(name).session
    if name is not None:
        call.check_may_change("detach")
    with call.registry.changing():
        for client in [call.client] if call.client and name is None else session.all_clients.copy():
            viewing.detach(call.registry, client)


@handles("rename")
async def rename(call: Call, target: str, name: str) -> None:
    found = call.target(target)
    if found.named == "session":
        call.registry.rename(found.session, name)
    else:
        arranging.rename(call.registry, found.window, name)


@handles("resize")
async def resize(call: Call, target: str | None, size: list[int] | None) -> None:
    # A pane whose screen is with a thread would be resized later, too late to report a trimming.
    await until_all_free(lambda: (pane.screen for pane in call.target(target).session.panes()))
    found, registry = call.target(target), call.registry
    windows = [found.window] if found.named in ("window", "pane") else found.session.windows
    pinned, own_size = clamped(*size) if size else None, clamped(call.caller.cols, call.caller.rows)
    trimmings: list[HistoryTrimmed] = []
    with registry.events.subscribed(HistoryTrimmed, trimmings.append), registry.changing():
        for window in windows:
            arranging.pin(registry, window, pinned, own_size if all(own_size) else None)
    for trimming in trimmings:
        await call.emit(b"", notice=trimming.message)


class KillingCommands:
    """The handler of `kill`."""

    def __init__(self, saves: Saves) -> None:
        self._saves = saves

    @handles("kill")
    async def kill(self, call: Call, target: str) -> None:
        """It returns once a reboot would not bring the target back."""
        try:
            _kill(call, target)
        except NotFound:
            await self._saves.until_loaded()
            if (saved := self._saves.restorable().get(target)) is None:
                raise
            self._saves.forget(saved)
        call.under_way()
        await self._saves.settle()


def _kill(call: Call, target: str) -> None:
    if (pane := call.pane(target)) in call.registry.popups:
        call.registry.close(pane)
        return
    found = call.target(target)
    if found.named == "session":
        call.registry.kill(found.session)
    elif found.named == "window":
        linking.close(call.registry, found.window)
    else:
        call.registry.close(found.pane)
