"""Commands by which a script says what a pane is doing, or calls the user."""

from muxd.clients.attachments import Attachments
from muxd.features.attention.notifier import Notifier
from muxd.features.attention.overview import Overview
from muxd.features.attention.tracking import Attention
from muxd.input.actions import typed
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.status import BLOCKED, WORKING, Status, one_line
from muxproto.wire.errors import Refused, UsageError


@handles("state")
async def state(
    call: Call,
    state: str,
    text: str | None,
    progress: int | None,
    target: str | None,
    *,
    attention: Attention,
) -> None:
    if not call.has_place(target) and len(call.registry.panes) > 1:
        raise UsageError("this runs in no pane of this server: name one with --target")
    pane = call.exact_pane(target)
    if pane in call.registry.popups:
        raise Refused(f"{pane.id} is a popup, which has no state: name a pane with --target")
    if state in (WORKING, BLOCKED):
        call.running_pane(pane.id)  # nothing would ever end that state
    attention.declare(pane, Status(state, one_line(text or ""), progress))


@handles("notify")
async def notify(
    call: Call, text: str, title: str | None, target: str | None, *, notifier: Notifier
) -> None:
    """From outside any pane it needs no target, since it goes to the user wherever they are."""
    pane = call.pane(target) if call.has_place(target) else None
    notifier.notify("command", pane, one_line(title or ""), one_line(text))


@handles("overview")
async def overview(call: Call, *, attachments: Attachments) -> None:
    attachments.of(call.attached_client()).viewer.show(Overview(call.registry), typed("overview"))
