"""Commands that act on one pane, other than by typing into it."""

from muxd.operations import configuring
from muxd.operations.call import Call
from muxd.operations.dispatch import handles
from muxproto.wire.errors import LimitExceeded

_MAX_TITLE = 255


@handles("clear-history")
async def clear_history(call: Call, target: str | None) -> None:
    await call.exact_pane(target).until_current()
    call.exact_pane(target).clear_history()


@handles("title")
async def title(call: Call, text: str, target: str | None) -> None:
    if len(text) > _MAX_TITLE:
        raise LimitExceeded(f"the title is too long: at most {_MAX_TITLE} characters")
    await call.pane(target).until_current()
    pane = call.pane(target)
    with call.registry.changing(call.registry.session_of(pane)):
        pane.give_title(text)


@handles("mark")
async def mark(call: Call, target: str | None, clear: bool) -> None:
    pane = None if clear else call.placed_pane(target)
    call.registry.mark(None if pane and pane.id == call.registry.marked else pane)


@handles("sync")
async def sync(call: Call, target: str | None, state: str | None) -> dict[str, bool]:
    registry, window = call.registry, call.target(target).window
    on = state == "on" if state else not registry.option("synchronize_panes", window)
    configuring.set_option(registry, "synchronize_panes", on, window)
    return {"on": on}
