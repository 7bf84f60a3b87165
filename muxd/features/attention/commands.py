"""Commands by which a script says what a pane is doing, or calls the user."""

from muxd.clients.attachments import Attachments
from muxd.features.attention.docked import DockedOverview
from muxd.features.attention.notifier import Notifier
from muxd.features.attention.overview import Overview
from muxd.features.attention.sidebars import Sidebars
from muxd.features.attention.tracking import Attention
from muxd.input.actions import typed
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.rules import LEAST_FOR_A_SIDEBAR, sidebar_columns
from muxd.operations import viewing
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
async def overview(call: Call, *, attachments: Attachments, sidebars: Sidebars) -> None:
    """If the sidebar is open, that takes the keys."""
    client, registry = call.attached_client(), call.registry
    viewer = attachments.of(client).viewer
    if sidebar_columns(client, registry.config):
        viewer.show(_with_the_keys(registry, client, sidebars), typed("overview"))
    else:
        viewer.show(Overview(registry), typed("overview"))


@handles("sidebar")
async def sidebar(
    call: Call, state: str | None, *, attachments: Attachments, sidebars: Sidebars
) -> None:
    """Where there is no room beside the panes, it lies over them until a row is chosen."""
    client, registry = call.attached_client(), call.registry
    viewer = attachments.of(client).viewer
    if has_the_keys := isinstance(viewer.scene.overlay, DockedOverview):
        viewer.scene.show(None)
        viewer.refresh()
    if state or client.size[0] >= LEAST_FOR_A_SIDEBAR:
        opens = state == "on" if state else not sidebar_columns(client, registry.config)
        viewing.set_sidebar(registry, client, opens)
    elif not has_the_keys:
        viewer.show(_with_the_keys(registry, client, sidebars), typed("sidebar"))


def _with_the_keys(registry: Registry, client: Client, sidebars: Sidebars) -> DockedOverview:
    docked = DockedOverview(registry, client, sidebars.labels)
    docked.select_most_urgent()
    return docked
