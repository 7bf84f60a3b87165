"""Commands that act on one pane, other than by typing into it."""

from muxd.operations import arranging, configuring
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxd.view.format_context import World


@handles("clear-history")
async def clear_history(call: Call, target: str | None, *, world: World) -> None:
    await call.exact_pane(target).until_current()
    pane = call.exact_pane(target)
    for scene in world.scenes.values():  # copy mode has a copy of the history
        scene.forget(pane)
    with call.registry.changing(call.registry.session_of(pane)):
        pane.clear_history()


@handles("title")
async def title(call: Call, text: str, target: str | None) -> None:
    await arranging.set_title(call.registry, call.pane(target), text)


@handles("mark")
async def mark(call: Call, target: str | None, clear: bool) -> None:
    pane = None if clear else call.placed_pane(target)
    arranging.mark(call.registry, None if pane and pane.id == call.registry.marked else pane)


@handles("sync")
async def sync(call: Call, target: str | None, state: str | None) -> dict[str, bool]:
    registry = call.registry
    window = call.target(target).window
    on = state == "on" if state else not registry.option("synchronize_panes", window)
    configuring.set_option(registry, "synchronize_panes", on, window)
    return {"on": on}
