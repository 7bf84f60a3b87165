"""Commands by which a script says what a pane is doing, or calls the user."""

from typing import Any

import trio

from muxd.clients.attachments import Attachments
from muxd.features.attention.docked import DockedOverview
from muxd.features.attention.feeds import LEASE_SECONDS
from muxd.features.attention.notifier import Notifier
from muxd.features.attention.overview import Overview
from muxd.features.attention.presence import Presence
from muxd.features.attention.sidebars import Sidebars
from muxd.features.attention.tracking import Attention
from muxd.input.actions import typed
from muxd.model.events import SessionChanged
from muxd.model.objects import Client
from muxd.model.registry import Registry
from muxd.model.rules import LEAST_FOR_A_SIDEBAR, sidebar_columns
from muxd.operations import viewing
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.pane.events import StateChanged
from muxd.pane.status import BLOCKED, WORKING, Status, one_line
from muxproto.commands.table.common import NEEDS_THE_USER
from muxproto.ui.entries import next_after
from muxproto.wire.errors import NotFound, Refused, UsageError

# Changes of state that come with no notification are gathered for this long, and told as one.
_GATHERING_SECONDS = 0.5
# A caller asks again this many times before its user would count as away, and at least this often.
_ASKS_BEFORE_AWAY = 4
_LONGEST_WAIT = 120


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


@handles("notifications")
async def notifications(
    call: Call,
    machine: str,
    after: str | None,
    caller: str | None,
    idle: float | None,
    *,
    notifier: Notifier,
    presence: Presence,
) -> dict[str, Any]:
    """It also returns, with none, once a pane's state or the list of panes has changed."""
    registry, caller = call.registry, caller or ""
    receipt, _, revision = (after or "").partition(".")
    if idle is not None:
        presence.saw_key_elsewhere(idle)
    longest = min(registry.option("away_after") / _ASKS_BEFORE_AWAY or _LONGEST_WAIT, _LONGEST_WAIT)
    with trio.move_on_after(longest if after else 0) as waiting:

        def changed(_: object = None) -> None:
            if str(registry.revision) != revision:
                waiting.deadline = min(waiting.deadline, trio.current_time() + _GATHERING_SECONDS)

        changed()
        with (
            registry.events.subscribed(StateChanged, changed),
            registry.events.subscribed(SessionChanged, changed),
        ):
            while not (
                (feed := notifier.feed_for(machine, receipt)).queue and feed.is_open_to(caller)
            ):
                with trio.move_on_after(LEASE_SECONDS if feed.queue else longest):
                    await notifier.news.wait()
    feed = notifier.feed_for(machine, receipt)
    is_given = bool(feed.queue) and feed.is_open_to(caller)
    return {
        "mark": f"{feed.give(caller) if is_given else ''}.{registry.revision}",
        "has_changed": str(registry.revision) != revision,
        "notifications": [each._asdict() for each in feed.given if is_given],
    }


@handles("next-waiting")
async def next_waiting(call: Call) -> None:
    """In the overview's order. A session that has exited cannot be gone to."""
    client, registry = call.attached_client(), call.registry
    running = (each for each in call.sessions() if each.exit_status is None)
    panes = {pane for session in running for pane in session.panes()}
    waiting = [pane for pane in panes if pane.status.state in NEEDS_THE_USER]
    waiting.sort(key=lambda pane: (pane.status.rank, pane.number))
    if (pane := next_after(waiting, client.pane)) is None:
        raise NotFound("no other pane needs you" if waiting else "no pane needs you")
    viewing.move_to(registry, client, pane, registry.window_seen_from(client.session, pane).session)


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
