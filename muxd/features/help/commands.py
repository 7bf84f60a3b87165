"""Commands that open the palette and the menus."""

import shlex

from muxd.clients.attachments import Attachments
from muxd.features.help.menus import title_and_items
from muxd.features.help.palette import Palette
from muxd.input.actions import typed
from muxd.input.menu import Menu, MenuManner
from muxd.operations.call import Call
from muxd.operations.dispatch import handles


@handles("palette")
async def palette(call: Call, *, attachments: Attachments) -> None:
    client = call.attached_client()
    attachments.of(client).viewer.show(Palette(call.registry, client), typed("palette"))


@handles("context-menu")
async def context_menu(
    call: Call, what: str | None, target: str | None, *, attachments: Attachments
) -> None:
    """From the mouse it opens where that is, with nothing selected. Otherwise it is centred."""
    client, found, what = call.attached_client(), call.target(target), what or "pane"
    title, items = title_and_items(call.registry, client, what, found)
    menu = Menu(title, items)
    if "mouse_at" in call.variables:
        x, y = map(int, call.variables["mouse_at"].split(","))
        menu = Menu(title, items, (x, y), MenuManner(first=-1))
    opener = typed(shlex.join(["context-menu", "--", what, *([target] if target else [])]))
    attachments.of(client).viewer.show(menu, opener._replace(at=call.at, variables=call.variables))
