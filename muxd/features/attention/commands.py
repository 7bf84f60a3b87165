"""Commands by which a script says what a pane is doing, or calls the user."""

from muxd.features.attention.notifier import Notifier
from muxd.features.attention.tracking import Attention
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.status import BLOCKED, WORKING, Status, one_line
from muxproto.wire.errors import Refused, UsageError


class AttentionCommands:
    """The handlers of `state` and `notify`."""

    def __init__(self, attention: Attention, notifier: Notifier) -> None:
        self._attention, self._notifier = attention, notifier

    @handles("state")
    async def state(
        self, call: Call, state: str, text: str | None, progress: int | None, target: str | None
    ) -> None:
        if not call.has_place(target) and len(call.registry.panes) > 1:
            raise UsageError("this runs in no pane of this server: name one with --target")
        pane = call.exact_pane(target)
        if pane in call.registry.popups:
            raise Refused(f"{pane.id} is a popup, which has no state: name a pane with --target")
        if state in (WORKING, BLOCKED):
            call.running_pane(pane.id)  # nothing would ever end that state
        self._attention.declare(pane, Status(state, one_line(text or ""), progress))

    @handles("notify")
    async def notify(self, call: Call, text: str, title: str | None, target: str | None) -> None:
        """From outside any pane it needs no target, since it goes to the user wherever they are."""
        pane = call.pane(target) if call.has_place(target) else None
        self._notifier.notify("command", pane, one_line(title or ""), one_line(text))
