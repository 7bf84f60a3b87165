"""Operations that start a program in a new session, pane, floating pane or popup.

Those that are context managers have placed the pane when their block begins. The block is part of
the same change, so it can move the focus before anyone is told. Their caller holds the lock
`Programs.creating`.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from muxd.base.log import log
from muxd.model.floating import Floating, Modality, Popup
from muxd.model.objects import Client, Session, Size
from muxd.model.registry import Registry
from muxd.model.targets import Target
from muxd.operations import arranging, closing, creating
from muxd.operations.arranging import Placement
from muxd.operations.programs import Programs
from muxd.pane.pane import Pane
from muxd.process.launching import Launch
from muxproto.wire.errors import NotFound, Refused


@asynccontextmanager
async def new_session(
    programs: Programs, registry: Registry, name: str, launch: Launch, size: Size
) -> AsyncIterator[Session]:
    registry.check_name(name)
    async with programs.opening(launch, name, size) as pane:
        log(f"session {name} started: pane {pane.id}, pid {pane.program.pid}")
        yield creating.create(registry, name, pane)


@asynccontextmanager
async def pane_near(
    programs: Programs, near: Target, launch: Launch, size: Size
) -> AsyncIterator[Pane]:
    """The block puts the pane beside the target, or in a new window of its session."""
    async with programs.opening(launch, near.session.name, size) as pane:
        if not near.is_there or near.session.exit_status is not None:
            raise NotFound(f"{near.pane.id} ended meanwhile: choose another pane")
        yield pane


@asynccontextmanager
async def split(
    programs: Programs, registry: Registry, target: Target, placement: Placement, launch: Launch
) -> AsyncIterator[Pane]:
    size = arranging.room_beside(registry, target.pane, placement)
    async with pane_near(programs, target, launch, size) as pane:
        arranging.put_beside(registry, pane, target.pane, placement)
        yield pane


@asynccontextmanager
async def floating_pane(
    programs: Programs, registry: Registry, over: Target, floating: Floating, launch: Launch
) -> AsyncIterator[Pane]:
    async with pane_near(programs, over, launch, floating.inner(over.window.size).size) as pane:
        creating.place(registry, pane, over.window, floating)
        yield pane


async def open_popup(
    programs: Programs,
    registry: Registry,
    client: Client,
    floating: Floating,
    modality: Modality,
    launch: Launch,
) -> str:
    """Returns the id of its pane."""
    async with programs.creating:
        if client.popup:
            raise Refused("a popup is open there already: 'popup --close' closes it")
        size = floating.inner(client.screen_size).size
        launch = launch._replace(is_popup=True)
        async with programs.opening(launch, client.session.name, size) as pane:
            if client not in registry.all_clients():
                raise NotFound("the client has left meanwhile")
            creating.open_popup(registry, client, Popup(pane, floating, modality))
    return pane.id


async def await_popup(registry: Registry, id: str) -> int | None:
    """Its program's status, or None if it was closed first. Cancelling this closes it."""
    if (pane := registry.panes.get(id)) and pane in registry.popups:
        try:
            await pane.end_of_output()
        finally:
            if pane in registry.popups and not pane.has_ended:
                closing.close(registry, pane)
    return registry.statuses.get(id)
